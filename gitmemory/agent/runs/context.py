"""Tell the agent's processes which run they belong to. `core/base/author.py` reads what is written here."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gitmemory.core.base.author import Author, author_from_message, author_in_environment
from gitmemory.core.base.names import DELIVERY_VARIABLE, READ_VARIABLE, ROOT_VARIABLE, RUN_VARIABLE, SESSION_FILE
from gitmemory.core.git.commits import find_last_commit_of_run
from gitmemory.core.git.repository import Repository


class RunContext(NamedTuple):
    """Identifies the run that a process belongs to. Outside a run, every field is empty.

    The session file stores the fields in this order, so the order must not change.
    """

    run: str = ""  # the run's id
    start_commit: str = ""  # the commit that the run started from
    delivery: str = ""  # the name of the configured delivery that is sent the agent's answer
    root: str = ""  # the memory's folder, or "" if that is the repository root

    @classmethod
    def from_author(cls, author: Author) -> RunContext:
        """Return the context of the current process, whose author is `author`."""
        # A session that is opened inside another run must not inherit that run's delivery.
        delivery = ""
        if author.run == author_in_environment().run:
            delivery = os.environ.get(DELIVERY_VARIABLE, "")
        return cls(author.run, author.start_commit, delivery, author.root)

    @property
    def environment(self) -> dict[str, str]:
        """The environment variables that make another process part of this run."""
        return {
            RUN_VARIABLE: self.run,
            READ_VARIABLE: self.start_commit,
            DELIVERY_VARIABLE: self.delivery,
            ROOT_VARIABLE: self.root,
        }

    @property
    def trailers(self) -> dict[str, str]:
        """The git trailers that mark a commit as made by this run."""
        is_agent = bool(self.run)
        return Author(is_agent, self.run, self.start_commit, self.root).trailers


@contextmanager
def share_with_child_processes(context: RunContext, git_dir: Path) -> Iterator[None]:
    """Make this process and its children part of a run for the duration of the block.

    This uses a locked file in the git folder. Environment variables would not work, because one program may be
    working on several memories at once.
    """
    import fcntl

    fields = [str(os.getpid()), *context]
    with (git_dir / SESSION_FILE).open("wb") as file:
        file.write(os.fsencode("\0".join(fields)))
        file.flush()
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # closing is not enough, as a forked child may still have the file open


def find_start_commit(repository: Repository, run: str, recorded_commit: str, tip: str) -> str:
    """Return the commit that a run started from, or "" if that is unknown.

    `recorded_commit` comes from the run's record, and is out of date if the history has been rewritten. Tools that
    rewrite history do update the ids in commit messages, so in that case the run's last commit is consulted.
    """
    if recorded_commit and repository.is_ancestor(recorded_commit, tip):
        return recorded_commit
    if last_commit := find_last_commit_of_run(repository, run, tip):
        return author_from_message(last_commit.message).start_commit or recorded_commit
    return recorded_commit
