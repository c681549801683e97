"""The `gitmemory at` command."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

import click

from gitmemory.cli.output import format_time_since
from gitmemory.cli.shared import format_option, open_memory, output_format, print_result
from gitmemory.core.formats.notes import sort_dated_notes
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count

if TYPE_CHECKING:
    from gitmemory.core.beliefs.queries import Knowledge


@click.command()
@click.argument("when", metavar="DATE|REV|RUN")
@click.argument("file", required=False, type=click.Path())
@click.option("--notes", is_flag=True, help="Also print the agent's note files, such as its daily notes.")
@format_option()
def at(when: str, file: str | None, notes: bool) -> int:
    """Print the memory as it was at a date, a commit or a run.

    The margin shows how old each entry was at that time. A date without a time means the end of that day, in local
    time. With FILE, only that file is printed.
    """
    knowledge = open_memory().at(when, file=file, notes=notes or output_format() == "json")
    hidden_notes = [] if notes or file else _list_notes(knowledge)

    lines = [f"As of {knowledge.instant}, commit {knowledge.commit[:8]}. The margin gives each entry's age then."]
    for path in knowledge.files:
        lines += ["", f"=== {path} ===", *_format_file(knowledge, path)]
    if hidden_notes:
        example = (sort_dated_notes(hidden_notes) or hidden_notes)[0]
        count = format_count(len(hidden_notes), "note")
        lines += ["", f"And {count}, such as {example}; give a note as FILE to see it, or --notes for all."]
    return print_result(knowledge, lambda: "\n".join(lines))


def _list_notes(knowledge: Knowledge) -> list[str]:
    """Return the paths that were note files at that commit."""
    store = Store(Repository(open_memory().path))
    snapshot = store.snapshot_at(knowledge.commit) if knowledge.commit else store.current_snapshot
    return store.layout_of(snapshot).note_paths(snapshot)


def _format_file(knowledge: Knowledge, path: str) -> list[str]:
    """Return the lines of one file, with the age of each entry in the margin."""
    day = date.fromisoformat(knowledge.instant[:10])
    age_by_line = {
        belief.line: format_time_since(belief.since, day) for belief in knowledge.entries if belief.path == path
    }

    text = knowledge.files[path].replace("\r\n", "\n").rstrip()
    lines = []
    for line_number, line in enumerate(text.split("\n"), 1):
        age = age_by_line.get(line_number, "")
        lines.append(f"{age:>6} | {line}".rstrip())
    return lines
