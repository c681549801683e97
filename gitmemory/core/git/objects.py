"""Reading objects: through git, which opens every repository, or through pygit2, which is faster in bulk."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git.children import TRIES, should_retry
from gitmemory.core.git.filters import Filters
from gitmemory.core.git.repository import Repository

_WORTH_PYGIT2 = 2000  # objects; for fewer, importing it costs more than it saves


class _Answer(NamedTuple):
    id: str
    size: int
    data: bytes  # empty if only the size was asked for


class Objects:
    """`git cat-file` processes, each started on first use."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._processes: dict[str, subprocess.Popen[bytes]] = {}  # by option
        self.filters = Filters(repository, self.read)

    def read(self, name: str) -> bytes:
        return self._ask("--batch", name).data

    def read_file(self, blob: str, path: str) -> bytes:
        """Return a blob as a checkout would write it at `path`: decrypted, if a filter encrypts that file."""
        return self.filters.content(blob, path, self.read(blob))

    def identify(self, name: str) -> str:
        """The id that a name such as COMMIT^{tree} stands for."""
        return self._ask("--batch", name).id

    def size(self, name: str) -> int:
        return self._ask("--batch-check", name).size

    def _ask(self, option: str, name: str) -> _Answer:
        for _ in range(TRIES):
            if option not in self._processes:
                self._processes[option] = self.repository.start("cat-file", option)
            process = self._processes[option]
            if answer := _answer_of(process, name, has_data=option == "--batch"):
                return answer
            self.close()
            if not should_retry(process.returncode):
                break
        raise RepositoryError(f"object {name} is missing or damaged; `git fsck` says more")

    def close(self) -> None:
        self.filters.close()
        while self._processes:
            _, process = self._processes.popitem()
            process.kill()
            process.communicate()

    def bulk_reader(self, blobs: Collection[str]) -> Callable[[str, str], bytes]:
        """Return the quickest `read_file` for all of these blobs."""
        self.prefetch(blobs)
        read = self.through_pygit2() if len(blobs) >= _WORTH_PYGIT2 else self.read
        return lambda blob, path: self.filters.content(blob, path, read(blob))

    def through_pygit2(self, owns_process: bool = False) -> Callable[[str], bytes]:
        """Git stands in for what pygit2 cannot open: SHA-256, reftable, a push's quarantined objects."""
        import pygit2

        if owns_process:  # the setting is global; git does not hash what it reads again either
            pygit2.settings.enable_strict_hash_verification(False)
        try:
            database = pygit2.Repository(str(self.repository.common_dir)).odb
        except (pygit2.GitError, OSError, ValueError):
            return self.read

        def read(name: str) -> bytes:
            try:
                return bytes(database.read(name)[1])
            except (pygit2.GitError, KeyError, OSError, ValueError):
                return self.read(name)

        return read

    def prefetch(self, blobs: Collection[str]) -> None:
        """A partial clone would fetch each old blob by itself, a hundred times slower than all at once."""
        query = ("config", "--get-regexp", r"^remote\..*\.promisor$", "true")
        promisors = self.repository.maybe(*query) if len(blobs) > 10 else None
        if not promisors:
            return
        present = self.repository.git("cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered")
        if wanted := "".join(f"{blob}\n" for blob in {*blobs} - {*present.split()}):
            remote = promisors.split()[0].removeprefix("remote.").removesuffix(".promisor")
            fetch = ("fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")
            self.repository.attempt(
                "-c", "fetch.negotiationAlgorithm=noop", *fetch, "--stdin", remote, stdin=wanted.encode()
            )


def _answer_of(process: subprocess.Popen[bytes], name: str, has_data: bool) -> _Answer | None:
    """Return what `git cat-file` says of an object, or None if it lacks the object or dies before it has answered."""
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):  # then no answer comes
        os.write(process.stdin.fileno(), f"{name}\n".encode())
    header = process.stdout.readline().split()
    if len(header) != 3:
        return None
    found, size = header[0].decode(), int(header[2])
    if not has_data:
        return _Answer(found, size, b"")
    data = process.stdout.read(size + 1)  # a newline follows it
    return _Answer(found, size, data[:-1]) if len(data) > size else None
