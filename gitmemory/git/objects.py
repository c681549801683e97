"""Reading objects: through git, which opens every repository, or through pygit2, which is faster in bulk."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import IO

from gitmemory.base.errors import RepositoryError
from gitmemory.git.repository import Repository

_WORTH_PYGIT2 = 2000  # objects; for fewer, importing it costs more than it saves


class Objects:
    """`git cat-file` processes, each started on first use."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self._processes: dict[str, subprocess.Popen[bytes]] = {}  # by option

    def read(self, name: str) -> bytes:
        return self._whole(name)[1]

    def identify(self, name: str) -> str:
        """The id that a name such as COMMIT^{tree} stands for."""
        return self._whole(name)[0]

    def size(self, name: str) -> int:
        return self._ask("--batch-check", name)[1]

    def _whole(self, name: str) -> tuple[str, bytes]:
        found, size, answers = self._ask("--batch", name)
        return found, answers.read(size + 1)[:-1]

    def _ask(self, option: str, name: str) -> tuple[str, int, IO[bytes]]:
        if option not in self._processes:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._processes[option] = self.repository.start("cat-file", option, env=None, **pipes)
        questions, answers = self._processes[option].stdin, self._processes[option].stdout
        assert questions and answers
        with suppress(BrokenPipeError):  # then no answer comes
            os.write(questions.fileno(), f"{name}\n".encode())
        header = answers.readline().split()
        if len(header) != 3:
            self.close()
            raise RepositoryError(f"object {name} is missing or damaged; `git fsck` says more")
        return header[0].decode(), int(header[2]), answers

    def close(self) -> None:
        while self._processes:
            _, process = self._processes.popitem()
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
