"""Errors in front matter."""

import pytest
from support import RARE_TOKEN

from gitmemory import FileError
from gitmemory.core.markdown.front_matter import read_page


def test_an_error_names_the_line_and_quotes_no_part_of_it():
    with pytest.raises(FileError, match="in line 2 of the YAML") as raised:
        read_page(f"---\nname: deploy\nnote: use {RARE_TOKEN}: never another\n---\nText\n", "SKILL.md")
    assert RARE_TOKEN[-12:] not in str(raised.value)
