"""Which words are rare, and which entries share them."""

from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.word_index import WordIndex


def test_the_nearest_share_most_words_and_a_removed_entry_is_not_found():
    index = WordIndex([["ink", "paper"], ["ink"], ["van"]])
    assert index.nearest(["ink", "paper"], 5) == [0, 1]
    index.remove(0, ["ink", "paper"])
    assert index.nearest(["ink", "paper"], 5) == [1]


def test_a_common_word_weighs_less():
    index = WordIndex([["ink", "paper"], ["ink"], ["ink"]])
    assert index.weigh(["ink"]) < index.weigh(["paper"])
    assert index.is_rare("paper") and not index.is_rare("ink")


def test_a_part_is_all_known_and_keeps_only_some_of_the_whole():
    similarity = WordIndex().compare(analyze("Linen covers crack in winter"), analyze("Linen covers"))
    assert (similarity.share_of_new, similarity.share_of_old, similarity.shared_terms) == (1, 0.5, 2)
