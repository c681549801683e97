"""Reading objects: through git, which opens every repository, or through pygit2, which is faster in bulk."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Collection
from contextlib import suppress

from gitmemory.base.errors import RepositoryError
from gitmemory.git.repository import Repository

_WORTH_PYGIT2 = 2000  # objects; for fewer, importing it costs more than it saves


class Objects:
    """One `git cat-file` process, started on first use."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str) -> bytes:
        return self._ask(name)[1]

    def identify(self, name: str) -> str:
        """The id that a name such as COMMIT^{tree} stands for."""
        return self._ask(name)[0]

    def _ask(self, name: str) -> tuple[str, bytes]:
        if not self._process:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._process = self.repository.start("cat-file", "--batch", env=None, **pipes)
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        with suppress(BrokenPipeError):  # then no answer comes
            os.write(questions.fileno(), f"{name}\n".encode())
        header = answers.readline().split()
        if len(header) != 3:
            self.close()
            raise RepositoryError(f"object {name} is missing or damaged; `git fsck` says more")
        return header[0].decode(), answers.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()

    def bulk_reader(self, blobs: Collection[str]) -> Callable[[str], bytes]:
        """The quickest way to read all of these blobs."""
        self.prefetch(blobs)
        return self.through_pygit2() if len(blobs) >= _WORTH_PYGIT2 else self.read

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
