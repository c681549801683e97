"""Showing how a text changed, in the room that there is."""

import pytest

from gitmemory.cli.terminal import display_width
from gitmemory.cli.word_diff import format_change

FILLER = "and the parcels leave with the afternoon courier " * 6


def test_changed_words_are_marked_and_coloured():
    change = format_change("Sales are 5 a week", "Sales are 6 a week", label="Shop:")
    assert change == "Shop: Sales are [-5-]{+6+} a week"
    assert ("[-5-]", "red") in change.spans and ("{+6+}", "green") in change.spans


def test_a_rewrite_shows_both_texts():
    assert format_change("Ink is dear", "Toner costs plenty") == "Toner costs plenty  [was: Ink is dear]"


@pytest.mark.parametrize("width", [45, 57, 100])
@pytest.mark.parametrize("filler", [FILLER, "装订厂在学校假期期间经常延迟交货 " * 6])
def test_the_subject_and_the_change_stay_in_view(width, filler):
    change = format_change(f"2026-03-01 Acme {filler}$5 {filler}", f"2026-03-09 Acme {filler}$7 {filler}", width=width)
    assert display_width(change) <= width and change.startswith("Acme") and "[-$5-]{+$7+}" in change


def test_a_new_date_is_shown_if_nothing_else_changed():
    assert "{+2026-03-09+}" in format_change(f"2026-03-01 {FILLER}", f"2026-03-09 {FILLER}", width=60)
