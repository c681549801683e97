"""Which words the index has of an entry."""

import pytest
from sample_memories import PRINTER, facts


@pytest.mark.parametrize("query", ["fast checkout", "useFastCheckout", "fastCheckout", "html parser"])
def test_search_finds_the_words_inside_a_name(repo, query):
    repo.save(facts("Set useFastCheckout for the HTMLParser", PRINTER))
    assert ["useFast" in hit.text for hit in repo.memory.search(query)] == [True]


def test_a_name_is_found_whole_or_by_its_parts_side_by_side(repo):
    repo.save(facts("The inkwell mixer is new", "The ink well is dry", "Ink is dear", "The well is deep"))
    assert {hit.text[-12:] for hit in repo.memory.search("InkWell")} == {"mixer is new", " well is dry"}
