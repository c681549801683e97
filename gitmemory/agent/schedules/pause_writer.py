"""Pausing this clone or every one, and lifting that."""

from __future__ import annotations

from gitmemory.agent.runs.state import LocalState
from gitmemory.agent.schedules.pause import remote_of, shared_pause
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.git.commits import with_trailers
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.remote import Remote, RemoteTrouble
from gitmemory.core.git.repository import WITHOUT_HOOKS
from gitmemory.core.git.writing import commit_files, owners_commit, set_index
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line

_ATTEMPTS = 10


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
    if store.context.is_in_run:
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
    return with_trailers("Resume runs" if content is None else "Pause runs in every clone", store.context.trailers)
