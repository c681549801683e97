"""Look for signs that a number identifies something instead of counting it, as in "phase 2", "Rails 7" or "404"."""

from __future__ import annotations

from gitmemory.core.text.numbers import number_words as words
from gitmemory.core.text.numbers.numerals import MASK, Numeral

_MAX_COUNT_DIGITS = 6  # a longer count would be written with separators


def is_ordinal(number: Numeral) -> bool:
    """Return whether the number is a position or a key, as in "007", "8080: the proxy", "3月" and "5 марта"."""
    if number.cjk_suffix.startswith(words.CJK_ORDINALS) and not number.cjk_suffix.startswith(words.CJK_TIME_UNITS):
        return True
    is_key = number.text_after.startswith(":") and not number.unit and not number.link
    return is_key or is_zero_padded(number.digits) or number.next_word.lower() in words.RUSSIAN_MONTHS


def starts_a_name(number: Numeral) -> bool:
    """Return whether the number starts a proper name, such as "4810 Juniper Drive", that does not end in a plural."""
    phrase = number.noun_phrase
    if number.unit or len(phrase) < 2:
        return False
    return all(word.istitle() for word in phrase) and not words.is_plural(phrase[-1])


def is_in_series(number: Numeral) -> bool:
    """Return whether the word before the number names a numbered series, as in "phase 2" or "ports 80 and 443"."""
    before = number.words_before
    while len(before) > 1 and before[0].lower() in words.CONJUNCTIONS and before[1].isdigit():
        before = before[2:]  # skip "80 and"
    nearest_words = [word for word in before[:2] if word != "~"]
    if not nearest_words:
        return False

    word = nearest_words[0].lower()
    if word in words.SERIES or word.endswith(words.CJK_SERIES):
        return True
    is_plural_of_series = word.endswith("s") and word[:-1] in words.SERIES
    return is_plural_of_series and number.link != "→"  # "tasks 3 → 5" is a count that changed


def follows_a_name(number: Numeral) -> bool:
    """Return whether a name or another number comes directly before the number, as in "on Rails 7"."""
    word = number.previous_word
    if word.startswith(MASK) or word.isdigit():
        return True
    if word.islower() or not word.isalpha() or not word.isascii() or has_neutral_lead_in(number):
        return False
    if not word.istitle():
        return True  # "iOS 17", "HTTP 2"

    # The first word of a clause has a capital whether or not it is a name.
    is_mid_clause = len(number.words_before) > 1 and number.words_before[1].isalpha()
    return is_mid_clause and not words.is_plural(word)


def has_neutral_lead_in(number: Numeral) -> bool:
    """Return whether the word before the number cannot be a thing that the number identifies.

    That is so for punctuation, a word such as "about" or "total", a verb, or no word at all. It is so in "sold 3", but
    not in "worker 3".
    """
    word = number.previous_word
    if not word.isalpha():
        return not word.startswith(MASK) and not word.isdigit()
    return word.lower() in words.SMALL_WORDS or word.lower() in words.METRICS or words.is_verb(word)


def looks_like_id(number: Numeral) -> bool:
    """Return whether the digits look like a year, an HTTP status code, a well-known port or a long id."""
    if number.has_plus:
        return False  # "500+" is a count
    digits = number.digits
    if digits in words.STATUS_CODES or digits in words.COMMON_PORTS or is_year(digits):
        return True
    return digits.isdigit() and len(digits) > _MAX_COUNT_DIGITS


def is_year(digits: str) -> bool:
    """Return whether the digits are probably a year. 2000 is excluded, because it is more often a round count."""
    return len(digits) == 4 and digits.isdigit() and "1960" < digits < "2051" and digits != "2000"


def is_zero_padded(digits: str) -> bool:
    return digits[0] == "0" and digits[1:2].isdigit()
