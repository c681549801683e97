"""Pulling and pushing the home branch. Trouble with the remote is reported, and never costs the work."""

from __future__ import annotations

import random
import shlex
import time
from collections.abc import Callable

from gitmemory.agent.runs.purging import clear_after_new_purge
from gitmemory.agent.runs.remote import Remote, RemoteTrouble
from gitmemory.agent.runs.state import EventKind, Step, Trouble, timestamp
from gitmemory.core.base.names import WAIVE_TRAILER
from gitmemory.core.check.pushes import Push, pushed_commits
from gitmemory.core.git.default_branch import remotes_default
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.purges import purges_in
from gitmemory.runner.carry import drop_doubles
from gitmemory.runner.merging import joined, removed_from, without_removed
from gitmemory.runner.reconcile.moves import advance
from gitmemory.runner.workspace import Workspace, short

_ATTEMPTS = 60  # enough for a dozen clones that all push at once
_PAST_THE_GATE = (
    "take that out of the commits that are not pushed yet, and run `gitmemory tick`. "
    f'If it may go out, commit with the trailer "{WAIVE_TRAILER}: <commit> <reason>".'
)


class _Stopped(RemoteTrouble):
    """The gate does not let a commit out."""


class Sync:
    """With `is_quiet`, a trouble that already stands is no new event."""

    def __init__(self, workspace: Workspace, remote: Remote, is_quiet: bool = False) -> None:
        self._workspace, self._remote, self._is_quiet = workspace, remote, is_quiet

    def pull(self) -> bool:
        mend = f"see what `git fetch {shlex.quote(self._remote.name)}` says, mend that, and run `gitmemory tick`."
        return self._attempt(Step.PULL, self._pull, mend)

    def push(self) -> bool:
        remote = self._remote
        command = shlex.join(["git", "push", "-u", remote.name, f"{short(remote.home)}:{short(remote.branch)}"])
        return self._attempt(
            Step.PUSH, self._push, f"if it is meant to be there, `{command}` pushes it, or says why not."
        )

    def _attempt(self, step: Step, work: Callable[[], object], mend: str) -> bool:
        workspace = self._workspace
        try:
            work()
        except RemoteTrouble as trouble:
            told, mend = workspace.gate.mask(str(trouble)), _PAST_THE_GATE if isinstance(trouble, _Stopped) else mend
            if not (self._is_quiet and step in workspace.state.troubles()):
                fate = "" if workspace.is_throwaway else "The work is safe here, and the next run will try again: "
                workspace.tell(EventKind.TROUBLE, f"{fate}{told}")
            heard = workspace.repository.find(self._remote.tracking) or ""
            workspace.state.set_trouble(step, Trouble(told, mend, timestamp(workspace.now), heard))
            return False
        workspace.state.set_trouble(step, None)
        return True

    def _pull(self) -> tuple[str, str]:
        """Returns our tip and theirs, which is "" if the remote has no such branch."""
        theirs = self._remote.fetch() or ""
        return self._take_in(theirs), theirs

    def _push(self) -> None:
        workspace, remote = self._workspace, self._remote
        for attempt in range(_ATTEMPTS):
            time.sleep(random.uniform(0, min(2.0, 0.05 * attempt**2)))
            ours, theirs = self._pull_to_push()
            if not theirs and remote.is_private():
                raise RemoteTrouble(f"{short(remote.home)} is not on {remote.name}, and a run publishes no new branch")
            if ours != theirs:
                self._pass_the_gate(ours, theirs)
            if ours == theirs or remote.push(ours, theirs):
                remote.agree(ours)
                workspace.state.set_trouble(Step.PULL, None)
                return
        raise RemoteTrouble(f"cannot push to {remote.name}: others pushed first {_ATTEMPTS} times")

    def _pass_the_gate(self, ours: str, theirs: str) -> None:
        default = remotes_default(self._workspace.repository, self._remote.name, may_ask=False)
        outgoing = pushed_commits(self._workspace.open_store(), Push(self._remote.branch, theirs, ours, default))
        if why := self._workspace.gate.objection_to_push(outgoing):
            raise _Stopped(f"cannot push to {self._remote.name}: {why}")

    def _pull_to_push(self) -> tuple[str, str]:
        """Always afresh: against an older tip, what the agent pulled meanwhile would look like removed commits."""
        try:
            return self._pull()
        except RemoteTrouble as trouble:
            raise RemoteTrouble(f"cannot push to {self._remote.name}: {trouble}") from None

    def _take_in(self, theirs: str) -> str:
        """Make the home branch hold their commit, and none that they have removed. Returns its tip."""
        workspace = self._workspace
        start = workspace.head
        while theirs and (ours := workspace.head) != theirs:  # again, if a directive was committed meanwhile
            removed = removed_from(workspace, self._remote, theirs, ours)
            if not removed and workspace.is_ancestor(theirs, ours):
                break
            if ours and purges_in(workspace.repository, ours, f"^{theirs}"):
                raise RemoteTrouble(
                    "this clone has a purge that the remote lacks, and only the owner may force its push"
                )
            with write_lock(workspace.repository):
                new = without_removed(workspace, theirs, ours, removed) if removed else joined(workspace, ours, theirs)
                if advance(workspace, ours, new, f"pull from {self._remote.name}"):
                    break
        if workspace.head != start:
            clear_after_new_purge(workspace.open_store(), workspace.context.run)
        if theirs:
            self._remote.agree(theirs)
        drop_doubles(workspace)
        return workspace.head
