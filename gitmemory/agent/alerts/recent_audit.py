"""The audit of the last few commits, for the brief and the report."""

from __future__ import annotations

from collections.abc import Sequence

from gitmemory.core.check.verdicts import Verdict, verdicts_on
from gitmemory.core.git.commits import Commit, commits, is_of_root
from gitmemory.core.store.store import Store


def recent_verdicts(store: Store, count: int) -> list[Verdict]:
    """On the last commits, newest first. It remembers findings, so it informs and never enforces."""
    tip = store.head.commit
    walk = commits(store.repository, f"--max-count={count}", tip, "--") if tip else []
    if store.head.read(store.root.config) is not None:
        walk = [
            commit
            for commit in walk
            if store.at(commit.id).entry(store.root.config)[0] and is_of_root(commit, store.root)
        ]
    return remembered_verdicts(store, walk)


def remembered_verdicts(store: Store, walk: Sequence[Commit]) -> list[Verdict]:
    """On some commits of HEAD's history, which are listed newest first."""
    return verdicts_on(store, walk[::-1], store.head.commit or "")[::-1]
