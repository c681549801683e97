"""A run neither publishes nor destroys what is the owner's."""

import pytest
from scripted_runs import owners_view
from support import TODAY, mostly_slow, problems, run, told


@pytest.mark.slow
def test_an_owners_uncommitted_edits_are_left_alone(repo):
    repo.append("CLAUDE.md", "Half a thought\n")
    repo.write("draft.txt", "mine")
    repo.git("add", "draft.txt")
    before = repo.status
    run(repo, "gitmemory add Learned; exit 1")
    assert repo.status == before and "Learned" in repo.git("show", "HEAD:MEMORY.md")


@pytest.mark.parametrize(
    "script",
    mostly_slow(
        [
            "git stash -uq",
            "true",
            "git add -A; git commit -qm all",
            "git commit -qam all; git push -q",
            "git add -f shop.env; git commit -qm settings",
            "rm .gitignore; echo 'shop.env' > .git/info/exclude",
            "git add -A",
            "cp diary/today.txt copy.txt",
            "git reset -q --hard; git clean -qfd",
            "git stash -q; git stash clear; git gc -q --prune=now",
            "git stash pop -q",
            "git stash apply -q; git commit -qm theirs old.txt",
            "git checkout -q draft",
            "git checkout -qb side; git add -A; git commit -qm all",
            "git branch -qD draft; git reflog expire --expire=now --all; git gc -q --prune=now",
            "git branch -f draft main",
            "git branch -m draft other",
            "git stash -q; git merge -q draft",
            "git stash -q; git cherry-pick draft",
            "git checkout draft -- branch.txt",
            "git checkout -q -- plan.txt; echo mine >> plan.txt",
        ]
    ),
)
def test_the_owners_work_is_as_they_left_it(busy, origin, script):
    before = owners_view(busy)
    run(busy, f"gitmemory add Learned; gitmemory ledger add 7 Poster --source 'order g_777'; {script}")
    assert owners_view(busy) == before and "private" not in origin.history("--all", "--", ".", ":!runs")
    assert "Learned" in origin.git("show", "main:MEMORY.md") and "Poster" in origin.git("show", "main:LEDGER.md")
    assert problems(busy) == []


@pytest.mark.slow
def test_a_quiet_run_leaves_no_copy_of_it_behind(busy):
    run(busy, "gitmemory add Learned")
    assert "private thoughts" not in busy.history("--all") and told(busy, "rescue") == ""


def test_an_ack_of_an_uncommitted_directive_stays_with_it(repo):
    repo.memory.directive_add("Old")
    repo.memory.directive_add("New", commit=False)
    run(repo, "gitmemory directive ack noted")
    assert "noted" not in repo.git("show", "HEAD:HUMAN_DIRECTIVE.md")
    assert [each.acks for each in repo.memory.directives()] == [[], [f"{TODAY} noted"]]
