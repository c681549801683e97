"""Answer the rules' questions about a commit's ancestors: which texts and ids were there, and what was killed?

A post-mortem is an entry that records a killed idea or retracts an earlier statement.

Only the commit's own ancestors are consulted, so that a later commit or another branch can never change its verdict.
The lineage that `blame` uses cannot promise that, because it is traced from one tip, using that tip's layout. In the
tables here, each row is a fact about a single commit.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmemory.core.base.cache import hash_text
from gitmemory.core.base.errors import MissingObjectError
from gitmemory.core.check.known_ids import AddedIds, iter_ids_in_file
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.git.ancestry import Ancestry
from gitmemory.core.git.commits import find_former_path, read_blob_edits, read_commits
from gitmemory.core.git.repository import encode_lines
from gitmemory.core.git.snapshots import CommitSnapshot, IndexSnapshot, Snapshot
from gitmemory.core.history.differences import BlobPair, ChangedEntry, Difference
from gitmemory.core.history.ids import hash_entry_for_id
from gitmemory.core.markdown.declarations import select_forgotten_wordings, wording_hash
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.matcher import match_entries
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store, read_config
from gitmemory.core.text.words import strip_formatting

# indexed_tips: for each file, the commits up to which its history has been read.
# added_texts:  which commit added which text to which file.
# added_keys:   the same, but with the hash that the entry's id is computed from.
# events:       the `_FileEvent` of each commit that has one, as JSON.
SCHEMA = """
CREATE TABLE IF NOT EXISTS indexed_tips (file TEXT PRIMARY KEY, tips TEXT);
CREATE TABLE IF NOT EXISTS added_texts (text_key INTEGER, hash TEXT, PRIMARY KEY (text_key, hash)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS added_keys (
    file TEXT, entry_hash INTEGER, hash TEXT, PRIMARY KEY (file, entry_hash, hash)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (file TEXT, hash TEXT, event TEXT, PRIMARY KEY (file, hash));
"""

_MAX_TIPS_PER_FILE = 8  # commits that only a dropped tip reaches are read again when needed
_GLOB_CHARACTER = re.compile(r"[*?\[\\]")  # any of * ? [ \


class _File(NamedTuple):
    path: str
    role_name: str

    @property
    def key(self) -> str:
        """The string that identifies this file in the database."""
        return json.dumps(self)

    def text_key(self, text: str) -> int:
        """Return the number that identifies a text of this file in the database."""
        return hash_text(f"{self.path}\0{self.role_name}\0{strip_formatting(text)}")


class _FileEvent(NamedTuple):
    """The changes that one commit made to a file, other than adding ordinary entries."""

    renamed_from: str | None
    added_post_mortems: list[str]
    replaced_post_mortems: list[str]  # the older texts that the added ones reword
    forgotten_wordings: list[str]  # of the entries that it declares removed with no replacement


_EventsByFile = dict[_File, dict[str, _FileEvent]]  # the inner key is a commit id


class TooFarBehind(Exception):
    """The cache lacks more versions of a file than the caller has time to read."""


class HistoryIndex:
    """A cached summary of the history of files, up to the commits in `tips`. Each version is read only once.

    With `max_new_versions`, it raises TooFarBehind if the cache lacks more versions than that. With `only_recent`, it
    reads just that many of the newest versions. The summary is then incomplete, so the database must be temporary.
    """

    def __init__(
        self,
        store: Store,
        database: sqlite3.Connection,
        tips: Sequence[str],
        max_new_versions: int | None = None,
        only_recent: int | None = None,
    ) -> None:
        self.store = store
        self.ancestry = Ancestry(store.repository, tips)
        self._database = database
        self._tips = tips
        self._max_new_versions = max_new_versions
        self._only_recent = only_recent
        self._events: _EventsByFile = {}
        self._added_ids: dict[_File, AddedIds] = {}

    def load_events(self, files: Collection[_File]) -> _EventsByFile:
        """Bring the index up to date for these files, and return their events."""
        # Files that are indexed up to the same commits can be updated together.
        files_by_indexed_tips = defaultdict(list)
        for file in files:
            if file not in self._events:
                files_by_indexed_tips[self._read_indexed_tips(file)].append(file)

        for indexed_tips, group in files_by_indexed_tips.items():
            self._index_new_commits(group, indexed_tips)
            for file in group:
                rows = self._database.execute("SELECT hash, event FROM events WHERE file = ?", [file.key])
                self._events[file] = {commit: _FileEvent(*json.loads(event)) for commit, event in rows}

        return {file: self._events[file] for file in files}

    def find_commits_adding(self, file: _File, text: str) -> list[str]:
        """Return the commits that added a text to a file. Call `load_events` for the file first."""
        rows = self._database.execute("SELECT hash FROM added_texts WHERE text_key = ?", [file.text_key(text)])
        return [commit for (commit,) in rows]

    def added_ids(self, file: _File) -> AddedIds:
        """Return the ids that entries got when they were added to a file. Call `load_events` for the file first."""
        if file not in self._added_ids:
            rows = self._database.execute("SELECT entry_hash, hash FROM added_keys WHERE file = ?", [file.key])
            self._added_ids[file] = AddedIds(rows)
        return self._added_ids[file]

    def _read_indexed_tips(self, file: _File) -> tuple[str, ...]:
        row = self._database.execute("SELECT tips FROM indexed_tips WHERE file = ?", [file.key]).fetchone()
        return tuple(row[0].split()) if row else ()

    def _index_new_commits(self, files: Sequence[_File], indexed_tips: Sequence[str]) -> None:
        new_commits = self._list_new_commits(files, indexed_tips)
        if not new_commits:
            return

        text_rows = []
        key_rows = []
        event_rows = []
        for file, commit, blobs, difference in self._diff_commits(files, new_commits[::-1]):
            text_rows += [(file.text_key(added.key[0]), commit) for added in difference.added]
            file_key = file.key
            key_rows += [(file_key, hash_entry_for_id(file.path, added.key), commit) for added in difference.added]
            event = self._build_event(file, commit, blobs, difference)
            if any(event):
                event_rows.append((file_key, commit, json.dumps(event)))

        new_tips = [self._tips[0], *indexed_tips][:_MAX_TIPS_PER_FILE]
        tip_rows = [(file.key, " ".join(new_tips)) for file in files]
        with self._database as database:
            database.executemany("INSERT OR IGNORE INTO added_texts VALUES (?, ?)", text_rows)
            database.executemany("INSERT OR IGNORE INTO added_keys VALUES (?, ?, ?)", key_rows)
            database.executemany("REPLACE INTO events VALUES (?, ?, ?)", event_rows)
            database.executemany("REPLACE INTO indexed_tips VALUES (?, ?)", tip_rows)

    def _list_new_commits(self, files: Sequence[_File], indexed_tips: Sequence[str]) -> list[str]:
        """Return the commits that still have to be indexed, newest first."""
        exclusions = [f"^{commit}" for commit in indexed_tips]
        revisions = encode_lines([*self._tips, *exclusions])
        paths = [file.path for file in files]

        def rev_list(*options: str) -> list[str]:
            command = ("rev-list", "--ignore-missing", "--stdin", *options)
            return self.store.repository.git(*command, stdin=revisions).split()

        def list_commits_changing_files(max_count: int) -> list[str]:
            return rev_list("--full-history", f"--max-count={max_count}", "--", *paths)

        if self._only_recent:
            return list_commits_changing_files(self._only_recent)

        new_commits = rev_list()
        limit = self._max_new_versions
        if limit and len(new_commits) > limit and len(list_commits_changing_files(limit + 1)) > limit:
            raise TooFarBehind
        return new_commits

    def _diff_commits(
        self, files: Sequence[_File], commit_ids: Sequence[str]
    ) -> Iterator[tuple[_File, str, BlobPair, Difference]]:
        """Yield (file, commit, old and new blob, added and removed entries) for each edit of one of the files."""
        from gitmemory.core.history.worker import DiffWorker

        literal_globs = [_GLOB_CHARACTER.sub(r"\\\g<0>", file.path) for file in files]
        edits_by_commit = read_blob_edits(self.store.repository, commit_ids, literal_globs)

        edits = []
        for file in files:
            for commit, blobs_by_path in edits_by_commit.items():
                blob_ids = blobs_by_path.get(file.path)  # the blob in each parent, and then the commit's own
                if blob_ids and blob_ids[-1]:
                    edits.append((file, commit, BlobPair(blob_ids[0], blob_ids[-1], file.role_name, file.path)))

        with DiffWorker(self.store.objects) as worker:
            diff = worker.differ_for([blobs for _, _, blobs in edits])
            for file, commit, blobs in edits:
                try:
                    difference = diff(blobs)
                except MissingObjectError as error:
                    error.path = file.path  # so that a caller that only informs can go on without this check
                    raise
                yield file, commit, blobs, difference

    def _build_event(self, file: _File, commit: str, blobs: BlobPair, difference: Difference) -> _FileEvent:
        renamed_from = None if blobs.old else self._find_rename_source(file.path, commit)
        added = _select_post_mortems(difference.added)
        links = match_entries(_select_post_mortems(difference.removed), added) if added else []
        return _FileEvent(
            renamed_from=renamed_from,
            added_post_mortems=[entry.text for entry in added],
            replaced_post_mortems=[old_entry.text for old_entry, _, _ in links],
            forgotten_wordings=list(select_forgotten_wordings(difference.outcomes)),
        )

    def _find_rename_source(self, path: str, commit_id: str) -> str | None:
        """Return the path that a commit renamed to `path`, or None if it created the file."""
        repository = self.store.repository
        for commit in read_commits(repository, [commit_id]):
            if commit.parents:
                return find_former_path(repository, commit.parents[0], commit_id, path)
        return None


class AncestorHistory:
    """The history of `after`, which is a commit or a commit in the making, limited to the ancestors of `parents`."""

    is_partial = False

    def __init__(self, index: HistoryIndex, parents: Sequence[str], after: Snapshot) -> None:
        self._index = index
        self._parents = parents
        self._after = after
        self.is_shallow = index.store.repository.is_shallow

    def first_written(self, path: str, texts: Collection[str]) -> dict[str, int]:
        """Map each text that the file once had to the depth of the first commit that added it. Lower is earlier."""
        role_name = self._layout.role_for_parsing(path).name
        files = self._load_events_following_renames([_File(path, role_name)])

        first_depths = {}
        for text in texts:
            commits = [commit for file in files for commit in self._index.find_commits_adding(file, text)]
            depths = [self._index.ancestry.depth(commit) for commit in commits if self._is_ancestor(commit)]
            if depths:
                first_depths[text] = min(depths)
        return first_depths

    def killed_ideas(self) -> list[str]:
        return [text for text in self.post_mortems if not marks_of(text).is_retraction]

    def retractions(self) -> list[str]:
        return [text for text in self.post_mortems if marks_of(text).is_retraction]

    def find_unknown_ids(self, ids: Collection[str]) -> set[str]:
        """Return those of the ids that no entry has had. The cheapest places to look come first."""
        unknown = set(ids)
        for path, role in self._iter_present_files():
            unknown.difference_update(iter_ids_in_file(self._after, path, role))
            if not unknown:
                return unknown

        for files in self._iter_past_files():
            for file in self._load_events_following_renames(files):
                added_ids = self._index.added_ids(file)
                unknown = {belief_id for belief_id in unknown if not added_ids.has(belief_id, self._is_ancestor)}
            if not unknown:
                break
        return unknown

    def _iter_present_files(self) -> Iterator[tuple[str, Role]]:
        """Yield the files that have a role, with the ledger last as it may be long, and then the changed notes."""
        for file in sorted(self._layout.files, key=lambda file: file.role is LEDGER):
            yield file.path, file.role
        if self._layout.note_globs:
            parent = self._index.store.snapshot_at(self._parents[0]) if self._parents else None
            for path in self._after.paths_changed_from(parent):
                if self._layout.is_note(path):
                    yield path, NOTES

    def _iter_past_files(self) -> Iterator[list[_File]]:
        """Yield the files whose history may have an id, in groups: the memory, the other roles, and the notes."""
        if not self._parents:
            return
        from gitmemory.core.history.source import find_files_in_history

        layout = self._layout
        repository = self._index.store.repository

        def find_paths(globs: Sequence[str]) -> list[str]:
            paths: set[str] = set()
            for parent in self._parents:
                paths |= find_files_in_history(repository, parent, globs)
            return sorted(paths)

        roles = layout.roles_in_lineage(find_paths(layout.memory_globs))
        yield [_File(path, role.name) for path, role in roles.items() if role.is_pruned]
        yield [_File(path, role.name) for path, role in roles.items() if not role.is_pruned]
        yield [_File(path, NOTES.name) for path in find_paths(layout.note_globs) if path not in roles]

    @cached_property
    def post_mortems(self) -> list[str]:
        """The latest text of each killed idea and retraction, whether or not it is still in its file."""
        texts: dict[str, None] = {}  # used as an ordered set
        for event in self._list_post_mortem_events():
            forgotten = [text for text in texts if wording_hash(text) in event.forgotten_wordings]
            for text in [*event.replaced_post_mortems, *forgotten]:
                texts.pop(text, None)
            texts.update(dict.fromkeys(event.added_post_mortems))
        return list(texts)

    def _list_post_mortem_events(self) -> list[_FileEvent]:
        """Return the events that add a post-mortem or forget an entry, oldest first."""
        files = [_File(home.path, home.role.name) for home in self._layout.files if home.role.is_pruned]

        events_by_position = {}
        for file, events in self._load_events_following_renames(files).items():
            for commit, event in events.items():
                if (event.added_post_mortems or event.forgotten_wordings) and self._is_ancestor(commit):
                    depth = self._index.ancestry.depth(commit)
                    events_by_position[depth, commit, file] = event
        return [events_by_position[position] for position in sorted(events_by_position)]

    @cached_property
    def _layout(self) -> Layout:
        after = self._after
        if isinstance(after, CommitSnapshot) and not isinstance(after, IndexSnapshot):
            return Layout.from_snapshot(after, self._index.store.last_valid_config(after))
        return Layout.from_snapshot(after, read_config(after))

    def _load_events_following_renames(self, files: Collection[_File]) -> _EventsByFile:
        """Return the events of these files, and of the files that they were renamed from."""
        to_load = set(files)
        for file in files:
            if old_path := self._find_rename_in_this_change(file.path):
                to_load.add(file._replace(path=old_path))

        events_by_file: _EventsByFile = {}
        while to_load:
            events_by_file |= self._index.load_events(sorted(to_load))
            older_files = set()
            for file in to_load:
                for commit, event in events_by_file[file].items():
                    if event.renamed_from and self._is_ancestor(commit):
                        older_files.add(file._replace(path=event.renamed_from))
            to_load = older_files - events_by_file.keys()
        return events_by_file

    def _find_rename_in_this_change(self, path: str) -> str | None:
        """Return the path that the change being checked renames to `path`, or None."""
        store = self._index.store
        after = self._after
        if not self._parents or not after.is_file(path) or store.snapshot_at(self._parents[0]).is_file(path):
            return None

        is_committed = isinstance(after, CommitSnapshot) and not isinstance(after, IndexSnapshot)
        commit = after.commit if is_committed else None
        return find_former_path(store.repository, self._parents[0], commit, path)

    def _is_ancestor(self, commit: str) -> bool:
        return any(self._index.ancestry.has_ancestor(parent, commit) for parent in self._parents)


def _select_post_mortems(changed_entries: Iterable[ChangedEntry]) -> list[Entry]:
    """Return the post-mortems among a commit's added or removed entries. They have no line numbers."""
    post_mortems = []
    for changed_entry in changed_entries:
        text, section = changed_entry.key[:2]
        entry = Entry(0, 0, text, "item", section)
        if entry.marks.is_killed:
            post_mortems.append(entry)
    return post_mortems
