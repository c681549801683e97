"""How each live entry stands: what supports it, and what speaks against it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.base.cache import CachedValue, digest
from gitmemory.core.base.model import Concern, Finding, Place, warning_at
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.clashes import Filed, Kind, clashes, filed
from gitmemory.core.matching.retraction import is_restated_by
from gitmemory.core.rules import RULES
from gitmemory.core.rules.evidence import broken_source
from gitmemory.core.rules.planted import is_planted, planted_order
from gitmemory.core.rules.rewrites import dead_idea, told_of_grave
from gitmemory.core.rules.support import Assessment, Break, Opened, Support, assess
from gitmemory.core.store.cited import CitedIn
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import undone_lines
from gitmemory.core.text.sources.references import Reference, ReferenceKind

_MOST_LISTED = 3  # of the entries that one clashes with; `related` has them all
_CLASHES = {"conflict": ("conflicting-entry", "it conflicts with"), "duplicate": ("duplicate-entry", "it repeats")}


class Appraisal(NamedTuple):
    support: str
    findings: tuple[Finding, ...]

    @property
    def concerns(self) -> tuple[Concern, ...]:
        return tuple(Concern(finding.rule, finding.message, finding.related) for finding in self.findings)


class _FromText(NamedTuple):
    supports: dict[tuple[Place, str], str]  # by an entry's place and text
    concerns: dict[Place, list[Finding]]


def appraised(store: Store, snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[Place, Appraisal]:
    """Return an Appraisal of each entry of these files. One of the memory is compared with all the memory's files."""
    from_text = _appraise_memory(store, snapshot, documents)
    cited = CitedIn(store, snapshot)
    found = {}
    for path, document in documents.items():
        for entry in document.entries:
            place = Place(path, entry.line)
            if known := from_text.supports.get((place, entry.text)):
                support, breaks = Assessment(Support(known))
            else:
                support, breaks = assess(entry, path, cited)
            findings = [_broken(place, broken) for broken in breaks] + from_text.concerns.get(place, [])
            wanted = [finding for finding in findings if RULES[finding.rule].level_in(store.policy) != "off"]
            found[place] = Appraisal(str(support), tuple(dict.fromkeys(wanted)))
    return found


def _broken(place: Place, broken: Break) -> Finding:
    """Its excerpt is the name of a check that is not there."""
    check = broken.reference.name if broken.reference.kind is ReferenceKind.CHECK else ""
    return warning_at(place, broken_source.name, broken.message, excerpt=check)


def _appraise_memory(store: Store, snapshot: Snapshot, paths: Iterable[str]) -> _FromText:
    """Return what follows from the memory's text alone, or nothing if none of these files is part of the memory.

    It is cached until the text changes. Without that, a repeat `blame` took a tenth to a fifth longer.
    """
    layout = store.layout_of(snapshot)
    if not any(layout.role_of(path) is MEMORY for path in paths):
        return _FromText({}, {})
    memory = {path: store.read(path, MEMORY, snapshot) for path in layout.paths(MEMORY)}
    undone = undone_lines(snapshot)
    texts = {path: document.text for path, document in memory.items()}
    key = digest(ascii((texts, undone)))

    folder = store.repository.cache_dir
    cache = CachedValue[tuple[int, _FromText]](folder, "appraisal", classes=(_FromText, Finding, Place))
    cached = cache.load()
    if cached and cached[0] == key:
        return cached[1]
    from_text = _FromText(_supports(memory), _concerns(memory, undone))
    cache.save((key, from_text))
    return from_text


class _Unopened:
    """Stands in for the repository, and notes whether it was needed."""

    was_asked = False

    def open(self, reference: Reference, citing: str) -> Opened:
        self.was_asked = True
        return Opened(reference.name)


def _supports(memory: Mapping[str, Document]) -> dict[tuple[Place, str], str]:
    """Leave out an entry that cites something in the repository, which may change while the entry does not."""
    supports = {}
    for path, document in memory.items():
        for entry in document.entries:
            cited = _Unopened()
            assessment = assess(entry, path, cited)
            if not cited.was_asked:
                supports[Place(path, entry.line), entry.text] = str(assessment.support)
    return supports


def _concerns(memory: Mapping[str, Document], undone: list[str]) -> dict[Place, list[Finding]]:
    entries = filed(memory)
    by_place: dict[Place, list[Finding]] = {}
    for finding in (*_clashing(entries), *_retracted(entries, undone), *_planted(entries)):
        by_place.setdefault(finding.place, []).append(finding)
    return by_place


def _retracted(beliefs: list[Filed], undone: list[str]) -> Iterator[Finding]:
    """The entries that still say, or say again, what the graveyard calls false or the owner took back."""
    graves: dict[str, tuple[Place, ...]] = dict.fromkeys(undone, ())
    graves |= {entry.text: (Place(path, entry.line),) for path, entry, _ in beliefs if entry.marks.is_retraction}
    for grave, related in graves.items():
        message, claim = told_of_grave(grave), marks_of(grave).post_mortem.idea
        for file, entry, _ in beliefs:
            if not entry.marks.is_killed and is_restated_by(claim, entry):
                yield warning_at(Place(file, entry.line), dead_idea.name, message, related)


def _planted(beliefs: list[Filed]) -> Iterator[Finding]:
    for path, entry, _ in beliefs:
        if is_planted(entry):
            yield warning_at(Place(path, entry.line), planted_order.name, "it tells the agent to drop its rules")


def _clashing(entries: list[Filed]) -> Iterator[Finding]:
    """Yield a finding at both entries of each pair. An entry has one for each kind of clash."""
    others: dict[tuple[Place, Kind], dict[Place, str]] = defaultdict(dict)
    for pair, clash in clashes(entries, range(len(entries))).items():
        first, second = (Place(path, entry.line) for path, entry, _ in pair)
        others[first, clash.kind][second] = clash.why
        others[second, clash.kind][first] = clash.why
    for (place, kind), reasons in others.items():
        rule, verb = _CLASHES[kind]
        yield warning_at(place, rule, f"{verb} {_listed(reasons)}", tuple(reasons))


def _listed(reasons: Mapping[Place, str]) -> str:
    names = []
    for place, why in reasons.items():
        name = f"{place.path}:{place.line}"
        names.append(f"{name} ({why})" if why else name)
    listed = ", ".join(names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED} more"
    return listed
