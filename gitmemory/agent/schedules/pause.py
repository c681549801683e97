"""`pause` and `resume`, and what keeps runs from starting: a pause here or in every clone, or a spent budget."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.ledger.budget import budget, in_words
from gitmemory.agent.runs.remote import Remote, RemoteTrouble
from gitmemory.agent.runs.state import LocalState
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.git.commits import commits, with_trailers
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.repository import WITHOUT_HOOKS
from gitmemory.core.git.writing import commit_files, owners_commit, set_index
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line, shorten

_ATTEMPTS = 10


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


def pause(store: Store, reason: str, is_everywhere: bool) -> None:
    reason = redact(reason)
    if not is_everywhere:
        return LocalState(store.repository).pause(reason)
    remote, content = remote_of(store), f"{one_line(reason)}\n".encode(errors="replace")
    try:
        if not remote:
            raise RemoteTrouble("this branch has no remote")
        if _publish(store, remote, content) is None:
            raise RemoteTrouble(f"{remote.name} does not have this branch")
    except RemoteTrouble as trouble:
        LocalState(store.repository).pause(reason)
        raise RepositoryError(f"only this clone is paused, as {trouble}") from None


def resume(store: Store) -> bool:
    """Returns whether there was a pause of either kind. The remote is asked, as another clone may have set one."""
    was_paused, remote = LocalState(store.repository).resume(), remote_of(store)
    is_known = bool(shared_pause(store, remote))
    if store.author.is_agent:
        if is_known:
            raise UsageError("only the owner lifts a pause of every clone, from outside a run")
        return was_paused
    try:
        was_paused |= bool(remote and _publish(store, remote, None))
    except RemoteTrouble as trouble:
        if is_known:
            raise RepositoryError(f"runs are still paused everywhere, as {trouble}") from None
    if shared_pause(store := store.reopened(), remote):
        _lift_here(store)
    return was_paused or is_known


def _publish(store: Store, remote: Remote, content: bytes | None) -> bool | None:
    """Returns whether that was a change, or None if the remote lacks the branch.

    The commit goes on the remote's own tip, so that none of this clone's work is published with it.
    """
    for _ in range(_ATTEMPTS):
        if not (theirs := remote.fetch()):
            return None
        if store.at(theirs).read(store.root.pause) == content:
            return False
        made = owners_commit(store.objects, theirs, {store.root.pause: content}, _message(store, content))
        if remote.push(made, theirs):
            if not LocalState(store.repository).open_run():  # if git will not, the next pull brings it
                store.repository.attempt(*WITHOUT_HOOKS, "merge", "--ff-only", "--no-autostash", "--quiet", made)
            return True
    raise RemoteTrouble(f"others kept pushing to {remote.name} first")


def _lift_here(store: Store) -> None:
    """Lift a pause that was committed here and never pushed."""
    repository = store.repository
    with write_lock(repository):
        while not (
            made := commit_files(store.objects, repository.head(), {store.root.pause: None}, _message(store, None))
        ):
            continue
        if not repository.is_bare:
            store.work_tree.place(store.root.pause).unlink(missing_ok=True)
            set_index(repository, made, [store.root.pause])


def _message(store: Store, content: bytes | None) -> str:
    return with_trailers("Resume runs" if content is None else "Pause runs in every clone", store.author.trailers)
