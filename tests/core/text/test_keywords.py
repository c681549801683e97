"""One search of a whole text finds the same lines as a search of each line."""

from hypothesis import given
from hypothesis import strategies as st

from gitmemory.core.text.keywords import find_lines_with


@given(st.lists(st.text("abé", min_size=1, max_size=3)), st.text("abé \n"))
def test_it_finds_each_line_that_has_a_keyword_once(keywords, text):
    lines = text.split("\n")
    expected = [index for index, line in enumerate(lines) if any(keyword in line for keyword in keywords)]
    assert find_lines_with(keywords, text) == expected
