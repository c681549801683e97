"""List the doubts about a memory: the entries that may no longer be true and need another look, most serious first.

A belief is a memory entry, followed through all its rewrites under one id. A charter is a file of standing instructions
for the agent, such as AGENTS.md. Charters are checked only for references to code that is gone.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gitmemory.agent.memory.causes.retracted import find_resting_on_retracted
from gitmemory.agent.memory.lookup.consequences import Advisor
from gitmemory.agent.memory.verify.code_references import Statement, find_outdated_references
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Place, warning_at
from gitmemory.core.beliefs.importance import RankedBelief, rank_beliefs
from gitmemory.core.beliefs.live import LiveBelief
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.history.lineage import Belief
from gitmemory.core.matching.retraction import quotable_claim
from gitmemory.core.store.discovery import find_nested_instruction_files
from gitmemory.core.store.index import find_index_problems
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import shorten

RESTS_ON_RETRACTED = "rests-on-retracted"

_MAX_RELATED_IDS = 3
_MAX_CLAIM_CHARS = 100
_MAX_NESTED_CHARTERS = 20  # each has a history of its own, which takes time to read
_REASONS_BY_SEVERITY = (
    "failed-check",
    "planted-order",
    "dead-idea",
    RESTS_ON_RETRACTED,
    "broken-source",
    "conflicting-entry",
    "expired",
    "missing-name",
    "missing-path",
    "unknown-check",
    "broken-index",
    "duplicate-entry",
    "stale",
)


@dataclass(frozen=True)
class Doubt:
    """An entry that needs another look. `related` has the places of the other entries that the message is about.

    `reason` is failed-check, planted-order, dead-idea, rests-on-retracted, broken-source, conflicting-entry, expired,
    missing-name, missing-path, unknown-check, broken-index, duplicate-entry or stale. `id` is empty if the doubt is
    about a whole file, such as a topic file that no index links to. `help` says what to do about rests-on-retracted,
    whose `entry_kind` is memory entry, task, ledger row, directive or note.
    """

    id: str
    path: str
    line: int
    text: str
    reason: str
    message: str
    related: tuple[Place, ...] = ()
    help: str = ""
    entry_kind: str = ""


def find_doubts(
    store: Store,
    beliefs: Sequence[LiveBelief],
    failures: Mapping[str, str],
    read_errors: list[str],
    include_nested_charters: bool = False,
) -> list[Doubt]:
    """Return all doubts about these beliefs and about the charters, most serious first.

    `failures` maps each of the owner's checks that was just run to the reason why it failed, or to "" if it passed.
    A failure to read the code that an entry mentions is added to `read_errors` instead of being raised.
    """
    beliefs_by_place = {_place_of(belief): belief for belief in beliefs}
    charter_entries = {Place(entry.path, entry.line): entry for entry in _read_charters(store, include_nested_charters)}

    statements = [Statement(place, entry.text, entry.since.commit) for place, entry in charter_entries.items()]
    for place, belief in beliefs_by_place.items():
        if not belief.entry.marks.is_killed:
            statements.append(Statement(place, belief.entry.labelled_text, belief.commit))

    findings: list[Finding] = []
    for belief in beliefs:
        findings += _check_belief(store, belief, failures)
    findings += find_outdated_references(store, statements, read_errors)
    findings += find_index_problems(store.current_snapshot, store.layout)
    findings += _find_stale(store, beliefs, failures)

    doubts = [_as_doubt(finding, beliefs_by_place, charter_entries) for finding in findings]
    doubts += _doubt_consequences(store)
    return sorted(doubts, key=lambda doubt: _sort_key(doubt, beliefs_by_place.get(Place(doubt.path, doubt.line))))


def describe_read_errors(read_errors: Sequence[str]) -> str:
    """Return the sentence that says what `find_doubts` could not read, or "" if it read everything."""
    if not read_errors:
        return ""
    other_errors = f" (and {len(read_errors) - 1:,} more)" if len(read_errors) > 1 else ""
    return f"Some entries were not compared with the code that they mention: {read_errors[0]}{other_errors}."


def without_repeated_doubts(all_doubts: Sequence[Doubt]) -> list[Doubt]:
    """Leave out the doubts that only repeat another one.

    A deleted file is both a broken source and a missing path, and two conflicting entries each name the other.
    """
    # "a.py does not exist: 1a2b3c4d deleted it" says more than the broken source's "a.py does not exist".
    missing_paths = {
        (doubt.path, doubt.line, doubt.message.partition(":")[0])
        for doubt in all_doubts
        if doubt.reason == "missing-path"
    }

    unique = []
    reported_pairs: set[tuple[Place, Place]] = set()
    for doubt in all_doubts:
        if doubt.reason == "broken-source" and (doubt.path, doubt.line, doubt.message) in missing_paths:
            continue
        place = Place(doubt.path, doubt.line)
        if doubt.related and all((related, place) in reported_pairs for related in doubt.related):
            continue

        unique.append(doubt)
        reported_pairs.update((place, related) for related in doubt.related)
    return unique


def group_by_false_belief(doubts: Sequence[Doubt]) -> list[list[Doubt]]:
    """Return the rests-on-retracted doubts, in one list for each retracted belief."""
    groups: dict[str, list[Doubt]] = {}
    for doubt in doubts:
        if doubt.reason == RESTS_ON_RETRACTED:
            groups.setdefault(doubt.message, []).append(doubt)  # the message names only the belief
    return list(groups.values())


def _place_of(belief: LiveBelief) -> Place:
    return Place(belief.path, belief.entry.line)


def _sort_key(doubt: Doubt, belief: LiveBelief | None) -> tuple[int, bool]:
    """Sort by severity. Within one reason, log entries go last, because they only claim what was true on their day."""
    is_log_entry = belief is not None and belief.recency.is_in_log
    return _REASONS_BY_SEVERITY.index(doubt.reason), is_log_entry and doubt.reason != "stale"


def _as_doubt(finding: Finding, beliefs: Mapping[Place, LiveBelief], charter_entries: Mapping[Place, Belief]) -> Doubt:
    entry_id = ""
    text = ""
    if belief := beliefs.get(finding.place):
        entry_id = belief.id
        text = belief.entry.labelled_text
    elif charter_entry := charter_entries.get(finding.place):
        entry_id = charter_entry.id
        text = charter_entry.text

    # Give the other entries' ids too, since one of those may be the entry that has to go.
    message = finding.message
    related_ids = [beliefs[place].id for place in finding.related[:_MAX_RELATED_IDS] if place in beliefs]
    if related_ids:
        message += f" [{', '.join(related_ids)}]"
    return Doubt(entry_id, finding.path, finding.line, text, finding.rule, message, finding.related)


def _doubt_consequences(store: Store) -> Iterator[Doubt]:
    """Yield a doubt for each live entry, of any file, that rests on a retracted belief."""
    advisor = Advisor(store)
    for resting in find_resting_on_retracted(store):
        entry = resting.entry
        claim = shorten(quotable_claim(resting.retracted_text), _MAX_CLAIM_CHARS)
        message = f'it rests on {resting.retracted_id}, which was retracted: "{claim}"'
        yield Doubt(
            entry.id,
            entry.path,
            entry.line,
            entry.text,
            RESTS_ON_RETRACTED,
            message,
            help=advisor.advise(entry),
            entry_kind=advisor.kind_of(entry),
        )


def _check_belief(store: Store, belief: LiveBelief, failures: Mapping[str, str]) -> Iterator[Finding]:
    """Yield a belief's failed checks, its expiry, and the findings that the rules have about it."""
    place = _place_of(belief)
    marks = belief.entry.marks
    for check in marks.checks:
        if check not in store.committed_config.checks:
            yield warning_at(place, "unknown-check", f'no check "{check}" is in the committed config')
        elif failures.get(check):
            yield warning_at(place, "failed-check", f"its check {check} failed ({failures[check]})")

    if not marks.is_killed:
        for last_day in marks.expiry_days:
            if last_day < store.today:
                yield warning_at(place, "expired", f"it was valid only until {last_day}")

    for finding in belief.findings:
        # The rules call an unknown check a broken source, but it has already been reported above.
        if finding.excerpt not in marks.checks:
            yield finding


def _find_stale(store: Store, beliefs: Sequence[LiveBelief], failures: Mapping[str, str]) -> list[Finding]:
    """Return a warning for each belief that has not been confirmed for too long, the likeliest to be wrong first."""

    def days_unconfirmed(belief: LiveBelief) -> int:
        return (store.today - belief.confirmed).days

    def is_stale(belief: LiveBelief) -> bool:
        marks = belief.entry.marks
        if marks.kind in ("log", "decision", "killed"):
            return False  # these record past events, which stay true
        was_just_checked = any(check in failures for check in marks.checks)
        return not was_just_checked and days_unconfirmed(belief) > store.enforced_config.stale_days

    def urgency(rating: RankedBelief) -> tuple[list[bool], int]:
        return list(_risk_factors(rating).values()), days_unconfirmed(rating.belief)

    if not any(is_stale(belief) for belief in beliefs):
        return []  # skip the rating, which is slow

    stale_ratings = [rating for rating in rank_beliefs(beliefs) if is_stale(rating.belief)]
    findings = []
    for rating in sorted(stale_ratings, key=urgency, reverse=True):
        message = f"unconfirmed for {days_unconfirmed(rating.belief)} days"
        risks = [description for description, applies in _risk_factors(rating).items() if applies]
        if risks:
            message += f", and {risks[0]}"
        later_entries = tuple(_place_of(later) for later in rating.corrections)
        findings.append(warning_at(_place_of(rating.belief), "stale", message, later_entries))
    return findings


def _risk_factors(rating: RankedBelief) -> dict[str, bool]:
    """Return the signs that an old belief has become wrong, strongest first, and whether each applies to this one."""
    marks = rating.belief.entry.marks
    return {
        "a later entry is similar to it": bool(rating.corrections),
        "it describes the current state": marks.broad_kind == "state",
        "it contains a figure": bool(marks.figures),
    }


def _read_charters(store: Store, include_nested: bool) -> list[Belief]:
    """Return the entries of the memory's own charters and, optionally, of files like AGENTS.md in subfolders."""
    entries = _read_beliefs(store, store.layout.paths(CHARTER))
    if include_nested:
        nested_paths = [
            path for path in find_nested_instruction_files(store.repository) if not store.layout.role_of(path)
        ]
        for path in nested_paths[:_MAX_NESTED_CHARTERS]:
            entries += _read_beliefs(store, [path])
    return entries


@retry_on_cache_error
def _read_beliefs(store: Store, paths: Sequence[str]) -> list[Belief]:
    """Return the beliefs in those of these files that exist. The files must all be tracked in the same lineage."""
    paths = [path for path in paths if store.current_snapshot.is_file(path)]
    if not paths:
        return []

    documents = [store.read(path, store.layout.role_for_parsing(path)) for path in paths]
    beliefs = []
    with store.lineage_source(path=paths[0]).open_lineage() as lineage:
        for path, document in zip(paths, documents, strict=True):
            beliefs += lineage.beliefs(path, document)
    return beliefs
