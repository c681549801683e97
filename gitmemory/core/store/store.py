"""The `Store`, through which one operation reads a memory's config, files and history.

A snapshot is the files of the work tree, the index or a commit. A role is what a file is for, such as the memory or
the ledger, and a layout says which path has which role. A lineage is the history of every entry in some files.
"""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from gitmemory.core.base.author import Signature, current_author
from gitmemory.core.base.clock import now
from gitmemory.core.base.config import NO_CONFIG, Config, parse_config
from gitmemory.core.base.errors import ConfigError, MissingObjectError, UsageError
from gitmemory.core.base.model import Progress
from gitmemory.core.base.root import Root
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit, check_signature, commits_touching
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.purges import Purge, find_purges
from gitmemory.core.git.repository import Repository
from gitmemory.core.git.snapshots import CommitSnapshot, IndexSnapshot, Snapshot, WorkTree
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_leniently
from gitmemory.core.store.layout import Layout, find_standard_files
from gitmemory.core.store.saved_rows import SavedRowCache

if TYPE_CHECKING:
    from gitmemory.core.history.notes import NoteSource
    from gitmemory.core.history.source import LineageSource

Clock = Callable[[], datetime]


def read_config(snapshot: Snapshot) -> Config:
    """Return a snapshot's config. If it has none, return the defaults, with the files found by their usual names."""
    root = snapshot.root
    data = snapshot.read(root.config_path)
    if data is not None:
        return _parse_config_of_root(data, root)
    if snapshot.read_link(root.config_path):
        raise ConfigError(f"{root.config_path} is a symbolic link; replace it with a regular file")
    return Config(format=NO_CONFIG, default_files=find_standard_files(snapshot), root=root)


@lru_cache(maxsize=16)
def _parse_config_of_root(data: bytes, root: Root) -> Config:
    from gitmemory.core.rules import RULES  # imported late, since a repository that is only looked at has no config

    try:
        return parse_config(data, RULES).with_root(root)
    except ConfigError as error:
        # Every message starts with the config's file name, so this turns that name into a full path.
        message = root.path(str(error))
        raise type(error)(message) from None


class Store:
    """A view of one memory that caches what it reads. After a write or a commit, continue with `reopen()`."""

    def __init__(self, repository: Repository, clock: Clock | None = None, progress: Progress | None = None) -> None:
        self.repository = repository
        self.root = repository.root
        self.clock: Clock = clock or now
        self.progress = progress
        self.author = current_author(repository.git_dir)

        self.objects = Objects(repository)
        self.history_objects = self.objects  # what the lineages read; see missing_versions.py
        weakref.finalize(self, self.objects.close)

        # A function that returns the snapshot of a commit, or an empty snapshot for None.
        self.snapshot_at = lru_cache(maxsize=16)(partial(CommitSnapshot, self.objects))

        self._layouts: weakref.WeakKeyDictionary[Snapshot, Layout] = weakref.WeakKeyDictionary()
        self._row_cache = SavedRowCache(repository)
        self._purges_tip = ""  # the commit whose history `purges` searches; "" means HEAD

    # Stores derived from this one

    def reopen(self) -> Store:
        """Return a new store that reads HEAD and the work tree afresh. It shares the caches that cannot go stale."""
        store = Store(self.repository, self.clock, self.progress)
        store.objects = self.objects
        store.history_objects = self.history_objects
        store.snapshot_at = self.snapshot_at
        store.author = self.author
        store._layouts = self._layouts
        store._row_cache = self._row_cache
        return store

    def with_root(self, root: Root) -> Store:
        """Return a store for another memory in the same repository."""
        if root == self.root:
            return self
        return Store(self.repository.with_root(root), self.clock, self.progress)

    def with_snapshot(self, snapshot: Snapshot) -> Store:
        """Return a store that reads this snapshot instead of the work tree. Do not write through it."""
        store = self.reopen()
        store.head = self.head
        store.current_snapshot = snapshot
        return store

    def with_purges_of(self, tip: str) -> Store:
        """Return a store that looks for purges in the history of this commit instead of HEAD's."""
        store = copy(self)
        store._purges_tip = tip
        vars(store).pop("purges", None)  # forget the cached property
        return store

    def before_amend(self) -> Store:
        """Return the store as it was before HEAD was committed, since `git commit --amend` replaces that commit."""
        store = self.reopen()
        parent_ids = self.repository.git("rev-parse", "HEAD^@").split()
        parents = [self.snapshot_at(parent_id) for parent_id in parent_ids]
        store.next_parents = parents
        store.head = parents[0] if parents else self.snapshot_at(None)
        return store

    # The time

    @property
    def now(self) -> datetime:
        """The current time, always with a time zone."""
        time = self.clock()
        return time if time.tzinfo else time.astimezone()

    @property
    def today(self) -> date:
        return self.now.date()

    # Snapshots

    @cached_property
    def head(self) -> CommitSnapshot:
        return self.snapshot_at(self.repository.head())

    @cached_property
    def next_parents(self) -> list[CommitSnapshot]:
        """The parents that the next commit will have."""
        if not self.head.commit:
            return []
        merged_snapshots = [self.snapshot_at(commit) for commit in self.repository.merge_heads()]
        return [self.head, *merged_snapshots]

    @cached_property
    def staged(self) -> IndexSnapshot:
        return IndexSnapshot(self.objects, self.head.commit)

    @cached_property
    def work_tree(self) -> WorkTree:
        self.repository.require_work_tree()
        return WorkTree(self.repository, self.head)

    @cached_property
    def current_snapshot(self) -> Snapshot:
        """The work tree or, in a bare repository, HEAD."""
        return self.head if self.repository.is_bare else self.work_tree

    def iter_file_versions(self, snapshot: CommitSnapshot, path: str) -> Iterator[CommitSnapshot]:
        """Yield the snapshot, and then a snapshot for each earlier version of a file, newest first."""
        yield snapshot
        if snapshot.commit:
            changing_commits = commits_touching(self.repository, [snapshot.commit], [path])
            for commit in changing_commits[1:]:  # the first one has the same version as the snapshot
                yield self.snapshot_at(commit)

    # The config

    @property
    def is_adopted(self) -> bool:
        """Whether the repository has adopted gitmemory, that is, whether HEAD has a config."""
        return self.head.is_file(self.root.config_path)

    @cached_property
    def config(self) -> Config:
        """The config on disk. Use it only to find files, and never to check a change or to choose a command to run."""
        return read_config(self.current_snapshot)

    @cached_property
    def committed_config(self) -> Config:
        return self.last_valid_config(self.head)

    @property
    def enforced_config(self) -> Config:
        """The config that the next commit will be checked against: HEAD's or, if HEAD has none, the one on disk."""
        if self.head.has_entry(self.root.config_path):
            return self.committed_config
        return self.config

    def last_valid_config(self, snapshot: CommitSnapshot) -> Config:
        """Return a commit's config or, if that is invalid, the newest valid version before it."""
        for version in self.iter_file_versions(snapshot, self.root.config_path):
            try:
                return read_config(version)
            except ConfigError:
                continue
        return Config().with_root(self.root)

    def config_for_checking(self, commit: Commit) -> Config | None:
        """Return the config that a commit is checked against, or None if gitmemory had not been adopted yet.

        This is the config of the first parent that has one. The commit that adds the config is checked against its own.
        """
        for commit_id in (*commit.parents, commit.id):
            snapshot = self.snapshot_at(commit_id)
            if snapshot.has_entry(self.root.config_path):
                return self.last_valid_config(snapshot)
        return None

    # The owner's signatures

    @cached_property
    def purges(self) -> list[Purge]:
        """The commits that declare a deliberate rewrite of history, newest first. Their signatures are not checked."""
        tip = self._purges_tip or self.head.commit
        if not tip:
            return []
        return find_purges(self.repository, tip)

    def is_owner_commit(self, commit: str, run: str | None) -> bool:
        """Return whether the owner made a commit: no run made it and, if the config has owner keys, it is signed."""
        keys = self.committed_config.owner_keys
        if run:
            return False
        if not keys:
            return True
        return self._check_own_or_purge_signature(commit, keys).is_by_owner

    def check_signature(self, commit: Commit, keys: Sequence[str]) -> Signature:
        """Check whether one of these keys signed a commit. Unless an agent made it, a later signed purge counts too."""
        if commit.made_by.is_agent:
            return check_signature(self.repository, commit.id, keys)
        return self._check_own_or_purge_signature(commit.id, keys)

    def _check_own_or_purge_signature(self, commit: str, keys: Sequence[str]) -> Signature:
        signature = check_signature(self.repository, commit, keys)
        if signature.is_by_owner:
            return signature

        # Rewriting history strips every signature, so a signed purge vouches for the commits before it.
        for purge in self.purges:
            if not self.repository.is_ancestor(commit, purge.commit.id):
                continue
            purge_signature = check_signature(self.repository, purge.commit.id, keys)
            if purge_signature.is_by_owner:
                return purge_signature
            if purge_signature.verification_error:
                signature = purge_signature
        return signature

    # Paths

    @cached_property
    def layout(self) -> Layout:
        return self.layout_of(self.current_snapshot)

    @cached_property
    def note_paths(self) -> list[str]:
        """The sorted paths of the current notes."""
        return self.layout.note_paths(self.current_snapshot)

    def layout_of(self, snapshot: Snapshot) -> Layout:
        if snapshot not in self._layouts:
            config = (
                self.config
                if snapshot is self.current_snapshot
                else self.last_valid_config(self.snapshot_at(snapshot.commit))
            )
            self._layouts[snapshot] = Layout.from_snapshot(snapshot, config)
        return self._layouts[snapshot]

    def require_path(self, role: Role) -> str:
        """Return the path of the role's main file. Raise UsageError if the config turns the role off."""
        path = self.layout.primary_path(role)
        if not path and role is MEMORY and (data_paths := self.layout.paths(DATA)):
            raise UsageError(
                f"the memory is {data_paths[0]}, and gitmemory writes only to Markdown. Run `gitmemory init` if you "
                f'have not, set `memory = "MEMORY.md"` under [files] in {self.root.config_path}, '
                f"and run `gitmemory import {data_paths[0]}`"
            )
        if not path:
            raise UsageError(
                f"this repository has no {role.name} file: [files] in {self.root.config_path} turns it off. "
                f'To use one, set `{role.name} = "PATH"` under [files]'
            )
        return path

    def to_repository_path(self, file: str | os.PathLike[str], start: Path) -> str:
        """Convert a path that the user gave, relative to the folder `start`, to a path from the repository's top."""
        top = self.repository.top
        base_folder = top if self.repository.is_bare else start
        absolute_path = Path(os.path.normpath(base_folder / file))
        # Resolve links to folders, but not the file itself if it is a link.
        absolute_path = absolute_path.parent.resolve() / absolute_path.name

        if not absolute_path.is_relative_to(top) or absolute_path == top:
            raise UsageError(f"{file} is not a file inside the repository")
        return absolute_path.relative_to(top).as_posix()

    # Reading files

    def read(self, path: str, role: Role, snapshot: Snapshot | None = None) -> Document:
        """Read and parse a file. A missing file gives an empty document.

        Text that cannot be decoded is an error only in a current file that the config names. Old versions, notes and
        discovered files are decoded as well as possible.
        """
        snapshot = snapshot or self.current_snapshot
        data = snapshot.read(path) or b""
        must_be_valid = (
            snapshot is self.current_snapshot and role is not NOTES and path not in self.layout.discovered_paths
        )
        text = decode(data, path) if must_be_valid else decode_leniently(data)
        return self.parse(role, text)

    def parse(self, role: Role, text: str) -> Document:
        """Parse a text in the role's format. A ledger's rows are cached, which makes a long ledger much faster."""
        row_cache = self._row_cache if role is LEDGER else None
        return role.read(text, row_cache)

    def read_primary(self, role: Role) -> Document:
        """Read the role's main file. A role that is turned off gives an empty document."""
        path = self.layout.primary_path(role)
        if not path:
            return role.read("")
        return self.read(path, role)

    def read_all(self, role: Role) -> dict[str, Document]:
        """Read all the files of a role, and return them by path."""
        return {path: self.read(path, role) for path in self.layout.paths(role)}

    # History. These modules are imported late, because the hook needs no history for most commits.

    def lineage_source(self, snapshot: Snapshot | None = None, path: str | None = None) -> LineageSource:
        """Return the source of the memory files' lineage, up to a commit or the work tree.

        If `path` is given and is not one of the memory files, the lineage covers that file alone.
        """
        from gitmemory.core.history.source import LineageSource, find_files_in_history

        snapshot = snapshot or self.current_snapshot
        layout = self.layout_of(snapshot)
        tip = self._last_commit_of(snapshot)

        globs = layout.memory_globs
        roles = layout.roles_in_lineage(find_files_in_history(self.repository, tip, globs))
        if path and path not in roles:
            roles = {path: layout.role_for_parsing(path)}
            globs = ()

        uncommitted = {}
        if not isinstance(snapshot, CommitSnapshot):
            for traced_path in roles:
                data = snapshot.read(traced_path)
                if not self._is_committed(traced_path, data):
                    uncommitted[traced_path] = data

        return LineageSource(self.history_objects, roles, tip, self.now, uncommitted, self.progress, globs)

    def notes_source(self, snapshot: Snapshot | None = None) -> NoteSource | None:
        """Return the source of the notes' lineage, or None if the layout has no notes."""
        snapshot = snapshot or self.current_snapshot
        layout = self.layout_of(snapshot)
        if not layout.note_globs:
            return None

        from gitmemory.core.history.notes import NoteSource

        tip = self._last_commit_of(snapshot)
        source = NoteSource(
            self.history_objects,
            {},
            tip,
            self.now,
            None,
            self.progress,
            globs=layout.note_globs,
            paths_with_roles=layout.paths(),
        )

        uncommitted = {}
        if not isinstance(snapshot, CommitSnapshot):
            for path in snapshot.matching_paths_changed_from(self.head, layout.note_globs):
                if source.is_note(path):
                    uncommitted[path] = snapshot.read(path)
        return replace(source, uncommitted=uncommitted)

    def _is_committed(self, path: str, data: bytes | None) -> bool:
        try:
            return data == self.head.read(path)
        except MissingObjectError:
            if self.history_objects is self.objects:
                raise
            return False  # the lineage skips that version, and needs the present text instead

    def _last_commit_of(self, snapshot: Snapshot) -> str | None:
        """Return a snapshot's own commit or, for uncommitted files, HEAD."""
        if isinstance(snapshot, CommitSnapshot):
            return snapshot.commit
        return self.head.commit
