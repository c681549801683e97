"""The repository that a run works in, with helpers to commit and to log events."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.remote import Remote
from gitmemory.agent.runs.state import EventKind, LocalState
from gitmemory.core.base.config import Config
from gitmemory.core.base.errors import ConfigError, RepositoryError
from gitmemory.core.base.names import RESCUED, THROWAWAY_VARIABLE
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit, commits, with_trailers
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.snapshots import Committed
from gitmemory.core.git.trees import Trees
from gitmemory.core.git.writing import as_copy, commit_tree, signs
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.gate import Gate


class Workspace:
    """What it reads is always current. A step that needs a Store calls `open_store`, and keeps that to itself."""

    def __init__(self, store: Store, context: RunContext) -> None:
        self.context = context
        self.root = store.root
        self.repository = store.repository
        self.objects = store.objects
        self.state = LocalState(store.repository)
        self.trees = Trees(store.objects)
        self.notes: list[str] = []
        self.laid: set[str] = set()  # the files that we ourselves have put on the disk
        self.has_unsaved_work = False  # which is lost if this clone is thrown away
        self._store = store  # only for what cannot go stale, such as a given commit
        self._store_before_agent: Store | None = None
        self._can_sign = True

    def open_store(self) -> Store:
        """Return a new Store, which reads HEAD and the config as they are now.

        A Store remembers both, so open another after a commit or a write. That starts no process.
        """
        return self._store.reopened()

    @property
    def now(self) -> datetime:
        return self._store.now

    @property
    def head(self) -> str:
        return self.repository.head() or ""

    @cached_property
    def gate(self) -> Gate:
        store = self._store_before_agent or self.open_store()
        return Gate(store, self.context.read or self.head)

    def pin_gate(self, store: Store) -> None:
        """Make the gate go by the HEAD that this store has read, which is the one from before the agent started.

        Otherwise an agent could commit a private .env file, and its values would no longer count as secrets.
        """
        self._store_before_agent = store

    @property
    def is_throwaway(self) -> bool:
        """Whether the clone may be gone once the run ends. Our exported jobs say so, and CI systems set `CI`."""
        stated = os.environ.get(THROWAWAY_VARIABLE) or self.repository.is_shallow or os.environ.get("CI", "")
        return str(stated).lower() not in ("", "0", "false", "no")

    def parse(self, role: Role, text: str) -> Document:
        return self._store.parse(role, text)

    def snapshot_at(self, commit: str) -> Committed:
        """Return a commit's files. With no commit there are none."""
        return self._store.at(commit or None)

    def config_at(self, commit: str) -> Config:
        """Return a commit's config or, if that is broken, its nearest valid ancestor's."""
        return self._store.sound_config(self.snapshot_at(commit))

    def layout_at(self, commit: str) -> Layout:
        """With no commit, as the disk has it, if its config can be read."""
        if not commit:
            with suppress(ConfigError):
                return self.open_store().layout
        return self._store.layout_of(self.snapshot_at(commit))

    def remote_of(self, home: str | None, commit: str) -> Remote | None:
        return Remote.of(self.repository, self.config_at(commit).run.remote, home)

    def is_ancestor(self, older: str, newer: str) -> bool:
        """An empty `older` is the start of every history."""
        return older in ("", newer) or (bool(newer) and self.repository.is_ancestor(older, newer))

    def tell(self, kind: EventKind, detail: str, cause: str = "") -> None:
        self.notes.append(redact(detail))
        self.state.log(kind.of(self.context.run, self.now, redact(detail), cause))

    def report_unsaved(self, detail: str) -> None:
        """Log that some of the run's work is in no commit that can be pushed."""
        self.has_unsaved_work = True
        self.tell(EventKind.TROUBLE, detail)

    def rescued(self, detail: str) -> None:
        self.tell(EventKind.RESCUE, detail)

    def in_git(self, place: Path) -> str:
        """A place in the git folder, as a record may name it on any machine."""
        return place.relative_to(self.repository.git_dir).as_posix()

    def commit(self, tree: str, parents: Sequence[str], subject: str, trailers: Mapping[str, str] | None = None) -> str:
        """A commit of this run's, on no branch yet."""
        return self._signed(tree, parents, with_trailers(subject, {**self.context.trailers, **(trailers or {})}))

    def local_commit(self, tree: str, parents: Sequence[str], subject: str) -> str:
        """One that is never pushed, and so needs no signature."""
        return commit_tree(self.repository, tree, parents, with_trailers(subject, self.context.trailers))

    def copy(self, original: Commit, tree: str, parent: str) -> str:
        """A commit with the original's author and message on another parent; or that parent, if the tree is its own."""
        if tree == self.trees.of(parent):
            return parent
        message, author = as_copy(self.repository, original)
        return self._signed(tree, [parent], self.gate.mask(message), author)

    def _signed(self, tree: str, parents: Sequence[str], message: str, author: Mapping[str, str] | None = None) -> str:
        """Signed if this repository's commits are. A signer that fails does not cost the work."""
        if self._can_sign and signs(self.repository):
            try:
                return commit_tree(self.repository, tree, parents, message, sign=True, author=author)
            except RepositoryError as error:
                self._can_sign = False
                self.tell(EventKind.TROUBLE, f"The run's commits are not signed, though commit.gpgSign is set: {error}")
        return commit_tree(self.repository, tree, parents, message, author=author)

    def keep(self, commit: str) -> str:
        """Give a commit a ref of this clone's own, and return that."""
        ref = f"{RESCUED}/{self.context.run}/{commit[:8]}"
        move_ref(self.repository, ref, commit)
        return ref

    def keep_files(self, tree: str, parent: str) -> str:
        """As `keep`, for files that no commit holds."""
        is_committed = parent and self.trees.of(parent) == tree
        return self.keep(
            parent if is_committed else self.local_commit(tree, [parent], f"Left uncommitted in run {self.context.run}")
        )


def short(branch: str) -> str:
    return branch.removeprefix("refs/heads/") or "the detached HEAD"


def commits_between(workspace: Workspace, tips: Iterable[str], known: Iterable[str]) -> list[Commit]:
    """Oldest first."""
    known = {*known} - {""}
    tips = {*tips} - {"", *known}
    if not tips:
        return []
    return commits(workspace.repository, "--topo-order", "--reverse", *tips, "--not", *known, "--")
