"""What the agent has spent: the ledger's outgoings and the runs' own costs, and how that stands to the budget."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from gitmemory.clients import started_by
from gitmemory.core.names import COST_TRAILER, RUNS
from gitmemory.markdown.document import Document
from gitmemory.query.rescued import RescuedBranch, rescued_branches
from gitmemory.roles.book.model import EXACT, Transaction
from gitmemory.roles.book.reading import read_book
from gitmemory.roles.book.sums import outgoings, uncounted
from gitmemory.roles.ledger import LEDGER
from gitmemory.roles.role import beyond
from gitmemory.store.gists import gists
from gitmemory.store.records import as_cost, id_prefix, record_paths
from gitmemory.store.store import Store
from gitmemory.text.words import counted

NEARLY_SPENT = Decimal("0.8")
_COST_CURRENCY = "USD"
_PERIODS = {"day": "today", "week": "this week", "month": "this month", "total": "in all"}


@dataclass(frozen=True)
class Budget:
    """`since` is the period's first day, and None for a total. `doubts` says what `spent` may lack."""

    limit: Decimal
    currency: str
    per: str
    since: str | None
    spent: Decimal
    left: Decimal
    doubts: list[str]


def budget(store: Store) -> Budget | None:
    """By the committed config. Periods go by this machine's calendar, and a week starts on Monday."""
    if not (allowed := store.committed_config.budget):
        return None
    today = store.today
    first = {"day": today, "week": today - timedelta(today.weekday()), "month": today.replace(day=1)}.get(allowed.per)
    sums = spent_since(store, datetime.combine(first, time.min, store.now.tzinfo) if first else None)
    spent = sums.pop(allowed.currency, Decimal("0.00"))
    doubts = [f"{sum_in_words(value, currency)}, which is another currency" for currency, value in sums.items()]
    left = max(EXACT.subtract(allowed.limit, spent), Decimal(0))
    if (client := started_by(store.committed_config.run.command)) and not client.tells_cost:
        doubts.append(f"what {client.title} costs, as it reports only tokens")
    return Budget(*allowed, str(first) if first else None, spent, left, doubts + doubts_about_spending(store))


def in_words(found: Budget) -> str:
    limit, left = (sum_in_words(each, found.currency) for each in (found.limit, found.left))
    told = f"{sum_in_words(found.spent, found.currency)} of {limit} is spent {_PERIODS[found.per]}; {left} is left"
    return f"{told}. Not counted: {'; '.join(found.doubts)}" if found.doubts else told


def sum_in_words(value: Decimal, currency: str) -> str:
    """With two decimals, unless it has more that matter."""
    whole, _, decimals = f"{value:f}".partition(".")
    return f"{whole}.{decimals.rstrip('0'):0<2} {currency}"


def spent_since(store: Store, start: datetime | None) -> dict[str, Decimal]:
    """By currency. A row has no time of day, so all of the first day's rows count."""
    sums: dict[str, Decimal] = defaultdict(lambda: Decimal("0.00"))
    rescued = rescued_branches(store)
    for row in [*_outgoings(store.document(LEDGER)), *_rescued_outgoings(store, rescued)]:
        if not start or (row.day or date.min) >= start.date():
            sums[row.currency] = EXACT.subtract(sums[row.currency], row.value or 0)
    first = id_prefix(start) if start else ""
    costs = {each.run: f"{each.record.cost or 0:f}" for each in rescued if each.run >= first} | _costs(store, first)
    for text in costs.values():
        if cost := as_cost(text):
            sums[_COST_CURRENCY] = EXACT.add(sums[_COST_CURRENCY], cost)
    return dict(sums)


def doubts_about_spending(store: Store) -> list[str]:
    document = store.document(LEDGER)
    undated = [each for each in _outgoings(document) if not each.day]
    lines = len(undated) + sum(each.may_count for each in uncounted(read_book(document)))
    doubts = [f"{counted(lines, 'line')} of the ledger with no plain sum or date"] if lines else []
    return doubts + (["the runs that this shallow clone lacks"] if store.repository.is_shallow else [])


@lru_cache(maxsize=2)
def _outgoings(document: Document) -> list[Transaction]:
    return outgoings(read_book(document))


def _rescued_outgoings(store: Store, branches: Sequence[RescuedBranch]) -> Iterator[Transaction]:
    """What was paid in runs whose work is not on the home branch yet."""
    if not (branches and (path := store.layout.primary(LEDGER))):
        return
    known = LEDGER.records(store.document(LEDGER))
    for branch in branches:
        fork = store.at(store.repository.merge_base([branch.tip, "HEAD"]))
        theirs = store.read(path, LEDGER, store.at(branch.tip))
        added = beyond(beyond(LEDGER.records(theirs), LEDGER.records(store.read(path, LEDGER, fork))), known)
        known, entries = [*known, *added], {each.entry for each in added}
        yield from (row for row in _outgoings(theirs) if row.entry in entries)


def _costs(store: Store, first: str) -> dict[str, str]:
    """By run, from the id `first` on. Old records leave the tree, so a run's last commit states its cost too."""
    costs = {line.run: line.value for line in store.journal[COST_TRAILER] if line.run and line.run >= first}
    runs = {path: path[len(RUNS) + 1 : -len(".md")] for path in record_paths(store.current, store.now)}
    unstated = [path for path, run in runs.items() if run >= first and run not in costs]
    return costs | {runs[path]: gist.cost for path, gist in gists(store, unstated, b"cost").items()}
