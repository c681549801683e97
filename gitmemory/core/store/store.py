"""One repository's memory for the length of one operation: its settings, its files and its lineage."""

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
from gitmemory.core.base.errors import ConfigError, UsageError
from gitmemory.core.base.model import Progress
from gitmemory.core.base.root import Root
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit, signature_of, touching
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.purges import Purge, purges_in
from gitmemory.core.git.repository import Repository
from gitmemory.core.git.snapshots import Committed, Snapshot, Staged, WorkTree
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_old
from gitmemory.core.rules import RULES
from gitmemory.core.store.layout import Layout, usual_files
from gitmemory.core.store.saved_rows import SavedRowCache

if TYPE_CHECKING:
    from gitmemory.core.history.notes import NoteSource
    from gitmemory.core.history.source import Source

Clock = Callable[[], datetime]


def config_in(snapshot: Snapshot) -> Config:
    """The snapshot's own config. Without one, the files are looked for under their usual names."""
    root = snapshot.root
    if (data := snapshot.read(root.config)) is not None:
        return _parsed(data, root)
    if snapshot.link(root.config):
        raise ConfigError(f"{root.config} is a symbolic link; put a regular file there")
    return Config(format=NO_CONFIG, defaults=usual_files(snapshot), root=root)


class Store:
    """What it reads, it reads once. After a write or a commit, go on with `reopened()`."""

    def __init__(self, repository: Repository, clock: Clock | None = None, progress: Progress | None = None) -> None:
        self.repository, self.progress, self.root = repository, progress, repository.root
        self.clock: Clock = clock or now
        self.author = current_author(repository.git_dir)
        self.objects = Objects(repository)
        self.at = lru_cache(maxsize=16)(partial(Committed, self.objects))
        self._layouts: weakref.WeakKeyDictionary[Snapshot, Layout] = weakref.WeakKeyDictionary()
        weakref.finalize(self, self.objects.close)
        self._row_cache = SavedRowCache(repository)
        self._purges_tip = ""

    def reopened(self) -> Store:
        store = Store(self.repository, self.clock, self.progress)
        store.objects, store.at = self.objects, self.at  # commits never change
        store.author = self.author
        store._layouts = self._layouts
        store._row_cache = self._row_cache
        return store

    def with_root(self, root: Root) -> Store:
        """Another memory of the same repository."""
        return self if root == self.root else Store(self.repository.with_root(root), self.clock, self.progress)

    @property
    def is_adopted(self) -> bool:
        """Whether the config is committed."""
        return self.head.is_file(self.root.config)

    def judging_config(self, commit: Commit) -> Config | None:
        """The first parent's that has one, or else the commit's own, as it is adopting. None before the adoption."""
        snapshots = map(self.at, (*commit.parents, commit.id))
        adopted = next((snapshot for snapshot in snapshots if snapshot.entry(self.root.config)[0]), None)
        return self.sound_config(adopted) if adopted else None

    @property
    def now(self) -> datetime:
        moment = self.clock()
        return moment if moment.tzinfo else moment.astimezone()

    @property
    def today(self) -> date:
        return self.now.date()

    @cached_property
    def head(self) -> Committed:
        return self.at(self.repository.head())

    @cached_property
    def next_parents(self) -> list[Committed]:
        """The parents of a commit that is made now."""
        if not self.head.commit:
            return []
        return [self.head, *map(self.at, self.repository.merge_heads())]

    def before_amend(self) -> Store:
        """Return a store as it was before HEAD was committed, since `git commit --amend` replaces that commit."""
        store = self.reopened()
        store.next_parents = [self.at(parent) for parent in self.repository.git("rev-parse", "HEAD^@").split()]
        store.head = store.next_parents[0] if store.next_parents else self.at(None)
        return store

    @cached_property
    def staged(self) -> Staged:
        return Staged(self.objects, self.head.commit)

    @cached_property
    def work_tree(self) -> WorkTree:
        self.repository.require_work_tree()
        return WorkTree(self.repository, self.head)

    @cached_property
    def current(self) -> Snapshot:
        return self.head if self.repository.is_bare else self.work_tree

    def is_owners(self, commit: str, run: str | None) -> bool:
        """Whether a commit was made outside any run and, where owner keys are set, is signed."""
        keys = self.committed_config.owner_keys
        return not run and (not keys or self._signature_or_purges(commit, keys).is_owners)

    def signature_of(self, commit: Commit, keys: Sequence[str]) -> Signature:
        """Return whether one of these keys signed the commit or, if no agent made it, a purge that came after it."""
        if commit.made_by.is_agent:
            return signature_of(self.repository, commit.id, keys)
        return self._signature_or_purges(commit.id, keys)

    def _signature_or_purges(self, commit: str, keys: Sequence[str]) -> Signature:
        """Rewriting history strips every signature, so the purge's own stands in for those before it."""
        signature = signature_of(self.repository, commit, keys)
        if signature.is_owners:
            return signature
        for purge in self.purges:
            if self.repository.is_ancestor(commit, purge.commit.id):
                vouching = signature_of(self.repository, purge.commit.id, keys)
                if vouching.is_owners:
                    return vouching
                if vouching.obstacle:
                    signature = vouching
        return signature

    @cached_property
    def purges(self) -> list[Purge]:
        """The purges in the history, newest first, whoever signed them."""
        tip = self._purges_tip or self.head.commit
        return purges_in(self.repository, tip) if tip else []

    def with_purges_of(self, tip: str) -> Store:
        """Return a store that counts the purges in this commit's history, in place of HEAD's."""
        store = copy(self)
        store._purges_tip = tip
        vars(store).pop("purges", None)
        return store

    def with_current(self, snapshot: Snapshot) -> Store:
        """One that reads these files in place of the work tree's. It is not for writing."""
        store = self.reopened()
        store.head, store.current = self.head, snapshot
        return store

    @cached_property
    def config(self) -> Config:
        """As it is on disk. It says where the files are, and never judges a change or names a command."""
        return config_in(self.current)

    @cached_property
    def committed_config(self) -> Config:
        return self.sound_config(self.head)

    @property
    def policy(self) -> Config:
        """The settings that the next commit will be held to."""
        return self.committed_config if self.head.entry(self.root.config)[0] else self.config

    def sound_config(self, snapshot: Committed) -> Config:
        """A commit's config or, if that is broken, its nearest sound ancestor's."""
        for candidate in self.versions_of(snapshot, self.root.config):
            try:
                return config_in(candidate)
            except ConfigError:
                continue
        return Config().under(self.root)

    def versions_of(self, snapshot: Committed, path: str) -> Iterator[Committed]:
        """The snapshot, and then each earlier one in which the file was different."""
        yield snapshot
        if snapshot.commit:
            yield from map(self.at, touching(self.repository, [snapshot.commit], [path])[1:])

    def layout_of(self, snapshot: Snapshot) -> Layout:
        if snapshot not in self._layouts:
            config = self.config if snapshot is self.current else self.sound_config(self.at(snapshot.commit))
            self._layouts[snapshot] = Layout.of(snapshot, config)
        return self._layouts[snapshot]

    @cached_property
    def layout(self) -> Layout:
        return self.layout_of(self.current)

    def path_of(self, role: Role) -> str:
        if not (path := self.layout.primary(role)):
            raise UsageError(f"this repository keeps no {role.name} file: [files] in {self.root.config} turns it off")
        return path

    def relative(self, file: str | os.PathLike[str], start: Path) -> str:
        """A file that the user named from the folder `start`, as a path from the repository's top."""
        place = Path(os.path.normpath((self.repository.top if self.repository.is_bare else start) / file))
        place = place.parent.resolve() / place.name
        if not place.is_relative_to(self.repository.top) or place == self.repository.top:
            raise UsageError(f"{file} is not a file inside the repository")
        return place.relative_to(self.repository.top).as_posix()

    def read(self, path: str, role: Role, snapshot: Snapshot | None = None) -> Document:
        """A file, empty if it is not there. A past version, a note or a found file is read as well as it can be."""
        snapshot = snapshot or self.current
        data = snapshot.read(path) or b""
        is_exact = snapshot is self.current and role is not NOTES and path not in self.layout.found
        return self.parse(role, decode(data, path) if is_exact else decode_old(data))

    def parse(self, role: Role, text: str) -> Document:
        """Read a text as its role does. A long ledger is read far sooner here, since its rows are remembered."""
        return role.read(text, self._row_cache if role is LEDGER else None)

    def document(self, role: Role) -> Document:
        if path := self.layout.primary(role):
            return self.read(path, role)
        return role.read("")

    def documents(self, role: Role) -> dict[str, Document]:
        """Each of a role's files."""
        return {path: self.read(path, role) for path in self.layout.paths(role)}

    def source(self, snapshot: Snapshot | None = None, path: str | None = None) -> Source:
        """The lineage of the memory files, or of one other file, up to a commit or the work tree."""
        # Most commits need no history, and their hook need not load it.
        from gitmemory.core.history.source import Source, files_ever

        snapshot = snapshot or self.current
        layout, is_committed = self.layout_of(snapshot), isinstance(snapshot, Committed)
        tip, globs = snapshot.commit if is_committed else self.head.commit, layout.memory_globs
        roles = layout.traced(files_ever(self.repository, tip, globs))
        if path and path not in roles:
            roles, globs = {path: layout.reader_of(path)}, ()
        edits = {} if is_committed else {each: snapshot.read(each) for each in roles}
        edits = {each: data for each, data in edits.items() if data != self.head.read(each)}
        return Source(self.objects, roles, tip, self.now, edits, self.progress, globs)

    def notes(self, snapshot: Snapshot | None = None) -> NoteSource | None:
        """The lineage of the notes, where the layout has any."""
        snapshot = snapshot or self.current
        if not (layout := self.layout_of(snapshot)).note_globs:
            return None
        from gitmemory.core.history.notes import NoteSource

        tip = snapshot.commit if isinstance(snapshot, Committed) else self.head.commit
        source = NoteSource(
            self.objects, {}, tip, self.now, None, self.progress, globs=layout.note_globs, homes=layout.paths()
        )
        changed = () if isinstance(snapshot, Committed) else filter(source.is_note, snapshot.changed_from(self.head))
        return replace(source, uncommitted={path: snapshot.read(path) for path in changed})


@lru_cache(maxsize=16)
def _parsed(data: bytes, root: Root) -> Config:
    try:
        return parse_config(data, RULES).under(root)
    except ConfigError as error:
        raise type(error)(root.path(str(error))) from None  # each message opens with the file's name
