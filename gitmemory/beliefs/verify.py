"""Finding the beliefs that need another look, and running the owner's checks."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from gitmemory.base.errors import FileError
from gitmemory.base.model import Finding, Place, warning_at
from gitmemory.beliefs.live import LiveBelief, live_beliefs
from gitmemory.git.shell import run_command
from gitmemory.runlog.records import latest_records
from gitmemory.runlog.state import FailedCheck, LocalState, timestamp
from gitmemory.store.store import Store
from gitmemory.text.patterns import regex
from gitmemory.text.secrets.quick import redact

_EXTENSIONS = "md|txt|py|sh|js|ts|tsx|json|jsonl|ya?ml|toml|csv|html|css|sql|rs|go|rb|cfg|ini|log|pdf|png"
_PATH = regex(
    rf"(?<![\w./:~@$*{{<\\-])(?:\./)?((?:\.?[\w-]{{1,80}}/){{0,12}}[\w-][\w.-]{{0,80}}\.(?:{_EXTENSIONS}))(?![\w/*]|\.\w)"
)
_QUOTED_PATH = regex(rf"`(?:\./)?([\w-]+/[\w ./-]{{0,200}}(?:/|\.(?:{_EXTENSIONS}))|[\w-]+/)`")
_MOST_NAMED = 3
_WORST_FIRST = """failed-check dead-idea broken-source conflicting-entry expired unknown-check missing-path stale
    duplicate-entry""".split()


@dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    failure: str


@dataclass(frozen=True)
class Doubt:
    """A finding as `verify` lists it, with its belief. `related` has the other entries that it is about.

    `reason` is failed-check, dead-idea, broken-source, conflicting-entry, expired, unknown-check, missing-path, stale
    or duplicate-entry.
    """

    id: str
    path: str
    line: int
    text: str
    reason: str
    message: str
    related: tuple[Place, ...] = ()


@dataclass(frozen=True)
class Verification:
    checks: list[CheckResult]
    doubts: list[Doubt]


def verify(store: Store) -> Verification:
    results = run_checks(store)
    return Verification(results, doubts(store, live_beliefs(store), results))


def run_checks(store: Store) -> list[CheckResult]:
    """Only what the committed config names is ever run."""
    failures = {
        name: run_command(command, store.repository.root).failure
        for name, command in store.committed_config.checks.items()
    }
    if failures:
        began, now = {check.name: check.since for check in failing_checks(store)}, timestamp(store.now)
        failed = [FailedCheck(name, redact(why), began.get(name, now)) for name, why in failures.items() if why]
        with suppress(FileError):  # a repository may be read-only
            LocalState(store.repository).keep_checks(store.now, failed)
    return [CheckResult(name, not failure, redact(failure)) for name, failure in failures.items()]


def failing_checks(store: Store) -> list[FailedCheck]:
    """As they were last run, here or by a run in another clone."""
    if not (names := store.committed_config.checks):
        return []
    moment, failed = LocalState(store.repository).checks()
    for record in latest_records(store.current, store.now, 1):
        failed = list(record.failed_checks) if record.started > moment else failed
    return [check for check in failed if check.name in names]


def doubts(store: Store, beliefs: Sequence[LiveBelief], results: Sequence[CheckResult] = ()) -> list[Doubt]:
    """Worst first. A belief whose check has just passed is not stale."""
    outcomes = {result.name: result for result in results}
    file_names = cache(lambda: {posixpath.basename(path) for path in store.repository.tracked()})
    today, config = store.today, store.policy
    ids = {Place(belief.path, belief.entry.line): belief.id for belief in beliefs}

    def reasons(belief: LiveBelief) -> Iterator[tuple[str, str]]:
        entry, names = belief.entry, belief.entry.marks.checks
        for name in names:
            if name not in store.committed_config.checks:
                yield "unknown-check", f'no check "{name}" is in the committed config'
            elif name in outcomes and not outcomes[name].passed:
                yield "failed-check", f"its check {name} failed ({outcomes[name].failure})"
        if (kind := entry.marks.kind) == "killed":
            return
        if not store.repository.is_bare:
            for path in _paths_in(entry.text):
                places = (store.repository.root / folder / path for folder in ("", posixpath.dirname(belief.path)))
                if not any(map(os.path.lexists, places)) and ("/" in path or path not in file_names()):
                    yield "missing-path", f"{path} does not exist"
        for day in entry.marks.until:
            if day < today:
                yield "expired", f"it held only until {day}"
        is_lasting = kind not in ("log", "decision") and not any(name in outcomes for name in names)
        if is_lasting and (days := (today - belief.confirmed).days) > config.stale_days:
            yield "stale", f"unconfirmed for {days} days"

    def named(finding: Finding) -> Finding:
        """With the other entry's id, since either may be the one to go."""
        others = [ids[place] for place in finding.related[:_MOST_NAMED] if place in ids]
        return replace(finding, message=f"{finding.message} [{', '.join(others)}]") if others else finding

    def findings(belief: LiveBelief) -> list[Finding]:
        """A check that is not there has a reason of its own, and is not told as a broken source too."""
        place = Place(belief.path, belief.entry.line)
        others = [named(finding) for finding in belief.findings if finding.excerpt not in belief.entry.marks.checks]
        return [*(warning_at(place, rule, message) for rule, message in reasons(belief)), *others]

    found = [
        Doubt(
            belief.id,
            finding.path,
            finding.line,
            redact(belief.entry.text),
            finding.rule,
            finding.message,
            finding.related,
        )
        for belief in beliefs
        for finding in findings(belief)
    ]
    return sorted(found, key=lambda doubt: _WORST_FIRST.index(doubt.reason))


def told_once(found: Sequence[Doubt]) -> list[Doubt]:
    """For a reader: a source that is gone is also a missing path, and two entries that clash name each other."""
    told: dict[tuple[Place, str], Doubt] = {}
    named: set[tuple[Place, Place]] = set()
    for doubt in found:
        place = Place(doubt.path, doubt.line)
        if not doubt.related or any((other, place) not in named for other in doubt.related):
            told.setdefault((place, doubt.message), doubt)
            named.update((place, other) for other in doubt.related)
    return list(told.values())


def _paths_in(text: str) -> list[str]:
    """Relative paths to files. "Node.js" is a name, and a file that an entry only cites may have been elsewhere."""
    text = re.sub(r"\(source: [^()/]*\)", "", text)
    bare = [path for path in _PATH.findall(_QUOTED_PATH.sub(" ", text)) if not re.fullmatch(r"[A-Z][\w/]*\.js", path)]
    return list(dict.fromkeys(path for path in _QUOTED_PATH.findall(text) + bare if ".." not in path))
