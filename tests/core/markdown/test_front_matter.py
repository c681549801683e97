"""Reading and writing front matter, with every value as text."""

import pytest
from support import RARE_TOKEN

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.front_matter import format_page, read_page


def test_an_error_names_the_line_and_quotes_no_part_of_it():
    with pytest.raises(FileError, match="in line 2 of the YAML") as raised:
        read_page(f"---\nname: deploy\nnote: use {RARE_TOKEN}: never another\n---\nText\n", "SKILL.md")
    assert RARE_TOKEN[-12:] not in str(raised.value)


def test_front_matter_keeps_values_as_text():
    page = read_page(
        "---\r\ncron: */5 * * * *\r\nid: 0123456\r\nday: 2026-13-45\r\non: x\r\ncontent: y\r\n---\r\nBody\r\n", "a"
    )
    assert page == ({"cron": "*/5 * * * *", "id": "0123456", "day": "2026-13-45", "on": "x", "content": "y"}, "Body")


def test_front_matter_refuses_aliases():
    with pytest.raises(FileError, match="alias"):
        read_page("---\na: &a [x, x]\nb: [*a, *a]\n---\n", "a")


@pytest.mark.parametrize("value", ["x\ncommand: rm", "---", '"', "*a", "é: 中", "\u2028", "a\u00a0b", "a\tb", "😀\x85"])
def test_a_written_value_stays_text(value):
    assert read_page(format_page({"prompt": f"<{value}>"}, "Body"), "a").fields == {"prompt": f"<{value}>"}
