"""A deleted memory is reported with its commit."""

import pytest

FACT = "- The kiln needs a warm cache\n"


@pytest.mark.parametrize("command", ["blame", "brief"])
@pytest.mark.parametrize("path", ["MEMORY.md", "memory/MEMORY.md", "memory-bank/activeContext.md", "memory/RULES.md"])
def test_the_deleting_commit_and_the_last_version_are_named(plain, command, path):
    last = plain.save({"CLAUDE.md": "Read memory/RULES.md\n", path: FACT})
    deleting = plain.save({path: None})
    plain.save({"README.md": "A pottery\n"})
    done = plain.cli(command)
    assert f"{path} was deleted in {deleting[:8]}" in done.stdout + done.stderr
    assert f"`gitmemory blame {last[:8]} -- {path}`" in done.stdout + done.stderr


def test_a_moved_memory_is_not_called_deleted(plain):
    plain.save({"MEMORY.md": FACT})
    plain.save({"MEMORY.md": None, "kiln.md": FACT})
    assert "MEMORY.md was moved to kiln.md" in plain.memory.brief().text


def test_an_uncommitted_deletion_says_how_to_undo_it(plain):
    plain.save({"memory-bank/activeContext.md": FACT})
    plain.git("rm", "-q", "memory-bank/activeContext.md")
    assert "`git restore --source=HEAD memory-bank/activeContext.md`" in plain.cli("blame").stderr


def test_the_brief_reports_an_uncommitted_deletion_once(plain):
    plain.save({"MEMORY.md": FACT})
    plain.git("rm", "-q", "MEMORY.md")
    assert plain.memory.brief().text.count("MEMORY.md was deleted") == 1
