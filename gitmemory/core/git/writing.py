"""Making commits without the index or the hooks, so that no lock and no refusal can lose work."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.base.names import COPY_TRAILER
from gitmemory.core.git.commits import Commit
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.repository import WITHOUT_HOOKS, Repository, complaint, identity, listing
from gitmemory.core.git.trees import ABSENT, Blob, Trees
from gitmemory.core.text.secrets.masking import redact

_SIGNING_SECONDS = 60.0  # a signer may be waiting for a passphrase that nobody will type


def commit_files(objects: Objects, head: str | None, files: Mapping[str, bytes | None], message: str) -> str | None:
    """Commit these files alone on top of HEAD. None if HEAD is no longer `head`."""
    made, subject = owners_commit(objects, head, files, message), redact(message).splitlines()[0]
    if move_ref(objects.repository, "HEAD", made, head or "", f"commit: {subject}"):
        return made
    return None


def owners_commit(objects: Objects, parent: str | None, files: Mapping[str, bytes | None], message: str) -> str:
    """A commit on no branch yet, signed if the user's commits are. None deletes a file."""
    repository = objects.repository
    blobs = {
        path: ABSENT if data is None else Blob("100644", _stored(repository, path, data))
        for path, data in files.items()
    }
    tree = Trees(objects).edited(parent or "", blobs)
    return commit_tree(repository, tree, [parent or ""], redact(message), signs(repository))


def signs(repository: Repository) -> bool:
    return repository.is_on("commit.gpgSign")


def commit_tree(
    repository: Repository,
    tree: str,
    parents: Sequence[str],
    message: str,
    sign: bool = False,
    author: Mapping[str, str] | None = None,
) -> str:
    arguments = [*(["-S"] if sign else []), *(word for parent in parents if parent for word in ("-p", parent))]
    done = repository.attempt(
        "commit-tree",
        tree,
        *arguments,
        stdin=message.encode(errors="replace"),
        env={**identity(repository), **(author or {})},
        timeout=_SIGNING_SECONDS if sign else None,
    )
    if done.returncode:
        raise RepositoryError(f"git commit-tree: {complaint(done)}")
    return done.stdout.decode().strip()


def as_copy(repository: Repository, original: Commit) -> tuple[str, dict[str, str]]:
    """The message and the author of a commit that stands in for another. A trailer names the original."""
    email = repository.git("rev-list", "-1", "--format=%ae", original.id).partition("\n")[2]
    author = {
        "GIT_AUTHOR_NAME": original.author or "unknown",
        "GIT_AUTHOR_EMAIL": email,
        "GIT_AUTHOR_DATE": original.date,
    }
    trailer = f"--trailer={COPY_TRAILER}: {original.id}"
    return repository.git("interpret-trailers", "--no-divider", trailer, stdin=original.message.encode()) + "\n", author


def note_commit(repository: Repository, message: str) -> str:
    """A commit that holds a message and nothing else."""
    return commit_tree(repository, repository.git("mktree"), [], message)


def stage(repository: Repository, path: str, data: bytes) -> None:
    """Put these bytes in the real index, waiting a little for another git to finish with it."""
    arguments = ("update-index", "--add", "--cacheinfo", f"100644,{_stored(repository, path, data)},{path}")
    for _ in range(50):
        if not repository.attempt(*arguments).returncode:
            return
        time.sleep(0.1)
    raise RepositoryError(f"the commit is made, but the index is locked; run `git add {path}` when it is free")


def set_index(repository: Repository, tree: str, paths: Collection[str]) -> bool:
    """Stage these paths as the tree has them. False if a git that is at work holds the index."""
    options = ("--quiet", tree, "--pathspec-from-file=-", "--pathspec-file-nul")
    if paths and (done := repository.attempt(*WITHOUT_HOOKS, "reset", *options, stdin=listing(paths))).returncode:
        if (repository.git_dir / "index.lock").exists():
            return False
        raise RepositoryError(f"git reset: {complaint(done)}")
    return True


def rebuild_damaged_index(repository: Repository) -> bool:
    """Only what was staged is forgotten. The work tree stays as it is."""
    is_damaged = repository.maybe("ls-files", "--", "nothing") is None
    if is_damaged:
        (repository.git_dir / "index").unlink(missing_ok=True)
        repository.git("read-tree", repository.head() or "--empty")
    return is_damaged


def exclude(repository: Repository, path: str) -> None:
    """Have git ignore one file, in this clone."""
    pattern = "/" + re.sub(r"[^\w/.-]", r"\\\g<0>", path).replace("\\\n", "?")
    place = repository.common_dir / "info" / "exclude"
    known = place.read_bytes() if place.exists() else b""
    if os.fsencode(pattern) not in known.splitlines():
        place.parent.mkdir(exist_ok=True)
        with place.open("ab") as file:
            file.write(b"\n" * (known[-1:] not in b"\n") + os.fsencode(pattern) + b"\n")


def _stored(repository: Repository, path: str, data: bytes) -> str:
    return repository.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
