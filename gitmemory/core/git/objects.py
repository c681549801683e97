"""Read git objects: through `git cat-file`, which works in every repository, or pygit2, which is faster in bulk.

Reading every object through pygit2 makes the commit hook and a repeated `blame` slower, mostly because of its import.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.base.errors import MissingObjectError
from gitmemory.core.git.children import MAX_CHILD_ATTEMPTS, should_retry
from gitmemory.core.git.commits import Commit, list_commits
from gitmemory.core.git.filters import Filters
from gitmemory.core.git.repository import Repository, encode_lines

_MIN_BLOBS_FOR_PYGIT2 = 2000  # for fewer, importing pygit2 takes more time than it saves
_MIN_BLOBS_TO_PREFETCH = 11

# The two modes of `git cat-file`.
_WITH_CONTENT = "--batch"
_HEADER_ONLY = "--batch-check"


class _GitObject(NamedTuple):
    id: str
    size: int
    data: bytes  # empty if only the header was requested


class Objects:
    """Reads objects from long-running `git cat-file` processes, which are started on first use.

    An object's `name` is its id, or any other name that git understands, such as COMMIT^{tree}.
    """

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.filters = Filters(repository, self.read)
        self.read_blob = lru_cache(maxsize=32)(self.read)  # a check reads the same few files in many commits
        self.read_tree = lru_cache(maxsize=64)(self.read)  # most folders are the same from one commit to the next
        self._process_by_mode: dict[str, subprocess.Popen[bytes]] = {}
        self._last_history: dict[tuple[str, frozenset[str]], list[Commit]] = {}  # by tip and shallow commits

    def read(self, name: str) -> bytes:
        """Return an object's content as git stores it."""
        return self._cat_file(_WITH_CONTENT, name).data

    def read_file(self, blob: str, path: str) -> bytes:
        """Return a blob as a checkout would write it at `path`: decrypted, if a filter encrypts that file."""
        return self.filters.decode_blob(blob, path, _read_version(self.read, blob, path))

    def resolve_id(self, name: str) -> str:
        """Return an object's id."""
        return self._cat_file(_WITH_CONTENT, name).id

    def size(self, name: str) -> int:
        return self._cat_file(_HEADER_ONLY, name).size

    def list_history(self, tip: str) -> Sequence[Commit]:
        """Return the commit with this id and all its ancestors, newest first and without their messages.

        The last answer is kept, since the memory files and the notes are traced through the same commits.
        """
        key = (tip, self.repository.shallow_commits())
        if key not in self._last_history:
            self._last_history = {key: list_commits(self.repository, tip, "--", messages=False)}
        return self._last_history[key]

    def close(self) -> None:
        self.filters.close()
        while self._process_by_mode:
            _, process = self._process_by_mode.popitem()
            process.kill()
            process.communicate()

    def bulk_reader(self, blobs: Collection[str]) -> Callable[[str, str], bytes]:
        """Return a function that works like `read_file`, and is the fastest way to read all of these blobs."""
        self.prefetch(blobs)
        read_stored = self.pygit2_reader() if len(blobs) >= _MIN_BLOBS_FOR_PYGIT2 else self.read

        def read_file(blob: str, path: str) -> bytes:
            return self.filters.decode_blob(blob, path, _read_version(read_stored, blob, path))

        return read_file

    def pygit2_reader(self, owns_process: bool = False) -> Callable[[str], bytes]:
        """Return a function that works like `read`, but uses pygit2.

        It falls back to git for what pygit2 cannot open: SHA-256 and reftable repositories, and the quarantined objects
        of an incoming push. Pass `owns_process` only if no other code in this process uses pygit2.
        """
        import pygit2

        if owns_process:
            # Like git, do not hash each object again after reading it. This setting affects the whole process.
            pygit2.settings.enable_strict_hash_verification(False)
        try:
            database = pygit2.Repository(str(self.repository.common_dir)).odb
        except (pygit2.GitError, OSError, ValueError):
            return self.read

        def read(name: str) -> bytes:
            try:
                _type, data = database.read(name)
            except (pygit2.GitError, KeyError, OSError, ValueError):
                return self.read(name)
            return bytes(data)

        return read

    def prefetch(self, blobs: Collection[str]) -> None:
        """In a partial clone, fetch the missing blobs at once. Git would fetch them one by one, 100 times slower."""
        if len(blobs) < _MIN_BLOBS_TO_PREFETCH:
            return
        remote = self._find_promisor_remote()
        if remote is None:
            return

        missing = set(blobs) - self.list_local_ids()
        if not missing:
            return

        settings = ("-c", "fetch.negotiationAlgorithm=noop")
        options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")
        self.repository.run_git(*settings, "fetch", *options, remote, stdin=encode_lines(missing))

    def list_local_ids(self) -> set[str]:
        """Return the ids of all the objects that are in this clone, without fetching any."""
        listing = self.repository.git("cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered")
        return set(listing.split())

    def _find_promisor_remote(self) -> str | None:
        """Return the remote from which a partial clone gets its missing objects, or None in a full clone."""
        output = self.repository.git_or_none("config", "--get-regexp", r"^remote\..*\.promisor$", "true")
        if not output:
            return None
        first_key = output.split()[0]
        return first_key.removeprefix("remote.").removesuffix(".promisor")

    def _cat_file(self, mode: str, name: str) -> _GitObject:
        for _ in range(MAX_CHILD_ATTEMPTS):
            if mode not in self._process_by_mode:
                self._process_by_mode[mode] = self.repository.start_git("cat-file", mode)
            process = self._process_by_mode[mode]

            git_object = _request_object(process, name, with_content=mode == _WITH_CONTENT)
            if git_object:
                return git_object

            self.close()
            if not should_retry(process.returncode):
                break
        raise MissingObjectError(f"object {name} is missing or damaged; run `git fsck` for details")


def _read_version(read_blob: Callable[[str], bytes], blob: str, path: str) -> bytes:
    """Read a blob of a file's history. If it is missing, the message names the file.

    The error gets no `path`, which would let the alerts go on as if only one commit were affected.
    """
    try:
        return read_blob(blob)
    except MissingObjectError as error:
        raise MissingObjectError(f"a version of {path} cannot be read: {error}") from error


def _request_object(process: subprocess.Popen[bytes], name: str, with_content: bool) -> _GitObject | None:
    """Ask a running `git cat-file` for an object. Return None if the object is missing or the process dies."""
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):  # the missing answer is handled below
        os.write(process.stdin.fileno(), f"{name}\n".encode())

    header = process.stdout.readline().split()  # "ID TYPE SIZE" if the object exists
    if len(header) != 3:
        return None
    object_id = header[0].decode()
    size = int(header[2])
    if not with_content:
        return _GitObject(object_id, size, b"")

    data_and_newline = process.stdout.read(size + 1)
    if len(data_and_newline) <= size:
        return None
    return _GitObject(object_id, size, data_and_newline[:-1])
