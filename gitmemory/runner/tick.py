"""`gitmemory tick`: start a run for each schedule that is due.

There is no daemon. The system's own scheduler, such as cron, calls this every minute or so.
"""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.state import LocalState
from gitmemory.agent.schedules.pause import find_sync_remote, reason_to_skip
from gitmemory.agent.schedules.schedules import find_due_schedules, load_schedules
from gitmemory.agent.shell import require_posix
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.delivery import notify_owner
from gitmemory.runner.record_writer import new_run_id
from gitmemory.runner.run import Run, RunRequest, catch_up, run
from gitmemory.runner.signals import hold_signals, is_stopping


@dataclass(frozen=True)
class Tick:
    """The result of one tick.

    `problems` names each schedule that cannot be read; the other schedules still run. In a clone that is deleted after
    the tick, as in CI, it also says if an earlier run's work could not be pushed.
    """

    runs: list[Run]
    problems: list[str]


def tick(store: Store, save_only: bool = False) -> Tick:
    """Save and push what earlier runs left, and then, unless `save_only`, run each schedule that is due."""
    require_posix("a run")
    store.repository.require_work_tree()
    with hold_signals():
        state = LocalState(store.repository)
        if state.get_pause_reason() is not None:
            return Tick(runs=[], problems=[])

        push_problems = catch_up(store, should_wait=not save_only)
        if save_only:
            return Tick(runs=[], problems=push_problems)

        store = store.reopen()
        runs = _run_due_schedules(store, state)
        if not runs:  # otherwise the runs have notified the owner
            notify_owner(store, RunContext(new_run_id(store.now), root=store.root.folder))

        schedule_problems = [schedule.problem for schedule in load_schedules(store.reopen()) if schedule.problem]
        return Tick(runs, [*push_problems, *schedule_problems])


def _run_due_schedules(store: Store, state: LocalState) -> list[Run]:
    runs = []
    for schedule in find_due_schedules(store):
        if is_stopping() or _would_repeat_skip(store.reopen(), state):
            break
        request = RunRequest(task=schedule.prompt, deliver=schedule.deliver or "", schedule=schedule)
        runs.append(run(store.reopen(), request))
    return runs


def _would_repeat_skip(store: Store, state: LocalState) -> bool:
    """Return whether a run would be skipped for a reason that is already logged, such as a pause or the budget.

    Starting that run anyway would log the same event every minute.
    """
    reason = reason_to_skip(store, find_sync_remote(store))
    if not reason:
        return False
    return any(event.detail == redact(reason) for event in state.load_pending_events())
