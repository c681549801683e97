"""A file is followed through renames, symbolic links and shallow clones."""

import pytest
from support import DISCLOSED, TODAY, bullets, days_ago, mostly_slow

from gitmemory.core.git.commits import find_former_path, list_commits, select_possible_renames
from gitmemory.core.git.repository import Repository

FACTS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")
RULES = bullets("Install packages with pnpm", "Run the tests before each push", "Keep migrations reversible")


def move_and_link(repo, old, new):
    (repo.path / new).unlink(missing_ok=True)
    (repo.path / old).rename(repo.path / new)
    (repo.path / old).symlink_to(new)


def test_the_file_missing_for_a_while_then_renamed(plain):
    first = plain.save({"notes.md": FACTS})
    plain.save({"notes.md": None})
    plain.save({"notes.md": FACTS})
    plain.save({"notes.md": None, "memory/MEMORY.md": FACTS + "- New\n"})
    assert plain.belief("Porto").first_seen.commit == first


def test_ids_are_the_same_in_every_clone_and_a_shallow_one_says_at_or_before(plain, tmp_path):
    plain.save(FACTS)
    plain.save("- New\n" + FACTS)
    assert plain.clone(tmp_path / "full").memory.blame() == plain.memory.blame()
    shallow = plain.clone(tmp_path / "shallow", "--depth=1")
    assert "at or before" in shallow.cli("blame").stdout
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.memory.blame() == plain.memory.blame()


@pytest.mark.parametrize("added", mostly_slow(["", bullets("Review every migration")]), ids=["as it was", "edited"])
@pytest.mark.parametrize("was_link", [False, True], ids=["new name", "swapped with its link"])
def test_beliefs_keep_their_ids_and_dates(plain, added, was_link):
    if was_link:
        (plain.path / "AGENTS.md").symlink_to("CLAUDE.md")
    written = plain.save({"CLAUDE.md": RULES})
    before = plain.belief("reversible", "CLAUDE.md")
    move_and_link(plain, "CLAUDE.md", "AGENTS.md")
    plain.append("AGENTS.md", added)
    plain.save()
    for name in ("AGENTS.md", "CLAUDE.md"):
        after = plain.belief("reversible", name)
        assert (after.id, after.first_seen.commit) == (before.id, written)


def test_a_file_that_was_only_rewritten_is_no_former_name(plain):
    rules = "".join(bullets(f"Rule {number} is to keep the walrus shelf tidy") for number in range(20))
    plain.save({"one.md": rules, "script": "true\n"})
    (plain.path / "script").unlink()
    (plain.path / "script").symlink_to("one.md")
    moved = plain.save({"one.md": "x\n" * 400, "two.md": rules})
    assert plain.belief("Rule 7 ", "two.md").first_seen.commit == moved


@pytest.mark.slow
def test_the_hook_and_audit_remember_an_idea_that_was_killed_under_the_old_name(repo):
    facts = "# Memory\n\n" + bullets(f"{days_ago(9)} The owner takes tea without sugar or milk, and likes it strong")
    repo.save(f"{facts}\n## Graveyard\n" + bullets(f"{days_ago(9)} KILLED: selling walrus posters. Nobody came."))
    repo.save(facts)
    move_and_link(repo, "MEMORY.md", "BRAIN.md")
    repo.save(message=DISCLOSED)
    repo.write("BRAIN.md", facts.replace("- ", f"- {TODAY} Plan: selling walrus posters\n- ", 1))
    assert "dead-idea" in repo.commit().stderr
    assert "dead-idea" in repo.cli("audit", "HEAD~..HEAD").stdout


@pytest.mark.parametrize("change", ["added", "edited", "renamed", "moved and linked"])
def test_no_commit_with_a_former_path_is_passed_over(plain, change):
    plain.save({"old/one.md": RULES})
    if change == "moved and linked":
        move_and_link(plain, "old/one.md", "two.md")
    old_text = {"edited": {"old/one.md": FACTS}, "renamed": {"old/one.md": None}}.get(change, {})
    plain.save({"two.md": RULES, **old_text})

    repository = Repository(plain.path)
    [commit] = list_commits(repository, "-1", "HEAD")
    former_path = find_former_path(repository, commit.parents[0], commit.id, "two.md")
    assert select_possible_renames(repository, [commit]) == ([commit] if former_path else [])
    assert bool(former_path) == (change in ("renamed", "moved and linked"))
