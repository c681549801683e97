"""Which words the index has of an entry."""

import pytest
from sample_memories import PRINTER, facts


@pytest.mark.parametrize("query", ["fast checkout", "useFastCheckout", "fastCheckout", "html parser"])
def test_search_finds_the_words_inside_a_name(repo, query):
    repo.save(facts("Set useFastCheckout for the HTMLParser", PRINTER))
    assert ["useFast" in hit.text for hit in repo.memory.search(query)] == [True]
