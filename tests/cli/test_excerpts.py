"""The part of a long text that `search` shows."""

import pytest
from support import AWS_KEY

from gitmemory.cli.excerpts import excerpt
from gitmemory.cli.terminal import display_width

FILLER = "and then the day went on " * 20


def test_the_start_and_the_part_with_most_words_are_shown():
    shown = excerpt(f"Monday: a stop {FILLER} the trailing stops were raised {FILLER}", "trailing stop", 80)
    assert shown.startswith("Monday: a stop") and " … " in shown and "trailing stops" in shown


def test_any_form_of_a_word_is_bold_but_not_the_middle_of_another():
    shown = excerpt("Priority one: art, not a cart", "the priorities art", 80)
    assert [span.text for span in shown.spans if span.style] == ["Priority", "art"]


@pytest.mark.parametrize("query", ["价格", "", "(*", "the"])
def test_it_fits_the_width(query):
    assert display_width(excerpt("今天天气很好" * 30 + "价格上涨", query, 60)) <= 60


def test_a_secret_is_masked_before_it_is_cut():
    for width in range(20, 60):
        assert AWS_KEY[:8] not in excerpt(f"The key is {AWS_KEY} {FILLER} kiln", "kiln", width)
