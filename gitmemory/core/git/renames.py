"""What became of a file."""

from __future__ import annotations

import glob
from collections.abc import Collection

from gitmemory.core.git.repository import WITH_PATTERNS, Repository, lines

_MOST_MOVES = 5


def deleted_since(
    repository: Repository, commits: Collection[str], tip: str, endings: Collection[str]
) -> dict[str, list[str]]:
    """For each commit, the files that it had and the tip lacks, whose paths end in one of these ways."""
    options = ("--stdin", "-r", "-z", "--name-status", "--no-renames", "--diff-filter=A")
    patterns = [f"*{glob.escape(ending)}" for ending in endings]
    pairs = lines(f"{commit} {tip}" for commit in commits)  # each is taken as a child of the tip
    fields = iter(repository.git("diff-tree", *options, "--", *patterns, stdin=pairs, env=WITH_PATTERNS).split("\0"))
    found: dict[str, list[str]] = {}
    paths: list[str] = []
    for field in filter(None, fields):
        if field == "A":
            paths.append(next(fields))
        else:
            paths = found[field] = []
    return found


def last_to_change(repository: Repository, revisions: str, path: str, word: str = "") -> str:
    """The newest of these commits that changed the file or, given a word, how often the file has that."""
    options = (
        "-1",
        "--format=%H",
        "--no-show-signature",
        "--no-follow",
        "--no-textconv",
        *([f"-S{word}"] * bool(word)),
    )
    return repository.maybe("log", *options, revisions, "--", path) or ""


def new_path(repository: Repository, commit: str, path: str, tip: str) -> str:
    """Where a file or a folder is at the tip, if git sees that this commit moved it; or ""."""
    for _ in range(_MOST_MOVES):
        fields = repository.git(
            "diff-tree", "-r", "-z", "--no-commit-id", "--name-status", "-M", "--diff-filter=R", commit
        )
        moves = zip(fields.split("\0")[1::3], fields.split("\0")[2::3], strict=False)
        ends = (new.removesuffix(old.removeprefix(path)) for old, new in moves if f"{old}/".startswith(f"{path}/"))
        if not (path := next(ends, "")) or repository.maybe("cat-file", "-e", f"{tip}:{path}") is not None:
            return path
        if not (commit := last_to_change(repository, f"{commit}..{tip}", path)):
            break
    return ""
