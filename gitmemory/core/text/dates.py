"""Find dates in text, in the many ways that people write them: 2026-03-02, 2/3/2026, March 2nd, 2026年3月2日."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.text import tags
from gitmemory.core.text.patterns import regex

_MONTH_NAMES = """
january jan janvier januar enero janeiro gennaio
february feb février fevrier februar febrero fevereiro febbraio
march mar mars märz marzo março
april apr avril abril aprile
may mai mayo maio maggio
june jun juin juni junio junho giugno
july jul juillet juli julio julho luglio
august aug août aout agosto
september sep sept septembre septiembre setembro settembre
october oct octobre oktober octubre outubro ottobre
november nov novembre noviembre novembro
december dec décembre decembre dezember diciembre dezembro dicembre
"""
MONTHS = {
    name: number for number, line in enumerate(_MONTH_NAMES.strip().split("\n"), start=1) for name in line.split()
}
_MONTHS_THAT_ARE_ALSO_WORDS = ("may", "mar", "march", "dec")
_LAST_MONTH = 12

# How many characters beside a date are searched.
_DEADLINE_CONTEXT_CHARS = 30
_BRACKET_CONTEXT_CHARS = 6

_ORDINAL_SUFFIX = r"(?:st|nd|rd|th|er|\.)?"
_MONTH_WORD = r"[A-Za-zÀ-ÿ]{3,10}"
# "T14:30:00Z", " 9:05 CEST"
_OPTIONAL_TIME = r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d| ?(?:UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?)?"
_OPTIONAL_TIME_VERBOSE = _OPTIONAL_TIME.replace(" ?(", "[ ]?(")  # re.VERBOSE would ignore the bare space

# The year first ("2026-03-02", "2026年3月2日"), the year last ("2/3/2026"), or no separators ("20260302")
_NUMERIC_DATE = regex(
    rf"""(?<![0-9A-Za-z])(?:
        (?P<year>[12]\d\d\d)(?:(?P<mark>[-/.‑–])|\ ?[年년]\ ?)(?P<month>\d\d?)(?(mark)(?P=mark)|\ ?[月월]\ ?)
            (?P<day>\d\d?)(?:\ ?[日号일])?
      | (?P<first>\d\d?)(?P<separator>[-/.])(?P<second>\d\d?)(?P=separator)(?P<last>(?:19|20)\d\d)
      | (?P<packed>20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))
    )(?!\d){_OPTIONAL_TIME_VERBOSE}""",
    re.VERBOSE,
)
# "2 March 2026", "2nd of March"
_DAY_THEN_MONTH = regex(
    rf"(?<![\w.:#$])(?P<day>\d\d?){_ORDINAL_SUFFIX}[ -](?:de |of )?(?P<name>{_MONTH_WORD})\b"
    rf"(?:\.?,?[ -](?:de )?(?P<year>(?:19|20)\d\d)\b)?{_OPTIONAL_TIME}"
)
# "March 2, 2026", "Mar 2-4"
_MONTH_THEN_DAY = regex(
    rf"\b(?P<name>{_MONTH_WORD})\.?[ -](?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!:\d|%|[.,]\d\d?\b)(?:[-–]\d\d?\b)?"
    rf"(?:,? (?P<year>(?:19|20)\d\d)\b)?{_OPTIONAL_TIME}"
)
# A two-digit year ("2/3/26"), or no year ("03-02", "3月2日")
_SHORT_DATE = regex(
    r"(?<![\w./:-])"
    r"(?:(?P<short_year>\d\d?/\d\d?/\d\d)|(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])|\d\d?月\d\d?[日号])"
    r"(?![0-9A-Za-z%/]|[-.]\d)"
)
# "Day 31", "**Run #4"
_COUNTER = regex(r"\W{0,6}((?:day|run|session|week|cycle|wake)[ #:*-]{0,4}\d+)", re.IGNORECASE)
# The words before a deadline: "by ", "expires on ", "valid through "
_DEADLINE_PREFIX = regex(
    r"(?:\b(?:by|until|till|due|before|deadline|expires?|expiry|renews?|eta|target|scheduled|planned|next \w+"
    r"|(?:later|earlier|sooner) than|latest|at the latest on|(?:valid|good|open) (?:through|thru|to)|ends"
    r"|closes|lapses|cut-?off"
    r"|by (?:the )?(?:end|close) of|(?:by|until|before|due) (?:mon|tues|wednes|thurs|fri|satur|sun)day,?"
    r"|avant|jusqu'au|bis|hasta|até)(?: (?:on|is|for|date|le|zum|el))?|截止|截至)[ :*(]*$",
    re.IGNORECASE,
)
# The text around a date in a name or path: "report-" or "logs/" before it, ".md" or "/index" after it
_NAME_PREFIX = regex(r"(?:[A-Za-z0-9][-_]|[/#=])$")
_NAME_SUFFIX = regex(r"[\w-]{0,80}\.[a-z]{2,4}\b|/\w")
# "**2" or "March 2", after any punctuation
_MAY_START_WITH_DATE = regex(rf"[\W_]*(?:{_MONTH_WORD}\.?[ -])?\d")
# " march", in lower-case text
_ANY_MONTH_NAME = regex(rf"[^a-z](?:{'|'.join(MONTHS)})(?![a-z])")
# "**: ", "] ", " - "
_PUNCTUATION_AFTER_DATE = regex(r"(?:[*_`]{1,2}(?=[\s:\])]|$)|[\]):,]|\s|[-–—|](?=\s))+")
_DIGITS = regex(r"[0-9]+")
_LETTER_OR_DIGIT = regex(r"[^\W_]")


class DateMention(NamedTuple):
    """A date as it is written in a text, with its position there."""

    start: int
    end: int
    text: str  # includes the time of day, if one follows
    value: date | None  # None if there is a problem
    problem: str  # "", "impossible", "ambiguous" or "no year"


@lru_cache(maxsize=32_768)  # with room for a very long file, whose dates several rules read in turn
def find_dates(text: str) -> tuple[DateMention, ...]:
    """Return every date in the text, in order."""
    dates = [_parse_numeric(match) for match in _match_at_numbers(_NUMERIC_DATE, text)]
    remaining = blank_dates(text, dates)
    if not _DIGITS.search(remaining):
        return tuple(dates)

    if _ANY_MONTH_NAME.search(f" {remaining.lower()}"):
        for pattern, needs_year in ((_DAY_THEN_MONTH, True), (_MONTH_THEN_DAY, False), (_DAY_THEN_MONTH, False)):
            matches = [match for match in pattern.finditer(remaining) if _names_a_month(match, needs_year)]
            dates_in_words = [_parse_with_month_name(match) for match in matches]
            dates += dates_in_words
            remaining = blank_dates(remaining, dates_in_words)

    for match in _match_at_numbers(_SHORT_DATE, remaining):
        problem = "ambiguous" if match["short_year"] else "no year"
        dates.append(_unreadable_date(match, problem))
    return tuple(sorted(dates))


def _match_at_numbers(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Yield the matches of a pattern that starts with a number. This is much faster than `finditer`."""
    position = 0
    while digits := _DIGITS.search(text, position):
        match = pattern.match(text, digits.start())
        if match:
            yield match
            position = match.end()
        else:
            position = digits.end()


def blank_dates(text: str, dates: Sequence[DateMention]) -> str:
    """Replace the given dates with spaces, so that the rest of the text keeps its offsets."""
    pieces = []
    position = 0
    for mention in dates:
        pieces.append(text[position : mention.start])
        pieces.append(" " * (mention.end - mention.start))
        position = mention.end
    return "".join(pieces) + text[position:]


def blank_all_dates(text: str) -> str:
    """Replace every date with spaces, so that the rest of the text keeps its offsets."""
    return blank_dates(text, find_dates(text))


@lru_cache(maxsize=4096)
def find_written_date(text: str, today: date | None = None) -> DateMention | None:
    """Return the date that says when the text was written. Deadlines and dates in file names do not count.

    Prefer a date that opens the text, or that is alone in brackets or in a table cell. Otherwise take a date in the
    middle of a sentence, unless it is after `today`, which makes it a deadline.
    """
    candidates = [
        mention
        for mention in find_dates(text)
        if not (is_deadline(text, mention) or is_part_of_name(text, mention) or _is_reconfirmation(text, mention))
    ]
    for mention in candidates:
        if mention.problem != "no year" and _is_set_apart(text, mention):
            return mention

    if today:
        candidates = [mention for mention in candidates if not mention.value or mention.value <= today]
    # A readable date is the best, and a date with no year is the worst.
    return min(candidates, key=lambda mention: (mention.value is None, mention.problem == "no year"), default=None)


def find_leading_date(text: str) -> DateMention | None:
    """Return the date that the text starts with, ignoring any punctuation before it."""
    if match := _NUMERIC_DATE.match(text):
        return _parse_numeric(match)
    if not _MAY_START_WITH_DATE.match(text):
        return None
    dates = find_dates(text)
    if dates and not _LETTER_OR_DIGIT.search(text, 0, dates[0].start):
        return dates[0]
    return None


def strip_leading_date(text: str) -> str:
    """Remove the date that the text starts with, and the punctuation around that date."""
    mention = find_leading_date(text)
    if not mention:
        return text
    punctuation = _PUNCTUATION_AFTER_DATE.match(text, mention.end)
    end = punctuation.end() if punctuation else mention.end
    return text[end:]


def list_possible_readings(dates: Sequence[DateMention | None]) -> list[list[date | None]]:
    """Return the possible readings of dates that one person wrote. Each reading has an item for each date.

    12/1/2026 has two readings: the day first, and the month first. If another date shows which number is the month,
    as 12/20/2026 does, only that reading is returned.
    """
    days = [mention.value if mention else None for mention in dates]

    year_last_matches = {}
    for index, mention in enumerate(dates):
        if mention and mention.problem != "impossible":
            match = _NUMERIC_DATE.match(mention.text)
            if match and match["separator"] in ("-", "/"):
                year_last_matches[index] = match
    if all(days[index] for index in year_last_matches):
        return [days]

    day_first = {index: _read_date(match, "first", "second") for index, match in year_last_matches.items()}
    month_first = {index: _read_date(match, "second", "first") for index, match in year_last_matches.items()}
    possible_readings = [reading for reading in (day_first, month_first) if all(reading.values())]
    if not possible_readings:
        possible_readings = [day_first, month_first]

    completed_readings = []
    for reading in possible_readings:
        completed_readings.append([day or reading.get(index) for index, day in enumerate(days)])
    return completed_readings


def resolve_days(dates: Sequence[DateMention | None]) -> list[date | None]:
    """Return the day that each of one person's dates means, or None for a date that could mean either of two."""
    days = []
    for candidates in zip(*list_possible_readings(dates), strict=True):
        is_unambiguous = candidates[0] == candidates[-1]
        days.append(candidates[0] if is_unambiguous else None)
    return days


def find_leading_counter(text: str) -> str | None:
    """Return the counter, such as "Day 31", that the text starts with in place of a date."""
    match = _COUNTER.match(text)
    return match[1] if match else None


def is_part_of_name(text: str, mention: DateMention) -> bool:
    """Return whether the date is part of a name or a path, such as report-2026-03-02.md."""
    before = text[max(0, mention.start - 2) : mention.start]
    return bool(_NAME_PREFIX.search(before) or _NAME_SUFFIX.match(text, mention.end))


def is_deadline(text: str, mention: DateMention) -> bool:
    """Return whether the date follows a word such as "by", "until" or "expires"."""
    before = text[max(0, mention.start - _DEADLINE_CONTEXT_CHARS) : mention.start]
    return bool(_DEADLINE_PREFIX.search(before))


def _is_reconfirmation(text: str, mention: DateMention) -> bool:
    return text.endswith(tags.prefix(tags.RECONFIRMED), 0, mention.start)


def _is_set_apart(text: str, mention: DateMention) -> bool:
    """Return whether the date opens the text, or is alone in brackets or in a table cell."""
    if not _LETTER_OR_DIGIT.search(text, 0, mention.start):
        return True
    before = text[max(0, mention.start - _BRACKET_CONTEXT_CHARS) : mention.start].rstrip(" *_`")
    after = text[mention.end : mention.end + _BRACKET_CONTEXT_CHARS].lstrip(" *_`")
    return before[-1:] + after[:1] in ("()", "[]", "||", "（）")


def _parse_numeric(match: re.Match[str]) -> DateMention:
    if packed := match["packed"]:
        return _make_mention(match, year=int(packed[:4]), month=int(packed[4:6]), day=int(packed[6:]))
    if match["year"]:
        return _make_mention(match, year=int(match["year"]), month=int(match["month"]), day=int(match["day"]))

    first = int(match["first"])
    second = int(match["second"])
    year = int(match["last"])
    either_may_be_month = 0 < first <= _LAST_MONTH and 0 < second <= _LAST_MONTH
    if either_may_be_month and first != second and match["separator"] != ".":  # with dots, the day comes first
        return _unreadable_date(match, "ambiguous")
    if second > _LAST_MONTH:
        return _make_mention(match, year, month=first, day=second)
    return _make_mention(match, year, month=second, day=first)


def _read_date(match: re.Match[str], day_group: str, month_group: str) -> date | None:
    """Read a date such as 12/1/2026, taking its day and its month from the named groups of the match."""
    mention = _make_mention(match, year=int(match["last"]), month=int(match[month_group]), day=int(match[day_group]))
    return mention.value


def _names_a_month(match: re.Match[str], needs_year: bool) -> bool:
    name = match["name"]
    if name.lower() not in MONTHS:
        return False
    if match["year"]:
        return True
    return not needs_year and name not in _MONTHS_THAT_ARE_ALSO_WORDS


def _parse_with_month_name(match: re.Match[str]) -> DateMention:
    if not match["year"]:
        return _unreadable_date(match, "no year")
    month = MONTHS[match["name"].lower()]
    return _make_mention(match, year=int(match["year"]), month=month, day=int(match["day"]))


def _make_mention(match: re.Match[str], year: int, month: int, day: int) -> DateMention:
    try:
        value = date(year, month, day)
    except ValueError:
        return _unreadable_date(match, "impossible")
    return DateMention(match.start(), match.end(), match[0], value, "")


def _unreadable_date(match: re.Match[str], problem: str) -> DateMention:
    return DateMention(match.start(), match.end(), match[0], None, problem)
