"""Two live memory entries that give one label two values, or have the same words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sized
from functools import lru_cache
from itertools import product

from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.clashes import Filed, Kind, clash_between, clashes, filed
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import shorten

_PRICE = "## Facts\n- 2026-03-01 Price: $9 (source: the shop)\n"
_KEY = "## Facts\n- 2026-03-01 The API key lives in Vault\n"
_clashes = lru_cache(maxsize=1)(clashes)  # both rules ask the same


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _PRICE,
        _PRICE.replace("\n", "\n- 2026-03-02 Price: $12 (source: the shop)\n", 1),
        "## Facts\n- 2026-03-02 Price: $12 (source: the shop)\n",
    ),
    Trait.QUOTES_ITS_LINE,
)
def conflicting_entry(change: Change) -> Iterator[Finding]:
    """Two facts or lines of state give one label two values.

    A later run believes whichever it reads first. The rule tells a commit only of the pairs that it introduces.
    Headings are context: one label under "Staging" and under "Live" is two things, and under "State" and "Facts" one.
    Readings in a log are a series, and a label with three or more values in words is a list.

    The rule says only what is sure. For a conflict in other words, `add`, `check` and the brief show an entry's nearest
    neighbours, and leave the judging to their reader.
    """
    for file, entry, others in _introduced(change, "conflict"):
        (path, other, _), why = others[0]
        mend = (
            "`gitmemory forget ID` drops the one that is out of date, and `gitmemory retract ID REASON` one that was "
            "never true; if both hold, say what tells them apart."
        )
        message = f"this contradicts {path}:{other.line}{_more(others)} ({why}): {_quoted(other)}"
        yield file.finding(entry, message, mend, related=_places(others))


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        _KEY,
        _KEY.replace("\n", "\n- 2026-03-02 API key lives in **Vault**\n", 1),
        _KEY.replace("\n", "\n- 2026-03-02 The signing key lives in Vault\n", 1),
    ),
    Trait.QUOTES_ITS_LINE,
)
def duplicate_entry(change: Change) -> Iterator[Finding]:
    """Two live entries have the same words.

    A copy uses up the cap, and stays behind when the other is corrected. The rule looks across all memory files, and
    tells a commit only of the pairs that it introduces. A copy has the same words and figures in the same order. It
    may differ in its date, sources, case and punctuation, and in "the", "a" and "is". In a log, the same event on two
    days is no copy. Nor is a short line under two headings, or any line under three.
    """
    for file, entry, others in _introduced(change, "duplicate"):
        (path, other, _), _ = others[0]
        mend = "`gitmemory forget ID` drops one; `gitmemory reconfirm ID HOW` records that the other still holds."
        message = f"this repeats {path}:{other.line}{_more(others)}: {_quoted(other)}"
        yield file.finding(entry, message, mend, related=_places(others))


def _introduced(change: Change, kind: Kind) -> Iterator[tuple[FileChange, Entry, list[tuple[Filed, str]]]]:
    """Yield each new entry, with the others that it clashes with and why. A pair is reported at its newer entry."""
    new = _new_entries(change)
    if not new:
        return
    files = {file.path: file for file in change.of(MEMORY)}
    entries = tuple(filed({**change.memory(), **{path: file.now for path, file in files.items()}}))

    def is_new(one: Filed) -> bool:
        return (one.path, one.entry) in new

    def earlier_versions(one: Filed) -> list[Filed]:
        if not is_new(one):
            return [one]
        file = files[one.path]
        if file.copies(one.entry):
            return []
        return [one._replace(entry=old) for old in file.ancestors(one.entry)]

    asked = tuple(number for number, one in enumerate(entries) if is_new(one))
    reported: dict[Filed, list[tuple[Filed, str]]] = defaultdict(list)
    for pair, clash in _clashes(entries, asked).items():
        if clash.kind != kind:
            continue
        earlier = (clash_between(*olds) for olds in product(*map(earlier_versions, pair)))
        if any(old and old.kind == kind for old in earlier):
            continue
        if all(is_new(one) and files[one.path].is_restored(one.entry) for one in pair):
            continue
        other, newer = sorted(pair, key=lambda one: (is_new(one), one.entry.marks.moment))
        reported[newer].append((other, clash.why))
    for newer, others in reported.items():
        yield files[newer.path], newer.entry, others


def _new_entries(change: Change) -> set[tuple[str, Entry]]:
    """Return each new text, and each further copy of an old one. An entry that only moved is not new.

    The versions that a merge keeps side by side are left out. They are marked, and have an alert of their own.
    """
    files = [file for file in change.files if file.role is MEMORY]
    old_copies: Counter[str] = Counter()
    for file in files:
        in_any_parent: Counter[str] = Counter()
        for before in file.befores:
            in_any_parent |= Counter(entry.text for entry in before.entries)
        old_copies += in_any_parent
    has_past = bool(old_copies)
    placed = {(file.path, entry) for file in files for entry in file.placed}
    now = [(file.path, entry) for file in files for entry in file.now.entries]
    new = set()
    for path, entry in sorted(now, key=placed.__contains__):  # of two copies, the one that stayed put is the old one
        old_copies[entry.text] -= 1
        if old_copies[entry.text] < 0 and not (has_past and entry.marks.is_in_conflict):
            new.add((path, entry))
    return new


def _more(others: Sized) -> str:
    return f" and {len(others) - 1} more" if len(others) > 1 else ""


def _places(others: list[tuple[Filed, str]]) -> tuple[Place, ...]:
    return tuple(Place(other.path, other.entry.line) for other, _ in others)


def _quoted(entry: Entry) -> str:
    return f'"{shorten(entry.labelled_text, 160)}"'
