"""A weekday that stands beside a date, and does not fit it. Models often work one out wrongly."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

_NAMES = """
monday lundi montag lunes segunda-feira 星期一 周一 mon
tuesday mardi dienstag martes terça-feira 星期二 周二 tue tues
wednesday mercredi mittwoch miércoles quarta-feira 星期三 周三 wed
thursday jeudi donnerstag jueves quinta-feira 星期四 周四 thu thur thurs
friday vendredi freitag viernes sexta-feira 星期五 周五 fri
saturday samedi samstag sábado 星期六 周六 sat
sunday dimanche sonntag domingo 星期日 星期天 周日 sun
"""
_NUMBERS = {name: number for number, row in enumerate(_NAMES.strip().split("\n")) for name in row.split()}
_ANY = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_BEFORE = regex(rf"(?i)(?<![\w/–-])(?<!every )(?<!each )({_ANY})[.,*]{{0,3}} (\(?)(?:le |den |the )?\**$")
_AFTER = regex(rf"(?i)(?: ?[(（]({_ANY})[),，）]|,? ({_ANY})[*_]{{0,2}}(?:$|[)\]]| [—–|-] | \d\d?:\d\d))")


def wrong_weekdays(line: str) -> Iterator[tuple[str, date]]:
    """Each such name, with its date. A date in brackets may only date the entry, so it counts if it is a day off."""
    for found in dates.mentions(line):
        if not found.value or dates.in_name(line, found):
            continue
        before, after = _BEFORE.search(line[max(0, found.start - 30) : found.start]), _AFTER.match(line, found.end)
        names = [name for name in (before and before[1], after and (after[1] or after[2])) if name]
        names = [name for name in names if len(name) > 3 or not name.isascii() or name.istitle()]  # not "sat" or "sun"
        offs = [(_NUMBERS[name.lower()] - found.value.weekday()) % 7 for name in names if name.lower() in _NUMBERS]
        if offs and all(offs) and not (before and before[2] and offs[0] not in (1, 6)):
            yield names[0], found.value
