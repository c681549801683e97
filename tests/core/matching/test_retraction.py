"""Which entry a retraction quotes, and which say it again."""

import pytest

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.matching.retraction import format_retraction, restates, retracts


def test_a_retraction_quotes_its_entry_without_date_or_source_and_no_other():
    false, other = MEMORY.read("- 2026-03-01 The van is blue (source: Rui)\n- The van is old\n").entries
    line = format_retraction("2026-03-02", false.text, "it is red", "abcdefgh", 200)
    assert '"The van is blue"' in line
    assert retracts(line, false) and not retracts(line, other)


@pytest.mark.parametrize(
    ("text", "is_restated"),
    [
        ("The courier charges 5 euros", True),
        ("Post is cheap, because the courier charges 5 euros", True),
        ("The courier charges 7 euros", False),
        ("The bindery is closed", False),
    ],
)
def test_a_clause_restates_a_claim_and_another_figure_corrects_it(text, is_restated):
    assert restates("The courier charges 5 euros", text) == is_restated
