"""Finding the note in which a belief began.

Only the notes written up to the belief's own first commit count, even for how rare a word is. So an answer never
changes, and is kept.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from gitmemory.core.base.cache import digest
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Birth
from gitmemory.core.history.note_changes import Text
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.promotion import share_in, weights
from gitmemory.core.matching.reading import read
from gitmemory.core.text.words import for_an_index, stem

_SCHEMA = (
    """CREATE VIRTUAL TABLE IF NOT EXISTS terms
        USING fts5(words, content = '', detail = none, columnsize = 0, tokenize = 'porter ascii')""",
    "CREATE TABLE IF NOT EXISTS with_terms (step INTEGER, last INTEGER)",
    """CREATE TABLE IF NOT EXISTS promotions (
        step INTEGER, birth INTEGER, note INTEGER, evidence TEXT, PRIMARY KEY (step, birth)) WITHOUT ROWID""",
    """CREATE TRIGGER IF NOT EXISTS cut_promotions AFTER DELETE ON steps BEGIN
        DELETE FROM promotions WHERE step = old.step;
        DELETE FROM with_terms WHERE step >= old.step;
    END""",
)
_CANDIDATES = 12  # texts that are compared with each belief
_FOLLOWED = 1500  # holders of its words, the rarest words first


class Promotion(NamedTuple):
    note: Version
    evidence: str  # empty where the words are the same


def promotions(notes: NoteLineage, births: Sequence[Birth]) -> dict[Birth, Promotion]:
    """The promotion of each belief that a note held in an earlier commit."""
    cache, finder, found = notes.cache, _Finder(notes), {}
    for done, birth in enumerate(births, 1):
        step, key = finder.step_of(birth), digest(repr(birth))
        query = "SELECT note, evidence FROM promotions WHERE step = ? AND birth = ?"
        if not (known := cache.database.execute(query, (step, key)).fetchone()):
            known = finder.promotion(birth)
            if step:
                cache.database.execute("INSERT INTO promotions VALUES (?, ?, ?, ?)", (step, key, *known))
            if cache.is_time_to_save:
                cache.save_so_far()
        if known[0]:
            found[birth] = Promotion(notes.version(known[0]), known[1])
        if notes.progress:
            notes.progress(done, len(births))
    return found


def near_notes(notes: NoteLineage, birth: Birth) -> dict[Version, float]:
    """The earlier entries of the notes that hold some of a belief, each with its share."""
    finder = _Finder(notes)
    shares = finder.shares(birth).items()
    return {notes.version(text.change): share for text, share in shares if share and finder.is_earlier(text, birth)}


class _Finder:
    def __init__(self, notes: NoteLineage) -> None:
        self._notes, self._database = notes, notes.cache.database
        self._holders, self._last_text = lru_cache(maxsize=20_000)(self._texts_with), lru_cache(notes.changes.last_text)
        for statement in _SCHEMA:
            self._database.execute(statement)

    def step_of(self, birth: Birth) -> int | None:
        return None if birth.commit == UNCOMMITTED else self._notes.step_of(birth.commit)

    def promotion(self, birth: Birth) -> tuple[int, str]:
        """The number of the note's version, or 0; and the evidence."""
        shares = self.shares(birth)
        least = max(thresholds.PROMOTED, max(shares.values(), default=0) - thresholds.AS_GOOD)
        good = (text for text, share in shares.items() if share >= least)
        note = min(good, key=lambda text: (text.step, -shares[text]), default=None)
        if not note or not self.is_earlier(note, birth):
            return 0, ""
        is_same = read(note.text).fingerprint == read(birth.text).fingerprint
        return note.change, "" if is_same else f"{shares[note]:.0%} of its wording was in the note"

    def shares(self, birth: Birth) -> dict[Text, float]:
        self._index()
        belief, last = read(birth.text), self._last_text(self.step_of(birth) or self._notes.last_committed)
        holders = {word: self._holders(token) for token in belief.tokens if (word := stem(token)) in belief.words}
        counts = {word: bisect_right(numbers, last) for word, numbers in holders.items()}
        weighed, leads, left = weights(belief, counts, last), defaultdict[int, float](float), _FOLLOWED
        for word in sorted(counts, key=lambda word: (counts[word], word)):
            for number in holders[word][: min(counts[word], left)]:
                leads[number] += weighed[word]
            left -= min(counts[word], left)
        nearest = self._notes.changes.numbered_texts(nlargest(_CANDIDATES, sorted(leads), key=leads.__getitem__))
        others = (text for text in nearest if text.path != birth.file)
        shares = {text: share_in(belief, weighed, text.text, heading_of(text.section)) for text in others}
        for text in _best_of_each_list(shares):  # a belief may sum up several items of a nested list
            whole = "\n".join(item.text for item in self._notes.changes.written_with(text))
            shares[text] = max(shares[text], share_in(belief, weighed, whole, heading_of(text.section)))
        return shares

    def is_earlier(self, note: Text, birth: Birth) -> bool:
        """Its date is compared too, since a lower step may be on another branch."""
        if not (step := self.step_of(birth)):
            return True
        written, born = (datetime.fromisoformat(self._notes.moment(each).date) for each in (note.step, step))
        return note.step < step and written <= born

    def _texts_with(self, token: str) -> Sequence[int]:
        if "." in token or "," in token:  # the index has its parts, and cannot say if they stood together
            return ()
        rows = self._database.execute("SELECT rowid FROM terms WHERE terms MATCH ?", (f'"{token}"',))
        return array("I", (number for (number,) in rows))

    def _index(self) -> None:
        """Each committed text, with its heading. Nothing can be taken out, so after a cut it is made anew."""
        notes, database = self._notes, self._database
        step, done = database.execute("SELECT * FROM with_terms").fetchone() or (0, 0)
        if step < notes.last_committed:
            if not step:
                database.execute("INSERT INTO terms (terms) VALUES ('delete-all')")
            texts = notes.changes.texts(done, last := self._last_text(notes.last_committed))
            rows = ((text.number, for_an_index(f"{text.text} {heading_of(text.section)}")) for text in texts)
            database.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", rows)
            database.execute("DELETE FROM with_terms")
            database.execute("INSERT INTO with_terms VALUES (?, ?)", (notes.last_committed, last))


def _best_of_each_list(shares: dict[Text, float]) -> list[Text]:
    """Return, for each bullet label among these texts, the item with the greatest share."""
    best = {}
    for text in sorted(shares, key=shares.__getitem__):
        if BulletLabel.stored_prefix in text.section:
            best[text.step, text.path, text.section] = text
    return list(best.values())


def heading_of(section: str) -> str:
    return section[:-1].rpartition("\n")[2]
