"""Lengths of time, as settings and as ages."""

from __future__ import annotations

import re
from datetime import datetime

_UNITS = {
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": 86400,
    "w wk wks week weeks": 7 * 86400,
    "mo mos month months": 30 * 86400,
    "y yr yrs year years": 365 * 86400,
}
_SECONDS = {"": 1} | {word: seconds for words, seconds in _UNITS.items() for word in words.split()}


def seconds_in(duration: str | float, most: float = 1e8) -> float:
    """Read 90, "90s", "1h30m" or "2 weeks". Raises ValueError for anything else, and for zero."""
    text, part = str(duration).strip().lower(), r"(\d{1,7}(?:\.\d{1,6})?) *([a-z]+|$) *"
    parts = re.findall(part, text) if re.fullmatch(f"(?:{part}){{1,4}}", text) else []
    is_known = all(unit in _SECONDS for _, unit in parts)
    total = sum(float(number) * _SECONDS[unit] for number, unit in parts) if is_known else 0
    if not 0 < total < most:
        raise ValueError(f'"{duration}" is not a length of time such as 90s, 15m or 2h')
    return total


def age(days: int) -> str:
    if days < 1:
        return "today"
    if days < 100:
        return f"{days}d"
    return f"{days // 30}mo" if days < 730 else f"{days // 365}y"


def ago(moment: str, now: datetime) -> str:
    try:
        minutes = int(now.timestamp() - datetime.fromisoformat(moment).timestamp()) // 60
    except ValueError:
        return "at an unknown time"
    if minutes < 120:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    if minutes < 48 * 60:
        return f"{minutes // 60} h ago"
    return f"{minutes // (24 * 60)} days ago"
