"""The ledger: every transaction, once. `book/` reads it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache

from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.roles.book.reading import Transaction, balances, read_book
from gitmemory.roles.book.sums import wrong_balances
from gitmemory.roles.book.totals import true_totals, with_totals_restated
from gitmemory.roles.role import AppendOnly, Disturbance, Overlap, Record
from gitmemory.text.words import plain


class LedgerFile(AppendOnly):
    name = "ledger"
    cues = ("ledger",)
    noun = "ledger row"
    correction = "put it back as it was. Correct it with a reversing row: `gitmemory ledger reverse LINE`."

    def records(self, document: Document) -> list[Record]:
        return _records(document)

    def dated(self, document: Document, entries: list[Entry]) -> list[Entry]:
        """Notes and totals need no date."""
        lines = {each.entry.line for each in read_book(document).transactions}
        return [entry for entry in entries if entry.line in lines]

    def overlap(self, ours: Document, added: Collection[int], theirs: Document) -> Overlap:
        """A transaction that both sides booked stays once. Equal rows with no id are two sales, and both stay."""
        mine, yours = read_book(ours), read_book(theirs)
        booked = {each.identity for each in mine.transactions if each.identity and each.entry.line in added}
        restated = {total.currency for total in mine.totals if total.entry.line in added}
        doubled = {each.entry.line for each in yours.transactions if each.identity in booked}
        doubled |= {total.entry.line for total in yours.totals if total.currency in restated}
        return Overlap(
            doubled, {each.entry.line for each in yours.transactions if not each.identity and not each.is_opening}
        )

    def tidied(self, document: Document, *sides: Document) -> Document:
        return with_totals_restated(document, {total for side in sides for total in true_totals(side)})

    def disturbance(self, before: Document, now: Document) -> Disturbance | None:
        """A row can change its meaning untouched, when the header or the heading above it is edited."""
        meant: dict[str, set[Decimal | None]] = {}
        for each in read_book(before).transactions:
            meant.setdefault(each.entry.text, set()).add(each.value)
        for each in read_book(now).transactions:
            values = meant.get(each.entry.text)
            if values and None not in values and each.value not in values:
                value = f"{each.value:+f} {each.currency}" if each.value is not None else f"nothing ({each.problem})"
                mend = "put back the header and heading above it, and write new amounts as the old ones are written."
                return Disturbance(each.entry, f"this row now counts as {value}, which it did not before", mend)
        return None

    def flaws(self, document: Document) -> Mapping[int, set[str]]:
        book = read_book(document)
        unbalanced = {each.entry.line for each, _ in wrong_balances(book)}

        def flawed(row: Transaction) -> set[str]:
            parts = {"source": not row.is_sourced, "amount": row.problem, "balance": row.entry.line in unbalanced}
            return {part for part, is_flawed in parts.items() if is_flawed}

        return {row.entry.line: flawed(row) for row in book.transactions}

    def superseded(self, before: Document, now: Document, fresh: Sequence[Record]) -> set[int]:
        """The rows whose transaction stays booked by another old row."""
        new_lines = {each.entry.line for each in fresh}
        booked = {each.identity for each in read_book(now).transactions if each.entry.line not in new_lines}
        return {each.entry.line for each in read_book(before).transactions if each.identity and each.identity in booked}

    def uncarried(self, before: Document, now: Document, fresh: Sequence[Record]) -> str:
        """What the balance lacks after a roll, apart from the ordinary rows added with it."""
        new_lines = {each.entry.line for each in fresh}
        rows = [each for each in read_book(now).transactions if each.is_opening or each.entry.line not in new_lines]
        was, left = balances(read_book(before).transactions), balances(rows)
        gaps = {currency: was.get(currency, 0) - left.get(currency, 0) for currency in {**was, **left}}
        return " and ".join(f"{gap:+f} {currency}" for currency, gap in gaps.items() if gap)


LEDGER = LedgerFile()


@lru_cache(maxsize=8)
def _records(document: Document) -> list[Record]:
    entries = [each.entry for each in read_book(document).transactions]
    return [Record(re.sub(r"\|+", "|", plain(entry.text)), entry, entry.text) for entry in entries]
