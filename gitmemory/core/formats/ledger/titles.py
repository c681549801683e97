"""What a heading or a status says of the rows under it. No word of a row's own description is read."""

from __future__ import annotations

from gitmemory.core.text.patterns import regex

_NOT_MOVED = regex(
    r"(?i)\b(?:goals?|targets?|budget\w*|forecast\w*|project(?:ed|ions?)|estimated?|expect\w+|planned|upcoming"
    r"|pending|unpaid|unreali[sz]ed|cancell?ed|void|examples?)\b|预算|目标|计划"
)
_SUMMING_UP = regex(
    r"(?i)\b(?:so far|to date|ytd|totals?|cumulative|average|overall|summary|statistics|stats|overview|metrics?"
    r"|by (?:day|week|month)|(?:daily|weekly|monthly) (?:totals?|p&l|pnl|results?)|net worth|mrr)\b|累计|汇总"
)


def not_moved(title: str) -> str:
    """The word that says that this money is only planned, awaited or called off; or ""."""
    found = _NOT_MOVED.search(title)
    return found[0] if found else ""


def sums_up(title: str) -> bool:
    return bool(_SUMMING_UP.search(title))
