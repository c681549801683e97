"""Find the note in which a belief began.

An agent often writes something in a note first, and later copies it into its memory in other words. That is called a
promotion. Only the notes written up to the belief's first commit are considered, even for how rare a word is. So an
answer never changes, and can be cached.
"""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from gitmemory.core.base.cache import hash_text
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import FirstWording
from gitmemory.core.history.note_changes import NoteText
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.promotion import share_of_belief_in, weigh_terms
from gitmemory.core.text.words import prepare_for_index, stem

_MAX_CANDIDATES = 12  # note texts that are compared with each belief
_MAX_INDEX_HITS = 1500  # for one belief; its rarest words are looked up first
_SCHEMA = (
    # A full-text index of the notes' texts. The rowid is the text's number.
    """CREATE VIRTUAL TABLE IF NOT EXISTS terms
        USING fts5(words, content = '', detail = none, columnsize = 0, tokenize = 'porter ascii')""",
    # One row, with the last step and the last text that are in the index.
    "CREATE TABLE IF NOT EXISTS index_progress (step INTEGER, last_text INTEGER)",
    # The answers so far. `note` is 0 for a belief that did not begin in a note.
    """CREATE TABLE IF NOT EXISTS promotions (
        step INTEGER, belief_hash INTEGER, note INTEGER, evidence TEXT, PRIMARY KEY (step, belief_hash))
        WITHOUT ROWID""",
    """CREATE TRIGGER IF NOT EXISTS delete_promotions AFTER DELETE ON steps BEGIN
        DELETE FROM promotions WHERE step = old.step;
        DELETE FROM index_progress WHERE step >= old.step;
    END""",
)


class Promotion(NamedTuple):
    note: Version  # the note's entry
    evidence: str  # why the link is likely; "" if the words are the same


def find_promotions(notes: NoteLineage, beliefs: Sequence[FirstWording]) -> dict[FirstWording, Promotion]:
    """Return the note entry that each belief was promoted from. Skip the beliefs that did not begin in a note."""
    search = NoteSearch(notes)
    promotions = {}
    for done_count, belief in enumerate(beliefs, start=1):
        version_number, evidence = search.find_source_cached(belief)
        if version_number:
            promotions[belief] = Promotion(notes.version(version_number), evidence)
        if notes.progress:
            notes.progress(done_count, len(beliefs))
    return promotions


def find_similar_notes(
    notes: NoteLineage, beliefs: Collection[FirstWording]
) -> dict[FirstWording, dict[Version, float]]:
    """Return, for each belief, the earlier note entries that contain enough of it, and the share that each contains."""
    search = NoteSearch(notes)
    similar_notes: dict[FirstWording, dict[Version, float]] = {belief: {} for belief in beliefs}
    for belief in beliefs:
        for text, share in search.score_candidates(belief).items():
            if share >= thresholds.MIN_POSSIBLE_ORIGIN_SHARE and search.is_written_before(text, belief):
                similar_notes[belief][notes.version(text.change_number)] = share
    return similar_notes


def last_heading_of(section: str) -> str:
    """Return the innermost heading of a section in its stored form, where each heading ends with a line break."""
    return section[:-1].rpartition("\n")[2]


class NoteSearch:
    """Searches the notes' texts for the wording of beliefs."""

    def __init__(self, notes: NoteLineage) -> None:
        self._notes = notes
        self._cache = notes.cache
        self._texts_containing = lru_cache(maxsize=20_000)(self._query_index)
        self._last_text_number = lru_cache(notes.changes.last_text_number)
        self._is_up_to_date = False
        for statement in _SCHEMA:
            self._cache.execute(statement)

    def find_source_cached(self, belief: FirstWording) -> tuple[int, str]:
        """Return the version number of the note entry that the belief came from, or 0; and the evidence."""
        step = self._step_of(belief)
        belief_hash = hash_text(repr(belief))
        query = "SELECT note, evidence FROM promotions WHERE step = ? AND belief_hash = ?"
        row: tuple[int, str] | None = self._cache.execute(query, step, belief_hash).fetchone()
        if row:
            return row

        version_number, evidence = self._find_source(belief)
        if step:
            statement = "INSERT INTO promotions VALUES (?, ?, ?, ?)"
            self._cache.execute(statement, step, belief_hash, version_number, evidence)
        if self._cache.is_time_to_save:
            self._cache.save_progress()
        return version_number, evidence

    def _find_source(self, belief: FirstWording) -> tuple[int, str]:
        shares = self.score_candidates(belief)
        best_share = max(shares.values(), default=0)
        min_share = max(thresholds.MIN_PROMOTION_SHARE, best_share - thresholds.EARLIER_NOTE_MARGIN)
        good_texts = [text for text, share in shares.items() if share >= min_share]
        if not good_texts:
            return 0, ""

        earliest = min(good_texts, key=lambda text: (text.step, -shares[text]))
        if not self.is_written_before(earliest, belief):
            return 0, ""
        if analyze(earliest.text).fingerprint == analyze(belief.text).fingerprint:
            return earliest.change_number, ""
        return earliest.change_number, f"{shares[earliest]:.0%} of its wording was in the note"

    def score_candidates(self, belief: FirstWording) -> dict[NoteText, float]:
        """Return the note texts that are most like the belief, each with the share of the belief that it contains."""
        self._update_index()
        analysis = analyze(belief.text)
        last_number = self._last_text_number(self._step_of(belief) or self._notes.last_committed_step)

        # For each of the belief's words, the numbers of the texts up to its commit that contain the word.
        numbers_by_word = {}
        for token in analysis.tokens:
            word = stem(token)
            if word in analysis.words:
                numbers = self._texts_containing(token)
                numbers_by_word[word] = numbers[: bisect_right(numbers, last_number)]
        text_counts = {word: len(numbers) for word, numbers in numbers_by_word.items()}
        weights = weigh_terms(analysis, text_counts, total_entries=last_number)

        shares = {}
        for text in self._notes.changes.get_texts(_pick_candidates(numbers_by_word, weights)):
            if text.path != belief.file:
                shares[text] = share_of_belief_in(analysis, weights, text.text, last_heading_of(text.section))

        # A belief may sum up several items of a nested list, so try the whole list too.
        for text in _best_item_of_each_list(shares):
            whole_list = "\n".join(item.text for item in self._notes.changes.texts_written_with(text))
            list_share = share_of_belief_in(analysis, weights, whole_list, last_heading_of(text.section))
            shares[text] = max(shares[text], list_share)
        return shares

    def numbers_of_texts_with(self, token: str) -> Sequence[int]:
        """Return the numbers of the committed texts that contain a word, in ascending order."""
        self._update_index()
        return self._texts_containing(token)

    def is_written_before(self, text: NoteText, belief: FirstWording) -> bool:
        belief_step = self._step_of(belief)
        if not belief_step:
            return True
        # Compare the dates too, since a lower step may be a later commit on another branch.
        text_date = datetime.fromisoformat(self._notes.moment(text.step).date)
        belief_date = datetime.fromisoformat(self._notes.moment(belief_step).date)
        return text.step < belief_step and text_date <= belief_date

    def _step_of(self, belief: FirstWording) -> int | None:
        if belief.commit == UNCOMMITTED:
            return None
        return self._notes.step_of(belief.commit)

    def _query_index(self, token: str) -> Sequence[int]:
        """Return the numbers of the texts that contain a word, in ascending order."""
        if "." in token or "," in token:
            return ()  # the index splits such a token, and does not record whether its parts were adjacent
        rows = self._cache.execute("SELECT rowid FROM terms WHERE terms MATCH ?", f'"{token}"')
        return array("I", (number for (number,) in rows))

    def _update_index(self) -> None:
        """Add each committed text that is not yet in the index, together with its heading."""
        if self._is_up_to_date:
            return
        self._is_up_to_date = True
        cache = self._cache
        last_step = self._notes.last_committed_step
        indexed_step, indexed_number = cache.execute("SELECT * FROM index_progress").fetchone() or (0, 0)
        if indexed_step >= last_step:
            return
        if not indexed_step:
            # Single rows cannot be deleted from this index, so it is rebuilt after the history was rewritten.
            cache.execute("INSERT INTO terms (terms) VALUES ('delete-all')")

        last_number = self._last_text_number(last_step)
        texts = self._notes.changes.iter_texts(indexed_number, last_number)
        rows = ((text.number, prepare_for_index(f"{text.text} {last_heading_of(text.section)}")) for text in texts)
        cache.connection.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", rows)
        cache.execute("DELETE FROM index_progress")
        cache.execute("INSERT INTO index_progress VALUES (?, ?)", last_step, last_number)


def _pick_candidates(numbers_by_word: Mapping[str, Sequence[int]], weights: Mapping[str, float]) -> list[int]:
    """Return the numbers of the texts that contain the greatest weight of a belief's words."""
    scores: dict[int, float] = defaultdict(float)
    hits_left = _MAX_INDEX_HITS
    rarest_first = sorted(numbers_by_word, key=lambda word: (len(numbers_by_word[word]), word))
    for word in rarest_first:
        numbers = numbers_by_word[word][:hits_left]
        for number in numbers:
            scores[number] += weights[word]
        hits_left -= len(numbers)
    return nlargest(_MAX_CANDIDATES, sorted(scores), key=scores.__getitem__)


def _best_item_of_each_list(shares: dict[NoteText, float]) -> list[NoteText]:
    """Return, for each nested list among these texts, the item with the greatest share."""
    best_by_list = {}
    for text in sorted(shares, key=shares.__getitem__):  # a better item overwrites a worse one
        if BulletLabel.stored_prefix in text.section:
            best_by_list[text.step, text.path, text.section] = text
    return list(best_by_list.values())
