"""Time what years of notes add to a commit and to `blame`.

There are 1,000 NOTES by default, each with 50 lines and its own commit. For the first `blame`, see `workspaces`.
"""

import click

from benchmarks.harness.histories import PROMOTED_ENTRIES, make_notes_history
from benchmarks.harness.scratch import GIT_COMMIT, init_gitmemory, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare
from benchmarks.harness.writer import Writer

BLAME = ["gitmemory", "blame"]


def make_workspace(repo, days, has_notes):
    make_notes_history(repo, days, has_notes)
    sh(repo, "gitmemory", "init", "--strict")
    return init_gitmemory(repo)


def time_notes(with_notes, without_notes):
    writer = Writer(seed=11)
    last_note = max(with_notes.glob("memory/????-??-??.md"))

    def add_to_note(repo):
        with last_note.open("a") as file:
            file.write(f"- {writer.text(12)}\n")

    def commit_note(repo):
        add_to_note(repo)
        sh(repo, *GIT_COMMIT)

    note_commit = TimedCommand(with_notes, GIT_COMMIT, add_to_note)
    entry_commit = TimedCommand(without_notes, GIT_COMMIT, writer.rotate_entry)
    compare("commit of a note / of an entry, with no notes", note_commit, entry_commit, target=1.2, rounds=31)
    compare("blame after a new commit / import mistletoe", TimedCommand(with_notes, BLAME, commit_note))


@click.command(help=__doc__)
@click.argument("notes", type=click.IntRange(2), default=1000)
def main(notes):
    with scratch_folder() as folder:
        with_notes = make_workspace(folder / "busy", notes, has_notes=True)
        without_notes = make_workspace(folder / "bare", notes, has_notes=False)

        # `blame` marks an entry that came from a note with an arrow and the path of the note.
        traced = sh(with_notes, *BLAME).count("← memory/")
        print(f"{traced} of {min(PROMOTED_ENTRIES, notes - 1)} entries were traced to a note")

        sh(without_notes, *BLAME)  # fill the cache
        time_notes(with_notes, without_notes)
