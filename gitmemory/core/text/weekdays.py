"""Find weekdays that do not match the date beside them. Models often work out the weekday wrongly."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from gitmemory.core.text import dates
from gitmemory.core.text.keywords import Keywords
from gitmemory.core.text.patterns import regex

_WEEKDAY_NAMES = """
monday lundi montag lunes segunda-feira 星期一 周一 mon
tuesday mardi dienstag martes terça-feira 星期二 周二 tue tues
wednesday mercredi mittwoch miércoles quarta-feira 星期三 周三 wed
thursday jeudi donnerstag jueves quinta-feira 星期四 周四 thu thur thurs
friday vendredi freitag viernes sexta-feira 星期五 周五 fri
saturday samedi samstag sábado 星期六 周六 sat
sunday dimanche sonntag domingo 星期日 星期天 周日 sun
"""
# Monday is 0, as in `date.weekday`.
WEEKDAYS = {name: number for number, line in enumerate(_WEEKDAY_NAMES.strip().split("\n")) for name in line.split()}
WEEKDAY_KEYWORDS = Keywords(WEEKDAYS)  # a line with a wrong weekday, in lower case, contains one of these
_CONTEXT_CHARS = 30
_OFF_BY_ONE_DAY = (1, 6)  # one day ahead or behind, modulo 7

_WEEKDAY = "|".join(sorted(WEEKDAYS, key=len, reverse=True))
# "Monday, " or "Monday (", but not "every Monday "
_WEEKDAY_BEFORE_DATE = regex(
    rf"(?i)(?<![\w/–-])(?<!every )(?<!each )(?P<name>{_WEEKDAY})[.,*]{{0,3}} (?P<bracket>\(?)(?:le |den |the )?\**$"
)
# " (Monday)" or ", Monday 14:00"
_WEEKDAY_AFTER_DATE = regex(
    rf"(?i)(?: ?[(（](?P<bracketed>{_WEEKDAY})[),，）]"
    rf"|,? (?P<bare>{_WEEKDAY})[*_]{{0,2}}(?:$|[)\]]| [—–|-] | \d\d?:\d\d))"
)
# "2026-06-1", which may be what is left of 2026-06-18 in an excerpt
_MAY_BE_CUT_SHORT = regex(r"\d{4}[-/.]\d\d[-/.][123]")
# "2026". Only a date with a year has a weekday.
_YEAR = regex(r"[12]\d\d\d")


def find_wrong_weekdays(line: str) -> Iterator[tuple[str, date]]:
    """Yield each weekday that does not match the date beside it, together with that date."""
    if not _YEAR.search(line):
        return
    for mention in dates.find_dates(line):
        day = mention.value
        if not day or dates.is_part_of_name(line, mention):
            continue

        before = _WEEKDAY_BEFORE_DATE.search(line[max(0, mention.start - _CONTEXT_CHARS) : mention.start])
        after = _WEEKDAY_AFTER_DATE.match(line, mention.end)
        if not after and _MAY_BE_CUT_SHORT.fullmatch(mention.text):
            continue

        names = []
        if before:
            names.append(before["name"])
        if after:
            names.append(after["bracketed"] or after["bare"])
        names = [name for name in names if not _may_be_ordinary_word(name)]

        weekdays = [WEEKDAYS[name.lower()] for name in names if name.lower() in WEEKDAYS]
        if not weekdays or day.weekday() in weekdays:
            continue

        # In "Ship on Friday (2026-03-02)", the date may only say when the note was written.
        # So a date in brackets is reported only when the weekday is off by one day.
        days_off = (weekdays[0] - day.weekday()) % 7
        if before and before["bracket"] and days_off not in _OFF_BY_ONE_DAY:
            continue
        yield names[0], day


def _may_be_ordinary_word(name: str) -> bool:
    """Return whether the name is a short one like "sat" or "sun", as opposed to "Sat" or "Sun"."""
    return len(name) <= 3 and name.isascii() and not name.istitle()
