"""Add up what the agent has spent: the expenses in its ledger, plus what its own runs cost in model usage.

Spending that cannot be counted, such as a run that reported no cost, is listed separately so that it is not overlooked.
A "rescued branch" has the work of a run that could not be added to the main branch. Its spending counts too.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from gitmemory.agent.runs.journal import load_journal
from gitmemory.agent.runs.record_index import IndexedRecord, load_indexed_records
from gitmemory.agent.runs.records import UncountedReason, format_run_id_prefix, list_record_paths, parse_cost
from gitmemory.agent.runs.unsaved import RescuedBranch, find_rescued_branches
from gitmemory.core.base.names import COST_TRAILER, UNCOUNTED_TRAILER
from gitmemory.core.formats.ledger.model import EXACT_ARITHMETIC, Transaction
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.ledger.sums import find_expenses, find_uncounted_lines
from gitmemory.core.formats.role import subtract_records
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count

RUN_COST_CURRENCY = "USD"
HOW_TO_REPORT_COST = 'have the agent or its wrapper write "cost=0.42" to the file in $GITMEMORY_METRICS'

# For each reason why a run's cost is unknown: the words that follow "3 runs", and what the owner can do about it.
_UNKNOWN_COST_MESSAGES: dict[str, tuple[str, str]] = {
    UncountedReason.UNREADABLE: ("whose reported cost is not a dollar amount", HOW_TO_REPORT_COST),
    UncountedReason.CUT_OFF: (
        "that timed out or died",
        "look up the cost at your provider, and record it with `gitmemory ledger add`",
    ),
    UncountedReason.TOKENS: ("whose client gave only tokens and no cost", HOW_TO_REPORT_COST),
    UncountedReason.UNTOLD: (
        "whose client gave no cost",
        "have the agent's command print the client's JSON result, which contains the cost",
    ),
}


class SpendingGap(NamedTuple):
    """Some spending that cannot be counted."""

    cause: str  # an `UncountedReason` value, a currency, "ledger" or "shallow"
    text: str  # a description that can follow "Not counted:"
    fix: str = ""  # what the owner can do about it, or "" if there is nothing to do


class Spending(NamedTuple):
    sums: dict[str, Decimal]  # the total in each currency
    cost_of_runs: Decimal  # the part of the USD total that the runs themselves cost
    gaps: list[SpendingGap]

    @property
    def doubts(self) -> list[str]:
        """The descriptions of the spending that is missing from the totals."""
        return [gap.text for gap in self.gaps]


def spending_since(store: Store, start: datetime | None) -> Spending:
    """Return the spending since `start`, or all spending if that is None."""
    branches = find_rescued_branches(store)

    totals: dict[str, Decimal] = defaultdict(lambda: Decimal("0.00"))
    for expense in _read_expenses(store.read_primary(LEDGER)) + _read_rescued_expenses(store, branches):
        # A ledger row has no time of day, so every row from the first day counts.
        if not start or (expense.day or date.min) >= start.date():
            # Expenses are negative in the ledger.
            totals[expense.currency] = EXACT_ARITHMETIC.subtract(totals[expense.currency], expense.value or 0)

    # A run's id starts with its start time, so comparing ids compares times.
    first_run_id = format_run_id_prefix(start) if start else ""
    runs = {branch.run: IndexedRecord.from_record(branch.record) for branch in branches if branch.run >= first_run_id}
    runs |= _read_runs(store, first_run_id)

    cost_of_runs = Decimal()
    for run in runs.values():
        cost_of_runs = EXACT_ARITHMETIC.add(cost_of_runs, parse_cost(run.cost) or 0)
    if cost_of_runs:
        totals[RUN_COST_CURRENCY] = EXACT_ARITHMETIC.add(totals[RUN_COST_CURRENCY], cost_of_runs)

    gaps = _find_gaps_in_ledger(store, start) + _find_gaps_in_runs(runs.values())
    if store.repository.is_shallow:
        gaps.append(SpendingGap("shallow", "the runs that this shallow clone lacks"))
    return Spending(dict(totals), cost_of_runs, gaps)


def format_money(value: Decimal, currency: str) -> str:
    """Format an amount with two decimals, or with more if it needs them: "7.00 USD" or "0.000012 BTC"."""
    whole, _, decimals = f"{value:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(2, "0")
    return f"{whole}.{decimals} {currency}"


def _find_gaps_in_ledger(store: Store, start: datetime | None) -> list[SpendingGap]:
    """Report the ledger lines that may be spending since `start`, but whose amount or date cannot be read."""
    document = store.read_primary(LEDGER)
    book = read_book(document)
    unreadable = [line for line in find_uncounted_lines(book) if line.may_be_transaction]
    undated = []
    if start:
        before_start = {row.entry for row in book.transactions if row.day and row.day < start.date()}
        unreadable = [line for line in unreadable if line.entry not in before_start]
        undated = [expense for expense in _read_expenses(document) if not expense.day]

    count = len(unreadable) + len(undated)
    if not count:
        return []
    text = f"{format_count(count, 'line')} of the ledger with no clear amount or date"
    return [SpendingGap("ledger", text, "give each row a sign, a currency and a date; `gitmemory ledger` lists them")]


def _find_gaps_in_runs(runs: Iterable[IndexedRecord]) -> list[SpendingGap]:
    runs_per_cause = Counter(run.uncounted for run in runs)
    gaps = []
    for cause, (description, fix) in _UNKNOWN_COST_MESSAGES.items():
        if runs_per_cause[cause]:
            gaps.append(SpendingGap(cause, f"{format_count(runs_per_cause[cause], 'run')} {description}", fix))
    return gaps


@lru_cache(maxsize=2)
def _read_expenses(document: Document) -> list[Transaction]:
    return find_expenses(read_book(document))


def _read_rescued_expenses(store: Store, branches: Sequence[RescuedBranch]) -> list[Transaction]:
    """Return the expenses that were added on these branches and are not yet in the current ledger."""
    path = store.layout.primary_path(LEDGER)
    if not branches or not path:
        return []

    expenses = []
    seen_rows = list(LEDGER.records(store.read_primary(LEDGER)))
    for branch in branches:
        fork_point = store.repository.merge_base([branch.tip, "HEAD"])
        ledger_at_fork = store.read(path, LEDGER, store.snapshot_at(fork_point))
        ledger_on_branch = store.read(path, LEDGER, store.snapshot_at(branch.tip))

        added_rows = subtract_records(LEDGER.records(ledger_on_branch), LEDGER.records(ledger_at_fork))
        new_rows = subtract_records(added_rows, seen_rows)
        seen_rows += new_rows

        new_entries = {row.entry for row in new_rows}
        expenses += [expense for expense in _read_expenses(ledger_on_branch) if expense.entry in new_entries]
    return expenses


def _read_runs(store: Store, first_run_id: str) -> dict[str, IndexedRecord]:
    """Return the cost of each run from `first_run_id` on, by run id.

    The cost is in two places: a trailer of the run's commit, and the run's record file. The trailer is preferred,
    because a record can be edited and old records are deleted.
    """
    costs = _read_trailer_by_run(store, COST_TRAILER, first_run_id)
    causes = _read_trailer_by_run(store, UNCOUNTED_TRAILER, first_run_id)
    runs = {run: IndexedRecord(run, cost=costs.get(run, ""), uncounted=causes.get(run, "")) for run in costs | causes}

    runs_without_trailer = {}
    for path in list_record_paths(store.current_snapshot, store.now):
        run = path.removeprefix(f"{store.root.runs_folder}/").removesuffix(".md")
        if run >= first_run_id and run not in runs:
            runs_without_trailer[path] = run

    for path, record in load_indexed_records(store, list(runs_without_trailer)).items():
        runs[runs_without_trailer[path]] = record
    return runs


def _read_trailer_by_run(store: Store, key: str, first_run_id: str) -> dict[str, str]:
    return {
        trailer.run: trailer.value
        for trailer in load_journal(store)[key]
        if trailer.run and trailer.run >= first_run_id
    }
