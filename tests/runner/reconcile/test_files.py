"""Sorting the files that a run left: its work for the home branch, the owner's edits, and what is only kept."""

import re

import pytest
from scripted_runs import assert_sound, is_told
from support import run

CLASH = """git checkout -qb offer; echo 4 > price.txt; echo risky > risky.txt; git add .; git commit -qm offer
git checkout -q main; echo 6 > price.txt; git commit -qam raise"""


def test_an_owners_uncommitted_file_that_the_run_changes_too_is_kept_and_not_committed(repo):
    for name in ("changed.txt", "untouched.txt"):
        repo.write(name, "Owner\n")
    for name in ("repointed", "link"):
        (repo.path / name).symlink_to("changed.txt")
    repo.write("TODO.md", None)
    before = repo.status
    note = run(repo, "echo Agent >> changed.txt; ln -sf untouched.txt repointed").notes[0]
    was, became = re.findall(r"refs/[\w/-]+", note)
    assert repo.git("show", f"{was}:changed.txt", f"{was}:repointed") == "Owner\nchanged.txt"
    assert repo.git("show", f"{became}:changed.txt", f"{became}:repointed") == "Owner\nAgent\nuntouched.txt"
    assert repo.status == before and repo.read("changed.txt") == "Owner\nAgent\n"


def test_a_merge_that_the_run_left_open_is_given_up(repo):
    charter = repo.read("CLAUDE.md")
    repo.git("checkout", "-q", "-b", "side")
    repo.save({"CLAUDE.md": "New.\n"}, "Reword\n\nCharter-Change: the owner asked")
    repo.git("checkout", "-q", "main")
    main = repo.save({"notes.txt": "x"})
    run(repo, "git merge --no-commit side")
    assert repo.git("log", "-1", "--format=%P") == main and repo.read("CLAUDE.md") == charter
    assert repo.status == "" and not (repo.path / ".git/MERGE_HEAD").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        "git merge offer",
        "git rebase offer",
        "git rebase --apply offer",
        "git cherry-pick offer",
        "git merge --squash offer; git rm -qf risky.txt",
        "git revert --no-edit HEAD~",
        "git format-patch -1 --stdout offer | git am -3",
        "git bisect start HEAD HEAD~2",
        "git merge offer; git rm -qf risky.txt; git add .; git commit -qm resolved",
    ],
)
def test_nothing_is_left_open_and_no_marker_is_published(repo, origin, script):
    repo.save({"price.txt": "5\n"})
    run(repo, f"{CLASH}; gitmemory add Learned; {script}")
    published = origin.history("main")
    assert "<<<<<<<" not in published and "risky" not in origin.git("ls-tree", "main") and is_told(repo)
    assert origin.git("show", "main:price.txt") == "6" and "Learned" in origin.git("show", "main:MEMORY.md")
    assert_sound(repo, origin)
