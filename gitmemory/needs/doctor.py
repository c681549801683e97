"""Is the set-up sound?"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from gitmemory.check.unreadable import faults_of_reading
from gitmemory.core.model import Finding
from gitmemory.core.names import CONFIG_PATH, RUNS, SCHEDULES
from gitmemory.install.framework import uses_framework
from gitmemory.install.hooks import has_merge_driver, hook_trouble, wanted_hooks
from gitmemory.query.schedules import schedules
from gitmemory.store.records import events_in, latest_records
from gitmemory.store.state import State, is_running
from gitmemory.store.store import Store

_SKIP_STREAK, _SLOW_RESTORE = 3, 30.0
_INIT = "run `gitmemory init`."


def doctor(store: Store) -> list[Finding]:
    unreadable = faults_of_reading(store, store.current)
    found = [
        _problem("config" if path == CONFIG_PATH else "file", why, "mend the file.", path)
        for path, why in unreadable.items()
    ]
    found += _git(store)
    if CONFIG_PATH not in unreadable and not store.repository.is_bare:
        found += [*_files(store), *_runs(store)]
    return found


def _problem(name: str, message: str, mend: str, path: str = "", level: str = "error") -> Finding:
    return Finding(name, level, path, 1, 1, message, mend)


def _git(store: Store) -> Iterator[Finding]:
    repository = store.repository
    for name in () if uses_framework(repository) else wanted_hooks(repository):
        if trouble := hook_trouble(repository, name):
            yield _problem("hooks", f"the {name} hook {trouble}", _INIT)
    if not repository.is_bare and not has_merge_driver(repository):
        yield _problem("merge-driver", "the merge driver is not installed", _INIT)
    if repository.is_shallow:
        message = "this is a shallow clone: blame can say only 'at or before', and audit sees only part"
        yield _problem("shallow-clone", message, "run `git fetch --unshallow`.", level="warning")


def _files(store: Store) -> Iterator[Finding]:
    if store.current.read(CONFIG_PATH) is None:
        yield _problem("config", f"there is no {CONFIG_PATH}", _INIT, CONFIG_PATH)
        return
    for role, path in store.paths.items():
        if store.current.read(path) is None:
            mend = f"bring it back, run `gitmemory init`, or set {role} = false under [files]."
            yield _problem("file", f"the {role} file {path} is missing", mend, path, "warning")
    for each in schedules(store):
        if each.problem:
            yield _problem(
                "schedule", each.problem, "mend the file; until then it never runs.", f"{SCHEDULES}/{each.name}.md"
            )


def _runs(store: Store) -> Iterator[Finding]:
    state, records = State(store.repository), latest_records(store.current, 5)
    if (reason := state.paused()) is not None:
        yield _problem(
            "paused", f"runs are paused{f' ({reason})' if reason else ''}", "run `gitmemory resume`.", level="warning"
        )
    if (opened := state.open_run()) and not is_running(state):
        yield _problem(
            "unclosed-run", f"run {opened.run} never closed", "the next `gitmemory run` or `tick` saves its work."
        )
    events = [event for event in events_in(records, state) if event.event in ("skip", "fire")]
    skips = list(takewhile(lambda event: event.event == "skip", reversed(events)))
    if len(skips) >= _SKIP_STREAK:
        message = f"the last {len(skips)} starts were skipped ({skips[0].detail})"
        yield _problem(
            "skip-streak",
            message,
            "runs may be longer than the gap between them; see `gitmemory runs`.",
            level="warning",
        )
    seconds = records[0].get("restore_seconds") if records else ""
    if seconds.replace(".", "", 1).isdecimal() and float(seconds) > _SLOW_RESTORE:
        mend = "time `git fetch`, `gitmemory verify` and `gitmemory brief` to see which is slow."
        yield _problem(
            "slow-restore", f"the last run took {seconds} seconds to restore its context", mend, RUNS, "warning"
        )
