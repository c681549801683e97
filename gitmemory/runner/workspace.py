"""The repository that a run works in, with helpers to commit and to log events.

Throughout the runner, the empty string stands for "no commit", as in a repository that has no commits yet.
"""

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
from gitmemory.core.base.names import RESCUED_REF_PREFIX, THROWAWAY_VARIABLE
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit, format_commit_message, get_run_id, list_commits
from gitmemory.core.git.refs import move_ref
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.git.trees import Trees
from gitmemory.core.git.writing import commit_tree, metadata_for_copy, should_sign_commits
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.layout import Layout
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.gate import Gate

_FALSE_VALUES = ("", "0", "false", "no")


class Workspace:
    """The repository of one run.

    A Workspace always reads the repository's current state, whereas a Store caches HEAD and the config. A step that
    needs a Store therefore calls `open_store`, and does not share the result with other steps.
    """

    def __init__(self, store: Store, context: RunContext) -> None:
        self.context = context
        self.root = store.root
        self.repository = store.repository
        self.objects = store.objects
        self.state = LocalState(store.repository)
        self.trees = Trees(store.objects)
        self.notes: list[str] = []  # messages for whoever started the run
        self.written_paths: set[str] = set()  # the files that the runner itself wrote to the work tree
        self.has_unsaved_work = False  # whether deleting this clone would lose some of the run's work
        self._store = store  # used only for what cannot go stale, such as the files of a given commit
        self._store_before_agent: Store | None = None
        self._can_sign = True

    def open_store(self) -> Store:
        """Return a new Store, which reads the current HEAD and config.

        A Store caches both, so open another after a commit or a write. Opening one starts no git process.
        """
        return self._store.reopen()

    @property
    def now(self) -> datetime:
        return self._store.now

    @property
    def head(self) -> str:
        return self.repository.head() or ""

    @cached_property
    def gate(self) -> Gate:
        """The check for secrets and oversized files in everything that the run publishes."""
        store = self._store_before_agent or self.open_store()
        return Gate(store, self.context.start_commit or self.head)

    def pin_gate(self, store: Store) -> None:
        """Make the gate use this store, which read HEAD before the agent started.

        Otherwise an agent could commit a private .env file, and its values would no longer count as secrets.
        """
        self._store_before_agent = store

    @property
    def is_throwaway(self) -> bool:
        """Whether the clone may be deleted once the run ends.

        The jobs that gitmemory exports say so in a variable. Without that, a shallow clone or a CI job counts.
        """
        setting = os.environ.get(THROWAWAY_VARIABLE)
        if setting:
            return setting.lower() not in _FALSE_VALUES
        if self.repository.is_shallow:
            return True
        return os.environ.get("CI", "").lower() not in _FALSE_VALUES

    def parse(self, role: Role, text: str) -> Document:
        return self._store.parse(role, text)

    def read_file(self, tree: str, path: str) -> bytes:
        """Return the content of a file in a tree or commit. A missing file is empty."""
        return self.trees.read(self.trees.blob_at(tree, path), path)

    def snapshot_at(self, commit: str) -> CommitSnapshot:
        """Return a commit's files. The snapshot is empty if `commit` is ""."""
        return self._store.snapshot_at(commit or None)

    def config_at(self, commit: str) -> Config:
        """Return a commit's config or, if that is broken, the config of its nearest valid ancestor."""
        return self._store.last_valid_config(self.snapshot_at(commit))

    def layout_at(self, commit: str) -> Layout:
        """Return a commit's layout. If `commit` is "", use the work tree's config, provided that it is valid."""
        if not commit:
            with suppress(ConfigError):
                return self.open_store().layout
        return self._store.layout_of(self.snapshot_at(commit))

    def find_remote(self, branch: str | None, commit: str) -> Remote | None:
        """Return the remote that a branch syncs with, according to the config in `commit`."""
        remote_name = self.config_at(commit).run.remote
        return Remote.for_branch(self.repository, remote_name, branch)

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Return whether `newer` contains `older`. Every commit contains itself and "" (no commit)."""
        if older in ("", newer):
            return True
        return bool(newer) and self.repository.is_ancestor(older, newer)

    def report(self, kind: EventKind, message: str, cause: str = "") -> None:
        """Add a message to the run's notes and to the event log, with secrets masked."""
        masked = redact(message)
        self.notes.append(masked)
        self.state.log_event(kind.create_event(self.context.run, self.now, masked, cause))

    def report_problem(self, message: str) -> None:
        self.report(EventKind.TROUBLE, message)

    def report_rescue(self, message: str) -> None:
        """Report that the runner had to step in, to repair something or to keep work from being lost."""
        self.report(EventKind.RESCUE, message)

    def report_unsaved(self, message: str) -> None:
        """Report that some of the run's work is not in any commit that can be pushed."""
        self.has_unsaved_work = True
        self.report_problem(message)

    def relative_to_git_dir(self, path: Path) -> str:
        """Return a path relative to the git folder, so that a run record can name it on any machine."""
        return path.relative_to(self.repository.git_dir).as_posix()

    def create_commit(
        self, tree: str, parents: Sequence[str], subject: str, trailers: Mapping[str, str] | None = None
    ) -> str:
        """Create a commit that is marked as this run's, and return its id. No branch is moved."""
        all_trailers = {**self.context.trailers, **(trailers or {})}
        return self._commit_signed_if_possible(tree, parents, format_commit_message(subject, all_trailers))

    def create_local_commit(self, tree: str, parents: Sequence[str], subject: str) -> str:
        """Create a commit that is never pushed, and so needs no signature."""
        message = format_commit_message(subject, self.context.trailers)
        return commit_tree(self.repository, tree, parents, message)

    def copy_commit(self, original: Commit, tree: str, parent: str) -> str:
        """Commit `tree` on top of `parent`, with the author and message of `original`, and return the new id.

        Return `parent` instead if the new commit would be empty.
        """
        if tree == self.trees.tree_id(parent):
            return parent
        message, author = metadata_for_copy(self.repository, original)
        return self._commit_signed_if_possible(tree, [parent], self.gate.mask(message), author)

    def _commit_signed_if_possible(
        self, tree: str, parents: Sequence[str], message: str, author: Mapping[str, str] | None = None
    ) -> str:
        """Sign the commit if git is set up to. If signing fails, commit unsigned rather than lose the work."""
        if self._can_sign and should_sign_commits(self.repository):
            try:
                return commit_tree(self.repository, tree, parents, message, sign=True, author=author)
            except RepositoryError as error:
                self._can_sign = False
                self.report_problem(f"The run's commits are not signed, though commit.gpgSign is set: {error}")
        return commit_tree(self.repository, tree, parents, message, author=author)

    def back_up_commit(self, commit: str) -> str:
        """Point a new local ref at a commit, so that it cannot be lost, and return the ref's name."""
        ref = f"{RESCUED_REF_PREFIX}/{self.context.run}/{commit[:8]}"
        move_ref(self.repository, ref, commit)
        return ref

    def back_up_tree(self, tree: str, parent: str) -> str:
        """Commit uncommitted files on top of `parent` under a new local ref, and return the ref's name."""
        if parent and self.trees.tree_id(parent) == tree:
            return self.back_up_commit(parent)
        commit = self.create_local_commit(tree, [parent], f"Left uncommitted in run {self.context.run}")
        return self.back_up_commit(commit)


def short_branch_name(ref: str) -> str:
    """Return "main" for "refs/heads/main", and "the detached HEAD" for ""."""
    return ref.removeprefix("refs/heads/") or "the detached HEAD"


def list_new_commits(workspace: Workspace, tips: Iterable[str], excluding: Iterable[str]) -> list[Commit]:
    """Return the commits that are reachable from `tips` but not from `excluding`, oldest first."""
    excluded = set(excluding) - {""}
    included = set(tips) - {"", *excluded}
    if not included:
        return []
    return list_commits(workspace.repository, "--topo-order", "--reverse", *included, "--not", *excluded, "--")


def list_run_commits(workspace: Workspace, tips: Iterable[str]) -> list[Commit]:
    """Return the commits that this run made and that are reachable from `tips`, oldest first."""
    new_commits = list_new_commits(workspace, tips, excluding=[workspace.context.start_commit])
    return [commit for commit in new_commits if get_run_id(commit) == workspace.context.run]
