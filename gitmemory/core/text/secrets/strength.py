"""Decide whether a labelled value looks like a password or a key. The vaguer the label, the stricter the test."""

from __future__ import annotations

from itertools import pairwise

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.lookalikes import is_harmless, is_name_or_path, is_typed_by_hand

_MIN_PASSWORD_LENGTH = 8
_MIN_PASSWORD_LENGTH_IN_CODE = 10
_MIN_STRONG_CHARACTER_CLASSES = 3
_MIN_RANDOM_LENGTH = 10
_RANDOM_CHANGES_PER_CHARACTER = 0.25
_MIN_SHARE_IN_WORDS = 0.85

_LETTER = regex(r"[A-Za-z]")
_DIGIT = regex(r"\d")
_SYMBOL = regex(r"[!@#$%^&*?+]")
_DIGIT_OR_SYMBOL = regex(r"[\d!@#$%^&*]")
_LETTER_OR_DIGIT = regex(r"[^\W_]")
_CHARACTER_CLASSES = (regex("[a-z]"), regex("[A-Z]"), _DIGIT, _SYMBOL)
_HEX = regex(r"[0-9a-f]+")
_UUID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # hexadecimal digits grouped as 8-4-4-4-12
_WORD = regex(r"[A-Z]?[a-z]{3,14}+|[A-Z]{3,14}+(?![a-z])")  # "get", "Access", "ADMIN"
_VOWEL = regex(r"(?i)[aeiouy]")
_TEST_VALUE_WORD = regex(r"(?i)pass|secret|test|dummy|fake|sample|changeme|token")


def is_password(value: str) -> bool:
    """Return whether a value that directly follows the word "password" is a real password.

    It must mix letters with digits or symbols, or look random.
    """
    if len(value) < _MIN_PASSWORD_LENGTH or not value.isascii():
        return False
    is_mixed = _LETTER.search(value) and _DIGIT_OR_SYMBOL.search(value.rstrip("!"))
    if not (is_mixed or _looks_random(value)):
        return False
    return not is_name_or_path(value) and not is_harmless(value)


def is_strong_password(value: str) -> bool:
    """Return whether a value is a real password, when its label is some words away.

    It must also mix three of lower case, upper case, digits and symbols, or look random.
    """
    class_count = sum(1 for character_class in _CHARACTER_CLASSES if character_class.search(value))
    is_strong = class_count >= _MIN_STRONG_CHARACTER_CLASSES or _looks_random(value)
    return is_strong and is_password(value)


def is_unmistakable_password(value: str) -> bool:
    """Return whether a value is a real password, when its sentence merely mentions a login.

    It must be strong, and either have both a digit and a symbol or look random. A word with a number could be the name
    of a product, and hexadecimal digits could be an id.
    """
    if _HEX.fullmatch(value):
        return False
    has_digit_and_symbol = _DIGIT.search(value) and _SYMBOL.search(value)
    if not (has_digit_and_symbol or _looks_random(value)):
        return False
    return is_strong_password(value)


def is_password_in_code(value: str) -> bool:
    """Return whether a string literal is a real password. Most fake ones contain a word such as "test" or "secret"."""
    if len(value) < _MIN_PASSWORD_LENGTH_IN_CODE or _TEST_VALUE_WORD.search(value):
        return False
    return is_strong_password(value)


def is_key(value: str) -> bool:
    """Return whether a long value after a label such as "token" looks like a generated key."""
    if is_typed_by_hand(value):
        return False
    if _UUID.fullmatch(value):
        return True
    if not (_LETTER.search(value) and _DIGIT.search(value)):
        return False
    return not is_name_or_path(value) and not is_made_of_words(value) and not is_harmless(value)


def is_key_in_code(value: str) -> bool:
    """Return whether a string literal is a real key, and not one made up for a test."""
    return _looks_random(value) and not _TEST_VALUE_WORD.search(value) and is_key(value)


def is_made_of_words(value: str) -> bool:
    """Return whether a value consists almost entirely of words, as getOauth2AccessToken or ADMIN_KEY does."""
    letters_in_words = sum(len(word) for word in _WORD.findall(value) if _VOWEL.search(word))
    letters_and_digits = len(_LETTER_OR_DIGIT.findall(value))
    if letters_in_words < _MIN_SHARE_IN_WORDS * letters_and_digits:
        return False
    has_no_word_breaks = value.isalnum() and (value.islower() or value.isupper())
    return not has_no_word_breaks and not _looks_random(value)


def _looks_random(value: str) -> bool:
    """Return whether a value keeps switching between lower case, upper case and digits, as a name seldom does."""
    kinds = [_character_kind(character) for character in value if character.isalnum()]
    change_count = 0
    for kind, next_kind in pairwise(kinds):
        starts_a_word = kind == "upper" and next_kind == "lower"
        if kind != next_kind and not starts_a_word:
            change_count += 1
    return len(kinds) >= _MIN_RANDOM_LENGTH and change_count > len(kinds) * _RANDOM_CHANGES_PER_CHARACTER


def _character_kind(character: str) -> str:
    if character.isdigit():
        return "digit"
    return "upper" if character.isupper() else "lower"
