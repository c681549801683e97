"""Years of daily notes: what they add to a commit, and to the next blame. workspaces.py has the first one.

Usage: python benchmarks/notes.py [NOTES]      By default 1,000 notes of 50 lines, each in a commit of its own.
"""

import statistics
import subprocess
import sys
from datetime import date, timedelta

from benchmarks.harness import (
    IMPORT_MISTLETOE,
    Writer,
    adopt,
    compare,
    line,
    measure,
    report,
    rotate_entry,
    scratch,
    sh,
)

LINES, ENTRIES = 50, 190
COMMIT = ["git", "commit", "-q", "-a", "-m", "run"]
BLAME = ["gitmemory", "blame"]


def make_workspace(folder, days, has_notes, is_adopted=True):
    """Each day has a note, and the memory gains most of one line of the day before's. Returns the last note."""
    writer, log, promoted = Writer(), [], []
    sh(folder.parent, "git", "init", "-q", folder.name)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        for number in range(days):
            day = date(2023, 1, 1) + timedelta(number)
            lines = [writer.phrase(writer.random.randint(8, 20)) for _ in range(LINES - 1)]
            log = [line([day, promoted[:-2], number, "notes"]), *log[: ENTRIES - 1]] if promoted else []
            promoted, files = writer.random.choice(lines), {"MEMORY.md": f"# Memory\n\n## Log\n{''.join(log)}"}
            if has_notes:
                files[f"memory/{day}.md"] = f"# {day}\n" + "".join(f"- {' '.join(each)}\n" for each in lines)
            stamp = f"committer agent <agent@example.com> {1_672_574_400 + 86_400 * number} +0000"
            changes = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
            git.stdin.write(f"commit refs/heads/main\n{stamp}\ndata 3\nrun\n{changes}".encode())
    sh(folder, "git", "reset", "-q", "--hard")
    if is_adopted:
        sh(folder, "gitmemory", "init", "--strict")
        adopt(folder)
    return folder / f"memory/{day}.md"


def main(folder, days):
    busy, bare, writer = folder / "busy", folder / "bare", Writer(seed=11)
    note = make_workspace(busy, days, has_notes=True)
    make_workspace(bare, days, has_notes=False)

    def jot():
        with note.open("a") as file:
            file.write(f"- {' '.join(writer.phrase(12))}\n")

    traced = sh(busy, *BLAME).count("← memory/")
    print(f"{traced} of {min(ENTRIES, days - 1)} entries were traced to a note")
    sh(bare, *BLAME)
    with_notes, without = [], []
    for _ in range(31):
        jot()
        rotate_entry(bare, writer)
        with_notes.append(measure(busy, COMMIT)[0])
        without.append(measure(bare, COMMIT)[0])
    one, two = statistics.median(with_notes), statistics.median(without)
    report(
        "commit of a note / of an entry, with no notes",
        one / two,
        1.2,
        f"{one * 1000:.0f} ms against {two * 1000:.0f} ms",
    )
    compare(
        "blame after a new commit / import mistletoe",
        busy,
        BLAME,
        IMPORT_MISTLETOE,
        before=lambda: (jot(), sh(busy, *COMMIT)),
    )


if __name__ == "__main__":
    with scratch() as place:
        main(place, int(sys.argv[1]) if sys.argv[1:] else 1000)
