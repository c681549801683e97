"""Pull and push the home branch, which is the branch that runs commit to.

A problem with the remote is reported rather than raised. The work stays in local commits, for the next run to push.
"""

from __future__ import annotations

import random
import shlex
import time
from collections.abc import Callable

from gitmemory.agent.runs.purging import clear_after_new_purge
from gitmemory.agent.runs.remote import Remote, RemoteError
from gitmemory.agent.runs.state import Step, StepFailure, format_timestamp
from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.check.pushes import Push, pushed_commits
from gitmemory.core.git.default_branch import find_remote_default_branch
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.purges import find_purges
from gitmemory.runner.carry import drop_duplicates
from gitmemory.runner.merging import drop_removed_commits, find_removed_commits, merge_commits
from gitmemory.runner.reconcile.moves import advance_branch
from gitmemory.runner.workspace import Workspace, short_branch_name

_MAX_PUSH_ATTEMPTS = 60  # enough for a dozen clones that all push at once
_BACKOFF_STEP_SECONDS = 0.05
_MAX_BACKOFF_SECONDS = 2.0
_GATE_ADVICE = (
    "remove the refused content from the commits that are not pushed yet, and run `gitmemory tick`. "
    f'If it may be published, commit with the trailer "{WAIVE_TRAILER}: <commit> <reason>".'
)


class _RefusedByGate(RemoteError):
    """A commit may not be pushed, because it contains a secret or an oversized file."""


class Sync:
    """Pulls from and pushes to one remote. With `is_quiet`, a problem that is already known is not logged again."""

    def __init__(self, workspace: Workspace, remote: Remote, is_quiet: bool = False) -> None:
        self._workspace = workspace
        self._remote = remote
        self._is_quiet = is_quiet

    def pull(self) -> bool:
        """Bring in the remote's commits, and return whether that worked."""
        advice = f"see what `git fetch {shlex.quote(self._remote.name)}` says, fix that, and run `gitmemory tick`."
        return self._try_step(Step.PULL, self._pull, advice)

    def push(self) -> bool:
        """Pull and then push, and return whether that worked."""
        remote = self._remote
        refspec = f"{short_branch_name(remote.home)}:{short_branch_name(remote.branch)}"
        command = shlex.join(["git", "push", "-u", remote.name, refspec])
        advice = f"if the branch belongs on the remote, run `{command}` to push it or to see why that fails."
        return self._try_step(Step.PUSH, self._push, advice)

    def _try_step(self, step: Step, action: Callable[[], object], advice: str) -> bool:
        """Call `action`, record or clear the problem for this step, and return whether it worked."""
        try:
            action()
        except RemoteError as error:
            if isinstance(error, _RefusedByGate):
                advice = _GATE_ADVICE
            self._record_failure(step, error, advice)
            return False
        self._workspace.state.set_step_failure(step, failure=None)
        return True

    def _record_failure(self, step: Step, error: RemoteError, advice: str) -> None:
        workspace = self._workspace
        message = workspace.gate.mask(str(error))
        is_repeat = self._is_quiet and step in workspace.state.load_step_failures()
        if not is_repeat:
            reassurance = (
                "" if workspace.is_throwaway else "The work is safe in this clone, and the next run will try again: "
            )
            workspace.report_problem(reassurance + message)

        remote_tip = workspace.repository.find_commit(self._remote.tracking_ref) or ""
        workspace.state.set_step_failure(
            step, StepFailure(message, advice, format_timestamp(workspace.now), remote_tip)
        )

    def _pull(self) -> tuple[str, str]:
        """Fetch and merge. Return our new tip and the remote's tip, which is "" if the remote lacks the branch."""
        workspace = self._workspace
        theirs = self._remote.fetch() or ""
        old_head = workspace.head
        if theirs:
            self._merge_remote_tip(theirs)
        if workspace.head != old_head:
            clear_after_new_purge(workspace.open_store(), workspace.context.run)
        if theirs:
            self._remote.mark_synced(theirs)
        drop_duplicates(workspace)
        return workspace.head, theirs

    def _merge_remote_tip(self, theirs: str) -> None:
        """Make the home branch contain the remote's tip, and none of the commits that were removed from the remote."""
        workspace = self._workspace
        while True:  # retry if someone else commits in the meantime, for example to add a directive
            ours = workspace.head
            if ours == theirs:
                return
            removed_commits = find_removed_commits(workspace, self._remote, theirs, ours)
            if not removed_commits and workspace.is_ancestor(theirs, ours):
                return
            if ours and find_purges(workspace.repository, ours, f"^{theirs}"):
                raise RemoteError(
                    "`gitmemory purge` rewrote this clone's history, but the remote still has the old history; "
                    "only the owner may force the push"
                )

            with write_lock(workspace.repository):
                if removed_commits:
                    new_tip = drop_removed_commits(workspace, theirs, ours, removed_commits)
                else:
                    new_tip = merge_commits(workspace, ours, theirs)
                if advance_branch(workspace, ours, new_tip, f"pull from {self._remote.name}"):
                    return

    def _push(self) -> None:
        remote = self._remote
        for attempt in range(_MAX_PUSH_ATTEMPTS):
            max_delay = min(_MAX_BACKOFF_SECONDS, _BACKOFF_STEP_SECONDS * attempt**2)
            time.sleep(random.uniform(0, max_delay))

            # Always fetch again. Compared with an older tip, what the agent pulled would look like removed commits.
            try:
                ours, theirs = self._pull()
            except RemoteError as error:
                raise RemoteError(f"cannot push to {remote.name}: {error}") from None
            if not theirs and remote.is_branch_local_only():
                branch = short_branch_name(remote.home)
                raise RemoteError(
                    f"{branch} is not on {remote.name}, and a run publishes no new branch; push it once yourself"
                )

            if ours != theirs:
                self._require_publishable(ours, theirs)
                if not remote.push(ours, theirs):
                    continue  # someone else pushed first
            remote.mark_synced(ours)
            self._workspace.state.set_step_failure(Step.PULL, failure=None)
            return
        raise RemoteError(
            f"cannot push to {remote.name}: someone else pushed first on each of {_MAX_PUSH_ATTEMPTS} attempts"
        )

    def _require_publishable(self, ours: str, theirs: str) -> None:
        workspace = self._workspace
        default_branch = find_remote_default_branch(workspace.repository, self._remote.name, may_contact_remote=False)
        outgoing = pushed_commits(workspace.open_store(), Push(self._remote.branch, theirs, ours, default_branch))
        if objection := workspace.gate.check_push(outgoing):
            raise _RefusedByGate(f"cannot push to {self._remote.name}: {objection}")
