"""The ledger: every transaction, once. `book/` reads it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest

from gitmemory.core.formats.ledger.columns import column_meanings
from gitmemory.core.formats.ledger.model import OPENING, Transaction, balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.sums import wrong_balances
from gitmemory.core.formats.ledger.totals import true_totals, with_totals_restated
from gitmemory.core.formats.role import AppendOnly, Disturbance, Overlap, Record, beyond
from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.words import plain, tokens

_DAYS_APART = 3  # two runs may book one payment on different days; further apart, it may be the next instalment


class LedgerFile(AppendOnly):
    name = "ledger"
    cues = ("ledger",)
    noun = "ledger row"
    correction = "put it back as it was. Correct it with a reversing row: `gitmemory ledger reverse LINE`."

    def records(self, document: Document) -> list[Record]:
        return _records(document)

    def dated(self, document: Document, entries: list[Entry]) -> list[Entry]:
        """Notes and totals need no date."""
        lines = {row.entry.line for row in read_book(document).transactions}
        return [entry for entry in entries if entry.line in lines]

    def overlap(self, base: Document, ours: Document, theirs: Document) -> Overlap:
        """A row is dropped only if it is surely one that we booked too. In doubt, both stay."""
        mine, yours = read_book(ours), read_book(theirs)
        booked, stated = _by_amount(_added(base, ours)), {plain(total.entry.text) for total in read_book(base).totals}
        restated = {total.currency for total in mine.totals if plain(total.entry.text) not in stated}
        doubled = {total.entry.line for total in yours.totals if total.currency in restated}
        separate = set()
        for row in _added(base, theirs):
            rivals = booked[row.value, row.currency]
            if twin := next((other for other in rivals if _are_surely_one(row, other)), None):
                rivals.remove(twin)  # it accounts for one booking, and not also for one made after a reversal
                doubled.add(row.entry.line)
            elif not row.mark and not OPENING.search(row.entry.text):
                separate.add(row.entry.line)
        return Overlap(doubled, separate)

    def doubts(self, base: Document, ours: Document, theirs: Document) -> list[str]:
        mine, yours = (_added(base, side) for side in (ours, theirs))
        booked = _by_amount(mine)
        marks = {row.mark for row in mine} - {""}
        own = [row for row in yours if row.mark not in marks and not OPENING.search(row.entry.text)]
        pairs = ((row, other) for row in own for other in booked[row.value, row.currency])
        doubted = {row.entry for row, other in pairs if _may_be_one(row, other) and not _are_surely_one(row, other)}
        return [
            f"both sides booked a row like {entry.text}, and both are kept; if they are one transaction, reverse one"
            for entry in sorted(doubted)
        ]

    def is_revision(self, old: Record, new: Record, documents: tuple[Document, Document]) -> bool | None:
        was, now = (
            next(row for row in read_book(document).transactions if row.entry == record.entry)
            for record, document in zip((old, new), documents, strict=True)
        )
        if was.ids.own and now.ids.own:
            return was.ids.own <= now.ids.own or now.ids.own <= was.ids.own
        if was.mark and now.mark:  # after a reset, an agent books the same row again
            return was.mark == now.mark or plain(was.entry.text) == plain(now.entry.text)
        return None

    def tidied(self, document: Document, *sides: Document) -> Document:
        return with_totals_restated(document, {total for side in sides for total in true_totals(side)})

    def disturbance(self, before: Document, now: Document) -> Disturbance | None:
        """A row can change its meaning untouched, when the header or the heading above it is edited."""
        olds, news = read_book(before).transactions, read_book(now).transactions
        changed = [new for new, old in zip_longest(news, olds) if new and new != old]
        texts, meant = {each.entry.text for each in changed}, dict[str, set[tuple[Decimal | None, str]]]()
        for each in (row for row in olds if row.entry.text in texts):
            meant.setdefault(each.entry.text, set()).add((each.value, each.currency))
        for each in changed:
            sums = meant.get(each.entry.text, set())
            was_counted = sums and all(value for value, _ in sums)
            if was_counted and (each.value, each.currency) not in sums and not each.is_doubtful:
                value = f"{each.value:+f} {each.currency}" if each.value is not None else f"nothing ({each.problem})"
                mend = "put back the header and heading above it, and write new amounts as the old ones are written."
                return Disturbance(each.entry, f"this row now counts as {value}, which it did not before", mend)
        return None

    def has_only_grown(self, before: Document, now: Document) -> bool:
        news = (row.entry.text for row in read_book(now).transactions)
        return all(row.entry.text in news for row in read_book(before).transactions)  # each after the last one found

    def copies(self, document: Document) -> list[Entry]:
        return read_book(document).copies

    def flaws(self, document: Document) -> Mapping[int, set[str]]:
        book = read_book(document)
        unbalanced = {row.entry.line for row, _ in wrong_balances(book)}

        def flawed(row: Transaction) -> set[str]:
            parts = {"source": not row.is_sourced, "amount": row.problem, "balance": row.entry.line in unbalanced}
            return {part for part, is_flawed in parts.items() if is_flawed}

        return {row.entry.line: flawed(row) for row in book.transactions}

    def superseded(self, before: Document, now: Document, fresh: Sequence[Record]) -> set[int]:
        """The rows whose transaction stays booked by another old row."""
        new_lines = {record.entry.line for record in fresh}
        booked: dict[Hashable, list[Transaction]] = defaultdict(list)
        for row in read_book(now).transactions:
            if row.identity and row.entry.line not in new_lines:
                booked[row.identity].append(row)
        return {
            each.entry.line for each in read_book(before).transactions if any(map(each.repeats, booked[each.identity]))
        }

    def uncarried(self, before: Document, now: Document, fresh: Sequence[Record]) -> str:
        """What the balance lacks after a roll, apart from the ordinary rows added with it."""
        new_lines = {record.entry.line for record in fresh}
        rows = read_book(now).transactions
        rows = [row for row in rows if row.entry.line not in new_lines or OPENING.search(row.entry.text)]
        was, left = balances(read_book(before).transactions), balances(rows)
        gaps = {currency: was.get(currency, 0) - left.get(currency, 0) for currency in {**was, **left}}
        return " and ".join(f"{gap:+f} {currency}" for currency, gap in gaps.items() if gap)


LEDGER = LedgerFile()


@lru_cache(maxsize=8)
def _records(document: Document) -> list[Record]:
    return [
        Record(re.sub(r"\|+", "|", plain(row.entry.text)) + row.mark, row.entry, row.entry.text)
        for row in read_book(document).transactions
    ]


def _added(base: Document, side: Document) -> list[Transaction]:
    lines = {record.entry.line for record in beyond(_records(side), _records(base))}
    return [row for row in read_book(side).transactions if row.entry.line in lines]


def _by_amount(rows: Iterable[Transaction]) -> dict[Hashable, list[Transaction]]:
    found: dict[Hashable, list[Transaction]] = defaultdict(list)
    for row in rows:
        found[row.value, row.currency].append(row)
    return found


def _are_surely_one(one: Transaction, other: Transaction) -> bool:
    """Two rows of one amount are one if both name the same transaction by its id, and no other number differs."""
    if not (one.ids.is_of_transaction and other.ids.is_of_transaction and one.value is not None):
        return False
    days = one.day, other.day
    is_close = not (days[0] and days[1]) or abs((days[0] - days[1]).days) <= _DAYS_APART
    return is_close and one.ids.own == other.ids.own and _numbers(one) == _numbers(other)


def _may_be_one(one: Transaction, other: Transaction) -> bool:
    if one.ids.own and other.ids.own:
        return one.ids.own <= other.ids.own or other.ids.own <= one.ids.own
    return plain(one.entry.text) == plain(other.entry.text)


def _numbers(row: Transaction) -> list[str]:
    """All but its dates and sums, such as an account, an item or an instalment."""
    meanings, text = column_meanings(row.entry.columns), row.entry.text
    if meanings:
        fields = zip(meanings, cells(text), strict=False)
        text = " ".join(
            cell for meaning, cell in fields if meaning not in ("date", "amount", "income", "cost", "balance")
        )
    for stated in amounts.amounts_in(text):
        text = text.replace(stated, " ")
    return sorted(word for word in tokens(dates.blank(text, dates.mentions(text))) if re.search(r"\d", word))
