"""Time what years of notes add to a commit and to `blame`.

There are 1,000 NOTES by default, of 50 lines, each in a commit of its own. `workspaces` times the first `blame`.
"""

import click

from benchmarks.harness.histories import PROMOTED_ENTRIES, notes_history
from benchmarks.harness.scratch import COMMIT, adopt, scratch, sh
from benchmarks.harness.timing import Timed, compare
from benchmarks.harness.writer import Writer

BLAME = ["gitmemory", "blame"]


def make_workspace(repo, days, has_notes):
    notes_history(repo, days, has_notes)
    sh(repo, "gitmemory", "init", "--strict")
    return adopt(repo)


def time_notes(with_notes, without_notes):
    writer = Writer(seed=11)
    last_note = max(with_notes.glob("memory/????-??-??.md"))

    def add_to_note(repo):
        with last_note.open("a") as file:
            file.write(f"- {writer.text(12)}\n")

    def commit_note(repo):
        add_to_note(repo)
        sh(repo, *COMMIT)

    of_note = Timed(with_notes, COMMIT, add_to_note)
    of_entry = Timed(without_notes, COMMIT, writer.rotate_entry)
    compare("commit of a note / of an entry, with no notes", of_note, of_entry, target=1.2, rounds=31)
    compare("blame after a new commit / import mistletoe", Timed(with_notes, BLAME, commit_note))


@click.command(help=__doc__)
@click.argument("notes", type=click.IntRange(2), default=1000)
def main(notes):
    with scratch() as folder:
        with_notes = make_workspace(folder / "busy", notes, has_notes=True)
        without_notes = make_workspace(folder / "bare", notes, has_notes=False)
        traced = sh(with_notes, *BLAME).count("← memory/")
        print(f"{traced} of {min(PROMOTED_ENTRIES, notes - 1)} entries were traced to a note")
        sh(without_notes, *BLAME)
        time_notes(with_notes, without_notes)
