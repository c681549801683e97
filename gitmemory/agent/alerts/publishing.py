"""Alerts about work that was not pushed, or that should not have been.

- A held file is one that a run refused to commit, for example because it seems to contain a secret.
- A throwaway clone is deleted after its run, as in CI. It pushes any work that it cannot merge to a rescued branch.
- A leak is a secret that the agent pushed by bypassing the hooks.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence

from gitmemory.agent.alerts.alert import MAX_LISTED_NEEDS, Alert, format_dismiss_command
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.held import NESTED_REPOSITORY, UNREADABLE_FILE, HeldFile, load_held_files
from gitmemory.agent.runs.journal import load_journal
from gitmemory.agent.runs.records import get_record_path
from gitmemory.agent.runs.unsaved import RescuedBranch, find_rescued_branches
from gitmemory.core.base.names import REVIEW_TRAILER
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count, format_paths

_MAX_PATHS_IN_COMMAND = 10
_ACTION_FOR_HELD_FILE = (
    "if the file is safe to push as it is, run `gitmemory publish {paths}`. "
    "Otherwise fix it, delete it, or add it to .gitignore."
)
_ACTION_FOR_LOST_FILE = (
    "add the file to .gitignore, or create it yourself and run `gitmemory publish {paths}`. Then run `{dismiss}`."
)
_ACTION_FOR_LOST_REPOSITORY = "add it to .gitignore, or make it a submodule. Then run `{dismiss}`."
# `gitmemory publish` cannot commit these either.
_ACTION_BY_REASON = {
    NESTED_REPOSITORY: (
        "to save its files, delete the .git folder inside it and commit them. "
        "Otherwise make it a submodule, move it away, or add it to .gitignore."
    ),
    UNREADABLE_FILE: "make the file readable, delete it, or add it to .gitignore.",
}


def find_held_files(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for the held files, both in this clone and in other clones."""
    if not situation.has_usable_tree:
        return

    repository = situation.store.repository
    held = load_held_files(repository)
    still_held = [file for file in held.files if file.path in situation.uncommitted_paths]
    yield from _describe_held_files(still_held, held.since, "was held back (left uncommitted)")
    yield from _find_files_held_in_other_clones(situation, last_local_run=held.run)


def find_rescued_work(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each of the newest unmerged rescued branches, and one that counts the older ones."""
    branches = find_rescued_branches(situation.store)
    for branch in branches[:MAX_LISTED_NEEDS]:
        yield _describe_rescued_branch(situation.store, branch)

    older_branches = branches[MAX_LISTED_NEEDS:]
    if older_branches:
        text = f"{format_count(len(older_branches), 'earlier run')} left unmerged work on a rescued branch"
        yield Alert("rescued", text, "`git branch --remotes --no-merged` lists the branches.", kind=NeedKind.RESCUED)


def find_leaked_secrets(situation: Situation) -> Iterator[Alert]:
    for trailer in load_journal(situation.store)[REVIEW_TRAILER]:
        if NeedKind.LEAK in trailer.value and trailer.run:
            record = get_record_path(situation.store.root, trailer.run)
            dismiss = format_dismiss_command(NeedKind.LEAK, trailer.run)
            yield Alert(
                "leak",
                f"In run {trailer.run}, the agent pushed a secret past the hooks",
                f"`git show {trailer.commit[:8]}:{record}` says where. Revoke the secret, and then run `{dismiss}`.",
                kind=NeedKind.LEAK,
                subject=trailer.run,
            )


def _find_files_held_in_other_clones(situation: Situation, last_local_run: str) -> Iterator[Alert]:
    """Yield alerts for the held files that the run records list, since another clone's disk cannot be checked."""
    seen_paths: set[str] = set()
    for index, record in enumerate(situation.records):
        files = [file for file in record.held if file.path not in seen_paths]
        seen_paths.update(file.path for file in files)

        is_latest_run = index == 0
        if record.throwaway:
            outcome = f"was held back (left uncommitted), and was deleted with the clone of run {record.run}"
            yield from _describe_held_files(files, record.ended, outcome, is_lost=True)
        elif is_latest_run and record.run != last_local_run:
            outcome = "was held back (left uncommitted) in the clone that the agent runs in"
            yield from _describe_held_files(files, "", outcome)


def _describe_held_files(files: Sequence[HeldFile], since: str, outcome: str, is_lost: bool = False) -> Iterator[Alert]:
    """Yield one alert for each group of files that were held for the same reason."""
    paths_by_reason: dict[str, list[str]] = {}
    for file in files:
        paths_by_reason.setdefault(file.why, []).append(file.path)

    for reason, paths in paths_by_reason.items():
        # Leave out numbers, such as sizes and line numbers, so that the id stays the same when they change.
        subject = " ".join([re.sub(r"\d+", "", reason), *paths])
        arguments = [f"./{path}" if path.startswith("-") else path for path in paths[:_MAX_PATHS_IN_COMMAND]]
        dismiss = format_dismiss_command(NeedKind.HELD, subject)
        prefix = "each of " if len(paths) > 1 else ""
        yield Alert(
            "held",
            f"{prefix}{format_paths(paths)} {reason}, so it {outcome}",
            _choose_action(reason, is_lost).format(paths=shlex.join(arguments), dismiss=dismiss),
            since=since,
            kind=NeedKind.HELD,
            subject=subject,
            path=paths[0],
        )


def _choose_action(reason: str, is_lost: bool) -> str:
    """Return the template of the advice for a held file. `is_lost` says that it was deleted with its clone."""
    if not is_lost:
        return _ACTION_BY_REASON.get(reason, _ACTION_FOR_HELD_FILE)
    if reason == NESTED_REPOSITORY:
        return _ACTION_FOR_LOST_REPOSITORY
    return _ACTION_FOR_LOST_FILE


def _describe_rescued_branch(store: Store, branch: RescuedBranch) -> Alert:
    was_record_pushed = store.head.is_file(get_record_path(store.root, branch.run))
    problem = (
        "left work off the home branch (the branch that runs commit to)"
        if was_record_pushed
        else "could not push its work to the home branch"
    )
    merge_command = shlex.join(["git", "merge", f"{branch.remote}/{branch.name}"])
    delete_command = shlex.join(["git", "push", branch.remote, "--delete", branch.name])
    return Alert(
        "rescued",
        f"Run {branch.run} {problem}, and its clone is gone. That work is on the branch {branch.name}",
        f"keep the work with `{merge_command}`, or discard it with `{delete_command}`.",
        since=branch.record.ended,
        kind=NeedKind.RESCUED,
        subject=branch.run,
    )
