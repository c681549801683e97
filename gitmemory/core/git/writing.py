"""Create commits and update the index.

Commits are made without the index and without hooks, so that neither a lock nor a failing hook can lose work.
"""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Collection, Mapping, Sequence

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.names import COPY_TRAILER
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.modes import FILE_MODE
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, encode_nul, extract_error_line, fallback_identity
from gitmemory.core.git.trees import ABSENT, Blob, Trees
from gitmemory.core.text.secrets.masking import redact

_SIGNING_TIMEOUT_SECONDS = 60.0  # the signing program may be waiting for a passphrase that nobody will type
_STAGE_ATTEMPTS = 50
_STAGE_RETRY_SECONDS = 0.1


def commit_files(objects: Objects, head: str | None, files: Mapping[str, bytes | None], message: str) -> str | None:
    """Commit only these files on top of `head`, and move HEAD there. Return the new commit, or None if HEAD moved."""
    commit = create_owner_commit(objects, head, files, message)
    subject = redact(message).splitlines()[0]
    if move_ref(objects.repository, "HEAD", commit, head or "", f"commit: {subject}"):
        return commit
    return None


def create_owner_commit(objects: Objects, parent: str | None, files: Mapping[str, bytes | None], message: str) -> str:
    """Create a commit that changes these files, without moving any branch, and return its id.

    A file whose content is None is deleted. The commit is signed if the user's git config asks for that.
    """
    repository = objects.repository
    blobs = {}
    for path, data in files.items():
        if data is None:
            blobs[path] = ABSENT
        else:
            blobs[path] = Blob(FILE_MODE, _write_blob(repository, path, data))

    tree = Trees(objects).with_files(parent or "", blobs)
    parents = [parent] if parent else []
    return commit_tree(repository, tree, parents, redact(message), sign=should_sign_commits(repository))


def should_sign_commits(repository: Repository) -> bool:
    return repository.is_config_true("commit.gpgSign")


def commit_tree(
    repository: Repository,
    tree: str,
    parents: Sequence[str],
    message: str,
    sign: bool = False,
    author: Mapping[str, str] | None = None,
) -> str:
    """Run `git commit-tree` and return the new commit's id.

    Empty strings in `parents` are skipped. `author` contains environment variables such as GIT_AUTHOR_NAME.
    """
    options = ["-S"] if sign else []
    for parent in parents:
        if parent:
            options += ["-p", parent]

    def commit_as(identity: Mapping[str, str]) -> subprocess.CompletedProcess[bytes]:
        return repository.run_git(
            "commit-tree",
            tree,
            *options,
            stdin=message.encode(errors="replace"),
            env={**identity, **(author or {})},
            timeout=_SIGNING_TIMEOUT_SECONDS if sign else None,
        )

    result = commit_as({})
    if result.returncode != 0 and (identity := fallback_identity(repository)):
        result = commit_as(identity)
    if result.returncode != 0:
        raise RepositoryError(f"git commit-tree: {extract_error_line(result)}")
    return result.stdout.decode().strip()


def metadata_for_copy(repository: Repository, original: Commit) -> tuple[str, dict[str, str]]:
    """Return the message and the author variables for a copy of a commit. A new trailer names the original."""
    _header, _, email = repository.git("rev-list", "-1", "--format=%ae", original.id).partition("\n")
    author = {
        "GIT_AUTHOR_NAME": original.author or "unknown",
        "GIT_AUTHOR_EMAIL": email,
        "GIT_AUTHOR_DATE": original.date,
    }

    trailer_option = f"--trailer={COPY_TRAILER}: {original.id}"
    message = repository.git("interpret-trailers", "--no-divider", trailer_option, stdin=original.message.encode())
    return message + "\n", author


def create_message_commit(repository: Repository, message: str) -> str:
    """Create a commit with a message but no files and no parents, and return its id."""
    empty_tree = repository.git("mktree")
    return commit_tree(repository, empty_tree, [], message)


def stage_file(repository: Repository, path: str, data: bytes) -> None:
    """Stage this content for a path. If another git process has locked the index, wait a few seconds for it."""
    blob = _write_blob(repository, path, data)
    for _ in range(_STAGE_ATTEMPTS):
        result = repository.run_git("update-index", "--add", "--cacheinfo", f"{FILE_MODE},{blob},{path}")
        if result.returncode == 0:
            return
        time.sleep(_STAGE_RETRY_SECONDS)
    raise RepositoryError(
        f"the commit was made, but the index is locked by another git process; run `git add {path}` when that ends"
    )


def reset_index_paths(repository: Repository, tree: str, paths: Collection[str]) -> bool:
    """Reset these paths in the index to their content in a tree. Return False if another git has locked the index."""
    if not paths:
        return True

    options = ("--quiet", tree, "--pathspec-from-file=-", "--pathspec-file-nul")
    result = repository.run_git(*WITHOUT_HOOKS, "reset", *options, stdin=encode_nul(paths))
    if result.returncode == 0:
        return True
    if (repository.git_dir / "index.lock").exists():
        return False
    raise RepositoryError(f"git reset: {extract_error_line(result)}")


def rebuild_damaged_index(repository: Repository) -> bool:
    """Rebuild the index from HEAD if git cannot read it, and return whether that was needed.

    This forgets what was staged, but does not touch the work tree.
    """
    # Listing any path, even one that does not exist, makes git read the index.
    is_damaged = repository.git_or_none("ls-files", "--", "nothing") is None
    if is_damaged:
        (repository.git_dir / "index").unlink(missing_ok=True)
        repository.git("read-tree", repository.head() or "--empty")
    return is_damaged


def ignore_in_this_clone(repository: Repository, path: str) -> None:
    """Make git ignore one file, by adding it to .git/info/exclude."""
    escaped_path = re.sub(r"[^\w/.-]", r"\\\g<0>", path)  # put a backslash before each special character
    escaped_path = escaped_path.replace("\\\n", "?")  # a pattern cannot contain a newline, even an escaped one
    pattern = os.fsencode(f"/{escaped_path}")

    exclude_file = repository.common_dir / "info" / "exclude"
    old_content = exclude_file.read_bytes() if exclude_file.exists() else b""
    if pattern in old_content.splitlines():
        return

    exclude_file.parent.mkdir(exist_ok=True)
    with exclude_file.open("ab") as file:
        if old_content and not old_content.endswith(b"\n"):
            file.write(b"\n")
        file.write(pattern + b"\n")


def _write_blob(repository: Repository, path: str, data: bytes) -> str:
    return repository.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
