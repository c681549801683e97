"""What keeps work from being saved, pulled or pushed."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Iterator

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.state import Step
from gitmemory.agent.runs.unsaved import ignored_files, unpushed
from gitmemory.core.git.commits import run_of
from gitmemory.core.git.locks import locks_in
from gitmemory.core.git.refs import open_operation
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.words import counted

_LEAST_FREE = 10_000_000  # bytes; a run needs room for its record, its objects and its caches


def obstacles(situation: Situation) -> Iterator[Alert]:
    store, repository = situation.store, situation.store.repository
    if repository.is_bare:
        return
    if (free := shutil.disk_usage(repository.git_dir).free) < _LEAST_FREE:
        yield Alert(
            "disk",
            f"the disk has {free:,} bytes free, so a run may fail to save",
            "free some space; `df -h .` shows it.",
            kind=NeedKind.SETUP,
        )
    for path in ignored_files(store) if situation.has_usable_tree else ():
        mend = (
            f"`git check-ignore -v {shlex.quote(path)}` names the rule; delete that line, then `git add` it and commit."
        )
        yield Alert(
            "ignored", f"git ignores {path}, so nothing written there is saved", mend, kind=NeedKind.SETUP, path=path
        )
    if not situation.state.open_run() and (found := list(_in_gits_way(repository))) and not situation.is_running:
        yield from found  # else they are a run's, and it winds them up


def _in_gits_way(repository: Repository) -> Iterator[Alert]:
    if operation := open_operation(repository):
        yield Alert(
            "open-operation",
            f"{operation.title} is open, so every run is skipped",
            f"{operation.way_out}.",
            kind=NeedKind.SETUP,
        )
    elif paths := repository.unmerged():
        yield Alert(
            "open-operation",
            "this file is in conflict, so every run is skipped",
            "mend it, and `git add` it.",
            kind=NeedKind.SETUP,
            path=paths[0],
        )
    for lock in locks_in(repository):
        mend = (
            f"finish or end process {lock.holder}."
            if lock.holder
            else f"run `rm {shlex.quote(str(lock.place))}`, as the next run will."
        )
        yield Alert(
            "lock", f"git is locked by a {'live' if lock.holder else 'stale'} {lock.place.name}", mend, level="warning"
        )


def failing_steps(situation: Situation) -> Iterator[Alert]:
    """This asks no remote. It goes by what the last runs met, and by what the remote was last seen to have."""
    store, repository, troubles = situation.store, situation.store.repository, situation.state.troubles()
    if repository.is_bare:
        return
    if trouble := troubles.get(Step.SAVE):
        yield Alert("unsaved", trouble.text, trouble.mend, trouble.since, NeedKind.SYNC)
    remote, name = situation.remote, store.committed_config.run.remote
    is_cut_off = not remote and situation.records and repository.setting(f"remote.{name}.url")
    if is_cut_off and not open_operation(repository):
        yield Alert(
            "detached",
            "HEAD is on no branch, so runs neither pull nor push",
            "run `git switch BRANCH`.",
            kind=NeedKind.SYNC,
        )
    if not remote:
        return
    if trouble := troubles.get(Step.LEASE):
        yield Alert("lease", trouble.text, trouble.mend, trouble.since, NeedKind.SYNC)
    if (trouble := troubles.get(Step.PULL)) and trouble.heard == (repository.find(remote.tracking) or ""):
        yield Alert(
            "pull",
            f"the last pull failed, so a new directive may be unheard: {trouble.text}",
            trouble.mend,
            trouble.since,
            NeedKind.SYNC,
        )
    ahead, trouble = unpushed(store, remote), troubles.get(Step.PUSH)
    is_a_runs = any(map(run_of, ahead)) and not situation.is_running
    if ahead and (trouble or is_a_runs):
        text = f"{counted(len(ahead), 'commit')} since {ahead[-1].date[:10]} did not reach {name}"
        mend = trouble.mend if trouble else "run `gitmemory tick`, which pushes."
        yield Alert("unpushed", f"{text}: {trouble.text}" if trouble else text, mend, ahead[-1].date, NeedKind.SYNC)
