"""Find content that git does not store or check out plainly: filters, Git LFS, submodules and sparse checkouts."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from gitmemory.core.git.repository import Repository, encode_lines, encode_nul, split_nul

LFS_FILTER = "lfs"  # the name of Git LFS's filter

# Matches "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a...\n". The group is the hash.
_LFS_POINTER = re.compile(rb"version https://git-lfs\S*\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n")
_MAX_LFS_POINTER_BYTES = 1024


def read_filter_names(repository: Repository, paths: Collection[str]) -> dict[str, str]:
    """Return the filter name of each path that has one. Filters that this clone has not configured are left out."""
    if not paths:
        return {}
    available_filters = configured_filters(repository, "clean")
    if not available_filters:
        return {}

    # The output has three fields for each path: the path, the attribute's name and its value.
    fields = repository.git("check-attr", "-z", "--stdin", "filter", stdin=encode_nul(paths)).split("\0")
    paths_and_filters = zip(fields[::3], fields[2::3], strict=False)
    return {path: name for path, name in paths_and_filters if name in available_filters}


def configured_filters(repository: Repository, direction: str) -> set[str]:
    """Return the names of the filters that have a command in git's config. `direction` is "clean" or "smudge"."""
    key_pattern = rf"^filter\..*\.({direction}|process)$"  # matches "filter.git-crypt.clean"
    keys = repository.git_or_none("config", "--name-only", "--get-regexp", key_pattern) or ""
    return {key.removeprefix("filter.").rpartition(".")[0] for key in keys.splitlines()}


def find_lfs_file(repository: Repository, data: bytes) -> Path | None:
    """If `data` is a Git LFS pointer, return the local file that it points to, which a push would upload."""
    pointer = _LFS_POINTER.match(data[:_MAX_LFS_POINTER_BYTES])
    if not pointer:
        return None

    object_id = pointer[1].decode()
    file = repository.common_dir / "lfs" / "objects" / object_id[:2] / object_id[2:4] / object_id
    return file if file.is_file() else None


def read_blob_sizes(repository: Repository, blobs: Collection[str]) -> dict[str, int]:
    """Return the size in bytes of each of these blobs that exists."""
    if not blobs:
        return {}

    sizes = {}
    for row in repository.git("cat-file", "--batch-check", stdin=encode_lines(blobs)).split("\n"):
        match row.split():
            case [blob, _type, size]:  # the row of a missing blob has only two fields
                sizes[blob] = int(size)
    return sizes


def open_submodule(repository: Repository, path: str) -> Repository | None:
    """Return the submodule at a path, or None if none is checked out there."""
    folder = repository.top / path
    if not folder.is_symlink() and (folder / ".git").exists():
        return Repository(folder)
    return None


def is_pushed(submodule: Repository, commit: str) -> bool:
    """Return whether any remote-tracking branch of the submodule contains the commit."""
    return submodule.git_or_none("rev-list", "-1", commit, "--not", "--remotes", "--") == ""


def submodule_paths(repository: Repository) -> list[str]:
    """Return the paths listed in the work tree's .gitmodules."""
    output = (
        repository.git_or_none("config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$") or ""
    )
    return [row.partition("\n")[2] for row in split_nul(output)]  # each row is "KEY\nVALUE"


def dirty_submodules(repository: Repository) -> list[str]:
    """Return the paths of the submodules that have uncommitted changes."""
    if not (repository.top / ".gitmodules").is_file():
        return []

    dirty_paths = []
    for path in submodule_paths(repository):
        submodule = open_submodule(repository, path)
        if submodule and submodule.uncommitted_paths():
            dirty_paths.append(path)
    return dirty_paths


def sparse_excluded_paths(repository: Repository) -> set[str]:
    """Return the tracked files that are not on disk because a sparse checkout excludes them."""
    has_patterns = (repository.git_dir / "info/sparse-checkout").exists()
    if not has_patterns or not repository.is_config_true("core.sparseCheckout"):
        return set()

    rows = split_nul(repository.git("ls-files", "-z", "-t"))
    skipped_paths = [row.removeprefix("S ") for row in rows if row.startswith("S ")]  # S is for skip-worktree
    return {path for path in skipped_paths if not (repository.top / path).exists()}
