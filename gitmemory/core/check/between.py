"""Compare a snapshot with its parents, and build the `Change` that the rules check.

A snapshot is the files of the work tree, the index or a commit. Its layout says which role (memory, ledger, charter
and so on) each path has, and a `Home` is one such file with its role. The policy is the config that the change is
checked against, which is normally the parent's.
"""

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

# Each parent of a change, with the path that one file has in that parent.
_OldLocations = Sequence[tuple[Committed, str]]


def change_between(
    store: Store,
    parents: Sequence[Committed],
    after: Snapshot,
    occasion: Occasion,
    extra_paths: Sequence[str] = (),
    skipped_paths: Collection[str] = (),
) -> Change:
    """Return the change from `parents` to `after`.

    `extra_paths` are Markdown files to check in addition to the configured ones. `skipped_paths` are left out.
    """
    comparison = _Comparison(store, parents, after, occasion)
    files = [file for file in comparison.compare_files(extra_paths) if file and file.path not in skipped_paths]

    def read_memory_files() -> dict[str, Document]:
        already_read = {file.path: file.after for file in files if file.role is MEMORY}
        return {
            path: already_read.get(path) or MEMORY.read(decode_old(after.read(path) or b""))
            for path in comparison.layout.paths(MEMORY)
        }

    def read_other_markdown_files(skipped_path: str) -> list[str]:
        return [
            decode_old(after.read(path) or b"")
            for path in comparison.other_changed_paths
            if path != skipped_path and path.lower().endswith(".md")
        ]

    return Change(
        **vars(occasion),
        config=comparison.policy,
        files=files,
        memory=read_memory_files,
        elsewhere=read_other_markdown_files,
        cited=CitedIn(store, after, comparison.layout),
        is_rewrite=False,
        undone=lambda: undone_lines(after),
        index_faults=comparison.find_new_index_problems,
    )


class _Comparison:
    """Finds and reads the files that differ between a snapshot and its parents."""

    def __init__(self, store: Store, parents: Sequence[Committed], after: Snapshot, occasion: Occasion) -> None:
        self._store = store
        self._parents = parents
        self._after = after
        self._occasion = occasion

        new_config = config_in(after)
        self.policy = _choose_policy(store, parents, after, new_config)
        self._parent_has_config = any(parent.read(store.root.config) for parent in parents)

        # An undisclosed edit of the config must not be able to move a file out of the rules' sight.
        may_change_layout = occasion.is_disclosed is not False or len(parents) > 1 or not self._parent_has_config
        uses_new_layout = may_change_layout and after.read(store.root.config) is not None
        layout_config = new_config if uses_new_layout else self.policy
        self.layout = Layout.of(after, layout_config)
        self._parent_layouts = [self._read_parent_layout(parent) for parent in parents]

        self._may_drop_roles = len(parents) != 1 or layout_config.files != self.policy.files
        self._merge_base = _find_merge_base(store, parents)

    @cached_property
    def other_changed_paths(self) -> list[str]:
        """The changed paths other than the layout's main files, such as notes and source code."""
        layout_paths = set(self.layout.paths())
        first_parent = self._parents[0] if self._parents else None
        return [path for path in self._after.changed_from(first_parent) if path not in layout_paths]

    def compare_files(self, extra_paths: Sequence[str]) -> Iterator[FileChange | None]:
        """Yield the change to each file that the rules check, or None for a file that did not change."""
        seen_paths: set[str] = set()

        for home in self.layout.homes:
            old_paths = [
                self._find_old_path(home, parent, parent_layout)
                for parent, parent_layout in zip(self._parents, self._parent_layouts, strict=True)
            ]
            seen_paths.update([home.path, *old_paths])
            yield self._compare_file(home, old_paths, self.layout)

        # A file can get its role from a marker or an import. It keeps that role in the commit that removes either.
        if not self._may_drop_roles:
            parent_layout = self._parent_layouts[0]
            for home in parent_layout.homes:
                if home.path not in seen_paths:
                    seen_paths.add(home.path)
                    yield self._compare_file(home, [home.path], parent_layout)

        yield from self._compare_notes(seen_paths)
        yield from self._compare_remaining_files(extra_paths, seen_paths)

    def find_new_index_problems(self) -> list[Finding]:
        """Return the problems in the index of topic files that no parent already had."""
        layouts = (self.layout, *self._parent_layouts)
        problems = index_faults(self._after, *layouts)
        if not problems:
            return []

        old_messages = {problem.message for parent in self._parents for problem in index_faults(parent, *layouts)}
        return [problem for problem in problems if problem.message not in old_messages]

    def _read_parent_layout(self, parent: Committed) -> Layout:
        if parent.read(self._store.root.config):
            return Layout.of(parent, self._store.sound_config(parent))
        return Layout.of(parent, self.policy)

    def _find_old_path(self, home: Home, parent: Committed, parent_layout: Layout) -> str:
        """Return the path that a file has in a parent. A change to the config may have moved a role's first file."""
        if home.path in parent_layout.paths(home.role):
            return home.path

        old_primary = parent_layout.primary(home.role)
        new_paths = self.layout.paths(home.role)
        is_new_primary = home.path == new_paths[0] and self.layout.is_named(home.path)
        if old_primary and old_primary not in new_paths and is_new_primary:
            return old_primary
        return parent.locate(home.named) or home.named

    def _compare_notes(self, seen_paths: Collection[str]) -> Iterator[FileChange | None]:
        after = self._after
        layouts = [layout for layout in (self.layout, *self._parent_layouts[:1]) if layout.note_globs]
        if not layouts:
            return

        layout_by_note = {}
        for path in self.other_changed_paths:
            if path in seen_paths or after.link(path):
                continue
            for layout in layouts:
                if layout.is_note(path):
                    layout_by_note[path] = layout

        # A new note that has the name of a deleted one was moved, for example into an archive folder.
        deleted_by_name = {posixpath.basename(path): path for path in layout_by_note if not after.is_file(path)}
        for path, layout in layout_by_note.items():
            moved_from = deleted_by_name.get(posixpath.basename(path), path)
            old_paths = [path if parent.is_file(path) else moved_from for parent in self._parents]
            yield self._compare_file(Home(NOTES, path, path), old_paths, layout)

    def _compare_remaining_files(
        self, extra_paths: Sequence[str], seen_paths: Collection[str]
    ) -> Iterator[FileChange | None]:
        """Compare the extra files, the config, and the files that have no role, such as skills and run records."""
        after = self._after
        layout = self.layout

        paths_without_role = [layout.root.config]
        for path in self.other_changed_paths:
            if layout.root.keeps(path) or self._is_instruction_file(path, seen_paths):
                paths_without_role.append(path)

        role_by_path = {path: layout.reader_of(path) for path in extra_paths if not layout.is_guarded(path)}
        role_by_path |= {path: NO_ROLE for path in paths_without_role if not after.link(path)}
        for path, role in role_by_path.items():
            old_paths = [parent.locate(path) or path for parent in self._parents]
            yield self._compare_file(Home(role, path, after.locate(path) or path), old_paths, layout)

    def _is_instruction_file(self, path: str, seen_paths: Collection[str]) -> bool:
        """Return whether the path is a skill, or an AGENTS.md that is not part of the charter."""
        if not (is_for_an_agent(path) and is_own_file(self.layout.root, path)):
            return False
        return path not in seen_paths and not self.layout.role_of(path)

    def _compare_file(self, home: Home, old_paths: Sequence[str], layout: Layout) -> FileChange | None:
        """Return the change to one file, or None if it did not change. `old_paths` has its path in each parent."""
        old_locations = list(zip(self._parents, old_paths, strict=True))
        if self._has_same_blob(home, old_locations):
            return None

        data = self._after.read(home.path)
        became_link = self._became_link(home, data, layout)
        if not became_link and _has_same_content(data, old_locations):
            return None

        strictness = get_strictness(home.path, layout, self._after, self.policy)
        origins = [(parent.commit or "HEAD", old_path) for parent, old_path in old_locations]
        if data is not None and home.role is not NO_ROLE and self._is_encrypted(home.path, data, old_locations):
            return _unchecked_file_change(home, strictness, origins)

        is_newly_guarded = not self._parent_has_config or not any(
            parent.is_file(old_path) for parent, old_path in old_locations
        )
        if is_newly_guarded and home.path in self.policy.adopted:
            strictness = strictness._replace(is_strict=False)  # its entries were written before the rules applied

        new_version = None
        if data is not None:
            new_version, strictness = _parse_new_version(self._store, home, data, strictness)
        old_versions = self._read_old_versions(home.role, old_locations, strictness)
        base_version = None
        if self._merge_base:
            base_version = _read_last_valid_version(self._store, self._merge_base, old_paths[0], home.role)

        return FileChange(
            path=home.named if became_link else home.path,
            role=home.role,
            after=new_version,
            parents=old_versions,
            base=base_version,
            became_link=became_link,
            history=self._occasion.history,
            strictness=strictness,
            origins=origins,
        )

    def _has_same_blob(self, home: Home, old_locations: _OldLocations) -> bool:
        """Return whether git's trees show that the file is unchanged, which saves reading it."""
        if not old_locations or not isinstance(self._after, Committed) or home.named != home.path:
            return False
        tree_entry = self._after.entry(home.path)
        return all(parent.entry(old_path) == tree_entry for parent, old_path in old_locations)

    def _became_link(self, home: Home, data: bytes | None, layout: Layout) -> bool:
        """Return whether a file that the config names became a symlink that is broken or was not disclosed."""
        if not _is_link(self._after, home.named) or any(_is_link(parent, home.named) for parent in self._parents):
            return False
        if home.path in layout.found:
            return False
        if data is None:
            return True
        return bool(self._parents) and not self._occasion.is_disclosed

    def _is_encrypted(self, path: str, data: bytes, old_locations: _OldLocations) -> bool:
        """Return whether the change cannot be checked without a decryption key.

        Only the old versions count, if there are any. Otherwise a change could hide any loss by making a readable
        file unreadable.
        """
        old_contents = [parent.read(old_path) for parent, old_path in old_locations]
        versions = [content for content in old_contents if content is not None]
        if not versions:
            versions = [data]
        return any(self._store.objects.filters.is_locked(path, version) for version in versions)

    def _read_old_versions(
        self, role: Role, old_locations: _OldLocations, strictness: Strictness
    ) -> tuple[Document | None, ...]:
        versions = tuple(
            _read_last_valid_version(self._store, parent, old_path, role) for parent, old_path in old_locations
        )
        if role.is_owners and not strictness.is_named and self._parent_has_config and not any(versions):
            # Adding another file of the owner's rules changes the charter, so treat it as an edit of an empty file.
            return (role.read(""),) * len(old_locations)
        return versions


def _has_same_content(data: bytes | None, old_locations: _OldLocations) -> bool:
    if not old_locations:
        return data is None
    return all(parent.read(old_path) == data for parent, old_path in old_locations)


def _unchecked_file_change(home: Home, strictness: Strictness, origins: Sequence[tuple[str, str]]) -> FileChange:
    """Return a stand-in for the change to an encrypted file, in which every version is empty."""
    empty = home.role.read("")
    reason = f"this change was not checked: {why_locked(home.path)}"
    return FileChange(
        path=home.path,
        role=home.role,
        after=empty,
        parents=(empty,) * len(origins),
        base=None,
        became_link=False,
        history=None,
        strictness=strictness._replace(unreadable=reason),
        origins=origins,
    )


def _parse_new_version(store: Store, home: Home, data: bytes, strictness: Strictness) -> tuple[Document, Strictness]:
    """Parse a file, and return it with its strictness, which records the error if the file could not be decoded.

    The error is raised only for a file that the config names and that is checked strictly.
    """
    if home.role is NO_ROLE:
        return NO_ROLE.read(lenient_utf8(data)), strictness
    try:
        return store.parse(home.role, decode(data, home.path)), strictness
    except FileError as error:
        if strictness.is_named and strictness.is_strict:
            raise
        return store.parse(home.role, decode_old(data)), strictness._replace(unreadable=str(error))


def _choose_policy(store: Store, parents: Sequence[Committed], after: Snapshot, new_config: Config) -> Config:
    """Return the config to check the change against.

    That is the parent's config, so that a commit cannot loosen its own rules. The commit that first adds a config is
    checked against that config.
    """
    for parent in parents:
        if parent.entry(store.root.config)[0]:
            return store.sound_config(parent)
    if not parents or after.read(store.root.config) is not None:
        return new_config
    return replace(new_config, defaults=usual_files(parents[0], after))


def _find_merge_base(store: Store, parents: Sequence[Committed]) -> Committed | None:
    parent_ids = [parent.commit for parent in parents if parent.commit]
    if len(parent_ids) < 2:
        return None
    return store.at(store.repository.merge_base(parent_ids))


def _read_last_valid_version(store: Store, snapshot: Committed, path: str, role: Role) -> Document | None:
    """Return a committed file, or its last readable version if it is unreadable. Return None if it does not exist."""
    data = snapshot.read(path)
    if data is None:
        return None
    if role is NOTES:
        return role.read(decode_old(data))

    if role is not NO_ROLE or path == store.root.config:
        for version in store.versions_of(snapshot, path):
            try:
                if role is NO_ROLE:
                    config_in(version)  # raises if this version of the config is invalid
                return store.parse(role, decode(version.read(path) or b"", path))
            except (ConfigError, FileError):
                continue

    text = lenient_utf8(data) if role is NO_ROLE else decode_old(data)
    return role.read(text)


def _is_link(snapshot: Snapshot, path: str) -> bool:
    return snapshot.link(snapshot.spelled(path) or path) is not None


def get_strictness(path: str, layout: Layout, snapshot: Snapshot, policy: Config) -> Strictness:
    """Return how strictly the rules apply to a file, and which size limits it has."""
    role = layout.role_of(path)
    is_named = not role or layout.is_named(path)
    return Strictness(
        is_strict=policy.strict and (is_named or policy.format != NO_CONFIG),
        is_named=is_named,
        is_primary=not role or path == layout.primary(role),
        is_capped=layout.is_capped(path, policy),
        limits=[(limit, used_by_others(limit, path, snapshot)) for limit in layout.limits(path)],
        is_quiet=_is_exempt_from_style_rules(path, layout, policy),
    )


def _is_exempt_from_style_rules(path: str, layout: Layout, policy: Config) -> bool:
    """Return whether only the protective rules apply to a file, because nobody chose gitmemory's style for it."""
    if not layout.is_guarded(path) and is_for_an_agent(path):
        return True
    if policy.format != NO_CONFIG and policy.strict:
        # A strict config applies the style everywhere, except to another tool's memory that it does not name.
        return layout.role_of(path) is MEMORY and path in layout.found and MEMORY.name not in policy.files
    return is_borrowed(layout, policy) or path in layout.found


def used_by_others(limit: Limit, path: str, snapshot: Snapshot) -> int:
    """Return how much of a shared size limit the files other than `path` use. Return 0 for a per-file limit."""
    if not limit.is_total:
        return 0
    other_paths = set(files_in(snapshot, limit.globs)) - {path}
    return sum(limit.used_by(decode_old(snapshot.read(other_path) or b"")) for other_path in other_paths)
