"""Find out whether a file was deleted or renamed, and where it went."""

from __future__ import annotations

import glob
from collections.abc import Collection

from gitmemory.core.git.repository import ALLOW_WILDCARDS, Repository, encode_lines, split_nul

_MAX_RENAMES_FOLLOWED = 5


def find_files_deleted_since(
    repository: Repository, commits: Collection[str], tip: str, endings: Collection[str]
) -> dict[str, list[str]]:
    """For each commit, return the files that it has and `tip` does not. Only paths with one of these endings count."""
    # For an input line "COMMIT TIP", `git diff-tree --stdin` shows the changes that lead from TIP back to COMMIT.
    # In that direction, a file that was deleted since the commit is listed as added (status "A").
    commit_pairs = encode_lines(f"{commit} {tip}" for commit in commits)
    options = ("--stdin", "-r", "-z", "--name-status", "--no-renames", "--diff-filter=A")
    pathspecs = [f"*{glob.escape(ending)}" for ending in endings]
    output = repository.git("diff-tree", *options, "--", *pathspecs, stdin=commit_pairs, env=ALLOW_WILDCARDS)

    # The output is a commit id, followed by "A" and a path for each of its files.
    paths_by_commit: dict[str, list[str]] = {}
    commit = ""
    fields = iter(split_nul(output))
    for field in fields:
        if field == "A":
            paths_by_commit[commit].append(next(fields))
        else:
            commit = field
            paths_by_commit[commit] = []
    return paths_by_commit


def find_last_commit_changing(repository: Repository, revisions: str, path: str, word: str = "") -> str:
    """Return the newest commit in a range that changed a file, or "" if none did.

    If `word` is given, only a commit that changed the number of its occurrences in the file counts.
    """
    options = ["-1", "--format=%H", "--no-show-signature", "--no-follow", "--no-textconv"]
    if word:
        options.append(f"-S{word}")
    return repository.git_or_none("log", *options, revisions, "--", path) or ""


def follow_renames(repository: Repository, commit: str, path: str, tip: str) -> str:
    """Follow a file or folder that `commit` renamed through any later renames, and return its path at `tip`.

    Return "" if git detects no rename.
    """
    for _ in range(_MAX_RENAMES_FOLLOWED):
        path = _path_after_commit(repository, commit, path)
        if not path:
            return ""

        exists_at_tip = repository.git_or_none("cat-file", "-e", f"{tip}:{path}") is not None
        if exists_at_tip:
            return path

        commit = find_last_commit_changing(repository, f"{commit}..{tip}", path)
        if not commit:
            return ""
    return ""


def _path_after_commit(repository: Repository, commit: str, path: str) -> str:
    """Return the path to which a commit renamed a file or a folder, or "" if it did not rename it."""
    options = ("-r", "-z", "--no-commit-id", "--name-status", "-M", "--diff-filter=R")
    fields = repository.git("diff-tree", *options, commit).split("\0")

    # Each rename has three fields: the status, the old path and the new path.
    for source, target in zip(fields[1::3], fields[2::3], strict=False):
        if source == path or source.startswith(f"{path}/"):
            part_inside_folder = source.removeprefix(path)  # "" if `path` is the file itself
            return target.removesuffix(part_inside_folder)
    return ""
