"""Pause and resume the agent's runs, and decide whether a run may start.

A local pause is a file in the git folder, and affects only this clone. A shared pause is a file that is committed and
pushed, so it affects every clone. A spent budget also keeps runs from starting.
"""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.ledger.budget import format_budget, get_budget
from gitmemory.agent.runs.remote import Remote, RemoteError
from gitmemory.agent.runs.state import LocalState
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.git.commits import format_commit_message, list_commits
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.repository import WITHOUT_HOOKS
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.git.writing import commit_files, create_owner_commit, reset_index_paths
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line, shorten

_MAX_PUSH_ATTEMPTS = 10
_MAX_REASON_CHARS = 200


class Pause(NamedTuple):
    reason: str  # may be empty
    since: str
    is_everywhere: bool

    def __str__(self) -> str:
        text = "paused everywhere" if self.is_everywhere else "paused"
        if self.reason:
            text += f" ({shorten(self.reason, _MAX_REASON_CHARS)})"
        return text


def find_local_pause(state: LocalState) -> Pause | None:
    reason = state.get_pause_reason()
    if reason is None:
        return None
    return Pause(reason, state.get_pause_time(), is_everywhere=False)


def find_shared_pause(store: Store, remote: Remote | None) -> Pause | None:
    """Return the pause that applies to every clone, if any. This does not contact the remote."""
    snapshot = _choose_snapshot_with_latest_pause(store, remote)
    if not snapshot.commit:
        return None
    content = snapshot.read(store.root.pause_path)
    if content is None:
        return None

    (pause_commit,) = list_commits(store.repository, "-1", snapshot.commit, "--", store.root.pause_path, messages=False)
    return Pause(decode_leniently(content).strip(), pause_commit.date, is_everywhere=True)


def find_sync_remote(store: Store) -> Remote | None:
    """Return the remote branch that runs on the current branch pull from and push to, if there is one."""
    return Remote.for_branch(store.repository, store.committed_config.run.remote, store.repository.branch())


def reason_to_skip(store: Store, remote: Remote | None) -> str:
    """Return the reason why no run may start, or "" if one may."""
    active_pause = find_local_pause(LocalState(store.repository)) or find_shared_pause(store, remote)
    if active_pause:
        return f"{active_pause}; `gitmemory resume` ends the pause"

    current_budget = get_budget(store)
    if current_budget and current_budget.stops_runs:
        return f"the budget is spent: {format_budget(current_budget)}"
    return ""


def pause_runs(store: Store, reason: str, is_everywhere: bool) -> None:
    """Pause runs in this clone, or in every clone. If a shared pause cannot be pushed, pause this clone and raise."""
    reason = redact(reason)
    if not is_everywhere:
        LocalState(store.repository).pause(reason)
        return

    remote = find_sync_remote(store)
    content = f"{one_line(reason)}\n".encode(errors="replace")
    try:
        if not remote:
            raise RemoteError("this branch has no remote")
        if _push_pause_file(store, remote, content) is None:
            raise RemoteError(f"{remote.name} does not have this branch")
    except RemoteError as error:
        LocalState(store.repository).pause(reason)
        raise RepositoryError(f"only this clone is paused, because {error}") from None


def resume_runs(store: Store) -> bool:
    """End both kinds of pause, and return whether there was one."""
    had_local_pause = LocalState(store.repository).resume()
    remote = find_sync_remote(store)
    had_shared_pause = bool(find_shared_pause(store, remote))
    if store.author.is_agent:
        if had_shared_pause:
            raise UsageError("only the owner can resume runs that are paused everywhere, and only from outside a run")
        return had_local_pause

    # Contact the remote even if no shared pause is known here, because another clone may have pushed one.
    had_remote_pause = False
    if remote:
        try:
            had_remote_pause = bool(_push_pause_file(store, remote, content=None))
        except RemoteError as error:
            if had_shared_pause:
                raise RepositoryError(f"runs are still paused everywhere, because {error}") from None

    store = store.reopen()
    if find_shared_pause(store, remote):
        _remove_unpushed_pause(store)
    return had_local_pause or had_shared_pause or had_remote_pause


def _choose_snapshot_with_latest_pause(store: Store, remote: Remote | None) -> CommitSnapshot:
    """Return the remote-tracking branch if it changed the pause file and HEAD did not. Otherwise return HEAD."""
    head = store.head
    remote_tip = store.repository.find_commit(remote.tracking_ref) if remote else None
    if not remote_tip:
        return head

    path = store.root.pause_path
    remote_snapshot = store.snapshot_at(remote_tip)
    if remote_snapshot.entry(path) == head.entry(path):
        return head

    merge_base = store.repository.merge_base([head.commit, remote_tip]) if head.commit else None
    is_unchanged_in_head = store.snapshot_at(merge_base).entry(path) == head.entry(path)
    return remote_snapshot if is_unchanged_in_head else head


def _push_pause_file(store: Store, remote: Remote, content: bytes | None) -> bool | None:
    """Write the pause file on the remote branch, or delete it there if `content` is None.

    Return whether that changed anything, or None if the remote does not have the branch.
    """
    path = store.root.pause_path
    for _ in range(_MAX_PUSH_ATTEMPTS):
        remote_tip = remote.fetch()
        if not remote_tip:
            return None
        if store.snapshot_at(remote_tip).read(path) == content:
            return False

        # Commit on top of the remote's tip, so that none of this clone's unpushed work is published with it.
        message = _make_commit_message(store, is_pausing=content is not None)
        commit = create_owner_commit(store.objects, remote_tip, {path: content}, message)
        if remote.push(commit, remote_tip):
            if not LocalState(store.repository).load_open_run():
                # If git cannot fast-forward, the next pull brings the commit in.
                store.repository.run_git(*WITHOUT_HOOKS, "merge", "--ff-only", "--no-autostash", "--quiet", commit)
            return True
    raise RemoteError(f"other clones kept pushing to {remote.name} first")


def _remove_unpushed_pause(store: Store) -> None:
    """Commit the removal of a pause file that was committed in this clone but never pushed."""
    repository = store.repository
    path = store.root.pause_path
    message = _make_commit_message(store, is_pausing=False)
    with write_lock(repository):
        commit = None
        while not commit:  # try again if someone else committed first
            commit = commit_files(store.objects, repository.head(), {path: None}, message)

        if not repository.is_bare:
            store.work_tree.disk_path(path).unlink(missing_ok=True)
            reset_index_paths(repository, commit, [path])


def _make_commit_message(store: Store, is_pausing: bool) -> str:
    subject = "Pause runs in every clone" if is_pausing else "Resume runs"
    return format_commit_message(subject, store.author.trailers)
