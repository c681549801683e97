"""Showing how a text changed, in the room that there is."""

import pytest

from gitmemory.cli.terminal import display_width
from gitmemory.cli.word_diff import format_change, without_markup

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


@pytest.mark.parametrize("width", [77, 100])
def test_changes_that_do_not_fit_are_shown_as_the_new_text_and_what_it_was(width):
    old = f"Acme, {FILLER}on foot through the old town, past the mill and over the bridge by the church"
    new = f"Acme: {FILLER}by van along a ring road, avoiding every single toll booth and all narrow lanes"
    change = format_change(old, new, width=width)
    assert display_width(change) <= width and "[-" not in change and "{+" not in change
    assert change.startswith("Acme") and "by van" in change and "[was: …on foot" in change and change.endswith("]")


def test_a_long_addition_at_the_end_stays_marked():
    change = format_change(FILLER * 2, f"{FILLER * 2}unless {FILLER}", width=60)
    assert display_width(change) <= 60 and "unless" in change and change.endswith("…+}")


@pytest.mark.parametrize("width", range(30, 120, 7))
def test_excerpts_are_whole_words_and_the_old_one_needs_room(width):
    old = f"Acme {FILLER}on foot through the old town, past the mill and over the bridge by the church"
    new = f"Acme {FILLER}by van along a ring road, avoiding every single toll booth and all narrow lanes"
    change = format_change(old, new, width=width)
    assert display_width(change) <= width and "by van" in change
    assert set(
        change.replace("[-…-]", " ").replace("…", " ").replace("]", " ").replace("{+", " ").replace("+}", " ").split()
    ) <= {
        "[was:",
        *old.split(),
        *new.split(),
    }
    assert width > 55 or "[was:" not in change


@pytest.mark.parametrize("lead", ["", "Acme: ", FILLER])
def test_a_long_insertion_or_deletion_is_shown_as_one(lead):
    short = f"{lead}Ink is dear in winter."
    long = f"{lead}{'Toner costs plenty, ' * 9}Ink is dear in winter."
    for width in (60, 150, None):
        inserted = format_change(short, long, width=width)
        deleted = format_change(long, short, width=width)
        assert "{+Toner costs" in inserted and "[-Toner costs" in deleted and "[was:" not in inserted + deleted


def test_a_clause_after_the_last_word_is_a_plain_addition_or_removal():
    assert format_change("Book the kiln", "Book the kiln: done") == "Book the kiln{+: done+}"
    assert format_change("Book the kiln, then fire", "Book the kiln") == "Book the kiln[-, then fire-]"
    assert format_change("The ink costs $5", "The ink costs $5.50") == "The ink costs [-$5-]{+$5.50+}"


def test_markup_is_dropped_but_not_from_code():
    assert without_markup("**Ink:** see [Costs](costs.md), `**a**` and src/**/x") == (
        "Ink: see [Costs], `**a**` and src/**/x"
    )


def test_a_small_change_gives_way_to_a_large_one_unless_it_is_to_a_figure():
    addition = "Never ship on Sundays, whatever the buyer offers. " * 4
    assert "{+ Never ship" in format_change(
        f"Ink is very dear {FILLER}end. Done", f"Ink is dear {FILLER}end. {addition}Done", width=100
    )
    assert "$7" in format_change(f"Ink is $5 {FILLER}end. Done", f"Ink is $7 {FILLER}end. {addition}Done", width=100)


@pytest.mark.parametrize("old", [None, FILLER])
def test_a_text_without_a_change_is_cut_at_a_word(old):
    assert format_change(old, FILLER, width=36) == "and the parcels leave with the…"
