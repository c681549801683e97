"""What keeps runs from starting: a pause here, a pause for every clone, or a budget that is spent."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.ledger.budget import budget, in_words
from gitmemory.agent.runs.state import LocalState
from gitmemory.core.git.commits import commits
from gitmemory.core.git.remote import Remote
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import shorten


class Pause(NamedTuple):
    reason: str
    since: str
    is_everywhere: bool

    def __str__(self) -> str:
        return (
            "paused" + " everywhere" * self.is_everywhere + (f" ({shorten(self.reason, 200)})" if self.reason else "")
        )


def local_pause(state: LocalState) -> Pause | None:
    reason = state.paused()
    if reason is None:
        return None
    return Pause(reason, state.paused_since(), is_everywhere=False)


def shared_pause(store: Store, remote: Remote | None) -> Pause | None:
    """It is a committed file. Where HEAD and the remote, as last seen, differ, the side that changed it holds."""
    side = store.head
    if (
        remote
        and (tip := store.repository.find(remote.tracking))
        and store.at(tip).entry(store.root.pause) != side.entry(store.root.pause)
    ):
        base = store.at(side.commit and store.repository.merge_base([side.commit, tip]))
        side = store.at(tip) if base.entry(store.root.pause) == side.entry(store.root.pause) else side
    if not side.commit or (data := side.read(store.root.pause)) is None:
        return None
    (made,) = commits(store.repository, "-1", side.commit, "--", store.root.pause, messages=False)
    return Pause(decode_old(data).strip(), made.date, is_everywhere=True)


def remote_of(store: Store) -> Remote | None:
    return Remote.of(store.repository, store.committed_config.run.remote, store.repository.branch())


def holdup(store: Store, remote: Remote | None) -> str:
    """Why no run may start, or ""."""
    if pause := local_pause(LocalState(store.repository)) or shared_pause(store, remote):
        return f"{pause}; `gitmemory resume` lifts it"
    found = budget(store)
    if found and found.stops_runs:
        return f"the budget is spent: {in_words(found)}"
    return ""
