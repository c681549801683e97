"""Time `why` against `show`, on long chains of causes too.

It uses a small memory, a chain of causes, a fan of consequences and a cycle. All the caches are warm.
"""

import json
from datetime import UTC, datetime, timedelta

import click

from benchmarks.harness.histories import Commit, import_history
from benchmarks.harness.scratch import GIT_COMMIT, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare
from benchmarks.harness.writer import Writer

TARGET = 1.5
ENTRIES_PER_COMMIT = 10
START = datetime(2026, 1, 1, tzinfo=UTC)


def make_memory(repo, count, cause_of):
    """Make a memory in which entry number N cites number `cause_of(N)`, unless that is None. Return the entries' ids.

    An id comes from an entry's first wording, so the causes are added in a last commit.
    """
    writer = Writer()
    texts = [writer.text(9) for _ in range(count)]
    commits = []
    for start in range(0, count, ENTRIES_PER_COMMIT):
        files = {"MEMORY.md": format_memory(texts[: start + ENTRIES_PER_COMMIT])}
        commits.append(Commit(START + timedelta(hours=start), "Learn", files))
    import_history(repo, commits)

    ids = [entry["id"] for entry in read_json(repo, "blame")["entries"]]
    for number in range(count):
        if (cause := cause_of(number)) is not None:
            texts[number] += f" (because: {ids[cause]})"
    (repo / "MEMORY.md").write_text(format_memory(texts))
    sh(repo, "git", "add", "MEMORY.md")
    sh(repo, *GIT_COMMIT)
    return ids


def format_memory(texts):
    return "# Memory\n\n" + "".join(f"- {text}\n" for text in texts)


def read_json(repo, *arguments):
    return json.loads(sh(repo, "gitmemory", *arguments, "--format", "json"))


def time_why(title, repo, belief, linked_count, rounds):
    """Print the ratio for one belief, after checking that `why` finds all its links. That also fills the caches."""
    result = read_json(repo, "why", belief)
    found_count = len({entry["id"] for entry in result["rests_on"] + result["led_to"]})
    if found_count != linked_count:
        raise SystemExit(f"{title}: why found {found_count} linked entries instead of {linked_count}")

    why = TimedCommand(repo, ["gitmemory", "why", belief])
    compare(f"why / show, {title}", why, ["gitmemory", "show", belief], TARGET, rounds)


@click.command(help=__doc__)
@click.option("--causes", type=click.IntRange(2), default=1000, help="The length of the chain and of the cycle.")
@click.option("--rounds", type=click.IntRange(1), default=9, help="How often each command is timed.")
def main(causes, rounds):
    def previous(number):
        return number - 1 if number else None

    with scratch_folder() as folder:
        ids = make_memory(folder / "small", 30, lambda number: previous(number) if number < 5 else None)
        time_why("a memory of 30 entries", folder / "small", ids[2], 4, rounds)

        ids = make_memory(folder / "chain", causes + 1, previous)
        time_why(f"the end of a chain of {causes:,} causes", folder / "chain", ids[-1], causes, rounds)

        fan = causes // 2
        ids = make_memory(folder / "fan", fan + 1, lambda number: 0 if number else None)
        time_why(f"a fan of {fan:,} consequences", folder / "fan", ids[0], fan, rounds)

        ids = make_memory(folder / "cycle", causes, lambda number: (number - 1) % causes)
        time_why(f"a cycle of {causes:,} causes", folder / "cycle", ids[0], causes - 1, rounds)
