"""Save the parsed rows of a long ledger to a cache file, so that the next process need not parse them again."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from gitmemory.core.formats.ledger.ids import Ids
from gitmemory.core.formats.ledger.model import Transaction
from gitmemory.core.formats.ledger.row_cache import CachedRows, RowCache, cache_key_of
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.dates import DateMention
from gitmemory.core.text.secrets.scan import find_secrets

if TYPE_CHECKING:
    from gitmemory.core.base.cache import CachedValue

_MIN_LEDGER_ROWS = 200  # parsing a shorter ledger is faster than opening the cache file
_MIN_NEW_ROWS_TO_SAVE = 50


class SavedRowCache(RowCache):
    """A row cache that is backed by a file in the repository's cache folder."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository
        self._is_loaded = False
        self._unsaved_count = 0

    def get_rows(self, entry_count: int) -> CachedRows:
        """Return the cached rows. Load them from the file first, if the number of rows needed makes that worthwhile."""
        if entry_count >= _MIN_LEDGER_ROWS and not self._is_loaded:
            self.rows = self._file.load() or {}
            self._is_loaded = True
        return self.rows

    def add_rows(self, new_rows: CachedRows, transactions: Sequence[Transaction], text: str) -> None:
        """Add newly parsed rows, and save the file if there are enough of them. `text` is the whole ledger."""
        super().add_rows(new_rows, transactions, text)
        self._unsaved_count += sum(len(rows) for rows in new_rows.values())
        if len(transactions) < _MIN_LEDGER_ROWS or self._unsaved_count < _MIN_NEW_ROWS_TO_SAVE:
            return
        # The text may be a draft that is about to be refused for containing a secret, which must not be stored.
        if find_secrets(text):
            return

        self._file.save(self._rows_used_by(transactions))
        self._unsaved_count = 0

    def _rows_used_by(self, transactions: Sequence[Transaction]) -> CachedRows:
        """Return the cached rows of these transactions, leaving out rows that are no longer in the ledger."""
        used_rows: CachedRows = {}
        for transaction in transactions:
            entry = transaction.entry
            place = cache_key_of(entry)
            rows_in_place = used_rows.setdefault(place, {})
            rows_in_place[entry.text] = self.rows[place][entry.text]
        return used_rows

    @cached_property
    def _file(self) -> CachedValue[CachedRows]:
        from gitmemory.core.base.cache import CachedValue  # imported late, because most hooks do not need it

        return CachedValue(self._repository.cache_dir, "ledger", classes=(date, Decimal, Ids, DateMention))
