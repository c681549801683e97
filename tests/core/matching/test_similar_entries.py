"""An entry's nearest neighbours."""

from gitmemory.core.matching.similar_entries import SimilarEntries


def test_an_entry_has_three_neighbours_at_most_and_none_by_its_date_or_source():
    texts = [f"2026-03-02 {text} (source: the shop dashboard)" for text in ["Ink is dear", *["Kiln fired"] * 6]]
    assert SimilarEntries(texts).nearest(0) == [] and len(SimilarEntries(texts).nearest(1)) == 3
    assert SimilarEntries(["Lesson: ink is dear", "Lesson: fire the kiln"]).nearest(0) == []
