"""Rules on pairs of memory entries that contradict each other or say the same thing.

An *entry* is one list item, table row or paragraph. In "Price: $9", the *label* is "Price" and the value is "$9".
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gitmemory.core.base.model import Finding, Place
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.conflicts import (
    ConflictKind,
    EntryInContext,
    conflict_between,
    entries_in_context,
    find_conflicts,
)
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text.words import shorten

_SAMPLE_OLD_PRICE = "- 2026-03-01 Price: $9 (source: the shop)\n"
_SAMPLE_NEW_PRICE = "- 2026-03-02 Price: $12 (source: the shop)\n"
_SAMPLE_FACT = "- 2026-03-01 The API key lives in Vault\n"

_MAX_QUOTE_CHARS = 160

_find_pairs_cached = lru_cache(maxsize=1)(find_conflicts)  # both rules make the same call


class _Counterpart(NamedTuple):
    """An entry that a new entry contradicts or repeats."""

    path: str
    entry: Entry
    reason: str


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before=f"## Facts\n{_SAMPLE_OLD_PRICE}",
        failing=f"## Facts\n{_SAMPLE_NEW_PRICE}{_SAMPLE_OLD_PRICE}",
        passing=f"## Facts\n{_SAMPLE_NEW_PRICE}",
    ),
    Trait.QUOTES_ITS_LINE,
)
def conflicting_entry(change: Change) -> Iterator[Finding]:
    """Two entries give different values for the same thing, as "Price: $9" and "Price: $12" do.

    The agent will believe whichever one it reads first. The rule looks at facts and at the current state, and reports
    only the pairs that a change introduces. Headings matter: the same label under "Staging" and under "Live" names two
    things, but under "State" and under "Facts" it names one. Values in a log do not conflict, since they are a series
    over time. A label with three or more values in words is taken for a list.

    The rule reports only what is certain. To help you spot a conflict that is worded differently, `add`, `check` and
    the brief show the entries that are most similar to a new one.
    """
    fix = (
        "`gitmemory forget ID` removes an entry that is out of date, and `gitmemory retract ID REASON` one that was "
        "never true. If both entries are true, say how they differ."
    )
    for file, entry, counterparts in _find_new_pairs(change, "conflict"):
        first = counterparts[0]
        message = f"this contradicts {_describe_places(counterparts)} ({first.reason}): {_quote(first.entry)}"
        yield file.finding(entry, message, fix, related=_places_of(counterparts))


@rule(
    "warning",
    Sample(
        "MEMORY.md",
        before=f"## Facts\n{_SAMPLE_FACT}",
        failing=f"## Facts\n- 2026-03-02 API key lives in **Vault**\n{_SAMPLE_FACT}",
        passing=f"## Facts\n- 2026-03-02 The signing key lives in Vault\n{_SAMPLE_FACT}",
    ),
    Trait.QUOTES_ITS_LINE,
)
def duplicate_entry(change: Change) -> Iterator[Finding]:
    """Two entries in the memory have the same words.

    A duplicate takes up room, and stays wrong when the other entry is corrected. The rule looks across all memory
    files, and reports only the pairs that a change introduces. A duplicate has the same words and numbers in the same
    order. It may differ in its date, sources, case and punctuation, and in the words "the", "a" and "is".

    These are not duplicates: the same event on two days of a log, a short line under two headings, an item in two lists
    that have different labels, and any line that appears under three headings.
    """
    fix = (
        "remove one copy with `gitmemory forget ID`; `gitmemory reconfirm ID HOW` records that the other is still true."
    )
    for file, entry, counterparts in _find_new_pairs(change, "duplicate"):
        message = f"this repeats {_describe_places(counterparts)}: {_quote(counterparts[0].entry)}"
        yield file.finding(entry, message, fix, related=_places_of(counterparts))


def _find_new_pairs(change: Change, kind: ConflictKind) -> Iterator[tuple[FileChange, Entry, list[_Counterpart]]]:
    """Yield each new entry with the entries that it contradicts or repeats. A pair is listed under its newer entry."""
    new_entries = _find_new_entries(change)
    if not new_entries:
        return

    changed_files = {file.path: file for file in change.files_with_role(MEMORY)}
    documents = dict(change.memory())
    for path, file in changed_files.items():
        documents[path] = file.new_document
    all_entries = tuple(entries_in_context(documents))

    def is_new(located: EntryInContext) -> bool:
        return (located.path, located.entry) in new_entries

    def is_restored(located: EntryInContext) -> bool:
        return is_new(located) and changed_files[located.path].is_restored(located.entry)

    def versions_before_change(located: EntryInContext) -> list[EntryInContext]:
        if not is_new(located):
            return [located]
        file = changed_files[located.path]
        if file.old_copies_of(located.entry):  # it is one more copy of an old entry, not a rewrite
            return []
        return [located._replace(entry=old) for old in file.earlier_versions(located.entry)]

    def existed_before_change(first: EntryInContext, second: EntryInContext) -> bool:
        for old_first, old_second in product(versions_before_change(first), versions_before_change(second)):
            old_conflict = conflict_between(old_first, old_second)
            if old_conflict and old_conflict.kind == kind:
                return True
        return False

    new_indexes = tuple(index for index, located in enumerate(all_entries) if is_new(located))
    counterparts: dict[EntryInContext, list[_Counterpart]] = defaultdict(list)
    for (first, second), conflict in _find_pairs_cached(all_entries, new_indexes).items():
        if conflict.kind != kind or existed_before_change(first, second):
            continue
        if is_restored(first) and is_restored(second):
            continue
        older, newer = sorted(
            (first, second), key=lambda located: (is_new(located), located.entry.marks.sortable_datetime)
        )
        counterparts[newer].append(_Counterpart(older.path, older.entry, conflict.why))

    for newer, its_counterparts in counterparts.items():
        yield changed_files[newer.path], newer.entry, its_counterparts


def _find_new_entries(change: Change) -> set[tuple[str, Entry]]:
    """Return (path, entry) for each new text, and for each extra copy of an old text. A moved entry is not new.

    Conflicting versions that a merge kept side by side are left out. They are tagged, and are reported elsewhere.
    """
    files = [file for file in change.files if file.role is MEMORY]

    old_counts: Counter[str] = Counter()
    for file in files:
        highest_counts: Counter[str] = Counter()  # in any one parent
        for document in file.old_documents:
            highest_counts |= Counter(entry.text for entry in document.entries)
        old_counts += highest_counts
    had_entries = bool(old_counts)

    # Of two copies, the one that stayed in its place is the old one. So go through the unchanged entries first.
    changed_entries = {(file.path, entry) for file in files for entry in file.changed_entries}
    current_entries = [(file.path, entry) for file in files for entry in file.new_document.entries]
    current_entries.sort(key=lambda path_and_entry: path_and_entry in changed_entries)

    new_entries = set()
    for path, entry in current_entries:
        if old_counts[entry.text] > 0:
            old_counts[entry.text] -= 1
        elif not (had_entries and entry.marks.is_in_conflict):
            new_entries.add((path, entry))
    return new_entries


def _describe_places(counterparts: list[_Counterpart]) -> str:
    """Return text such as "MEMORY.md:7" or "MEMORY.md:7 and 2 more"."""
    first, *others = counterparts
    place = f"{first.path}:{first.entry.line}"
    return f"{place} and {len(others)} more" if others else place


def _places_of(counterparts: list[_Counterpart]) -> tuple[Place, ...]:
    return tuple(Place(counterpart.path, counterpart.entry.line) for counterpart in counterparts)


def _quote(entry: Entry) -> str:
    return f'"{shorten(entry.labelled_text, _MAX_QUOTE_CHARS)}"'
