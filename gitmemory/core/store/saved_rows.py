"""Keeping a long ledger's rows, as they were read, for the next process. It is only a cache."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from gitmemory.core.formats.ledger.ids import Ids
from gitmemory.core.formats.ledger.model import Transaction
from gitmemory.core.formats.ledger.row_cache import RowCache, Rows, place_of
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.dates import Mention
from gitmemory.core.text.secrets.scan import secrets_in

if TYPE_CHECKING:
    from gitmemory.core.base.cache import CachedValue

_LONG = 200  # entries; fewer are read sooner than the cache is opened
_WORTH_SAVING = 50  # rows


class SavedRowCache(RowCache):
    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository, self._is_loaded, self._unsaved = repository, False, 0

    def take(self, wanted: int) -> Rows:
        if wanted >= _LONG and not self._is_loaded:
            self.rows, self._is_loaded = self._file.load() or {}, True
        return self.rows

    def put(self, fresh: Rows, transactions: Sequence[Transaction], text: str) -> None:
        """The text may be a draft that is about to be refused for a secret, which must then be kept nowhere."""
        super().put(fresh, transactions, text)
        self._unsaved += sum(map(len, fresh.values()))
        if len(transactions) >= _LONG and self._unsaved >= _WORTH_SAVING and not secrets_in(text):
            in_use: Rows = {}
            for entry in (row.entry for row in transactions):
                place = place_of(entry)
                in_use.setdefault(place, {})[entry.text] = self.rows[place][entry.text]
            self._file.save(in_use)
            self._unsaved = 0

    @cached_property
    def _file(self) -> CachedValue[Rows]:
        from gitmemory.core.base.cache import CachedValue  # most hooks have no use for it

        return CachedValue(self._repository.cache_dir, "ledger", classes=(date, Decimal, Ids, Mention))
