"""How each live entry stands: what supports it, and what speaks against it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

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
from gitmemory.core.rules.support import Break, assess
from gitmemory.core.store.cited import CitedIn
from gitmemory.core.store.store import Store
from gitmemory.core.store.undone import undone_lines
from gitmemory.core.text.sources.references import ReferenceKind

_MOST_LISTED = 3  # of the entries that one clashes with; `related` has them all
_CLASHES = {"conflict": ("conflicting-entry", "it conflicts with"), "duplicate": ("duplicate-entry", "it repeats")}


class Appraisal(NamedTuple):
    support: str
    findings: tuple[Finding, ...]

    @property
    def concerns(self) -> tuple[Concern, ...]:
        return tuple(Concern(finding.rule, finding.message, finding.related) for finding in self.findings)


def appraised(store: Store, snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[Place, Appraisal]:
    """Return an Appraisal of each entry of these files. One of the memory is compared with all the memory's files."""
    concerns = _concerns_in_memory(store, snapshot, documents)
    cited = CitedIn(store, snapshot)
    found = {}
    for path, document in documents.items():
        for entry in document.entries:
            place = Place(path, entry.line)
            support, breaks = assess(entry, path, cited)
            findings = [_broken(place, broken) for broken in breaks] + concerns.get(place, [])
            wanted = [finding for finding in findings if RULES[finding.rule].level_in(store.policy) != "off"]
            found[place] = Appraisal(str(support), tuple(dict.fromkeys(wanted)))
    return found


def _broken(place: Place, broken: Break) -> Finding:
    """Its excerpt is the name of a check that is not there."""
    check = broken.reference.name if broken.reference.kind is ReferenceKind.CHECK else ""
    return warning_at(place, broken_source.name, broken.message, excerpt=check)


def _concerns_in_memory(store: Store, snapshot: Snapshot, paths: Iterable[str]) -> dict[Place, list[Finding]]:
    """Return what speaks against each entry of the memory, or nothing if none of these files is part of it."""
    layout = store.layout_of(snapshot)
    if not any(layout.role_of(path) is MEMORY for path in paths):
        return {}
    entries = filed({path: store.read(path, MEMORY, snapshot) for path in layout.paths(MEMORY)})
    by_place = defaultdict(list)
    for finding in (*_clashing(entries), *_retracted(entries, undone_lines(snapshot)), *_planted(entries)):
        by_place[finding.place].append(finding)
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
