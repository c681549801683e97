"""What a ledger holds, once it is read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Context, Decimal
from typing import NamedTuple

from gitmemory.core.formats.ledger.ids import Ids
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.dates import Mention
from gitmemory.core.text.numbers.amounts import Amount
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing

DEFAULT_CURRENCY = "USD"
EXACT = Context(prec=100)
NO_SIGN = 'nothing says whether "{}" came in or went out'
OPENING = regex(r"\b(?:opening|starting|initial) balance|\b(?:carried|brought) (?:forward|over)|期初", re.IGNORECASE)


class Transaction(NamedTuple):
    entry: Entry
    value: Decimal | None  # None where `problem` says why it cannot be read
    currency: str
    source: str
    problem: str = ""
    balance: Decimal | None = None  # the running balance that the row states
    ids: Ids = Ids()
    is_doubtful: bool = False  # its amount can be read, but it may be no transaction, or go either way
    is_signed: bool = False  # by a sign or by its column
    is_opening: bool = False  # a balance to start from: it cites an archive or, with no sign, is labelled as one
    reverses: str = ""  # the day or the line that its reversal mark names
    stamp: Mention | None = None
    day: date | None = None
    mark: str = ""  # if we booked it; the last field, as it is no part of the row's text

    def doubted(self, why: str) -> Transaction:
        """A sum of nothing changes no balance, whatever it is."""
        if not self.value:
            return self
        return self._replace(value=None, problem=why, is_doubtful=True)

    @property
    def reference(self) -> str:
        """An id such as "g_101"."""
        return self.ids.first

    @property
    def identity(self) -> tuple[Decimal, str, str] | None:
        """What two bookings of one transaction share. Without an id, equal rows are separate sales."""
        if self.ids.own and self.value is not None:
            return (self.value, self.currency, self.ids.first)
        return None

    def repeats(self, other: Transaction) -> bool:
        """Whether the two seem to be one: they share an identity, and no other id tells them apart."""
        is_nested = self.ids.own <= other.ids.own or other.ids.own <= self.ids.own
        return self.identity is not None and self.identity == other.identity and is_nested

    @property
    def is_sourced(self) -> bool:
        return sourcing.is_meaningful(self.source)


class Total(NamedTuple):
    """A line outside the rows that says what the balance is."""

    entry: Entry
    value: Decimal
    currency: str
    is_balance: bool  # a bare "total" may also be of one table, or of the income or the costs alone


class Aside(NamedTuple):
    """A line that holds money and is not counted."""

    entry: Entry
    why: str
    may_count: bool = False  # whether the balance could be wrong for it


class Book(NamedTuple):
    transactions: list[Transaction]
    totals: list[Total]
    decimal_mark: str
    asides: list[Aside]  # the lines that are no transaction
    copies: list[Entry]  # of rows that we booked; each is counted once

    @property
    def is_whole(self) -> bool:
        """Whether all that may be a transaction was counted."""
        return not any(row.is_doubtful for row in self.transactions) and not any(
            aside.may_count for aside in self.asides
        )


def signed(amount: Amount, way: int) -> Decimal:
    """A written sign always holds."""
    if way < 0 and not amount.is_signed and amount.value:
        return amount.value.copy_negate()
    return amount.value


def balances(transactions: Iterable[Transaction]) -> dict[str, Decimal]:
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for row in transactions:
        if row.value is not None:
            sums[row.currency] = EXACT.add(sums[row.currency], row.value)
    return dict(sums)
