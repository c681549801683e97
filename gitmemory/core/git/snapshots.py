"""Read the files of the work tree, the index or a commit through one interface, the `Snapshot`."""

from __future__ import annotations

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from gitmemory.core.base.errors import FileError, MissingObjectError
from gitmemory.core.base.globs import base_folder, fold_name, matches_glob, name_matches
from gitmemory.core.base.root import Root
from gitmemory.core.git.content import sparse_excluded_paths
from gitmemory.core.git.modes import FOLDER_MODE, LINK_MODE, REGULAR_FILE_MODES
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository, split_nul

_MAX_READ_BYTES = 64_000_000  # above every documented size limit, so the rest of a larger file is never needed
_MAX_PLACES_TO_SEARCH = 20  # git compares each file with each of them

_TreeEntry = tuple[str, str]  # a mode and an object id
_NO_ENTRY = ("", "")


class Snapshot(ABC):
    """A read-only view of the repository's files.

    Paths are relative to the top of the repository and use forward slashes. The folder "" is the top itself.
    """

    commit: str | None = None
    repository: Repository

    @property
    def root(self) -> Root:
        return self.repository.root

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """Return the content of a regular file, or None if there is no regular file at this path."""

    @abstractmethod
    def read_link(self, path: str) -> str | None:
        """Return the target of a symbolic link, or None if the path is not a link."""

    @abstractmethod
    def list_folder(self, folder: str) -> list[str]:
        """Return the names of the files and folders directly inside a folder."""

    @abstractmethod
    def paths_changed_from(self, other: Snapshot | None) -> list[str]:
        """Return every path that may differ from `other`, which is a commit's snapshot, or None for an empty tree."""

    def matching_paths_changed_from(self, other: Snapshot | None, globs: Sequence[str]) -> list[str]:
        """Like `paths_changed_from`, but the paths that match none of the globs may be left out to save time."""
        return self.paths_changed_from(other)

    def read_stored(self, path: str) -> bytes | None:
        """Like `read`, but a commit or the index returns the bytes that a push would send, without any git filter."""
        return self.read(path)

    def is_file(self, path: str) -> bool:
        """Return whether there is a regular file at this path."""
        return self.read(path) is not None

    def find_path(self, path: str) -> str | None:
        """Look up a path, ignoring case and Unicode form. Return its actual spelling, or None if it does not exist."""
        actual_path = ""
        for part in path.split("/"):
            actual_name = _find_name(part, self.list_folder(actual_path))
            if actual_name is None:
                return None
            actual_path = posixpath.join(actual_path, actual_name)
        return actual_path

    def resolve_path(self, path: str) -> str | None:
        """Like `find_path`, but also follow a link within the repository, such as from CLAUDE.md to AGENTS.md."""
        actual_path = self.find_path(path)
        if not actual_path:
            return actual_path

        target = self.read_link(actual_path)
        if not target:
            return actual_path
        target_path = posixpath.normpath(posixpath.join(posixpath.dirname(actual_path), target))
        return self.find_path(target_path) or actual_path

    def find_matching_files(self, *globs: str) -> list[str]:
        """Return the sorted paths of the files that match any of the globs."""
        return sorted({path for glob in globs for path in self._match_in_folder("", glob.split("/"))})

    def _match_in_folder(self, folder: str, glob_parts: Sequence[str]) -> Iterator[str]:
        first_part, *later_parts = glob_parts
        if first_part == "**":
            # `**` may match no folder at all. It may also match more than one, so it is kept for the subfolders.
            yield from self._match_in_folder(folder, later_parts or ["*"])
            subfolder_parts = glob_parts
        else:
            subfolder_parts = later_parts

        for name in self.list_folder(folder):
            if not name_matches(name, first_part):
                continue
            path = f"{folder}/{name}" if folder else name
            if self.is_file(path):
                if not later_parts:
                    yield path
            elif subfolder_parts:
                yield from self._match_in_folder(path, subfolder_parts)


class CommitSnapshot(Snapshot):
    """The files of a commit. If the commit is None, the snapshot is empty."""

    def __init__(self, objects: Objects, commit: str | None) -> None:
        self.objects = objects
        self.commit = commit
        self.repository = objects.repository
        self._entries_by_folder: dict[str, dict[str, _TreeEntry]] = {}

    def entry(self, path: str) -> _TreeEntry:
        """Return a path's mode and object id. Both are "" if the path does not exist."""
        folder, name = posixpath.split(path)
        return self._folder_entries(folder).get(name, _NO_ENTRY)

    def has_entry(self, path: str) -> bool:
        """Return whether there is anything at exactly this path: a file, a link, a folder or a submodule."""
        return self.entry(path) != _NO_ENTRY

    def read(self, path: str) -> bytes | None:
        mode, blob = self.entry(path)
        if mode not in REGULAR_FILE_MODES:
            return None
        return self.objects.filters.decode_blob(blob, path, _read_content(self.objects.read_blob, blob, path))

    def read_stored(self, path: str) -> bytes | None:
        mode, blob = self.entry(path)
        if mode not in REGULAR_FILE_MODES:
            return None
        return _read_content(self.objects.read, blob, path)  # not cached, because this may be any file, however large

    def is_file(self, path: str) -> bool:
        mode, _ = self.entry(path)
        return mode in REGULAR_FILE_MODES

    def read_link(self, path: str) -> str | None:
        mode, blob = self.entry(path)
        if mode != LINK_MODE:
            return None
        return os.fsdecode(self.objects.read(blob))

    def list_folder(self, folder: str) -> list[str]:
        return list(self._folder_entries(folder))

    def paths_changed_from(self, other: Snapshot | None) -> list[str]:
        if isinstance(other, CommitSnapshot) and other.commit:
            return self._changed_paths_under("", other)
        if not self.commit:
            return []
        return split_nul(self.repository.git("ls-tree", "-r", "-z", "--name-only", "--full-tree", self.commit))

    def _changed_paths_under(self, folder: str, other: CommitSnapshot) -> list[str]:
        our_entries = self._folder_entries(folder)
        their_entries = other._folder_entries(folder)
        changed_names = {name for name, _ in our_entries.items() ^ their_entries.items()}

        paths = []
        for name in sorted(changed_names):
            path = posixpath.join(folder, name)
            # The name may be a file in one commit and a folder in the other.
            modes = {entries[name][0] for entries in (our_entries, their_entries) if name in entries}
            if modes != {FOLDER_MODE}:
                paths.append(path)
            if FOLDER_MODE in modes:
                paths += self._changed_paths_under(path, other)
        return paths

    def _folder_entries(self, folder: str) -> dict[str, _TreeEntry]:
        if folder not in self._entries_by_folder:
            self._entries_by_folder[folder] = self._read_folder(folder)
        return self._entries_by_folder[folder]

    def _read_folder(self, folder: str) -> dict[str, _TreeEntry]:
        if self.commit is None:
            return {}

        if folder:
            mode, tree = CommitSnapshot.entry(self, folder)  # not `self.entry`, which `IndexSnapshot` overrides
            if mode != FOLDER_MODE:
                return {}
        else:
            tree = f"{self.commit}^{{tree}}"

        id_bytes = len(self.commit) // 2  # 20 for SHA-1, 32 for SHA-256
        return _parse_tree(self.objects.read_tree(tree), id_bytes)


class IndexSnapshot(CommitSnapshot):
    """The files in the index, read as HEAD plus the changes that git reports as staged.

    Asking git gives the right answer during `commit -a` and `commit FILE`, and for every index format.
    """

    def __init__(self, objects: Objects, head: str | None) -> None:
        super().__init__(objects, head)
        self._staged_entries = objects.repository.staged_entries(head)

    def entry(self, path: str) -> _TreeEntry:
        return self._staged_entries.get(path) or super().entry(path)

    def list_folder(self, folder: str) -> list[str]:
        # A staged deletion has mode 000000.
        exists_by_path = {path: int(mode) != 0 for path, (mode, _) in self._staged_entries.items()}
        return _names_after_edits(super().list_folder(folder), folder, exists_by_path)

    def paths_changed_from(self, other: Snapshot | None) -> list[str]:
        return sorted({*self._staged_entries, *super().paths_changed_from(other)})


class WorkTree(Snapshot):
    """The files on disk. A file that a sparse checkout excludes is read from HEAD instead."""

    def __init__(self, repository: Repository, head: CommitSnapshot) -> None:
        self.repository = repository
        self._head = head

    @cached_property
    def sparse_excluded(self) -> set[str]:
        """The tracked files that are not on disk because a sparse checkout excludes them."""
        return sparse_excluded_paths(self.repository)

    def disk_path(self, path: str) -> Path:
        """Return a path's location on disk, with links resolved. Raise FileError if that is outside the work tree."""
        top = self.repository.top
        real_path = Path(os.path.realpath(top / path))
        if not real_path.is_relative_to(top) or ".git" in real_path.relative_to(top).parts:
            raise FileError(
                f"{path} leads out of the repository through a symbolic link; replace the link with a regular file"
            )
        return real_path

    def remove(self, path: str) -> None:
        """Delete a file. For a symbolic link, delete the link and not its target."""
        folder, name = posixpath.split(path)
        file = self.disk_path(folder) / name
        if path in self.sparse_excluded:
            # Without this, git would not notice that the file is gone.
            self.repository.git("update-index", "--no-skip-worktree", "--", path)
        file.unlink(missing_ok=True)

    def read(self, path: str) -> bytes | None:
        if not self.read_link(path):
            real_path = self.disk_path(path)
            if real_path.is_file():
                with real_path.open("rb") as file:
                    return file.read(min(real_path.stat().st_size + 1, _MAX_READ_BYTES))

        if path in self.sparse_excluded:
            return self._head.read(path)
        return None

    def is_file(self, path: str) -> bool:
        file = self.repository.top / path
        if os.access(file, os.R_OK) and file.is_file() and os.path.realpath(file) == str(file):
            return True
        return path in self.sparse_excluded and self._head.is_file(path)

    def find_matching_files(self, *globs: str) -> list[str]:
        """Return the sorted paths of the files that match any of the globs, except those that git ignores."""
        places = [place for glob in globs for place in self._find_places_to_search(glob)]
        if not places:
            return []
        candidates = {*self.repository.files_under(*places), *self.sparse_excluded}
        return sorted(path for path in candidates if any(matches_glob(path, glob) for glob in globs))

    def _find_places_to_search(self, glob: str) -> list[str]:
        """Return the existing files and folders outside which a glob matches nothing."""
        if folder_in_glob := base_folder(glob):
            folder = self.find_path(folder_in_glob)
            return [folder] if folder else []

        first_part = glob.partition("/")[0]
        if first_part == "**":
            return ["."]
        names = [name for name in self.list_folder("") if name_matches(name, first_part)]
        return names if len(names) <= _MAX_PLACES_TO_SEARCH else ["."]

    def read_link(self, path: str) -> str | None:
        file = self.repository.top / path
        if not file.is_symlink():
            return None
        return str(file.readlink())

    def list_folder(self, folder: str) -> list[str]:
        folder_on_disk = f"{self.repository.top}/{folder}"  # this is called often, and creating a Path is slow
        names: set[str] = set()
        if os.access(folder_on_disk, os.R_OK | os.X_OK) and os.path.isdir(folder_on_disk):  # noqa: PTH112
            names.update(os.listdir(folder_on_disk))  # noqa: PTH208
            names.discard(".git")
        if self.sparse_excluded:
            names.update(self._sparse_names_by_folder[folder])
        return sorted(names)

    @cached_property
    def _sparse_names_by_folder(self) -> dict[str, set[str]]:
        """The names of the files and subfolders that a sparse checkout leaves out of each folder."""
        names_by_folder = defaultdict(set)
        for path in self.sparse_excluded:
            while path:
                folder, name = posixpath.split(path)
                names_by_folder[folder].add(name)
                path = folder
        return names_by_folder

    def paths_changed_from(self, other: Snapshot | None) -> list[str]:
        if other and other.commit:
            return self.matching_paths_changed_from(other, ())
        # Every file differs from an empty tree, so git need not read any of them.
        listing = self.repository.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return sorted({*split_nul(listing), *self._head.paths_changed_from(None)})

    def matching_paths_changed_from(self, other: Snapshot | None, globs: Sequence[str]) -> list[str]:
        return sorted({*self.repository.uncommitted_paths(globs), *self._head.paths_changed_from(other)})


class DraftSnapshot(Snapshot):
    """Another snapshot with some edits that are not written yet. An edit whose content is None deletes the file."""

    def __init__(self, edits: Mapping[str, bytes | None], base: Snapshot) -> None:
        self._edits = edits
        self._base = base
        self.repository = base.repository

    def read(self, path: str) -> bytes | None:
        if path in self._edits:
            return self._edits[path]
        return self._base.read(path)

    def is_file(self, path: str) -> bool:
        if path in self._edits:
            return self._edits[path] is not None
        return self._base.is_file(path)

    def read_link(self, path: str) -> str | None:
        if path in self._edits:
            return None
        return self._base.read_link(path)

    def list_folder(self, folder: str) -> list[str]:
        exists_by_path = {path: data is not None for path, data in self._edits.items()}
        return _names_after_edits(self._base.list_folder(folder), folder, exists_by_path)

    def paths_changed_from(self, other: Snapshot | None) -> list[str]:
        paths = set(self._edits)
        if self._base is not other:
            paths.update(self._base.paths_changed_from(other))
        return sorted(paths)


class Subfolder(Snapshot):
    """One folder of another snapshot, with paths relative to that folder.

    It lists each folder only once, so use it only for a short time in which the files do not change.
    """

    def __init__(self, base: Snapshot, folder: Root) -> None:
        self._base = base
        self._folder = folder
        self._names_by_folder: dict[str, list[str]] = {}
        self.repository = base.repository

    def read(self, path: str) -> bytes | None:
        return self._base.read(self._folder.path(path))

    def is_file(self, path: str) -> bool:
        return self._base.is_file(self._folder.path(path))

    def read_link(self, path: str) -> str | None:
        return self._base.read_link(self._folder.path(path))

    def list_folder(self, folder: str) -> list[str]:
        if folder not in self._names_by_folder:
            self._names_by_folder[folder] = self._base.list_folder(self._folder.path(folder).removesuffix("/"))
        return self._names_by_folder[folder]

    def paths_changed_from(self, other: Snapshot | None) -> list[str]:
        relative_paths = [self._folder.relative_path(path) for path in self._base.paths_changed_from(other)]
        return [path for path in relative_paths if path]  # a path outside the folder becomes ""


def _read_content(read_blob: Callable[[str], bytes], blob: str, path: str) -> bytes:
    try:
        return read_blob(blob)
    except MissingObjectError as error:
        raise MissingObjectError(f"{path} cannot be read: {error}", path) from error


def _find_name(wanted: str, names: list[str]) -> str | None:
    """Return `wanted` if it is among the names, or else the first name that differs only in case or Unicode form."""
    if wanted in names:
        return wanted
    return _index_by_folded_name(tuple(names)).get(fold_name(wanted))


@lru_cache(maxsize=16)
def _index_by_folded_name(names: tuple[str, ...]) -> dict[str, str]:
    return {fold_name(name): name for name in reversed(names)}  # the first of two such names wins


def _names_after_edits(names: list[str], folder: str, exists_by_path: Mapping[str, bool]) -> list[str]:
    """Update the names in a folder for some edited paths. `exists_by_path` is False for a path that was deleted."""
    prefix = f"{folder}/" if folder else ""
    result = {name for name in names if exists_by_path.get(prefix + name, True)}
    for path, exists in exists_by_path.items():
        if exists and path.startswith(prefix):
            first_name, _, _ = path.removeprefix(prefix).partition("/")
            result.add(first_name)
    return sorted(result)


@lru_cache(maxsize=64)
def _parse_tree(data: bytes, id_bytes: int) -> dict[str, _TreeEntry]:
    """Parse a tree object. Each entry is the mode, a space, the name, a NUL, and the object id in binary."""
    entry_pattern = rb"0*(\d+) ([^\0]+)\0(.{%d})" % id_bytes
    entries = re.findall(entry_pattern, data, re.DOTALL)
    return {os.fsdecode(name): (mode.decode(), object_id.hex()) for mode, name, object_id in entries}
