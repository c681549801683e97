"""The quick test for a date at the start of a text agrees with a search for all dates."""

from hypothesis import example, given
from hypothesis import strategies as st

from gitmemory.core.text.dates import find_dates, find_leading_date

PARTS = ["2026-03-02", "2/3/26", "03-02", "3月2日", "March", "févr", "août", "2", "2026", "Sales", *" -.*_[(×"]


@given(st.lists(st.sampled_from(PARTS), max_size=7).map("".join))
@example("**March 2, 2026** Sales")
@example("[août-2] Sales")
@example("_Sept. 2_")
def test_a_date_leads_if_only_punctuation_is_before_it(text):
    leading = [mention for mention in find_dates(text) if not any(map(str.isalnum, text[: mention.start]))]
    assert find_leading_date(text) == next(iter(leading), None)
