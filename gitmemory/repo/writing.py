"""Making commits without the index or the hooks, so that no lock and no refusal can lose work."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from gitmemory.core.errors import RepositoryError
from gitmemory.repo.git import Repository, complaint


def commit(
    repository: Repository,
    parents: Sequence[str],
    message: str,
    *,
    paths: Sequence[str] = (),
    contents: Mapping[str, bytes] | None = None,
    sign: bool = False,
) -> str | None:
    """Commit these work-tree paths and these contents on top of HEAD. None if HEAD is no longer `parents[0]`."""
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
        plain = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
        repository.git(*plain, "read-tree", *(parents[:1] or ["--empty"]), env=index)
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        repository.git(*plain, *update, stdin=_listing(paths), env=index)
        for path, data in (contents or {}).items():
            repository.git(*plain, *_placing(repository, path, data), env=index)
        tree = repository.git(*plain, "write-tree", env=index)
    made = commit_tree(repository, tree, parents, message, sign)
    reason = f"gitmemory: {message.splitlines()[0]}"
    moved = repository.attempt("update-ref", "-m", reason, "HEAD", made, parents[0] if parents else "")
    if moved.returncode and repository.head() == (parents[0] if parents else None):
        raise RepositoryError(f"git update-ref: {complaint(moved)}")
    return None if moved.returncode else made


def conclude_merge(repository: Repository, resolved: Sequence[str], message: str) -> None:
    """Commit the merge in progress, taking the `resolved` paths from the work tree."""
    repository.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_listing(resolved))
    parents = [repository.resolve("HEAD"), *repository.merge_heads()]
    made = commit_tree(repository, repository.git("write-tree"), parents, message)
    repository.git("update-ref", "-m", "gitmemory: merge", "HEAD", made, parents[0])
    repository.git("merge", "--quit")


def commit_tree(repository: Repository, tree: str, parents: Sequence[str], message: str, sign: bool = False) -> str:
    arguments = [*(["-S"] if sign else []), *(word for parent in parents for word in ("-p", parent))]
    return repository.git(
        "commit-tree", tree, *arguments, stdin=message.encode(errors="replace"), env=identity(repository)
    )


def note_commit(repository: Repository, message: str) -> str:
    """A commit that holds a message and nothing else."""
    return commit_tree(repository, repository.git("mktree"), [], message)


def identity(repository: Repository) -> dict[str, str]:
    """A name to commit under where git has none, as in a fresh container."""
    if repository.maybe("var", "GIT_COMMITTER_IDENT") and repository.maybe("var", "GIT_AUTHOR_IDENT"):
        return {}
    parts = {"NAME": "gitmemory", "EMAIL": "gitmemory@localhost"}
    return {f"GIT_{who}_{part}": value for who in ("AUTHOR", "COMMITTER") for part, value in parts.items()}


def signs_commits(repository: Repository) -> bool:
    return repository.maybe("config", "--type=bool", "--get", "commit.gpgSign") == "true"


def stage(repository: Repository, path: str, data: bytes) -> None:
    """Put these bytes in the real index, waiting a little for another git to finish with it."""
    arguments = _placing(repository, path, data)
    for _ in range(50):
        if not repository.attempt(*arguments).returncode:
            return
        time.sleep(0.1)
    raise RepositoryError(f"the commit is made, but the index is locked; run `git add {path}` when it is free")


def unstage(repository: Repository, path: str) -> None:
    repository.git("update-index", "--force-remove", "--", path)


def match_index_to_head(repository: Repository, paths: Sequence[str]) -> None:
    if paths:
        repository.git(
            "reset", "--quiet", "HEAD", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=_listing(paths)
        )


def clear_stale_locks(repository: Repository) -> list[str]:
    """Remove the locks that a killed git left. A live one lets go within the second that this waits."""
    branch = repository.branch()
    locks = [repository.git_dir / name for name in ("index.lock", "HEAD.lock", "ORIG_HEAD.lock")]
    shared = ["packed-refs.lock", "config.lock", "reftable/tables.list.lock", *([f"{branch}.lock"] if branch else [])]
    locks += [repository.common_dir / name for name in shared] + [*repository.common_dir.glob("refs/remotes/*/*.lock")]
    deadline = time.monotonic() + 1
    while (locks := [lock for lock in locks if lock.exists()]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for lock in locks:
        lock.unlink(missing_ok=True)
    return [lock.name for lock in locks]


def rebuild_damaged_index(repository: Repository) -> bool:
    """Only what was staged is forgotten. The work tree stays as it is."""
    is_damaged = repository.maybe("ls-files", "--", "nothing") is None
    if is_damaged:
        (repository.git_dir / "index").unlink(missing_ok=True)
        repository.git("reset", "--quiet")
    return is_damaged


def exclude(repository: Repository, pattern: str) -> None:
    """Keep paths untracked in this clone."""
    place = repository.common_dir / "info" / "exclude"
    known = place.read_bytes() if place.exists() else b""
    if os.fsencode(pattern) not in known.splitlines():
        place.parent.mkdir(exist_ok=True)
        with place.open("ab") as file:
            file.write(b"\n" * (known[-1:] not in b"\n") + os.fsencode(pattern) + b"\n")


def _placing(repository: Repository, path: str, data: bytes) -> tuple[str, ...]:
    blob = repository.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
    return ("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")


def _listing(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
