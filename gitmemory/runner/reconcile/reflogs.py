"""Where HEAD, the home branch and the remote have been since the last checkpoint, by their reflogs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitmemory.agent.runs.remote import branch_tips
from gitmemory.core.git.commits import commits_named
from gitmemory.core.git.refs import Logged, reflog, refs_under
from gitmemory.core.text.patterns import regex
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace, short

_CHECKOUT = regex(r"checkout: moving from \S+ to (\S+)")
_REBASE_STEP = regex(r"(?:rebase|pull)[^:]*\((start|finish|abort)\)")
_REPLACING = regex(r"commit \(amend\)|(?:rebase|pull)[^:]*\(start\)")


class RefMoves(NamedTuple):
    """Each list is oldest first."""

    visited: list[Logged]
    on_home: list[Logged]
    published: list[str]  # the remote's tips, from the checkpoint's on
    pushed: str  # the last commit that was pushed from this clone, or ""
    is_remote_rewritten: bool  # by someone else
    branches: set[str]  # the short names of those that HEAD was on, and what else it was sent to
    superseded: list[str]  # the commits that an amend or a rebase replaced

    @property
    def has_only_amended(self) -> bool:
        """Whether amending is the one way in which the home branch lost a commit."""
        moves = {logged.message.partition(":")[0] for logged in self.on_home}
        return "commit (amend)" in moves and moves.isdisjoint(("reset", "branch"))

    @property
    def has_reset(self) -> bool:
        """A reset or a checkout may have wiped uncommitted files. So does a stash, which logs a reset."""
        return any(logged.message.startswith(("reset:", "checkout:")) for logged in self.visited)


def ref_moves_since(workspace: Workspace, closing: ClosingState) -> RefMoves:
    logs = {ref: _since(reflog(workspace.repository, ref), mark) for ref, mark in closing.checkpoint.marks.items()}
    head, home = logs.pop("HEAD"), logs.pop(closing.baseline.home, [])
    tracking = [logged for log in logs.values() for logged in log]
    return RefMoves(
        visited=head + home,
        on_home=[*_while_on(short(closing.baseline.home), head), *home],
        published=[each for each in (closing.checkpoint.published, *(logged.commit for logged in tracking)) if each],
        pushed=next((logged.commit for logged in reversed(tracking) if _is_work_pushed(workspace, logged)), ""),
        is_remote_rewritten=any(logged.message.endswith("forced-update") for logged in tracking),
        branches={
            short(closing.baseline.home),
            *(moved[1] for logged in head if (moved := _CHECKOUT.fullmatch(logged.message))),
        },
        superseded=[old.commit for old, new in pairwise(head) if _REPLACING.match(new.message)],
    )


def trace_variables(workspace: Workspace) -> dict[str, str]:
    """These have git note each of its commands, among them those that leave no reflog."""
    return {"GIT_TRACE2": str(workspace.state.run_folder / "trace"), "GIT_TRACE2_BRIEF": "1"}


def git_commands(workspace: Workspace) -> set[str]:
    """Such as "clean": those that the agent ran, in any repository."""
    place = workspace.state.run_folder / "trace"
    if not place.exists():
        return set()
    return {*re.findall(r"(?m)^cmd_name (\S+)", place.read_text("utf-8", "replace"))}


def published_tips(workspace: Workspace) -> set[str]:
    """What the remotes are known to have. A clone of one branch keeps no track of the others that the agent pushes."""
    repository, name = workspace.repository, workspace.config_at(workspace.head).run.remote
    tips = {*refs_under(repository, "refs/remotes/").values()}
    if "push" in git_commands(workspace) and "*" not in (repository.setting(f"remote.{name}.fetch") or "*"):
        tips |= {*filter(None, map(repository.find, branch_tips(repository, name)))}
    return tips


def _is_work_pushed(workspace: Workspace, logged: Logged) -> bool:
    """The owner's pause goes straight to the remote, and was never on the home branch."""
    if logged.message != "update by push":
        return False
    return [path for path, _ in workspace.trees.edits_by(commits_named(workspace.repository, [logged.commit]))] != [
        workspace.root.pause
    ]


def _since(log: list[Logged], mark: Sequence[object]) -> list[Logged]:
    """If the mark is gone, the log was expired or begun anew, and all of it is newer."""
    oldest_first = log[::-1]
    start = next((at + 1 for at, logged in enumerate(oldest_first) if list(logged) == mark), 0)
    return oldest_first[start:]


def _while_on(branch: str, log: list[Logged]) -> Iterator[Logged]:
    """HEAD's log outlives that of a branch which is deleted."""
    is_on, is_rebasing = True, False
    for logged in log:
        if moved := _CHECKOUT.fullmatch(logged.message):
            is_on, is_rebasing = moved[1] == branch, False
        elif step := _REBASE_STEP.match(logged.message):
            is_rebasing = step[1] == "start"
        elif logged.message.startswith("Branch: renamed"):
            is_on = logged.message.endswith(f"refs/heads/{branch}")
        elif logged.message.startswith("commit (initial)"):  # going to an orphan branch is not logged
            is_on = False
        if is_on and not is_rebasing:
            yield logged
