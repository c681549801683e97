"""The lineage of some files as of one commit or the work tree, and the questions that it answers."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gitmemory.core.base.cache import digest
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED, Concern, Moment
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.history.database import Key, LineageDatabase, State, StepRow, Version
from gitmemory.core.history.differences import FileReader, keys_of
from gitmemory.core.history.former_ids import Arrivals, versions_formerly_named
from gitmemory.core.history.naming import dated_alias_of, is_whole_id
from gitmemory.core.markdown.declarations import wording
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import Label
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.matching.reading import read


@dataclass(frozen=True)
class Belief:
    """A live entry with its origin. `inferred` says that some link back to that origin is a guess.

    `support` is evidenced, named, estimate, none or broken. `label` has the words that introduce its list.
    """

    id: str
    path: str
    line: int
    end_line: int
    text: str
    inferred: bool
    first_seen: Moment
    since: Moment
    support: str = "none"
    concerns: tuple[Concern, ...] = ()
    label: str = ""


@dataclass(frozen=True)
class Event:
    """One thing that happened to a belief.

    `related` is the belief that it was merged into, split from or promoted from, or the line that retracts it.
    `previous_path` is set for a move from another file. `run` is the run that made the change; with none, it is the
    owner's. `forgotten` is set for an entry that `forget` removed, and has the reason if one was given.
    """

    id: str
    event: str
    commit: str
    date: str
    author: str
    path: str
    text: str
    previous: str | None
    inferred: bool
    evidence: str
    related: str | None
    previous_path: str | None = None
    run: str | None = None
    forgotten: str | None = None
    label: str = ""


class Birth(NamedTuple):
    """How a belief first stood in its own files."""

    commit: str
    file: str
    text: str


class SearchedText(NamedTuple):
    """The part of a version that is searched."""

    number: int
    step: int
    belief: str
    file: str
    section: str
    text: str


class Lineage:
    """Valid only inside the `with` block of `Source.open_lineage`."""

    def __init__(self, cache: LineageDatabase, step: int, roles: Mapping[str, Role]) -> None:
        self._cache, self.step, self._roles = cache, step, roles
        self._steps: dict[int, StepRow] = {}

    @cached_property
    def state(self) -> State:
        return self._cache.state(self._holder)

    @cached_property
    def _holder(self) -> int:
        """The step whose state this one has."""
        return int(self._cache.one("SELECT state FROM steps WHERE step = ?", self.step) or 0)

    @cached_property
    def _alive(self) -> dict[str, Version]:
        return {version.belief: version for file in self.state.live.values() for version in file.values()}

    @cached_property
    def last_committed(self) -> int:
        return self.step - bool(self.step and self.moment(self.step).commit == UNCOMMITTED)

    @cached_property
    def forgotten(self) -> dict[tuple[int, str], str]:
        """The reason for each step and wording that `forget` was given."""
        rows = self._cache.database.execute("SELECT * FROM forgotten WHERE step <= ?", (self.step,))
        return {(step, name): reason for step, name, reason in rows}

    def as_of(self, commit: str) -> Lineage | None:
        """The lineage at an earlier commit, if that is in this one's past."""
        step = self.step_of(commit)
        return Lineage(self._cache, step, self._roles) if step and step <= self.step else None

    def living(self, belief: str) -> Version | None:
        """Its version at this step, if it is in a file."""
        return self._alive.get(belief)

    def all_living(self) -> list[Version]:
        return list(self._alive.values())

    def moment(self, step: int, path: str = "") -> Moment:
        if step not in self._steps:
            self._steps[step] = self._cache.step(step)
        row = self._steps[step]
        return Moment(row.commit, row.date, row.author, bool(row.is_cut), path)

    def origin(self, version: Version) -> tuple[bool, Moment, Moment]:
        """Whether that rests on a guess, when it was first seen, and since when it has said what it says."""
        root = self.root(version)
        paths = {version.step: version.path, root.step: root.path}
        since = paths.get(version.since) or self._path_at(version, version.since)
        return bool(version.inferred), self.moment(version.first, root.path), self.moment(version.since, since)

    def root(self, version: Version) -> Version:
        return version if version.root == version.number else self.version(version.root)

    def birth(self, version: Version) -> Birth:
        root = self.root(version)
        return Birth(self.moment(root.step).commit, root.file, root.text)

    def placed(self, path: str, document: Document) -> list[tuple[Entry, Version]]:
        """Each entry of a file, as it is at this step, with its version."""
        live = self._cache.live_in(self._holder, path)
        keys = keys_of(document, self._roles.get(path, NO_ROLE))
        return [(entry, live[key]) for entry, key in zip(document.entries, keys, strict=True) if key in live]

    def placed_in(self, documents: Mapping[str, Document]) -> list[tuple[Entry, Version]]:
        """Return each entry of these files, which are given by path, with its version."""
        found = []
        for path, document in documents.items():
            found += self.placed(path, document)
        return found

    def beliefs(self, path: str, document: Document) -> list[Belief]:
        return [self.belief(entry, version) for entry, version in self.placed(path, document)]

    def belief(self, entry: Entry, version: Version) -> Belief:
        origin = self.origin(version)
        return Belief(version.belief, version.file, entry.line, entry.end_line, entry.text, *origin, label=entry.label)

    def events(self, versions: list[Version]) -> list[Event]:
        earlier = {version.number: version for version in self.numbered({v.previous or 0 for v in versions})}
        events = []
        for each in filter(lambda version: version.event, versions):
            when, before = self.moment(each.step), earlier.get(each.previous or 0)
            said = (each.path, each.text, before.text if before else None)
            left = before.path if before and before.file != each.file else None
            link = (bool(each.evidence), each.evidence, each.related or None)
            why = self.forgotten.get((each.step, wording(each.text))) if each.is_end and self.forgotten else None
            made = (when.commit, when.date, when.author)
            events.append(Event(each.belief, each.event, *made, *said, *link, left, forgotten=why, label=each.label))
        return events

    def blobs_of(self, path: str, most: int) -> list[tuple[str, str]]:
        """The date and blob of up to about `most` of a file's committed versions, evenly spread."""
        query = "SELECT date, blobs FROM states JOIN steps USING (step) WHERE on_spine AND step <= ? ORDER BY step"
        rows = self._cache.database.execute(query, (self.step,)).fetchall()
        spread = [(date, json.loads(blobs)) for date, blobs in rows[:: -1 - len(rows) // most]][::-1]
        return [(date, blobs[path]) for date, blobs in spread if path in blobs]

    def life(self, name: str) -> list[Version]:
        """Every version of the belief whose id, or else one of whose other names, starts with `name`."""
        beliefs = self.named(name)
        if len(beliefs) != 1:
            cause = f"fits {len(beliefs)} beliefs" if beliefs else "is no belief's id"
            raise UsageError(f'"{name}" {cause}; `gitmemory blame`, `log` and `search` list ids')
        return self.versions_of(beliefs[0])

    def named(self, name: str) -> list[str]:
        """Return the beliefs whose id, or else one of whose other ids, starts with `name`."""
        prefix = name.strip().lower()
        if not prefix:
            return []
        versions = (
            self._versions("belief >= ? AND belief < ?", prefix, prefix + "~")
            or self._versions("alias >= ? AND alias < ?", prefix, prefix + "~")
            or self._named_by_date(prefix)
        )
        return sorted({version.belief for version in versions})

    def _named_by_date(self, name: str) -> list[Version]:
        """Return the versions that had this id when ids hashed the date too."""
        if not is_whole_id(name):
            return []
        dates = dict(self._cache.database.execute("SELECT step, date FROM steps"))
        arrivals = (version for version in self.history() if not version.is_end)
        return [
            version for version in arrivals if dated_alias_of(dates[version.step], version.path, version.key) == name
        ]

    def formerly_named(self, name: str, read: FileReader) -> list[str]:
        """Return the beliefs of the list that had this id, or whose label had, the live ones first.

        `read` gives a blob's bytes.
        """
        versions = self.numbered(versions_formerly_named(name, self._labelled_arrivals(read)))
        beliefs = dict.fromkeys(version.belief for version in sorted(versions))
        return sorted(beliefs, key=lambda belief: self.living(belief) is None)

    def _labelled_arrivals(self, read: FileReader) -> Iterator[Arrivals]:
        by_place: dict[tuple[int, str], dict[Key, int]] = defaultdict(dict)
        for version in self._versions("instr(section, ?)", Label.stored_prefix):
            if not version.is_end:
                by_place[version.step, version.path][version.key] = version.number
        for (step, path), numbers in by_place.items():
            blobs = json.loads(self._cache.one("SELECT blobs FROM states WHERE step = ?", step))
            yield Arrivals(path, self.moment(step).date, decode_old(read(blobs[path], path)), numbers)

    # Each list of versions is oldest first.

    def history(self, file: str | None = None) -> list[Version]:
        """Every version, or those of one file under any of its names."""
        return self._versions("? IN (file, path)", file) if file else self._versions("1")

    def ever_holding(self, is_wanted: Callable[[str], bool], file: str | None) -> list[Version]:
        """Those of each belief that ever had such a text."""
        versions = self.history(file)
        beliefs = {version.belief for version in versions if is_wanted(version.as_entry.labelled_text)}
        return [version for version in versions if version.belief in beliefs]

    def dated_from(self, day: str) -> list[Version]:
        """The versions whose commits are dated this day or later, by their authors' clocks."""
        return self._versions("step IN (SELECT step FROM steps WHERE date >= ?)", day)

    def made_in(self, commits: Sequence[str]) -> list[Version]:
        wanted = "SELECT step FROM steps WHERE hash IN (SELECT value FROM json_each(?))"
        return self._versions(f"step IN ({wanted})", json.dumps(commits))

    def after(self, step: int) -> list[Version]:
        return self._versions("step > ?", step)

    def versions_of(self, belief: str) -> list[Version]:
        return self._versions("belief = ?", belief)

    def merged_into(self, belief: str) -> set[str]:
        return {version.belief for version in self._versions("related = ? AND event = 'merged'", belief)}

    def worded_as(self, text: str) -> list[Version]:
        """The versions with the same words, whatever their dates, sources and layout."""
        return self._versions("fingerprint = ?", digest(read(text).fingerprint))

    def graves(self) -> list[str]:
        """Return the text of every post-mortem that was ever written, even of those that were lifted."""
        return [version.text for version in self._versions("is_killed")]

    def version(self, number: int) -> Version:
        (found,) = self._cache.numbered([number])
        return found

    def numbered(self, numbers: Iterable[int]) -> list[Version]:
        return self._cache.numbered(numbers)

    def wordings_after(self, step: int) -> list[SearchedText]:
        """Each text that a belief took on after this step."""
        start = self._cache.one("SELECT number FROM versions WHERE step <= ? ORDER BY number DESC LIMIT 1", step) or 0
        query = """SELECT new.number, new.step, new.belief, new.file, new.section, new.text FROM versions new
            LEFT JOIN versions old ON old.number = new.previous
            WHERE new.number > ? AND new.step <= ? AND new.text IS NOT old.text"""
        return list(map(SearchedText._make, self._cache.database.execute(query, (start, self.step))))

    def step_of(self, commit: str) -> int | None:
        return self._cache.step_of(commit)

    def commits_after(self, step: int) -> dict[str, int]:
        """Each with its own step."""
        query = "SELECT hash, step FROM steps WHERE step > ? AND step <= ? AND hash != ?"
        return dict(self._cache.database.execute(query, (step, self.step, UNCOMMITTED)))

    def annex(self, schema: Sequence[str], on_cut: str) -> sqlite3.Connection:
        """Room in the cache for a caller's own tables. `on_cut` runs for each `old.step` that the cache forgets."""
        self._cache.cut_back(self.step)
        for statement in (*schema, f"CREATE TRIGGER IF NOT EXISTS cut AFTER DELETE ON steps BEGIN {on_cut} END"):
            self._cache.database.execute(statement)
        return self._cache.database

    def _path_at(self, version: Version, step: int) -> str:
        query = "SELECT path FROM versions WHERE belief = ? AND step = ?"
        return self._cache.one(query, version.belief, step) or version.path

    def _versions(self, condition: str, *values: object) -> list[Version]:
        return sorted(self._cache.versions(f"step <= ? AND {condition}", self.step, *values))
