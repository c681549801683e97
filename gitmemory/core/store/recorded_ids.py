"""Keep the ids in `(because: ...)` marks usable after the history that they came from is gone.

An id comes from an entry's first committed wording. If the entry was reworded, a squash, an amend or a shallow clone
gives it another id, and so does a rewording before its first commit. So when a command writes a file, it records there
which wording each such id stands for. An id that follows from the entry's present wording needs no record.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.role import Role
from gitmemory.core.formats.todo import TODO
from gitmemory.core.markdown.declarations import (
    cited_wording_hash,
    read_cited_wordings,
    read_final_outcomes,
    with_cited_wordings,
    wording_hash,
)
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.matching.matcher import match_entries
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import find_causes

if TYPE_CHECKING:
    from gitmemory.core.history.database import Version
    from gitmemory.core.history.lineage import Lineage

_CITING_ROLES = (MEMORY, TODO, LEDGER)  # the files in which our commands write marks and records

# A chain of causes may pass through removed entries, so some records outlive the last entry that cites them.
_MAX_UNCITED_RECORDS = 50


def read_recorded_wordings(store: Store) -> dict[str, set[str]]:
    """Return the wordings that the files record for each id."""
    wordings: dict[str, set[str]] = {}
    for text in _read_citing_files(store).values():
        for cited_id, wording in read_cited_wordings(text):
            wordings.setdefault(cited_id, set()).add(wording)
    return wordings


def match_recorded_wordings(lineage: Lineage, wordings: Mapping[str, Collection[str]]) -> dict[str, str]:
    """Map each id to today's id of the belief that had one of its recorded wordings. Prefer a live, recent belief."""
    if not wordings:
        return {}
    latest_by_wording = {cited_wording_hash(version.text): version for version in lineage.history()}

    todays_ids = {}
    for cited_id, recorded in wordings.items():
        versions = [latest_by_wording[wording] for wording in recorded if wording in latest_by_wording]
        if versions:
            best = max(versions, key=lambda version: (bool(lineage.live_version(version.belief_id)), version.number))
            todays_ids[cited_id] = best.belief_id
    return todays_ids


def record_cited_wordings(store: Store, path: str, role: Role, before: Document, after: Document) -> Document:
    """Return an edited file with up-to-date records for the entries that it cites, and for its own cited entries."""
    if role not in _CITING_ROLES or after == before:
        return after

    cited_here = set(find_causes(after.text))
    remaining_texts = {entry.text for entry in after.entries}
    only_adds = all(entry.text in remaining_texts for entry in before.entries)
    if only_adds and cited_here.issubset(find_causes(before.text)):
        return after  # the usual write, which need not wait for the history

    texts = _read_citing_files(store) | {path: after.text}
    cited = {cause for text in texts.values() for cause in find_causes(text)}
    if not cited:
        return after
    return with_cited_wordings(after, _work_out_records(store, path, role, before, after, cited), store.now)


@retry_on_cache_error
def _work_out_records(
    store: Store, path: str, role: Role, before: Document, after: Document, cited: set[str]
) -> list[tuple[str, str]]:
    """Return the (id, wording) pairs that the file should record, oldest first."""
    from gitmemory.core.history.differences import keys_of
    from gitmemory.core.history.ids import id_of_first_addition

    old_records = read_cited_wordings(after.text)
    cited_here = set(find_causes(after.text))
    keys_after = dict(zip(after.entries, keys_of(after, role), strict=True))
    successors = _find_successors(before, after)

    with store.lineage_source().open_lineage() as lineage:
        causes = _find_live_causes(store, lineage, cited)
        entries_before = {version.belief_id: entry for entry, version in lineage.entries_with_versions(path, before)}
        uncited = [record for record in old_records if record[0] not in cited and not lineage.versions_of(record[0])]

    new_records = {}
    for cited_id, cause in sorted(causes.items()):
        old_entry = entries_before.get(cause.belief_id)
        if old_entry in successors:
            key = keys_after[successors[old_entry]]
        elif cited_id in cited_here:
            key = cause.key
        else:
            continue
        text, _section, _copy_number = key
        has_record = any(cited_id == recorded_id for recorded_id, _wording in old_records)
        if has_record or id_of_first_addition(cause.file, key) != cited_id:
            new_records[cited_id] = cited_wording_hash(text)

    still_cited = [record for record in old_records if record[0] in cited and record[0] not in new_records]
    return [*uncited[-_MAX_UNCITED_RECORDS:], *sorted([*still_cited, *new_records.items()])]


def _find_live_causes(store: Store, lineage: Lineage, cited: Collection[str]) -> dict[str, Version]:
    """Return the present version of the entry that each id names. Leave out the entries that are in no file."""
    live_by_id = {version.alias: version for version in lineage.live_versions()}
    live_by_id |= {version.belief_id: version for version in lineage.live_versions()}
    causes = {cited_id: live_by_id[cited_id] for cited_id in cited if cited_id in live_by_id}

    lost = {
        cited_id: wordings
        for cited_id, wordings in read_recorded_wordings(store).items()
        if cited_id in cited and cited_id not in causes and not lineage.versions_of(cited_id)
    }
    for cited_id, todays_id in match_recorded_wordings(lineage, lost).items():
        if todays_id in live_by_id:
            causes[cited_id] = live_by_id[todays_id]
    return causes


def _find_successors(before: Document, after: Document) -> dict[Entry, Entry]:
    """Map each entry that an edit keeps, rewords or replaces to what it becomes."""
    kept = {entry.content_key: entry for entry in after.entries}
    successors = {entry: kept[entry.content_key] for entry in before.entries if entry.content_key in kept}
    removed = [entry for entry in before.entries if entry not in successors]
    if not removed:
        return successors

    old_contents = {entry.content_key for entry in before.entries}
    added = [entry for entry in after.entries if entry.content_key not in old_contents]
    for old, new, _link in match_entries(removed, added):
        if not new.marks.is_retraction:  # it quotes the entry, but does not continue it
            successors.setdefault(old, new)

    # What the command declares counts for more than a likeness.
    outcomes = read_final_outcomes(after.text, before.text)
    by_wording = {wording_hash(entry.text): entry for entry in after.entries}
    for old in removed:
        outcome = outcomes.get(wording_hash(old.text))
        if outcome and outcome.replacement in by_wording:
            successors[old] = by_wording[outcome.replacement]
        elif outcome:
            successors.pop(old, None)
    return successors


def _read_citing_files(store: Store) -> dict[str, str]:
    """Return the text of each file that may have marks or records, by path."""
    paths = [path for role in _CITING_ROLES for path in store.layout.paths(role)]
    return {path: decode_leniently(store.current_snapshot.read(path) or b"") for path in paths}
