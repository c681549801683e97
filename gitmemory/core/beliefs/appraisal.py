"""How each live entry stands: what supports it, and what speaks against it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.base.cache import CachedValue, digest
from gitmemory.core.base.model import Concern, Finding, Place, warning_at
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.clashes import Filed, clashes, filed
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

Placed = tuple[str, Entry]

_MOST_TOLD = 3  # of the entries that one clashes with; `related` has them all
_CLASHES = {"conflict": ("conflicting-entry", "it conflicts with"), "duplicate": ("duplicate-entry", "it repeats")}


class Appraisal(NamedTuple):
    support: str
    findings: tuple[Finding, ...]

    @property
    def concerns(self) -> tuple[Concern, ...]:
        return tuple(Concern(finding.rule, finding.message, finding.related) for finding in self.findings)


def appraised(store: Store, snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[Place, Appraisal]:
    """Each entry of these files. One of the memory is held against all of the memory's files."""
    layout, cited, found = store.layout_of(snapshot), CitedIn(store, snapshot), {}
    is_memory = any(layout.role_of(path) is MEMORY for path in documents)
    memory = {path: store.read(path, MEMORY, snapshot) for path in layout.paths(MEMORY) if is_memory}
    beliefs = filed(memory)
    supports, rivals = _from_the_text(store, beliefs, undone_lines(snapshot)) if beliefs else ({}, {})
    for path, document in documents.items():
        for entry in document.entries:
            place, known = Place(path, entry.line), supports.get((path, entry))
            support, breaks = Assessment(Support(known)) if known else assess(entry, path, cited)
            findings = [*(_broken(place, broken) for broken in breaks), *rivals.get(place, ())]
            wanted = (each for each in findings if RULES[each.rule].level_in(store.policy) != "off")
            found[place] = Appraisal(str(support), tuple(dict.fromkeys(wanted)))
    return found


def _broken(place: Place, broken: Break) -> Finding:
    """Its excerpt is the name of a check that is not there."""
    check = broken.reference.name if broken.reference.kind is ReferenceKind.CHECK else ""
    return warning_at(place, broken_source.name, broken.message, excerpt=check)


def _from_the_text(
    store: Store, beliefs: list[Filed], undone: list[str]
) -> tuple[dict[Placed, str], dict[Place, list[Finding]]]:
    """The supports and findings that follow from the memory alone. They are slow to find, and kept until it changes."""

    cache = CachedValue[tuple[int, list[str], list[Finding]]](
        store.repository.cache_dir, "appraisal", classes=(Finding, Place)
    )
    subject, known = digest(ascii((beliefs, undone))), cache.load()
    if not known or known[0] != subject:
        supports = [_own_support(entry, path) for path, entry, _ in beliefs]
        cache.save(
            known := (subject, supports, [*_rivalries(beliefs), *_retracted(beliefs, undone), *_planted(beliefs)])
        )
    rivals = defaultdict(list)
    for finding in known[2]:
        rivals[finding.place].append(finding)
    return {each[:2]: support for each, support in zip(beliefs, known[1], strict=True)}, rivals


class _Unopened:
    """Stands in for the repository, and notes whether it was needed."""

    was_asked = False

    def open(self, reference: Reference, citing: str) -> Opened:
        self.was_asked = True
        return Opened(reference.name)


def _own_support(entry: Entry, path: str) -> str:
    """Empty for an entry that cites something in the repository, which may change while the entry does not."""
    cited = _Unopened()
    support = assess(entry, path, cited).support
    return "" if cited.was_asked else str(support)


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


def _rivalries(entries: list[Filed]) -> Iterator[Finding]:
    others: dict[Place, dict[str, dict[Place, str]]] = defaultdict(lambda: defaultdict(dict))
    for pair, clash in clashes(entries, range(len(entries))).items():
        one, other = (Place(path, entry.line) for path, entry, _ in pair)
        others[one][clash.kind][other] = others[other][clash.kind][one] = clash.why
    return (finding for place, by_kind in others.items() for finding in _told(place, by_kind))


def _told(place: Place, by_kind: Mapping[str, Mapping[Place, str]]) -> Iterator[Finding]:
    for kind, others in by_kind.items():
        rule, verb = _CLASHES[kind]
        places = [f"{each.path}:{each.line}{f' ({why})' * (kind == 'conflict')}" for each, why in others.items()]
        more = f" and {len(places) - _MOST_TOLD} more" if places[_MOST_TOLD:] else ""
        yield warning_at(place, rule, f"{verb} {', '.join(places[:_MOST_TOLD])}{more}", tuple(others))
