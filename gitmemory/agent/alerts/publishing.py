"""Work that did not go out as it should: held back, left on a rescued branch, or pushed past the gate."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence

from gitmemory.agent.alerts.alert import MOST_TOLD, Alert, dismissing
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.held import HeldFile, held_here
from gitmemory.agent.runs.journal import journal
from gitmemory.agent.runs.records import record_path
from gitmemory.agent.runs.unsaved import rescued_branches
from gitmemory.core.base.names import REVIEW_TRAILER
from gitmemory.core.text.words import counted, named

_MOST_IN_A_COMMAND = 10  # paths
_PUBLISHING = "if it may go out as it is, `gitmemory publish {paths}`. Else mend it, delete it, or have git ignore it."
_LOST = "have git ignore it or, to publish it, add it yourself with `gitmemory publish {paths}`. Then `{end}`."


def held_files(situation: Situation) -> Iterator[Alert]:
    """In the clone that holds them, as the disk now stands. Any other clone goes by the runs' records."""
    if not situation.has_usable_tree:
        return
    store, here = situation.store, held_here(situation.store.repository)
    unsaved = store.repository.unsaved() if here.files else []
    yield from _held([file for file in here.files if file.path in unsaved], here.since, "was held back", _PUBLISHING)
    told: set[str] = set()
    for at, record in enumerate(situation.records):
        files = [file for file in record.held if file.path not in told]
        told |= {file.path for file in files}
        if record.throwaway:
            yield from _held(files, record.ended, f"was held back, and went with the clone of run {record.run}", _LOST)
        elif at == 0 and record.run != here.run:
            yield from _held(files, "", "was held back in the clone that the agent runs in", _PUBLISHING)


def rescued_work(situation: Situation) -> Iterator[Alert]:
    branches = rescued_branches(situation.store)
    for branch in branches[:MOST_TOLD]:
        is_whole_run = not situation.store.head.is_file(record_path(situation.store.root, branch.run))
        what = "could not push its work to the home branch" if is_whole_run else "left work off the home branch"
        text = f"Run {branch.run} {what}, and its clone is gone. That work is on the branch {branch.name}"
        merge = shlex.join(["git", "merge", f"{branch.remote}/{branch.name}"])
        delete = shlex.join(["git", "push", branch.remote, "--delete", branch.name])
        action = f"take it with `{merge}`, or drop it with `{delete}`."
        yield Alert("rescued", text, action, branch.record.ended, NeedKind.RESCUED, branch.run)
    if older := branches[MOST_TOLD:]:
        text = f"{counted(len(older), 'earlier run')} left work on a rescued branch"
        yield Alert("rescued", text, "`git branch --remotes --no-merged` lists them.", kind=NeedKind.RESCUED)


def leaks(situation: Situation) -> Iterator[Alert]:
    for line in journal(situation.store)[REVIEW_TRAILER]:
        if NeedKind.LEAK in line.value and line.run:
            text = f"In run {line.run}, the agent pushed a secret past the hooks"
            end = dismissing(NeedKind.LEAK.id_of(line.run))
            record = record_path(situation.store.root, line.run)
            action = f"`git show {line.commit[:8]}:{record}` says where. Revoke it, and then `{end}`."
            yield Alert("leak", text, action, kind=NeedKind.LEAK, subject=line.run)


def _held(files: Sequence[HeldFile], since: str, fate: str, mend: str) -> Iterator[Alert]:
    for why in dict.fromkeys(file.why for file in files):
        paths = [file.path for file in files if file.why == why]
        subject = " ".join([re.sub(r"\d+", "", why), *paths])
        names = [f"./{path}" if path.startswith("-") else path for path in paths[:_MOST_IN_A_COMMAND]]
        action = mend.format(paths=shlex.join(names), end=dismissing(NeedKind.HELD.id_of(subject)))
        yield Alert("held", f"{named(paths)} {why}, so it {fate}", action, since, NeedKind.HELD, subject, path=paths[0])
