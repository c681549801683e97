"""Time the hook and the main commands on one memory file.

Each is timed in turn with a baseline. Every commit of the seeded history changes a memory of 200 lines.
"""

import shutil

import click

from benchmarks.harness.histories import make_room, steady_history
from benchmarks.harness.scratch import COMMIT, add_remote, adopt, drop_cache, scratch, sh
from benchmarks.harness.timing import Timed, compare, measure, report
from benchmarks.harness.writer import Writer

BLAME = ["gitmemory", "blame"]
BRIEF = ["gitmemory", "brief"]
GIT_BLAME = ["git", "blame", "MEMORY.md"]
LINTERS = [["pymarkdown", "scan", "MEMORY.md"], ["rumdl", "check", "--no-cache", "MEMORY.md"]]
writer = Writer(seed=11)


# What is done before a command is timed


def commit_entry(repo):
    writer.rotate_entry(repo)
    sh(repo, *COMMIT)


def stage_other_file(repo):
    (repo / "notes.txt").write_text(writer.text(9))
    sh(repo, "git", "add", "notes.txt")


def add_entry_and_wrap_one(repo):
    writer.rotate_entry(repo)
    text = (repo / "MEMORY.md").read_text()
    if "\n  (source" not in text:
        (repo / "MEMORY.md").write_text(text.replace(" (source", "\n  (source", 1))


def add_idea(repo):
    """Only a proposal makes the hook consult the history."""
    writer.rotate_entry(repo)
    head, _, log = (repo / "MEMORY.md").read_text().partition("## Log\n")
    after_date = len("- 2026-01-01 ")
    (repo / "MEMORY.md").write_text(f"{head}## Log\n{log[:after_date]}Idea: {log[after_date:]}")


def add_idea_with_no_cache(repo):
    drop_cache(repo)
    add_idea(repo)


# With a short history


def time_hook(repo):
    title = "git commit, 200-line MEMORY.md / import mistletoe"
    compare(title, Timed(repo, COMMIT, writer.rotate_entry), target=1.2, rounds=15)
    make_room(repo)
    compare("  with a wrapped entry", Timed(repo, COMMIT, add_entry_and_wrap_one), target=1.8, rounds=15)
    compare("  no memory file changed", Timed(repo, COMMIT, stage_other_file), target=0.7, rounds=15)
    for command in LINTERS:
        linter = command[0]
        if shutil.which(linter):
            compare(f"  {linter} alone on the same file", Timed(repo, command, allowed=(0, 1)))
        else:
            print(f"  {linter} is not installed; it comes with the bench extra")


def time_at_the_cap(repo):
    add = ["gitmemory", "add", writer.text(9)]
    sh(repo, *BRIEF)
    compare("add, with the memory at its cap / import mistletoe", Timed(repo, add, make_room), target=1.5)
    compare("brief, after a change to it", Timed(repo, BRIEF, commit_entry), target=1.5)


def time_run_that_pushes(repo):
    """With a remote, the lease, the pull, the gate and the push are all timed."""
    add_remote(repo)
    command = ["gitmemory", "run", "--", "sh", "-c", "date +%N >> app.py"]
    sh(repo, *command)
    compare("a run that changes one file, and pushes / import mistletoe", Timed(repo, command), target=6)


# With a long history


def time_blame_and_search(repo, size):
    """Return the Cost of a first blame."""
    cold = Timed(repo, BLAME, drop_cache)
    log = ["git", "log", "-p", "MEMORY.md"]
    first_blame = compare(f"first blame, {size} / git log -p", cold, log, target=3.5, rounds=7)
    megabytes = measure(cold).megabytes
    report("  peak memory of its larger process / 300 MB", megabytes / 300, 1, f"{megabytes:.0f} MB")
    compare("repeat blame / git blame", Timed(repo, BLAME), GIT_BLAME, target=0.5)

    word = Writer().words[500]
    search = Timed(repo, ["gitmemory", "search", word])
    pickaxe = ["git", "log", "--oneline", f"-S{word}"]
    compare("first search after a blame / git log -S", search, pickaxe, target=1, rounds=1)
    compare("search / git log -S", search, pickaxe, target=1)
    return first_blame


def time_agent_commands(repo, size):
    title = f"git commit of an idea, {size}, cold cache / mistletoe"
    compare(title, Timed(repo, COMMIT, add_idea_with_no_cache), target=1.8)
    sh(repo, *BRIEF)
    compare("  warm cache", Timed(repo, COMMIT, add_idea), target=1.8)
    sh(repo, *BRIEF)
    compare(f"brief, {size} / import mistletoe", Timed(repo, BRIEF), target=2)
    compare(f"run -- true, {size} / import mistletoe", Timed(repo, ["gitmemory", "run", "--", "true"]), target=6)
    compare(f"report, {size} / import mistletoe", Timed(repo, ["gitmemory", "report"]), rounds=3)


def time_ten_times_the_history(repo, size, first_blame):
    cost = measure(Timed(repo, BLAME))
    report(f"first blame, {size} / at a tenth of them", cost.seconds / first_blame.seconds, 12, f"{cost.seconds:.1f} s")
    report("  peak memory / 500 MB", cost.megabytes / 500, 1, f"{cost.megabytes:.0f} MB")
    compare(f"repeat blame, {size} / git blame", Timed(repo, BLAME), GIT_BLAME, target=0.25, rounds=3)
    compare("  after one new commit", Timed(repo, BLAME, commit_entry), GIT_BLAME, target=0.25, rounds=3)


@click.command(help=__doc__)
@click.option("--commits", type=click.IntRange(1), default=10_000, help="The length of the history.")
@click.option("--long", is_flag=True, help="Also try ten times the commits, which takes some minutes.")
def main(commits, long):
    with scratch() as folder:
        short = adopt(steady_history(folder / "short", 20))
        time_hook(short)
        time_at_the_cap(short)
        time_run_that_pushes(short)

        repo = steady_history(folder / "long", commits)
        size = f"{commits:,} commits"
        first_blame = time_blame_and_search(repo, size)
        adopt(repo)
        time_agent_commands(repo, size)
        if long:
            longer = steady_history(folder / "longer", 10 * commits)
            time_ten_times_the_history(longer, f"{10 * commits:,} commits", first_blame)
