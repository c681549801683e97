"""Time `status` over a fleet of agents.

There are 20 AGENTS by default. Each has 365 DAYS of 17 runs, a schedule, a budget and an open question.
"""

from datetime import UTC, timedelta

import click

from benchmarks.harness.histories import Commit, RunHistory, import_history
from benchmarks.harness.scratch import add_remote, adopt, drop_cache, scratch, sh
from benchmarks.harness.timing import Timed, compare, measure
from benchmarks.harness.writer import Writer
from gitmemory.core.base import clock

RUNS_A_DAY = 17
STATUS = ["gitmemory", "status"]
NEEDS_OWNER = (1,)  # its exit status, because of the question
SET_UP = {
    ".gitmemory.toml": 'format = 2\n[budget]\nlimit = "900 USD"\n[run]\ncommand = "true"\n',
    "schedules/report.md": "---\ncron: 0 4 * * *\n---\nReport the sales.\n",
}


def days_of_runs(seed, days):
    """Yield the commits of one agent. Each day has a ledger row, and each fortnight a directive."""
    writer = Writer(seed)
    runs = RunHistory(writer, kept_entries=150, kept_records=50)
    ledger = "| Date | Amount | Description | Source |\n|---|---|---|---|\n"
    directives = ""
    count = days * RUNS_A_DAY
    for number in range(count):
        now = clock.now().astimezone(UTC) - timedelta(days=(count - number) / RUNS_A_DAY)
        day = now.date()
        if number % (RUNS_A_DAY * 14) == 0:
            directives += f"## {day} — owner\n{writer.text(12)}\n> ack: {day}\n\n"
            yield Commit(now, "Directive", {"HUMAN_DIRECTIVE.md": directives})
        if number % RUNS_A_DAY == 0:
            amount = "+7.00" if number % 3 else "-2.00"
            ledger += f"| {day} | {amount} USD | Trade | order g_{seed}_{number} |\n"
        files = {"LEDGER.md": ledger}
        if number == 0:
            files |= SET_UP
        yield runs.commit(now, files)


def make_agent(folder, seed, days):
    """Each has its own words, so that none is read faster for another having been read."""
    repo = import_history(folder / f"agent-{seed}", days_of_runs(seed, days))
    adopt(repo)
    add_remote(repo)
    sh(repo, "gitmemory", "run", "--", "gitmemory", "ask", "May I buy the domain?")
    return repo


@click.command(help=__doc__)
@click.argument("agents", type=click.IntRange(1), default=20)
@click.argument("days", type=click.IntRange(1), default=365)
def main(agents, days):
    with scratch() as folder:
        repos = [make_agent(folder, seed, days) for seed in range(agents)]
        first = measure(Timed(repos[0], STATUS, drop_cache, NEEDS_OWNER))
        print(f"The first status of one agent: {first.seconds:.1f} s, {first.megabytes:.0f} MB")
        compare("status of one agent / import mistletoe", Timed(repos[0], STATUS, allowed=NEEDS_OWNER))
        of_all = Timed(folder, [*STATUS, *repos], allowed=NEEDS_OWNER)
        compare(f"status of {agents} agents / import mistletoe", of_all, target=10)
