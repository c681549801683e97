"""Decide whether a number in prose is an amount of something, as in "14 orders", or an identifier, as in "port 80".

The evidence for an amount is a unit, a counted noun or a label next to the number. identifiers.py finds the evidence
against. Each test answers with a Certainty: NO, MAYBE or YES.
"""

from __future__ import annotations

from enum import IntEnum

from gitmemory.core.text.numbers import number_words as words
from gitmemory.core.text.numbers.amounts import CURRENCY_CODES, CURRENCY_SIGNS
from gitmemory.core.text.numbers.identifiers import (
    follows_a_name,
    has_neutral_lead_in,
    is_in_series,
    is_ordinal,
    is_year,
    is_zero_padded,
    looks_like_id,
    starts_a_name,
)
from gitmemory.core.text.numbers.numerals import Numeral
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import is_unspaced

_MAX_SMALL_NUMBER = 12  # so small a number may be an hour, a month, or a count of what the text goes on to list
_MAX_DAY_OF_MONTH = 31
_MAX_VERSION_DIGITS = 2  # as in "Rails 7" or "Node 22"
_MAX_COUNT_LENGTH = 8
_MAX_COMPARED_DIGITS = 18
_FIRST_HANGUL_SYLLABLE = "가"

_CURRENCY_SIGNS = tuple(CURRENCY_SIGNS)
_APPROXIMATE_SIGNS = ("~", "≈")
_DECORATIONS = frozenset("~≈+-±<>✅❌⚠\ufe0f")  # signs that may come between a label and its number
_UNITS_THAT_ARE_ALSO_WORDS = ("x", "×", "go")
_MOBILE_NETWORK_GENERATIONS = ("2", "3", "4", "5", "6")
_NAMES_ENDING_IN_K = ("4K", "8K", "401K")
_RATING_SCALES = (5, 10)

# The text after the 3 in "3 options: red, green"
_INLINE_LIST = regex(r"[^,.;():]{0,40}[(:][^().;]*,")
# The "h30m" of "1h30m"
_COMPOUND_TIME_UNIT = regex(r"[hm]\d\d?(?:m|min|s)")
_SHORT_DECIMAL = regex(r"\d+\.\d\d?")  # "3.11"
_VERSION = regex(r"\d+\.\d+")  # "3.11", "1.100"
_PRECISE_NUMBER = regex(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,3}\.\d{3,}")  # "12,400", "0.827"
_FRACTION_OR_SEPARATOR = regex(r"[.,]\d\d?$|\D")  # the "," and the ".50" of "1,200.50"


class Certainty(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


NO = Certainty.NO
MAYBE = Certainty.MAYBE
YES = Certainty.YES


def is_money_or_percent(number: Numeral) -> bool:
    if number.currency_sign or number.unit == "%" or number.unit in _CURRENCY_SIGNS:
        return True
    if number.unit and number.unit.lower() not in words.MAGNITUDES:
        return number.unit in CURRENCY_CODES

    # Look past a word such as "million", as in "3 million USD".
    next_word = next((word for word in number.words_after if word.lower() not in words.MAGNITUDES), "")
    if next_word in CURRENCY_CODES or next_word in _CURRENCY_SIGNS:
        return not is_in_series(number) or number.previous_word.endswith("s")
    if number.cjk_suffix.startswith(words.CJK_MONEY) and not is_in_series(number):
        return True
    has_currency_word = number.previous_word in CURRENCY_CODES or next_word.lower() in words.MONEY
    return has_currency_word and not is_year(number.digits)


def judge_amount(number: Numeral) -> Certainty:
    """Return how certain it is that a number, other than money or a percentage, is an amount of something."""
    if is_ordinal(number) or starts_a_name(number):
        return NO
    if number.unit:
        return _judge_by_unit(number, number.unit) or NO  # letters that are not a unit make it a name: 2FA, 1080p
    if is_in_series(number):
        return NO

    by_unit = _judge_by_unit(number, number.next_word)
    if by_unit is not None:
        return by_unit
    if number.link == "/":
        return _judge_ratio(number)

    certainty = max(
        _judge_by_cjk_counter(number), _judge_by_noun(number), _judge_by_label(number), _judge_by_position(number)
    )
    if number.link == "→" and number.digits.isdigit() and not follows_a_name(number) and not looks_like_id(number):
        return max(certainty, MAYBE)  # "12 → 15" may be a count that changed
    if number.link == "-":
        return min(certainty, MAYBE)  # a range is seldom a measurement
    return certainty


def _judge_by_unit(number: Numeral, written_unit: str) -> Certainty | None:
    """Judge a number by the unit after it, as in "40ms" or "3 GB". Return None if that word is not a unit."""
    unit = written_unit.lower()
    is_attached = bool(number.unit)

    if unit in words.UNITS:
        may_be_ordinary_word = unit in words.FUNCTION_WORDS or unit in _UNITS_THAT_ARE_ALSO_WORDS
        if may_be_ordinary_word and not is_attached:
            return None
        return YES
    if is_attached and written_unit == "G":  # "16G" is a size, but "5G" is a network
        return NO if number.digits in _MOBILE_NETWORK_GENERATIONS else MAYBE
    if unit in words.MAGNITUDES and (is_attached or len(unit) > 2):
        return _judge_large_number(number)
    if unit in words.ONE_LETTER_TIME_UNITS and (is_attached or unit not in words.FUNCTION_WORDS or unit == "s"):
        return _judge_duration(number, has_one_letter_unit=True)

    is_compound_time = is_attached and _COMPOUND_TIME_UNIT.fullmatch(unit)
    is_cjk_time = not is_attached and number.cjk_suffix.startswith(words.CJK_TIME_UNITS)
    if unit in words.TIME_UNITS or is_compound_time or is_cjk_time:
        return _judge_duration(number, has_one_letter_unit=False)
    return None


def _judge_large_number(number: Numeral) -> Certainty:
    """Judge a number with a magnitude. "12k views" is an amount, but "a 70B model" and "a 4K screen" are names."""
    if number.unit == "b":
        return NO
    if number.unit == "B" or number.text.upper() in _NAMES_ENDING_IN_K:
        has_evidence = words.is_plural(number.next_word) or _judge_by_label(number) > NO
        return MAYBE if has_evidence and has_neutral_lead_in(number) else NO

    has_plural_noun = any(words.is_plural(word) for word in number.noun_phrase[:2])
    if follows_a_name(number) or is_in_series(number):
        return MAYBE if has_plural_noun else NO
    return YES if has_plural_noun or _judge_by_label(number) > NO else MAYBE


def _judge_duration(number: Numeral, has_one_letter_unit: bool) -> Certainty:
    """Judge a length of time. It is usually a setting, unless the text says that something took that long."""
    unit = (number.unit or number.next_word).lower()
    is_time_of_day = number.previous_word.lower() in words.WORDS_BEFORE_HOUR and unit in words.HOUR_UNITS
    is_plural_status_code = has_one_letter_unit and number.digits in words.STATUS_CODES  # "404s"
    if is_time_of_day or is_year(number.digits) or is_plural_status_code:
        return NO

    words_before = number.words_before[:4]
    nearby_text = "".join(words_before + number.words_after[:2])
    if words.has_any(words_before, words.ELAPSED) or words.contains_any(nearby_text, words.CJK_ELAPSED):
        return YES

    if not has_one_letter_unit or not number.digits.isdigit():
        return MAYBE
    sounds_measured = number.previous_word in ("~", "≈", ">", "in", "for", "from", "to") or number.next_word == "ago"
    return MAYBE if sounds_measured else NO


def _judge_ratio(number: Numeral) -> Certainty:
    """Judge two numbers with a slash. "18/20" is a score, "3/15" may be a date, and "401/403" is two status codes."""
    if not number.second_digits.isdigit() or is_zero_padded(number.second_digits) or number.text_after.startswith("/"):
        return NO

    part = _integer_part(number.digits)
    whole = _integer_part(number.second_digits)
    if part != whole and looks_like_id(number):
        return NO
    if part > whole:
        return MAYBE if _has_plural_noun(number) else NO

    may_be_date = number.digits.isdigit() and 0 < part <= _MAX_SMALL_NUMBER and whole <= _MAX_DAY_OF_MONTH
    if may_be_date:
        return _judge_score_or_date(number, part, whole)

    has_subject = number.noun_phrase or _judge_by_label(number) > NO or number.next_word.isupper()
    if has_subject and number.text != "50/50" and not follows_a_name(number):
        return YES
    return MAYBE


def _judge_score_or_date(number: Numeral, part: int, whole: int) -> Certainty:
    """Judge a ratio such as "3/5", which could also be a month and a day."""
    if number.previous_word.lower() in words.WORDS_BEFORE_DATE:
        return NO

    by_label = _judge_by_label(number)
    is_full_score = part == whole
    if by_label is YES or (is_full_score and number.noun_phrase):
        return YES

    # "3/5 passed" is a result. But "3/15 shipped" at the start of a clause is probably a dated note.
    may_be_dated_note = not number.words_before and whole > _MAX_SMALL_NUMBER
    is_result = not may_be_dated_note and any(words.is_verb(word) for word in number.noun_phrase)
    is_rating = by_label > NO and whole in _RATING_SCALES
    if is_full_score or _has_plural_noun(number) or is_result or is_rating:
        return MAYBE
    return NO


def _judge_by_cjk_counter(number: Numeral) -> Certainty:
    """Judge a number by the counter word that Chinese, Japanese and Korean put after every count, as in "3件"."""
    suffix = number.cjk_suffix
    if not suffix.startswith(words.CJK_COUNTERS):
        has_magnitude = number.next_word.startswith(tuple(words.CJK_MAGNITUDES))
        return MAYBE if has_magnitude else NO
    if suffix.startswith(("个", "個")):  # the general-purpose counter
        return YES

    has_ordinal_ending = suffix[1:2] in ("目", "째")  # "3回目" is "the third time"
    names_a_series = len(number.words_after) > 1 and number.words_after[1].startswith(words.CJK_SERIES)
    if has_ordinal_ending or names_a_series:
        return NO

    # After a space, what looks like a counter may be the first character of a longer word.
    may_be_longer_word = len(suffix) > 1 and number.text_after.startswith(" ")
    is_korean = suffix >= _FIRST_HANGUL_SYLLABLE
    if may_be_longer_word and (looks_like_id(number) or number.previous_word[:1].isupper() or is_korean):
        return MAYBE if _is_round(number) and number.digits not in words.COMMON_PORTS else NO

    if suffix.startswith(words.CJK_COUNTERS_OR_RANKS) or follows_a_name(number):
        return MAYBE
    return YES


def _judge_by_noun(number: Numeral) -> Certainty:
    """Judge a number by the thing that it counts, which follows it: "14 orders", "2 of 40", "a 700-word post"."""
    if number.text_after.startswith("-"):
        is_size = words.has_any(number.words_after[1:2], words.HYPHENATED_UNITS)
        return MAYBE if is_size and not follows_a_name(number) else NO
    if is_year(number.digits):  # "have 1990 subscribers" may be a count, but "the 1990 accounts" is not
        return MAYBE if _follows_a_verb(number) and words.is_plural(number.next_word) else NO
    if _is_part_of_total(number):
        return YES if has_neutral_lead_in(number) else MAYBE
    if number.next_word in words.PER and has_neutral_lead_in(number) and not looks_like_id(number):
        return MAYBE

    noun = _find_plural_noun(number)
    if looks_like_id(number):
        return _judge_id_like_count(number, noun)
    if follows_a_name(number):
        return MAYBE if noun and _is_unlike_a_version(number, noun) else NO
    if not noun:
        return MAYBE if number.has_plus or _may_count_next_word(number) else NO
    return _judge_count(number, noun)


def _judge_count(number: Numeral, noun: str) -> Certainty:
    """Judge an ordinary number that is followed by a plural noun."""
    has_separators = not number.digits.isdigit() and not _SHORT_DECIMAL.fullmatch(number.digits)  # "1,200"
    if not (has_neutral_lead_in(number) or number.has_plus or has_separators):
        if number.previous_word.istitle() and not _is_unlike_a_version(number, noun):
            return NO
        return MAYBE  # we cannot tell "worker 3 crashes" from "yields 3 crashes"

    introduces_list = _INLINE_LIST.match(number.text_after) or noun.lower() in words.OUTLINE_NOUNS
    if introduces_list and _integer_part(number.digits) <= _MAX_SMALL_NUMBER:
        return MAYBE
    is_in_title = noun.istitle() and noun != number.noun_phrase[0] and not _is_german_plural(noun, number)
    if is_in_title or number.digits == "1":
        return MAYBE
    return YES


def _judge_id_like_count(number: Numeral, noun: str) -> Certainty:
    """Judge a number that looks like a status code or a port. "500 likes" is a count, but "500 errors" may not be."""
    if not noun or noun.lower() in words.STATUS_WORDS:
        return NO
    if follows_a_name(number) or len(number.digits) > _MAX_COUNT_LENGTH:
        return NO

    sounds_like_count = _is_round(number) and has_neutral_lead_in(number)
    if noun == number.noun_phrase[0]:
        return YES if sounds_like_count else MAYBE
    return MAYBE if sounds_like_count else NO


def _is_unlike_a_version(number: Numeral, noun: str) -> bool:
    """Return whether the number is long, whole and directly before its noun: "Etsy 340 views", not "Rails 7 apps"."""
    is_whole = not _SHORT_DECIMAL.fullmatch(number.digits)
    return is_whole and len(number.digits) > _MAX_VERSION_DIGITS and noun == number.noun_phrase[0]


def _may_count_next_word(number: Numeral) -> bool:
    """Return whether the number may count a word that is not a known plural: "1 sale", "13 pending", a foreign word."""
    if not number.noun_phrase or _SHORT_DECIMAL.fullmatch(number.digits):
        return False
    word = number.noun_phrase[0]
    if has_neutral_lead_in(number):
        return word.islower() or word.endswith(words.GERMAN_PLURAL_ENDINGS)
    return number.previous_word.islower() and not word.isascii() and not words.is_verb(word)


def _is_part_of_total(number: Numeral) -> bool:
    """Return whether the number is the first one in a phrase such as "2 of 40" or "2 out of 40"."""
    if number.next_word.lower() not in words.OUT_OF:
        return False
    total = next((word for word in number.words_after[:3] if word.lower() not in words.OUT_OF), "")
    return total.isdigit() and not is_year(total)


def _judge_by_label(number: Numeral) -> Certainty:
    """Judge a number by the noun before it: "Users: 400", "score 0.82", "the queue is at 18"."""
    before = [word for word in number.words_before if word not in _DECORATIONS]
    if not before or is_year(number.digits):
        return NO

    connector = before[0].lower()
    is_assigned = connector in (":", "=")
    is_level = connector in words.LEVELS or connector.endswith(words.CJK_LEVELS)
    subjects = [word for word in before if word.isalpha() and word.lower() not in words.SMALL_WORDS]
    if is_assigned or is_level or connector in words.OUT_OF:
        if not subjects:
            return NO
        noun = subjects[0]
    else:
        noun = before[0]

    if _is_metric(noun):
        return YES
    if number.noun_phrase or number.cjk_suffix.startswith(words.CJK_SERIES):
        return NO  # the number belongs to the words after it
    if noun.lower() in words.NEVER_COUNTED or words.contains_any(noun, words.CJK_SERIES):
        return NO

    may_be_status_code = looks_like_id(number) and (not is_assigned or noun.lower() in words.STATUS_WORDS)
    if words.is_plural(noun) and not may_be_status_code:
        if connector == ":" or number.link in ("→", "/"):
            return YES
        return NO if number.link == "-" else MAYBE

    if looks_like_id(number) or words.has_any(subjects[:2], words.SERIES_OR_UPGRADE_WORDS):
        return NO
    return _judge_by_format(number, connector, is_level)


def _judge_by_format(number: Numeral, connector: str, is_level: bool) -> Certainty:
    """Judge a number whose label is an unknown noun, by how it is written and by the word or sign between the two."""
    if _PRECISE_NUMBER.fullmatch(number.digits):  # no identifier is written so precisely
        if connector == "=":
            return MAYBE
        if connector == ":" or is_level:
            return YES

    if connector == ":" or number.previous_word in _APPROXIMATE_SIGNS:
        return MAYBE
    if is_level and _integer_part(number.digits) > _MAX_SMALL_NUMBER and not _VERSION.fullmatch(number.digits):
        return MAYBE
    return NO


def _judge_by_position(number: Numeral) -> Certainty:
    """Judge a whole number when we know none of the words around it, and nothing marks it as an identifier.

    It may be a count after a noun of a script that has no plurals ("点赞 1200"), before a single word ("3 Kunden"), or
    after an equals sign ("signups=2").
    """
    if number.link or not number.digits.isdigit() or looks_like_id(number):
        return NO
    if words.has_any(number.words_before[:3], words.IDENTIFYING_WORDS):
        return NO
    if words.contains_any(number.previous_word, words.CJK_SERIES):
        return NO

    is_after_cjk_noun = is_unspaced(number.previous_word[-1:]) and not number.cjk_suffix
    is_before_single_word = (
        len(number.noun_phrase) == 1 and has_neutral_lead_in(number) and number.next_word.lower() not in words.SERIES
    )
    if is_after_cjk_noun or is_before_single_word or number.previous_word == "=":
        return MAYBE
    return NO


def _is_metric(noun: str) -> bool:
    """Return whether a noun names something that is measured, such as "score" or "revenue"."""
    without_particle = noun.rstrip("".join(words.CJK_LEVELS))
    return noun.lower() in words.METRICS or without_particle.endswith(words.CJK_METRICS)


def _follows_a_verb(number: Numeral) -> bool:
    return words.is_verb(number.previous_word) or number.previous_word.lower() in ("has", "have", "had")


def _has_plural_noun(number: Numeral) -> bool:
    return any(words.is_plural(word) for word in number.noun_phrase)


def _find_plural_noun(number: Numeral) -> str:
    """Return the first plural among the words after the number, or "" if there is none."""
    for word in number.noun_phrase:
        if words.is_plural(word) or _is_german_plural(word, number):
            return word
    return ""


def _is_german_plural(word: str, number: Numeral) -> bool:
    """Return whether a word near the number is a German plural. Those have a capital, and seldom end in "s"."""
    if not word.istitle() or not word.endswith(words.GERMAN_PLURAL_ENDINGS):
        return False
    return word.endswith("ungen") or words.has_any(number.words_before + number.words_after, words.COMMON_GERMAN)


def _is_round(number: Numeral) -> bool:
    return number.digits.endswith("00")


def _integer_part(digits: str) -> int:
    """Return a number without its separators or fraction, accurately enough to compare it with a small one."""
    return int(_FRACTION_OR_SEPARATOR.sub("", digits)[:_MAX_COMPARED_DIGITS])
