"""Whether a value looks like a password or a key. The weaker its label, the more is asked of the value."""

from __future__ import annotations

import re
from itertools import pairwise

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.lookalikes import is_name, is_something_else, is_typed_by_hand

_SHORTEST_PASSWORD = 8  # characters
_SHORTEST_IN_CODE = 10
_SHORTEST_RANDOM = 10

_LETTER = regex(r"[A-Za-z]")
_DIGIT = regex(r"\d")
_SYMBOL = regex(r"[!@#$%^&*?+]")
_DIGIT_OR_SYMBOL = regex(r"[\d!@#$%^&*]")
_CHARACTER_CLASSES = (regex("[a-z]"), regex("[A-Z]"), _DIGIT, _SYMBOL)
_HEX = regex(r"[0-9a-f]+")
_UUID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WORD = regex(r"[A-Z]?[a-z]{3,14}+|[A-Z]{3,14}+(?![a-z])")
_VOWEL = regex(r"(?i)[aeiouy]")
_SAYS_WHAT_IT_IS = regex(r"(?i)pass|secret|test|dummy|fake|sample|changeme|token")


def is_password(value: str) -> bool:
    """Return whether a value right after the word "password" is one, such as marmalade7731."""
    if len(value) < _SHORTEST_PASSWORD or not value.isascii():
        return False
    is_mixed = _LETTER.search(value) and _DIGIT_OR_SYMBOL.search(value.rstrip("!"))
    if not (is_mixed or _is_random(value)):
        return False
    return not is_name(value) and not is_something_else(value)


def is_strong_password(value: str) -> bool:
    """Return whether a value is a password though its label is further off, such as Marmalade7731."""
    classes = sum(1 for characters in _CHARACTER_CLASSES if characters.search(value))
    return (classes >= 3 or _is_random(value)) and is_password(value)


def is_unmistakable_password(value: str) -> bool:
    """Return whether a value is a password though its sentence merely mentions a login, such as Marmalade7731!.

    A name with a number may be any product's, and hexadecimal digits may be any id.
    """
    if _HEX.fullmatch(value):
        return False
    has_digit_and_symbol = _DIGIT.search(value) and _SYMBOL.search(value)
    return bool(has_digit_and_symbol or _is_random(value)) and is_strong_password(value)


def is_password_in_code(value: str) -> bool:
    """Return whether a string is a real password. Tests and examples are full of others, and most of those say so."""
    return len(value) >= _SHORTEST_IN_CODE and not _SAYS_WHAT_IT_IS.search(value) and is_strong_password(value)


def is_key(value: str) -> bool:
    """Return whether a long value after a label such as "token" was generated."""
    if is_typed_by_hand(value):
        return False
    if _UUID.fullmatch(value):
        return True
    if not (_LETTER.search(value) and _DIGIT.search(value)):
        return False
    return not is_name(value) and not is_made_of_words(value) and not is_something_else(value)


def is_key_in_code(value: str) -> bool:
    """Return whether a string is a real key, and none from a test."""
    return _is_random(value) and not _SAYS_WHAT_IT_IS.search(value) and is_key(value)


def is_made_of_words(value: str) -> bool:
    """Return whether words and separators make up nearly all of a value, as in getOauth2AccessToken or ADMIN_KEY."""
    letters_in_words = sum(len(word) for word in _WORD.findall(value) if _VOWEL.search(word))
    letters_and_digits = len(re.findall(r"[^\W_]", value))
    is_one_run = value.isalnum() and (value.islower() or value.isupper())
    return letters_in_words >= 0.85 * letters_and_digits and not is_one_run and not _is_random(value)


def _is_random(value: str) -> bool:
    """Return whether a value keeps changing between small letters, capitals and digits. A name seldom does."""
    kinds = [_kind_of(character) for character in value if character.isalnum()]
    changes = 0
    for first, second in pairwise(kinds):
        starts_a_word = first == "capital" and second == "small"
        if first != second and not starts_a_word:
            changes += 1
    return len(kinds) >= _SHORTEST_RANDOM and changes > len(kinds) / 4


def _kind_of(character: str) -> str:
    if character.isdigit():
        return "digit"
    return "capital" if character.isupper() else "small"
