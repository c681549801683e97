"""What identifies an entry."""

import pytest
from text_history import origin, section

from gitmemory.core.matching.analysis import analyze


@pytest.mark.parametrize(("new", "since"), [("Scans are kept in ~~/scans", 0), ("~~Scans are kept in ~/scans~~", 1)])
def test_only_a_pair_of_tildes_strikes_out(history, new, since):
    assert origin(history, [section("Post", "Scans are kept in ~/scans"), section("Post", new)], "Scans") == (0, since)


def test_dates_sources_and_emphasis_are_no_part_of_an_entrys_identity():
    assert analyze("2026-03-01 **Sales**: 6 (source: the shop)").fingerprint == analyze("sales: 6").fingerprint


@pytest.mark.parametrize(("one", "other"), [("[x] Pay rent", "[ ] Pay rent"), ("Margin -5%", "Margin 5%")])
def test_a_tick_or_a_sign_is(one, other):
    assert analyze(one).fingerprint != analyze(other).fingerprint


def test_a_label_names_a_subject_unless_it_is_a_kind():
    assert [analyze(text).key for text in ("2026-03-01 Sales: 6", "Lesson: ink is dear")] == ["sales", ""]
