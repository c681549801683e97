"""One step of the lineage: from the parents' live entries and a commit's files to its events."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from gitmemory.core.base.cache import digest
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import NO_ROLE
from gitmemory.core.history.continuation import LineageSoFar, backdated, continued, revived, side_of
from gitmemory.core.history.database import EMPTY, Key, LineageDatabase, State, StepRow, Version
from gitmemory.core.history.differences import Difference, Tracked
from gitmemory.core.history.naming import alias_of, next_seed
from gitmemory.core.markdown.declarations import Fate, without_heir
from gitmemory.core.markdown.labels import stored_section
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.copies import is_cut_from, repeats, words_in_a_repeat
from gitmemory.core.matching.descent import descent, revival
from gitmemory.core.matching.matcher import Link, Side, Surroundings, returning
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.retraction import retracts, retracts_list_of
from gitmemory.core.matching.subjects import innermost
from gitmemory.core.matching.word_index import WordIndex

_LATEST_NAMESAKES, _EXACT_RETURNS = 200, 5  # of the versions in the same words, how many are read, and tried
_ENDED_NAMESAKES = """number IN (SELECT number FROM versions WHERE fingerprint = ? ORDER BY number DESC LIMIT ?)
    AND event IN ('removed', 'retracted', 'merged') ORDER BY number DESC"""
_LATEST_GONE = "event IN ('removed', 'retracted') ORDER BY number DESC LIMIT ?"
_GRAVES, _COMMON_IN_GRAVES = 4, 20  # removed entries tried for a new one; a word that more of them hold finds none
_WORDS_FOR_EACH, _MOST_ASKED = 4, 3  # a short entry finds one by a single word, and a long one by three
_COPIES = 4  # live entries that a new one may repeat
_REMEMBERED = 2000  # removed entries that may return reworded; any removed entry may return in the same words


class _Arrival(NamedTuple):
    key: Key
    side: Side


class _Departure(NamedTuple):
    version: Version
    side: Side


def _side(key: Key, file: str, gap: Key | None) -> Side:
    text, section, _ = key
    return Side(text, file, section, gap)


def _is_rival(other: Version, old: Version, label: str) -> bool:
    """Return whether a new entry with this label might as well be the return of `other` as of `old`."""
    is_forerunner = other.step <= old.first and other.section == old.section  # it had gone before `old` came
    return other.belief != old.belief and not (is_forerunner and label and label == read(other.text).key)


class Tracer:
    """Adds steps to the end of a cache."""

    def __init__(self, cache: LineageDatabase, files: Sequence[Tracked]) -> None:
        self._cache = cache
        self._count: int = cache.one("SELECT max(number) FROM versions") or 0
        self._word_index, self._graves = WordIndex(), WordIndex()
        self._state = EMPTY  # the one whose entries are in the word index
        self._live: dict[int, Version] = {}
        self._around = Surroundings(self._word_index, self._member)
        self._removed: deque[int] = deque()
        self._buried: dict[int, Version] = {}
        for version in reversed(cache.versions(_LATEST_GONE, _REMEMBERED)):
            self._bury(version)
        self._step = 0
        self._blobs: Mapping[str, str] = {}
        self._tracked = {file.names[0]: file for file in files}
        self._vanished: set[tuple[str, tuple[str, ...]]] = set()  # sections; a renamed heading moves no entry
        self._fates: dict[str, Fate] = {}
        self._earlier = LineageSoFar(lambda number: cache.numbered([number])[0], self._time)

    def advance(
        self,
        commit: StepRow,
        parents: Sequence[State],
        blobs: Mapping[str, str],
        differences: Mapping[str, Difference],
    ) -> State:
        """Record what a commit did, and return the state that it leaves. `differences` are from its first parent."""
        base, *others = parents or [EMPTY]
        self._step = commit.step
        self._blobs = blobs
        self._vanished = set()
        self._fates = {old: fate for each in differences.values() for old, fate in each.fates.items()}
        for old in without_heir(self._fates):
            self._cache.add_forgotten(self._step, old, self._fates[old].reason)
        self._enter(base)
        live = dict(base.live)
        edited: dict[str, dict[Key, Version]] = {}
        arrivals: list[_Arrival] = []
        departures: list[_Departure] = []
        added: list[Version] = []
        dropped: list[Version] = []
        for name in {**self._tracked, **differences} if others else differences:
            gone, come, sections, *_ = differences.get(name) or Difference()
            self._vanished.update((name, section) for section in sections)
            ours = base.live.get(name, {})
            entries = live[name] = edited[name] = ours.copy()
            for key, gap in gone:
                departures.append(_Departure(entries.pop(key), _side(key, name, gap)))
                dropped.append(departures[-1].version)
            for theirs in (other.live[name] for other in others if other.live.get(name, ours) is not ours):
                departures += self._join(theirs, ours, {*entries, *dict(come)}, entries, added, dropped)
            arrivals += [_Arrival(key, _side(key, name, gap)) for key, gap in come if key not in entries]
        if others:
            departures = self._unexplained(departures, live)
            self._merge_twins(parents, live, departures)
        for arrival, version in self._trace_with_retractions(departures, arrivals, live):
            edited[version.file][arrival.key] = version
            added.append(version)
        self._shift(added, dropped)
        self._state = self._cache.save(commit.step, base, State(commit.step, 0, blobs, live), added, dropped)
        return self._state

    def _is_alive(self, belief: str, live: Mapping[str, Mapping[Key, Version]]) -> bool:
        return any(version.belief == belief for file in live.values() for version in file.values())

    def _path_of(self, file: str) -> str:
        """Its name at this step."""
        return self._tracked[file].name_in(self._blobs)

    def _join(
        self,
        theirs: Mapping[Key, Version],
        ours: Mapping[Key, Version],
        result: set[Key],
        entries: dict[Key, Version],
        added: list[Version],
        dropped: list[Version],
    ) -> list[_Departure]:
        """Take over what a merge keeps of another parent, and return what it does not keep."""
        lost = []
        for key, version in sorted(theirs.items(), key=lambda item: item[1].number):
            held = entries.get(key)
            if key not in result:
                lost += [] if key in ours else [_Departure(version, _side(key, version.file, None))]
            elif not held or (held != version and self._time(version.first) < self._time(held.first)):
                if held:
                    added.remove(held) if held in added else dropped.append(held)
                entries[key] = version
                added.append(version)
        return lost

    def _unexplained(self, departures: list[_Departure], live: Mapping[str, Mapping[Key, Version]]) -> list[_Departure]:
        """A merge does not answer for an entry that one of its branches had already changed or removed."""
        alive = {version.belief for file in live.values() for version in file.values()}
        newest = {
            departure.version.belief: departure
            for departure in sorted(departures, key=lambda each: each.version.number)
        }
        return [
            departure
            for belief, departure in newest.items()
            if belief not in alive and not self._has_ended_after(departure.version)
        ]

    def _merge_twins(
        self,
        parents: Sequence[State],
        live: Mapping[str, Mapping[Key, Version]],
        departures: Sequence[_Departure],
    ) -> None:
        """Where two branches wrote the same entry, record that one's belief was merged into the other's."""
        settled = {version.belief for file in live.values() for version in file.values()}
        settled.update(departure.version.belief for departure in departures)
        for parent in parents:
            for name, entries in parent.live.items():
                for twin in sorted(version for version in entries.values() if version.belief not in settled):
                    kept = live.get(name, {}).get(twin.key)
                    if kept and not self._has_ended_after(twin):
                        self._record(twin, twin, event="merged", evidence="", related=kept.belief)

    def _has_ended_after(self, version: Version) -> bool:
        later = self._cache.versions("belief = ? AND number > ?", version.belief, version.number)
        return any(other.is_end for other in later)

    def _trace_with_retractions(
        self,
        departures: list[_Departure],
        arrivals: list[_Arrival],
        live: Mapping[str, Mapping[Key, Version]],
    ) -> list[tuple[_Arrival, Version]]:
        """A retraction quotes the belief that it ends, and so must not be taken for its next wording."""
        if not (lines := [arrival for arrival in arrivals if read(arrival.side.text).marks.is_retraction]):
            return list(zip(arrivals, self._trace(departures, arrivals, live), strict=True))
        earlier = [departure for departure in departures if marks_of(departure.side.text).is_retraction]
        departures = [departure for departure in departures if departure not in earlier]
        arrivals = [arrival for arrival in arrivals if arrival not in lines]
        traced = list(zip(lines, self._trace(earlier, lines, live), strict=True))
        for line in (version for _, version in traced if version.event in ("added", "revived")):
            for false in self._retracted_by(line, [departure.version for departure in departures], live):
                departures = [departure for departure in departures if departure.version != false]
                self._bury(self._record(false, false, event="retracted", evidence="", related=line.belief))
        return traced + list(zip(arrivals, self._trace(departures, arrivals, live), strict=True))

    def _retracted_by(
        self, line: Version, leaving: list[Version], live: Mapping[str, Mapping[Key, Version]]
    ) -> list[Version]:
        """The one with the id that the line gives, or with the words that it quotes; or one that left before.

        If it quotes a whole list, that is each of its items.
        """
        if items := self._items_retracted_by(line, leaving):
            return items
        name = marks_of(line.text).retracted_id
        named = [version for version in leaving if version.belief == name]
        quoted = [version for version in leaving if retracts(line.text, version.as_entry)]
        gone = [] if self._is_alive(name, live) else sorted(self._cache.versions("belief = ?", name))[-1:]
        return (named + quoted + [version for version in gone if version.event == "removed"])[:1]

    def _items_retracted_by(self, line: Version, leaving: list[Version]) -> list[Version]:
        """Return the items of the list that a retraction quotes whole: those that leave now, or else left before."""
        if items := [version for version in leaving if retracts_list_of(line.text, version.as_entry)]:
            return items
        for version in self._buried.values():
            if version.event != "removed" or not retracts_list_of(line.text, version.as_entry):
                continue
            came_back = self._cache.versions("belief = ? AND number > ?", version.belief, version.number)
            if not came_back:
                items.append(version)
        return items

    def _trace(
        self,
        departures: list[_Departure],
        arrivals: list[_Arrival],
        live: Mapping[str, Mapping[Key, Version]],
    ) -> list[Version]:
        """Record an event for each entry that came or went, and return the versions of those that came."""
        gone, come = [departure.side for departure in departures], [arrival.side for arrival in arrivals]
        links = descent(gone, come, self._around, self._fates)
        origins: dict[int, list[Link]] = defaultdict(list)
        for link in links:
            origins[link.new].append(link)
        taken = {departures[first.old].version.belief for first, *_ in origins.values() if first.kind != "split"}
        versions = []
        for at, arrival in enumerate(arrivals):
            if at in origins:
                olds = [(departures[link.old].version, link) for link in origins[at]]
                versions.append(self._continue(arrival, olds, taken))
            else:
                versions.append(self._begin(arrival, live, taken))
            taken.add(versions[-1].belief)
        linked = {link.old for link in links}
        for at, (version, _) in enumerate(departures):
            if at not in linked:
                self._bury(self._record(version, version, event="removed", evidence="", related=""))
        return versions

    def _continue(
        self,
        arrival: _Arrival,
        olds: list[tuple[Version, Link]],
        taken: set[str],
    ) -> Version:
        (old, link), *absorbed = olds
        is_split_off, is_gone = link.kind == "split" and old.belief in taken, (old.file, old.headings) in self._vanished
        new = continued(self._version(arrival), olds, self._earlier, is_split_off, is_gone)
        if link.evidence and is_cut_from(side_of(old), arrival.side) and self._holds_statements(new.file):
            new = self._dated_before_its_host(new, arrival.side)
        for other, joint in absorbed:
            self._record(other, other, event="merged", evidence=joint.evidence, related=old.belief)
        return self._record(new, old)

    def _begin(self, arrival: _Arrival, live: Mapping[str, Mapping[Key, Version]], taken: set[str]) -> Version:
        """A new belief, unless it is a removed one come back."""
        reading = read(arrival.side.text)
        new = self._version(arrival)
        graves = self._graves_like(reading.words)
        candidates = self._ended_namesakes(new) + graves
        for old in candidates:
            others = [side_of(version) for version in candidates if _is_rival(version, old, reading.key)]
            evidence = revival(side_of(old), arrival.side, self._around, others)
            is_of_a_kind = marks_of(old.text).is_retraction == marks_of(new.text).is_retraction
            if evidence is None or not old.is_end or old.belief in taken or not is_of_a_kind:
                continue
            if not self._is_alive(old.belief, live):
                return self._record(revived(new, old, evidence), old)
        return self._record(self._dated_by_its_copies(new, arrival.side, candidates), None)

    def _dated_before_its_host(self, new: Version, side: Side) -> Version:
        """Return `new` with the age of a removed entry that it restates, if that is older than the one that held it."""
        for old in self._graves_like(read(side.text).words):
            if old.file == new.file and returning(side_of(old), side, self._around) is not None:
                new = backdated(new, old, self._earlier)
        return new

    def _dated_by_its_copies(self, new: Version, side: Side, removed: Sequence[Version]) -> Version:
        """Return `new` with the age of the oldest entry, live or removed, that it repeats."""
        least = words_in_a_repeat(side.text)
        if not least or not self._holds_statements(new.file):
            return new
        live = [self._live[number] for number in self._word_index.nearest(read(side.text).words, _COPIES, least)]
        for old in (*live, *removed):
            is_known = (old.first, old.since) == (new.first, new.since)  # as copies of copies are
            if not is_known and repeats(side_of(old), side, self._around):
                new = backdated(new, old, self._earlier)
        return new

    def _holds_statements(self, file: str) -> bool:
        """Return whether a repeat in this file says the same. A second task, order or booking is a new one."""
        return self._tracked[file].role in (MEMORY, NO_ROLE)

    def _ended_namesakes(self, new: Version) -> list[Version]:
        if not self._cache.may_have(new.fingerprint):
            return []
        found = self._cache.versions(_ENDED_NAMESAKES, new.fingerprint, _LATEST_NAMESAKES)
        ended = [version for version in found if version.is_end]
        place = innermost(new.headings)
        ended.sort(key=lambda version: (version.text != new.text, innermost(version.headings) != place))
        return ended[:_EXACT_RETURNS]

    def _graves_like(self, words: frozenset[str]) -> list[Version]:
        shared = min(_MOST_ASKED, 1 + len(words) // _WORDS_FOR_EACH)
        return [self._buried[number] for number in self._graves.nearest(words, _GRAVES, shared, _COMMON_IN_GRAVES)]

    def _version(self, arrival: _Arrival) -> Version:
        """As if it began a belief."""
        text, section, copy = arrival.key
        file = arrival.side.path
        reading = read(text)
        seed = next_seed(self._cache, self._path_of(file), arrival.key)
        alias = alias_of(seed)
        place = (file, "", stored_section(section), text, copy)
        origin = (self._step, self._step, False, "", "")
        identity = (" ".join(sorted(reading.words)), digest(reading.fingerprint), marks_of(text, section).is_killed)
        return Version(0, self._step, alias, "added", *place, None, *origin, *identity, self._count + 1, seed, alias)

    def _record(self, version: Version, previous: Version | None, **changes: Any) -> Version:
        self._count += 1
        path, before = self._path_of(version.file), previous.number if previous else None
        version = version._replace(number=self._count, step=self._step, path=path, previous=before, **changes)
        self._cache.add(version)
        return version

    def _time(self, step: int) -> tuple[float, int]:
        return datetime.fromisoformat(self._cache.step(step).date).timestamp(), step

    def _member(self, number: int) -> Side | None:
        version = self._live.get(number)
        return side_of(version) if version else None

    def _enter(self, state: State) -> None:
        if state is not self._state:
            wanted = {version.number: version for file in state.live.values() for version in file.values()}
            came = [wanted[number] for number in wanted.keys() - self._live.keys()]
            self._shift(came, [self._live[number] for number in self._live.keys() - wanted.keys()])
            self._state = state

    def _shift(self, came: Iterable[Version], went: Iterable[Version]) -> None:
        for version in went:
            self._word_index.remove(version.number, self._live.pop(version.number).words.split())
        for version in came:
            self._live[version.number] = version
            self._word_index.add(version.number, version.words.split())

    def _bury(self, version: Version) -> None:
        self._removed.append(version.number)
        self._buried[version.number] = version
        self._graves.add(version.number, version.words.split())
        if len(self._removed) > _REMEMBERED:
            oldest = self._buried.pop(self._removed.popleft())
            self._graves.remove(oldest.number, oldest.words.split())
