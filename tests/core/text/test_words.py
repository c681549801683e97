"""Comparing texts word by word."""

from gitmemory.core.text.words import diff_words


def test_word_changes():
    assert diff_words("Sales are 6 today", "Sales are 9 today") == [
        ("=", "Sales are "),
        ("-", "6"),
        ("+", "9"),
        ("=", " today"),
    ]
