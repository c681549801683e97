"""The lineage of the notes, worked out only for the entries that a question is about.

A version has the number of the change that made it. An entry is followed in the same words into any note, and through a
rewrite within its own. What has been worked out is kept.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property, lru_cache

from gitmemory.core.base.cache import Damaged
from gitmemory.core.base.model import Progress
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.history.continuation import LineageSoFar, continued, revived
from gitmemory.core.history.database import Key, LineageDatabase, Version
from gitmemory.core.history.differences import FileReader, keys_of
from gitmemory.core.history.former_ids import Arrivals
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.history.naming import alias_of, dated_alias_of, id_place_of, is_whole_id, place_of, seed_of
from gitmemory.core.history.note_changes import NoteChange, NoteChanges, NoteEdit
from gitmemory.core.history.note_links import NoteLinks
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import labels_in, stored_section
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.matching.matcher import Link

_MOST_KEPT = 10_000  # versions of one question; one about all the notes would make the cache several times their size


class NoteLineage(Lineage):
    """`blob_of` names a note's blob at this step, and `read` gives a blob's bytes."""

    def __init__(
        self,
        cache: LineageDatabase,
        step: int,
        changes: NoteChanges,
        blob_of: Callable[[str], str],
        read: FileReader,
        progress: Progress | None,
    ) -> None:
        super().__init__(cache, step, {})
        self.cache, self.changes, self.progress = cache, changes, progress
        self._blob_of, self._read = blob_of, read
        self._of_text, self._lines = lru_cache(maxsize=4096)(self._changes_of), lru_cache(maxsize=64)(self._lines_in)
        self._links = NoteLinks(changes, self._of_text)
        self._known: dict[int, Version | None] = {}  # None for an entry that went on as another
        self._not_kept: set[int] = set()  # the cache was asked for these
        self._made = 0
        self._change, self._rests_on = lru_cache(maxsize=256)(self._changed), lru_cache(maxsize=256)(self._bases_of)
        self._members: dict[str, int] = {}  # a version of each belief that has been met

    # The questions

    def placed(self, path: str, document: Document) -> list[tuple[Entry, Version]]:
        arrivals = [self._arrival_of(path, key) for key in keys_of(document, NOTES)]
        return [(entry, self.version(at)) for entry, at in zip(document.entries, arrivals, strict=True) if at]

    def living(self, belief: str) -> Version | None:
        return next((version for version in reversed(self.versions_of(belief)) if self.line_of(version)), None)

    def line_of(self, version: Version) -> int | None:
        """None unless it stands in its note."""
        if version.is_end or self._arrival_of(version.file, version.key) != version.number:
            return None
        return self._lines(version.file).get(place_of(version.file, version.key))

    def last_with(self, text: str, path: str | None = None) -> Version | None:
        """The latest version in these words that is live or, with none, the latest."""
        arrivals = [each for each in self._of_text(text) if each.is_arrival and path in (None, each.edit.path)]
        went = {each.place: each.number for each in self._of_text(text) if not each.is_arrival}
        last = max(arrivals, key=lambda each: (each.number > went.get(each.place, 0), each.number), default=None)
        return self.version(last.number) if last else None

    def version(self, number: int) -> Version:
        if not (version := self._version(number)):
            raise Damaged("a version is missing")
        return version

    def numbered(self, numbers: Iterable[int]) -> list[Version]:
        wanted, found = sorted({*numbers} - {0}), []
        self._load([number for number in wanted if number not in self._known])
        for done, number in enumerate(wanted, 1):
            found.append(self._version(number))
            if self.progress:
                self.progress(done, len(wanted))
        return [*filter(None, found)]

    def ancestry(self, version: Version) -> list[Version]:
        """Its belief's versions, up to this one."""
        found = [version]
        while found[-1].previous and (before := self.version(found[-1].previous)).belief == version.belief:
            found.append(before)
        return found[::-1]

    def versions_of(self, belief: str) -> list[Version]:
        stored = self._members.get(belief) or self._stored(belief)
        number = stored or self._aliases.get(belief)
        if not number or (member := self.version(number)).belief != belief:
            return []
        found = self.ancestry(member)[:1]
        for version in found:
            found += [each for each in self._next(version) if each.belief == belief and each not in found]
        return sorted(found)

    def merged_into(self, belief: str) -> set[str]:
        merges = (version for version in self.versions_of(belief) if version.event == "merged" and not version.is_end)
        parts = (self._version(link.old) for each in merges for link in self._links.of(each.number, each.text))
        return {part.belief for part in parts if part and part.related == belief}

    def named(self, name: str) -> list[str]:
        if not re.fullmatch("[a-z2-7]{1,8}", prefix := name.strip().lower()):
            return []
        if prefix in self._members or self._stored(prefix):
            return [prefix]
        numbers = [number for alias, number in self._aliases.items() if alias.startswith(prefix)]
        versions = self.numbered(numbers) or self._named_by_date(prefix)
        return sorted(
            {each.belief for each in versions if each.belief == each.alias} or {each.belief for each in versions}
        )

    def history(self, file: str | None = None) -> list[Version]:
        return self._versions("? IN (path, '')", file or "")

    def ever_holding(self, is_wanted: Callable[[str], bool], file: str | None) -> list[Version]:
        written = self.changes.texts(0, self.changes.last_text(self.step))
        texts = [each.text for each in written if is_wanted(each.labelled_text)]
        changes = (change for text in texts for change in self._of_text(text) if file in (None, change.edit.path))
        beliefs = {version.belief for version in self.numbered(change.number for change in changes)}
        return sorted(each for belief in beliefs for each in self.versions_of(belief) if file in (None, each.file))

    def latest(self, count: int) -> tuple[list[Version], bool]:
        """Those of the last changes, and whether there are earlier ones."""
        numbers = [number for edit in self.changes.edits("step <= ?", self.step) for number in edit.changes]
        return self.numbered(numbers[-count:]), len(numbers) > count

    # Working a version out

    def _version(self, number: int) -> Version | None:
        """Those that it rests on come first. A chain of them can be too long for recursion."""
        waiting = [number]
        while waiting:
            if (last := waiting[-1]) not in self._known and last not in self._not_kept:
                self._load([last])
            if last in self._known:
                waiting.pop()
            elif needed := [each for each in self._rests_on(last) if each not in self._known]:
                waiting += needed
            else:
                self._meet(last, version := self._worked_out(last))
                self._keep(last, version)
        return self._known[number]

    def _load(self, numbers: list[int]) -> None:
        for version in self._cache.numbered(numbers):
            self._meet(version.number, version)
        query = "SELECT number FROM went_on WHERE number IN (SELECT value FROM json_each(?))"
        self._known |= {number: None for (number,) in self._cache.database.execute(query, (json.dumps(numbers),))}
        self._not_kept.update(numbers)

    def _keep(self, number: int, version: Version | None) -> None:
        self._made += 1
        if not version:
            self._cache.database.execute("INSERT INTO went_on VALUES (?)", (number,))
        elif self._made <= _MOST_KEPT:
            self._cache.add(version)

    def _meet(self, number: int, version: Version | None) -> None:
        self._known[number] = version
        if version:
            self._members[version.belief] = number

    def _bases_of(self, number: int) -> list[int]:
        change, key = self._change(number)
        if change.is_arrival:
            went = [link.old for link in self._links.of(number, key[0])]
            return [*map(self._arrival_before, went)] or [*filter(None, [self._end_before(change, key)])]
        heirs = self._links.of(number, key[0])
        if not heirs:
            return [self._arrival_before(number)]
        is_absorbed = all(self._links.of(link.new, key[0])[0].old != number for link in heirs)
        return [self._arrival_before(number), heirs[0].new] if is_absorbed else []

    def _worked_out(self, number: int) -> Version | None:
        (change, key), bases = self._change(number), [self.version(each) for each in self._rests_on(number)]
        if not change.is_arrival:
            if not bases:
                return None
            old, *heirs = bases
            end = old._replace(number=number, step=change.edit.step, previous=old.number)
            if not heirs:
                return end._replace(event="removed", evidence="", related="")
            evidence = self._links.of(number, key[0])[0].evidence
            return end._replace(event="merged", evidence=evidence, related=heirs[0].belief)
        new = self._as_added(change, key)
        if not (links := self._links.of(number, key[0])):
            return revived(new, bases[0], "") if bases else new
        siblings = self._links.of(links[0].old, key[0])
        keeper = min((each for each in siblings if self._links.of(each.new, key[0])[0] == each), key=_claim)
        is_gone = bases[0].file == new.file and bases[0].headings in self.changes.difference(change.edit).vanished
        return continued(new, [*zip(bases, links, strict=True)], self._earlier, keeper.new != number, is_gone)

    def _as_added(self, change: NoteChange, key: Key) -> Version:
        (text, section, copy), number, (_, step, path, *_) = key, change.number, change.edit
        arrivals = [each for each in self._of_text(text) if each.is_arrival and each.id_place == change.id_place]
        seed = seed_of(change.id_place, sum(each.number < number for each in arrivals))
        place = (path, path, stored_section(section), text, copy)
        origin, identity = (step, step, False, "", ""), ("", 0, False)
        alias = alias_of(seed)
        return Version(number, step, alias, "added", *place, None, *origin, *identity, number, seed, alias)

    def _next(self, version: Version) -> list[Version]:
        """The versions that follow it at once."""
        if version.is_end:
            later = (each for each in self._of_text(version.text) if each.number > version.number and each.is_arrival)
            back = next((each.number for each in later if each.edit.path == version.file), 0)
            return [
                each for each in [self._version(back) if back else None] if each and each.previous == version.number
            ]
        changes, found = self._at(place_of(version.file, version.key), version.text), []
        for went in (each.number for each in changes if not each.is_arrival and each.number > version.number):
            if _standing(changes, went) == version.number:
                found += [went, *(link.new for link in self._links.of(went, version.text))]
        return [*filter(None, map(self._version, found))]

    def _end_before(self, change: NoteChange, key: Key) -> int:
        """The removal that an arrival takes back, or 0. It is the last that happened to those words in that note."""
        earlier = (each for each in reversed(self._of_text(key[0])) if each.number < change.number)
        last = next((each for each in earlier if each.edit.path == change.edit.path), None)
        return last.number if last and not last.is_arrival and not self._links.of(last.number, key[0]) else 0

    def _arrival_before(self, departure: int) -> int:
        change, key = self._change(departure)
        if not (arrival := _standing(self._at(change.place, key[0]), departure)):
            raise Damaged("an entry went that never came")
        return arrival

    def _arrival_of(self, path: str, key: Key) -> int:
        return _standing(self._at(place_of(path, key), key[0]), None)

    def _changed(self, number: int) -> tuple[NoteChange, Key]:
        edit, key = self.changes.edit_of(number), self.changes.placed(number).key
        return NoteChange(number, place_of(edit.path, key), id_place_of(edit.path, key), edit), key

    def _at(self, place: int, text: str) -> list[NoteChange]:
        return [change for change in self._of_text(text) if change.place == place]

    def _changes_of(self, text: str) -> list[NoteChange]:
        return [change for change in self.changes.of_text(text) if change.edit.step <= self.step]

    @cached_property
    def _earlier(self) -> LineageSoFar:
        return LineageSoFar(self.version, self._time)

    def _time(self, step: int) -> tuple[float, int]:
        return datetime.fromisoformat(self.moment(step).date).timestamp(), step

    def _path_at(self, version: Version, step: int) -> str:
        return next((each.path for each in self.ancestry(version) if each.step == step), version.path)

    def _lines_in(self, path: str) -> Mapping[int, int]:
        """The line of each place in a note."""
        blob, query = self._blob_of(path), "SELECT lines FROM holdings WHERE path = ? AND blob = ?"
        if known := self._cache.one(query, path, blob):
            return dict(json.loads(known))
        document = NOTES.read(decode_old(self._read(blob, path)) if blob else "")
        keys = keys_of(document, NOTES)
        lines = {place_of(path, key): entry.line for entry, key in zip(document.entries, keys, strict=True)}
        if blob.isalnum():  # it is committed
            self._cache.database.execute(
                "REPLACE INTO holdings VALUES (?, ?, ?)", (path, blob, json.dumps([*lines.items()]))
            )
        return lines

    # Finding a version

    def _versions(self, condition: str, *values: object) -> list[Version]:
        """Here the condition is on the edits, which have a step and a path."""
        edits: list[NoteEdit] = self.changes.edits(f"step <= ? AND {condition}", self.step, *values)
        return self.numbered(number for edit in edits for number in edit.changes)

    def _stored(self, belief: str) -> int:
        return self._cache.one("SELECT number FROM versions WHERE belief = ? AND step <= ?", belief, self.step) or 0

    @cached_property
    def _aliases(self) -> dict[str, int]:
        """Each arrival, by the id that it has if it begins a belief."""
        found, counts = {}, Counter[int]()
        for number, place in self.changes.arrivals():
            if self.changes.edit_of(number).step <= self.step:
                found[alias_of(seed_of(place, counts[place]))] = number
                counts[place] += 1
        return found

    def _labelled_arrivals(self, read: FileReader) -> Iterator[Arrivals]:
        for edit in self.changes.edits("step <= ?", self.step):
            come = zip(edit.changes, self.changes.difference(edit).come, strict=False)
            numbers = {key: number for number, (key, _) in come if labels_in(key[1])}
            if numbers:
                text = decode_old(read(json.loads(edit.blobs)[-1], edit.path))
                yield Arrivals(edit.path, self.moment(edit.step).date, text, numbers)

    def _named_by_date(self, name: str) -> list[Version]:
        if not is_whole_id(name):
            return []
        numbers = []
        for edit in self.changes.edits("step <= ?", self.step):
            date = self.moment(edit.step).date
            for number, (key, _) in zip(edit.changes, self.changes.difference(edit).come, strict=False):
                if dated_alias_of(date, edit.path, key) == name:
                    numbers.append(number)
        return self.numbered(numbers)


def _claim(link: Link) -> tuple[bool, int]:
    """Of the entries that continue one, the first by this keeps its id."""
    return link.kind == "split", link.new


def _standing(changes: Sequence[NoteChange], before: int | None) -> int:
    """Of the changes at one place, the arrival that stood there before a change, or at the end; 0 for none.

    Two branches may bring the same entry, and then the first counts.
    """
    arrival, is_there = 0, False
    for change in changes:
        if before is not None and change.number >= before:
            break
        if change.is_arrival and not is_there:
            arrival = change.number
        is_there = change.is_arrival
    return arrival
