"""Whether a numeral is an amount of something: a unit, a counter, a noun or a label says so, and no name before it."""

from __future__ import annotations

import re
from enum import IntEnum
from itertools import takewhile

from gitmemory.core.text.numbers import number_words as words
from gitmemory.core.text.numbers.amounts import CURRENCY_CODES, CURRENCY_SIGNS
from gitmemory.core.text.numbers.numerals import NAME, Numeral
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import is_unspaced

_ASIDES = frozenset("~≈+-±<>✅❌⚠\ufe0f")  # signs that may stand between a label and its number
_FEW = 12  # so small a number may be an hour, a month, or a count of what the entry itself lists
_LIST = regex(r"[^,.;():]{0,40}[(:][^().;]*,")


class Certainty(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


NO, MAYBE, YES = Certainty


def is_money_or_percent(number: Numeral) -> bool:
    if number.sign or number.unit in ("%", *CURRENCY_SIGNS):
        return True
    if number.unit and number.unit.lower() not in words.MAGNITUDES:
        return number.unit in CURRENCY_CODES
    following = next((word for word in number.after if word.lower() not in words.MAGNITUDES), "")
    if following in CURRENCY_CODES or following in tuple(CURRENCY_SIGNS):
        return not _is_in_series(number) or number.previous.endswith("s")
    is_named = number.previous in CURRENCY_CODES or following.lower() in words.MONEY
    is_marked = number.mark.startswith(words.MONEY_MARKS) and not _is_in_series(number)
    return is_marked or (is_named and not _is_year(number.digits))


def is_amount(number: Numeral) -> Certainty:
    """For a numeral that is neither money nor a percentage."""
    if _is_ordinal(number) or _opens_a_name(number):
        return NO
    if number.unit:
        return _by_unit(number, number.unit) or NO  # other letters make it a name: 2FA, 1080p
    if _is_in_series(number):
        return NO
    if (answer := _by_unit(number, number.following)) is not None:
        return answer
    if number.link == "/":
        return _as_ratio(number)
    answer = max(_by_counter(number), _by_noun(number), _by_label(number), _by_default(number))
    if number.link == "→" and not _follows_a_name(number) and not _has_shape_of_name(number):
        return max(answer, MAYBE if number.digits.isdigit() else NO)
    return min(answer, MAYBE) if number.link == "-" else answer


# What it is an amount of


def _by_unit(number: Numeral, written: str) -> Certainty | None:
    """None if that is no unit."""
    unit, is_touching = written.lower(), bool(number.unit)
    if unit in words.UNITS:
        if is_touching or unit not in words.FUNCTION_WORDS | {"x", "×", "go"}:
            return YES
        return None
    if is_touching and written == "G":  # a size, but for 4G and 5G
        return MAYBE if number.digits not in ("2", "3", "4", "5", "6") else NO
    if unit in words.MAGNITUDES and (is_touching or len(unit) > 2):
        return _as_large(number)
    if unit in words.BRIEF_TIMES and (is_touching or unit not in words.FUNCTION_WORDS or unit == "s"):
        return _as_time(number, is_brief=True)
    is_compound = is_touching and re.fullmatch(r"[hm]\d\d?(?:m|min|s)", unit)
    if unit in words.TIMES or is_compound or (not is_touching and number.mark.startswith(words.TIME_MARKS)):
        return _as_time(number, is_brief=False)
    return None


def _as_large(number: Numeral) -> Certainty:
    """12k views is an amount; a 70B model and a 4K screen are names."""
    is_counted = any(map(words.is_plural, number.phrase[:2]))
    if number.unit in ("b", "B") or number.text.upper() in ("4K", "8K", "401K"):
        if (words.is_plural(number.following) or _by_label(number)) and _is_led(number) and number.unit != "b":
            return MAYBE
        return NO
    if _follows_a_name(number) or _is_in_series(number):
        return MAYBE if is_counted else NO
    return YES if is_counted or _by_label(number) else MAYBE


def _as_time(number: Numeral, is_brief: bool) -> Certainty:
    """A length of time is most often a setting, unless something is said to have taken it."""
    is_hour = number.previous.lower() in words.AT_AN_HOUR and (number.unit or number.following).lower() in words.HOURS
    if is_hour or _is_year(number.digits) or (is_brief and number.digits in words.STATUS_CODES):
        return NO
    nearby = number.before[:4]
    if words.has_any(nearby, words.ELAPSED) or any(
        mark in "".join(nearby + number.after[:2]) for mark in words.ELAPSED_MARKS
    ):
        return YES
    is_reading = number.previous in ("~", "≈", ">", "in", "for", "from", "to") or number.following == "ago"
    return MAYBE if not is_brief or is_reading or not number.digits.isdigit() else NO


def _as_ratio(number: Numeral) -> Certainty:
    """18/20 is a score, 3/15 may be a day, and 401/403 is two names."""
    if not number.second.isdigit() or _is_padded(number.second) or number.tail.startswith("/"):
        return NO
    part, whole = _size(number.digits), _size(number.second)
    is_counted = any(map(words.is_plural, number.phrase))
    if part > whole or (part < whole and _has_shape_of_name(number)):
        return MAYBE if is_counted and not _has_shape_of_name(number) else NO
    label = _by_label(number)
    if not (number.digits.isdigit() and 0 < part <= _FEW and whole <= 31):  # it can be no day
        is_score = (number.phrase or label or number.following.isupper()) and number.text != "50/50"
        return YES if is_score and not _follows_a_name(number) else MAYBE
    if number.previous.lower() in words.ON_A_DAY:
        return NO
    if label is YES or (part == whole and number.phrase):
        return YES
    has_result = bool(number.before or whole <= _FEW) and any(map(words.is_verb, number.phrase))
    if part == whole or is_counted or has_result or (label and whole in (5, 10)):
        return MAYBE
    return NO


def _by_counter(number: Numeral) -> Certainty:
    """Chinese, Japanese and Korean put a counter after every count."""
    mark = number.mark
    if not mark.startswith(words.COUNTERS):
        return MAYBE if number.following.startswith(tuple(words.MAGNITUDE_MARKS)) else NO
    if mark.startswith(("个", "個")):
        return YES
    if mark[1:2] in ("目", "째") or any(word.startswith(words.SERIES_MARKS) for word in number.after[1:2]):
        return NO
    is_word = len(mark) > 1 and number.tail.startswith(" ")  # the counter may be the first character of another word
    if is_word and (_has_shape_of_name(number) or number.previous[:1].isupper() or mark >= "가"):
        if number.digits.endswith("00") and number.digits not in words.USUAL_PORTS:
            return MAYBE
        return NO
    if mark.startswith(words.COUNTERS_OR_RANKS) or _follows_a_name(number):
        return MAYBE
    return YES


def _by_noun(number: Numeral) -> Certainty:
    """Elsewhere the thing counted follows it: "14 orders", "2 of 40", "a 700-word post"."""
    if number.tail.startswith("-"):
        if words.has_any(number.after[1:2], words.COMPOUNDS) and not _follows_a_name(number):
            return MAYBE
        return NO
    if _is_year(number.digits):  # "have 1990 subscribers" may be a count, and "the 1990 accounts" is none
        return MAYBE if _follows_a_verb(number) and words.is_plural(number.following) else NO
    if _is_share(number):
        return YES if _is_led(number) else MAYBE
    if number.following in words.PER and _is_led(number) and not _has_shape_of_name(number):
        return MAYBE
    phrase = number.phrase
    noun = next((word for word in phrase if words.is_plural(word) or _is_german_noun(word, number)), "")
    if _has_shape_of_name(number):
        return _as_named_count(number, noun)
    is_whole = not re.fullmatch(r"\d+\.\d\d?", number.digits)
    if _follows_a_name(number):
        if is_whole and noun and noun == phrase[0] and len(number.digits) > 2:
            return MAYBE
        return NO
    if not noun:
        if number.has_plus or (is_whole and phrase and _may_be_counted(phrase[0], number)):
            return MAYBE
        return NO
    if not (_is_led(number) or number.has_plus or (is_whole and not number.digits.isdigit())):
        is_named = number.previous.istitle() and (not is_whole or noun != phrase[0] or len(number.digits) < 3)
        return NO if is_named else MAYBE  # "worker 3 crashes" reads like "yields 3 crashes"
    is_listed = _size(number.digits) <= _FEW and (_LIST.match(number.tail) or noun.lower() in words.OUTLINES)
    is_title = noun.istitle() and noun != phrase[0] and not _is_german_noun(noun, number)
    return MAYBE if is_listed or is_title or number.digits == "1" else YES


def _may_be_counted(word: str, number: Numeral) -> bool:
    """For a word that is no plural that we know: "1 sale", "13 pending", or any in a language that we do not."""
    if _is_led(number):
        return word.islower() or word.endswith(words.GERMAN_PLURALS)
    return number.previous.islower() and not word.isascii() and not words.is_verb(word)


def _is_share(number: Numeral) -> bool:
    rest = [word for word in number.after[:3] if word.lower() not in words.OUT_OF]
    return number.following.lower() in words.OUT_OF and bool(rest) and rest[0].isdigit() and not _is_year(rest[0])


def _as_named_count(number: Numeral, noun: str) -> Certainty:
    """500 likes is a count, though 500 errors may not be."""
    if not noun or noun.lower() in words.STATUS_WORDS or _follows_a_name(number) or len(number.digits) > 8:
        return NO
    is_round = number.digits.endswith("00")
    if noun == number.phrase[0]:
        return YES if is_round and _is_led(number) else MAYBE
    return MAYBE if is_round and _is_led(number) else NO


def _by_label(number: Numeral) -> Certainty:
    """What it measures may stand before it: "Users: 400", "score 0.82", "the queue is at 18"."""
    before = [word for word in number.before if word not in _ASIDES]
    joint = before[0].lower() if before else ""
    is_label, is_level = joint in (":", "="), joint in words.LEVELS or joint.endswith(words.LEVEL_MARKS)
    subjects = [word for word in before if word.isalpha() and word.lower() not in words.SMALL_WORDS]
    noun = next(iter(subjects if is_label or is_level or joint in words.OUT_OF else before), "")
    if _is_year(number.digits) or not noun:
        return NO
    if noun.lower() in words.MEASURES or noun.rstrip("".join(words.LEVEL_MARKS)).endswith(words.MEASURE_MARKS):
        return YES
    is_alone = not number.phrase and not number.mark.startswith(words.SERIES_MARKS)
    if not is_alone or noun.lower() in words.NEVER_COUNTED or any(mark in noun for mark in words.SERIES_MARKS):
        return NO
    may_be_status = _has_shape_of_name(number) and (not is_label or noun.lower() in words.STATUS_WORDS)
    if words.is_plural(noun) and not may_be_status:
        if joint == ":" or number.link in ("→", "/"):
            return YES
        return MAYBE if number.link != "-" else NO
    if _has_shape_of_name(number) or words.has_any(subjects[:2], words.SERIES | words.UPGRADES):
        return NO
    if (is_label or is_level) and re.fullmatch(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,3}\.\d{3,}", number.digits):
        return MAYBE if joint == "=" else YES  # no name is written with such care
    if is_level:
        is_version = re.fullmatch(r"\d+\.\d+", number.digits)
        if number.previous in ("~", "≈") or (_size(number.digits) > _FEW and not is_version):
            return MAYBE
        return NO
    return MAYBE if joint == ":" or number.previous in ("~", "≈") else NO


def _by_default(number: Numeral) -> Certainty:
    """Where we know none of the words, a whole number that nothing makes a name may yet be a count.

    So it is beside a noun of a script that has no plurals, as in 点赞 1200, before a capital, and in "signups=2".
    """
    names = words.SERIES | words.NEVER_COUNTED | words.UPGRADES
    is_named = words.has_any(number.before[:3], names) or any(mark in number.previous for mark in words.SERIES_MARKS)
    if is_named or number.link or not number.digits.isdigit() or _has_shape_of_name(number):
        return NO
    is_after_noun = is_unspaced(number.previous[-1:]) and not number.mark
    is_before_noun = len(number.phrase) == 1 and _is_led(number) and number.following.lower() not in words.SERIES
    return MAYBE if is_after_noun or is_before_noun or number.previous == "=" else NO


# What makes it a name


def _is_ordinal(number: Numeral) -> bool:
    """As in 007, "8080: the proxy", 3月 and "5 марта"."""
    is_marked = number.mark.startswith(words.ORDINAL_MARKS) and not number.mark.startswith(words.TIME_MARKS)
    is_key = number.tail.startswith(":") and not number.unit and not number.link
    return is_marked or is_key or _is_padded(number.digits) or number.following.lower() in words.RUSSIAN_MONTHS


def _opens_a_name(number: Numeral) -> bool:
    """Whether words in capitals follow it and none is a plural, as in "4810 Juniper Drive"."""
    name = [*takewhile(str.istitle, number.phrase)]
    return len(name) > 1 and name == number.phrase and not number.unit and not words.is_plural(name[-1])


def _follows_a_verb(number: Numeral) -> bool:
    return words.is_verb(number.previous) or number.previous.lower() in ("has", "have", "had")


def _is_in_series(number: Numeral) -> bool:
    """Whether the word before it says which of a series it is: "phase 2", "ports 80 and 443"."""
    before = number.before
    while before[1:] and before[0].lower() in words.ANDS and before[1].isdigit():
        before = before[2:]
    word = next((each for each in before[:2] if each != "~"), "").lower()
    is_plural = word.endswith("s") and word[:-1] in words.SERIES and number.link != "→"
    return is_plural or word in words.SERIES or word.endswith(words.SERIES_MARKS)


def _follows_a_name(number: Numeral) -> bool:
    """Whether a name stands before the number, as in "on Rails 7". A clause's first word has its capital anyway."""
    word = number.previous
    if word.startswith(NAME) or word.isdigit():
        return True
    if word.islower() or not word.isalpha() or not word.isascii() or _is_led(number):
        return False
    is_first = not "".join(number.before[1:2]).isalpha()
    return not word.istitle() or not (is_first or words.is_plural(word))


def _is_led(number: Numeral) -> bool:
    """Whether what stands before it cannot be the thing that it names: a sign, a small word, a verb, or nothing."""
    word = number.previous
    if not word.isalpha():
        return not word.startswith(NAME) and not word.isdigit()
    return word.lower() in words.SMALL_WORDS or word.lower() in words.MEASURES or words.is_verb(word)


def _has_shape_of_name(number: Numeral) -> bool:
    """A year, a status code, a well-known port, or a long row of digits."""
    digits = number.digits
    is_known = digits in words.STATUS_CODES or digits in words.USUAL_PORTS or _is_year(digits)
    return not number.has_plus and (is_known or (digits.isdigit() and len(digits) > 6))


def _is_year(digits: str) -> bool:
    return len(digits) == 4 and digits.isdigit() and "1960" < digits < "2051" and digits != "2000"


def _is_padded(digits: str) -> bool:
    return digits[0] == "0" and digits[1:2].isdigit()


def _size(digits: str) -> int:
    """Its whole part, near enough to compare."""
    return int(re.sub(r"[.,]\d\d?$|\D", "", digits)[:18])


def _is_german_noun(word: str, number: Numeral) -> bool:
    """In German any noun has a capital, and few plurals an s."""
    if not word.istitle() or not word.endswith(words.GERMAN_PLURALS):
        return False
    return word.endswith("ungen") or words.has_any(number.before + number.after, words.GERMAN)
