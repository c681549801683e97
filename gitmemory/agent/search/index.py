"""The full-text index. It lives in the lineage's cache, and holds no copy of an entry or a note.

Nothing can be taken out of such an index, so it is made anew if the history that it covers is cut back.
"""

from __future__ import annotations

import json
import posixpath
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

from gitmemory.agent.runs.records import RunRecord
from gitmemory.core.base.model import Progress
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.commits import Commit, blob_changes
from gitmemory.core.git.objects import Objects
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.note_changes import Text
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.text.decoding import lenient_utf8
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import STOP_WORDS, UNSPACED, for_an_index, tokens

_TABLE = "USING fts5(body, context, content = '', tokenize = 'porter unicode61 remove_diacritics 2')"
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, owner TEXT, version INTEGER, path TEXT, line INTEGER, text TEXT, date TEXT)""",
    "CREATE TABLE IF NOT EXISTS indexed (step INTEGER, subject TEXT)",
    f"CREATE VIRTUAL TABLE IF NOT EXISTS words {_TABLE}",
)
_ON_CUT = "DELETE FROM indexed WHERE step >= old.step;"
_SKILLS, _NOTES = 2**26, 2**27  # their passages are numbered from here on; those of notes have no row in `passages`
_BATCH = 2000  # texts, between two reports of progress
_PASSAGE_CHARS = 600  # about as long as an entry may be, so that pages and entries are scored alike
_MOST_MATCHES = 5000
_ISO_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\d")
_HUMP = re.compile(r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2}))")
_HUMPED = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z\d].)[a-z]{2})")  # the same, and far quicker to search for
_LAST_OF_A_RUN = re.compile(rf"[{UNSPACED}](?![{UNSPACED}])")
_MONTHS = [f"{date(2000, month, 1):%B}" for month in range(1, 13)]


class Passage(NamedTuple):
    """One wording of a belief or of a note's entry, or one paragraph of a run record or a skill."""

    number: int
    owner: str  # the id of the belief, run or skill; "" in a note
    version: int  # 0 for a page, and in a note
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

    def __init__(self, lineage: Lineage, notes: NoteLineage | None) -> None:
        self._lineage, self._notes, self._database = lineage, notes, lineage.annex(_SCHEMA, _ON_CUT)

    def catch_up(
        self, objects: Objects, has_records: bool, subject: str, skills: Iterable[Row], progress: Progress | None
    ) -> None:
        """Index what is newly committed. `subject` says which notes and skills; with another, all is made anew.

        Passages are numbered in the order that they were written.
        """
        lineage, last = self._lineage, self._lineage.last_committed
        known = self._database.execute("SELECT step FROM indexed WHERE subject = ?", (subject,)).fetchone()
        if (done := known[0] if known else 0) == last and known:
            return
        if not known:
            self._database.execute("INSERT INTO words (words) VALUES ('delete-all')")
            self._database.execute("DELETE FROM passages")
            self._add(skills, _SKILLS)
        rows = [row for row in wording_rows(lineage, done) if row.step <= last]
        rows += _committed_records(objects, lineage.commits_after(done)) if has_records else []
        self._add(sorted(rows, key=attrgetter("step")))
        self._add_notes(done, last, progress)
        self._database.execute("DELETE FROM indexed")
        self._database.execute("INSERT INTO indexed VALUES (?, ?)", (last, subject))

    @contextmanager
    def also(self, rows: Iterable[Row]) -> Iterator[None]:
        """What is not committed, and these rows too, for one search."""
        last = self._lineage.last_committed
        self._database.execute("SAVEPOINT one_search")
        self._add([*wording_rows(self._lineage, last), *rows])
        self._add_notes(last, self._notes.step if self._notes else last, None)
        yield
        self._database.execute("ROLLBACK TO one_search")

    def scores(self, terms: list[str]) -> dict[int, float]:
        """BM25 of the passages that hold any of these terms."""
        query = (
            "SELECT rowid, -bm25(words, 1.0, 0.6) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?"
        )
        if not terms:
            return {}
        return dict(self._database.execute(query, (" OR ".join(terms), _MOST_MATCHES)))

    def passages(self) -> list[Passage]:
        notes = self._notes
        texts = notes.changes.texts(0, notes.changes.last_text(notes.step)) if notes else ()
        return [*self._passages("1"), *map(_in_a_note, texts)]

    def numbered(self, numbers: list[int]) -> list[Passage]:
        texts = (
            self._notes.changes.numbered_texts(each - _NOTES for each in numbers if each > _NOTES)
            if self._notes
            else []
        )
        own = self._passages("number IN (SELECT value FROM json_each(?))", json.dumps(numbers))
        return [*own, *map(_in_a_note, texts)]

    def _add(self, rows: Iterable[Row], after: int = 0) -> None:
        after = after or self._one("SELECT max(number) FROM passages WHERE number < ?", _SKILLS)
        numbered = list(enumerate(rows, after + 1))
        passages = (
            (at, row.owner, row.version, row.path, row.line, "" if row.version else row.text, row.date)
            for at, row in numbered
        )
        self._database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", passages)
        self._add_words((at, row.text, row.headings) for at, row in numbered)

    def _add_notes(self, after: int, last: int, progress: Progress | None) -> None:
        """The texts that were new in those steps. Both lineages number the commits alike."""
        if not self._notes or after == last:
            return
        changes = self._notes.changes
        first, end = changes.last_text(after), changes.last_text(last)
        for start in range(first, end, _BATCH):
            texts = changes.texts(start, stop := min(start + _BATCH, end))
            self._add_words((_NOTES + text.number, text.text, text.section + _day_of(text.path)) for text in texts)
            if progress:
                progress(stop - first, end - first)

    def _add_words(self, rows: Iterable[tuple[int, str, str]]) -> None:
        words = ((number, _indexable(text), _context(headings, text)) for number, text, headings in rows)
        self._database.executemany("INSERT INTO words (rowid, body, context) VALUES (?, ?, ?)", words)

    def _passages(self, condition: str, *values: object) -> list[Passage]:
        found = list(map(Passage._make, self._database.execute(f"SELECT * FROM passages WHERE {condition}", values)))
        texts = {each.number: each.text for each in self._lineage.numbered(passage.version for passage in found)}
        return [passage._replace(text=texts.get(passage.version, passage.text)) for passage in found]

    def _one(self, query: str, *values: object) -> int:
        row = self._database.execute(query, values).fetchone()
        return (row[0] or 0) if row else 0


def _in_a_note(text: Text) -> Passage:
    return Passage(_NOTES + text.number, "", 0, text.path, 0, text.text, "")


@cache
def _day_of(path: str) -> str:
    return f"{day_of_note(path) or ''}"


def _committed_records(objects: Objects, steps: dict[str, int]) -> list[Row]:
    root = objects.repository.root
    changes = blob_changes(objects.repository, [Commit(each, (), "", "", 0, "") for each in steps], [root.runs])
    edits = ((steps[commit], *each) for commit, change in changes.items() for each in change.items())
    records = [(step, path, blob) for step, path, blob in edits if blob and root.is_record(path)]
    read = objects.bulk_reader([blob for _, _, blob in records])
    return [row for step, path, blob in records for row in record_rows(step, path, read(blob, path))]


def wording_rows(lineage: Lineage, after: int) -> list[Row]:
    return [
        Row(each.step, each.belief, each.number, each.file, 0, each.text, "", each.section + _day_of(each.file))
        for each in lineage.wordings_after(after)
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
    whole = lenient_utf8(data).rstrip()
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


def terms_in(text: str, terms: list[str]) -> set[str]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE one {_TABLE}")
        database.execute("INSERT INTO one (rowid, body) VALUES (1, ?)", (_indexable(text),))
        return {term for term in terms if database.execute("SELECT 1 FROM one WHERE one MATCH ?", (term,)).fetchone()}


def _indexable(text: str) -> str:
    """The last character of a Chinese word is in no pair's first place, and could not be found by itself."""
    text = _with_parts_of_names(text)
    return text if text.isascii() else " ".join([for_an_index(text), *_LAST_OF_A_RUN.findall(text)])


def _with_parts_of_names(text: str) -> str:
    """After the text come the words inside its camelCase names: "use Fast Checkout", "HTTP Server"."""
    if not _HUMPED.search(text):
        return text
    return " ".join([text, *(_HUMP.sub(" ", name) for name in filter(_HUMPED.search, text.split()))])


def _context(headings: str, text: str) -> str:
    """What an entry is filed under, and its month by name, as a question would put it."""
    day = _ISO_DAY.search(text) or _ISO_DAY.search(headings)
    return _indexable_headings(headings) + (f" {_MONTHS[int(day[1]) - 1]}" if day else "")


_indexable_headings = lru_cache(maxsize=64)(_indexable)
