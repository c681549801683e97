"""What lies between a snapshot and its parents: the guarded files that differ, and the policy that judges them."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from gitmemory.core.base.config import NO_CONFIG, Config
from gitmemory.core.base.encryption import why_locked
from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.layouts import Limit
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_for_an_agent
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_old
from gitmemory.core.rules.change import Change, FileChange, Occasion, Strictness
from gitmemory.core.store.cited import CitedIn
from gitmemory.core.store.elsewhere import is_own_file
from gitmemory.core.store.index import index_faults
from gitmemory.core.store.layout import Home, Layout, files_in, is_borrowed, usual_files
from gitmemory.core.store.store import Store, config_in
from gitmemory.core.store.undone import undone_lines
from gitmemory.core.text.decoding import lenient_utf8


def change_between(
    store: Store,
    parents: Sequence[Committed],
    after: Snapshot,
    occasion: Occasion,
    also: Sequence[str] = (),
    but: Collection[str] = (),
) -> Change:
    """`also` names more Markdown files to judge, beside the configured ones; `but`, files to leave out."""
    between = _Between(store, parents, after, occasion)
    files = [file for file in between.files(also) if file and file.path not in but]

    def memory() -> dict[str, Document]:
        read = {file.path: file.after for file in files if file.role is MEMORY}
        paths = between.layout.paths(MEMORY)
        return {path: read.get(path) or MEMORY.read(decode_old(after.read(path) or b"")) for path in paths}

    def elsewhere(but: str) -> list[str]:
        paths = (path for path in between.others if path != but and path.lower().endswith(".md"))
        return [decode_old(after.read(path) or b"") for path in paths]

    return Change(
        **vars(occasion),
        config=between.policy,
        files=files,
        memory=memory,
        elsewhere=elsewhere,
        cited=CitedIn(store, after, between.layout),
        is_rewrite=False,
        undone=lambda: undone_lines(after),
        index_faults=between.index_faults,
    )


class _Between:
    def __init__(self, store: Store, parents: Sequence[Committed], after: Snapshot, occasion: Occasion) -> None:
        self._store, self._parents, self._after, self._occasion = store, parents, after, occasion
        own = config_in(after)
        self.policy = policy = _policy(store, parents, own, after)
        self._is_adopted = any(snapshot.read(store.root.config) for snapshot in parents)
        may_move = occasion.is_disclosed is not False or len(parents) > 1 or not self._is_adopted
        settings = own if may_move and after.read(store.root.config) is not None else policy
        self.layout = Layout.of(after, settings)
        self._former = [
            Layout.of(snapshot, store.sound_config(snapshot) if snapshot.read(store.root.config) else policy)
            for snapshot in parents
        ]
        self._may_drop = len(parents) != 1 or settings.files != policy.files
        self._base = _merge_base(store, parents)

    @cached_property
    def others(self) -> list[str]:
        """The changed paths that are no home."""
        homes = {*self.layout.paths()}
        return [path for path in self._after.changed_from(next(iter(self._parents), None)) if path not in homes]

    def files(self, also: Sequence[str]) -> Iterator[FileChange | None]:
        after, layout, judged = self._after, self.layout, set[str]()
        for home in layout.homes:
            olds = [
                self._former_path(home, parent, was) for parent, was in zip(self._parents, self._former, strict=True)
            ]
            judged.update([home.path, *olds])
            yield self._file(home, olds, layout)
        # A file keeps its role for the commit that takes away the mark or the import which gave it one.
        for home in () if self._may_drop else self._former[0].homes:
            if home.path not in judged:
                judged.add(home.path)
                yield self._file(home, [home.path], self._former[0])
        yield from self._notes(judged)
        rest = {path: layout.reader_of(path) for path in also if not layout.is_guarded(path)}
        ours = (path for path in self.others if layout.root.keeps(path) or self._instructs(path, judged))
        rest |= {path: NO_ROLE for path in (layout.root.config, *ours) if not after.link(path)}
        for path, role in rest.items():
            olds = [parent.locate(path) or path for parent in self._parents]
            yield self._file(Home(role, path, after.locate(path) or path), olds, layout)

    def index_faults(self) -> list[Finding]:
        layouts = (self.layout, *self._former)
        found = index_faults(self._after, *layouts)
        known = {each.message for parent in self._parents if found for each in index_faults(parent, *layouts)}
        return [fault for fault in found if fault.message not in known]

    def _instructs(self, path: str, judged: Collection[str]) -> bool:
        """Whether it is a skill, or an AGENTS.md that is no part of the charter."""
        is_own = is_for_an_agent(path) and is_own_file(self.layout.root, path)
        return is_own and path not in judged and not self.layout.role_of(path)

    def _former_path(self, home: Home, parent: Committed, was: Layout) -> str:
        """A role's first file may have moved with its setting."""
        first, now = was.primary(home.role), self.layout.paths(home.role)
        if home.path in was.paths(home.role):
            return home.path
        if first and first not in now and home.path == now[0] and self.layout.is_named(home.path):
            return first
        return parent.locate(home.named) or home.named

    def _notes(self, judged: Collection[str]) -> Iterator[FileChange | None]:
        after, layouts = self._after, [layout for layout in (self.layout, *self._former[:1]) if layout.note_globs]
        changed = [path for path in self.others if path not in judged and not after.link(path)] if layouts else []
        notes = {path: layout for path in changed for layout in layouts if layout.is_note(path)}
        gone = {posixpath.basename(path): path for path in notes if not after.is_file(path)}  # as into an archive
        for path, layout in notes.items():
            olds = [
                path if snapshot.is_file(path) else gone.get(posixpath.basename(path), path)
                for snapshot in self._parents
            ]
            yield self._file(Home(NOTES, path, path), olds, layout)

    def _file(self, home: Home, paths: Sequence[str], layout: Layout) -> FileChange | None:
        """None if nothing changed. `paths` has the file's path in each parent."""
        store, after, occasion, role = self._store, self._after, self._occasion, home.role
        olds = list(zip(self._parents, paths, strict=True))
        stored = after.entry(home.path) if isinstance(after, Committed) and home.named == home.path else None
        if olds and all(parent.entry(old) == stored for parent, old in olds):
            return None  # without reading it
        data = after.read(home.path)
        is_new_link = _is_link(after, home.named) and not any(_is_link(parent, home.named) for parent, _ in olds)
        became_link = (
            is_new_link
            and home.path not in layout.found
            and (data is None or (bool(olds) and not occasion.is_disclosed))
        )
        if not became_link and all(parent.read(old) == data for parent, old in olds) and (olds or data is None):
            return None
        strictness = strictness_of(home.path, layout, after, self.policy)
        origins = [(parent.commit or "HEAD", old) for parent, old in olds]
        if data is not None and role is not NO_ROLE and self._is_locked(home.path, data, olds):
            empty = role.read("")
            strictness = strictness._replace(unreadable=f"this change was not checked: {why_locked(home.path)}")
            return FileChange(home.path, role, empty, (empty,) * len(olds), None, False, None, strictness, origins)
        is_first = not self._is_adopted or not any(parent.is_file(old) for parent, old in olds)
        if is_first and home.path in self.policy.adopted:
            strictness = strictness._replace(is_strict=False)  # its entries are older than the rules
        now, strictness = (None, strictness) if data is None else _read(store, home, data, strictness)
        befores = tuple(_sound_version(store, parent, old, role) for parent, old in olds)
        if role.is_owners and not strictness.is_named and self._is_adopted and not any(befores):
            befores = (role.read(""),) * len(olds)  # one more file of rules is a change to the charter
        common = _sound_version(store, self._base, paths[0], role) if self._base else None
        path = home.named if became_link else home.path
        return FileChange(path, role, now, befores, common, became_link, occasion.history, strictness, origins)

    def _is_locked(self, path: str, data: bytes, olds: Sequence[tuple[Committed, str]]) -> bool:
        """Return whether the change cannot be judged without a key.

        A change that makes a readable file unreadable is judged all the same, or it could hide any loss.
        """
        filters = self._store.objects.filters
        versions = [version for parent, old in olds if (version := parent.read(old)) is not None]
        return any(filters.is_locked(path, version) for version in versions or [data])


def _read(store: Store, home: Home, data: bytes, strictness: Strictness) -> tuple[Document, Strictness]:
    """Only a named file that is held strictly stops the commit if it cannot be read."""
    if home.role is NO_ROLE:
        return NO_ROLE.read(lenient_utf8(data)), strictness
    try:
        return store.parse(home.role, decode(data, home.path)), strictness
    except FileError as error:
        if strictness.is_named and strictness.is_strict:
            raise
        return store.parse(home.role, decode_old(data)), strictness._replace(unreadable=str(error))


def _policy(store: Store, parents: Sequence[Committed], own: Config, after: Snapshot) -> Config:
    """The parent's config judges, so that no commit can loosen its own rules. The adopting commit brings its own."""
    adopted = next((parent for parent in parents if parent.entry(store.root.config)[0]), None)
    if adopted:
        return store.sound_config(adopted)
    if not parents or after.read(store.root.config) is not None:
        return own
    return replace(own, defaults=usual_files(parents[0], after))


def _merge_base(store: Store, parents: Sequence[Committed]) -> Committed | None:
    commits = [parent.commit for parent in parents if parent.commit]
    return store.at(store.repository.merge_base(commits)) if len(commits) > 1 else None


def _sound_version(store: Store, snapshot: Committed, path: str, role: Role) -> Document | None:
    """A parent's file or, if that cannot be read, the last version that can."""
    if (data := snapshot.read(path)) is None:
        return None
    if role is NOTES:
        return role.read(decode_old(data))
    if role is not NO_ROLE or path == store.root.config:
        for version in store.versions_of(snapshot, path):
            try:
                if role is NO_ROLE:
                    config_in(version)
                return store.parse(role, decode(version.read(path) or b"", path))
            except (ConfigError, FileError):
                continue
    return role.read(lenient_utf8(data) if role is NO_ROLE else decode_old(data))


def _is_link(snapshot: Snapshot, path: str) -> bool:
    return snapshot.link(snapshot.spelled(path) or path) is not None


def strictness_of(path: str, layout: Layout, snapshot: Snapshot, policy: Config) -> Strictness:
    role = layout.role_of(path)
    is_primary = not role or path == layout.primary(role)
    is_named = not role or layout.is_named(path)
    is_strict = policy.strict and (is_named or policy.format != NO_CONFIG)
    limits = [(limit, used_by_others(limit, path, snapshot)) for limit in layout.limits(path)]
    return Strictness(
        is_strict, is_named, is_primary, layout.is_capped(path, policy), limits, _is_quiet(path, layout, policy)
    )


def _is_quiet(path: str, layout: Layout, policy: Config) -> bool:
    """A strict config asks for our style in all but another tool's memory that it does not name."""
    role = layout.role_of(path)
    if not layout.is_guarded(path) and is_for_an_agent(path):
        return True
    if policy.format != NO_CONFIG and policy.strict:
        return role is MEMORY and path in layout.found and MEMORY.name not in policy.files
    return is_borrowed(layout, policy) or path in layout.found


def used_by_others(limit: Limit, path: str, snapshot: Snapshot) -> int:
    others = {*files_in(snapshot, limit.globs)} - {path} if limit.is_total else ()
    return sum(limit.used_by(decode_old(snapshot.read(each) or b"")) for each in others)
