"""Work out when a schedule fires.

A schedule's time is a cron expression ("0 9 * * 1-5"), an alias ("@daily") or an interval ("every 15 minutes").
"""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from gitmemory.core.base import clock
from gitmemory.core.text.patterns import regex

_EXPRESSION_BY_ALIAS = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}
# "every 15 minutes", "every 2h", "every day". The groups are the count, if any, and the unit.
_INTERVAL = regex(r"every (?:([0-9]{1,4}) ?)?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)")
_MINUTES_PER_HOUR = 60
_HOURS_PER_DAY = 24
_CRON_FIELD_COUNT = 5
_MAX_EXPRESSION_CHARS = 500


def find_next_firing(when: str, zone: str, after: datetime) -> datetime:
    """Return the first time after `after` at which a schedule fires. Raise ValueError if the schedule is invalid.

    Daylight saving time is handled as in Debian's cron: a time that is skipped fires right after the change, and a
    time that occurs twice fires once.
    """
    local_start = _convert_to_zone(after, zone)
    try:
        firings = CronSim(_to_cron_expression(when), local_start)
        return next(firing for firing in firings if firing.timestamp() > after.timestamp())
    except CronSimError as error:
        reason = str(error).lower()
        raise ValueError(
            f'"{when}" is not a valid schedule ({reason}); write "0 9 * * 1-5", @daily or "every 15 minutes"'
        ) from None
    except (StopIteration, OverflowError):
        raise ValueError(f'the schedule "{when}" never fires, because no date matches it') from None


def find_last_firing(when: str, zone: str, now: datetime) -> datetime:
    """Return the latest time, up to and including `now`, at which a valid schedule fired."""
    expression = _to_cron_expression(when)
    just_after_now = _convert_to_zone(now + timedelta(seconds=1), zone)
    return next(CronSim(expression, just_after_now, reverse=True))


def fires_more_than_hourly(when: str) -> bool:
    """Return whether a schedule ever fires twice within an hour. An invalid schedule never fires."""
    try:
        return len(CronSim(_to_cron_expression(when), clock.now()).minutes) > 1
    except (CronSimError, ValueError):
        return False


def _convert_to_zone(moment: datetime, zone: str) -> datetime:
    try:
        return moment.astimezone(UTC if zone.upper() == "UTC" else ZoneInfo(zone))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'"{zone}" is not a known time zone; use a name such as Europe/Paris') from None


def _to_cron_expression(when: str) -> str:
    normalized = " ".join(when.lower().split())
    if interval := _INTERVAL.fullmatch(normalized):
        count, unit = interval.groups()
        expression = _convert_interval(int(count or 1), unit[0])
        if not expression:
            raise ValueError(f'"{when}" does not divide the hour or the day evenly; write a cron expression')
        return expression

    expression = _EXPRESSION_BY_ALIAS.get(normalized.removeprefix("@"), normalized)
    has_all_fields = len(expression.split()) == _CRON_FIELD_COUNT
    if not has_all_fields or not expression.isascii() or len(expression) > _MAX_EXPRESSION_CHARS:
        raise CronSimError("a cron expression has five fields")
    return expression


def _convert_interval(count: int, unit: str) -> str | None:
    """Return the cron expression for every `count` units, or None if there is none. `unit` is m, h, d or w."""
    if count == 0:
        return None

    if unit == "m" and count % _MINUTES_PER_HOUR == 0:
        return _convert_interval(count // _MINUTES_PER_HOUR, "h")
    if unit == "m" and _MINUTES_PER_HOUR % count == 0:
        return f"*/{count} * * * *"
    if (count, unit) in ((_HOURS_PER_DAY, "h"), (1, "d")):
        return _EXPRESSION_BY_ALIAS["daily"]
    if unit == "h" and _HOURS_PER_DAY % count == 0:
        return f"0 */{count} * * *"
    if unit == "w" and count == 1:
        return _EXPRESSION_BY_ALIAS["weekly"]
    return None
