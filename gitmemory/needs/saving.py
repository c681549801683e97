"""What keeps work from being saved, pulled or pushed."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Iterator

from gitmemory.core.names import RUN_TRAILER
from gitmemory.needs.need import Need, Situation
from gitmemory.query.saving import ignored_files, unpushed
from gitmemory.repo.commits import trailers
from gitmemory.repo.locks import locks_in
from gitmemory.repo.refs import open_operation
from gitmemory.repo.remote import Remote
from gitmemory.store.state import Step, is_running
from gitmemory.text.words import counted

_LEAST_FREE = 10_000_000  # bytes; a run needs room for its record, its objects and its caches


def obstacles(situation: Situation) -> Iterator[Need]:
    store, repository = situation.store, situation.store.repository
    if repository.is_bare:
        return
    if (free := shutil.disk_usage(repository.git_dir).free) < _LEAST_FREE:
        yield Need(
            "disk",
            f"the disk has {free:,} bytes free, so a run may fail to save",
            "free some space; `df -h .` shows it.",
        )
    for path in ignored_files(store) if situation.has_usable_tree else ():
        mend = (
            f"`git check-ignore -v {shlex.quote(path)}` names the rule; delete that line, then `git add` it and commit."
        )
        yield Need("ignored", f"git ignores {path}, so nothing written there is saved", mend, path=path)
    if is_running(situation.state) or situation.state.open_run():  # then these are that run's, and it winds them up
        return
    if operation := open_operation(repository):
        yield Need(
            "open-operation",
            f"a {operation.name} is open, so every run is skipped",
            f"finish it, or run `{operation.abort}`.",
        )
    elif paths := repository.unmerged():
        yield Need(
            "open-operation",
            "this file is in conflict, so every run is skipped",
            "mend it, and `git add` it.",
            path=paths[0],
        )
    for lock in locks_in(repository):
        mend = (
            f"finish or end process {lock.holder}."
            if lock.holder
            else f"run `rm {shlex.quote(str(lock.place))}`, as the next run will."
        )
        yield Need(
            "lock", f"git is locked by a {'live' if lock.holder else 'stale'} {lock.place.name}", mend, level="warning"
        )


def failing_steps(situation: Situation) -> Iterator[Need]:
    """This asks no remote. It goes by what the last runs met, and by what the remote was last seen to have."""
    store, repository, troubles = situation.store, situation.store.repository, situation.state.troubles()
    if repository.is_bare:
        return
    if trouble := troubles.get(Step.SAVE):
        yield Need("unsaved", trouble.text, trouble.mend, trouble.since)
    branch, name = repository.branch(), store.committed_config.run.remote
    if not branch and situation.records and repository.setting(f"remote.{name}.url") and not open_operation(repository):
        yield Need("detached", "HEAD is on no branch, so runs neither pull nor push", "run `git switch BRANCH`.")
    if not (remote := Remote.of(repository, name, branch)):
        return
    if trouble := troubles.get(Step.LEASE):
        yield Need("lease", trouble.text, trouble.mend, trouble.since)
    if (trouble := troubles.get(Step.PULL)) and trouble.heard == (repository.find(remote.tracking) or ""):
        yield Need(
            "pull",
            f"the last pull failed, so a new directive may be unheard: {trouble.text}",
            trouble.mend,
            trouble.since,
        )
    ahead, trouble = unpushed(store, remote), troubles.get(Step.PUSH)
    is_a_runs = any(trailers(each.message, RUN_TRAILER) for each in ahead) and not is_running(situation.state)
    if ahead and (trouble or is_a_runs):
        text = f"{counted(len(ahead), 'commit')} since {ahead[-1].date[:10]} did not reach {name}"
        mend = trouble.mend if trouble else "run `gitmemory tick`, which pushes."
        yield Need("unpushed", f"{text}: {trouble.text}" if trouble else text, mend, ahead[-1].date)
