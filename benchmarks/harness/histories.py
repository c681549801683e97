"""Seeded histories, which `git fast-import` writes."""

import subprocess
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmarks.harness.scratch import new_repository, sh
from benchmarks.harness.writer import Entry, Writer, memory_with_log

_START = datetime.fromtimestamp(1_700_000_000, UTC)


class Commit(NamedTuple):
    time: datetime
    message: str
    files: dict  # the new text by path, or None to delete the file


def import_history(repo, commits):
    """Make a repository from these Commits, check out the last, and return the repository."""
    new_repository(repo)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=repo, stdin=subprocess.PIPE) as git:
        for commit in commits:
            git.stdin.write(_for_fast_import(commit).encode())
    if git.returncode:
        raise subprocess.CalledProcessError(git.returncode, git.args)
    sh(repo, "git", "reset", "-q", "--hard")
    return repo


def _for_fast_import(commit):
    parts = [
        "commit refs/heads/main\n",
        f"committer agent <agent@example.com> {int(commit.time.timestamp())} +0000\n",
        _data(commit.message),
    ]
    for path, text in commit.files.items():
        if text is None:
            parts.append(f"D {path}\n")
        else:
            parts.append(f"M 100644 inline {path}\n{_data(text)}")
    return "".join(parts)


def _data(text):
    return f"data {len(text.encode())}\n{text}\n"


# One memory file

_GAP = timedelta(minutes=15)
_FACTS = 10
_LOG_ENTRIES = 185  # with the facts and the headings, the file is at its cap of 200 lines


def steady_history(repo, count):
    """Make a history in which every commit changes MEMORY.md, and return the repository.

    Three commits in five add an entry and drop the oldest. The others change a figure or a word.
    """
    return import_history(repo, _steady_commits(count))


def _steady_commits(count):
    writer = Writer()
    rng = writer.random
    facts = "".join(writer.entry(_START.date()).line() for _ in range(_FACTS))
    log = [writer.entry(_START.date()) for _ in range(_LOG_ENTRIES)]
    lines = [entry.line() for entry in log]  # kept beside the log, so that a commit formats only one
    for number in range(count):
        now = _START + _GAP * number
        day = (now + _GAP).date()
        action = rng.choice(["add", "add", "add", "revise", "reword"])
        index = rng.randrange(len(log))
        if action == "add":
            log = [writer.entry(day), *log[:-1]]
            lines = ["", *lines[:-1]]
            index = 0
        elif action == "revise":
            log[index].figure += 1
        else:
            word = rng.choice(writer.words)
            words = log[index].words
            words[rng.randrange(len(words))] = word
        lines[index] = log[index].line()
        text = f"# Memory\n\n## Facts\n{facts}\n## Log\n{''.join(lines)}"
        yield Commit(now, "run", {"MEMORY.md": text})


def make_room(repo):
    """Put a steady history's memory back as it was committed, less its last line."""
    lines = sh(repo, "git", "show", "HEAD:MEMORY.md").splitlines(keepends=True)
    (repo / "MEMORY.md").write_text("".join(lines[:-1]))


# An agent that never heard of the rules

_SECTIONS = ("Goals", "Recent work", "Lessons learned", "Next priorities")
_FIGURES = ("{} users", "${}", "up {}%", "PR #{} merged", "{} stars", "day {}", "v1.{} is pending")
_JOINTS = (". ", ", ", " — ", "; ", " and ", " for the ", " → ", " is ", " with ")


def careless_history(repo, count):
    """Make a history with no config and many findings, and return the repository."""
    import_history(repo, _careless_commits(count))
    sh(repo, "git", "repack", "-adfq")
    return repo


def _careless_commits(count):
    writer = _CarelessWriter()
    sections = [[] for _ in _SECTIONS]
    for number in range(count):
        now = _START + timedelta(seconds=40_000 * number)
        writer.edit(sections, now.date())
        text = "# Memory\n"
        for title, entries in zip(_SECTIONS, sections, strict=True):
            text += f"\n## {title}\n"
            text += "".join(f"- {''.join(entry)}done\n" for entry in entries)
        yield Commit(now, "run", {"MEMORY.md": text})


class _CarelessWriter(Writer):
    """Its entries run long, often have no date, and give figures without a source.

    An entry is a list of strings: its date or "", and then its clauses.
    """

    def clause(self):
        text = self.text(self.random.randint(2, 6))
        figure = self.random.choice(_FIGURES).format(self.random.randint(2, 999))
        if self.random.random() < 0.09:
            text += f" ({figure})"
        return text + self.random.choice(_JOINTS)

    def edit(self, sections, day):
        """Do what one run does: add entries and change old ones. Now and then, cut the file down by half."""
        rng = self.random
        for _ in range(rng.randint(1, 4)):
            entries = rng.choice(sections)
            if entries and rng.random() < 0.45:
                entry = rng.choice(entries)
                clause = self.clause()
                entry[rng.randrange(1, len(entry))] = clause
            else:
                self._add_entry(entries, day)
        if sum(map(len, sections)) > 105:
            for entries in sections:
                entries[:] = [entry[:6] for entry in entries if rng.random() < 0.5]

    def _add_entry(self, entries, day):
        opening = f"{day} " if self.random.random() < 0.75 else ""
        index = 0 if self.random.random() < 0.85 else len(entries) // 2
        (length,) = self.random.choices((3, 7, 12, 22), weights=(4, 4, 2, 1))
        clauses = [self.clause() for _ in range(length)]
        entries.insert(index, [opening, *clauses])


# Daily notes

_NOTE_LINES = 50
PROMOTED_ENTRIES = 190  # that the memory keeps


def notes_history(repo, days, has_notes=True):
    """Make a history with a note for each day, and return the repository.

    Each day, the memory gains most of one line of the day before's note. It is the same with or without the notes.
    """
    return import_history(repo, _daily_commits(days, has_notes))


def _daily_commits(days, has_notes):
    writer = Writer()
    log = []
    promoted = None
    for number in range(days):
        now = datetime(2023, 1, 1, 12, tzinfo=UTC) + timedelta(days=number)
        day = now.date()
        if promoted:
            entry = Entry(day, promoted[:-2], number, "notes")
            log = [entry.line(), *log[: PROMOTED_ENTRIES - 1]]
        phrases = [writer.phrase(writer.random.randint(8, 20)) for _ in range(_NOTE_LINES - 1)]
        promoted = writer.random.choice(phrases)
        files = {"MEMORY.md": memory_with_log(log)}
        if has_notes:
            bullets = "".join(f"- {' '.join(words)}\n" for words in phrases)
            files[f"memory/{day}.md"] = f"# {day}\n{bullets}"
        yield Commit(now, "run", files)


# Runs


class RunHistory:
    """Makes the commits of runs. Each adds an entry and a run record, and drops those that are too old to keep."""

    def __init__(self, writer, kept_entries, kept_records):
        self._writer = writer
        self._kept_entries = kept_entries
        self._kept_records = kept_records
        self._log = []
        self._records = []

    def commit(self, now, other_files):
        run = f"{now:%Y%m%dT%H%M%S}-000abcd"
        entry = self._writer.entry(now.date())
        self._log = [entry.line(), *self._log[: self._kept_entries - 1]]
        record = f"runs/{run}.md"
        self._records.append(record)
        files = {"MEMORY.md": memory_with_log(self._log), record: _run_record(run, now, self._writer.text(60))}
        if len(self._records) > self._kept_records:
            files[self._records.pop(0)] = None
        return Commit(now, f"Run {run}\n\nMemory-Run: {run}\nMemory-Cost: 0.42\n", files | other_files)


def _run_record(run, now, output):
    time = now.isoformat()
    fields = [f"run: {run}", f'started: "{time}"', f'ended: "{time}"', "outcome: complete", "cost: 0.42"]
    if now.hour in (4, 5):
        fields.append("schedule: report")
    events = [f'{{"event": "{event}", "run": "{run}", "time": "{time}"}}' for event in ("fire", "complete")]
    fields.append(f"events: [{', '.join(events)}]")
    front_matter = "\n".join(fields)
    return f"---\n{front_matter}\n---\n## Output\n> {output}\n"
