"""The rows that were read before. Reading is slow, and each version of a ledger has nearly all the rows of the last.

Only what one row says by itself is remembered. Sums, repeats and all else that spans rows are worked out each time.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any

from gitmemory.core.formats.ledger.model import Transaction

Clues = tuple[str, bool]  # the decimal marks that a row's sums plainly use, and whether one has a minus
Manner = tuple[str, bool]  # the file's decimal mark, and whether the row's table has any minus
Row = tuple[Clues, Manner, tuple[Any, ...]]  # with the fields of its Transaction, read in that manner, but the entry
Rows = dict[Hashable, dict[str, Row]]  # by their place, and then by their text

place_of = attrgetter("shape", "section", "columns", "observed")  # all of an entry but its text and its lines


class RowCache:
    """It holds the rows in memory. A store has one that also keeps them on the disk."""

    def __init__(self) -> None:
        self.rows: Rows = {}

    def take(self, wanted: int) -> Rows:
        """The known rows, for a ledger with so many entries."""
        return self.rows

    def put(self, fresh: Rows, transactions: Sequence[Transaction], text: str) -> None:
        """The rows that were not known, of the ledger with these transactions and this text."""
        for place, rows in fresh.items():
            self.rows.setdefault(place, {}).update(rows)
