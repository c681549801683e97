"""How much of a belief an earlier entry already said."""

from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.promotion import share_of_belief_in, weigh_terms
from gitmemory.core.matching.thresholds import MIN_PROMOTION_SHARE

BELIEF = analyze("The spring poster campaign sold 5 copies")


def share(text):
    return share_of_belief_in(BELIEF, weigh_terms(BELIEF, {}, 10), text, "")


def test_the_same_words_are_all_of_it_and_a_longer_note_is_enough():
    assert share("2026-03-01 The spring poster campaign sold 5 copies") == 1
    assert (
        MIN_PROMOTION_SHARE < share("Marta rang to say that our spring poster campaign has sold 5 copies in Lyon") < 1
    )


def test_another_figure_or_a_few_words_are_none_of_it():
    assert share("The spring poster campaign sold 90 copies") == 0
    assert share("The poster is torn") == 0


def test_a_rare_word_weighs_more():
    weighed = weigh_terms(analyze("walrus order"), {"order": 9}, 10)
    assert weighed["order"] < max(weighed.values())
