"""Time the hook and the main commands on one memory file.

Each command is timed alternately with a baseline. Every commit of the seeded history changes a memory of 200 lines.
"""

import shutil

import click

from benchmarks.harness.histories import make_steady_history, reset_memory_below_cap
from benchmarks.harness.scratch import GIT_COMMIT, add_remote, drop_cache, init_gitmemory, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare, measure, report
from benchmarks.harness.writer import Writer

BLAME = ["gitmemory", "blame"]
BRIEF = ["gitmemory", "brief"]
GIT_BLAME = ["git", "blame", "MEMORY.md"]
LINTERS = [["pymarkdown", "scan", "MEMORY.md"], ["rumdl", "check", "--no-cache", "MEMORY.md"]]
writer = Writer(seed=11)


# Set-up steps, which run before a command is timed


def commit_entry(repo):
    writer.rotate_entry(repo)
    sh(repo, *GIT_COMMIT)


def stage_other_file(repo):
    (repo / "notes.txt").write_text(writer.text(9))
    sh(repo, "git", "add", "notes.txt")


def add_entry_and_wrap_one(repo):
    """Add an entry, and make sure that some entry spans two lines, which makes the hook use the full parser."""
    writer.rotate_entry(repo)
    text = (repo / "MEMORY.md").read_text()
    if "\n  (source" not in text:
        (repo / "MEMORY.md").write_text(text.replace(" (source", "\n  (source", 1))


def add_idea(repo):
    """Add an entry that starts with "Idea:". The hook reads the history only for entries that propose something."""
    writer.rotate_entry(repo)
    head, _, log = (repo / "MEMORY.md").read_text().partition("## Log\n")
    date_prefix_length = len("- 2026-01-01 ")
    (repo / "MEMORY.md").write_text(f"{head}## Log\n{log[:date_prefix_length]}Idea: {log[date_prefix_length:]}")


def add_idea_with_no_cache(repo):
    drop_cache(repo)
    add_idea(repo)


# Timings with a short history


def time_hook(repo):
    title = "git commit, 200-line MEMORY.md / import mistletoe"
    compare(title, TimedCommand(repo, GIT_COMMIT, writer.rotate_entry), target=1.2, rounds=15)
    reset_memory_below_cap(repo)
    compare("  with a wrapped entry", TimedCommand(repo, GIT_COMMIT, add_entry_and_wrap_one), target=1.8, rounds=15)
    compare("  no memory file changed", TimedCommand(repo, GIT_COMMIT, stage_other_file), target=0.7, rounds=15)

    for command in LINTERS:
        linter = command[0]
        if shutil.which(linter):
            compare(f"  {linter} alone on the same file", TimedCommand(repo, command, allowed_statuses=(0, 1)))
        else:
            print(f"  {linter} is not installed; it comes with the bench extra")


def time_with_full_memory(repo):
    add = ["gitmemory", "add", writer.text(9)]
    sh(repo, *BRIEF)
    compare(
        "add, with the memory at its cap / import mistletoe",
        TimedCommand(repo, add, reset_memory_below_cap),
        target=1.5,
    )
    compare("brief, after a change to it", TimedCommand(repo, BRIEF, commit_entry), target=1.5)


def time_run_that_pushes(repo):
    """Time a run that has a remote, so that taking the lease, pulling, scanning and pushing are all included."""
    add_remote(repo)
    command = ["gitmemory", "run", "--", "sh", "-c", "date +%N >> app.py"]
    sh(repo, *command)
    compare("a run that changes one file, and pushes / import mistletoe", TimedCommand(repo, command), target=6)


# Timings with a long history


def time_blame_and_search(repo, size):
    """Time `blame` and `search`, and return the Cost of a blame with no cache. `size` is text for the titles."""
    cold = TimedCommand(repo, BLAME, drop_cache)
    log = ["git", "log", "-p", "MEMORY.md"]
    first_blame = compare(f"first blame, {size} / git log -p", cold, log, target=3.5, rounds=7)
    megabytes = measure(cold).megabytes
    report("  peak memory of its larger process / 300 MB", megabytes / 300, target=1, detail=f"{megabytes:.0f} MB")
    compare("repeat blame / git blame", TimedCommand(repo, BLAME), GIT_BLAME, target=0.5)

    word = Writer().words[500]
    search = TimedCommand(repo, ["gitmemory", "search", word])
    pickaxe = ["git", "log", "--oneline", f"-S{word}"]
    compare("first search after a blame / git log -S", search, pickaxe, target=1, rounds=1)
    compare("search / git log -S", search, pickaxe, target=1)
    return first_blame


def time_agent_commands(repo, size):
    title = f"git commit of an idea, {size}, cold cache / mistletoe"
    compare(title, TimedCommand(repo, GIT_COMMIT, add_idea_with_no_cache), target=1.8)
    sh(repo, *BRIEF)
    compare("  warm cache", TimedCommand(repo, GIT_COMMIT, add_idea), target=1.8)
    sh(repo, *BRIEF)
    compare(f"brief, {size} / import mistletoe", TimedCommand(repo, BRIEF), target=2)
    compare(f"run -- true, {size} / import mistletoe", TimedCommand(repo, ["gitmemory", "run", "--", "true"]), target=6)
    compare(f"report, {size} / import mistletoe", TimedCommand(repo, ["gitmemory", "report"]), rounds=3)


def time_ten_times_the_history(repo, size, first_blame):
    cost = measure(TimedCommand(repo, BLAME))
    growth = cost.seconds / first_blame.seconds
    report(f"first blame, {size} / at a tenth of them", growth, target=12, detail=f"{cost.seconds:.1f} s")
    report("  peak memory / 500 MB", cost.megabytes / 500, target=1, detail=f"{cost.megabytes:.0f} MB")
    compare(f"repeat blame, {size} / git blame", TimedCommand(repo, BLAME), GIT_BLAME, target=0.25, rounds=3)
    compare("  after one new commit", TimedCommand(repo, BLAME, commit_entry), GIT_BLAME, target=0.25, rounds=3)


@click.command(help=__doc__)
@click.option("--commits", type=click.IntRange(1), default=10_000, help="The length of the history.")
@click.option("--long", is_flag=True, help="Also try ten times the commits, which takes some minutes.")
def main(commits, long):
    with scratch_folder() as folder:
        short = init_gitmemory(make_steady_history(folder / "short", 20))
        time_hook(short)
        time_with_full_memory(short)
        time_run_that_pushes(short)

        repo = make_steady_history(folder / "long", commits)
        size = f"{commits:,} commits"
        first_blame = time_blame_and_search(repo, size)
        init_gitmemory(repo)
        time_agent_commands(repo, size)
        if long:
            longer = make_steady_history(folder / "longer", 10 * commits)
            time_ten_times_the_history(longer, f"{10 * commits:,} commits", first_blame)
