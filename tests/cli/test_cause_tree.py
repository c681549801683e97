"""Drawing causes and consequences as a tree."""

from dataclasses import replace

import pytest

from gitmemory.agent.memory.causes.links import Linked
from gitmemory.cli import cause_tree
from gitmemory.cli.terminal import display_width


def linked(name, parent, depth, **changes):
    entry = Linked(name, "MEMORY.md", f"Text of {name}", True, depth, "declared", parent, "live", 1, "")
    return replace(entry, **changes)


def chain(length, **changes):
    return [linked(f"n{depth}", f"n{depth - 1}", depth, **changes) for depth in range(1, length + 1)]


def draw(entries, doubted_ids=(), in_full=False):
    lines = cause_tree.format_tree(entries, "MEMORY.md", doubted_ids, are_causes=False, in_full=in_full)
    return "\n".join(lines).splitlines()


def test_each_entry_is_under_its_parent_with_what_is_unusual_about_it():
    entries = [
        linked("a", "start", 1, text="Go upmarket (because: kr6l3mwh)"),
        linked("b", "start", 1, live=False, state="done", path="TODO.md"),
        linked("c", "a", 2, link="quote"),
    ]
    assert draw(entries, doubted_ids={"c"}) == [
        "Led to (3)",
        "  ├─ a Go upmarket",
        "  │  └─ ! c Text of c  · in doubt  · quotes it",
        "  └─ b Text of b  · done  · TODO.md",
    ]


def test_a_long_chain_shows_its_two_ends():
    lines = draw(chain(1000))
    assert len(lines) == 10
    assert "994 more" in lines[-3]
    assert "1,000 links away" in lines[-2]
    assert "Text of n1000" in lines[-1]


def test_a_whole_chain_stays_narrow_and_names_each_parent():
    lines = draw(chain(3000), in_full=True)
    assert len(lines) == 3001
    assert max(map(len, lines)) < 80
    assert lines[-1].endswith("through n2999")


def test_a_wide_fan_counts_what_is_wrong_in_the_part_that_it_leaves_out():
    entries = [linked(f"n{number}", "start", 1) for number in range(499)]
    entries.append(linked("last", "start", 1, live=False, state="retracted"))
    assert draw(entries, doubted_ids={"n1", "n400", "n401"})[-1] == (
        "  … and 475 more (2 in doubt, 1 retracted); --all lists them"
    )


@pytest.mark.parametrize("width", [40, 60, 80])
def test_the_tree_fits_the_terminal_and_keeps_its_remarks(monkeypatch, width):
    monkeypatch.setattr(cause_tree, "terminal_width", lambda: width)
    lines = draw(chain(6, text="墨水 is dear " * 50, live=False, state="retracted"))
    assert max(map(display_width, lines)) <= width
    assert "".join(lines).count("retracted") == 6
