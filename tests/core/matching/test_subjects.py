"""What an entry is about: its label, and the occasion that it reports on."""

import pytest
from text_history import origin, section

from gitmemory.core.matching.subjects import occasions_of


@pytest.mark.parametrize(
    "versions",
    [
        [section("State (run 12)", "Cash: 40 after hosting"), section("State (run 13)", "Cash: 55, two sales")],
        [section("State", "Day 31: Cash is low, hosting paid"), section("State", "Day 32: Cash is low, rent due")],
        [section("State", "Cash 40 euros, hosting paid"), section("State", "Cash 55 euros, rent due")],
    ],
)
def test_a_running_value_is_followed_though_its_number_changes(history, versions):
    assert origin(history, versions, "Cash") == (0, 1)


@pytest.mark.parametrize(
    ("text", "spans"),
    [("Run 31: all quiet", [(31, 31)]), ("Sessions #25-35: upkeep", [(25, 35)]), ("Stock 40 notebooks", [])],
)
def test_a_number_names_an_occasion_unless_it_counts_things(text, spans):
    assert [(occasion.first, occasion.last) for occasion in occasions_of(text)] == spans
