"""Parse durations such as "1h30m", and format ages such as "3d" or "5 min ago"."""

from __future__ import annotations

from datetime import datetime

from gitmemory.core.text.patterns import regex

_DAYS_PER_MONTH = 30
_DAYS_PER_YEAR = 365
_MAX_AGE_IN_DAYS = 99  # anything older is shown in months or years
_MAX_DURATION_SECONDS = 1e8

_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_SECONDS_PER_UNIT = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), _MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), _HOUR),
    **dict.fromkeys(("d", "day", "days"), _DAY),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), 7 * _DAY),
    **dict.fromkeys(("mo", "mos", "month", "months"), _DAYS_PER_MONTH * _DAY),
    **dict.fromkeys(("y", "yr", "yrs", "year", "years"), _DAYS_PER_YEAR * _DAY),
}

_NUMBER_AND_UNIT = regex(r"(\d{1,7}(?:\.\d{1,6})?) *([a-z]+|$) *")  # "1.5 h"
_DURATION = regex(f"(?:{_NUMBER_AND_UNIT.pattern}){{1,4}}")  # "1h30m"


def parse_seconds(duration: str | float, max_seconds: float = _MAX_DURATION_SECONDS) -> float:
    """Convert a duration such as 90, "90s", "1h30m" or "2 weeks" to seconds.

    Raise ValueError if it is not a duration, is zero, or reaches the maximum.
    """
    text = str(duration).strip().lower()
    parts = _NUMBER_AND_UNIT.findall(text)
    if _DURATION.fullmatch(text) and all(unit in _SECONDS_PER_UNIT for _, unit in parts):
        seconds: float = sum(float(number) * _SECONDS_PER_UNIT[unit] for number, unit in parts)
        if 0 < seconds < max_seconds:
            return seconds
    raise ValueError(f'"{duration}" is not a length of time such as 90s, 15m or 2h')


def format_days_as_age(days: int) -> str:
    """Format a number of days briefly: "today", "12d", "5mo" or "3y"."""
    if days < 1:
        return "today"
    if days <= _MAX_AGE_IN_DAYS:
        return f"{days}d"
    if days < 2 * _DAYS_PER_YEAR:
        return f"{days // _DAYS_PER_MONTH}mo"
    return f"{days // _DAYS_PER_YEAR}y"


def format_time_ago(timestamp: str, now: datetime) -> str:
    """Say how long ago an ISO 8601 timestamp was: "just now", "5 min ago", "3 h ago" or "4 days ago"."""
    try:
        seconds = int(now.timestamp() - datetime.fromisoformat(timestamp).timestamp())
    except ValueError:
        return "at an unknown time"

    if seconds < _MINUTE:
        return "just now"
    if seconds < 2 * _HOUR:
        return f"{seconds // _MINUTE} min ago"
    if seconds < 2 * _DAY:
        return f"{seconds // _HOUR} h ago"
    return f"{seconds // _DAY} days ago"
