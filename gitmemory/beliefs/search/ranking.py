"""From a query to hits: one for each belief, run or skill, best first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from gitmemory.base.errors import UsageError
from gitmemory.base.names import is_skill_file
from gitmemory.beliefs.search.index import Index, Passage, Row, page_rows, record_rows, terms_of, wording_rows
from gitmemory.formats.notes import NOTES, day_of_note
from gitmemory.history.lineage import Lineage
from gitmemory.markdown.marks import marks_of
from gitmemory.runlog.records import record_paths
from gitmemory.store.skills import skills_in
from gitmemory.store.store import Store
from gitmemory.text.secrets.quick import redact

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


def search(store: Store, query: str, limit: int, semantic: bool, runs: int | None, path: str | None) -> list[Hit]:
    if limit < 1 or (runs is not None and runs < 1):
        raise UsageError("a limit and a number of runs must be 1 or more")
    is_of_note = bool(path and store.layout.is_note(path))
    source, terms = store.source(path=None if is_of_note else path), terms_of(query)
    notes = store.notes() if {*store.layout.paths()} <= source.roles.keys() else None
    documents = {file: store.read(file, role) for file, role in source.roles.items()}
    records = record_paths(store.current, store.now)
    unsearched = store.layout.unsearched()
    likeness = None
    if semantic:
        from gitmemory.beliefs.search.meaning import Meaning

        likeness = Meaning(store).likeness

    def is_wanted(passage: Passage) -> bool:
        if runs:
            return passage.path in records[-runs:]
        return passage.path == path if path else passage.path not in unsearched

    def ask(lineage: Lineage, noted: Lineage | None) -> list[Hit]:
        index = Index(lineage)
        index.catch_up(store.objects, bool(record_paths(store.head, store.now)), noted, repr(notes and notes.subject()))
        unsaved = wording_rows(noted, noted.last_committed) if noted and noted.last_committed < noted.step else []
        with index.also([*unsaved, *_pages(store, lineage.step, records)]):
            scores, floor = index.scores(terms), 0.0
            if likeness and query.strip():
                scores, floor = _blended(scores, index.passages(), lambda texts: likeness(query, texts))
            scores = _with_neighbours(scores, floor)
            best = _best_of_each(index, scores, is_wanted, 3 * limit + 30).values()

            def holder(path: str) -> Lineage:
                return lineage if path in documents or not noted else noted

            hits = [
                _entry_hit(
                    holder(passage.path), index, passage, terms, scores[passage.number], holder(passage.path) is noted
                )
                if passage.version
                else _page_hit(passage, records, scores[passage.number])
                for passage in best
            ]

        @cache
        def lines(path: str) -> dict[str, int]:
            document = documents.get(path) or store.read(path, NOTES)
            return {version.belief: entry.line for entry, version in holder(path).placed(path, document)}

        top = _ordered(hits)[:limit]
        return [replace(hit, line=lines(hit.path).get(hit.id)) if hit.live and not hit.line else hit for hit in top]

    if notes:
        return notes.ask(lambda noted: source.ask(lambda lineage: ask(lineage, noted)))
    return source.ask(lambda lineage: ask(lineage, None))


def _pages(store: Store, step: int, records: list[str]) -> Iterator[Row]:
    """Skills, and records not yet committed, are read from the disk for each search."""
    for skill, body in skills_in(store.current):
        yield Row(step, skill.name, 0, skill.path, 1, f"{skill.name}: {skill.description}", "", "skill")
        yield from page_rows(step, skill.name, skill.path, store.current.read(skill.path) or b"", body, "", skill.name)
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
    index: Index, scores: dict[int, float], is_wanted: Callable[[Passage], bool], most: int
) -> dict[str, Passage]:
    """The best passage of each of the `most` best beliefs, runs and skills."""
    ranked = sorted(scores, key=lambda number: (-scores[number], -number))
    best: dict[str, Passage] = {}
    for start in range(0, len(ranked), 200):
        passages = {passage.number: passage for passage in index.numbered(ranked[start : start + 200])}
        for passage in filter(is_wanted, map(passages.__getitem__, ranked[start : start + 200])):
            best.setdefault(passage.owner, passage)
            if len(best) == most:
                return best
    return best


def _entry_hit(lineage: Lineage, index: Index, passage: Passage, terms: list[str], score: float, is_note: bool) -> Hit:
    """The belief's last wording, unless only an earlier one has the words that were asked for."""
    version = lineage.version(passage.version)
    living = lineage.living(version.belief)
    last = living or lineage.versions_of(version.belief)[-1]
    if last.text != version.text:
        wordings = [each for each in lineage.versions_of(version.belief) if each.text == last.text]
        newest = [each for wording in wordings for each in index.passages_of(wording)]
        if newest and index.holds(newest[0].number, terms) >= index.holds(passage.number, terms):
            version = last
    version = last if last.text == version.text else version
    is_live, is_false = version is living, last.event == "retracted"
    written = date.fromisoformat(lineage.moment(version.step).date[:10])
    day = marks_of(version.text, version.headings).day(written) or (is_note and day_of_note(version.file))
    dated, kind = str(day or lineage.moment(version.since).date[:10]), "note" if is_note else "entry"
    return Hit(version.belief, version.file, None, redact(version.text), dated, is_live, score, kind, is_false)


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
