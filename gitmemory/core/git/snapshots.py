"""The files' bytes as of the work tree, the index or a commit, behind one interface."""

from __future__ import annotations

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from gitmemory.core.base.errors import FileError
from gitmemory.core.base.globs import fits, fixed_folder, folded, name_fits
from gitmemory.core.base.root import Root
from gitmemory.core.git.content import outside_checkout
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository

_LINK, _FOLDER, _FILES = "120000", "40000", ("100644", "100755", "100664")
_MOST_BYTES = 64_000_000  # past every stated limit; no more of a file is ever needed


class Snapshot(ABC):
    """Paths are relative to the repository's top, with forward slashes."""

    commit: str | None = None
    repository: Repository

    @property
    def root(self) -> Root:
        return self.repository.root

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """None unless a regular file is there."""

    def stored(self, path: str) -> bytes | None:
        """As `read`, but a commit or the index gives the bytes that a push would send, with no filter applied."""
        return self.read(path)

    @abstractmethod
    def link(self, path: str) -> str | None:
        """The target, if `path` is a symbolic link."""

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """What a folder holds; "" is the top."""

    @abstractmethod
    def changed_from(self, other: Snapshot | None) -> list[str]:
        """Every path that may differ from a commit's snapshot, or from nothing."""

    def spelled(self, path: str) -> str | None:
        """The path as it is spelled here, in whatever case or Unicode form, or None if nothing is there."""
        found = ""
        for part in path.split("/"):
            names = self.names(found)
            name = part if part in names else next((name for name in names if folded(name) == folded(part)), None)
            if name is None:
                return None
            found = posixpath.join(found, name)
        return found

    def matching(self, glob: str) -> list[str]:
        """The files that fit a glob, in order."""
        return sorted({*self._fitting("", glob.split("/"))})

    def _fitting(self, folder: str, parts: Sequence[str]) -> Iterator[str]:
        first, *rest = parts
        if first == "**":
            yield from self._fitting(folder, rest or ["*"])
        for name in self.names(folder):
            if name_fits(name, first):
                path = f"{folder}/{name}" if folder else name
                if not self.is_file(path):
                    if rest or first == "**":
                        yield from self._fitting(path, parts if first == "**" else rest)
                elif not rest:
                    yield path

    def is_file(self, path: str) -> bool:
        """Whether a regular file is there."""
        return self.read(path) is not None

    def locate(self, path: str) -> str | None:
        """As `spelled`, and through a link that stays in the repository, as CLAUDE.md often is to AGENTS.md."""
        found = self.spelled(path)
        if found and (target := self.link(found)):
            return self.spelled(posixpath.normpath(posixpath.join(posixpath.dirname(found), target))) or found
        return found


class Committed(Snapshot):
    def __init__(self, objects: Objects, commit: str | None) -> None:
        self.objects, self.commit, self.repository = objects, commit, objects.repository
        self._blob = lru_cache(maxsize=8)(objects.read)  # one check reads each of a few files many times
        self._trees: dict[str, dict[str, tuple[str, str]]] = {}

    def entry(self, path: str) -> tuple[str, str]:
        """A path's mode and object; both are "" where nothing is there."""
        folder, name = posixpath.split(path)
        return self._tree(folder).get(name, ("", ""))

    def read(self, path: str) -> bytes | None:
        mode, blob = self.entry(path)
        return self.objects.filters.content(blob, path, self._blob(blob)) if mode in _FILES else None

    def stored(self, path: str) -> bytes | None:
        mode, blob = self.entry(path)
        return self._blob(blob) if mode in _FILES else None

    def is_file(self, path: str) -> bool:
        return self.entry(path)[0] in _FILES

    def link(self, path: str) -> str | None:
        mode, blob = self.entry(path)
        return os.fsdecode(self.objects.read(blob)) if mode == _LINK else None

    def names(self, folder: str) -> list[str]:
        return list(self._tree(folder))

    def changed_from(self, other: Snapshot | None) -> list[str]:
        return self._differing(other if isinstance(other, Committed) else Committed(self.objects, None), "")

    def _differing(self, other: Committed, folder: str) -> list[str]:
        paths: list[str] = []
        mine, theirs = self._tree(folder), other._tree(folder)
        for name in sorted({name for name, _ in mine.items() ^ theirs.items()}):
            modes = {tree[name][0] for tree in (mine, theirs) if name in tree}
            path = posixpath.join(folder, name)
            paths += ([path] if modes - {_FOLDER} else []) + (self._differing(other, path) if _FOLDER in modes else [])
        return paths

    def _tree(self, folder: str) -> dict[str, tuple[str, str]]:
        if folder not in self._trees:
            mode, tree = Committed.entry(self, folder) if folder else (_FOLDER, f"{self.commit}^{{tree}}")
            is_there = self.commit is not None and mode == _FOLDER
            self._trees[folder] = _parse_tree(self.objects.read(tree), len(self.commit or "") // 2) if is_there else {}
        return self._trees[folder]


class Staged(Committed):
    """The index, as what git says it changes in HEAD. That is right under `commit -a`, `commit FILE` and any index."""

    def __init__(self, objects: Objects, head: str | None) -> None:
        super().__init__(objects, head)
        self._staged = objects.repository.staged(head)

    def entry(self, path: str) -> tuple[str, str]:
        return self._staged.get(path) or super().entry(path)

    def names(self, folder: str) -> list[str]:
        present = {path: int(mode) != 0 for path, (mode, _) in self._staged.items()}
        return _names_with(super().names(folder), folder, present)

    def changed_from(self, other: Snapshot | None) -> list[str]:
        return sorted({*self._staged, *super().changed_from(other)})


class WorkTree(Snapshot):
    def __init__(self, repository: Repository, head: Committed) -> None:
        self.repository, self._head = repository, head

    @cached_property
    def left_out(self) -> set[str]:
        """The tracked files that a sparse checkout keeps off the disk. They are read as they are committed."""
        return outside_checkout(self.repository)

    def remove(self, path: str) -> None:
        place = self.place(posixpath.dirname(path)) / posixpath.basename(path)
        if path in self.left_out:  # git then sees that it is gone
            self.repository.git("update-index", "--no-skip-worktree", "--", path)
        place.unlink(missing_ok=True)

    def place(self, path: str) -> Path:
        """Where a path is on disk. No link may lead it out of the work tree."""
        place = Path(os.path.realpath(self.repository.top / path))
        if not place.is_relative_to(self.repository.top) or ".git" in place.relative_to(self.repository.top).parts:
            raise FileError(f"{path} leads out of the repository; put a regular file there")
        return place

    def read(self, path: str) -> bytes | None:
        if self.link(path) or not (place := self.place(path)).is_file():
            return self._head.read(path) if path in self.left_out else None
        with place.open("rb") as file:
            return file.read(min(place.stat().st_size + 1, _MOST_BYTES))

    def is_file(self, path: str) -> bool:
        place = self.repository.top / path
        is_on_disk = os.access(place, os.R_OK) and place.is_file() and os.path.realpath(place) == str(place)
        return is_on_disk or (path in self.left_out and self._head.is_file(path))

    def matching(self, glob: str) -> list[str]:
        """The files that fit a glob, without those that git ignores."""
        if (folder := self.spelled(fixed_folder(glob)) if fixed_folder(glob) else ".") is None:
            return []
        return [path for path in sorted({*self.repository.files_under(folder), *self.left_out}) if fits(path, glob)]

    def link(self, path: str) -> str | None:
        place = self.repository.top / path
        return str(place.readlink()) if place.is_symlink() else None

    def names(self, folder: str) -> list[str]:
        place = self.repository.top / folder
        is_open = os.access(place, os.R_OK | os.X_OK) and place.is_dir()
        names = sorted({*os.listdir(place)} - {".git"}) if is_open else []  # noqa: PTH208  (a Path each is slow)
        return sorted({*names, *self._left_out_names[folder]}) if self.left_out else names

    @cached_property
    def _left_out_names(self) -> dict[str, set[str]]:
        """The names that a sparse checkout leaves out of each folder."""
        found = defaultdict(set)
        for path in self.left_out:
            while path:
                path, name = posixpath.split(path)
                found[path].add(name)
        return found

    def changed_from(self, other: Snapshot | None) -> list[str]:
        return sorted({*self.repository.unsaved(), *self._head.changed_from(other)})


class Draft(Snapshot):
    """Edits not yet written, laid over another snapshot. None deletes a file."""

    def __init__(self, edits: Mapping[str, bytes | None], base: Snapshot) -> None:
        self._edits, self._base, self.repository = edits, base, base.repository

    def read(self, path: str) -> bytes | None:
        return self._edits[path] if path in self._edits else self._base.read(path)

    def is_file(self, path: str) -> bool:
        return self._edits[path] is not None if path in self._edits else self._base.is_file(path)

    def link(self, path: str) -> str | None:
        return None if path in self._edits else self._base.link(path)

    def names(self, folder: str) -> list[str]:
        present = {path: data is not None for path, data in self._edits.items()}
        return _names_with(self._base.names(folder), folder, present)

    def changed_from(self, other: Snapshot | None) -> list[str]:
        inherited = self._base.changed_from(other) if self._base is not other else []
        return sorted({*self._edits, *inherited})


class Within(Snapshot):
    """One folder of a snapshot, as if it were the top."""

    def __init__(self, base: Snapshot, folder: Root) -> None:
        self._base, self._folder, self.repository = base, folder, base.repository

    def read(self, path: str) -> bytes | None:
        return self._base.read(self._folder.path(path))

    def is_file(self, path: str) -> bool:
        return self._base.is_file(self._folder.path(path))

    def link(self, path: str) -> str | None:
        return self._base.link(self._folder.path(path))

    def names(self, folder: str) -> list[str]:
        return self._base.names(self._folder.path(folder).removesuffix("/"))

    def changed_from(self, other: Snapshot | None) -> list[str]:
        return [*filter(None, map(self._folder.inner, self._base.changed_from(other)))]


def _names_with(names: list[str], folder: str, present: Mapping[str, bool]) -> list[str]:
    prefix = f"{folder}/" if folder else ""
    added = {path[len(prefix) :].split("/")[0] for path, there in present.items() if there and path.startswith(prefix)}
    return sorted({name for name in names if present.get(prefix + name, True)} | added)


@lru_cache(maxsize=64)
def _parse_tree(data: bytes, width: int) -> dict[str, tuple[str, str]]:
    rows = re.findall(rb"0*(\d+) ([^\0]+)\0(.{%d})" % width, data, re.DOTALL)
    return {os.fsdecode(name): (mode.decode(), name_of.hex()) for mode, name, name_of in rows}
