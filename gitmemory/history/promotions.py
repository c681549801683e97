"""Finding the note in which a belief began.

Only the notes written up to the belief's own first commit count, even for how rare a word is. So an answer never
changes, and is kept.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple

from gitmemory.base.cache import digest
from gitmemory.base.model import UNCOMMITTED
from gitmemory.history.database import Version
from gitmemory.history.lineage import Birth
from gitmemory.history.notes import NoteLineage
from gitmemory.matching import thresholds
from gitmemory.matching.promotion import share_in, weights
from gitmemory.matching.reading import read

_SCHEMA = (
    """CREATE VIRTUAL TABLE IF NOT EXISTS terms
        USING fts5(words, detail = none, columnsize = 0, tokenize = "ascii tokenchars '.,'")""",
    """CREATE TABLE IF NOT EXISTS promotions (
        step INTEGER, birth INTEGER, note INTEGER, evidence TEXT, PRIMARY KEY (step, birth))""",
    """CREATE TRIGGER IF NOT EXISTS cut_terms AFTER DELETE ON versions
        BEGIN DELETE FROM terms WHERE rowid = old.number; END""",
    """CREATE TRIGGER IF NOT EXISTS cut_promotions AFTER DELETE ON steps
        BEGIN DELETE FROM promotions WHERE step = old.step; END""",
)
_CANDIDATES = 30  # read in full, for each belief
_FOLLOWED = 2000  # of the entries that hold a word, the earliest; a word in more says little


class Promotion(NamedTuple):
    note: Version
    evidence: str  # empty where the words are the same


def promotions(notes: NoteLineage, births: Iterable[Birth]) -> dict[Birth, Promotion]:
    """The promotion of each belief that a note held in an earlier commit."""
    cache, found, index = notes.cache, {}, lru_cache(maxsize=1)(partial(_index, notes))
    for statement in _SCHEMA:
        cache.database.execute(statement)
    for birth in births:
        step, key = None if birth.commit == UNCOMMITTED else notes.step_of(birth.commit), digest(repr(birth))
        query = "SELECT note, evidence FROM promotions WHERE step = ? AND birth = ?"
        if not (known := cache.database.execute(query, (step, key)).fetchone()):
            index()
            known = _search(notes, birth, step)
            if step:
                cache.database.execute("INSERT INTO promotions VALUES (?, ?, ?, ?)", (step, key, *known))
        if known[0]:
            found[birth] = Promotion(notes.version(known[0]), known[1])
    return found


def _index(notes: NoteLineage) -> None:
    """Each new wording, with its heading."""
    database, done = notes.cache.database, notes.cache.one("SELECT rowid FROM terms ORDER BY rowid DESC LIMIT 1") or 0
    query = """SELECT new.number, new.words, new.section FROM versions new
        LEFT JOIN versions old ON old.number = new.previous WHERE new.number > ? AND new.text IS NOT old.text"""
    rows = [
        (number, " ".join([words, *sorted(read(_heading(section)).words)]))
        for number, words, section in database.execute(query, (done,))
    ]
    database.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", rows)


def _search(notes: NoteLineage, birth: Birth, step: int | None) -> tuple[int, str]:
    """The number of the note's version, or 0; and the evidence. `step` is None for a belief that is not committed."""
    cache, belief = notes.cache, read(birth.text)
    last = (
        cache.one(
            "SELECT max(number) FROM versions WHERE step = (SELECT max(step) FROM versions WHERE step <= ?)",
            step or notes.step,
        )
        or 0
    )
    query = "SELECT rowid FROM terms WHERE terms MATCH ? AND rowid <= ?"
    holders = {
        word: [row[0] for row in cache.database.execute(query, (f'"{word}"', last))] for word in sorted(belief.words)
    }
    weighed = weights(belief, {word: len(each) for word, each in holders.items()}, last)
    leads: dict[int, float] = defaultdict(float)
    for word, numbers in holders.items():
        for number in numbers[:_FOLLOWED]:
            leads[number] += weighed[word]
    nearest = cache.numbered(sorted(leads, key=lambda number: (-leads[number], number))[:_CANDIDATES])
    shares = {
        version: share_in(belief, weighed, version.text, _heading(version.section))
        for version in nearest
        if version.file != birth.file
    }
    least = max(thresholds.PROMOTED, max(shares.values(), default=0) - thresholds.AS_GOOD)
    note = min(
        (version for version, share in shares.items() if share >= least),
        key=lambda version: (version.step, -shares[version]),
        default=None,
    )
    if not note or not _is_earlier(notes, note, step):
        return 0, ""
    is_same = read(note.text).fingerprint == belief.fingerprint
    return note.number, "" if is_same else f"{shares[note]:.0%} of its wording was in the note"


def _is_earlier(notes: NoteLineage, note: Version, step: int | None) -> bool:
    """Whether the note came first. Its date is compared too, since a lower step may be on another branch."""
    written = notes.moment(note.step)
    if step is None:
        return written.commit != UNCOMMITTED
    return note.step < step and datetime.fromisoformat(written.date) <= datetime.fromisoformat(notes.moment(step).date)


def _heading(section: str) -> str:
    return section[:-1].rpartition("\n")[2]
