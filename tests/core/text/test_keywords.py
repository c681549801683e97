"""One search of a whole text finds the same lines as a search of each line."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from gitmemory.core.text.keywords import Keywords

KEYWORDS = st.lists(st.text("abé😀", min_size=1, max_size=3))
TEXTS = st.lists(st.sampled_from("abé😀 \n\udc80")).map("".join)  # a file that is not UTF-8 gives lone surrogates


@given(KEYWORDS, TEXTS)
def test_it_finds_each_line_that_has_a_keyword_once(keywords, text):
    lines = text.split("\n")
    expected = [index for index, line in enumerate(lines) if any(keyword in line for keyword in keywords)]
    assert Keywords(keywords).find_line_indexes(text) == expected


@given(KEYWORDS, TEXTS)
def test_it_finds_every_keyword_of_a_line_even_where_they_overlap(keywords, text):
    found = [(text[start:end], words) for (start, end), words in Keywords(keywords).find_by_line(text).items()]
    expected = [(line, {keyword for keyword in keywords if keyword in line}) for line in text.split("\n")]
    assert found == [(line, words) for line, words in expected if words]


@given(KEYWORDS, TEXTS, st.integers(1, 5))
def test_it_finds_each_occurrence_once_wherever_a_long_text_is_cut(keywords, text, chunk_chars):
    expected = [
        (word, offset) for word in set(keywords) for offset in range(len(text)) if text.startswith(word, offset)
    ]
    with patch("gitmemory.core.text.keywords._CHUNK_CHARS", chunk_chars):
        found = list(Keywords(keywords).find(text))
    assert sorted(found) == sorted(expected)
    assert found == sorted(found, key=lambda match: match[1])
