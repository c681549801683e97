"""A summary is taken only if it says what its entries say."""

import pytest

from gitmemory.agent.memory.writing.summarize import UnfaithfulSummary, summarize
from gitmemory.core.base.config import Command

ENTRIES = ["2026-01-01 About 4% of visitors buy (unverified)", "2026-01-01 We chose matte covers after a long talk"]


def summed_up(summary, folder):
    return summarize(Command(f"echo '{summary}'", 30), folder, "Shorten these.", ENTRIES)


def test_a_faithful_summary_comes_back_without_its_bullet_and_date(tmp_path):
    summary = "About 4% of visitors buy (unverified); covers are matte"
    assert summed_up(f"- 2026-01-01 {summary}", tmp_path) == [summary]


@pytest.mark.parametrize(
    ("summary", "refusal"),
    [
        ("About 5% of visitors buy (unverified); covers are matte", "invents 5%"),
        ("4% of visitors buy (source: notes); covers are matte", 'drops "unverified"'),
        ("'; exit 3; '", "failed"),
        ("Error: the model is overloaded, please try again later", "is not what the entries say"),
        ("I am unable to shorten these entries on matte covers and visitors", "is not what the entries say"),
        ("Cannot: About 4% of visitors buy (unverified); we chose matte covers", "denies something"),
        ("Matte covers", "leaves out half"),
    ],
)
def test_any_other_is_refused_with_the_reason(tmp_path, summary, refusal):
    with pytest.raises(UnfaithfulSummary, match=refusal):
        summed_up(summary, tmp_path)
