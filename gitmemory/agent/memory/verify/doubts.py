"""The beliefs that need another look, the one most worth doubting first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gitmemory.agent.memory.verify.code import Statement, outdated
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Place, warning_at
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.beliefs.worth import rated
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.history.lineage import Belief
from gitmemory.core.store.elsewhere import instructions_below
from gitmemory.core.store.index import index_faults
from gitmemory.core.store.store import Store

_MOST_NAMED = 3
_MOST_NESTED = 20  # files such as AGENTS.md, each of which has a history of its own to read
_WORST_FIRST = """failed-check planted-order dead-idea broken-source conflicting-entry expired missing-name missing-path
    unknown-check broken-index duplicate-entry stale""".split()


@dataclass(frozen=True)
class Doubt:
    """A finding as `verify` lists it, with its belief. `related` has the other entries that it is about.

    `reason` is failed-check, planted-order, dead-idea, broken-source, conflicting-entry, expired, missing-name,
    missing-path, unknown-check, broken-index, duplicate-entry or stale. A topic that no index reaches has no `id`.
    """

    id: str
    path: str
    line: int
    text: str
    reason: str
    message: str
    related: tuple[Place, ...] = ()


def doubts(
    store: Store, beliefs: Sequence[LiveBelief], failures: Mapping[str, str], is_thorough: bool = False
) -> list[Doubt]:
    """`failures` has each check that was just run, with "" if it passed. `is_thorough` reads nested charters too."""
    live = {Place(belief.path, belief.entry.line): belief for belief in beliefs}
    rules = {Place(rule.path, rule.line): rule for rule in _charter_entries(store, is_thorough)}
    statements = [Statement(place, rule.text, rule.since.commit) for place, rule in rules.items()]
    for place, each in live.items():
        if not each.entry.marks.is_killed:
            statements.append(Statement(place, each.entry.labelled_text, each.commit))
    stale = _stale(store, beliefs, failures)
    findings = [
        *(finding for belief in beliefs for finding in _of_itself(store, belief, failures)),
        *outdated(store, statements),
        *index_faults(store.current, store.layout),
        *stale,
    ]

    def rank(finding: Finding) -> tuple[int, bool]:
        """What the log says was true on its day."""
        belief = live.get(finding.place)
        return _WORST_FIRST.index(finding.rule), bool(belief and belief.recency.is_of_log and finding.rule != "stale")

    def as_doubt(finding: Finding) -> Doubt:
        belief, rule = live.get(finding.place), rules.get(finding.place)
        name, text = (belief.id, belief.entry.labelled_text) if belief else (rule.id, rule.text) if rule else ("", "")
        others = [live[place].id for place in finding.related[:_MOST_NAMED] if place in live]  # either may have to go
        message = finding.message + f" [{', '.join(others)}]" * bool(others)
        return Doubt(name, finding.path, finding.line, text, finding.rule, message, finding.related)

    return [*map(as_doubt, sorted(findings, key=rank))]


def told_once(found: Sequence[Doubt]) -> list[Doubt]:
    """For a reader: a source that is gone is also a missing path, and two entries that clash name each other."""
    gone = {(each.path, each.line, each.message.partition(":")[0]) for each in found if each.reason == "missing-path"}
    told: list[Doubt] = []
    named: set[tuple[Place, Place]] = set()
    for doubt in found:
        place = Place(doubt.path, doubt.line)
        is_told_better = doubt.reason == "broken-source" and (doubt.path, doubt.line, doubt.message) in gone
        is_mirror = doubt.related and all((other, place) in named for other in doubt.related)
        if not (is_told_better or is_mirror):
            told.append(doubt)
            named.update((place, other) for other in doubt.related)
    return told


def _of_itself(store: Store, belief: LiveBelief, failures: Mapping[str, str]) -> Iterator[Finding]:
    """A check that is not there has a reason of its own, and is not told as a broken source too."""
    place, marks = Place(belief.path, belief.entry.line), belief.entry.marks
    for name in marks.checks:
        if name not in store.committed_config.checks:
            yield warning_at(place, "unknown-check", f'no check "{name}" is in the committed config')
        elif failures.get(name):
            yield warning_at(place, "failed-check", f"its check {name} failed ({failures[name]})")
    for day in () if marks.is_killed else marks.until:
        if day < store.today:
            yield warning_at(place, "expired", f"it held only until {day}")
    yield from (finding for finding in belief.findings if finding.excerpt not in marks.checks)


def _stale(store: Store, beliefs: Sequence[LiveBelief], failures: Mapping[str, str]) -> list[Finding]:
    """First those that a later entry may correct, then state, then figures, then by age alone."""

    def days(belief: LiveBelief) -> int:
        return (store.today - belief.confirmed).days

    def is_stale(belief: LiveBelief) -> bool:
        marks = belief.entry.marks
        is_lasting = marks.kind not in ("log", "decision", "killed") and failures.keys().isdisjoint(marks.checks)
        return is_lasting and days(belief) > store.policy.stale_days

    ranked = []
    for belief, _, later in rated(beliefs) if any(map(is_stale, beliefs)) else ():
        if is_stale(belief):
            reasons = {
                "a later entry is close to it": bool(later),
                "it tells how things stand now": belief.entry.marks.standing == "state",
                "it holds a figure": bool(belief.entry.marks.figures),
            }
            why = "".join([f", and {reason}" for reason, holds in reasons.items() if holds][:1])
            related = tuple(Place(each.path, each.entry.line) for each in later)
            found = warning_at(
                Place(belief.path, belief.entry.line), "stale", f"unconfirmed for {days(belief)} days{why}", related
            )
            ranked.append(((*reasons.values(), days(belief)), found))
    return [found for _, found in sorted(ranked, key=lambda each: each[0], reverse=True)]


def _charter_entries(store: Store, is_thorough: bool) -> Iterator[Belief]:
    homes = store.layout.paths(CHARTER)
    nested = (
        [path for path in instructions_below(store.repository) if not store.layout.role_of(path)] if is_thorough else []
    )
    for paths in filter(None, (homes, *([path] for path in nested[:_MOST_NESTED]))):
        yield from _entries_of(store, [*filter(store.current.is_file, paths)])


@retry_on_cache_error
def _entries_of(store: Store, paths: Sequence[str]) -> list[Belief]:
    """Of files that share a lineage."""
    documents = [(path, store.read(path, store.layout.reader_of(path))) for path in paths]
    if not documents:
        return []
    with store.source(path=paths[0]).open_lineage() as lineage:
        return [belief for path, document in documents for belief in lineage.beliefs(path, document)]
