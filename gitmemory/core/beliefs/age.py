"""Sort beliefs into a few age groups, which `blame` and the report show as colours."""

from __future__ import annotations

from datetime import date
from typing import Literal

from gitmemory.core.base.model import Moment

AgeGroup = Literal["week", "month", "half-year", "older"]

_MAX_DAYS_BY_GROUP: dict[AgeGroup, int] = {"week": 7, "month": 30, "half-year": 182}


def age_in_days(moment: Moment, today: date) -> int:
    return (today - date.fromisoformat(moment.date[: len("YYYY-MM-DD")])).days


def age_group(moment: Moment, today: date) -> AgeGroup:
    """Return the shortest span before today that contains the moment."""
    days = age_in_days(moment, today)
    for group, max_days in _MAX_DAYS_BY_GROUP.items():
        if days <= max_days:
            return group
    return "older"
