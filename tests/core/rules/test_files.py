"""The rules on whole files: their caps."""

import pytest
from rule_cases import check_edit, dated, findings_of, rules_fired


def test_a_file_over_its_cap_may_shrink_and_not_grow():
    entry = "- 2026-03-01 Fine\n"
    assert rules_fired(entry * 300, entry * 299) == []
    assert rules_fired(entry * 300, entry * 301) == ["duplicate-entry", "size-cap"]


def test_every_byte_counts_and_the_help_points_to_compact():
    after = f"<!-- {'é' * 13000} -->\n"
    (finding,) = check_edit(None, after)
    assert finding.rule == "size-cap" and "bytes" in finding.message and "gitmemory compact" in finding.help


@pytest.mark.parametrize(
    ("before", "after", "fired"),
    [(1, 160, []), (1, 161, ["near-cap"]), (1, 200, ["near-cap"]), (1, 201, ["size-cap"]), (201, 201, [])],
)
def test_the_caps(before, after, fired):
    boxes = [dated(f"Box B{at} is packed") for at in range(201)]
    assert rules_fired("".join(boxes[:before]), dated("Good") + "".join(boxes[1:after])) == fired


def test_a_refusal_points_at_the_first_line_over_and_says_how_many_to_cut():
    (finding,) = findings_of("size-cap", None, dated("Fine") * 203)
    assert finding.line == 201 and "cut 3 lines" in finding.help
    assert "cut 1 line " in findings_of("size-cap", None, dated("Fine") * 201)[0].help
