"""Two live memory entries that contradict or repeat each other."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sized
from functools import lru_cache, reduce
from itertools import product
from operator import or_

from gitmemory.base.model import Finding, Place
from gitmemory.formats.memory import MEMORY
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.matching.clashes import Clash, Kind, clashes
from gitmemory.rules.change import Change, FileChange
from gitmemory.rules.rule import Sample, Trait, rule
from gitmemory.text.secrets.quick import redact
from gitmemory.text.words import shorten

Placed = tuple[str, Entry]

_PRICE = "## Facts\n- 2026-03-01 The price is $9 (source: the shop)\n"
_KEY = "## Facts\n- 2026-03-01 The API key lives in Vault\n"
_clashes = lru_cache(maxsize=4)(clashes)  # both rules ask the same


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _PRICE,
        _PRICE.replace("\n", "\n- 2026-03-02 The price is $12 (source: the shop)\n", 1),
        "## Facts\n- 2026-03-02 The price is $12 (source: the shop)\n",
    ),
    Trait.QUOTES_ITS_LINE,
)
def conflicting_entry(change: Change) -> Iterator[Finding]:
    """Two live entries give two values for one thing, say opposites of it, or call it both done and pending.

    A later run believes whichever it reads first. The rule compares clauses, across all memory files, and tells a
    commit only of the pairs that it introduces. Post-mortems, conditions and what is said of the past are left out.
    A word such as "pending" at either end of a list holds for each of its items.

    Dated readings in a log are a series, and so is a task that was pending one day and done on a later one. But a log
    can contradict itself on what lasts, such as a price, a port or a host, until it has given three values for that.

    The two clauses must name the thing in the same words, so the rule misses most conflicts that take a synonym, a sum
    or some thought to see. It knows English best, and the commonest words of Chinese, French, German and Spanish. It
    reads the first 3,000 characters of an entry.
    """
    for file, entry, others in _introduced(change, "conflict"):
        (path, other), why = others[0]
        mend = (
            "update or drop the one that is out of date (`gitmemory add --key KEY` replaces a labelled value); if one "
            "was never true, `gitmemory retract ID REASON`; if both hold, say what tells them apart."
        )
        message = f"this contradicts {path}:{other.line}{_more(others)} ({why}): {_quoted(other)}"
        yield file.finding(entry, message, mend, related=_places(others))


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _KEY,
        _KEY.replace("\n", "\n- 2026-03-02 The API key is kept in Vault\n", 1),
        _KEY.replace("\n", "\n- 2026-03-02 The signing key is kept in Vault\n", 1),
    ),
    Trait.QUOTES_ITS_LINE,
)
def duplicate_entry(change: Change) -> Iterator[Finding]:
    """Two live entries say the same.

    A copy uses up the cap, and stays behind when the other is corrected. The rule looks across all memory files, and
    tells a commit only of the pairs that it introduces. In a log, the same event or reading on two days is no copy.

    It compares words, the rare ones above all, so it misses a true paraphrase. In one list the two must be nearly the
    same, since its entries often follow a pattern. An entry is paired with its eight nearest copies at most.
    """
    for file, entry, others in _introduced(change, "duplicate"):
        (path, other), _ = others[0]
        mend = "keep one, with whatever the other adds; `gitmemory reconfirm ID HOW` records that it still holds."
        message = f"this repeats {path}:{other.line}{_more(others)}: {_quoted(other)}"
        yield file.finding(entry, message, mend, related=_places(others))


def _introduced(change: Change, kind: Kind) -> Iterator[tuple[FileChange, Entry, list[tuple[Placed, str]]]]:
    """Each new entry, with the others that it clashes with and why. A pair is told once, at its newer entry."""
    files = {file.path: file for file in change.of(MEMORY)}
    new = _new_entries(change)
    if not new:
        return
    now = {**change.memory(), **{path: file.now for path, file in files.items()}}
    found = _clashes(_entries(now), frozenset(entry for _, entry in new))

    def forebears(placed: Placed) -> list[Entry]:
        same = new.get(placed, [placed[1]])
        return files[placed[0]].ancestors(placed[1]) if same is None else same

    def is_restored(placed: Placed) -> bool:
        return placed in new and files[placed[0]].is_restored(placed[1])

    earlier = {
        each: [*product(forebears(each.first), forebears(each.second))]
        for each in found
        if each.kind == kind and (each.first in new or each.second in new)
    }
    known = _known_pairs(change, now, frozenset(old for pairs in earlier.values() for old, _ in pairs))
    told: dict[Placed, list[tuple[Placed, str]]] = defaultdict(list)
    for clash, pairs in earlier.items():
        was_there = any((kind, _texts(*pair)) in known for pair in pairs)
        if not was_there and not (is_restored(clash.first) and is_restored(clash.second)):
            other, newer = sorted((clash.first, clash.second), key=lambda at: (at in new, at[1].marks.moment))
            told[newer].append((other, clash.why))
    for (path, entry), others in told.items():
        yield files[path], entry, others


def _new_entries(change: Change) -> dict[Placed, list[Entry] | None]:
    """An entry that only moved comes with its old self; one more copy, with nothing; and a new text, with None.

    The versions that a merge keeps side by side are left out. They are marked, and have an alert of their own.
    """
    files = [file for file in change.files if file.role is MEMORY]
    olds = {entry.text: entry for file in files for before in file.befores for entry in before.entries}
    left: Counter[str] = Counter()
    for file in files:
        left += reduce(
            or_, (Counter(entry.text for entry in document.entries) for document in file.befores), Counter[str]()
        )
    placed = {(file.path, entry) for file in files for entry in file.placed}
    new: dict[Placed, list[Entry] | None] = {}
    for each in sorted(_entries({file.path: file.now for file in files}), key=placed.__contains__):
        text = each[1].text
        left[text] -= 1
        if left[text] >= 0 and each in placed:
            new[each] = [olds[text]]
        elif left[text] < 0 and not (olds and each[1].marks.is_in_conflict):
            new[each] = [] if text in olds else None
    return new


def _known_pairs(change: Change, now: Mapping[str, Document], olds: frozenset[Entry]) -> set[tuple[Kind, Hashable]]:
    """The pairs that these entries were in before the change."""
    files = [file for file in change.files if file.role is MEMORY] if olds else []
    found: list[Clash] = []
    for parents in zip(*(file.parents for file in files), strict=True):
        before = {file.path: parent or Document("") for file, parent in zip(files, parents, strict=True)}
        found += _clashes(_entries({**now, **before}), olds)
    return {(clash.kind, _texts(clash.first[1], clash.second[1])) for clash in found}


def _entries(documents: Mapping[str, Document]) -> tuple[Placed, ...]:
    return tuple((path, entry) for path, document in documents.items() for entry in document.entries)


def _texts(one: Entry, other: Entry) -> Hashable:
    return frozenset((one.text, other.text))


def _more(others: Sized) -> str:
    return f" and {len(others) - 1} more" if len(others) > 1 else ""


def _places(others: list[tuple[Placed, str]]) -> tuple[Place, ...]:
    return tuple(Place(path, entry.line) for (path, entry), _ in others)


def _quoted(entry: Entry) -> str:
    return f'"{shorten(redact(entry.text), 160)}"'
