"""Running what is due. The system's own scheduler calls this every minute or so; there is no daemon."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from gitmemory.query.schedules import due, schedules
from gitmemory.repo.shell import require_posix
from gitmemory.runs.runner import Request, Run, catch_up, run
from gitmemory.store.state import State
from gitmemory.store.store import Store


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
    for each in due(store.reopened()):
        request = Request(
            task=each.prompt, deliver=each.deliver or "", schedule=each.name, is_still_due=partial(_is_due, each.name)
        )
        runs.append(run(store.reopened(), request))
    return Tick(runs, [each.problem for each in schedules(store.reopened()) if each.problem])


def _is_due(name: str, store: Store) -> bool:
    return any(each.name == name for each in due(store))
