"""Keep a carried entry from appearing twice in a memory file.

When the agent adds an entry (a list item, table row or paragraph) on a feature branch, the run copies, or "carries",
it to the home branch. Merging the feature branch later would add the entry again. To prevent that, the run's last
commit lists a digest of each carried entry in a trailer, once for each copy that the file had at the time.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable

from gitmemory.agent.runs.journal import load_journal
from gitmemory.core.base.names import CARRIED_TRAILER
from gitmemory.core.formats.role import Record, Role, subtract_records
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.splice import apply_splices, splice_to_replace
from gitmemory.core.store.store import Store

_MAX_TRAILERS_READ = 200  # the branch behind an older trailer was merged or abandoned long ago
_DIGEST_CHARS = 10


def entry_digest(path: str, record: Record) -> str:
    key = f"{path}\0{record.identity}".encode(errors="replace")
    return hashlib.sha256(key).hexdigest()[:_DIGEST_CHARS]


def count_carried_entries(store: Store) -> Counter[str]:
    """Return how many copies of each carried entry its file should have, keyed by the entry's digest."""
    counts: Counter[str] = Counter()
    for trailer in load_journal(store)[CARRIED_TRAILER][:_MAX_TRAILERS_READ]:
        counts |= Counter(trailer.value.split())  # keeps the higher count of each digest
    return counts


def remove_carried_entries(store: Store, role: Role, path: str, base: Document, branch: Document) -> Document:
    """Return a branch's version of a file, without the added entries that were already carried to HEAD."""
    remaining = count_carried_entries(store)
    if not remaining:
        return branch

    already_carried = []
    for record in subtract_records(role.records(branch), role.records(base)):
        digest = entry_digest(path, record)
        if remaining[digest] > 0:
            remaining[digest] -= 1
            already_carried.append(record.entry)
    return remove_entries(role, branch, already_carried)


def find_duplicates(role: Role, path: str, document: Document, carried_counts: Counter[str]) -> list[Entry]:
    """Return the extra copies of ledger rows and carried entries, as left by a merge without our merge driver."""
    duplicates = list(role.find_copies(document))
    if not carried_counts:
        return duplicates

    seen: Counter[str] = Counter()
    for record in role.records(document):
        digest = entry_digest(path, record)
        seen[digest] += 1
        if digest in carried_counts and seen[digest] > carried_counts[digest]:
            duplicates.append(record.entry)
    return duplicates


def remove_entries(role: Role, document: Document, entries: Iterable[Entry]) -> Document:
    removals = [splice_to_replace(entry) for entry in entries]  # each entry is replaced with nothing
    return role.tidy_after_merge(apply_splices(document, *removals), document)
