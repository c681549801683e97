"""Alerts about anything that keeps the agent's work from being committed, pulled or pushed."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Iterator

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.remote import Remote
from gitmemory.agent.runs.state import Step, StepFailure
from gitmemory.agent.runs.unsaved import find_ignored_files, list_unpushed_commits
from gitmemory.core.git.commits import get_run_id
from gitmemory.core.git.locks import find_locks
from gitmemory.core.git.refs import find_unfinished_operation
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.words import format_count

_MIN_FREE_BYTES = 10_000_000  # a run needs room for its record, its git objects and its caches


def find_obstacles_to_saving(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for a full disk, memory files that git ignores, unfinished git operations, and git's lock files."""
    repository = situation.store.repository
    if repository.is_bare:
        return

    free_bytes = shutil.disk_usage(repository.git_dir).free
    if free_bytes < _MIN_FREE_BYTES:
        yield Alert(
            "disk",
            f"the disk has {free_bytes:,} bytes free, so a run may fail to save",
            "free some space; `df -h .` shows how much is left.",
            kind=NeedKind.SETUP,
        )

    if situation.has_usable_tree:
        for path in find_ignored_files(situation.store):
            command = f"git check-ignore -v {shlex.quote(path)}"
            yield Alert(
                "ignored",
                f"git ignores {path}, so nothing written to that file is saved",
                f"`{command}` shows the ignore rule; delete that line, then `git add` the file and commit.",
                kind=NeedKind.SETUP,
                path=path,
            )

    # During a run, any unfinished operation or lock is the run's own, and the run cleans it up.
    if not situation.state.load_open_run():
        git_alerts = [*_find_unfinished_operation(repository), *_find_git_locks(repository)]
        if git_alerts and not situation.is_running:
            yield from git_alerts


def find_save_and_sync_failures(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for failures to commit, pull or push.

    This does not contact the remote. It uses the errors that the last runs stored, and the remote-tracking branch.
    """
    repository = situation.store.repository
    failure_by_step = situation.state.load_step_failures()
    if repository.is_bare:
        return

    if failure := failure_by_step.get(Step.SAVE):
        yield _make_sync_alert("unsaved", failure.text, failure)

    remote = situation.remote
    if not remote:
        yield from _find_detached_head(situation)
        return

    if failure := failure_by_step.get(Step.LEASE):
        yield _make_sync_alert("lease", failure.text, failure)

    if failure := failure_by_step.get(Step.PULL):
        remote_tip = repository.find_commit(remote.tracking_ref) or ""
        has_fetched_since = remote_tip != failure.remote_tip
        if not has_fetched_since:
            text = f"the last pull failed, so the agent may be missing a new directive: {failure.text}"
            yield _make_sync_alert("pull", text, failure)

    yield from _find_unpushed_commits(situation, remote, failure_by_step.get(Step.PUSH))


def _find_unfinished_operation(repository: Repository) -> Iterator[Alert]:
    """Yield an alert if a merge, a rebase or the like is in progress, or a file has an unresolved conflict."""
    if operation := find_unfinished_operation(repository):
        yield Alert(
            "open-operation",
            f"{operation.title} is open, so every run is skipped",
            f"{operation.how_to_end}.",
            kind=NeedKind.SETUP,
        )
    elif unmerged_paths := repository.unmerged_paths():
        yield Alert(
            "open-operation",
            "this file is in conflict, so every run is skipped",
            "resolve the conflict, and `git add` the file.",
            kind=NeedKind.SETUP,
            path=unmerged_paths[0],
        )


def _find_git_locks(repository: Repository) -> Iterator[Alert]:
    for lock in find_locks(repository):
        if lock.holder_pid:
            text = f"git is locked by a live {lock.file.name}, which another process is using"
            action = f"wait for process {lock.holder_pid} to finish, or stop it."
        else:
            text = f"git is locked by a stale {lock.file.name}, which no process is using"
            action = f"run `rm {shlex.quote(str(lock.file))}`, or let the next run remove it."
        yield Alert("lock", text, action, level="warning")


def _find_detached_head(situation: Situation) -> Iterator[Alert]:
    """Given that runs have no remote branch to sync with, yield an alert if the cause is a detached HEAD."""
    repository = situation.store.repository
    remote_name = situation.store.committed_config.run.remote
    should_sync = situation.records and repository.get_config(f"remote.{remote_name}.url")
    if should_sync and not find_unfinished_operation(repository):
        yield Alert(
            "detached",
            "HEAD is on no branch, so runs neither pull nor push",
            "run `git switch BRANCH`.",
            kind=NeedKind.SYNC,
        )


def _find_unpushed_commits(situation: Situation, remote: Remote, push_failure: StepFailure | None) -> Iterator[Alert]:
    """Yield an alert for unpushed commits, if the last push failed or a finished run made any of them."""
    unpushed = list_unpushed_commits(situation.store, remote)
    if not unpushed:
        return
    is_left_by_run = any(get_run_id(commit) for commit in unpushed) and not situation.is_running
    if not (push_failure or is_left_by_run):
        return

    since = unpushed[-1].date
    text = f"{format_count(len(unpushed), 'commit')} since {since[:10]} did not reach {remote.name}"
    if push_failure:
        text += f": {push_failure.text}"
        action = push_failure.fix
    else:
        action = "run `gitmemory tick` to push again."
    yield Alert("unpushed", text, action, since=since, kind=NeedKind.SYNC)


def _make_sync_alert(rule: str, text: str, failure: StepFailure) -> Alert:
    return Alert(rule, text, failure.fix, since=failure.since, kind=NeedKind.SYNC)
