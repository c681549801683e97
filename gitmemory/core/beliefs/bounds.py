"""Parse the bounds that a user gives to a query: a time, or a range of commits."""

from __future__ import annotations

from datetime import datetime, time, timedelta

from gitmemory.core.base.errors import UsageError
from gitmemory.core.text import dates
from gitmemory.core.text.durations import parse_seconds
from gitmemory.core.text.patterns import regex

_MAX_DURATION_SECONDS = 1e10

# "9:30", "09:30:15+02:00" or "09:30 UTC", at the end of the text
_TIME_OF_DAY = regex(r"(?P<hour>\d\d?)(?P<rest>:\d\d.*?)(?P<utc> ?UTC| ?GMT)?$")
# "3M", which may mean months or minutes
_AMBIGUOUS_DURATION = regex(r"\d ?M\b")


def split_range(span: str) -> tuple[str, str]:
    """Split "A..B" or "A...B" into its two revisions. A missing one is HEAD."""
    separator = "..." if "..." in span else ".."
    start, _, end = span.partition(separator)
    return start or "HEAD", end or "HEAD"


def parse_time(now: datetime, text: str, time_of_day: time) -> datetime:
    """Parse a date, a date and time, "today", "yesterday", or a duration such as "3d" that counts back from `now`.

    A date without a time gets `time_of_day`, in the local time zone. Raise UsageError for anything else.
    """
    try:
        moment = _try_parse_time(now, text, time_of_day)
    except (ValueError, OverflowError):
        moment = None
    if moment:
        return moment

    mention = dates.find_leading_date(text.strip())
    problem = mention.problem if mention and mention.problem in ("ambiguous", "impossible") else "not a date"
    raise UsageError(f'"{text}" is {problem}; write 2026-03-31, "2026-03-31 09:00" or 3d')


def _try_parse_time(now: datetime, text: str, time_of_day: time) -> datetime | None:
    text = text.strip()
    mention = dates.find_leading_date(text)
    day = mention.value if mention else None

    clock = _TIME_OF_DAY.search(text) if day else None
    if clock:
        hour = clock["hour"].zfill(2)
        zone = "Z" if clock["utc"] else ""
        moment = datetime.fromisoformat(f"{day}T{hour}{clock['rest']}{zone}")
        return moment if moment.tzinfo else moment.astimezone()

    words = text.lower().removesuffix(" ago")
    if words == "today":
        return datetime.combine(now.date(), time_of_day).astimezone()
    if words == "yesterday":
        return datetime.combine(now.date() - timedelta(days=1), time_of_day).astimezone()
    if mention:
        if not day or mention.text != text:
            return None
        return datetime.combine(day, time_of_day).astimezone()

    if words.isdigit() or _AMBIGUOUS_DURATION.search(text):
        return None
    return now - timedelta(seconds=parse_seconds(words, max_seconds=_MAX_DURATION_SECONDS))
