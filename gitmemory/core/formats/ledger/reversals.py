"""Pair each reversal in a ledger with the row that it cancels.

Rows are never edited, so a mistake is corrected by a *reversal*: a row that has the opposite amount, and that refers to
the original row by its id, its date or its line.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from decimal import Decimal

from gitmemory.core.formats.ledger.model import Transaction
from gitmemory.core.text.patterns import regex

# Matches "Reverses the row of 2026-03-02" and "Reverses the row of line 7".
_REVERSAL_NOTE = regex(r"\bReverses the row of (\d{4}-\d\d-\d\d|line \d+)")
_ANY_LINE = "line"


def format_reversal_note(row: Transaction) -> str:
    """Return the note by which a reversal refers to `row`."""
    target = row.day or f"line {row.entry.line}"
    return f"Reverses the row of {target}"


def find_reversal_target(text: str) -> str:
    """Return the date or the "line N" in a reversal's note, or "" if the text has no such note."""
    match = _REVERSAL_NOTE.search(text)
    return match[1] if match else ""


def find_reversal_pairs(rows: Sequence[Transaction]) -> list[tuple[Transaction, Transaction]]:
    """Return an (original, reversal) pair for each row that was reversed.

    A row that reverses a reversal books the amount again, so it counts as an ordinary row and forms no pair.
    """
    earlier_rows: dict[Hashable, list[Transaction]] = defaultdict(list)  # keyed by value, currency and reference
    reversed_lines: set[int] = set()
    reversal_lines: set[int] = set()

    def find_original(reversal: Transaction, opposite_value: Decimal) -> Transaction | None:
        for reference in _references_made_by(reversal):
            candidates = earlier_rows.get((opposite_value, reversal.currency, reference), [])
            latest_first = candidates[::-1]
            # Prefer a row that is not a reversal itself, and then the latest row.
            for candidate in sorted(latest_first, key=lambda row: row.entry.line in reversal_lines):
                if candidate.entry.line not in reversed_lines:
                    return candidate
        return None

    pairs = []
    for row in _select_candidates(rows):
        if not row.value:
            continue

        original = find_original(row, row.value.copy_negate())
        if original:
            reversed_lines.add(original.entry.line)
            if original.entry.line not in reversal_lines:
                reversal_lines.add(row.entry.line)
                pairs.append((original, row))

        for reference in _references_to(row):
            earlier_rows[row.value, row.currency, reference].append(row)
    return pairs


def _select_candidates(rows: Sequence[Transaction]) -> list[Transaction]:
    """Return the rows that could be in a pair, oldest first, with the rows that have a reversal note at the end."""
    if not any(row.reverses for row in rows):  # then only a shared id can connect two rows
        id_counts = Counter(row.ids.specific for row in rows)
        rows = [row for row in rows if row.ids.specific and id_counts[row.ids.specific] > 1]
    return sorted(rows, key=lambda row: (bool(row.reverses), row.day or date.min))


def _references_to(row: Transaction) -> list[Hashable]:
    """Return all the ways in which a reversal could refer to a row."""
    day = str(row.day)
    return [row.ids.specific, (day, row.source), day, f"line {row.entry.line}", _ANY_LINE]


def _references_made_by(reversal: Transaction) -> list[Hashable]:
    """Return the ways in which a row refers to the row that it may reverse, most specific first."""
    references: list[Hashable] = []
    if reversal.ids.specific:
        references.append(reversal.ids.specific)

    target = reversal.reverses
    if target.startswith("line"):
        # Line numbers shift as the file changes. If that line has no such row, any row of the right amount will do.
        references += [target, _ANY_LINE]
    elif target:
        references += [(target, reversal.source), target]
    return references
