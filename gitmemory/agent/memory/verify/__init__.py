"""`verify`, and running the owner's checks."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from gitmemory.agent.memory.verify.doubts import Doubt, doubts
from gitmemory.agent.runs.records import latest_records
from gitmemory.agent.runs.state import FailedCheck, LocalState, timestamp
from gitmemory.agent.shell import run_command
from gitmemory.core.base.errors import FileError
from gitmemory.core.beliefs.live import live_beliefs
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    failure: str


@dataclass(frozen=True)
class Verification:
    checks: list[CheckResult]
    doubts: list[Doubt]


def verify(store: Store) -> Verification:
    results = run_checks(store)
    failures = {result.name: result.failure for result in results}
    return Verification(results, doubts(store, live_beliefs(store), failures, is_thorough=True))


def run_checks(store: Store, is_cancelled: Callable[[], bool] = lambda: False) -> list[CheckResult]:
    """Only what the committed config names is ever run. Checks that are cancelled give no results."""
    failures = {
        name: run_command(command, store.repository.folder, is_cancelled=is_cancelled).failure
        for name, command in store.committed_config.checks.items()
    }
    if is_cancelled():
        return []
    if failures:
        began, now = {check.name: check.since for check in failing_checks(store)}, timestamp(store.now)
        failed = [FailedCheck(name, redact(why), began.get(name, now)) for name, why in failures.items() if why]
        with suppress(FileError):  # a repository may be read-only
            LocalState(store.repository).keep_checks(store.now, failed)
    return [CheckResult(name, not failure, failure) for name, failure in failures.items()]


def failing_checks(store: Store) -> list[FailedCheck]:
    """As they were last run, here or by a run in another clone."""
    if not (names := store.committed_config.checks):
        return []
    moment, failed = LocalState(store.repository).checks()
    for record in latest_records(store.current, store.now, 1):
        failed = list(record.failed_checks) if record.started > moment else failed
    return [check for check in failed if check.name in names]
