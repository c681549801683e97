"""The role of the ledger file: how its rows are compared between versions, and how two versions are merged.

The ledger is append-only, and must contain each transaction exactly once. `reading.py` does the parsing.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest

from gitmemory.core.formats.ledger.columns import column_meanings
from gitmemory.core.formats.ledger.model import OPENING_BALANCE, Transaction, sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.sums import find_wrong_balances
from gitmemory.core.formats.ledger.totals import find_correct_totals, update_totals
from gitmemory.core.formats.role import AppendOnly, IndirectEdit, Overlap, Record, subtract_records
from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.words import split_into_words, strip_formatting

# Two runs of the agent may book one payment on different days. Further apart, it may be the next instalment.
_MAX_DAYS_BETWEEN_DUPLICATES = 3
_DATE_AND_MONEY_COLUMNS = ("date", "amount", "income", "cost", "balance")


class LedgerFile(AppendOnly):
    name = "ledger"
    filename_hints = ("ledger",)
    noun = "ledger row"
    allows_editing_causes = True
    correction = "put it back as it was. Correct it with a reversing row: `gitmemory ledger reverse LINE`."

    def records(self, document: Document) -> list[Record]:
        return _read_records(document)

    def entries_needing_date(self, document: Document, entries: list[Entry]) -> list[Entry]:
        """Return the transactions among `entries`. Notes and totals need no date."""
        transaction_lines = {row.entry.line for row in read_book(document).transactions}
        return [entry for entry in entries if entry.line in transaction_lines]

    def find_overlap(self, base: Document, ours: Document, theirs: Document) -> Overlap:
        """Count one of their rows as a duplicate only if we certainly booked it too. In doubt, both rows stay."""
        duplicate_lines = _find_totals_changed_by_both(base, ours, theirs)
        distinct_lines = set()

        our_rows_by_amount = _group_by_amount(_find_added_rows(base, ours))
        for their_row in _find_added_rows(base, theirs):
            candidates = our_rows_by_amount[their_row.value, their_row.currency]
            our_row = next((row for row in candidates if _are_certainly_same(their_row, row)), None)
            if our_row:
                # Our row matches only one of theirs. They may have booked it again after a reversal.
                candidates.remove(our_row)
                duplicate_lines.add(their_row.entry.line)
            elif not their_row.mark and not OPENING_BALANCE.search(their_row.entry.text):
                distinct_lines.add(their_row.entry.line)
        return Overlap(duplicate_lines, distinct_lines)

    def merge_warnings(self, base: Document, ours: Document, theirs: Document) -> list[str]:
        our_rows = _find_added_rows(base, ours)
        our_rows_by_amount = _group_by_amount(our_rows)
        our_marks = {row.mark for row in our_rows if row.mark}

        possible_duplicates = set()
        for their_row in _find_added_rows(base, theirs):
            if their_row.mark in our_marks or OPENING_BALANCE.search(their_row.entry.text):
                continue
            for our_row in our_rows_by_amount[their_row.value, their_row.currency]:
                if _may_be_same(their_row, our_row) and not _are_certainly_same(their_row, our_row):
                    possible_duplicates.add(their_row.entry)

        return [
            f"both sides booked a row like {entry.text}, and both are kept; if they are one transaction, reverse one"
            for entry in sorted(possible_duplicates)
        ]

    def is_revision(self, old: Record, new: Record, old_document: Document, new_document: Document) -> bool | None:
        old_row = _find_transaction(old_document, old.entry)
        new_row = _find_transaction(new_document, new.entry)
        if old_row.ids.specific and new_row.ids.specific:
            return old_row.ids.is_compatible_with(new_row.ids)
        if old_row.mark and new_row.mark:
            # After a reset, an agent books the same row again, and that row gets a new mark.
            return old_row.mark == new_row.mark or _plain_words(old_row) == _plain_words(new_row)
        return None

    def tidy_after_merge(self, document: Document, *sides: Document) -> Document:
        """Update each stated total that was correct on one of the sides."""
        correct_totals: set[str] = set()
        for side in sides:
            correct_totals |= find_correct_totals(side)
        return update_totals(document, correct_totals)

    def find_indirect_edit(self, before: Document, now: Document) -> IndirectEdit | None:
        """Return the first row whose amount changed because the table header or a heading above it was edited."""
        old_rows = read_book(before).transactions
        new_rows = read_book(now).transactions
        changed_rows = [new for new, old in zip_longest(new_rows, old_rows) if new and new != old]
        changed_texts = {row.entry.text for row in changed_rows}

        old_amounts_by_text: dict[str, set[tuple[Decimal | None, str]]] = defaultdict(set)
        for row in old_rows:
            if row.entry.text in changed_texts:
                old_amounts_by_text[row.entry.text].add((row.value, row.currency))

        for row in changed_rows:
            old_amounts = old_amounts_by_text[row.entry.text]
            was_counted = old_amounts and all(value for value, _currency in old_amounts)
            if was_counted and (row.value, row.currency) not in old_amounts and not row.is_doubtful:
                return _describe_changed_amount(row)
        return None

    def has_only_grown(self, before: Document, now: Document) -> bool:
        # `in` consumes the generator, so each old row must come after the one that was found before it.
        remaining_texts = (row.entry.text for row in read_book(now).transactions)
        return all(row.entry.text in remaining_texts for row in read_book(before).transactions)

    def find_copies(self, document: Document) -> list[Entry]:
        return read_book(document).copies

    def find_fixable_parts(self, document: Document) -> Mapping[int, set[str]]:
        book = read_book(document)
        lines_with_wrong_balance = {row.entry.line for row, _expected in find_wrong_balances(book)}

        parts_by_line = {}
        for row in book.transactions:
            parts = set()
            if not row.is_sourced:
                parts.add("source")
            if row.problem:
                parts.add("amount")
            if row.entry.line in lines_with_wrong_balance:
                parts.add("balance")
            parts_by_line[row.entry.line] = parts
        return parts_by_line

    def find_superseded_lines(self, before: Document, now: Document, added_records: Sequence[Record]) -> set[int]:
        """Return the lines of the old rows whose transaction is still booked by a row that is not new."""
        added_lines = {record.entry.line for record in added_records}
        kept_rows: dict[Hashable, list[Transaction]] = defaultdict(list)
        for row in read_book(now).transactions:
            if row.identity and row.entry.line not in added_lines:
                kept_rows[row.identity].append(row)

        lines = set()
        for old_row in read_book(before).transactions:
            if any(old_row.repeats(kept_row) for kept_row in kept_rows[old_row.identity]):
                lines.add(old_row.entry.line)
        return lines

    def describe_missing_balance(self, before: Document, now: Document, added_records: Sequence[Record]) -> str:
        """Return what the balance lacks after rows were archived, as in "+7.00 USD", or "" if it lacks nothing.

        Ordinary rows that the same change adds are left out of the comparison.
        """
        added_lines = {record.entry.line for record in added_records}
        kept_or_carried_rows = [
            row
            for row in read_book(now).transactions
            if row.entry.line not in added_lines or OPENING_BALANCE.search(row.entry.text)
        ]
        old_balances = sum_by_currency(read_book(before).transactions)
        new_balances = sum_by_currency(kept_or_carried_rows)

        missing_amounts = []
        for currency in old_balances | new_balances:
            difference = old_balances.get(currency, 0) - new_balances.get(currency, 0)
            if difference:
                missing_amounts.append(f"{difference:+f} {currency}")
        return " and ".join(missing_amounts)


LEDGER = LedgerFile()


@lru_cache(maxsize=8)
def _read_records(document: Document) -> list[Record]:
    records = []
    for row in read_book(document).transactions:
        text_without_empty_cells = re.sub(r"\|+", "|", strip_formatting(row.entry.text))
        records.append(Record(text_without_empty_cells + row.mark, row.entry, row.entry.text))
    return records


def _find_transaction(document: Document, entry: Entry) -> Transaction:
    return next(row for row in read_book(document).transactions if row.entry == entry)


def _find_added_rows(base: Document, side: Document) -> list[Transaction]:
    added_records = subtract_records(_read_records(side), _read_records(base))
    added_lines = {record.entry.line for record in added_records}
    return [row for row in read_book(side).transactions if row.entry.line in added_lines]


def _find_totals_changed_by_both(base: Document, ours: Document, theirs: Document) -> set[int]:
    """Return the lines of their totals in each currency for which we wrote a new total."""
    old_texts = {strip_formatting(total.entry.text) for total in read_book(base).totals}
    currencies = {
        total.currency for total in read_book(ours).totals if strip_formatting(total.entry.text) not in old_texts
    }
    return {total.entry.line for total in read_book(theirs).totals if total.currency in currencies}


def _group_by_amount(rows: Iterable[Transaction]) -> dict[Hashable, list[Transaction]]:
    groups: dict[Hashable, list[Transaction]] = defaultdict(list)
    for row in rows:
        groups[row.value, row.currency].append(row)
    return groups


def _describe_changed_amount(row: Transaction) -> IndirectEdit:
    amount = f"nothing ({row.problem})" if row.value is None else f"{row.value:+f} {row.currency}"
    message = f"this row now counts as {amount}, which it did not before this change"
    fix = "put back the header and heading above it, and write new amounts in the same format as the old ones."
    return IndirectEdit(row.entry, message, fix)


def _are_certainly_same(first: Transaction, second: Transaction) -> bool:
    """Return whether two rows of equal amount have the same transaction id, close dates, and the same numbers."""
    if first.value is None or not first.ids.has_transaction_id or not second.ids.has_transaction_id:
        return False
    if first.day and second.day and abs((first.day - second.day).days) > _MAX_DAYS_BETWEEN_DUPLICATES:
        return False
    return first.ids.specific == second.ids.specific and _find_other_numbers(first) == _find_other_numbers(second)


def _may_be_same(first: Transaction, second: Transaction) -> bool:
    if first.ids.specific and second.ids.specific:
        return first.ids.is_compatible_with(second.ids)
    return _plain_words(first) == _plain_words(second)


def _plain_words(row: Transaction) -> str:
    return strip_formatting(row.entry.without_causes.text)


def _find_other_numbers(row: Transaction) -> list[str]:
    """Return the numbers in a row that are not dates or amounts, such as an account, an item or an instalment."""
    text = row.entry.without_causes.text
    meanings = column_meanings(row.entry.columns)
    if meanings:
        row_cells = zip(meanings, split_cells(text), strict=False)
        text = " ".join(cell for meaning, cell in row_cells if meaning not in _DATE_AND_MONEY_COLUMNS)

    for amount_text in amounts.find_amounts(text):
        text = text.replace(amount_text, " ")
    text = dates.blank_dates(text, dates.find_dates(text))
    return sorted(word for word in split_into_words(text) if re.search(r"\d", word))
