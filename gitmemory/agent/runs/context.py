"""Telling the agent's processes which run they are in. `core/base/author.py` reads what is written here."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.author import Author, author_in_environment, author_of
from gitmemory.core.base.names import DELIVERY_VARIABLE, READ_VARIABLE, ROOT_VARIABLE, RUN_VARIABLE, SESSION
from gitmemory.core.git.commits import last_commit_by
from gitmemory.core.git.repository import Repository

_VARIABLES = (RUN_VARIABLE, READ_VARIABLE, DELIVERY_VARIABLE, ROOT_VARIABLE)  # in the order of the fields


class RunContext(NamedTuple):
    """Every field is empty outside a run. A session's file holds the fields in this order."""

    run: str = ""
    read: str = ""  # the commit that the run started from
    delivery: str = ""
    root: str = ""  # its folder, unless that is the top

    @classmethod
    def of(cls, author: Author) -> RunContext:
        """Return the context of this process's author. A session has no delivery, even inside another run."""
        delivery = ""
        if author.run == author_in_environment().run:
            delivery = os.environ.get(DELIVERY_VARIABLE, "")
        return cls(author.run, author.read, delivery, author.root)

    @property
    def environment(self) -> dict[str, str]:
        """The variables that put another process in this run."""
        return dict(zip(_VARIABLES, self, strict=True))

    @property
    def trailers(self) -> dict[str, str]:
        """The trailers of a commit that this run makes."""
        return Author(bool(self.run), self.run, self.read, self.root).trailers


@contextmanager
def shared_with_children(context: RunContext, git_dir: Path) -> Iterator[None]:
    """Put this process and its children in a run. Variables will not do: one program may serve several memories."""
    import fcntl

    with (git_dir / SESSION).open("wb") as file:
        file.write(os.fsencode("\0".join([str(os.getpid()), *context])))
        file.flush()
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a forked child may still have the file open


def commit_read_by(repository: Repository, run: str, recorded: str, tip: str) -> str:
    """Return the commit that a run started from, or "". `recorded` is what its record says.

    A filter that rewrites history updates the ids in messages, but not those in files.
    """
    if recorded and repository.is_ancestor(recorded, tip):
        return recorded
    if commit := last_commit_by(repository, run, tip):
        return author_of(commit.message).read or recorded
    return recorded
