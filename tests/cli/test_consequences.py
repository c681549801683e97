"""Printing what a false belief led to."""

from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.cli.consequences import format_consequences


def related(name, parent, depth, live):
    state = "live" if live else "removed"
    return Related(
        name, "MEMORY.md", 1, "Text", "", depth, "declared", parent, live, entry_kind="memory entry", state=state
    )


def test_every_live_entry_is_shown_with_the_way_to_it_and_the_advice_once():
    entries = [related(f"gone{number}", "false", 1, live=False) for number in range(100)]
    entries += [related(f"live{number}", "gone99", 2, live=True) for number in range(100)]
    text = "\n".join(format_consequences(entries, [], "MEMORY.md"))
    assert text.count("! live") == 100
    assert "└─ gone99" in text
    assert "74 more" in text
    assert text.count("gitmemory reconfirm") == 1


def test_each_false_belief_has_its_own_tree():
    entries = [related("a", "one", 1, True), related("b", "two", 1, False), related("c", "a", 2, True)]
    assert format_consequences(entries, [], "MEMORY.md")[:7] == [
        "",
        "one led to (2, with 2 now in doubt)",
        "  └─ ! a Text  · in doubt",
        "     └─ ! c Text  · in doubt",
        "",
        "two led to (1, with 0 now in doubt)",
        "  └─ b Text  · removed",
    ]
