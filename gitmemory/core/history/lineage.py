"""Query the lineage of some files, as of one commit or the work tree.

A belief is an entry followed through its rewrites, under one id. Each event in its life, such as "added", "revised" or
"removed", makes a new version of it. The lineage is all those versions. Commits are numbered in order, and a commit's
number is called its step.
"""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from gitmemory.core.base.cache import hash_text
from gitmemory.core.base.errors import UsageError
from gitmemory.core.base.model import UNCOMMITTED, Concern, Moment
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.history.database import EntryKey, LineageDatabase, State, StepRow, Version, all_versions_in
from gitmemory.core.history.differences import FileReader, keys_of
from gitmemory.core.history.former_ids import AddedListItems, find_versions_by_former_ids
from gitmemory.core.history.ids import format_1_id, is_full_id
from gitmemory.core.markdown.declarations import wording_hash
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import Label
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.matching.analysis import analyze

AGENT = "agent"  # the author that is shown for the work of any run


@dataclass(frozen=True)
class Belief:
    """An entry that is in a file, with its id and its age.

    Attributes:
        inferred: Whether any link back to its first version is a guess.
        first_seen: The commit in which it was first written.
        since: The commit in which its meaning last changed.
        support: How well it is sourced: evidenced, named, estimate, none or broken.
        concerns: The reasons to doubt it, such as a conflict with another entry.
        label: The line that introduces its list, if any.
        section: The headings above it, outermost first, and then the labels that `label` is made of.
        needs_source: Whether it is a memory entry that states a figure, and names no source.
        run: The agent run that first wrote it, or None if no run did.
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
    section: tuple[str, ...] = ()
    needs_source: bool = False
    run: str | None = None

    @property
    def author(self) -> str:
        """Who first wrote it. That is "agent" for a run, which often commits under the owner's name."""
        return AGENT if self.run else self.first_seen.author


@dataclass(frozen=True)
class Event:
    """One thing that happened to a belief.

    Attributes:
        previous: Its text before the event.
        inferred: Whether the link to the previous version is a guess. If so, `evidence` gives the reasons.
        related: The id of the belief that it was merged into, split from, promoted from or retracted by.
        previous_path: The file that it moved from, if that is another one.
        run: The agent run that made the change, or None if the owner made it.
        forgotten: Set if `forget` removed the entry, to the reason that was given or to "".
        section: The headings and labels above it, outermost first.
        subject: The first line of the commit's message.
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
    section: tuple[str, ...] = ()
    subject: str = ""

    @property
    def is_from_note(self) -> bool:
        """Whether it brings an entry into a file after a note had said the same."""
        return self.event == "moved" and bool(self.previous_path and self.related)

    @property
    def kind(self) -> str:
        """Its name for a reader. An entry that began in a note was "added", whether or not the note still has it."""
        return "added" if self.is_from_note else self.event


class Origin(NamedTuple):
    """When a belief was first written, and when its meaning last changed."""

    is_inferred: bool  # whether these dates rest on a guess
    first_seen: Moment
    since: Moment


class FirstWording(NamedTuple):
    """The text with which a belief first appeared in the traced files, and where."""

    commit: str
    file: str
    text: str


class SearchedText(NamedTuple):
    """The fields of a version that the search index needs."""

    number: int
    step: int
    belief: str
    file: str
    section: str
    text: str


class Lineage:
    """The lineage up to one step. It can be used only inside the `with` block of `LineageSource.open_lineage`."""

    def __init__(self, cache: LineageDatabase, step: int, roles: Mapping[str, Role]) -> None:
        self.step = step
        self._cache = cache
        self._roles = roles
        self._step_rows: dict[int, StepRow] = {}

    # Commits

    @cached_property
    def last_committed_step(self) -> int:
        """The last step that is a real commit, and not the uncommitted edits."""
        if self.step and self.moment(self.step).commit == UNCOMMITTED:
            return self.step - 1
        return self.step

    def as_of(self, commit: str) -> Lineage | None:
        """Return the lineage at an earlier commit, or None if that commit is not in this lineage's history."""
        step = self.step_of(commit)
        if not step or step > self.step:
            return None
        return Lineage(self._cache, step, self._roles)

    def step_of(self, commit: str) -> int | None:
        return self._cache.step_of(commit)

    def answer_once(self, commit: str, question: object, compute: Callable[[], object]) -> Any:
        """Return the JSON value from a search of the history up to a commit. It is computed only the first time."""
        step = None if commit == UNCOMMITTED else self.step_of(commit)
        return self._cache.answer_once(step, question, compute)

    def moment(self, step: int, path: str = "") -> Moment:
        """Return the commit, date and author of a step."""
        if step not in self._step_rows:
            self._step_rows[step] = self._cache.get_step(step)
        row = self._step_rows[step]
        return Moment(row.commit, row.date, row.author, at_or_before=bool(row.has_unknown_past), path=path)

    def commits_after(self, step: int) -> dict[str, int]:
        """Return the commits after a step, each mapped to its own step."""
        query = "SELECT hash, step FROM steps WHERE step > ? AND step <= ? AND hash != ?"
        return dict(self._cache.execute(query, step, self.step, UNCOMMITTED))

    def sample_blobs(self, path: str, max_count: int) -> list[tuple[str, str]]:
        """Return (date, blob id) for up to `max_count` committed versions of a file, evenly spread and oldest first."""
        query = """SELECT date, blobs FROM states JOIN steps USING (step)
            WHERE is_first_parent AND step <= ? ORDER BY step"""
        rows = self._cache.execute(query, self.step).fetchall()
        stride = 1 + len(rows) // max_count
        newest_first = rows[::-stride]  # counted from the end, so that the newest is always included

        samples = []
        for date, blobs_json in reversed(newest_first):
            blobs = json.loads(blobs_json)
            if path in blobs:
                samples.append((date, blobs[path]))
        return samples

    # The entries that exist at this step

    @cached_property
    def state(self) -> State:
        return self._cache.load_state(self._state_step)

    @cached_property
    def _state_step(self) -> int:
        """The step under which the state is stored. It is an earlier one if this commit changed no traced file."""
        return int(self._cache.fetch_value("SELECT state FROM steps WHERE step = ?", self.step) or 0)

    @cached_property
    def _live_by_id(self) -> dict[str, Version]:
        return {version.belief_id: version for version in all_versions_in(self.state.live)}

    def live_version(self, belief: str) -> Version | None:
        """Return the current version of the belief with this id, or None if it is not in any file."""
        return self._live_by_id.get(belief)

    def live_versions(self) -> list[Version]:
        return list(self._live_by_id.values())

    def entries_with_versions(self, path: str, document: Document) -> list[tuple[Entry, Version]]:
        """Return each entry of a file with its version. `document` is the file as it is at this step."""
        live = self._cache.load_live_versions(self._state_step, path)
        keys = keys_of(document, self._roles.get(path, NO_ROLE))
        return [(entry, live[key]) for entry, key in zip(document.entries, keys, strict=True) if key in live]

    def all_entries_with_versions(self, documents: Mapping[str, Document]) -> list[tuple[Entry, Version]]:
        """Return each entry of these files, which are given by path, with its version."""
        pairs = []
        for path, document in documents.items():
            pairs += self.entries_with_versions(path, document)
        return pairs

    def beliefs(self, path: str, document: Document) -> list[Belief]:
        """Return a Belief for each entry of a file."""
        return [self.make_belief(entry, version) for entry, version in self.entries_with_versions(path, document)]

    def make_belief(self, entry: Entry, version: Version) -> Belief:
        origin = self.origin(version)
        return Belief(
            id=version.belief_id,
            path=version.file,
            line=entry.line,
            end_line=entry.end_line,
            text=entry.text,
            inferred=origin.is_inferred,
            first_seen=origin.first_seen,
            since=origin.since,
            label=entry.label,
            section=entry.section,
        )

    # Where a belief came from

    def origin(self, version: Version) -> Origin:
        first_version = self.first_version(version)
        if version.since_step == first_version.step:
            path_at_last_change = first_version.path
        elif version.since_step == version.step:
            path_at_last_change = version.path
        else:
            path_at_last_change = self._path_at(version, version.since_step)
        return Origin(
            is_inferred=bool(version.is_inferred),
            first_seen=self.moment(version.first_seen_step, first_version.path),
            since=self.moment(version.since_step, path_at_last_change),
        )

    def first_version(self, version: Version) -> Version:
        """Return the version in which the belief was first seen."""
        return version if version.first_number == version.number else self.version(version.first_number)

    def first_wording(self, version: Version) -> FirstWording:
        first_version = self.first_version(version)
        return FirstWording(self.moment(first_version.step).commit, first_version.file, first_version.text)

    def _path_at(self, version: Version, step: int) -> str:
        """Return the path of the file that the version's belief was in at an earlier step."""
        query = "SELECT path FROM versions WHERE belief = ? AND step = ?"
        return self._cache.fetch_value(query, version.belief_id, step) or version.path

    # Events

    def events(self, versions: list[Version]) -> list[Event]:
        """Return the event that made each version. Skip the versions in which only the formatting changed."""
        previous_numbers = {version.previous_number for version in versions if version.previous_number}
        previous_by_number = {previous.number: previous for previous in self.get_versions(previous_numbers)}

        events = []
        for version in versions:
            if version.event:
                previous = previous_by_number.get(version.previous_number or 0)
                events.append(self._make_event(version, previous))
        return events

    def _make_event(self, version: Version, previous: Version | None) -> Event:
        moment = self.moment(version.step)
        forget_reason = None
        if version.is_end and self._forget_reasons:
            forget_reason = self._forget_reasons.get((version.step, wording_hash(version.text)))
        return Event(
            id=version.belief_id,
            event=version.event,
            commit=moment.commit,
            date=moment.date,
            author=moment.author,
            path=version.path,
            text=version.text,
            previous=previous.text if previous else None,
            inferred=bool(version.evidence),
            evidence=version.evidence,
            related=version.related_id or None,
            previous_path=previous.path if previous and previous.file != version.file else None,
            forgotten=forget_reason,
            label=version.label,
            section=version.headings,
        )

    @cached_property
    def _forget_reasons(self) -> dict[tuple[int, str], str]:
        """The reasons that were given to `gitmemory forget`, by step and by the wording of the removed entry."""
        rows = self._cache.execute("SELECT * FROM forgotten WHERE step <= ?", self.step)
        return {(step, old_wording): reason for step, old_wording, reason in rows}

    # Finding beliefs by id

    def versions_by_id_prefix(self, name: str) -> list[Version]:
        """Return all versions of the one belief whose id starts with `name`. Raise UsageError unless there is one."""
        ids = self.find_ids(name)
        if len(ids) != 1:
            problem = f"matches {len(ids)} beliefs" if ids else "is not the id of any belief"
            raise UsageError(f'"{name}" {problem}; `gitmemory blame`, `log` and `search` list ids')
        return self.versions_of(ids[0])

    def find_ids(self, name: str) -> list[str]:
        """Return the belief ids that start with `name`. If there are none, try the beliefs' alternative ids."""
        prefix = name.strip().lower()
        if not prefix:
            return []
        prefix_end = prefix + "~"  # this sorts after every character of an id
        versions = (
            self._select_versions("belief >= ? AND belief < ?", prefix, prefix_end)
            or self._select_versions("alias >= ? AND alias < ?", prefix, prefix_end)
            or self._find_by_format_1_id(prefix)
        )
        return sorted({version.belief_id for version in versions})

    def _find_by_format_1_id(self, old_id: str) -> list[Version]:
        """Return the versions that had this id in format 1 of the memory, where ids depended on the date too."""
        if not is_full_id(old_id):
            return []
        return self._versions_by_format_1_id.get(old_id, [])

    @cached_property
    def _versions_by_format_1_id(self) -> dict[str, list[Version]]:
        dates_by_step = dict(self._cache.execute("SELECT step, date FROM steps"))
        versions = defaultdict(list)
        for version in self.history():
            if not version.is_end:
                versions[format_1_id(dates_by_step[version.step], version.path, version.key)].append(version)
        return versions

    def find_by_former_id(self, former_id: str, read_blob: FileReader) -> list[str]:
        """Return the ids of the items in the list that had this id in release 0.2, the live ones first."""
        former_id = former_id.strip().lower()
        return self._find_by_former_ids([former_id], read_blob).get(former_id, [])

    def find_by_old_ids(self, old_ids: Collection[str], read_blob: FileReader) -> dict[str, list[str]]:
        """Return today's ids for each id that format 1 or release 0.2 gave out. Skip all other ids."""
        ids = {}
        for old_id in old_ids:
            versions = self._find_by_format_1_id(old_id)
            if versions:
                ids[old_id] = sorted({version.belief_id for version in versions})
        return ids | self._find_by_former_ids(set(old_ids) - ids.keys(), read_blob)

    def _find_by_former_ids(self, former_ids: Collection[str], read_blob: FileReader) -> dict[str, list[str]]:
        item_ids = {}
        for former_id, numbers in find_versions_by_former_ids(former_ids, self._added_list_items(read_blob)).items():
            ids = dict.fromkeys(version.belief_id for version in sorted(self.get_versions(numbers)))
            item_ids[former_id] = sorted(ids, key=lambda belief_id: self.live_version(belief_id) is None)
        return item_ids

    def _added_list_items(self, read_blob: FileReader) -> Iterator[AddedListItems]:
        """Yield the entries under a label that each commit added to each file, oldest first."""
        numbers_by_step_and_path: dict[tuple[int, str], dict[EntryKey, int]] = defaultdict(dict)
        for version in self._select_versions("instr(section, ?)", Label.stored_prefix):
            if not version.is_end:
                numbers_by_step_and_path[version.step, version.path][version.key] = version.number

        for (step, path), version_numbers in numbers_by_step_and_path.items():
            blobs = json.loads(self._cache.fetch_value("SELECT blobs FROM states WHERE step = ?", step))
            file_text = decode_leniently(read_blob(blobs[path], path))
            yield AddedListItems(path, self.moment(step).date, file_text, version_numbers)

    # Finding versions. Each list is oldest first.

    def version(self, number: int) -> Version:
        (version,) = self._cache.get_versions([number])
        return version

    def get_versions(self, numbers: Iterable[int]) -> list[Version]:
        return self._cache.get_versions(numbers)

    def history(self, file: str | None = None) -> list[Version]:
        """Return all versions, or only those in one file. The file may be given by any path that it has had."""
        if file:
            return self._select_versions("? IN (file, path)", file)
        return self._select_versions("1")

    def versions_of(self, belief: str) -> list[Version]:
        return self._select_versions("belief = ?", belief)

    def versions_of_each(self, beliefs: Collection[str]) -> list[list[Version]]:
        """Return `versions_of` for each belief."""
        return [self.versions_of(belief) for belief in beliefs]

    def versions_of_matching_beliefs(self, is_match: Callable[[str], bool], file: str | None) -> list[Version]:
        """Return all versions of each belief whose text ever satisfied `is_match`."""
        versions = self.history(file)
        ids = {version.belief_id for version in versions if is_match(version.as_entry.labelled_text)}
        return [version for version in versions if version.belief_id in ids]

    def versions_since_day(self, day: str) -> list[Version]:
        """Return the versions from commits dated on or after this day, in the author's time zone."""
        return self._select_versions("step IN (SELECT step FROM steps WHERE date >= ?)", day)

    def versions_in_commits(self, commits: Sequence[str]) -> list[Version]:
        steps_query = "SELECT step FROM steps WHERE hash IN (SELECT value FROM json_each(?))"
        return self._select_versions(f"step IN ({steps_query})", json.dumps(commits))

    def versions_after(self, step: int) -> list[Version]:
        return self._select_versions("step > ?", step)

    def versions_with_same_words(self, text: str) -> list[Version]:
        """Return the versions that have the same words as `text`, whatever their dates, sources and formatting."""
        return self._select_versions("fingerprint = ?", hash_text(analyze(text).fingerprint))

    def texts_with(self, word: str, skipped_files: Collection[str]) -> list[str]:
        """Return the texts, each after its headings and labels, that have ever had this ASCII word in any case."""
        query = """SELECT DISTINCT section || text FROM versions WHERE step <= ?1 AND (text LIKE ?2 OR section LIKE ?2)
            AND file NOT IN (SELECT value FROM json_each(?3))"""
        rows = self._cache.execute(query, self.step, f"%{word}%", json.dumps(list(skipped_files)))
        return [text for (text,) in rows]

    def merged_into(self, belief: str) -> set[str]:
        """Return the ids of the beliefs that were merged into this one."""
        return set(self._merged_ids.get(belief, ()))

    @cached_property
    def _merged_ids(self) -> dict[str, list[str]]:
        """The ids of the merged beliefs, by the id of the belief that they were merged into."""
        merged_ids = defaultdict(list)
        for version in self._select_versions("event = 'merged'"):
            merged_ids[version.related_id].append(version.belief_id)
        return merged_ids

    def killed_ideas(self) -> list[str]:
        """Return the text of every entry that ever recorded a killed idea, even if the idea was allowed again."""
        return [version.text for version in self._select_versions("is_killed")]

    def _select_versions(self, condition: str, *values: object) -> list[Version]:
        """Return the versions up to this step that satisfy an SQL condition."""
        return sorted(self._cache.select_versions(f"step <= ? AND {condition}", self.step, *values))

    # For the search index

    def new_texts_after(self, step: int) -> list[SearchedText]:
        """Return the versions after this step in which a belief got a new text."""
        last_number_query = "SELECT number FROM versions WHERE step <= ? ORDER BY number DESC LIMIT 1"
        last_number = self._cache.fetch_value(last_number_query, step) or 0
        query = """SELECT new.number, new.step, new.belief, new.file, new.section, new.text FROM versions new
            LEFT JOIN versions old ON old.number = new.previous
            WHERE new.number > ? AND new.step <= ? AND new.text IS NOT old.text"""
        return [SearchedText._make(row) for row in self._cache.execute(query, last_number, self.step)]

    def add_tables(self, schema: Sequence[str], on_step_deleted: str) -> sqlite3.Connection:
        """Create the caller's own tables in the cache file, and return the connection.

        The second argument is SQL that keeps those tables in sync. It runs for each step that the cache deletes, and
        can refer to that step as `old.step`.
        """
        self._cache.delete_after(self.step)
        for statement in schema:
            self._cache.execute(statement)
        self._cache.execute(f"CREATE TRIGGER IF NOT EXISTS cut AFTER DELETE ON steps BEGIN {on_step_deleted} END")
        return self._cache.connection
