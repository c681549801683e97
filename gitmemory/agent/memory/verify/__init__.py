"""The `verify` command: run the owner's checks, and list the memory entries that may no longer be true.

A check is a shell command in the config. An entry can cite a check by name, and is in doubt while that check fails.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from gitmemory.agent.memory.verify.doubts import Doubt, find_doubts
from gitmemory.agent.runs.records import read_latest_records
from gitmemory.agent.runs.state import FailedCheck, LocalState, format_timestamp
from gitmemory.agent.shell import run_command
from gitmemory.core.base.errors import FileError
from gitmemory.core.beliefs.live import live_beliefs
from gitmemory.core.store.missing_versions import read_despite_missing_versions
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    failure: str  # why the check failed, or "" if it passed


@dataclass(frozen=True)
class Verification:
    checks: list[CheckResult]
    doubts: list[Doubt]
    read_errors: list[str] = field(default_factory=list)  # why some entries were not compared with the code
    warnings: list[str] = field(default_factory=list)  # which old versions of the memory git could not read


def verify(store: Store) -> Verification:
    """Run the checks, and return their results together with the entries that are in doubt."""
    results = run_checks(store)
    failures = {result.name: result.failure for result in results}

    def find(store: Store, history_warnings: list[str]) -> Verification:
        read_errors: list[str] = []
        doubts = find_doubts(store, live_beliefs(store), failures, read_errors, include_nested_charters=True)
        return Verification(results, doubts, read_errors, history_warnings)

    return read_despite_missing_versions(store, find)


def run_checks(store: Store, is_cancelled: Callable[[], bool] = lambda: False) -> list[CheckResult]:
    """Run the checks in the committed config, and remember which failed. Return no results if cancelled.

    A check that is only in the uncommitted config is never run.
    """
    failures = {}
    for name, command in store.committed_config.checks.items():
        failures[name] = run_command(command, store.repository.folder, is_cancelled=is_cancelled).failure
    if is_cancelled():
        return []

    if failures:
        _save_results(store, failures)
    return [CheckResult(name, passed=not failure, failure=failure) for name, failure in failures.items()]


def _save_results(store: Store, failures: Mapping[str, str]) -> None:
    """Save each failed check with the time when it began to fail. `failures` has "" for a check that passed."""
    failing_since = {check.name: check.since for check in failing_checks(store)}
    now = format_timestamp(store.now)
    failed_checks = [
        FailedCheck(name, redact(failure), failing_since.get(name, now))
        for name, failure in failures.items()
        if failure
    ]
    with suppress(FileError):  # the repository may be read-only
        LocalState(store.repository).save_check_results(store.now, failed_checks)


def failing_checks(store: Store) -> list[FailedCheck]:
    """Return the checks that failed when they last ran, whether in this clone or in an agent's run in another."""
    configured = store.committed_config.checks
    if not configured:
        return []

    checked_here_at, failed_checks = LocalState(store.repository).load_check_results()
    for last_run in read_latest_records(store.current_snapshot, store.now, count=1):
        if last_run.started > checked_here_at:
            failed_checks = list(last_run.failed_checks)
    return [check for check in failed_checks if check.name in configured]
