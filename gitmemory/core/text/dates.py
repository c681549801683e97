"""Dates as people spell them."""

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
MONTHS = {name: month for month, row in enumerate(_MONTH_NAMES.strip().split("\n"), 1) for name in row.split()}

_ORDINAL = r"(?:st|nd|rd|th|er|\.)?"
_NAME = r"[A-Za-zÀ-ÿ]{3,10}"
_CLOCK = r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d| ?(?:UTC|GMT|[A-Z]{1,3}[SDE]T)\b)?)?"
_NUMERIC = regex(
    rf"""(?<![0-9A-Za-z])(?:
        (?P<year>[12]\d\d\d)(?:(?P<mark>[-/.‑–])|\ ?[年년]\ ?)(?P<month>\d\d?)(?(mark)(?P=mark)|\ ?[月월]\ ?)
            (?P<day>\d\d?)(?:\ ?[日号일])?
      | (?P<first>\d\d?)(?P<slash>[-/.])(?P<second>\d\d?)(?P=slash)(?P<last>(?:19|20)\d\d)
      | (?P<packed>20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))
    )(?!\d){_CLOCK.replace(" ?(", "[ ]?(")}""",
    re.VERBOSE,
)
_DAY_FIRST = regex(
    rf"(?<![\w.:#$])(?P<day>\d\d?){_ORDINAL}[ -](?:de |of )?(?P<name>{_NAME})\b"
    rf"(?:\.?,?[ -](?:de )?(?P<year>(?:19|20)\d\d)\b)?{_CLOCK}"
)
_MONTH_FIRST = regex(
    rf"\b(?P<name>{_NAME})\.?[ -](?P<day>\d\d?)(?:st|nd|rd|th)?\b(?!:\d|%|[.,]\d\d?\b)(?:[-–]\d\d?\b)?"
    rf"(?:,? (?P<year>(?:19|20)\d\d)\b)?{_CLOCK}"
)
_SHORT = regex(
    r"(?<![\w./:-])(?:(?P<two>\d\d?/\d\d?/\d\d)|(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])|\d\d?月\d\d?[日号])"
    r"(?![0-9A-Za-z%/]|[-.]\d)"
)
_COUNTER = regex(r"\W{0,6}((?:day|run|session|week|cycle|wake)[ #:*-]{0,4}\d+)", re.IGNORECASE)
_DEADLINE_BEFORE = regex(
    r"(?:\b(?:by|until|till|due|before|deadline|expires?|expiry|renews?|eta|target|scheduled|planned|next \w+"
    r"|(?:later|earlier|sooner) than|latest|at the latest on|(?:valid|good|open) (?:through|thru|to)|ends"
    r"|closes|lapses|cut-?off"
    r"|by (?:the )?(?:end|close) of|(?:by|until|before|due) (?:mon|tues|wednes|thurs|fri|satur|sun)day,?"
    r"|avant|jusqu'au|bis|hasta|até)(?: (?:on|is|for|date|le|zum|el))?|截止|截至)[ :*(]*$",
    re.IGNORECASE,
)
_IN_NAME_BEFORE = regex(r"(?:[A-Za-z0-9][-_]|[/#=])$")
_IN_NAME_AFTER = regex(r"[\w-]{0,80}\.[a-z]{2,4}\b|/\w")
_DIGITS = regex(r"[0-9]+")
_MONTH_CUE = regex(rf"[^a-z](?:{'|'.join(MONTHS)})(?![a-z])")
_AFTER_DATE = regex(r"(?:[*_`]{1,2}(?=[\s:\])]|$)|[\]):,]|\s|[-–—|](?=\s))+")
_WORD = regex(r"[^\W_]")


class Mention(NamedTuple):
    """A date in a text. `value` is None where `problem` says why it names no single day."""

    start: int
    end: int
    text: str
    value: date | None
    problem: str  # "", "impossible", "ambiguous" or "no year"


@lru_cache(maxsize=4096)
def mentions(text: str) -> tuple[Mention, ...]:
    """Every date in `text`, in order, with the time of day that follows it."""
    found = [_numeric(match) for match in _at_digits(_NUMERIC, text)]
    rest = blank(text, found)
    if not _DIGITS.search(rest):
        return tuple(found)
    if _MONTH_CUE.search(f" {rest.lower()}"):
        for pattern, needs_year in ((_DAY_FIRST, True), (_MONTH_FIRST, False), (_DAY_FIRST, False)):
            named = [_named(match) for match in pattern.finditer(rest) if _names_month(match, needs_year)]
            found += named
            rest = blank(rest, named)
    found += [
        Mention(*match.span(), match[0], None, "ambiguous" if match["two"] else "no year")
        for match in _at_digits(_SHORT, rest)
    ]
    return tuple(sorted(found))


def _at_digits(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """As `finditer`, for a pattern that starts with a number, and much faster."""
    at = 0
    while digits := _DIGITS.search(text, at):
        match = pattern.match(text, digits.start())
        at = (match or digits).end()
        if match:
            yield match


def blank(text: str, found: list[Mention] | tuple[Mention, ...]) -> str:
    """`text` with these dates turned to spaces, so that offsets hold."""
    pieces, at = [], 0
    for mention in found:
        pieces += [text[at : mention.start], " " * (mention.end - mention.start)]
        at = mention.end
    return "".join(pieces) + text[at:]


@lru_cache(maxsize=4096)
def stamp(text: str, today: date | None = None) -> Mention | None:
    """The date that says when `text` was written: no deadline, and no part of a file name.

    A date set apart (leading, or alone in brackets or a cell) wins. One in mid-sentence counts unless
    it lies after `today`, which makes it a deadline.
    """
    candidates = [found for found in mentions(text) if not is_deadline(text, found) and not in_name(text, found)]
    candidates = [found for found in candidates if not text.endswith(tags.opening(tags.RECONFIRMED), 0, found.start)]
    for found in candidates:
        if found.problem != "no year" and _is_set_apart(text, found):
            return found
    usable = [found for found in candidates if not (today and found.value and found.value > today)]
    return min(usable, key=lambda found: (found.value is None, found.problem == "no year"), default=None)


def leading(text: str) -> Mention | None:
    """The date that opens `text`, if one does."""
    if match := _NUMERIC.match(text):
        return _numeric(match)
    found = mentions(text)
    return found[0] if found and not _WORD.search(text, 0, found[0].start) else None


def without_leading(text: str) -> str:
    """`text` after its opening date and the punctuation around that."""
    found = leading(text)
    if not found:
        return text
    tail = _AFTER_DATE.match(text, found.end)
    return text[tail.end() if tail else found.end :]


def readings(found: Sequence[Mention | None]) -> list[list[date | None]]:
    """The days that one writer's dates may mean, such as 12/1/2026.

    Another date, such as 12/20/2026, can show which number is the month. Else there are two readings, the day first
    and the month first.
    """
    days = [mention.value if mention else None for mention in found]
    matches = {
        at: _NUMERIC.match(mention.text)
        for at, mention in enumerate(found)
        if mention and mention.problem != "impossible"
    }
    styled = {at: match for at, match in matches.items() if match and match["slash"] in ("-", "/")}
    if all(days[at] for at in styled):
        return [days]
    both = [{at: _day_with_month(match, month) for at, match in styled.items()} for month in ("second", "first")]
    possible = [each for each in both if all(each.values())] or both
    return [[day or each.get(at) for at, day in enumerate(days)] for each in possible]


def settled(found: Sequence[Mention | None]) -> list[date | None]:
    """The days on which all `readings` agree."""
    return [each[0] if each[0] == each[-1] else None for each in zip(*readings(found), strict=True)]


def counter(text: str) -> str | None:
    """A bare counter such as "Day 31" that stands where a date should."""
    match = _COUNTER.match(text)
    return match[1] if match else None


def in_name(text: str, found: Mention) -> bool:
    before = text[max(0, found.start - 2) : found.start]
    return bool(_IN_NAME_BEFORE.search(before) or _IN_NAME_AFTER.match(text, found.end))


def is_deadline(text: str, found: Mention) -> bool:
    return bool(_DEADLINE_BEFORE.search(text[max(0, found.start - 30) : found.start]))


def _is_set_apart(text: str, found: Mention) -> bool:
    before = text[max(0, found.start - 6) : found.start].rstrip(" *_`")[-1:]
    after = text[found.end : found.end + 6].lstrip(" *_`")[:1]
    return not _WORD.search(text, 0, found.start) or before + after in ("()", "[]", "||", "（）")


def _numeric(match: re.Match[str]) -> Mention:
    if packed := match["packed"]:
        return _mention(match, int(packed[:4]), int(packed[4:6]), int(packed[6:]))
    if match["year"]:
        return _mention(match, int(match["year"]), int(match["month"]), int(match["day"]))
    first, second = int(match["first"]), int(match["second"])
    if first != second and 0 < first <= 12 and 0 < second <= 12 and match["slash"] != ".":  # dots are day first
        return Mention(*match.span(), match[0], None, "ambiguous")
    day, month = (second, first) if second > 12 else (first, second)
    return _mention(match, int(match["last"]), month, day)


def _day_with_month(match: re.Match[str], month: str) -> date | None:
    """`month` is the group that holds it, "first" or "second"."""
    day = "second" if month == "first" else "first"
    return _mention(match, int(match["last"]), int(match[month]), int(match[day])).value


def _names_month(match: re.Match[str], needs_year: bool) -> bool:
    name = match["name"]
    if name.lower() not in MONTHS or (needs_year and not match["year"]):
        return False
    return bool(match["year"]) or name not in ("may", "mar", "march", "dec")


def _named(match: re.Match[str]) -> Mention:
    if not match["year"]:
        return Mention(*match.span(), match[0], None, "no year")
    return _mention(match, int(match["year"]), MONTHS[match["name"].lower()], int(match["day"]))


def _mention(match: re.Match[str], year: int, month: int, day: int) -> Mention:
    try:
        return Mention(*match.span(), match[0], date(year, month, day), "")
    except ValueError:
        return Mention(*match.span(), match[0], None, "impossible")
