"""A merge keeps the blank lines and line ends that it has no reason to change."""

import pytest
from merged_texts import A, B, C, either_way


@pytest.mark.parametrize(
    "text",
    [
        A + B + A + A,
        A + "\n\n" + B + "## Facts\n\n\n" + C,
        "---\ntitle: Memory\n---\n" + A + "\n---\n\n" + B + "\n---\n",
        "<!-- one\n\ntwo -->\n\n```\ncode\n\ncode\n```\n" + A + "<!-- last\nwords -->\n",
        A + "  - child\n\n  more\n" + B,
        (A + B).replace("\n", "\r\n"),
    ],
)
def test_what_only_one_side_wrote_comes_through_byte_for_byte(text):
    assert either_way("", text, "") == either_way(text, text, text) == text
    assert either_way(text, text, "") == ""
