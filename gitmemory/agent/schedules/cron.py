"""When a schedule fires."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from gitmemory.core.base import clock
from gitmemory.core.text.patterns import regex

_NAMED = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}
_EVERY = regex(r"every (?:([0-9]{1,4}) ?)?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)")


def next_firing(when: str, zone: str, after: datetime) -> datetime:
    """Raises ValueError, with the cause, for a schedule that makes no sense.

    Across a clock change it does as Debian's cron does: a time that is skipped fires right after the change,
    and one that comes twice fires once.
    """
    local = _local(after, zone)
    try:
        firings = CronSim(_expression(when), local)
        return next(firing for firing in firings if firing.timestamp() > after.timestamp())
    except CronSimError as error:
        raise ValueError(
            f'"{when}" is no schedule ({str(error).lower()}); write "0 9 * * 1-5", @daily or "every 15 minutes"'
        ) from None
    except (StopIteration, OverflowError):
        raise ValueError(f'"{when}" never fires') from None


def last_firing(when: str, zone: str, now: datetime) -> datetime:
    """When a schedule that is due last fired."""
    return next(CronSim(_expression(when), _local(now + timedelta(seconds=1), zone), reverse=True))


def fires_within_an_hour(when: str) -> bool:
    """Whether two of its firings are less than an hour apart. One that makes no sense never fires."""
    try:
        return len(CronSim(_expression(when), clock.now()).minutes) > 1
    except (CronSimError, ValueError):
        return False


def _local(moment: datetime, zone: str) -> datetime:
    try:
        return moment.astimezone(UTC if zone.upper() == "UTC" else ZoneInfo(zone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{zone}" is no time zone; use a name such as Europe/Paris') from None


def _expression(when: str) -> str:
    words = " ".join(when.lower().split())
    if every := _EVERY.fullmatch(words):
        count, unit = int(every[1] or 1), every[2][0]
        if unit == "m" and count >= 60 and count % 60 == 0:
            count, unit = count // 60, "h"
        if unit == "h" and count == 24:
            count, unit = 1, "d"
        if not count or {"m": 60, "h": 24, "d": 1, "w": 1}[unit] % count:
            raise ValueError(f'"{when}" does not divide the hour or the day evenly; write a cron expression')
        return {"m": f"*/{count} * * * *", "h": f"0 */{count} * * *", "d": _NAMED["daily"], "w": _NAMED["weekly"]}[unit]
    words = _NAMED.get(words.removeprefix("@"), words)
    if len(words.split()) != 5 or not words.isascii() or len(words) > 500:
        raise CronSimError("a cron expression has five fields")
    return words
