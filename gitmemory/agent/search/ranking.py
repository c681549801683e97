"""The `search` command: turn a query into hits, best first, with at most one for each belief, run or skill.

A belief is a memory entry, followed through all its rewrites under one id, and a lineage is the history of all those
versions. The index scores passages, such as one version of an entry or one paragraph of a skill.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from gitmemory.agent.runs.records import list_record_paths
from gitmemory.agent.search.index import (
    Index,
    NewPassage,
    Passage,
    find_matching_terms,
    may_be_entry,
    parse_query,
    run_record_passages,
    split_into_paragraphs,
)
from gitmemory.core.base.cache import hash_text, retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.history.source import LineageSource
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.store.preconditions import require_readable_history
from gitmemory.core.store.skills import read_skills, skill_paths
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import split_into_words

if TYPE_CHECKING:
    from gitmemory.agent.search.semantic import SentenceModel

# An answer is often next to the words that were searched for, so a passage gets a share of its neighbours' scores.
# Each pair is (distance from the passage, share).
_NEIGHBOUR_SHARES = ((-2, 0.12), (-1, 0.25), (1, 0.25), (2, 0.12))

# A live belief that has every term is given this many times the best score on top of its own, so that it comes first.
_DIARY_HEAD_START = 1.0  # under a dated heading, where it may only be mentioned in passing
_STANDING_HEAD_START = 1.3

_BELIEF_BONUS = 0.2  # for an entry that is in the memory now, over notes, runs, skills and removed text
_LIVE_BONUS = 0.05  # for a hit that is still in its file
_MAX_RECENCY_BONUS = 0.03

# A scrap such as "or" or "Steps:" that matches only by its headings scores well for being short, but answers nothing.
_MAX_SCRAP_WORDS = 2
_SCRAP_WEIGHT = 0.5

# Keyword scores are scaled so that the best is 1, whereas a cosine similarity is rarely above 0.6.
_SIMILARITY_WEIGHT = 1.7
_MIN_SIMILARITY = 0.15

# The bonuses can reorder the hits, so more candidates are examined than the limit asks for.
_CANDIDATES_PER_HIT = 3
_EXTRA_CANDIDATES = 30


@dataclass(frozen=True)
class Hit:
    """One search result."""

    id: str
    path: str
    line: int | None  # None if the text is no longer in its file
    text: str
    date: str | None
    live: bool  # whether the text is still in its file
    score: float  # the best hit has 1
    kind: str  # "entry", "note", "run" or "skill"
    retracted: bool = False  # whether the entry was removed as false
    label: str = ""  # the line that introduces the entry's list, if there is one
    section: tuple[str, ...] = ()  # the headings above an entry or a note's line, outermost first
    superseded: bool = False  # whether the text is an older wording of an entry that is still there


@retry_on_cache_error
def search(store: Store, query: str, limit: int, semantic: bool, runs: int | None, path: str | None) -> list[Hit]:
    """Return the best hits. `runs` limits the search to the records of the last N runs, and `path` to one file."""
    if limit < 1 or (runs is not None and runs < 1):
        raise UsageError("the limit (--limit) and the number of runs (--runs) must be 1 or more")
    require_readable_history(store, store.current_snapshot, path)

    is_note = bool(path and store.layout.is_note(path))
    source = store.lineage_source(path=None if is_note else path)
    # A file outside the memory has a lineage of its own, and is searched without the notes.
    covers_whole_memory = set(store.layout.paths()) <= source.roles.keys()
    notes_source = store.notes_source() if covers_whole_memory else None

    skills = [
        (skill_path, store.current_snapshot.read(skill_path)) for skill_path in skill_paths(store.current_snapshot)
    ]
    notes_identity = notes_source.cache_key() if notes_source else None
    sources_digest = f"{hash_text(ascii((notes_identity, skills))):x}"

    model = None
    if semantic:
        from gitmemory.agent.search.semantic import SentenceModel

        model = SentenceModel(store)

    open_notes = notes_source.open_lineage() if notes_source else nullcontext()
    with open_notes as notes, source.open_lineage() as lineage:
        index = Index(lineage, notes)
        has_run_records = bool(list_record_paths(store.head, store.now))
        index.update(store.objects, has_run_records, sources_digest, _skill_passages(store), store.progress)
        return _Search(store, source, lineage, notes, runs, path).find_hits(index, query, limit, model)


class _Search:
    """One search, with its filters and the open lineages of the memory and the notes."""

    def __init__(
        self,
        store: Store,
        source: LineageSource,
        lineage: Lineage,
        notes: NoteLineage | None,
        only_last_runs: int | None,
        only_path: str | None,
    ) -> None:
        self._store = store
        self._roles = source.roles  # the files that `lineage` covers
        self._lineage = lineage
        self._notes = notes
        self._only_last_runs = only_last_runs
        self._only_path = only_path

        self._run_records = list_record_paths(store.current_snapshot, store.now)  # oldest first
        self._unsearched_paths = store.layout.unsearched_paths()
        self._lines_by_path: dict[str, dict[str, int]] = {}

    def find_hits(self, index: Index, query: str, limit: int, model: SentenceModel | None) -> list[Hit]:
        terms = parse_query(query)
        with index.including_uncommitted(self._uncommitted_run_passages()):
            scores = index.keyword_scores(terms)
            baseline = 0.0
            if model and query.strip():
                scores, baseline = _add_similarity(scores, index.all_passages(), query, model)
            scores = _add_neighbour_credit(scores, baseline)

            # Live beliefs are picked by themselves, so that no number of other matches can crowd them out.
            belief_scores = _score_as_beliefs(scores, index.entries_with_all_terms(terms))
            beliefs = _pick_candidates(index, belief_scores, partial(self._resolve_live_belief, terms), limit)
            hits = [self._make_hit(passage, terms, belief_scores[passage.number]) for passage in beliefs]

            belief_ids = {hit.id for hit in hits}
            for passage in _pick_candidates(index, scores, self._resolve, limit):
                if passage.hit_id not in belief_ids:
                    hits.append(self._make_hit(passage, terms, scores[passage.number]))
        return [self._with_line_number(hit) for hit in _apply_bonuses_and_sort(hits)[:limit]]

    def _uncommitted_run_passages(self) -> Iterator[NewPassage]:
        committed = list_record_paths(self._store.head, self._store.now)
        for path in sorted(set(self._run_records) - set(committed)):
            yield from run_record_passages(self._lineage.step, path, self._store.current_snapshot.read(path) or b"")

    def _resolve(self, passage: Passage) -> Passage | None:
        """Return the passage with its id filled in, or None if the filters exclude it."""
        if passage.hit_id:
            is_included = self._is_in_scope(passage.path) and not _is_merged_duplicate(self._lineage, passage)
            return passage if is_included else None

        # The text of a note is indexed once, though it may have been in several notes. Use the latest of those.
        if not self._notes or self._only_last_runs:
            return None
        version = self._notes.latest_version_with_text(passage.text, self._only_path)
        if not version:
            return None
        return passage._replace(hit_id=version.belief_id, version=version.number, path=version.file)

    def _resolve_live_belief(self, terms: list[str], passage: Passage) -> Passage | None:
        """Return the passage if it is a belief that is in the memory now, and has not since lost any of the terms."""
        current = self._lineage.live_version(passage.hit_id) if passage.version else None
        if not current or not self._is_in_scope(passage.path) or _has_lost_terms(passage.text, current.text, terms):
            return None
        return passage

    def _is_in_scope(self, path: str) -> bool:
        if self._only_last_runs:
            return path in self._run_records[-self._only_last_runs :]
        if self._only_path:
            return path == self._only_path
        return path not in self._unsearched_paths

    def _notes_covering(self, path: str) -> NoteLineage | None:
        """Return the lineage of the notes, unless the file is in the main lineage."""
        return None if path in self._roles else self._notes

    def _make_hit(self, passage: Passage, terms: list[str], score: float) -> Hit:
        if not passage.version:
            return _make_run_or_skill_hit(passage, self._run_records, score)
        lineage = self._notes_covering(passage.path) or self._lineage
        return _make_entry_hit(lineage, passage, terms, score)

    def _with_line_number(self, hit: Hit) -> Hit:
        """Fill in the line of an entry that is still in its file. This parses the file, so it is left until last."""
        if not hit.live or hit.line:
            return hit

        notes = self._notes_covering(hit.path)
        if notes:
            current_version = notes.live_version(hit.id)
            if current_version:
                return replace(hit, line=notes.line_of(current_version))

        if hit.path not in self._lines_by_path:
            document = self._store.read(hit.path, self._roles[hit.path])
            entries = self._lineage.entries_with_versions(hit.path, document)
            self._lines_by_path[hit.path] = {version.belief_id: entry.line for entry, version in entries}
        return replace(hit, line=self._lines_by_path[hit.path].get(hit.id))


def _skill_passages(store: Store) -> Iterator[NewPassage]:
    for skill, body in read_skills(store.current_snapshot):
        summary = NewPassage(
            step=0,
            hit_id=skill.name,
            version=0,
            path=skill.path,
            line=1,
            text=f"{skill.name}: {skill.description}",
            date="",
            headings="skill",
        )
        yield summary
        for line, text in split_into_paragraphs(store.current_snapshot.read(skill.path) or b"", body):
            yield summary._replace(line=line, text=text, headings=skill.name)


def _is_merged_duplicate(lineage: Lineage, passage: Passage) -> bool:
    """Return whether the passage's belief was merged into one with the same text. Only that one should be listed."""
    if not passage.version or lineage.live_version(passage.hit_id):
        return False

    last_version = lineage.versions_of(passage.hit_id)[-1]
    if last_version.event != "merged":
        return False
    text = lineage.version(passage.version).text
    return any(version.text == text for version in lineage.versions_of(last_version.related_id))


def _add_similarity(
    keyword_scores: dict[int, float], passages: list[Passage], query: str, model: SentenceModel
) -> tuple[dict[int, float], float]:
    """Combine the keyword scores with each passage's similarity in meaning to the query.

    Return the scores of the relevant passages, and the median score, which is what an unrelated passage gets.
    """
    best_keyword_score = max(keyword_scores.values(), default=1) or 1
    similarities = model.similarities(query, [passage.text for passage in passages])

    all_scores = []
    relevant_scores = {}
    for passage, similarity in zip(passages, similarities, strict=True):
        score = keyword_scores.get(passage.number, 0) / best_keyword_score + _SIMILARITY_WEIGHT * max(0, similarity)
        all_scores.append(score)
        if similarity > _MIN_SIMILARITY or passage.number in keyword_scores:
            relevant_scores[passage.number] = score

    median = sorted(all_scores)[len(all_scores) // 2] if all_scores else 0
    return relevant_scores, median


def _add_neighbour_credit(scores: dict[int, float], baseline: float) -> dict[int, float]:
    """Raise each score by a share of what the neighbouring passages score above `baseline`."""
    best_score = max(scores.values(), default=1) or 1
    new_scores = {}
    for number, score in scores.items():
        credit = sum(share * max(0, scores.get(number + offset, 0) - baseline) for offset, share in _NEIGHBOUR_SHARES)
        damping = (1 - score / best_score) ** 0.5  # the nearer a score is to the best, the less credit it gets
        new_scores[number] = score + credit * damping
    return new_scores


def _score_as_beliefs(scores: dict[int, float], complete_matches: dict[int, str]) -> dict[int, float]:
    """Return the scores that the entries get if they are live.

    `complete_matches` has the entries with every term, each with the date in its headings, if there is one.
    """
    best_score = max(scores.values(), default=0)
    belief_scores = {}
    for number, score in scores.items():
        if not may_be_entry(number):
            continue
        head_start = 0.0
        if number in complete_matches:
            head_start = _DIARY_HEAD_START if complete_matches[number] else _STANDING_HEAD_START
        belief_scores[number] = (score + head_start * best_score) * (1 + _BELIEF_BONUS)
    return belief_scores


def _pick_candidates(
    index: Index, scores: dict[int, float], resolve: Callable[[Passage], Passage | None], limit: int
) -> list[Passage]:
    """Return the best passage of each belief, run and skill that could end up among the first `limit` hits."""
    max_candidates = _CANDIDATES_PER_HIT * limit + _EXTRA_CANDIDATES
    ranked_numbers = sorted(scores, key=lambda number: (-scores[number], -number))

    best_by_id: dict[str, Passage] = {}
    min_score = 0.0
    for start in range(0, len(ranked_numbers), max_candidates):
        batch = ranked_numbers[start : start + max_candidates]
        passages = index.passages_by_number(batch)
        for number in batch:
            if len(best_by_id) == max_candidates or scores[number] < min_score:
                return list(best_by_id.values())

            passage = resolve(passages[number])
            if not passage or passage.hit_id in best_by_id:
                continue
            best_by_id[passage.hit_id] = passage
            if len(best_by_id) == limit:  # from here on, a passage needs the bonuses to overtake this one
                min_score = scores[number] / (1 + _LIVE_BONUS + _MAX_RECENCY_BONUS)
    return list(best_by_id.values())


def _make_entry_hit(lineage: Lineage, passage: Passage, terms: list[str], score: float) -> Hit:
    """Return a hit with the belief's latest text, unless only the earlier text has some of the search terms."""
    matched = lineage.version(passage.version)
    current = lineage.live_version(matched.belief_id)
    latest = current or lineage.versions_of(matched.belief_id)[-1]

    shown = matched if _has_lost_terms(matched.text, latest.text, terms) else latest
    is_scrap = len(split_into_words(shown.text)) <= _MAX_SCRAP_WORDS
    if is_scrap and not find_matching_terms(shown.as_entry.labelled_text, terms):
        score *= _SCRAP_WEIGHT
    return Hit(
        id=shown.belief_id,
        path=shown.file,
        line=None,
        text=shown.text,
        date=_date_of_entry(lineage, shown),
        live=shown == current,
        score=score,
        kind="note" if isinstance(lineage, NoteLineage) else "entry",
        retracted=latest.event == "retracted",
        label=shown.label,
        section=without_labels(shown.headings),
        superseded=current is not None and shown != current,
    )


def _has_lost_terms(old_text: str, new_text: str, terms: list[str]) -> bool:
    if old_text == new_text:
        return False
    return bool(find_matching_terms(old_text, terms) - find_matching_terms(new_text, terms))


def _date_of_entry(lineage: Lineage, version: Version) -> str:
    """Return the date written in the entry, or else in its note's file name, or else the date when it was committed."""
    commit_day = date.fromisoformat(lineage.moment(version.step).date[:10])
    day = marks_of(version.text, version.headings).day(commit_day)
    if not day and isinstance(lineage, NoteLineage):
        day = day_of_note(version.file)
    return str(day) if day else lineage.moment(version.since_step).date[:10]


def _make_run_or_skill_hit(passage: Passage, current_run_records: list[str], score: float) -> Hit:
    is_skill = is_skill_file(passage.path)
    is_live = is_skill or passage.path in current_run_records
    return Hit(
        id=passage.hit_id,
        path=passage.path,
        line=passage.line if is_live else None,
        text=passage.text,
        date=passage.date or None,
        live=is_live,
        score=score,
        kind="skill" if is_skill else "run",
    )


def _apply_bonuses_and_sort(hits: list[Hit]) -> list[Hit]:
    """Let live and newer hits win near ties, scale the scores so that the best is 1, and sort best first."""
    days = sorted({hit.date or "" for hit in hits})
    day_ranks = {day: rank for rank, day in enumerate(days)}

    scores = []
    for hit in hits:
        live_bonus = _LIVE_BONUS if hit.live else 0
        recency_bonus = _MAX_RECENCY_BONUS * day_ranks[hit.date or ""] / len(days)
        scores.append(hit.score * (1 + live_bonus + recency_bonus))

    best_score = max(scores, default=1) or 1
    scaled_hits = [replace(hit, score=round(score / best_score, 4)) for hit, score in zip(hits, scores, strict=True)]
    return sorted(scaled_hits, key=lambda hit: -hit.score)
