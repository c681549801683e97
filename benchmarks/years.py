"""Time commands with ten times the ledger or the run records.

They are a run, `ledger add`, `brief`, `status` and `runs`. By default it runs both parts.
"""

from dataclasses import dataclass
from datetime import UTC, timedelta

import click

from benchmarks.harness.histories import Commit, RunHistory, import_history
from benchmarks.harness.scratch import adopt, drop_cache, scratch
from benchmarks.harness.timing import Timed, in_turn, report_costs
from benchmarks.harness.writer import Writer
from gitmemory.core.base import clock

PARTS = ["ledger", "records"]
DAYS = 1_000
CONFIG = "format = 2\n"
BUDGET = '[budget]\nlimit = "900000 USD"\n'
BOOK = 'gitmemory ledger add "+7.00 USD" Sale --source "order n_$$"'
BOOKINGS = {
    "a run that only books": ["gitmemory", "run", "--", "sh", "-c", BOOK],
    "a run that books and commits": ["gitmemory", "run", "--", "sh", "-c", f"{BOOK} && git commit -qam Book"],
    "ledger add": ["sh", "-c", BOOK],
}
READERS = {
    "brief": ["gitmemory", "brief"],
    "status": ["gitmemory", "status"],
    "runs": ["gitmemory", "runs"],
    "run -- true": ["gitmemory", "run", "--", "true"],
}


@dataclass(frozen=True)
class LedgerKind:
    config: str = CONFIG
    has_balance: bool = False
    rows_a_commit: int | None = None  # or all in one


LEDGERS = {
    "one commit": LedgerKind(),
    "many commits": LedgerKind(rows_a_commit=10),
    "a budget": LedgerKind(config=CONFIG + BUDGET),
    "a running balance": LedgerKind(has_balance=True),
}


def moments(count):
    """Return that many times, spread evenly over the past DAYS."""
    start = clock.now().astimezone(UTC) - timedelta(days=DAYS)
    return [start + timedelta(days=DAYS * number / count) for number in range(count)]


def table_row(cells):
    return f"| {' | '.join(cells)} |\n"


def bookings(count, kind):
    """Yield the commits of a ledger. Two rows in three are sales, and one in a hundred is reversed."""
    writer = Writer()
    columns = ["Date", "Amount", "Description", "Source"]
    if kind.has_balance:
        columns.append("Balance")
    ledger = f"# Ledger\n\n{table_row(columns)}|{'---|' * len(columns)}\n"
    balance = 0
    for number, now in enumerate(moments(count), 1):
        if number % 100:
            cents = writer.random.randint(1, 9999)
            if number % 3 == 0:
                cents = -cents
            description = writer.text(4)
            order = number
        else:  # it reverses the row before
            cents = -cents
            description = "Refund"
        balance += cents
        cells = [str(now.date()), f"{cents / 100:+.2f} USD", description, f"order g_{order}"]
        if kind.has_balance:
            cells.append(f"{balance / 100:.2f} USD")
        ledger += table_row(cells)
        if number == count or (kind.rows_a_commit and number % kind.rows_a_commit == 0):
            yield Commit(now, "Book", {"LEDGER.md": ledger, ".gitmemory.toml": kind.config})


def recorded_runs(count, kept):
    """Yield the commits of that many runs."""
    runs = RunHistory(Writer(), kept_entries=100, kept_records=kept)
    config = f"{CONFIG}{BUDGET}[run]\nkeep_records = {kept}\n"
    for now in moments(count):
        yield runs.commit(now, {".gitmemory.toml": config})


def time_growth(title, repos, command, target=2, rounds=5, before=None):
    """Time a command in the small and the large repository in turn."""
    allowed = (0, 1) if "status" in command else (0,)
    small, large = in_turn([Timed(repo, command, before, allowed) for repo in repos], rounds)
    report_costs(f"  {title}", large, small, target)


def time_first(name, repos, command):
    time_growth(f"the first {name}, with no cache", repos, command, target=None, rounds=1, before=drop_cache)


def time_ledgers(folder, rows):
    for number, (title, kind) in enumerate(LEDGERS.items()):
        print(f"{10 * rows:,} ledger rows / {rows:,}, with {title}")
        repos = []
        for count in (rows, 10 * rows):
            repo = import_history(folder / f"ledger-{number}-{count}", bookings(count, kind))
            repos.append(adopt(repo))
        time_first("run", repos, BOOKINGS["a run that only books"])
        for name, command in BOOKINGS.items():
            time_growth(name, repos, command, rounds=3)


def time_records(folder, records):
    for title, kept in (("in the tree", 100 * records), ("pruned into the history", 50)):
        print(f"{10 * records:,} run records / {records:,}, {title}")
        repos = []
        for count in (records, 10 * records):
            repo = import_history(folder / f"records-{kept}-{count}", recorded_runs(count, kept))
            repos.append(adopt(repo))
        for name, command in READERS.items():
            time_first(name, repos, command)
            time_growth(name, repos, command)
        time_growth("runs --format json", repos, [*READERS["runs"], "--format", "json"], target=None)


@click.command(help=__doc__)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1)
@click.option("--rows", type=click.IntRange(1), default=1_000, help="The size of the smaller ledger.")
@click.option("--records", type=click.IntRange(1), default=300, help="The smaller number of run records.")
def main(parts, rows, records):
    parts = parts or PARTS
    with scratch() as folder:
        if "ledger" in parts:
            time_ledgers(folder, rows)
        if "records" in parts:
            time_records(folder, records)
