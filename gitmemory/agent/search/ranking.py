"""From a query to hits: one for each belief, run or skill, best first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from gitmemory.agent.runs.records import record_paths
from gitmemory.agent.search.index import Index, Passage, Row, page_rows, record_rows, terms_in, terms_of
from gitmemory.core.base.cache import digest, retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.store.finding import require_history
from gitmemory.core.store.skills import skill_paths, skills_in
from gitmemory.core.store.store import Store

_NEIGHBOURS = ((-2, 0.12), (-1, 0.25), (1, 0.25), (2, 0.12))  # an answer is often beside the words that were asked for
_LIVE_BONUS, _RECENT_BONUS = 0.05, 0.03
_MEANING_WEIGHT = 1.7  # of a cosine, which seldom passes 0.6, against the best keyword score
_LEAST_LIKENESS = 0.15


@dataclass(frozen=True)
class Hit:
    """`line` is None for an entry that is no longer in its file. `kind` is entry, note, run or skill."""

    id: str
    path: str
    line: int | None
    text: str
    date: str | None
    live: bool
    score: float
    kind: str
    retracted: bool = False  # it was taken out as false
    label: str = ""  # the words that introduce its list


@retry_on_cache_error
def search(store: Store, query: str, limit: int, semantic: bool, runs: int | None, path: str | None) -> list[Hit]:
    if limit < 1 or (runs is not None and runs < 1):
        raise UsageError("a limit and a number of runs must be 1 or more")
    require_history(store, store.current, path)
    is_of_note = bool(path and store.layout.is_note(path))
    source, terms = store.source(path=None if is_of_note else path), terms_of(query)
    notes = store.notes() if {*store.layout.paths()} <= source.roles.keys() else None
    records = record_paths(store.current, store.now)
    unsearched = store.layout.unsearched()
    skills = [(file, store.current.read(file)) for file in skill_paths(store.current)]
    subject, likeness = f"{digest(ascii((notes and notes.subject(), skills))):x}", None
    if semantic:
        from gitmemory.agent.search.meaning import Meaning

        likeness = Meaning(store).likeness

    def is_wanted(file: str) -> bool:
        if runs:
            return file in records[-runs:]
        return file == path if path else file not in unsearched

    def hits_in(lineage: Lineage, noted: NoteLineage | None) -> list[Hit]:
        def resolved(passage: Passage) -> Passage | None:
            """A note's words may have stood in several notes."""
            if passage.owner:
                return passage if is_wanted(passage.path) and not _is_twin(lineage, passage) else None
            version = noted.last_with(passage.text, path) if noted and not runs else None
            return (
                passage._replace(owner=version.belief, version=version.number, path=version.file) if version else None
            )

        def holder(file: str) -> Lineage:
            return lineage if file in source.roles or not noted else noted

        @cache
        def lines(file: str) -> dict[str, int]:
            return {
                each.belief: entry.line for entry, each in lineage.placed(file, store.read(file, source.roles[file]))
            }

        def line_of(hit: Hit) -> int | None:
            if noted and holder(hit.path) is noted and (living := noted.living(hit.id)):
                return noted.line_of(living)
            return lines(hit.path).get(hit.id)

        index, has_records = Index(lineage, noted), bool(record_paths(store.head, store.now))
        index.catch_up(store.objects, has_records, subject, _skill_rows(store), store.progress)
        with index.also(_unsaved_records(store, lineage.step, records)):
            scores, floor = index.scores(terms), 0.0
            if likeness and query.strip():
                scores, floor = _blended(scores, index.passages(), lambda texts: likeness(query, texts))
            scores = _with_neighbours(scores, floor)
            hits = [
                _entry_hit(holder(passage.path), passage, terms, scores[passage.number])
                if passage.version
                else _page_hit(passage, records, scores[passage.number])
                for passage in _best_of_each(index, scores, resolved, 3 * limit + 30, limit)
            ]
        return [replace(hit, line=line_of(hit)) if hit.live and not hit.line else hit for hit in _ordered(hits)[:limit]]

    with notes.open_lineage() if notes else nullcontext() as noted, source.open_lineage() as lineage:
        return hits_in(lineage, noted)


def _is_twin(lineage: Lineage, passage: Passage) -> bool:
    """Return whether its belief was merged into one with the same words, which is then listed for both."""
    if not passage.version or lineage.living(passage.owner):
        return False
    last = lineage.versions_of(passage.owner)[-1]
    if last.event != "merged":
        return False
    text = lineage.version(passage.version).text
    return any(version.text == text for version in lineage.versions_of(last.related))


def _skill_rows(store: Store) -> Iterator[Row]:
    for skill, body in skills_in(store.current):
        yield Row(0, skill.name, 0, skill.path, 1, f"{skill.name}: {skill.description}", "", "skill")
        yield from page_rows(0, skill.name, skill.path, store.current.read(skill.path) or b"", body, "", skill.name)


def _unsaved_records(store: Store, step: int, records: list[str]) -> Iterator[Row]:
    for path in sorted({*records} - {*record_paths(store.head, store.now)}):
        yield from record_rows(step, path, store.current.read(path) or b"")


def _with_neighbours(scores: dict[int, float], floor: float) -> dict[int, float]:
    """Credit from the passages around, for what they score above `floor`. It fades out toward the best match."""
    top = max(scores.values(), default=1) or 1
    credited = {}
    for number, score in scores.items():
        credit = sum(share * max(0, scores.get(number + step, 0) - floor) for step, share in _NEIGHBOURS)
        credited[number] = score + credit * (1 - score / top) ** 0.5
    return credited


def _blended(
    scores: dict[int, float], passages: list[Passage], likeness: Callable[[list[str]], list[float]]
) -> tuple[dict[int, float], float]:
    """Keywords and meaning summed; and the median sum, which is what an unrelated passage gets."""
    top = max(scores.values(), default=1) or 1
    near = dict(
        zip((passage.number for passage in passages), likeness([passage.text for passage in passages]), strict=True)
    )
    sums = {number: scores.get(number, 0) / top + _MEANING_WEIGHT * max(0, value) for number, value in near.items()}
    related = {number: value for number, value in sums.items() if near[number] > _LEAST_LIKENESS or number in scores}
    return related, sorted(sums.values())[len(sums) // 2] if sums else 0


def _best_of_each(
    index: Index, scores: dict[int, float], resolved: Callable[[Passage], Passage | None], most: int, limit: int
) -> list[Passage]:
    """The best passage of each belief, run and skill that the bonuses could bring among the first `limit`."""
    ranked = sorted(scores, key=lambda number: (-scores[number], -number))
    best: dict[str, Passage] = {}
    least = 0.0
    for start in range(0, len(ranked), most):
        passages = {passage.number: passage for passage in index.numbered(ranked[start : start + most])}
        for number in ranked[start : start + most]:
            if len(best) == most or scores[number] < least:
                return [*best.values()]
            if (passage := resolved(passages[number])) and passage.owner not in best:
                best[passage.owner] = passage
                least = scores[number] / (1 + _LIVE_BONUS + _RECENT_BONUS) if len(best) == limit else least
    return [*best.values()]


def _entry_hit(lineage: Lineage, passage: Passage, terms: list[str], score: float) -> Hit:
    """The belief's last wording, unless only an earlier one has the words that were asked for."""
    is_note = isinstance(lineage, NoteLineage)
    version = lineage.version(passage.version)
    living = lineage.living(version.belief)
    last = living or lineage.versions_of(version.belief)[-1]
    if last.text == version.text or terms_in(last.text, terms) >= terms_in(version.text, terms):
        version = last
    is_live, is_false = version == living, last.event == "retracted"
    written = date.fromisoformat(lineage.moment(version.step).date[:10])
    day = marks_of(version.text, version.headings).day(written) or (is_note and day_of_note(version.file))
    dated, kind = str(day or lineage.moment(version.since).date[:10]), "note" if is_note else "entry"
    return Hit(version.belief, version.file, None, version.text, dated, is_live, score, kind, is_false, version.label)


def _page_hit(passage: Passage, records: list[str], score: float) -> Hit:
    is_skill = is_skill_file(passage.path)
    is_live = is_skill or passage.path in records
    line, kind = passage.line if is_live else None, "skill" if is_skill else "run"
    return Hit(passage.owner, passage.path, line, passage.text, passage.date or None, is_live, score, kind)


def _ordered(hits: list[Hit]) -> list[Hit]:
    """Live and newer entries win near ties. Scores are scaled so that the best is 1."""
    days = {day: rank for rank, day in enumerate(sorted({hit.date or "" for hit in hits}))}
    boosted = [
        hit.score * (1 + _LIVE_BONUS * hit.live + _RECENT_BONUS * days[hit.date or ""] / len(days)) for hit in hits
    ]
    top = max(boosted, default=1) or 1
    return sorted(
        (replace(hit, score=round(score / top, 4)) for hit, score in zip(hits, boosted, strict=True)),
        key=lambda hit: -hit.score,
    )
