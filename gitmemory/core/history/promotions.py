"""Find the note in which a belief began.

An agent often writes something in a note first, and later copies it into its memory in other words. That is called a
promotion. Only the notes written up to the belief's first commit are considered, even for how rare a word is. So an
answer never changes, and can be cached.

The search runs on passages, which need no parsing. Only the few that hold enough of a belief are then read as entries.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import FirstWording
from gitmemory.core.history.note_changes import NoteText
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.history.note_passages import NotePassages
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.promotion import max_share_in, raw_share_in, share_of_belief_in, weigh_terms
from gitmemory.core.text.words import stem

_MAX_CANDIDATES = 12  # passages that are compared with each belief
_MAX_INDEX_HITS = 1500  # for one belief; its rarest words are looked up first


class Promotion(NamedTuple):
    note: Version  # the note's entry
    evidence: str  # why the link is likely; "" if the words are the same


def find_promotions(notes: NoteLineage, beliefs: Sequence[FirstWording]) -> dict[FirstWording, Promotion]:
    """Return the note entry that each belief was promoted from. Skip the beliefs that did not begin in a note."""
    search = NoteSearch(notes)
    promotions = {}
    newest_first = sorted(beliefs, key=search.last_step_for, reverse=True)  # so the index is extended only once
    for done_count, belief in enumerate(newest_first, start=1):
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
    pairs_by_belief = {belief: search.find_similar_cached(belief) for belief in beliefs}
    notes.get_versions(number for pairs in pairs_by_belief.values() for number, _ in pairs)  # faster than one by one
    return {
        belief: {notes.version(number): share for number, share in pairs} for belief, pairs in pairs_by_belief.items()
    }


def last_heading_of(section: str) -> str:
    """Return the innermost heading of a section in its stored form, where each heading ends with a line break."""
    return section[:-1].rpartition("\n")[2]


class NoteSearch:
    """Searches the notes' texts for the wording of beliefs."""

    def __init__(self, notes: NoteLineage) -> None:
        self._notes = notes
        self.passages = NotePassages(notes)
        self._last_passage_number = lru_cache(self.passages.last_number)

    def find_source_cached(self, belief: FirstWording) -> tuple[int, str]:
        """Return the version number of the note entry that the belief came from, or 0; and the evidence."""
        question = "source", belief
        number, evidence = self._notes.answer_once(belief.commit, question, lambda: self._find_source(belief))
        return number, evidence

    def find_similar_cached(self, belief: FirstWording) -> list[tuple[int, float]]:
        """Return the version number of each earlier note entry that contains enough of the belief, and its share."""
        question = "similar", belief
        pairs = self._notes.answer_once(belief.commit, question, lambda: self._find_similar(belief))
        return [(number, share) for number, share in pairs]

    def _find_similar(self, belief: FirstWording) -> list[tuple[int, float]]:
        min_share = thresholds.MIN_POSSIBLE_ORIGIN_SHARE
        return [
            (text.change_number, share)
            for text, share in self.score_candidates(belief, min_share).items()
            if share >= min_share and self.is_written_before(text, belief)
        ]

    def _find_source(self, belief: FirstWording) -> tuple[int, str]:
        shares = self.score_candidates(belief, thresholds.MIN_PROMOTION_SHARE)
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

    def score_candidates(self, belief: FirstWording, min_share: float) -> dict[NoteText, float]:
        """Return the note texts that are most like the belief, each with the share of the belief that it contains.

        Texts that cannot reach `min_share` may be left out.
        """
        analysis = analyze(belief.text)
        step = self.last_step_for(belief)
        last_number = self._last_passage_number(step)

        # For each of the belief's words, the numbers of the passages up to its commit that contain the word.
        numbers_by_word = {}
        for token in analysis.tokens:
            word = stem(token)
            if word in analysis.words:
                numbers = self.passages.numbers_with(token, step)
                numbers_by_word[word] = numbers[: bisect_right(numbers, last_number)]
        passage_counts = {word: len(numbers) for word, numbers in numbers_by_word.items()}
        weights = weigh_terms(analysis, passage_counts, total_entries=last_number)

        passages = self.passages.get(_pick_candidates(numbers_by_word, weights))
        promising = [
            passage for passage in passages if max_share_in(weights, passage.text, passage.heading) >= min_share
        ]
        shares = {}
        for text in self.passages.texts_in(promising):
            if text.path != belief.file:
                shares[text] = share_of_belief_in(analysis, weights, text.text, last_heading_of(text.section))

        # A belief may sum up several items of a nested list, so try the whole list too.
        changes = self._notes.changes
        for text in _best_item_of_each_list(shares, weights):
            written_with = changes.added_texts(changes.edit_of(text.change_number))
            whole_list = "\n".join(item.text for item in written_with if item.section == text.section)
            list_share = share_of_belief_in(analysis, weights, whole_list, last_heading_of(text.section))
            shares[text] = max(shares[text], list_share)
        return shares

    def last_step_for(self, belief: FirstWording) -> int:
        """Return the last step whose notes are searched for this belief."""
        return self._step_of(belief) or self._notes.last_committed_step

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


def _pick_candidates(numbers_by_word: Mapping[str, Sequence[int]], weights: Mapping[str, float]) -> list[int]:
    """Return the numbers of the passages that contain the greatest weight of a belief's words."""
    scores: dict[int, float] = defaultdict(float)
    hits_left = _MAX_INDEX_HITS
    rarest_first = sorted(numbers_by_word, key=lambda word: (len(numbers_by_word[word]), word))
    for word in rarest_first:
        numbers = numbers_by_word[word][:hits_left]
        for number in numbers:
            scores[number] += weights[word]
        hits_left -= len(numbers)
    return nlargest(_MAX_CANDIDATES, sorted(scores), key=scores.__getitem__)


def _best_item_of_each_list(shares: dict[NoteText, float], weights: Mapping[str, float]) -> list[NoteText]:
    """Return, for each nested list among these texts, the item with the greatest share."""

    def likeness(text: NoteText) -> tuple[float, float]:
        return shares[text], raw_share_in(weights, text.text)  # a share is 0 for too few shared terms

    best_by_list = {}
    for text in sorted(shares, key=likeness):  # a better item overwrites a worse one
        if BulletLabel.stored_prefix in text.section:
            best_by_list[text.step, text.path, text.section] = text
    return list(best_by_list.values())
