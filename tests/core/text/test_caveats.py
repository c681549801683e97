"""A doubt applies to its own sentence."""

from gitmemory.core.text.caveats import find_lost_caveat

OLD = "Ink is cheap. Matte paper sells well (unverified)"


def test_a_doubt_may_be_dropped_together_with_its_sentence():
    assert find_lost_caveat(OLD, "Ink is cheap.") is None


def test_a_doubt_is_lost_if_its_sentence_stays():
    assert find_lost_caveat(OLD, "Ink is cheap. Matte paper sells well") == '"unverified"'
