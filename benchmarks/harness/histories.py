"""Build repositories with long, repeatable histories, by way of `git fast-import`."""

import subprocess
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmarks.harness.scratch import make_empty_repository, sh
from benchmarks.harness.writer import Entry, Writer, format_memory

_START = datetime.fromtimestamp(1_700_000_000, UTC)


class Commit(NamedTuple):
    time: datetime
    message: str
    files: dict  # the new text by path, or None to delete the file


def import_history(repo, commits):
    """Make a repository from these Commits, check out the last one, and return its path."""
    make_empty_repository(repo)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=repo, stdin=subprocess.PIPE) as git:
        for commit in commits:
            git.stdin.write(_format_commit(commit).encode())
    if git.returncode:
        raise subprocess.CalledProcessError(git.returncode, git.args)
    sh(repo, "git", "reset", "-q", "--hard")
    return repo


def _format_commit(commit):
    parts = [
        "commit refs/heads/main\n",
        f"committer agent <agent@example.com> {int(commit.time.timestamp())} +0000\n",
        _format_data(commit.message),
    ]
    for path, text in commit.files.items():
        if text is None:
            parts.append(f"D {path}\n")
        else:
            parts.append(f"M 100644 inline {path}\n{_format_data(text)}")
    return "".join(parts)


def _format_data(text):
    return f"data {len(text.encode())}\n{text}\n"


# A steady history: one memory file of constant size

_COMMIT_INTERVAL = timedelta(minutes=15)
_FACT_COUNT = 10
_LOG_ENTRY_COUNT = 185  # with the facts and the headings, the file is at its cap of 200 lines


def make_steady_history(repo, count):
    """Make a history in which every commit changes MEMORY.md, and return the repository.

    Three commits in five add an entry and drop the oldest. The others change a figure or a word.
    """
    return import_history(repo, _generate_steady_commits(count))


def _generate_steady_commits(count):
    writer = Writer()
    rng = writer.random
    facts = "".join(writer.entry(_START.date()).line() for _ in range(_FACT_COUNT))
    log = [writer.entry(_START.date()) for _ in range(_LOG_ENTRY_COUNT)]
    lines = [entry.line() for entry in log]  # cached, so that each commit formats only the line it changes

    for number in range(count):
        now = _START + _COMMIT_INTERVAL * number
        day = (now + _COMMIT_INTERVAL).date()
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


def reset_memory_below_cap(repo):
    """Restore MEMORY.md from HEAD without its last line, so that one more entry fits under the cap."""
    lines = sh(repo, "git", "show", "HEAD:MEMORY.md").splitlines(keepends=True)
    (repo / "MEMORY.md").write_text("".join(lines[:-1]))


# A careless history: written by an agent that does not know gitmemory's rules

_SECTIONS = ("Goals", "Recent work", "Lessons learned", "Next priorities")
_FIGURES = ("{} users", "${}", "up {}%", "PR #{} merged", "{} stars", "day {}", "v1.{} is pending")
_CLAUSE_SEPARATORS = (". ", ", ", " — ", "; ", " and ", " for the ", " → ", " is ", " with ")
_CARELESS_INTERVAL = timedelta(seconds=40_000)
_FIGURE_CHANCE = 0.09
_REWRITE_CHANCE = 0.45
_DATE_CHANCE = 0.75
_INSERT_AT_TOP_CHANCE = 0.85
_MAX_CARELESS_ENTRIES = 105
_PARTS_KEPT_WHEN_PRUNING = 6  # the date and five clauses


def make_careless_history(repo, count):
    """Make a history with no config and many findings, and return the repository."""
    import_history(repo, _generate_careless_commits(count))
    sh(repo, "git", "repack", "-adfq")
    return repo


def _generate_careless_commits(count):
    writer = _CarelessWriter()
    sections = [[] for _ in _SECTIONS]
    for number in range(count):
        now = _START + _CARELESS_INTERVAL * number
        writer.edit(sections, now.date())
        text = "# Memory\n"
        for title, entries in zip(_SECTIONS, sections, strict=True):
            text += f"\n## {title}\n"
            for entry in entries:
                text += f"- {''.join(entry)}done\n"
        yield Commit(now, "run", {"MEMORY.md": text})


class _CarelessWriter(Writer):
    """A writer whose entries are too long, often have no date, and give figures without a source.

    An entry is a list of strings. The first is its date (or ""), and the rest are its clauses.
    """

    def edit(self, sections, day):
        """Make one run's edits: add or rewrite a few entries, and prune the file if it has grown too long."""
        rng = self.random
        for _ in range(rng.randint(1, 4)):
            entries = rng.choice(sections)
            if entries and rng.random() < _REWRITE_CHANCE:
                self._rewrite_clause(rng.choice(entries))
            else:
                self._add_entry(entries, day)

        entry_count = sum(len(entries) for entries in sections)
        if entry_count > _MAX_CARELESS_ENTRIES:
            self._prune(sections)

    def _make_clause(self):
        text = self.text(self.random.randint(2, 6))
        template = self.random.choice(_FIGURES)
        figure = template.format(self.random.randint(2, 999))
        if self.random.random() < _FIGURE_CHANCE:
            text += f" ({figure})"
        return text + self.random.choice(_CLAUSE_SEPARATORS)

    def _rewrite_clause(self, entry):
        clause = self._make_clause()
        index = self.random.randrange(1, len(entry))
        entry[index] = clause

    def _add_entry(self, entries, day):
        has_date = self.random.random() < _DATE_CHANCE
        goes_at_top = self.random.random() < _INSERT_AT_TOP_CHANCE
        (clause_count,) = self.random.choices((3, 7, 12, 22), weights=(4, 4, 2, 1))
        clauses = [self._make_clause() for _ in range(clause_count)]

        date_prefix = f"{day} " if has_date else ""
        index = 0 if goes_at_top else len(entries) // 2
        entries.insert(index, [date_prefix, *clauses])

    def _prune(self, sections):
        """Remove about half of the entries, and shorten the rest."""
        for entries in sections:
            kept = [entry for entry in entries if self.random.random() < 0.5]
            entries[:] = [entry[:_PARTS_KEPT_WHEN_PRUNING] for entry in kept]


# A history of daily notes

_NOTE_LINES = 50
PROMOTED_ENTRIES = 190  # how many entries copied from notes the memory keeps


def make_notes_history(repo, days, has_notes=True):
    """Make a history with a note for each day, and return the repository.

    Each day, most of one line of the previous day's note is copied (promoted) into MEMORY.md. If `has_notes` is
    false the notes are left out, and MEMORY.md is the same.
    """
    return import_history(repo, _generate_daily_commits(days, has_notes))


def _generate_daily_commits(days, has_notes):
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

        files = {"MEMORY.md": format_memory(log)}
        if has_notes:
            bullets = "".join(f"- {' '.join(words)}\n" for words in phrases)
            files[f"memory/{day}.md"] = f"# {day}\n{bullets}"
        yield Commit(now, "run", files)


# A history of agent runs


class RunHistory:
    """A generator of commits that look like those of `gitmemory run`.

    Each commit adds a log entry and a run record, and removes the oldest once there are more than should be kept.
    """

    def __init__(self, writer, kept_entries, kept_records):
        self._writer = writer
        self._kept_entries = kept_entries
        self._kept_records = kept_records
        self._log = []
        self._records = []

    def commit(self, now, other_files):
        """Return the Commit of the next run. `other_files` maps further paths to their text."""
        run = f"{now:%Y%m%dT%H%M%S}-000abcd"
        entry = self._writer.entry(now.date())
        self._log = [entry.line(), *self._log[: self._kept_entries - 1]]

        record_path = f"runs/{run}.md"
        record_text = _format_run_record(run, now, self._writer.text(60))
        self._records.append(record_path)

        files = {"MEMORY.md": format_memory(self._log), record_path: record_text}
        if len(self._records) > self._kept_records:
            oldest_record = self._records.pop(0)
            files[oldest_record] = None

        message = f"Run {run}\n\nMemory-Run: {run}\nMemory-Cost: 0.42\n"
        return Commit(now, message, files | other_files)


def _format_run_record(run, now, output):
    time = now.isoformat()
    fields = [f"run: {run}", f'started: "{time}"', f'ended: "{time}"', "outcome: complete", "cost: 0.42"]
    if now.hour in (4, 5):
        fields.append("schedule: report")
    events = [f'{{"event": "{event}", "run": "{run}", "time": "{time}"}}' for event in ("fire", "complete")]
    fields.append(f"events: [{', '.join(events)}]")
    front_matter = "\n".join(fields)
    return f"---\n{front_matter}\n---\n## Output\n> {output}\n"


# A busy history: notes, a memory, a to-do list, a ledger and run records

_OPEN_TASKS = 30


def make_busy_history(repo, days):
    """Make a history of daily notes in which each day's commit is a run that also adds a task and a transaction."""
    return import_history(repo, _generate_busy_commits(days))


def _generate_busy_commits(days):
    writer = Writer(seed=3)
    tasks = []
    ledger = "# Ledger\n\n| Date | Amount | Description | Source |\n|---|---|---|---|\n"
    for number, commit in enumerate(_generate_daily_commits(days, has_notes=True), start=1):
        run = f"{commit.time:%Y%m%dT%H%M%S}-000abcd"
        tasks = [*tasks[1 - _OPEN_TASKS :], f"- [ ] {writer.text(7)}\n"]
        ledger += f"| {commit.time.date()} | +{number}.00 USD | {writer.text(3)} | shop order g_{number} |\n"
        files = {
            "TODO.md": f"# To do\n\n{''.join(tasks)}",
            "LEDGER.md": ledger,
            f"runs/{run}.md": _format_run_record(run, commit.time, writer.text(60)),
        }
        yield Commit(commit.time, f"Run {run}\n\nMemory-Run: {run}\n", commit.files | files)
