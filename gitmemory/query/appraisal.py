"""How each live entry stands: what supports it, and what speaks against it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.cache import CachedValue, digest
from gitmemory.core.model import Concern, Place
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.matching.clashes import clashes
from gitmemory.matching.retraction import restates
from gitmemory.repo.snapshots import Snapshot
from gitmemory.roles.memory import MEMORY
from gitmemory.rules import RULES
from gitmemory.rules.evidence import broken_source
from gitmemory.rules.rewrites import dead_idea, told_of_grave
from gitmemory.rules.support import Assessment, Opened, Support, assess
from gitmemory.store.cited import CitedIn
from gitmemory.store.store import Store
from gitmemory.text.references import Reference
from gitmemory.text.secrets import redact

Placed = tuple[str, Entry]

_MOST_TOLD = 3  # of the entries that one clashes with; `related` has them all
_CLASHES = {"conflict": ("conflicting-entry", "it conflicts with"), "duplicate": ("duplicate-entry", "it repeats")}


class Appraisal(NamedTuple):
    support: str
    concerns: tuple[Concern, ...]


def appraised(store: Store, snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[Place, Appraisal]:
    """Each entry of these files. One of the memory is held against all of the memory's files."""
    layout, cited, found = store.layout_of(snapshot), CitedIn(store, snapshot), {}
    is_memory = any(layout.role_of(path) is MEMORY for path in documents)
    memory = {path: store.read(path, MEMORY, snapshot) for path in layout.paths(MEMORY) if is_memory}
    beliefs = [(path, entry) for path, document in memory.items() for entry in document.entries]
    supports, rivals = _from_the_text(store, beliefs) if beliefs else ({}, {})
    for path, document in documents.items():
        for entry in document.entries:
            place, known = Place(path, entry.line), supports.get((path, entry))
            support, breaks = Assessment(Support(known)) if known else assess(entry, path, cited)
            concerns = [*(Concern(broken_source.name, redact(each.message)) for each in breaks), *rivals.get(place, ())]
            wanted = (each for each in concerns if RULES[each.rule].level_in(store.policy) != "off")
            found[place] = Appraisal(str(support), tuple(dict.fromkeys(wanted)))
    return found


def _from_the_text(store: Store, beliefs: list[Placed]) -> tuple[dict[Placed, str], dict[Place, list[Concern]]]:
    """The supports and concerns that follow from the memory alone. They are slow to find, and kept until it changes."""

    cache = CachedValue[tuple[int, list[str], list[tuple[Place, Concern]]]](
        store.repository.cache_dir, "appraisal", classes=(Concern, Place)
    )
    subject, known = digest(ascii(beliefs)), cache.load()
    if not known or known[0] != subject:
        supports = [_own_support(entry, path) for path, entry in beliefs]
        cache.save(known := (subject, supports, [*_rivalries(beliefs), *_retracted(beliefs)]))
    rivals = defaultdict(list)
    for place, concern in known[2]:
        rivals[place].append(concern)
    return dict(zip(beliefs, known[1], strict=True)), rivals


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


def _retracted(beliefs: list[Placed]) -> Iterator[tuple[Place, Concern]]:
    """The entries that still say, or say again, what the graveyard calls false."""
    for path, grave in (each for each in beliefs if each[1].marks.is_retraction):
        concern = Concern(dead_idea.name, told_of_grave(grave.text), (Place(path, grave.line),))
        for file, entry in beliefs:
            if not entry.marks.is_killed and restates(grave.marks.post_mortem.idea, entry.text):
                yield Place(file, entry.line), concern


def _rivalries(entries: list[Placed]) -> Iterator[tuple[Place, Concern]]:
    others: dict[Place, dict[str, dict[Place, str]]] = defaultdict(lambda: defaultdict(dict))
    for clash in clashes(entries):
        one, other = (Place(path, entry.line) for path, entry in (clash.first, clash.second))
        others[one][clash.kind][other] = others[other][clash.kind][one] = clash.why
    return ((place, concern) for place, by_kind in others.items() for concern in _told(by_kind))


def _told(by_kind: Mapping[str, Mapping[Place, str]]) -> Iterator[Concern]:
    for kind, others in by_kind.items():
        rule, verb = _CLASHES[kind]
        places = [f"{each.path}:{each.line}{f' ({why})' * (kind == 'conflict')}" for each, why in others.items()]
        more = f" and {len(places) - _MOST_TOLD} more" if places[_MOST_TOLD:] else ""
        yield Concern(rule, redact(f"{verb} {', '.join(places[:_MOST_TOLD])}{more}"), tuple(others))
