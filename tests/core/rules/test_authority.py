"""What counts as a change to the charter, and what an agent may not do."""

import pytest
from rule_cases import findings_of, rules_fired

from gitmemory.core.base.author import ANY_AGENT


@pytest.mark.parametrize(
    ("path", "before", "after", "fired"),
    [
        ("CLAUDE.md", None, "Spend nothing.\n", []),
        ("CLAUDE.md", "* Spend\n  nothing.\n", "- Spend nothing.\n\n", []),
        ("CLAUDE.md", "Spend nothing.\n", None, ["missing-file"]),
        (".gitmemory.toml", "format = 1\n", "\n  format = 1\n", []),
        (".gitmemory.toml", 'banned = ["a b"]\n', 'banned = ["ab"]\n', ["charter-change"]),
        (".gitmemory.toml", "format = 1\n", None, ["charter-change"]),
        ("schedules/daily.md", "---\ncron: '@daily'\n---\nWork\n", "---\ncron: '@daily'\n---\nRest\n", []),
    ],
)
def test_what_counts_as_a_change_to_the_charter(path, before, after, fired):
    assert rules_fired({path: before}, {path: after}) == fired


def test_the_trailer_is_only_asked_for_until_there_is_a_message():
    (early,) = findings_of("charter-change", "One.\nTwo.\n", "One.\nThree.\nFour.\n", "CLAUDE.md")
    assert (early.level, early.line) == ("warning", 2)


def test_only_an_agents_directive_is_unconfirmed():
    added = {"HUMAN_DIRECTIVE.md": "## 2026-03-01 — owner\nSpend.\n"}
    assert rules_fired(None, added) == []
    assert rules_fired(None, added, author=ANY_AGENT) == ["unconfirmed-directive"]
