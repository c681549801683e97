"""Running what is due. The system's own scheduler calls this every minute or so; there is no daemon."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from gitmemory.core.context import RunContext
from gitmemory.query.pause import holdup, remote_of
from gitmemory.query.schedules import due, schedules
from gitmemory.repo.shell import require_posix
from gitmemory.runs.delivery import notify
from gitmemory.runs.records import new_id
from gitmemory.runs.runner import Request, Run, catch_up, run
from gitmemory.store.state import State
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact


@dataclass(frozen=True)
class Tick:
    """`problems` names each schedule that cannot be read. The others run all the same."""

    runs: list[Run]
    problems: list[str]


def tick(store: Store) -> Tick:
    require_posix("a run")
    store.repository.require_work_tree()
    state = State(store.repository)
    if state.paused() is not None:
        return Tick([], [])
    catch_up(store)
    runs = []
    for each in due(store := store.reopened()):
        if _is_held_up_again(store.reopened(), state):
            break
        request = Request(
            task=each.prompt, deliver=each.deliver or "", schedule=each.name, is_still_due=partial(_is_due, each.name)
        )
        runs.append(run(store.reopened(), request))
    if not runs:
        notify(store, RunContext(new_id(store.now)))
    return Tick(runs, [each.problem for each in schedules(store.reopened()) if each.problem])


def _is_due(name: str, store: Store) -> bool:
    return any(each.name == name for each in due(store))


def _is_held_up_again(store: Store, state: State) -> bool:
    """A tick comes every minute, so only the first start that a pause or the budget stops is an event."""
    why = holdup(store, remote_of(store))
    return bool(why) and any(each.detail == redact(why) for each in state.waiting())
