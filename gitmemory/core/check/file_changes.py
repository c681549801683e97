"""Compare a snapshot with its parents, and build the `Change` that the rules check.

A snapshot is the files of the work tree, the index or a commit. Its layout says which role (memory, ledger, charter
and so on) each path has, and a `RoleFile` is one such file with its role. The policy is the config that the change is
checked against, which is normally the parent's.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from gitmemory.core.base.config import NO_CONFIG, Config
from gitmemory.core.base.encryption import describe_locked_file
from gitmemory.core.base.errors import ConfigError, FileError
from gitmemory.core.base.layouts import SizeLimit
from gitmemory.core.base.model import Finding
from gitmemory.core.base.names import is_instruction_file
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.role import NO_ROLE, Role
from gitmemory.core.git.snapshots import CommitSnapshot, IndexSnapshot, Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.limits import decode, decode_leniently
from gitmemory.core.rules.change import Change, ChangeContext, FileChange, Strictness
from gitmemory.core.store.cited import CitedSources
from gitmemory.core.store.discovery import is_project_file
from gitmemory.core.store.index import find_index_problems
from gitmemory.core.store.layout import Layout, RoleFile, find_existing_files, find_standard_files, has_foreign_layout
from gitmemory.core.store.store import Store, read_config
from gitmemory.core.store.undone import read_retractions
from gitmemory.core.text.decoding import decode_utf8_leniently

# Each parent of a change, with the path that one file has in that parent.
_OldLocations = Sequence[tuple[CommitSnapshot, str]]


def change_between(
    store: Store,
    parents: Sequence[CommitSnapshot],
    after: Snapshot,
    occasion: ChangeContext,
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
            path: already_read.get(path) or MEMORY.read(decode_leniently(after.read(path) or b""))
            for path in comparison.layout.paths(MEMORY)
        }

    def read_other_markdown_files(skipped_path: str) -> list[str]:
        return [
            decode_leniently(after.read(path) or b"")
            for path in comparison.other_changed_paths
            if path != skipped_path and path.lower().endswith(".md")
        ]

    return Change(
        **vars(occasion),
        config=comparison.policy,
        files=files,
        memory=read_memory_files,
        other_markdown_texts=read_other_markdown_files,
        source_opener=CitedSources(store, after, comparison.layout),
        rewrites_history=False,
        undone_beliefs=lambda: read_retractions(after),
        index_findings=comparison.find_new_index_problems,
    )


class _Comparison:
    """Finds and reads the files that differ between a snapshot and its parents."""

    def __init__(
        self, store: Store, parents: Sequence[CommitSnapshot], after: Snapshot, occasion: ChangeContext
    ) -> None:
        self._store = store
        self._parents = parents
        self._after = after
        self._occasion = occasion

        new_config = read_config(after)
        self.policy = _choose_policy(store, parents, after, new_config)
        self._parent_has_config = any(parent.read(store.root.config_path) for parent in parents)

        # An undisclosed edit of the config must not be able to move a file out of the rules' sight.
        may_change_layout = occasion.has_charter_trailer is not False or len(parents) > 1 or not self._parent_has_config
        uses_new_layout = may_change_layout and after.read(store.root.config_path) is not None
        layout_config = new_config if uses_new_layout else self.policy
        self.layout = _read_layout(store, after, layout_config)
        self._parent_layouts = [self._read_parent_layout(parent) for parent in parents]

        self._may_drop_roles = len(parents) != 1 or layout_config.files != self.policy.files

    @cached_property
    def _merge_base(self) -> CommitSnapshot | None:
        return _find_merge_base(self._store, self._parents)

    @cached_property
    def other_changed_paths(self) -> list[str]:
        """The changed paths other than the layout's main files, such as notes and source code."""
        layout_paths = set(self.layout.paths())
        first_parent = self._parents[0] if self._parents else None
        return [path for path in self._after.paths_changed_from(first_parent) if path not in layout_paths]

    def compare_files(self, extra_paths: Sequence[str]) -> Iterator[FileChange | None]:
        """Yield the change to each file that the rules check, or None for a file that did not change."""
        seen_paths: set[str] = set()

        for home in self.layout.files:
            old_paths = [
                self._find_old_path(home, parent, parent_layout)
                for parent, parent_layout in zip(self._parents, self._parent_layouts, strict=True)
            ]
            seen_paths.update([home.path, *old_paths])
            yield self._compare_file(home, old_paths, self.layout)

        # A file can get its role from a marker or an import. It keeps that role in the commit that removes either.
        if not self._may_drop_roles:
            parent_layout = self._parent_layouts[0]
            for home in parent_layout.files:
                if home.path not in seen_paths:
                    seen_paths.add(home.path)
                    yield self._compare_file(home, [home.path], parent_layout)

        yield from self._compare_notes(seen_paths)
        yield from self._compare_remaining_files(extra_paths, seen_paths)

    def find_new_index_problems(self) -> list[Finding]:
        """Return the problems in the index of topic files that no parent already had."""
        layouts = (self.layout, *self._parent_layouts)
        problems = find_index_problems(self._after, *layouts)
        if not problems:
            return []

        old_messages = {
            problem.message for parent in self._parents for problem in find_index_problems(parent, *layouts)
        }
        return [problem for problem in problems if problem.message not in old_messages]

    def _read_parent_layout(self, parent: CommitSnapshot) -> Layout:
        if parent.read(self._store.root.config_path):
            return _read_layout(self._store, parent, self._store.last_valid_config(parent))
        return _read_layout(self._store, parent, self.policy)

    def _find_old_path(self, home: RoleFile, parent: CommitSnapshot, parent_layout: Layout) -> str:
        """Return the path that a file has in a parent. A change to the config may have moved a role's first file."""
        if home.path in parent_layout.paths(home.role):
            return home.path

        old_primary = parent_layout.primary_path(home.role)
        new_paths = self.layout.paths(home.role)
        is_new_primary = home.path == new_paths[0] and self.layout.is_named(home.path)
        if old_primary and old_primary not in new_paths and is_new_primary:
            return old_primary
        return parent.resolve_path(home.configured_path) or home.configured_path

    def _compare_notes(self, seen_paths: Collection[str]) -> Iterator[FileChange | None]:
        after = self._after
        layouts = [layout for layout in (self.layout, *self._parent_layouts[:1]) if layout.note_globs]
        if not layouts:
            return

        layout_by_note = {}
        for path in self.other_changed_paths:
            if path in seen_paths:
                continue
            for layout in layouts:
                if layout.is_note(path) and not after.read_link(path):
                    layout_by_note[path] = layout

        # A new note that has the name of a deleted one was moved, for example into an archive folder.
        deleted_by_name = {posixpath.basename(path): path for path in layout_by_note if not after.is_file(path)}
        for path, layout in layout_by_note.items():
            moved_from = deleted_by_name.get(posixpath.basename(path), path)
            old_paths = [path if parent.is_file(path) else moved_from for parent in self._parents]
            yield self._compare_file(RoleFile(NOTES, path, path), old_paths, layout)

    def _compare_remaining_files(
        self, extra_paths: Sequence[str], seen_paths: Collection[str]
    ) -> Iterator[FileChange | None]:
        """Compare the extra files, the config, and the files that have no role, such as skills and run records."""
        after = self._after
        layout = self.layout

        paths_without_role = [layout.root.config_path]
        for path in self.other_changed_paths:
            if layout.root.is_managed_path(path) or self._is_instruction_file(path, seen_paths):
                paths_without_role.append(path)

        role_by_path = {
            path: layout.role_for_parsing(path) for path in extra_paths if not layout.is_checked_by_rules(path)
        }
        role_by_path |= {path: NO_ROLE for path in paths_without_role if not after.read_link(path)}
        for path, role in role_by_path.items():
            old_paths = [parent.resolve_path(path) or path for parent in self._parents]
            yield self._compare_file(RoleFile(role, path, after.resolve_path(path) or path), old_paths, layout)

    def _is_instruction_file(self, path: str, seen_paths: Collection[str]) -> bool:
        """Return whether the path is a skill, or an AGENTS.md that is not part of the charter."""
        if not (is_instruction_file(path) and is_project_file(self.layout.root, path)):
            return False
        return path not in seen_paths and not self.layout.role_of(path)

    def _compare_file(self, home: RoleFile, old_paths: Sequence[str], layout: Layout) -> FileChange | None:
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
            path=home.configured_path if became_link else home.path,
            role=home.role,
            after=new_version,
            parents=old_versions,
            base=base_version,
            became_link=became_link,
            history=self._occasion.history,
            strictness=strictness,
            origins=origins,
        )

    def _has_same_blob(self, home: RoleFile, old_locations: _OldLocations) -> bool:
        """Return whether git's trees show that the file is unchanged, which saves reading it."""
        if not old_locations or not isinstance(self._after, CommitSnapshot) or home.configured_path != home.path:
            return False
        tree_entry = self._after.entry(home.path)
        return all(parent.entry(old_path) == tree_entry for parent, old_path in old_locations)

    def _became_link(self, home: RoleFile, data: bytes | None, layout: Layout) -> bool:
        """Return whether a file that the config names became a symlink that is broken or was not disclosed."""
        if data is not None and home.path == home.configured_path:
            return False  # it was read as a regular file
        if not _is_link(self._after, home.configured_path) or any(
            _is_link(parent, home.configured_path) for parent in self._parents
        ):
            return False
        if home.path in layout.discovered_paths:
            return False
        if data is None:
            return True
        return bool(self._parents) and not self._occasion.has_charter_trailer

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
        if (
            role.belongs_to_owner
            and not strictness.is_named_in_config
            and self._parent_has_config
            and not any(versions)
        ):
            # Adding another file of the owner's rules changes the charter, so treat it as an edit of an empty file.
            return (role.read(""),) * len(old_locations)
        return versions


def _read_layout(store: Store, snapshot: Snapshot, config: Config) -> Layout:
    """Return a snapshot's layout. The store keeps a commit's, which is needed again for each child of that commit."""
    is_commit = isinstance(snapshot, CommitSnapshot) and not isinstance(snapshot, IndexSnapshot)
    is_past = is_commit and snapshot is not store.current_snapshot
    if is_past and config == store.last_valid_config(store.snapshot_at(snapshot.commit)):
        return store.layout_of(snapshot)
    return Layout.from_snapshot(snapshot, config)


def _has_same_content(data: bytes | None, old_locations: _OldLocations) -> bool:
    if not old_locations:
        return data is None
    return all(parent.read(old_path) == data for parent, old_path in old_locations)


def _unchecked_file_change(home: RoleFile, strictness: Strictness, origins: Sequence[tuple[str, str]]) -> FileChange:
    """Return a stand-in for the change to an encrypted file, in which every version is empty."""
    empty = home.role.read("")
    reason = f"this change was not checked: {describe_locked_file(home.path)}"
    return FileChange(
        path=home.path,
        role=home.role,
        after=empty,
        parents=(empty,) * len(origins),
        base=None,
        became_link=False,
        history=None,
        strictness=strictness._replace(read_error=reason),
        origins=origins,
    )


def _parse_new_version(
    store: Store, home: RoleFile, data: bytes, strictness: Strictness
) -> tuple[Document, Strictness]:
    """Parse a file, and return it with its strictness, which records the error if the file could not be decoded.

    The error is raised only for a file that the config names and that is checked strictly.
    """
    if home.role is NO_ROLE:
        return NO_ROLE.read(decode_utf8_leniently(data)), strictness
    try:
        return store.parse(home.role, decode(data, home.path)), strictness
    except FileError as error:
        if strictness.is_named_in_config and strictness.is_strict:
            raise
        return store.parse(home.role, decode_leniently(data)), strictness._replace(read_error=str(error))


def _choose_policy(store: Store, parents: Sequence[CommitSnapshot], after: Snapshot, new_config: Config) -> Config:
    """Return the config to check the change against.

    That is the parent's config, so that a commit cannot loosen its own rules. The commit that first adds a config is
    checked against that config.
    """
    for parent in parents:
        if parent.entry(store.root.config_path)[0]:
            return store.last_valid_config(parent)
    if not parents or after.read(store.root.config_path) is not None:
        return new_config
    return replace(new_config, default_files=find_standard_files(parents[0], after))


def _find_merge_base(store: Store, parents: Sequence[CommitSnapshot]) -> CommitSnapshot | None:
    parent_ids = [parent.commit for parent in parents if parent.commit]
    if len(parent_ids) < 2:
        return None
    return store.snapshot_at(store.repository.merge_base(parent_ids))


def _read_last_valid_version(store: Store, snapshot: CommitSnapshot, path: str, role: Role) -> Document | None:
    """Return a committed file, or its last readable version if it is unreadable. Return None if it does not exist."""
    data = snapshot.read(path)
    if data is None:
        return None
    if role is NOTES:
        return role.read(decode_leniently(data))

    if role is not NO_ROLE or path == store.root.config_path:
        for version in store.iter_file_versions(snapshot, path):
            try:
                if role is NO_ROLE:
                    read_config(version)  # raises if this version of the config is invalid
                return store.parse(role, decode(version.read(path) or b"", path))
            except (ConfigError, FileError):
                continue

    text = decode_utf8_leniently(data) if role is NO_ROLE else decode_leniently(data)
    return role.read(text)


def _is_link(snapshot: Snapshot, path: str) -> bool:
    return snapshot.read_link(snapshot.find_path(path) or path) is not None


def get_strictness(path: str, layout: Layout, snapshot: Snapshot, policy: Config) -> Strictness:
    """Return how strictly the rules apply to a file, and which size limits it has."""
    role = layout.role_of(path)
    is_named = not role or layout.is_named(path)
    return Strictness(
        is_strict=policy.strict and (is_named or policy.format != NO_CONFIG),
        is_named_in_config=is_named,
        is_primary=not role or path == layout.primary_path(role),
        is_capped=layout.is_capped(path, policy),
        limits=[(limit, limit_used_by_other_files(limit, path, snapshot)) for limit in layout.tool_limits(path)],
        is_exempt_from_style=_is_exempt_from_style_rules(path, layout, policy),
        is_guessed=layout.is_guessed(path),
    )


def _is_exempt_from_style_rules(path: str, layout: Layout, policy: Config) -> bool:
    """Return whether only the protective rules apply to a file, because nobody chose gitmemory's style for it."""
    if not layout.is_checked_by_rules(path) and is_instruction_file(path):
        return True
    if policy.format != NO_CONFIG and policy.strict:
        # A strict config applies the style everywhere, except to another tool's memory that it does not name.
        return layout.role_of(path) is MEMORY and path in layout.discovered_paths and MEMORY.name not in policy.files
    return has_foreign_layout(layout, policy) or path in layout.discovered_paths


def limit_used_by_other_files(limit: SizeLimit, path: str, snapshot: Snapshot) -> int:
    """Return how much of a shared size limit the files other than `path` use. Return 0 for a per-file limit."""
    if not limit.is_total:
        return 0
    other_paths = set(find_existing_files(snapshot, limit.globs)) - {path}
    return sum(limit.measure(decode_leniently(snapshot.read(other_path) or b"")) for other_path in other_paths)
