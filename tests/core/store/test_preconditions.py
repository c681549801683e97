"""Saying that no memory was found, and naming the likely files."""

import pytest

FACT = "# Notes\n- The kiln needs a warm cache\n"


@pytest.mark.parametrize("command", [["blame"], ["search", "kiln"], ["verify"], ["log"], ["brief"]])
def test_with_nothing_recognised_the_likely_files_are_named(plain, command):
    plain.save({"CLAUDE.md": "# Charter\n", "memories/consensus.md": FACT, "docs/memory-model.md": FACT})
    done = plain.cli(*command)
    assert done.returncode == 2 and done.stdout == "" and "docs/" not in done.stderr
    assert "`gitmemory blame memories/consensus.md`" in done.stderr


def test_todo_says_that_it_found_no_list(plain):
    plain.save({"docs/plan/TODO.md": "- [ ] Repaint the sign\n"})
    done = plain.cli("todo")
    assert done.returncode == 2 and "docs/plan/TODO.md" in done.stderr and done.stdout == ""
