"""Comparing texts word by word."""

from gitmemory.core.text.words import word_changes


def test_word_changes():
    assert word_changes("Sales are 6 today", "Sales are 9 today") == [
        ("=", "Sales are "),
        ("-", "6"),
        ("+", "9"),
        ("=", " today"),
    ]
