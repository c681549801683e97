"""The clone that a run works in, and its word on what happens there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from gitmemory.core.context import RunContext
from gitmemory.core.errors import ConfigError
from gitmemory.core.names import RESCUED
from gitmemory.repo.commits import Commit, commits, with_trailers
from gitmemory.repo.refs import move_ref
from gitmemory.repo.remote import Remote
from gitmemory.repo.trees import Trees
from gitmemory.repo.writing import commit_tree
from gitmemory.store.layout import Layout
from gitmemory.store.state import Happening, State
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact


class Site:
    def __init__(self, store: Store, context: RunContext) -> None:
        self.store, self.context = store, context
        self.repository, self.state, self.trees = store.repository, State(store.repository), Trees(store.objects)
        self.notes: list[str] = []
        self.laid: set[str] = set()  # the files that we ourselves have put on the disk

    @property
    def head(self) -> str:
        return self.repository.head() or ""

    def reopen(self) -> Store:
        """After HEAD or a file has changed."""
        self.store = self.store.reopened()
        return self.store

    def layout_at(self, commit: str) -> Layout:
        """With no commit, as the disk has it, if its config can be read."""
        if not commit:
            with suppress(ConfigError):
                return self.store.layout
        return self.store.layout_of(self.store.at(commit or None))

    def remote_of(self, home: str | None, commit: str) -> Remote | None:
        return Remote.of(self.repository, self.store.sound_config(self.store.at(commit or None)).run.remote, home)

    def is_ancestor(self, older: str, newer: str) -> bool:
        """An empty `older` is the start of every history."""
        return older in ("", newer) or (bool(newer) and self.repository.is_ancestor(older, newer))

    def tell(self, kind: Happening, detail: str) -> None:
        self.notes.append(redact(detail))
        self.state.log(kind.of(self.context.run, self.store.now, redact(detail)))

    def rescued(self, detail: str) -> None:
        self.tell(Happening.RESCUE, detail)

    def commit(self, tree: str, parents: Sequence[str], subject: str, trailers: Mapping[str, str] | None = None) -> str:
        """A commit of this run's, on no branch yet."""
        return commit_tree(
            self.repository, tree, parents, with_trailers(subject, {**self.context.trailers, **(trailers or {})})
        )

    def keep(self, commit: str) -> str:
        """Give a commit a ref that is never pushed, and return that."""
        ref = f"{RESCUED}/{self.context.run}/{commit[:8]}"
        move_ref(self.repository, ref, commit)
        return ref

    def keep_files(self, tree: str, parent: str) -> str:
        """As `keep`, for files that no commit holds."""
        is_committed = parent and self.trees.of(parent) == tree
        return self.keep(
            parent if is_committed else self.commit(tree, [parent], f"Left uncommitted in run {self.context.run}")
        )


def short(branch: str) -> str:
    return branch.removeprefix("refs/heads/") or "the detached HEAD"


def commits_between(site: Site, tips: Iterable[str], known: Iterable[str]) -> list[Commit]:
    """Oldest first."""
    known = {*known} - {""}
    tips = {*tips} - {"", *known}
    return commits(site.repository, "--topo-order", "--reverse", *tips, "--not", *known, "--") if tips else []
