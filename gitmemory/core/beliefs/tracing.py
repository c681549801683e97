"""Query the history of the memory files and the history of the notes together.

A belief is an entry followed through its rewrites, and a lineage is every version of every belief in some files. The
memory files and the notes have separate lineages. A belief may have been promoted, that is, first written in a note
and later copied into the memory. This module joins the two lineages at those points.

The rules are imported only where they are used, since `log` seldom needs them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED, Concern, Moment, Place
from gitmemory.core.formats.notes import NOTES, day_of_note
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.commits import Commit, get_run_id, read_commits
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Belief, Event, FirstWording, Lineage
from gitmemory.core.history.source import LineageSource
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.store.store import Store

if TYPE_CHECKING:
    from gitmemory.core.beliefs.appraisal import Appraisal
    from gitmemory.core.beliefs.origins import PossibleOrigin


@dataclass(frozen=True)
class Life:
    """The whole history of one belief.

    Attributes:
        live: Whether it is still in its file. Only then does it have `support` and `concerns`.
        inferred: Whether any link back to its first version is a guess.
        since: The commit in which its meaning last changed.
        events: Its events, oldest first, including those of its note and of the beliefs that were merged into it.
        retraction: The entry that retracts it, if it was false.
        merged_into: The id of the belief that it was merged into, if any.
        possible_origins: Earlier entries that it may have come from.
        list_items: The ids of all the items in its list, if it was looked up by an id of that list or its label.
        section: The headings and labels above it, outermost first.
        needs_source: Whether it is a live memory entry that states a figure, and names no source.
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
    section: tuple[str, ...] = ()
    needs_source: bool = False

    @property
    def state(self) -> str:
        """A phrase that says where the belief is now, such as "live in MEMORY.md"."""
        if self.retraction:
            return f"retracted as false, and no longer in {self.path}"
        if self.live:
            return f"live in {self.path}"
        if self.merged_into:
            return f"merged into {self.merged_into}"
        return f"no longer in {self.path}; `gitmemory restore {self.id}` brings it back"

    @property
    def facts(self) -> list[str]:
        """Lines that describe the belief's dates, its support and any reasons to doubt it."""
        from gitmemory.core.rules.support import SUPPORT_DESCRIPTIONS, Support

        first_file = f" in {self.first_seen.path}" if self.first_seen.path != self.path else ""
        if first_file and self.inferred:
            first_file += " (a guess)"
        lines = [f"First seen {self.first_seen.day}{first_file}; meaning unchanged since {self.since.day}."]
        if self.needs_source:
            lines.append("Support: none, as it states a figure but names no source.")
        elif self.support and self.support != Support.NONE:
            lines.append(f"Support: {self.support}, as {SUPPORT_DESCRIPTIONS[self.support]}.")
        for concern in self.concerns:
            lines.append(f"{concern.rule}: {concern.message}")
        if self.retraction:
            lines.append(self.retraction)
        return lines

    def describe_location(self, event: Event) -> str:
        """Return the words that follow an event's name, such as " from A.md to B.md" after "moved", or else ""."""
        if event.is_from_note:
            return f" to {event.path}, {'maybe ' if event.inferred else ''}from {event.previous_path}"
        if event.previous_path:
            return f" from {event.previous_path} to {event.path}"
        if event.related and event.event == "merged":
            return f" into {event.related}"
        if event.related and event.event != "retracted":
            return f" and split from {event.related}"
        if event.path != self.path:
            return f" in {event.path}"
        return ""


_BeliefOrLife = TypeVar("_BeliefOrLife", Belief, Life)


class _SourceNote(NamedTuple):
    """The entry of a note that a belief was promoted from."""

    first_seen: Moment
    is_inferred: bool  # whether the promotion, or any link before it, is a guess
    evidence: str  # why the promotion is likely; "" if it is certain
    events: list[Event]  # the entry's events before the promotion


class _TracedEvent(NamedTuple):
    step: int  # the number of its commit
    event: Event
    first_wording: FirstWording | None  # set if the event adds a new belief


class BeliefHistory:
    """The history of a memory up to one snapshot: a commit, the index or the work tree."""

    def __init__(self, store: Store, snapshot: Snapshot, with_notes: bool = True) -> None:
        self._store = store
        self._snapshot = snapshot
        self.layout = store.layout_of(snapshot)
        self.notes = store.notes_source(snapshot) if with_notes else None
        self._traced_note_ids: set[str] = set()

    # Choosing a lineage

    def source(self, path: str | None = None) -> LineageSource:
        """Return the source that traces this file or, with no path, the memory files."""
        if path and self.notes and self.notes.is_note(path):
            return self.notes
        return self._store.lineage_source(self._snapshot, path)

    def sources(self, path: str | None = None) -> list[LineageSource]:
        """Return the source that traces this file or, with no path, those of the memory files and the notes."""
        sources = [self.source(path)]
        if self.notes and not path:
            sources.append(self.notes)
        return sources

    @retry_on_cache_error
    def source_for_id(self, name: str, path: str | None = None) -> LineageSource:
        """Return the source in which to look up an id or an id prefix: the memory if it has one, or else the notes."""
        source = self.source(path)
        if path or not self.notes:
            return source
        if name in self._traced_note_ids:  # it is slow to rule out that the memory has an id
            return self.notes
        with source.open_lineage() as lineage:
            return source if lineage.find_ids(name) else self.notes

    # Queries

    @retry_on_cache_error
    def beliefs(
        self, source: LineageSource, documents: Mapping[str, Document], trace_into_notes: bool = True
    ) -> list[Belief]:
        """Return a Belief for each entry. By default, a belief that began in a note counts as first seen there."""
        from gitmemory.core.beliefs.appraisal import appraise_entries

        with source.open_lineage() as lineage:
            entries_and_versions = lineage.all_entries_with_versions(documents)
            beliefs = [lineage.make_belief(entry, version) for entry, version in entries_and_versions]
            first_wordings = [lineage.first_wording(version) for _, version in entries_and_versions]
        source_notes = self._find_source_notes(first_wordings) if trace_into_notes else {}
        appraisals = appraise_entries(self._store, self._snapshot, documents)

        results = []
        for belief, first_wording in zip(beliefs, first_wordings, strict=True):
            appraisal = appraisals[Place(belief.path, belief.line)]
            results.append(_backdate_to_note(_add_appraisal(belief, appraisal), source_notes.get(first_wording)))

        commits = self._read_commits({belief.first_seen.commit for belief in results})
        runs = {commit_id: get_run_id(commit) for commit_id, commit in commits.items()}
        for index, belief in enumerate(results):
            if run := runs.get(belief.first_seen.commit):
                results[index] = replace(belief, run=run)
        return results

    @retry_on_cache_error
    def events(
        self,
        sources: Sequence[LineageSource],
        select: Callable[[Lineage], list[Version]],
        trace_into_notes: bool = True,
    ) -> list[Event]:
        """Return the events of the versions that `select` picks from each source, in commit order.

        By default, a belief that began in a note has the event "moved" instead of "added".
        """
        traced_events = []
        for source in sources:
            with source.open_lineage() as lineage:
                traced_events += _trace_events(lineage, select(lineage))
        source_notes = self._find_source_notes(_first_wordings_in(traced_events)) if trace_into_notes else {}

        traced_events.sort(key=lambda traced: traced.step)
        events = [_show_promotion_as_move(traced, source_notes) for traced in traced_events]
        return self._finish_events(events)

    def find_by_former_id(self, name: str, path: str | None = None) -> list[str]:
        """Return the ids of the items in the list that had this id in release 0.2, the live ones first."""
        for source in self.sources(path):
            item_ids = source.find_by_former_id(name)
            if item_ids:
                return item_ids
        return []

    def life(self, name: str, path: str | None) -> Life:
        """Return the history of the belief with this id or id prefix. A list's former id leads to its first item."""
        try:
            return self._trace_life(name, path)
        except UsageError:
            item_ids = self.find_by_former_id(name, path)
            if not item_ids:
                raise
        return replace(self._trace_life(item_ids[0], path), list_items=tuple(item_ids))

    @retry_on_cache_error
    def lives(self, source: LineageSource, ids: Collection[str], with_origins: Collection[str] = ()) -> list[Life]:
        """Return a Life for each id. Skip unknown ids.

        The search for possible origins is slow, so it is made only for the ids in `with_origins`.
        """
        with source.open_lineage() as lineage:
            last_versions = []
            histories = []
            for versions in lineage.versions_of_each(ids):
                if versions:
                    last_versions.append(versions[-1])
                    histories.append(_trace_events_with_merged(lineage, versions))
            outlines = self._make_lives(lineage, last_versions)
        if source is self.notes:
            self._traced_note_ids.update(version.belief_id for version in last_versions)

        first_wordings = [first_wording for _, first_wording in outlines]
        additions = _first_wordings_in(list(chain.from_iterable(histories)))
        source_notes = self._find_source_notes([*first_wordings, *additions])
        event_lists = [
            _join_with_notes(history, first_wording, source_notes)
            for history, first_wording in zip(histories, first_wordings, strict=True)
        ]

        # Finish all the events in one call, since each call runs git.
        all_events = list(chain.from_iterable(event_lists))
        finished_events = dict(zip(all_events, self._finish_events(all_events), strict=True))

        lives = []
        originals = {}
        for (life, first_wording), events in zip(outlines, event_lists, strict=True):
            life = _backdate_to_note(life, source_notes.get(first_wording))
            lives.append(replace(life, events=[finished_events[event] for event in events]))
            is_record = isinstance(self.layout.role_of(first_wording.file), AppendOnly)
            if life.id in with_origins and first_wording not in source_notes and not is_record:
                originals[life.id] = first_wording
        return self._add_possible_origins(source, lives, originals)

    @retry_on_cache_error
    def _trace_life(self, id_prefix: str, path: str | None) -> Life:
        source = self.source_for_id(id_prefix, path)
        with source.open_lineage() as lineage:
            belief_id = lineage.versions_by_id_prefix(id_prefix)[-1].belief_id
        return self.lives(source, [belief_id], with_origins=[belief_id])[0]

    def _add_possible_origins(
        self, source: LineageSource, lives: list[Life], first_wordings: Mapping[str, FirstWording]
    ) -> list[Life]:
        """Return the lives, with the possible origins of those whose ids are in `first_wordings`."""
        if not first_wordings:
            return lives
        from gitmemory.core.beliefs.origins import find_earlier_entries, pick_possible_origins

        # A file that is no part of the memory is compared with its own history.
        is_in_memory = any(self.layout.role_of(wording.file) for wording in first_wordings.values())
        memory = self.source() if is_in_memory or source is self.notes else source
        candidates = find_earlier_entries(memory, self.notes, set(first_wordings.values()))

        results = []
        for life in lives:
            if life.id in first_wordings:
                # The beliefs that are already part of this life are not suggested.
                known_ids = {event.id for event in life.events}
                known_ids |= {event.related for event in life.events if event.related}
                origins = pick_possible_origins(candidates[first_wordings[life.id]], life.first_seen, known_ids)
                life = replace(life, possible_origins=tuple(origins))
            results.append(life)
        return results

    def _make_lives(self, lineage: Lineage, last_versions: Sequence[Version]) -> list[tuple[Life, FirstWording]]:
        """Return a Life without events, and the first wording, for the belief of each version."""
        from gitmemory.core.beliefs.appraisal import appraise_entries

        @cache
        def appraisals_by_id(path: str) -> dict[str, Appraisal]:
            document = self._store.read(path, self.layout.role_for_parsing(path), self._snapshot)
            by_place = appraise_entries(self._store, self._snapshot, {path: document})
            return {
                version.belief_id: by_place[Place(path, entry.line)]
                for entry, version in lineage.entries_with_versions(path, document)
            }

        lives = []
        for last_version in last_versions:
            live_version = lineage.live_version(last_version.belief_id)
            version = live_version or last_version
            origin = lineage.origin(version)
            life = Life(
                id=version.belief_id,
                path=version.file,
                text=version.text,
                live=bool(live_version),
                inferred=origin.is_inferred,
                first_seen=origin.first_seen,
                since=origin.since,
                events=[],
                label=version.label,
                section=version.headings,
            )
            if live_version:
                life = _add_appraisal(life, appraisals_by_id(version.file)[version.belief_id])
            elif version.event == "retracted":
                retraction = lineage.versions_of(version.related_id)[-1]
                life = replace(life, retraction=retraction.text)
            elif version.event == "merged":
                life = replace(life, merged_into=version.related_id or None)
            lives.append((life, lineage.first_wording(version)))
        return lives

    # Completing events

    def _finish_events(self, events: list[Event]) -> list[Event]:
        """Add each event's run and subject, and downgrade a reconfirmation to "reworded" if its check was broken."""
        commits = self._read_commits({event.commit for event in events})
        runs = {commit_id: get_run_id(commit) for commit_id, commit in commits.items()}

        finished = []
        for event in events:
            if event.event == "reconfirmed" and self._cites_broken_check(event):
                event = replace(event, event="reworded")
            if commit := commits.get(event.commit):
                event = replace(event, run=runs[commit.id], subject=commit.message.partition("\n")[0])
            finished.append(event)
        return finished

    def _read_commits(self, commit_ids: set[str]) -> dict[str, Commit]:
        return {commit.id: commit for commit in read_commits(self._store.repository, commit_ids - {UNCOMMITTED})}

    def _cites_broken_check(self, event: Event) -> bool:
        """Return whether a reconfirmation cites something that could not be checked in its commit."""
        from gitmemory.core.rules.support import has_broken_check
        from gitmemory.core.store.cited import CitedSources

        snapshot = self._snapshot if event.commit == UNCOMMITTED else self._store.snapshot_at(event.commit)
        entry = Entry(0, 0, event.text, "item", ())
        return has_broken_check(entry, event.path, CitedSources(self._store, snapshot))

    # Promotions

    @retry_on_cache_error
    def _find_source_notes(self, beliefs: Collection[FirstWording]) -> dict[FirstWording, _SourceNote]:
        """Return the note that each belief was promoted from. Skip the beliefs that were not promoted."""
        if not self.notes:
            return {}
        candidates = [belief for belief in dict.fromkeys(beliefs) if self._may_be_promoted(belief)]
        if not candidates:
            return {}
        from gitmemory.core.history.promotions import find_promotions

        source_notes = {}
        with self.notes.open_lineage() as notes:
            for belief, promotion in find_promotions(notes, candidates).items():
                origin = notes.origin(promotion.note)
                source_notes[belief] = _SourceNote(
                    first_seen=origin.first_seen,
                    is_inferred=origin.is_inferred or bool(promotion.evidence),
                    evidence=promotion.evidence,
                    events=notes.events(notes.ancestry(promotion.note)),
                )
        return source_notes

    def _may_be_promoted(self, belief: FirstWording) -> bool:
        """Return False for an append-only record, such as a ledger row, and for a daily note. Those are originals."""
        role = self.layout.role_of(belief.file)
        is_in_daily_note = role is NOTES and day_of_note(belief.file)
        return not isinstance(role, AppendOnly) and not is_in_daily_note


def _trace_events(lineage: Lineage, versions: list[Version]) -> list[_TracedEvent]:
    versions = [version for version in versions if version.event]
    traced_events = []
    for version, event in zip(versions, lineage.events(versions), strict=True):
        first_wording = lineage.first_wording(version) if version.event == "added" else None
        traced_events.append(_TracedEvent(version.step, event, first_wording))
    return traced_events


def _trace_events_with_merged(lineage: Lineage, versions: list[Version]) -> list[_TracedEvent]:
    """Return the events of one belief's versions, together with those of the beliefs that were merged into it."""
    all_versions = list(versions)
    for merged_id in lineage.merged_into(versions[-1].belief_id):
        all_versions += lineage.versions_of(merged_id)
    return _trace_events(lineage, sorted(all_versions))


def _join_with_notes(
    history: Sequence[_TracedEvent], first_wording: FirstWording, source_notes: Mapping[FirstWording, _SourceNote]
) -> list[Event]:
    """Return a belief's events, after those of the notes in which it or its parts began."""
    note_events = []
    for wording in [first_wording, *_first_wordings_in(history)]:
        if wording in source_notes:
            note_events += source_notes[wording].events
    events = list(dict.fromkeys(note_events))  # two merged beliefs may come from the same note
    return events + [_show_promotion_as_move(traced, source_notes) for traced in history]


def _first_wordings_in(traced_events: Sequence[_TracedEvent]) -> list[FirstWording]:
    return [traced.first_wording for traced in traced_events if traced.first_wording]


def _add_appraisal(belief: _BeliefOrLife, appraisal: Appraisal) -> _BeliefOrLife:
    return replace(belief, support=appraisal.support, concerns=appraisal.concerns, needs_source=appraisal.needs_source)


def _backdate_to_note(belief: _BeliefOrLife, note: _SourceNote | None) -> _BeliefOrLife:
    """Return the belief as first seen in the note that it was promoted from, if there is one."""
    if not note:
        return belief
    return replace(belief, first_seen=note.first_seen, inferred=belief.inferred or note.is_inferred)


def _show_promotion_as_move(traced: _TracedEvent, source_notes: Mapping[FirstWording, _SourceNote]) -> Event:
    """Return the event or, if it adds a belief that began in a note, a move from that note."""
    if traced.first_wording is None or traced.first_wording not in source_notes:
        return traced.event
    note = source_notes[traced.first_wording]
    last_note_event = note.events[-1]
    return replace(
        traced.event,
        event="moved",
        previous=last_note_event.text,
        previous_path=last_note_event.path,
        related=last_note_event.id,
        inferred=bool(note.evidence),
        evidence=note.evidence,
    )
