"""A cache of the ledger rows that were parsed before.

Parsing is slow, and each version of a ledger has nearly all the rows of the version before. Only what a row says by
itself is cached. Sums, duplicates and everything else that involves several rows are worked out each time.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any

from gitmemory.core.formats.ledger.model import Transaction

# These are plain tuples, because thousands of them are saved to the disk and loaded again.
FormatHints = tuple[str, bool]  # the decimal marks that a row's amounts clearly use, and whether any has a minus
NumberFormat = tuple[str, bool]  # the file's decimal mark, and whether the row's table has any minus
TransactionFields = tuple[Any, ...]  # the fields of a Transaction, without `entry` and `mark`
CachedRow = tuple[FormatHints, NumberFormat, TransactionFields]  # the fields are valid only for that number format
CachedRows = dict[Hashable, dict[str, CachedRow]]  # keyed by `cache_key_of(entry)`, and then by `entry.text`

# Returns every field of an entry except its text and its line numbers.
cache_key_of = attrgetter("shape", "section", "columns", "observed")


class RowCache:
    """Keeps parsed rows in memory. The subclass `SavedRowCache` also keeps them on the disk."""

    def __init__(self) -> None:
        self.rows: CachedRows = {}

    def get_rows(self, entry_count: int) -> CachedRows:
        """Return the cached rows. `entry_count` lets a subclass skip loading them for a short ledger."""
        return self.rows

    def add_rows(self, new_rows: CachedRows, transactions: Sequence[Transaction], text: str) -> None:
        """Add newly parsed rows. `transactions` and `text` are the whole ledger, for a subclass that saves it."""
        for key, rows in new_rows.items():
            self.rows.setdefault(key, {}).update(rows)
