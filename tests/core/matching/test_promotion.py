"""How much of a belief an earlier entry already said."""

import random

from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.promotion import max_share_in, share_of_belief_in, weigh_terms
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


def test_no_entry_of_a_passage_has_more_than_the_limit():
    rng = random.Random(0)
    words = "spring poster campaign sold 5 copies Marta rang from Lyon about the late parcel 90 crates of pine".split()
    pruned_count = 0
    for _ in range(2000):
        belief = analyze(" ".join(rng.sample(words[:8], rng.randint(2, 8))))
        weights = weigh_terms(belief, {"poster": 9}, 10)
        entries = [" ".join(rng.sample(words, rng.randint(1, 16))) for _ in range(rng.randint(1, 2))]
        heading = rng.choice(["", "Spring campaign", "Week 5"])

        limit = max_share_in(weights, "\n".join(entries), heading)
        for entry in [*entries, " ".join(entries)]:
            assert share_of_belief_in(belief, weights, entry, heading) <= max(0, limit), (belief.text, entry)
        pruned_count += limit < MIN_PROMOTION_SHARE
    assert 200 < pruned_count < 1800
