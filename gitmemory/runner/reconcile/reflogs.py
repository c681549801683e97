"""Work out what the agent did with git, from the reflogs and from git's trace of its commands.

The reflogs show where HEAD, the home branch (the branch on which the run started) and its remote-tracking branch have
pointed since the last checkpoint.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from gitmemory.agent.runs.remote import list_remote_branch_tips
from gitmemory.core.git.commits import read_commits
from gitmemory.core.git.refs import ReflogEntry, list_refs, read_reflog
from gitmemory.core.text.patterns import regex
from gitmemory.runner.reconcile.closing_state import ClosingState
from gitmemory.runner.workspace import Workspace, short_branch_name

# "checkout: moving from main to feature"
_CHECKOUT = regex(r"checkout: moving from \S+ to (\S+)")
# "rebase (start): checkout main", or "pull --rebase (finish): returning to refs/heads/main"
_REBASE_STEP = regex(r"(?:rebase|pull)[^:]*\((start|finish|abort)\)")
# "commit (amend): Fix a typo", or "rebase (start): checkout main"
_AMEND_OR_REBASE = regex(r"commit \(amend\)|(?:rebase|pull)[^:]*\(start\)")
# A line of git's trace file, such as "cmd_name clean (clean)".
_TRACED_COMMAND = regex(r"(?m)^cmd_name (\S+)")


class RefHistory(NamedTuple):
    """How the refs have moved since the last checkpoint. Each list is oldest first."""

    entries: list[ReflogEntry]  # the new reflog entries of HEAD, followed by those of the home branch
    home_entries: list[ReflogEntry]  # those of `entries` that were made on the home branch
    remote_tips: list[str]  # each commit that the remote's branch has been at, starting with the checkpoint's
    last_pushed: str  # the last commit that was pushed from this clone, or ""
    is_remote_rewritten: bool  # whether a fetch showed that someone else has force-pushed
    checked_out: set[str]  # the short name of each branch or commit that was checked out
    superseded_commits: list[str]  # the commits that an amend or a rebase replaced

    @property
    def has_only_amended(self) -> bool:
        """Whether the home branch lost commits only to `git commit --amend`, not to a reset or `git branch -f`."""
        commands = {entry.message.partition(":")[0] for entry in self.home_entries}
        return "commit (amend)" in commands and commands.isdisjoint(("reset", "branch"))

    @property
    def has_reset(self) -> bool:
        """Whether a reset or a checkout may have wiped uncommitted edits. A stash counts too, as git logs a reset."""
        return any(entry.message.startswith(("reset:", "checkout:")) for entry in self.entries)


def read_ref_history(workspace: Workspace, closing: ClosingState) -> RefHistory:
    checkpoint = closing.checkpoint
    home_branch = closing.baseline.home_branch
    home_name = short_branch_name(home_branch)

    logs = {}
    for ref, position in checkpoint.reflog_positions.items():
        logs[ref] = _entries_after(read_reflog(workspace.repository, ref), position)
    head_log = logs.pop("HEAD")
    home_log = logs.pop(home_branch, [])
    remote_log = []
    for log in logs.values():  # all that remains is the remote-tracking branch, if there is one
        remote_log += log

    checked_out = {home_name}
    for entry in head_log:
        if checkout := _CHECKOUT.fullmatch(entry.message):
            checked_out.add(checkout[1])

    remote_tips = [checkpoint.remote_tip] + [entry.commit for entry in remote_log]
    return RefHistory(
        entries=head_log + home_log,
        home_entries=[*_entries_on_branch(home_name, head_log), *home_log],
        remote_tips=[tip for tip in remote_tips if tip],
        last_pushed=_find_last_push(workspace, remote_log),
        is_remote_rewritten=any(entry.message.endswith("forced-update") for entry in remote_log),
        checked_out=checked_out,
        superseded_commits=[old.commit for old, new in pairwise(head_log) if _AMEND_OR_REBASE.match(new.message)],
    )


def git_trace_variables(workspace: Workspace) -> dict[str, str]:
    """Return the environment variables that make git log each command, including those that leave no reflog entry."""
    return {"GIT_TRACE2": str(_trace_file(workspace)), "GIT_TRACE2_BRIEF": "1"}


def read_traced_git_commands(workspace: Workspace) -> set[str]:
    """Return the names of the git commands that the agent ran in any repository, such as "clean" and "push"."""
    trace_file = _trace_file(workspace)
    if not trace_file.exists():
        return set()
    return set(_TRACED_COMMAND.findall(trace_file.read_text("utf-8", "replace")))


def find_remote_tips(workspace: Workspace) -> set[str]:
    """Return the tip of every branch that a remote is known to have."""
    repository = workspace.repository
    remote_name = workspace.config_at(workspace.head).run.remote
    tips = set(list_refs(repository, "refs/remotes/").values())
    if "push" not in read_traced_git_commands(workspace):
        return tips

    # A single-branch clone does not track the other branches that the agent pushes, so ask the remote.
    fetch_refspec = repository.get_config(f"remote.{remote_name}.fetch")
    if fetch_refspec and "*" not in fetch_refspec:
        for tip in list_remote_branch_tips(repository, remote_name):
            if local_commit := repository.find_commit(tip):
                tips.add(local_commit)
    return tips


def _find_last_push(workspace: Workspace, remote_log: Sequence[ReflogEntry]) -> str:
    """Return the last commit that was pushed from this clone, or "" if there is none."""
    for entry in reversed(remote_log):
        if entry.message == "update by push" and not _is_pause_commit(workspace, entry.commit):
            return entry.commit
    return ""


def _is_pause_commit(workspace: Workspace, commit: str) -> bool:
    """Return whether the commit is an owner's pause, which is pushed directly and was never on the home branch."""
    edits = workspace.trees.diff_commits(read_commits(workspace.repository, [commit]))
    return [path for path, _ in edits] == [workspace.root.pause_path]


def _entries_after(newest_first: list[ReflogEntry], position: Sequence[object]) -> list[ReflogEntry]:
    """Return the reflog entries after the one at `position`, oldest first."""
    entries = list(reversed(newest_first))
    for index, entry in enumerate(entries):
        if list(entry) == position:
            return entries[index + 1 :]
    return entries  # the reflog has expired or was deleted since, so all of it is new


def _entries_on_branch(branch: str, head_log: list[ReflogEntry]) -> Iterator[ReflogEntry]:
    """Yield the entries of HEAD's reflog that were made on a branch. The branch's own reflog is deleted with it."""
    is_on_branch = True
    is_rebasing = False
    for entry in head_log:
        if checkout := _CHECKOUT.fullmatch(entry.message):
            is_on_branch = checkout[1] == branch
            is_rebasing = False
        elif rebase_step := _REBASE_STEP.match(entry.message):
            is_rebasing = rebase_step[1] == "start"
        elif entry.message.startswith("Branch: renamed"):
            is_on_branch = entry.message.endswith(f"refs/heads/{branch}")
        elif entry.message.startswith("commit (initial)"):  # git does not log the switch to an orphan branch
            is_on_branch = False

        if is_on_branch and not is_rebasing:
            yield entry


def _trace_file(workspace: Workspace) -> Path:
    return workspace.state.run_folder / "trace"
