"""The full-text index. It lives in the lineage's cache, and is cut back with it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from gitmemory.core.model import UNCOMMITTED
from gitmemory.core.names import RUNS
from gitmemory.history.lineage import Lineage
from gitmemory.repo.commits import Commit, blob_changes
from gitmemory.repo.objects import Objects
from gitmemory.store.records import is_record, read_record
from gitmemory.text.secrets import redact
from gitmemory.text.words import STOP_WORDS, UNSPACED, tokens

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, step INTEGER, owner TEXT, version INTEGER,
        path TEXT, line INTEGER, text TEXT, date TEXT)""",
    "CREATE INDEX IF NOT EXISTS by_step ON passages (step)",
    "CREATE TABLE IF NOT EXISTS indexed (step INTEGER)",
    """CREATE VIRTUAL TABLE IF NOT EXISTS words
        USING fts5(body, context, tokenize = 'porter unicode61 remove_diacritics 2')""",
    """CREATE TRIGGER IF NOT EXISTS cut AFTER DELETE ON steps BEGIN
        DELETE FROM words WHERE rowid IN (SELECT number FROM passages WHERE step = old.step);
        DELETE FROM passages WHERE step = old.step;
        UPDATE indexed SET step = min(step, old.step - 1);
    END""",
)
_MOST_MATCHES = 5000
_ISO_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\d")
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


class Index:
    def __init__(self, lineage: Lineage) -> None:
        self._lineage, self._database = lineage, lineage.cache.database
        lineage.cache.cut_back(lineage.step)  # later commits would change the words' weights
        for statement in _SCHEMA:
            self._database.execute(statement)

    def catch_up(self, objects: Objects, has_records: bool) -> None:
        """Index each new wording and run record. Passages are numbered in the order that they were written."""
        cache = self._lineage.cache
        done = cache.one("SELECT step FROM indexed") or 0
        if done == self._lineage.step:
            return
        worded = """SELECT new.step, new.belief, new.number, new.file, 0, new.text, '', new.section FROM versions new
            LEFT JOIN versions old ON old.number = new.previous WHERE new.number > ? AND new.text IS NOT old.text"""
        start = cache.one("SELECT number FROM versions WHERE step <= ? ORDER BY number DESC LIMIT 1", done) or 0
        rows = self._database.execute(worded, (start,)).fetchall()
        if has_records:
            listed = "SELECT hash, step FROM steps WHERE step > ? AND hash != ?"
            steps = dict(self._database.execute(listed, (done, UNCOMMITTED)))
            changes = blob_changes(objects.repository, [Commit(each, (), "", "", 0, "") for each in steps], [RUNS])
            records = [(steps[commit], *each) for commit, change in changes.items() for each in change.items()]
            records = [(step, path, blob) for step, path, blob in records if blob and is_record(path)]
            read = objects.bulk_reader([blob for _, _, blob in records])
            rows += [row for step, path, blob in records for row in record_rows(step, path, read(blob))]
        self.add(sorted(rows, key=lambda row: row[0]))
        self._database.execute("DELETE FROM indexed")
        self._database.execute("INSERT INTO indexed VALUES (?)", (self._lineage.step,))

    def add(self, rows: Iterable[Row]) -> None:
        start = (self._lineage.cache.one("SELECT max(number) FROM passages") or 0) + 1
        numbered = [(number, *row) for number, row in enumerate(rows, start)]
        self._database.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (row[:8] for row in numbered)
        )
        words = ((row[0], _indexable(row[6]), _context(row[8], row[6])) for row in numbered)
        self._database.executemany("INSERT INTO words (rowid, body, context) VALUES (?, ?, ?)", words)

    def scores(self, terms: list[str]) -> dict[int, float]:
        """BM25 of the passages that hold any of these terms."""
        query = (
            "SELECT rowid, -bm25(words, 1.0, 0.6) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?"
        )
        return dict(self._database.execute(query, (" OR ".join(terms), _MOST_MATCHES))) if terms else {}

    def holds(self, number: int, terms: list[str]) -> set[str]:
        query = "SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?"
        return {term for term in terms if self._lineage.cache.one(query, term, number)}

    def passages(self, condition: str = "1", *values: object) -> list[Passage]:
        return list(map(Passage._make, self._database.execute(f"SELECT * FROM passages WHERE {condition}", values)))

    def numbered(self, numbers: Iterable[int]) -> list[Passage]:
        return self.passages("number IN (SELECT value FROM json_each(?))", json.dumps(list(numbers)))


Row = tuple[int, str, int, str, int, str, str, str]  # a Passage without its number, and then its headings


def record_rows(step: int, path: str, data: bytes) -> list[Row]:
    page = read_record(data)
    return page_rows(
        step, path.removeprefix(f"{RUNS}/")[:-3], path, data, page.body, page.get("started")[:10], page.get("schedule")
    )


def page_rows(step: int, owner: str, path: str, data: bytes, body: str, day: str, context: str) -> list[Row]:
    """A page in passages of a few lines."""
    whole = data.decode("utf-8-sig", "replace").rstrip()
    first = whole.count("\n") - body.count("\n") + 1
    rows: list[Row] = []
    is_open = False
    for number, line in enumerate(redact(body).split("\n"), first):
        words = "" if line.startswith("## ") else line.lstrip("> ").strip()
        if words and is_open and len(rows[-1][5]) + len(words) < 600:
            rows[-1] = (*rows[-1][:5], f"{rows[-1][5]} {words}", day, context)
        elif words:
            rows.append((step, owner, 0, path, number, words, day, context))
        is_open = bool(words)
    return rows


def terms_of(query: str) -> list[str]:
    """Any text as quoted terms. Stop words go, unless they are all that there is."""
    words = list(dict.fromkeys(tokens(query)))[:200]
    words = [word for word in words if word not in STOP_WORDS] or words
    days = [match[0] for match in _ISO_DAY.finditer(query)]
    words = [word for word in words if not any(word in day.split("-") for day in days)] + days
    return [f'"{word}"*' if len(word) == 1 and re.match(f"[{UNSPACED}]", word) else f'"{word}"' for word in words]


def _indexable(text: str) -> str:
    """SQLite's tokenizer would take a whole Chinese sentence for one word."""
    return text if text.isascii() else " ".join(tokens(text) + re.findall(rf"[{UNSPACED}](?![{UNSPACED}])", text))


def _context(headings: str, text: str) -> str:
    """What an entry is filed under, and its month by name, as a question would put it."""
    day = _ISO_DAY.search(text) or _ISO_DAY.search(headings)
    return _indexable(headings) + (f" {_MONTHS[int(day[1]) - 1]}" if day else "")
