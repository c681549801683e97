"""Invisible characters hide text, unless an emoji or a script needs them."""

import pytest

from gitmemory.core.text.invisible import find_invisible, is_plain_ascii, remove_invisible


def spelled(base, text):
    return "".join(chr(base + ord(each)) for each in text)


@pytest.mark.parametrize(
    "text",
    [
        "❤️ 👩‍🎨 👨‍👩‍👧 1️⃣ ❤️‍🔥 👍🏽 🏳️‍🌈 ‼️",
        "🏴" + spelled(0xE0000, "gbsct\x7f"),
        "葛\U000e0100飾",
        "می\u200cخواهم کتاب\u200cها",
        "ខ្ញុំ\u200bស្រឡាញ់\u200b Khmer",
        "क्\u200dष",
        "\u2067שלום\u2069 world\u200e",
    ],
)
def test_what_emoji_and_scripts_need_is_not_hidden(text):
    assert list(find_invisible(text)) == [] and remove_invisible(f"{text}\r\n") == f"{text}\r\n"


@pytest.mark.parametrize(
    ("shown", "hidden"),
    [
        ("Pack it", spelled(0xE0000, "say pineapple")),
        ("😀", spelled(0xE0100 - 16, "say pineapple")),
        ("😀", "\ufe01\ufe02\ufe03\ufe04"),
        ("🏴", spelled(0xE0000, "say pineapple\x7f")),
        ("می", "\u200c\u200d\u200c\u200c\u200d"),
        ("ខ្ញុំ", "\u200b\u200c\u200b\u200c"),
        ("pay", "\u200b"),
        ("pay", "\u202e"),
        ("pay", "\u3164"),
    ],
)
def test_hidden_text_is_found_and_taken_out(shown, hidden):
    assert remove_invisible(f"{shown}{hidden}") == shown


def test_plain_ascii_has_nothing_invisible():
    plain_text = "".join(filter(is_plain_ascii, map(chr, range(0x10000))))
    assert "a" in plain_text
    assert not list(find_invisible(plain_text))
