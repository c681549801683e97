"""Which row reverses which. One does only if it has the opposite amount and names the other: by its id, day or line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from datetime import date

from gitmemory.core.formats.ledger.model import Transaction
from gitmemory.core.text.patterns import regex

_MARK = regex(r"\bReverses the row of (\d{4}-\d\d-\d\d|line \d+)")


def reversal_mark(row: Transaction) -> str:
    return f"Reverses the row of {row.day or f'line {row.entry.line}'}"


def named_by(text: str) -> str:
    """The day or the line that a reversal's mark names, or ""."""
    found = _MARK.search(text)
    return found[1] if found else ""


def pairs_in(rows: Sequence[Transaction]) -> list[tuple[Transaction, Transaction]]:
    """Each reversed row, with its reversal. A row that reverses a reversal books the sum anew, and stands."""
    by_name: dict[Hashable, list[Transaction]] = defaultdict(list)  # by amount, and by each way of naming them
    reversed_lines, reversal_lines, pairs = set[int](), set[int](), []
    cited = Counter(row.ids.own for row in rows)
    has_marks = any(row.reverses for row in rows)
    involved = [row for row in rows if has_marks or (row.ids.own and cited[row.ids.own] > 1)]
    for row in sorted(involved, key=lambda each: (bool(each.reverses), each.day or date.min)):
        if not row.value:
            continue
        opposite = (row.value.copy_negate(), row.currency)
        names = [row.ids.own, *_fallbacks(row)] if row.reverses else [row.ids.own]
        alike = (reversed(by_name.get((opposite, name), ())) for name in names if name)
        found = (each for some in alike for each in sorted(some, key=lambda each: each.entry.line in reversal_lines))
        if undone := next((each for each in found if each.entry.line not in reversed_lines), None):
            reversed_lines.add(undone.entry.line)
            if undone.entry.line not in reversal_lines:
                reversal_lines.add(row.entry.line)
                pairs.append((undone, row))
        day, line = str(row.day), f"line {row.entry.line}"
        for name in (row.ids.own, (day, row.source), day, line, "line"):
            by_name[(row.value, row.currency), name].append(row)
    return pairs


def _fallbacks(reversal: Transaction) -> list[Hashable]:
    """The best first. A line's number changes as the file does, and then any row of that amount stands in for it."""
    named = reversal.reverses
    if named.startswith("line"):
        return [named, "line"]
    return [(named, reversal.source), named]
