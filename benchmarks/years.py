"""Time commands with ten times the ledger or the run records.

The `ledger` part times `ledger add`, and runs that call it. The `records` part times `brief`, `status`, `runs` and an
empty run. By default it runs both parts.
"""

from dataclasses import dataclass
from datetime import UTC, timedelta

import click

from benchmarks.harness.histories import Commit, RunHistory, import_history
from benchmarks.harness.scratch import drop_cache, init_gitmemory, scratch_folder
from benchmarks.harness.timing import TimedCommand, measure_alternately, report_costs
from benchmarks.harness.writer import Writer
from gitmemory.core.base import clock

PARTS = ["ledger", "records"]
DAYS = 1_000
CONFIG = "format = 2\n"
BUDGET = '[budget]\nlimit = "900000 USD"\n'
ADD_LEDGER_ROW = 'gitmemory ledger add "+7.00 USD" Sale --source "order n_$$"'
LEDGER_COMMANDS = {
    "a run that only books": ["gitmemory", "run", "--", "sh", "-c", ADD_LEDGER_ROW],
    "a run that books and commits": ["gitmemory", "run", "--", "sh", "-c", f"{ADD_LEDGER_ROW} && git commit -qam Book"],
    "ledger add": ["sh", "-c", ADD_LEDGER_ROW],
}
RECORD_COMMANDS = {
    "brief": ["gitmemory", "brief"],
    "status": ["gitmemory", "status"],
    "runs": ["gitmemory", "runs"],
    "run -- true": ["gitmemory", "run", "--", "true"],
}


@dataclass(frozen=True)
class LedgerKind:
    """The settings for one generated ledger."""

    config: str = CONFIG
    has_balance: bool = False
    rows_per_commit: int | None = None  # None puts all the rows in one commit


LEDGERS = {
    "one commit": LedgerKind(),
    "many commits": LedgerKind(rows_per_commit=10),
    "a budget": LedgerKind(config=CONFIG + BUDGET),
    "a running balance": LedgerKind(has_balance=True),
}


def spread_times(count):
    """Return `count` times, spread evenly over the past DAYS."""
    start = clock.now().astimezone(UTC) - timedelta(days=DAYS)
    return [start + timedelta(days=DAYS * number / count) for number in range(count)]


def format_row(cells):
    return f"| {' | '.join(cells)} |\n"


def generate_ledger_commits(count, kind):
    """Yield the commits of a ledger. Two rows in three are sales, and one in a hundred is reversed."""
    writer = Writer()
    columns = ["Date", "Amount", "Description", "Source"]
    if kind.has_balance:
        columns.append("Balance")
    separator = "|" + "---|" * len(columns)
    ledger = f"# Ledger\n\n{format_row(columns)}{separator}\n"

    balance = 0
    for number, now in enumerate(spread_times(count), 1):
        if number % 100 != 0:
            cents = writer.random.randint(1, 9999)
            if number % 3 == 0:
                cents = -cents
            description = writer.text(4)
            order = number
        else:  # reverse the previous row, under the same order number
            cents = -cents
            description = "Refund"

        balance += cents
        cells = [str(now.date()), f"{cents / 100:+.2f} USD", description, f"order g_{order}"]
        if kind.has_balance:
            cells.append(f"{balance / 100:.2f} USD")
        ledger += format_row(cells)

        is_batch_full = kind.rows_per_commit and number % kind.rows_per_commit == 0
        if is_batch_full or number == count:
            yield Commit(now, "Book", {"LEDGER.md": ledger, ".gitmemory.toml": kind.config})


def generate_run_commits(count, kept):
    """Yield the commits of `count` runs. The newest `kept` run records stay in the tree."""
    runs = RunHistory(Writer(), kept_entries=100, kept_records=kept)
    config = f"{CONFIG}{BUDGET}[run]\nkeep_records = {kept}\n"
    for now in spread_times(count):
        yield runs.commit(now, {".gitmemory.toml": config})


def time_growth(title, repos, command, target=2, rounds=5, before=None):
    """Print how many times longer a command takes in the large repository. `repos` is [small, large]."""
    allowed_statuses = (0, 1) if "status" in command else (0,)  # `status` exits with 1 if the owner is needed
    commands = [TimedCommand(repo, command, before, allowed_statuses) for repo in repos]
    small, large = measure_alternately(commands, rounds)
    report_costs(f"  {title}", large, small, target)


def time_without_cache(name, repos, command):
    time_growth(f"the first {name}, with no cache", repos, command, target=None, rounds=1, before=drop_cache)


def time_ledgers(folder, rows):
    for number, (title, kind) in enumerate(LEDGERS.items()):
        print(f"{10 * rows:,} ledger rows / {rows:,}, with {title}")
        repos = []
        for count in (rows, 10 * rows):
            repo = import_history(folder / f"ledger-{number}-{count}", generate_ledger_commits(count, kind))
            repos.append(init_gitmemory(repo))
        time_without_cache("run", repos, LEDGER_COMMANDS["a run that only books"])
        for name, command in LEDGER_COMMANDS.items():
            time_growth(name, repos, command, rounds=3)


def time_records(folder, records):
    kept_records_by_title = {"in the tree": 100 * records, "pruned into the history": 50}
    for title, kept in kept_records_by_title.items():
        print(f"{10 * records:,} run records / {records:,}, {title}")
        repos = []
        for count in (records, 10 * records):
            repo = import_history(folder / f"records-{kept}-{count}", generate_run_commits(count, kept))
            repos.append(init_gitmemory(repo))
        for name, command in RECORD_COMMANDS.items():
            time_without_cache(name, repos, command)
            time_growth(name, repos, command)
        time_growth("runs --format json", repos, [*RECORD_COMMANDS["runs"], "--format", "json"], target=None)


@click.command(help=__doc__)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1)
@click.option("--rows", type=click.IntRange(1), default=1_000, help="The size of the smaller ledger.")
@click.option("--records", type=click.IntRange(1), default=300, help="The smaller number of run records.")
def main(parts, rows, records):
    parts = parts or PARTS
    with scratch_folder() as folder:
        if "ledger" in parts:
            time_ledgers(folder, rows)
        if "records" in parts:
            time_records(folder, records)
