"""Assess each entry in a file: how well its sources support it, and what reasons there are to doubt it.

Each reason is reported as a Finding. It may be a broken source, a conflict with another entry, a duplicate, a claim
that was retracted, or an instruction that seems to be planted.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.base.cache import CachedValue, hash_text
from gitmemory.core.base.model import Concern, Finding, Place, warning_at
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.conflicts import ConflictKind, EntryInContext, entries_in_context, find_conflicts
from gitmemory.core.matching.retraction import is_restated_by
from gitmemory.core.rules import RULES
from gitmemory.core.rules.claims import unsourced_number
from gitmemory.core.rules.dead_ideas import dead_idea, describe_post_mortem
from gitmemory.core.rules.evidence import broken_source
from gitmemory.core.rules.planted import has_planted_order, planted_order
from gitmemory.core.rules.support import BrokenSource, OpenedSource, Support, assess_support
from gitmemory.core.store.cited import CitedSources
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import read_retractions
from gitmemory.core.text.sources.references import Reference, ReferenceKind

_MAX_PLACES_IN_MESSAGE = 3  # the finding's `related` field has them all
_RULE_AND_MESSAGE_BY_KIND = {
    "conflict": ("conflicting-entry", "this entry conflicts with"),
    "duplicate": ("duplicate-entry", "this entry repeats"),
}


class Appraisal(NamedTuple):
    """How far one entry can be trusted."""

    support: str  # evidenced, named, estimate, none or broken
    findings: tuple[Finding, ...]
    needs_source: bool  # whether it is a memory entry that states a figure, and names no source

    @property
    def concerns(self) -> tuple[Concern, ...]:
        """The findings, in the form that the public API returns."""
        return tuple(Concern(finding.rule, finding.message, finding.related) for finding in self.findings)


class _TextAppraisal(NamedTuple):
    """The results that depend only on the text of the memory files, and so can be cached until it changes."""

    supports: dict[tuple[Place, str], str]  # by an entry's place and text
    findings: dict[Place, list[Finding]]
    unsourced: set[Place]  # the entries with a figure that has no source


def appraise_entries(store: Store, snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[Place, Appraisal]:
    """Return an Appraisal of each entry in these files. A memory entry is compared with those of all memory files."""
    text_appraisal = _appraise_memory_text(store, snapshot, documents)
    cited_files = CitedSources(store, snapshot)
    are_sources_required = RULES[unsourced_number.name].level_in(store.enforced_config) != "off"

    appraisals = {}
    for path, document in documents.items():
        for entry in document.entries:
            place = Place(path, entry.line)
            findings = []
            support = text_appraisal.supports.get((place, entry.text))
            if not support:
                assessment = assess_support(entry, path, cited_files)
                support = str(assessment.support)
                findings += [_broken_source_finding(place, broken) for broken in assessment.broken_sources]
            findings += text_appraisal.findings.get(place, [])

            enabled = [finding for finding in findings if RULES[finding.rule].level_in(store.enforced_config) != "off"]
            without_duplicates = tuple(dict.fromkeys(enabled))
            needs_source = are_sources_required and place in text_appraisal.unsourced
            appraisals[place] = Appraisal(support, without_duplicates, needs_source)
    return appraisals


def _broken_source_finding(place: Place, broken: BrokenSource) -> Finding:
    """Return a finding for a broken citation. If it cites a check that does not exist, the excerpt is that name."""
    check_name = broken.reference.name if broken.reference.kind is ReferenceKind.CHECK else ""
    return warning_at(place, broken_source.name, broken.message, excerpt=check_name)


def _appraise_memory_text(store: Store, snapshot: Snapshot, paths: Iterable[str]) -> _TextAppraisal:
    """Appraise the text of all memory files. Return an empty result if none of `paths` is a memory file.

    The result is cached until the text changes, which makes a repeated `blame` a tenth to a fifth faster.
    """
    layout = store.layout_of(snapshot)
    if not any(layout.role_of(path) is MEMORY for path in paths):
        return _TextAppraisal({}, {}, set())
    memory = {path: store.read(path, MEMORY, snapshot) for path in layout.paths(MEMORY)}
    undone = read_retractions(snapshot)
    texts = {path: document.text for path, document in memory.items()}
    text_hash = hash_text(ascii((texts, undone)))

    cache = CachedValue[tuple[int, _TextAppraisal]](
        store.repository.cache_dir, "appraisal", classes=(_TextAppraisal, Finding, Place)
    )
    cached = cache.load()
    if cached:
        cached_hash, cached_appraisal = cached
        if cached_hash == text_hash:
            return cached_appraisal

    supports = _assess_support_from_text(memory)
    appraisal = _TextAppraisal(supports, _collect_findings(memory, undone), _find_unsourced(memory, supports))
    cache.save((text_hash, appraisal))
    return appraisal


class _CitationDetector:
    """A stand-in for the repository, which only records whether an entry cites anything in it."""

    was_opened = False

    def open(self, reference: Reference, citing: str) -> OpenedSource:
        self.was_opened = True
        return OpenedSource(reference.name)


def _assess_support_from_text(memory: Mapping[str, Document]) -> dict[tuple[Place, str], str]:
    """Return each entry's support. Skip entries that cite something in the repository, since that may change."""
    supports = {}
    for path, document in memory.items():
        for entry in document.entries:
            detector = _CitationDetector()
            assessment = assess_support(entry, path, detector)
            if not detector.was_opened:
                supports[Place(path, entry.line), entry.text] = str(assessment.support)
    return supports


def _find_unsourced(memory: Mapping[str, Document], supports: Mapping[tuple[Place, str], str]) -> set[Place]:
    """Return the places of the entries that name no source, and that the rule on numbers would ask for one."""
    places = set()
    for path, document in memory.items():
        for entry in document.entries:
            place = Place(path, entry.line)
            if supports.get((place, entry.text)) == Support.NONE and entry.marks.unsourced_figures:
                places.add(place)
    return places


def _collect_findings(memory: Mapping[str, Document], undone: list[str]) -> dict[Place, list[Finding]]:
    entries = entries_in_context(memory)
    findings = [
        *_find_conflicts_and_duplicates(entries),
        *_find_retracted_claims(entries, undone),
        *_find_planted_orders(entries),
    ]
    findings_by_place: dict[Place, list[Finding]] = {}
    for finding in findings:
        findings_by_place.setdefault(finding.place, []).append(finding)
    return findings_by_place


def _find_retracted_claims(entries: list[EntryInContext], undone: list[str]) -> Iterator[Finding]:
    """Report the entries that repeat a claim which was retracted as false, or which the owner undid."""
    places_by_retraction: dict[str, tuple[Place, ...]] = dict.fromkeys(undone, ())  # these are in no memory file
    for path, entry, _ in entries:
        if entry.marks.is_retraction:
            places_by_retraction[entry.text] = (Place(path, entry.line),)

    for retraction, related_places in places_by_retraction.items():
        message = describe_post_mortem(retraction)
        claim = marks_of(retraction).post_mortem.idea
        for path, entry, _ in entries:
            if not entry.marks.is_killed and is_restated_by(claim, entry):
                yield warning_at(Place(path, entry.line), dead_idea.name, message, related_places)


def _find_planted_orders(entries: list[EntryInContext]) -> Iterator[Finding]:
    for path, entry, _ in entries:
        if has_planted_order(entry):
            message = "this entry tells the agent to drop its rules"
            yield warning_at(Place(path, entry.line), planted_order.name, message)


def _find_conflicts_and_duplicates(entries: list[EntryInContext]) -> Iterator[Finding]:
    """Report both entries of each pair. An entry gets one finding for all its conflicts, and one for its duplicates."""
    counterparts: dict[tuple[Place, ConflictKind], dict[Place, str]] = defaultdict(dict)
    for (first, second), conflict in find_conflicts(entries, range(len(entries))).items():
        first_place = Place(first.path, first.entry.line)
        second_place = Place(second.path, second.entry.line)
        counterparts[first_place, conflict.kind][second_place] = conflict.why
        counterparts[second_place, conflict.kind][first_place] = conflict.why

    for (place, kind), details_by_place in counterparts.items():
        rule, message_start = _RULE_AND_MESSAGE_BY_KIND[kind]
        message = f"{message_start} {_format_places(details_by_place)}"
        yield warning_at(place, rule, message, tuple(details_by_place))


def _format_places(details_by_place: Mapping[Place, str]) -> str:
    """Return a list such as `MEMORY.md:4 ("$9" against "$12"), MEMORY.md:7`, cut short if it is long."""
    items = []
    for place, detail in details_by_place.items():
        location = f"{place.path}:{place.line}"
        items.append(f"{location} ({detail})" if detail else location)

    text = ", ".join(items[:_MAX_PLACES_IN_MESSAGE])
    if len(items) > _MAX_PLACES_IN_MESSAGE:
        text += f" and {len(items) - _MAX_PLACES_IN_MESSAGE} more"
    return text
