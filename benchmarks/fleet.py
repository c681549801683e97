"""Time `status` over a fleet of agents.

There are 20 AGENTS by default. Each has a schedule, a budget, an open question, and DAYS days (by default 365) of
history at 17 runs a day.
"""

from datetime import UTC, timedelta

import click

from benchmarks.harness.histories import Commit, RunHistory, import_history
from benchmarks.harness.scratch import add_remote, drop_cache, init_gitmemory, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare, measure
from benchmarks.harness.writer import Writer
from gitmemory.core.base import clock

RUNS_PER_DAY = 17
STATUS = ["gitmemory", "status"]
NEEDS_OWNER = (1,)  # `status` exits with 1, because each agent has an open question
INITIAL_FILES = {
    ".gitmemory.toml": 'format = 2\n[budget]\nlimit = "900 USD"\n[run]\ncommand = "true"\n',
    "schedules/report.md": "---\ncron: 0 4 * * *\n---\nReport the sales.\n",
}


def generate_commits(seed, days):
    """Yield the commits of one agent. It adds a ledger row every day, and gets a directive every two weeks."""
    writer = Writer(seed)
    runs = RunHistory(writer, kept_entries=150, kept_records=50)
    ledger = "| Date | Amount | Description | Source |\n|---|---|---|---|\n"
    directives = ""

    count = days * RUNS_PER_DAY
    for number in range(count):
        days_ago = (count - number) / RUNS_PER_DAY
        now = clock.now().astimezone(UTC) - timedelta(days=days_ago)
        day = now.date()

        if number % (RUNS_PER_DAY * 14) == 0:
            directives += f"## {day} — owner\n{writer.text(12)}\n> ack: {day}\n\n"
            yield Commit(now, "Directive", {"HUMAN_DIRECTIVE.md": directives})
        if number % RUNS_PER_DAY == 0:
            amount = "-2.00" if number % 3 == 0 else "+7.00"
            ledger += f"| {day} | {amount} USD | Trade | order g_{seed}_{number} |\n"

        files = {"LEDGER.md": ledger}
        if number == 0:
            files |= INITIAL_FILES
        yield runs.commit(now, files)


def make_agent(folder, seed, days):
    """Make one agent's repository, and return its path.

    Each seed gives a different vocabulary, so that reading one agent does not warm a cache for the next.
    """
    repo = import_history(folder / f"agent-{seed}", generate_commits(seed, days))
    init_gitmemory(repo)
    add_remote(repo)
    sh(repo, "gitmemory", "run", "--", "gitmemory", "ask", "May I buy the domain?")
    return repo


@click.command(help=__doc__)
@click.argument("agents", type=click.IntRange(1), default=20)
@click.argument("days", type=click.IntRange(1), default=365)
def main(agents, days):
    with scratch_folder() as folder:
        repos = [make_agent(folder, seed, days) for seed in range(agents)]

        cold = TimedCommand(repos[0], STATUS, before=drop_cache, allowed_statuses=NEEDS_OWNER)
        cost = measure(cold)
        print(f"The first status of one agent: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")

        one_agent = TimedCommand(repos[0], STATUS, allowed_statuses=NEEDS_OWNER)
        compare("status of one agent / import mistletoe", one_agent)

        all_agents = TimedCommand(folder, [*STATUS, *repos], allowed_statuses=NEEDS_OWNER)
        compare(f"status of {agents} agents / import mistletoe", all_agents, target=10)
