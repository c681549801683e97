"""What the agent has spent: the ledger's outgoings and the runs' own costs, and what of that cannot be counted."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from gitmemory.agent.runs.journal import journal
from gitmemory.agent.runs.record_index import IndexedRecord, indexed_records
from gitmemory.agent.runs.records import Uncounted, as_cost, id_prefix, record_paths
from gitmemory.agent.runs.unsaved import RescuedBranch, rescued_branches
from gitmemory.core.base.names import COST_TRAILER, UNCOUNTED_TRAILER
from gitmemory.core.formats.ledger.model import EXACT, Transaction
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import outgoings, uncounted
from gitmemory.core.formats.role import beyond
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted

COST_CURRENCY = "USD"
STATE_THE_COST = 'have the agent or its wrapper write "cost=0.42" to the file in $GITMEMORY_METRICS'
_UNCOUNTED_RUNS: dict[str, tuple[str, str]] = {
    Uncounted.UNREADABLE: ("whose stated cost is no sum of dollars", STATE_THE_COST),
    Uncounted.CUT_OFF: ("that timed out or died", "see at your provider what that cost, and `gitmemory ledger add` it"),
    Uncounted.TOKENS: ("whose client gave only tokens", STATE_THE_COST),
    Uncounted.UNTOLD: ("whose client gave no cost", "let the client's JSON result reach gitmemory"),
}


class Gap(NamedTuple):
    """Spending that cannot be counted."""

    cause: str
    text: str  # follows "Not counted:"
    mend: str = ""  # "" where there is nothing for the owner to do


class Spending(NamedTuple):
    sums: dict[str, Decimal]  # by currency
    of_runs: Decimal  # the part, in USD, that the runs themselves cost
    gaps: list[Gap]

    @property
    def doubts(self) -> list[str]:
        return [gap.text for gap in self.gaps]


def spending_since(store: Store, start: datetime | None) -> Spending:
    """A row has no time of day, so all of the first day's rows count."""
    sums: dict[str, Decimal] = defaultdict(lambda: Decimal("0.00"))
    rescued, first = rescued_branches(store), id_prefix(start) if start else ""
    for row in [*_outgoings(store.document(LEDGER)), *_rescued_outgoings(store, rescued)]:
        if not start or (row.day or date.min) >= start.date():
            sums[row.currency] = EXACT.subtract(sums[row.currency], row.value or 0)
    runs = {branch.run: IndexedRecord.of(branch.record) for branch in rescued if branch.run >= first} | _runs(
        store, first
    )
    of_runs = Decimal()
    for run in runs.values():
        of_runs = EXACT.add(of_runs, as_cost(run.cost) or 0)
    if of_runs:
        sums[COST_CURRENCY] = EXACT.add(sums[COST_CURRENCY], of_runs)
    gaps = [*_gaps_in_ledger(store, start), *_gaps_in_runs([*runs.values()])]
    if store.repository.is_shallow:
        gaps.append(Gap("shallow", "the runs that this shallow clone lacks"))
    return Spending(dict(sums), of_runs, gaps)


def sum_in_words(value: Decimal, currency: str) -> str:
    """With two decimals, unless it has more that matter."""
    whole, _, decimals = f"{value:f}".partition(".")
    return f"{whole}.{decimals.rstrip('0'):0<2} {currency}"


def _gaps_in_ledger(store: Store, start: datetime | None) -> Iterator[Gap]:
    """A line whose own date is before the start cannot matter."""
    book = read_book(document := store.document(LEDGER))
    earlier = {row.entry for row in book.transactions if start and row.day and row.day < start.date()}
    unread = [aside for aside in uncounted(book) if aside.may_count and aside.entry not in earlier]
    undated = [row for row in _outgoings(document) if start and not row.day]
    if count := len(unread) + len(undated):
        text = f"{counted(count, 'line')} of the ledger with no plain sum or date"
        yield Gap("ledger", text, "give each a sign, a currency and a date; `gitmemory ledger` lists them")


def _gaps_in_runs(runs: Sequence[IndexedRecord]) -> Iterator[Gap]:
    counts = Counter(record.uncounted for record in runs)
    for cause, (which, mend) in _UNCOUNTED_RUNS.items():
        if counts[cause]:
            yield Gap(cause, f"{counted(counts[cause], 'run')} {which}", mend)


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
        known, entries = [*known, *added], {record.entry for record in added}
        yield from (row for row in _outgoings(theirs) if row.entry in entries)


def _runs(store: Store, first: str) -> dict[str, IndexedRecord]:
    """The runs from the id `first` on. Records can be edited, and old ones leave the tree, so trailers come first."""
    costs, causes = (
        {line.run: line.value for line in journal(store)[key] if line.run and line.run >= first}
        for key in (COST_TRAILER, UNCOUNTED_TRAILER)
    )
    stated = {run: IndexedRecord(run, cost=costs.get(run, ""), uncounted=causes.get(run, "")) for run in costs | causes}
    runs = {path: path[len(store.root.runs) + 1 : -len(".md")] for path in record_paths(store.current, store.now)}
    unstated = [path for path, run in runs.items() if run >= first and run not in stated]
    return stated | {runs[path]: record for path, record in indexed_records(store, unstated).items()}
