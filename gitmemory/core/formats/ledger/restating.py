"""Tables and lists that only say again what others hold, by day or by month."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import groupby
from operator import attrgetter

from gitmemory.core.formats.ledger.columns import sums_up
from gitmemory.core.formats.ledger.model import Aside, Transaction
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.text.patterns import regex

_MOST_GROUPS = 40  # compared in pairs; with more, they are months or days, and no one of them is a summary
_PERIOD = regex(r"(?i)\| (?:\d{4}-\d\d|Q[1-4]\b[^|]*|week\b[^|]*|[a-zé]{3,9}\.? \d{4}) \|")


def once_each(rows: list[Transaction]) -> tuple[list[Transaction], list[Aside]]:
    """A group that is titled as a summary and adds up like one is set aside. With only one sign, it is in doubt."""
    groups: dict[Hashable, list[Transaction]] = defaultdict(list)
    summed = [row for row in rows if row.value is not None and not row.is_opening]
    for (section, columns), run in groupby(summed, attrgetter("entry.section", "entry.columns")):
        groups[topic_of(section), columns] += run
    if not 1 < len(groups) <= _MOST_GROUPS:
        return rows, []
    kept = sorted(groups.values(), key=lambda group: (not _is_titled_so(group), len(group)))
    doubts, asides = dict[Entry, str](), list[Aside]()
    for group in [*kept]:
        others = [each for each in kept if each is not group]
        every = [row for each in others for row in each]
        twin = next((each for each in (*others, every) if each and _restates(group, each)), None)
        if twin and _is_titled_so(group):
            asides += [Aside(row.entry, "it sums up other rows") for row in group]
        elif twin or (others and _is_titled_so(group)):
            why = f"it may say again what line {(twin or every)[0].entry.line} and others hold"
            doubts |= {row.entry: why for row in group}
        else:
            continue
        kept = others
    gone = {aside.entry for aside in asides}
    return [
        row.doubted(doubts[row.entry]) if row.entry in doubts else row for row in rows if row.entry not in gone
    ], asides


def _is_titled_so(group: Sequence[Transaction]) -> bool:
    entry = group[0].entry
    title = " ".join((*entry.section[1:][-1:], *entry.columns[:1]))
    return sums_up(title) or all(_PERIOD.match(row.entry.text) for row in group)


def _restates(group: Sequence[Transaction], rows: Sequence[Transaction]) -> bool:
    """Whether its sum for each day is theirs or, where it names no days, its whole sum."""
    by_day = all(row.day for row in group)

    def sums(transactions: Sequence[Transaction]) -> dict[Hashable, Decimal]:
        found: dict[Hashable, Decimal] = defaultdict(Decimal)
        for row in transactions:
            found[row.currency, by_day and row.day] += row.value or 0
        return {key: value for key, value in found.items() if value}

    ids, other_ids = ({name for row in side for name in row.ids.own} for side in (group, rows))
    is_told_apart = ids and other_ids and ids.isdisjoint(other_ids)
    return not is_told_apart and bool(own := sums(group)) and own.items() <= sums(rows).items()
