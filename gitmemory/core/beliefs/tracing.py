"""The lineages of the memory files and of the notes, asked as one, and joined where a note was promoted."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED, Concern, Moment, Place
from gitmemory.core.beliefs.appraisal import Appraisal, appraised
from gitmemory.core.formats.notes import NOTES, day_of_note
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import commits_named, run_of
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Belief, Birth, Event, Lineage
from gitmemory.core.history.source import Source
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.rules.support import SUPPORT_IN_WORDS, has_broken_check
from gitmemory.core.store.cited import CitedIn
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.core.beliefs.origins import PossibleOrigin


@dataclass(frozen=True)
class Life:
    """One belief. Its events, oldest first, include those of its note and of the beliefs that were merged into it.

    Only a live one has `support` and `concerns`. `retraction` is the graveyard's line for one that was false.
    If it was asked for by the id of its whole list or of its label, `list_items` has the ids of that list's items.
    """

    id: str
    path: str
    text: str
    live: bool
    inferred: bool
    first_seen: Moment
    since: Moment
    events: list[Event]
    support: str | None = None
    concerns: tuple[Concern, ...] = ()
    retraction: str | None = None
    merged_into: str | None = None
    possible_origins: tuple[PossibleOrigin, ...] = ()
    label: str = ""
    list_items: tuple[str, ...] = ()

    @property
    def state(self) -> str:
        if self.retraction:
            return f"retracted as false, and no longer in {self.path}"
        if self.live:
            return f"live in {self.path}"
        if self.merged_into:
            return f"merged into {self.merged_into}"
        return f"no longer in {self.path}; `gitmemory restore {self.id}` brings it back"

    @property
    def facts(self) -> list[str]:
        """Its dates, its support and what speaks against it, in words."""
        origin = f" in {self.first_seen.path}" if self.first_seen.path != self.path else ""
        return [
            f"First seen {self.first_seen.day}{origin}; as it is since {self.since.day}.",
            *([f"Support: {self.support}, as {SUPPORT_IN_WORDS[self.support]}."] if self.support else []),
            *(f"{concern.rule}: {concern.message}" for concern in self.concerns),
            *([self.retraction] if self.retraction else []),
        ]


_Dated = TypeVar("_Dated", Belief, Life)


class _Note(NamedTuple):
    """Where a belief began."""

    first_seen: Moment
    is_inferred: bool  # the promotion, or any link before it
    evidence: str  # for the promotion
    events: list[Event]  # up to then


class _TracedEvent(NamedTuple):
    step: int
    event: Event
    birth: Birth | None  # if the event begins a belief


class Tracing:
    def __init__(self, store: Store, snapshot: Snapshot, with_notes: bool = True) -> None:
        self._store, self._snapshot, self.layout = store, snapshot, store.layout_of(snapshot)
        self.notes = store.notes(snapshot) if with_notes else None

    def source(self, path: str | None = None) -> Source:
        """The one that follows this file or, with none, the memory files."""
        if path and self.notes and self.notes.is_note(path):
            return self.notes
        return self._store.source(self._snapshot, path)

    def sources(self, path: str | None = None) -> list[Source]:
        """With no file, both."""
        return [self.source(path), *([self.notes] if self.notes and not path else [])]

    @retry_on_cache_error
    def source_with(self, name: str, path: str | None = None) -> Source:
        """Return the source that knows a belief by this id, or the start of one."""
        first, *others = self.sources(path)
        if not others:
            return first
        with first.open_lineage() as lineage:
            return first if lineage.named(name) else others[0]

    @retry_on_cache_error
    def beliefs(self, source: Source, documents: Mapping[str, Document], is_joined: bool = True) -> list[Belief]:
        """Return a Belief for each entry. With `is_joined`, one that began in a note is first seen there."""
        with source.open_lineage() as lineage:
            placed = lineage.placed_in(documents)
            beliefs = [lineage.belief(entry, version) for entry, version in placed]
            births = [lineage.birth(version) for _, version in placed]
        notes = self._notes_of(births) if is_joined else {}
        appraisals = appraised(self._store, self._snapshot, documents)
        found = []
        for belief, birth in zip(beliefs, births, strict=True):
            appraisal = appraisals[Place(belief.path, belief.line)]
            belief = replace(belief, support=appraisal.support, concerns=appraisal.concerns)
            found.append(_from_note(belief, notes.get(birth)))
        return found

    @retry_on_cache_error
    def events(self, sources: Sequence[Source], select: Callable[[Lineage], list[Version]]) -> list[Event]:
        """The selected events, in the order of their commits. A belief that began in a note is `moved`, not `added`."""
        traced = []
        for source in sources:
            with source.open_lineage() as lineage:
                traced += _traced_events(lineage, select(lineage))
        notes = self._notes_of([item.birth for item in traced if item.birth])
        traced.sort(key=lambda item: item.step)
        return self._credited([_as_moved(item, notes) for item in traced])

    @retry_on_cache_error
    def preludes(self, source: Source) -> dict[str, list[Event]]:
        """The events of the note that each belief was promoted from, up to its promotion."""
        if not self.notes:
            return {}
        with source.open_lineage() as lineage:
            added = [version for version in lineage.history() if version.event == "added"]
            born = {version.belief: lineage.birth(version) for version in added}
        notes = self._notes_of(born.values())
        events = [event for note in notes.values() for event in note.events]
        credited = dict(zip(events, self._credited(events), strict=True))
        return {
            name: [credited[event] for event in notes[birth].events] for name, birth in born.items() if birth in notes
        }

    def formerly_named(self, name: str, path: str | None = None) -> list[str]:
        """Return the beliefs of the list that an earlier release knew by this id, the live ones first."""
        for source in self.sources(path):
            if beliefs := source.formerly_named(name):
                return beliefs
        return []

    def life(self, name: str, path: str | None) -> Life:
        """Return the life of the belief with this id. The former id of a list leads to its first item."""
        try:
            return self._life(name, path)
        except UsageError:
            items = self.formerly_named(name, path)
            if not items:
                raise
        return replace(self._life(items[0], path), list_items=tuple(items))

    @retry_on_cache_error
    def _life(self, name: str, path: str | None) -> Life:
        with self.source_with(name, path).open_lineage() as lineage:
            own = lineage.life(name)
            versions = list(own)
            for merged in lineage.merged_into(own[-1].belief):
                versions += lineage.versions_of(merged)
            ((life, birth),) = self._lives(lineage, own[-1:])
            traced = _traced_events(lineage, sorted(versions))
        notes = self._notes_of([birth, *(item.birth for item in traced if item.birth)])
        events = list(dict.fromkeys(event for note in notes.values() for event in note.events))
        events += [_as_moved(item, notes) for item in traced]
        life = replace(_from_note(life, notes.get(birth)), events=self._credited(events))
        if birth in notes or isinstance(self.layout.role_of(birth.file), AppendOnly):
            return life
        from gitmemory.core.beliefs.origins import possible_origins

        known = {name for event in events for name in (event.id, event.related) if name}
        memory = self.source(None if self.layout.role_of(birth.file) else path)
        return replace(
            life, possible_origins=tuple(possible_origins(memory, self.notes, birth, life.first_seen, known))
        )

    @retry_on_cache_error
    def lives(self, source: Source, names: Collection[str]) -> list[Life]:
        """Return a Life, without events, for each id. Skip unknown ids."""
        with source.open_lineage() as lineage:
            lasts = [last for name in names for last in lineage.versions_of(name)[-1:]]
            found = self._lives(lineage, lasts)
        notes = self._notes_of([birth for _, birth in found])
        return [_from_note(life, notes.get(birth)) for life, birth in found]

    def _lives(self, lineage: Lineage, lasts: Sequence[Version]) -> list[tuple[Life, Birth]]:
        @cache
        def appraisals(path: str) -> dict[str, Appraisal]:
            document = self._store.read(path, self.layout.reader_of(path), self._snapshot)
            by_place = appraised(self._store, self._snapshot, {path: document})
            return {each.belief: by_place[Place(path, entry.line)] for entry, each in lineage.placed(path, document)}

        found = []
        for last in lasts:
            last = (living := lineage.living(last.belief)) or last
            life = Life(last.belief, last.file, last.text, bool(living), *lineage.origin(last), [], label=last.label)
            if living:
                appraisal = appraisals(last.file)[last.belief]
                life = replace(life, support=appraisal.support, concerns=appraisal.concerns)
            elif last.event == "retracted":
                life = replace(life, retraction=lineage.versions_of(last.related)[-1].text)
            elif last.event == "merged":
                life = replace(life, merged_into=last.related or None)
            found.append((life, lineage.birth(last)))
        return found

    def _is_hollow(self, event: Event) -> bool:
        """Whether a reconfirmation cited what was not there to be checked."""
        snapshot = self._snapshot if event.commit == UNCOMMITTED else self._store.at(event.commit)
        return has_broken_check(Entry(0, 0, event.text, "item", ()), event.path, CitedIn(self._store, snapshot))

    def _credited(self, events: list[Event]) -> list[Event]:
        """Each with its run, and with no credit for a check that was none."""
        events = [
            replace(event, event="reworded") if event.event == "reconfirmed" and self._is_hollow(event) else event
            for event in events
        ]
        made = commits_named(self._store.repository, {event.commit for event in events} - {UNCOMMITTED})
        runs = {commit.id: run for commit in made if (run := run_of(commit))}
        return [replace(event, run=runs[event.commit]) if event.commit in runs else event for event in events]

    @retry_on_cache_error
    def _notes_of(self, births: Collection[Birth]) -> dict[Birth, _Note]:
        """Return the note that each belief was promoted from. Skip those that began where they are."""
        if not self.notes:
            return {}
        asked = [birth for birth in dict.fromkeys(births) if self._may_be_promoted(birth)]
        if not asked:
            return {}
        from gitmemory.core.history.promotions import promotions

        found = {}
        with self.notes.open_lineage() as notes:
            for birth, (note, evidence) in promotions(notes, asked).items():
                is_inferred, first_seen, _ = notes.origin(note)
                events = notes.events(notes.ancestry(note))
                found[birth] = _Note(first_seen, is_inferred or bool(evidence), evidence, events)
        return found

    def _may_be_promoted(self, birth: Birth) -> bool:
        """A record is written where it stays, and a dated note is where things begin."""
        role = self.layout.role_of(birth.file)
        return not isinstance(role, AppendOnly) and not (role is NOTES and day_of_note(birth.file))


def _traced_events(lineage: Lineage, versions: list[Version]) -> list[_TracedEvent]:
    versions = [version for version in versions if version.event]
    traced = []
    for version, event in zip(versions, lineage.events(versions), strict=True):
        birth = lineage.birth(version) if version.event == "added" else None
        traced.append(_TracedEvent(version.step, event, birth))
    return traced


def _from_note(belief: _Dated, note: _Note | None) -> _Dated:
    if not note:
        return belief
    return replace(belief, first_seen=note.first_seen, inferred=belief.inferred or note.is_inferred)


def _as_moved(traced: _TracedEvent, notes: Mapping[Birth, _Note]) -> Event:
    """Return the event or, if it adds a belief that began in a note, a move from that note."""
    if traced.birth is None or traced.birth not in notes:
        return traced.event
    note = notes[traced.birth]
    last = note.events[-1]
    return replace(
        traced.event,
        event="moved",
        previous=last.text,
        previous_path=last.path,
        related=last.id,
        inferred=bool(note.evidence),
        evidence=note.evidence,
    )
