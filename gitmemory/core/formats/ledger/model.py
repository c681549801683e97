"""The data types for a ledger that has been read: its transactions, its stated totals, and the lines left over."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Context, Decimal
from typing import NamedTuple

from gitmemory.core.formats.ledger.columns import MONEY_OUT
from gitmemory.core.formats.ledger.ids import Ids
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.dates import DateMention
from gitmemory.core.text.numbers.amounts import Amount
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources import sourcing

DEFAULT_CURRENCY = "USD"
EXACT_ARITHMETIC = Context(prec=100)  # enough digits that adding amounts never rounds

NO_SIGN_PROBLEM = 'nothing says whether "{}" came in or went out'
STRUCK_OUT_PROBLEM = "it is struck out, so the money may not have moved"

# Matches "Opening balance" and "carried forward".
OPENING_BALANCE = regex(
    r"\b(?:opening|starting|initial) balance|\b(?:carried|brought) (?:forward|over)|期初", re.IGNORECASE
)


class Transaction(NamedTuple):
    """One row or line of the ledger. The row cache relies on `entry` being the first field and `mark` the last."""

    entry: Entry
    value: Decimal | None  # negative for money that went out; None if the row is not counted
    currency: str
    source: str  # the order, invoice or statement that the row cites
    problem: str = ""  # why `value` is None
    balance: Decimal | None = None  # the running balance that the row states
    ids: Ids = Ids()
    is_doubtful: bool = False  # the amount is readable, but its direction is unknown or the money may not have moved
    is_signed: bool = False  # the amount has a sign, or is in an income or cost column
    is_opening: bool = False  # it is a balance to start from: it cites an archive, or is unsigned and labelled as one
    reverses: str = ""  # the date or the line in its "Reverses the row of ..." note
    written_date: DateMention | None = None  # the date as it is written
    day: date | None = None
    mark: str = ""  # the random id in a comment, if gitmemory added the row; it is not a part of the entry's text

    def with_doubt(self, problem: str) -> Transaction:
        """Return a copy that is not counted, for the given reason. A zero changes no balance, so it stays as it is."""
        if not self.value:
            return self
        return self._replace(value=None, problem=problem, is_doubtful=True)

    @property
    def reference(self) -> str:
        """The first id in the row, such as "g_101"."""
        return self.ids.first

    @property
    def identity(self) -> tuple[Decimal, str, str] | None:
        """The key that two rows for one transaction share. It is None without an id: equal rows are then two sales."""
        if self.ids.specific and self.value is not None:
            return (self.value, self.currency, self.ids.first)
        return None

    def repeats(self, other: Transaction) -> bool:
        """Return whether two rows seem to be one transaction: they share an identity, and no other id differs."""
        if self.identity is None or self.identity != other.identity:
            return False
        return self.ids.is_compatible_with(other.ids)

    @property
    def is_sourced(self) -> bool:
        return sourcing.is_meaningful(self.source)


class Total(NamedTuple):
    """A line outside the transactions that states a sum, such as "Balance: $95.50"."""

    entry: Entry
    value: Decimal
    currency: str
    is_balance: bool  # False for a plain "Total", which may cover only one table, only the income or only the costs


class UncountedLine(NamedTuple):
    """A line that mentions money but is not counted in the balance."""

    entry: Entry
    reason: str
    may_be_transaction: bool = False  # it may really be a transaction, in which case the balance is wrong


class Book(NamedTuple):
    """Everything that was read from one ledger file."""

    transactions: list[Transaction]
    totals: list[Total]
    decimal_mark: str  # "." or ",", or "" if the amounts do not show which one the file uses
    uncounted_lines: list[UncountedLine]
    copies: list[Entry]  # extra copies of rows that gitmemory added; only the first of each is counted

    @property
    def is_fully_counted(self) -> bool:
        """Whether every line that may be a transaction was counted."""
        if any(row.is_doubtful for row in self.transactions):
            return False
        return not any(line.may_be_transaction for line in self.uncounted_lines)


def apply_direction(amount: Amount, direction: int) -> Decimal:
    """Return the amount's value, negated if the money went out. A sign that is written always wins."""
    if direction == MONEY_OUT and not amount.is_signed and amount.value:
        return amount.value.copy_negate()
    return amount.value


def sum_by_currency(transactions: Iterable[Transaction]) -> dict[str, Decimal]:
    """Return the sum of the transactions in each currency."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for row in transactions:
        if row.value is not None:
            sums[row.currency] = EXACT_ARITHMETIC.add(sums[row.currency], row.value)
    return dict(sums)
