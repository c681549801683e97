"""The full-text index behind `search`, built on SQLite's FTS5.

The index is stored in the same cache as the lineage, which is the history of every memory entry. The lineage numbers
the commits in order, and calls those numbers "steps". Notes have a lineage of their own, with the same steps.

The index is "contentless": it does not keep a second copy of each entry and note. Rows cannot be deleted from such an
index, so it is rebuilt whenever indexed commits leave the history, for example after a rebase.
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
from gitmemory.core.git.commits import Commit, read_blob_changes
from gitmemory.core.git.objects import Objects
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.note_changes import NoteText
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.labels import decode_section
from gitmemory.core.text.dates import find_written_date
from gitmemory.core.text.decoding import decode_utf8_leniently
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import STOP_WORDS, UNSPACED_SCRIPTS, prepare_for_index, split_into_words

_FTS_OPTIONS = "USING fts5(body, context, content = '', tokenize = 'porter unicode61 remove_diacritics 2')"
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, hit_id TEXT, version INTEGER, path TEXT, line INTEGER, text TEXT, date TEXT)""",
    "CREATE TABLE IF NOT EXISTS indexed (step INTEGER, digest TEXT)",  # one row, which says how far the index goes
    f"CREATE VIRTUAL TABLE IF NOT EXISTS words {_FTS_OPTIONS}",
)
# The lineage runs this for each step that it forgets. It forces a rebuild if that step was indexed.
_ON_STEP_DELETED = "DELETE FROM indexed WHERE step >= old.step;"
# A match in the text has a weight of 1.0, and a match in its headings has 0.6.
_BM25_QUERY = "SELECT rowid, -bm25(words, 1.0, 0.6) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT ?"
_ALL_TERMS_QUERY = """
    SELECT number, date FROM passages WHERE version AND number IN (SELECT rowid FROM words WHERE words MATCH ?)"""

# Entries and run records are numbered from 1. Skills and notes each have their own range of numbers.
_SKILL_NUMBER_OFFSET = 2**26
_NOTE_NUMBER_OFFSET = 2**27  # notes have no rows in the `passages` table

_NOTES_PER_BATCH = 2000  # progress is reported after each batch
_MAX_PASSAGE_CHARS = 600  # about the longest that an entry may be, so that whole files and entries are scored alike
_MAX_MATCHES = 5000
_MAX_QUERY_WORDS = 200
_MONTH_NAMES = [f"{date(2000, month, 1):%B}" for month in range(1, 13)]

# "2026-03-02". A match starts at the first hyphen, since that is many times faster to search for than a digit.
_ISO_DATE = re.compile(r"-(?<=(?P<year>\d{4})-)(?P<month>0[1-9]|1[0-2])-\d\d")
# The position between two words of a camelCase name: "use|Fast", "HTTP|Server"
_CAMEL_CASE_BOUNDARY = re.compile(r"(?=[A-Z])(?:(?<=[a-z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2}))")
# This finds the same places, but starts with a letter, which makes it much faster to search for.
_HAS_CAMEL_CASE = re.compile(r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z\d].)[a-z]{2})")
# A stretch of a script that has no spaces between words, such as Chinese: "价格" in "价格 100"
_UNSPACED_TEXT = regex(f"[{UNSPACED_SCRIPTS}]+")


class Passage(NamedTuple):
    """The unit that is searched: one version of an entry, or one paragraph of a run record or a skill.

    A passage from a note comes out of the index with no `hit_id` and no `version`. The search looks those up later.
    """

    number: int  # its row id in the index
    hit_id: str  # the id of the entry, run or skill that it belongs to
    version: int  # the number of the entry's version in the lineage, or 0 for a run or a skill
    path: str
    line: int
    text: str
    date: str  # the day of a run, or the date in a heading above an entry; otherwise ""


class NewPassage(NamedTuple):
    """A passage that has not been added to the index yet."""

    step: int  # of the commit that wrote it
    hit_id: str
    version: int
    path: str
    line: int
    text: str
    date: str
    headings: str  # searched too, but with a lower weight


class Index:
    """The search index up to the lineage's commit. Later commits are kept out, as they would change the scores."""

    def __init__(self, lineage: Lineage, notes: NoteLineage | None) -> None:
        self._lineage = lineage
        self._notes = notes
        self._database = lineage.add_tables(_SCHEMA, _ON_STEP_DELETED)

    def update(
        self,
        objects: Objects,
        has_run_records: bool,
        sources_digest: str,
        skills: Iterable[NewPassage],
        progress: Progress | None,
    ) -> None:
        """Index everything that was committed since the last update, numbered in the order in which it was written.

        `sources_digest` identifies the skills and the set of note files. If it has changed, the index is rebuilt.
        """
        last_step = self._lineage.last_committed_step
        saved = self._database.execute("SELECT step FROM indexed WHERE digest = ?", (sources_digest,)).fetchone()
        if saved:
            indexed_step = saved[0]
            if indexed_step == last_step:
                return
        else:
            indexed_step = 0
            self._database.execute("INSERT INTO words (words) VALUES ('delete-all')")
            self._database.execute("DELETE FROM passages")
            self._add_passages(skills, first_number=_SKILL_NUMBER_OFFSET + 1)

        passages = [passage for passage in _entry_passages(self._lineage, indexed_step) if passage.step <= last_step]
        if has_run_records:
            passages += _committed_run_passages(objects, self._lineage.commits_after(indexed_step))
        self._add_passages(sorted(passages, key=attrgetter("step")), self._next_number())
        self._add_notes(indexed_step, last_step, progress)

        self._database.execute("DELETE FROM indexed")
        self._database.execute("INSERT INTO indexed VALUES (?, ?)", (last_step, sources_digest))

    @contextmanager
    def including_uncommitted(self, extra_passages: Iterable[NewPassage]) -> Iterator[None]:
        """Temporarily add the uncommitted entries and notes, and these passages, to the index."""
        last_step = self._lineage.last_committed_step
        self._database.execute("SAVEPOINT one_search")
        self._add_passages([*_entry_passages(self._lineage, last_step), *extra_passages], self._next_number())
        if self._notes:
            self._add_notes(last_step, self._notes.step, progress=None)
        yield
        self._database.execute("ROLLBACK TO one_search")

    def keyword_scores(self, terms: list[str]) -> dict[int, float]:
        """Return the BM25 score of each passage that contains any of the terms, by passage number."""
        if not terms:
            return {}
        return dict(self._database.execute(_BM25_QUERY, (" OR ".join(terms), _MAX_MATCHES)))

    def entries_with_all_terms(self, terms: list[str]) -> dict[int, str]:
        """Return the entries that have every term in their text or headings: each passage's number, and its `date`."""
        if not terms:
            return {}
        return dict(self._database.execute(_ALL_TERMS_QUERY, (" AND ".join(terms),)))

    def all_passages(self) -> list[Passage]:
        passages = self._select_passages("1")
        if self._notes:
            changes = self._notes.changes
            passages += [
                _note_passage(text) for text in changes.iter_texts(0, changes.last_text_number(self._notes.step))
            ]
        return passages

    def passages_by_number(self, numbers: list[int]) -> dict[int, Passage]:
        passages = self._select_passages("number IN (SELECT value FROM json_each(?))", json.dumps(numbers))
        if self._notes:
            note_numbers = [number - _NOTE_NUMBER_OFFSET for number in numbers if number > _NOTE_NUMBER_OFFSET]
            passages += [_note_passage(text) for text in self._notes.changes.get_texts(note_numbers)]
        return {passage.number: passage for passage in passages}

    def _next_number(self) -> int:
        """Return the next free number for a passage of an entry or a run record."""
        query = "SELECT max(number) FROM passages WHERE number < ?"
        (last_number,) = self._database.execute(query, (_SKILL_NUMBER_OFFSET,)).fetchone()
        return int(last_number or 0) + 1

    def _add_passages(self, passages: Iterable[NewPassage], first_number: int) -> None:
        numbered = list(enumerate(passages, first_number))
        rows = []
        for number, passage in numbered:
            text = "" if passage.version else passage.text  # the lineage already stores the text of each version
            rows.append((number, passage.hit_id, passage.version, passage.path, passage.line, text, passage.date))

        self._database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._add_words((number, passage.text, passage.headings) for number, passage in numbered)

    def _add_notes(self, after_step: int, last_step: int, progress: Progress | None) -> None:
        """Index the texts that first appeared in the notes after `after_step`, up to and including `last_step`."""
        if not self._notes or after_step == last_step:
            return

        changes = self._notes.changes
        start = changes.last_text_number(after_step)
        end = changes.last_text_number(last_step)
        for batch_start in range(start, end, _NOTES_PER_BATCH):
            batch_end = min(batch_start + _NOTES_PER_BATCH, end)
            self._add_words(
                (_NOTE_NUMBER_OFFSET + text.number, text.text, text.section + _date_in_path(text.path))
                for text in changes.iter_texts(batch_start, batch_end)
            )
            if progress:
                progress(batch_end - start, end - start)

    def _add_words(self, passages: Iterable[tuple[int, str, str]]) -> None:
        """Add (number, text, headings) tuples to the full-text table."""
        rows = ((number, _prepare_text(text), _prepare_context(headings, text)) for number, text, headings in passages)
        self._database.executemany("INSERT INTO words (rowid, body, context) VALUES (?, ?, ?)", rows)

    def _select_passages(self, condition: str, *parameters: object) -> list[Passage]:
        """Return the passages that match an SQL condition, with the text of each entry filled in from the lineage."""
        rows = self._database.execute(f"SELECT * FROM passages WHERE {condition}", parameters)
        passages = [Passage._make(row) for row in rows]

        versions = self._lineage.get_versions(passage.version for passage in passages)
        entry_texts = {version.number: version.text for version in versions}
        return [passage._replace(text=entry_texts.get(passage.version, passage.text)) for passage in passages]


def may_be_entry(number: int) -> bool:
    """Return whether a passage's number is in the range of the entries and run records, and is no skill's or note's."""
    return number < _SKILL_NUMBER_OFFSET


def _note_passage(text: NoteText) -> Passage:
    number = _NOTE_NUMBER_OFFSET + text.number
    return Passage(number, hit_id="", version=0, path=text.path, line=0, text=text.text, date="")


@cache
def _date_in_path(path: str) -> str:
    """Return "2026-03-02" for a daily note such as "memory/2026-03-02.md", and "" for any other file."""
    return str(day_of_note(path) or "")


@lru_cache(maxsize=64)
def _date_in_headings(section: str) -> str:
    """Return the first date in an encoded section, as it is written, or "" if there is none."""
    mentions = (find_written_date(title) for title in decode_section(section))
    return next((mention.text for mention in mentions if mention), "")


def _entry_passages(lineage: Lineage, after_step: int) -> list[NewPassage]:
    """Return a passage for each new or reworded entry after this step."""
    return [
        NewPassage(
            step=version.step,
            hit_id=version.belief,
            version=version.number,
            path=version.file,
            line=0,
            text=version.text,
            date=_date_in_headings(version.section),
            headings=version.section + _date_in_path(version.file),
        )
        for version in lineage.new_texts_after(after_step)
    ]


def _committed_run_passages(objects: Objects, step_by_commit: dict[str, int]) -> list[NewPassage]:
    """Return the passages of the run records that these commits wrote."""
    root = objects.repository.root
    commits = [Commit(commit_id, (), "", "", 0, "") for commit_id in step_by_commit]  # only the ids are needed

    records = []
    for commit_id, blob_by_path in read_blob_changes(objects.repository, commits, [root.runs_folder]).items():
        for path, blob in blob_by_path.items():
            if blob and root.is_run_record(path):
                records.append((step_by_commit[commit_id], path, blob))

    read_blob = objects.bulk_reader([blob for _step, _path, blob in records])
    passages = []
    for step, path, blob in records:
        passages += run_record_passages(step, path, read_blob(blob, path))
    return passages


def run_record_passages(step: int, path: str, data: bytes) -> list[NewPassage]:
    record = RunRecord.parse(data)
    run_id = posixpath.basename(path).removesuffix(".md")
    day = record.started[:10]
    return [
        NewPassage(step, run_id, version=0, path=path, line=line, text=text, date=day, headings=record.schedule)
        for line, text in split_into_paragraphs(data, record.body)
    ]


def split_into_paragraphs(file_data: bytes, body: str) -> list[tuple[int, str]]:
    """Split a file's body, which is the part after its front matter, into short paragraphs with secrets masked.

    Return the line number in the file and the text of each paragraph. "## " headings are left out.
    """
    file_text = decode_utf8_leniently(file_data).rstrip()
    first_body_line = file_text.count("\n") - body.count("\n") + 1

    paragraphs: list[tuple[int, str]] = []
    in_paragraph = False
    for number, line in enumerate(redact(body).split("\n"), first_body_line):
        text = "" if line.startswith("## ") else line.lstrip("> ").strip()
        if not text:
            in_paragraph = False
            continue

        if in_paragraph:
            start, text_so_far = paragraphs[-1]
            if len(text_so_far) + len(text) < _MAX_PASSAGE_CHARS:
                paragraphs[-1] = (start, f"{text_so_far} {text}")
                continue
        paragraphs.append((number, text))
        in_paragraph = True
    return paragraphs


def parse_query(query: str) -> list[str]:
    """Turn any text into quoted FTS5 search terms. Stop words are dropped, unless there are no other words."""
    words = list(dict.fromkeys(split_into_words(query)))[:_MAX_QUERY_WORDS]
    words = [word for word in words if word not in STOP_WORDS] or words

    # Search for a date as one phrase, not as three numbers.
    iso_dates = [match["year"] + match[0] for match in _ISO_DATE.finditer(query)]
    date_parts = {part for iso_date in iso_dates for part in iso_date.split("-")}
    words = [word for word in words if word not in date_parts] + iso_dates

    # A name's parts count only side by side: "OpenCode" finds "open code", but not "open the shop".
    parts_by_name = {name.lower(): _CAMEL_CASE_BOUNDARY.sub(" ", name) for name in re.findall(r"[A-Za-z\d]+", query)}
    terms = []
    for word in words:
        parts = parts_by_name.get(word, "")
        terms.append(f'("{word}" OR "{parts}")' if " " in parts else _quote_term(word))
    return terms


def _quote_term(word: str) -> str:
    """Quote a word for FTS5. Chinese is indexed in pairs of characters, so a single one becomes a prefix search."""
    if len(word) == 1 and _UNSPACED_TEXT.match(word):
        return f'"{word}"*'
    return f'"{word}"'


def find_matching_terms(text: str, terms: list[str]) -> set[str]:
    """Return the search terms that this text matches, by the same rules as the index."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE sample {_FTS_OPTIONS}")
        database.execute("INSERT INTO sample (rowid, body) VALUES (1, ?)", (_prepare_text(text),))
        query = "SELECT 1 FROM sample WHERE sample MATCH ?"
        return {term for term in terms if database.execute(query, (term,)).fetchone()}


def _prepare_text(text: str) -> str:
    """Return the text in the form in which it is indexed."""
    text = _append_camel_case_parts(text)
    if text.isascii():
        return text
    # Chinese is indexed in overlapping pairs of characters. The last character of a phrase starts no pair, so a prefix
    # search would miss it unless it is added by itself.
    last_characters = [phrase[-1] for phrase in _UNSPACED_TEXT.findall(text)]
    return " ".join([prepare_for_index(text), *last_characters])


# Many consecutive entries have the same headings.
_prepare_headings = lru_cache(maxsize=1024)(_prepare_text)


def _append_camel_case_parts(text: str) -> str:
    """Append the words inside each camelCase name, so that "fast" finds "useFastCheckout"."""
    if not _HAS_CAMEL_CASE.search(text):
        return text
    split_names = [_CAMEL_CASE_BOUNDARY.sub(" ", word) for word in text.split() if _HAS_CAMEL_CASE.search(word)]
    return " ".join([text, *split_names])


def _prepare_context(headings: str, text: str) -> str:
    """Return an entry's headings and the name of its month, so that "March" finds an entry dated 2026-03-02."""
    context = _prepare_headings(headings)
    iso_date = _ISO_DATE.search(text) or _ISO_DATE.search(headings)
    if not iso_date:
        return context
    return f"{context} {_MONTH_NAMES[int(iso_date['month']) - 1]}"
