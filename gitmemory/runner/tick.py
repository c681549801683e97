"""Running what is due. The system's own scheduler calls this every minute or so; there is no daemon."""

from __future__ import annotations

from dataclasses import dataclass

from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.state import LocalState
from gitmemory.agent.schedules.pause import holdup, remote_of
from gitmemory.agent.schedules.schedules import due, schedules
from gitmemory.agent.shell import require_posix
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.runner.delivery import notify
from gitmemory.runner.record_writer import new_id
from gitmemory.runner.run import Request, Run, catch_up, run
from gitmemory.runner.stopping import holding_signals, is_stopping


@dataclass(frozen=True)
class Tick:
    """`problems` names each schedule that cannot be read. The others run all the same.

    Where the clone is thrown away, it also says if an earlier run's work could not be pushed.
    """

    runs: list[Run]
    problems: list[str]


def tick(store: Store, save_only: bool = False) -> Tick:
    require_posix("a run")
    store.repository.require_work_tree()
    with holding_signals():
        return _tick(store, save_only)


def _tick(store: Store, save_only: bool) -> Tick:
    state = LocalState(store.repository)
    if state.paused() is not None:
        return Tick([], [])
    unpushed = catch_up(store, is_patient=not save_only)
    if save_only:
        return Tick([], unpushed)
    runs: list[Run] = []
    for schedule in due(store := store.reopened()):
        if is_stopping() or _is_held_up_again(store.reopened(), state):
            break
        runs.append(
            run(store.reopened(), Request(task=schedule.prompt, deliver=schedule.deliver or "", schedule=schedule))
        )
    if not runs:
        notify(store, RunContext(new_id(store.now), root=store.root.folder))
    return Tick(runs, [*unpushed, *(each.problem for each in schedules(store.reopened()) if each.problem)])


def _is_held_up_again(store: Store, state: LocalState) -> bool:
    """A tick comes every minute, so only the first start that a pause or the budget stops is an event."""
    why = holdup(store, remote_of(store))
    return bool(why) and any(event.detail == redact(why) for event in state.waiting())
