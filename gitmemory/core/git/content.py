"""What a path's content is once git has stored it: through a filter, in LFS, or in a submodule."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from gitmemory.core.git.repository import Repository, lines, listing

LFS = "lfs"
_LFS_POINTER = re.compile(rb"version https://git-lfs\S*\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n")


def filters_of(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    """The filter of each path that has one. An attribute counts only if this clone has a program for it."""
    if not paths:
        return {}
    if not (names := filters_with(repository, "clean")):
        return {}
    fields = repository.git("check-attr", "-z", "--stdin", "filter", stdin=listing(paths)).split("\0")
    return {path: name for path, name in zip(fields[::3], fields[2::3], strict=False) if name in names}


def filters_with(repository: Repository, step: str) -> set[str]:
    """Return the filters for which this clone has a program to "clean" or to "smudge"."""
    keys = repository.maybe("config", "--name-only", "--get-regexp", rf"^filter\..*\.({step}|process)$") or ""
    return {key.removeprefix("filter.").rpartition(".")[0] for key in keys.splitlines()}


def lfs_file(repository: Repository, data: bytes) -> Path | None:
    """The file that a push would upload, if this is a pointer to one."""
    if not (pointer := _LFS_POINTER.match(data[:1024])):
        return None
    name = pointer[1].decode()
    place = repository.common_dir / "lfs" / "objects" / name[:2] / name[2:4] / name
    return place if place.is_file() else None


def sizes_of(repository: Repository, blobs: Collection[str]) -> dict[str, int]:
    rows = repository.git("cat-file", "--batch-check", stdin=lines(blobs)).split("\n") if blobs else []
    return {fields[0]: int(fields[2]) for fields in map(str.split, rows) if len(fields) == 3}


def submodule_at(repository: Repository, path: str) -> Repository | None:
    """None unless it is checked out."""
    place = repository.top / path
    if not place.is_symlink() and (place / ".git").exists():
        return Repository(place)
    return None


def is_pushed(submodule: Repository, commit: str) -> bool:
    """Whether one of its remotes was seen to have the commit."""
    return submodule.maybe("rev-list", "-1", commit, "--not", "--remotes", "--") == ""


def submodule_paths(repository: Repository) -> list[str]:
    """The paths that .gitmodules on the disk lists."""
    rows = repository.maybe("config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$") or ""
    return [row.partition("\n")[2] for row in rows.split("\0") if row]


def dirty_submodules(repository: Repository) -> list[str]:
    paths = submodule_paths(repository) if (repository.top / ".gitmodules").is_file() else []
    return [path for path in paths if (submodule := submodule_at(repository, path)) and submodule.unsaved()]


def outside_checkout(repository: Repository) -> set[str]:
    """The tracked files that a sparse checkout keeps off the disk."""
    if not (repository.git_dir / "info/sparse-checkout").exists() or not repository.is_on("core.sparseCheckout"):
        return set()
    rows = repository.git("ls-files", "-z", "-t").split("\0")
    return {row[2:] for row in rows if row.startswith("S") and not (repository.top / row[2:]).exists()}
