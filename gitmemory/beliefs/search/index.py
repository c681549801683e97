"""The full-text index. It lives in the lineage's cache, and is cut back with it."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from gitmemory.formats.notes import day_of_note
from gitmemory.git.commits import Commit, blob_changes
from gitmemory.git.objects import Objects
from gitmemory.history.database import Version
from gitmemory.history.lineage import Lineage
from gitmemory.runlog.records import RunRecord, is_record
from gitmemory.text.secrets.quick import redact
from gitmemory.text.words import STOP_WORDS, UNSPACED, tokens

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, step INTEGER, owner TEXT, version INTEGER,
        path TEXT, line INTEGER, text TEXT, date TEXT)""",
    "CREATE INDEX IF NOT EXISTS by_step ON passages (step)",
    "CREATE TABLE IF NOT EXISTS indexed (step INTEGER, notes TEXT)",
    """CREATE VIRTUAL TABLE IF NOT EXISTS words
        USING fts5(body, context, tokenize = 'porter unicode61 remove_diacritics 2')""",
)
_ON_CUT = """
    DELETE FROM words WHERE rowid IN (SELECT number FROM passages WHERE step = old.step);
    DELETE FROM passages WHERE step = old.step;
    UPDATE indexed SET step = min(step, old.step - 1);
"""
_PASSAGE_CHARS = 600  # about as long as an entry may be, so that pages and entries are scored alike
_MOST_MATCHES = 5000
_ISO_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\d")
_HUMP = re.compile(r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2}))")
_MONTHS = [f"{date(2000, month, 1):%B}" for month in range(1, 13)]


class Passage(NamedTuple):
    """One wording of a belief, or one paragraph of a run record or a skill."""

    number: int
    step: int
    owner: str  # the id of the belief, run or skill
    version: int  # 0 for a page
    path: str
    line: int
    text: str
    date: str


class Row(NamedTuple):
    """A Passage before it has a number."""

    step: int
    owner: str
    version: int
    path: str
    line: int
    text: str
    date: str
    headings: str


class Index:
    """It holds no commit after the lineage's own, as those would change the words' weights."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage, self._database = lineage, lineage.annex(_SCHEMA, _ON_CUT)

    def catch_up(self, objects: Objects, has_records: bool, notes: Lineage | None, which_notes: str) -> None:
        """Index each new wording and run record. Passages are numbered in the order that they were written.

        Both lineages number the commits alike. A note's uncommitted wordings are left for `also`.
        """
        if self._one("SELECT 1 FROM indexed WHERE notes != ?", which_notes):
            for table in ("words", "passages", "indexed"):
                self._database.execute(f"DELETE FROM {table}")
        done = self._one("SELECT step FROM indexed")
        if done == self._lineage.step:
            return
        rows = wording_rows(self._lineage, done)
        rows += [row for row in wording_rows(notes, done) if row.step <= notes.last_committed] if notes else []
        if has_records:
            steps = self._lineage.commits_after(done)
            changes = blob_changes(
                objects.repository, [Commit(each, (), "", "", 0, "") for each in steps], [objects.repository.root.runs]
            )
            records = [(steps[commit], *each) for commit, change in changes.items() for each in change.items()]
            records = [
                (step, path, blob) for step, path, blob in records if blob and is_record(objects.repository.root, path)
            ]
            read = objects.bulk_reader([blob for _, _, blob in records])
            rows += [row for step, path, blob in records for row in record_rows(step, path, read(blob))]
        self.add(sorted(rows, key=attrgetter("step")))
        self._database.execute("DELETE FROM indexed")
        self._database.execute("INSERT INTO indexed VALUES (?, ?)", (self._lineage.step, which_notes))

    @contextmanager
    def also(self, rows: Iterable[Row]) -> Iterator[None]:
        """These rows too, for one search."""
        self._database.execute("SAVEPOINT one_search")
        self.add(rows)
        yield
        self._database.execute("ROLLBACK TO one_search")

    def add(self, rows: Iterable[Row]) -> None:
        numbered = list(enumerate(rows, self._one("SELECT max(number) FROM passages") + 1))
        passages = (
            (at, row.step, row.owner, row.version, row.path, row.line, row.text, row.date) for at, row in numbered
        )
        self._database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", passages)
        words = ((at, _indexable(row.text), _context(row.headings, row.text)) for at, row in numbered)
        self._database.executemany("INSERT INTO words (rowid, body, context) VALUES (?, ?, ?)", words)

    def scores(self, terms: list[str]) -> dict[int, float]:
        """BM25 of the passages that hold any of these terms."""
        query = (
            "SELECT rowid, -bm25(words, 1.0, 0.6) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?"
        )
        if not terms:
            return {}
        return dict(self._database.execute(query, (" OR ".join(terms), _MOST_MATCHES)))

    def holds(self, number: int, terms: list[str]) -> set[str]:
        return {
            term for term in terms if self._one("SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?", term, number)
        }

    def passages(self) -> list[Passage]:
        return self._passages("1")

    def numbered(self, numbers: Iterable[int]) -> list[Passage]:
        return self._passages("number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers)))

    def passages_of(self, version: Version) -> list[Passage]:
        return self._passages("step = ? AND version = ? AND path = ?", version.step, version.number, version.file)

    def _passages(self, condition: str, *values: object) -> list[Passage]:
        return list(map(Passage._make, self._database.execute(f"SELECT * FROM passages WHERE {condition}", values)))

    def _one(self, query: str, *values: object) -> int:
        row = self._database.execute(query, values).fetchone()
        return (row[0] or 0) if row else 0


def wording_rows(lineage: Lineage, after: int) -> list[Row]:
    day = cache(lambda path: f"{day_of_note(path) or ''}")
    return [
        Row(
            wording.step,
            wording.belief,
            wording.number,
            wording.file,
            0,
            wording.text,
            "",
            wording.section + day(wording.file),
        )
        for wording in lineage.wordings_after(after)
    ]


def record_rows(step: int, path: str, data: bytes) -> list[Row]:
    record = RunRecord.parse(data)
    return page_rows(
        step,
        posixpath.basename(path).removesuffix(".md"),
        path,
        data,
        record.body,
        record.started[:10],
        record.schedule,
    )


def page_rows(step: int, owner: str, path: str, data: bytes, body: str, day: str, context: str) -> list[Row]:
    """A page in passages of a few lines."""
    whole = data.decode("utf-8-sig", "replace").rstrip()
    first = whole.count("\n") - body.count("\n") + 1
    rows: list[Row] = []
    is_open = False
    for number, line in enumerate(redact(body).split("\n"), first):
        words = "" if line.startswith("## ") else line.lstrip("> ").strip()
        if words and is_open and len(rows[-1].text) + len(words) < _PASSAGE_CHARS:
            rows[-1] = rows[-1]._replace(text=f"{rows[-1].text} {words}")
        elif words:
            rows.append(Row(step, owner, 0, path, number, words, day, context))
        is_open = bool(words)
    return rows


def terms_of(query: str) -> list[str]:
    """Any text as quoted terms. Stop words go, unless they are all that there is."""
    words = list(dict.fromkeys(tokens(_with_parts_of_names(query))))[:200]
    words = [word for word in words if word not in STOP_WORDS] or words
    days = [match[0] for match in _ISO_DAY.finditer(query)]
    words = [word for word in words if not any(word in day.split("-") for day in days)] + days
    return [f'"{word}"*' if len(word) == 1 and re.match(f"[{UNSPACED}]", word) else f'"{word}"' for word in words]


def _indexable(text: str) -> str:
    """SQLite's tokenizer would take a whole Chinese sentence for one word."""
    text = _with_parts_of_names(text)
    if text.isascii():
        return text
    return " ".join(tokens(text) + re.findall(rf"[{UNSPACED}](?![{UNSPACED}])", text))


def _with_parts_of_names(text: str) -> str:
    """After the text come the words inside its camelCase names: "use Fast Checkout", "HTTP Server"."""
    names = [word for word in text.split() if _HUMP.search(word)] if _HUMP.search(text) else []
    return " ".join([text, *(_HUMP.sub(" ", name) for name in names)])


def _context(headings: str, text: str) -> str:
    """What an entry is filed under, and its month by name, as a question would put it."""
    day = _ISO_DAY.search(text) or _ISO_DAY.search(headings)
    return _indexable(headings) + (f" {_MONTHS[int(day[1]) - 1]}" if day else "")
