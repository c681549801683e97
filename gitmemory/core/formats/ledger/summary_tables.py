"""Find the tables and lists in a ledger that only sum up other rows, so that their money is not counted twice.

A *group* in this module is all the rows that have the same heading and the same columns.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import chain, groupby
from operator import attrgetter

from gitmemory.core.formats.ledger.columns import is_summary_title
from gitmemory.core.formats.ledger.model import Transaction, UncountedLine
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.text.patterns import regex

Group = list[Transaction]

# Groups are compared in pairs. A ledger with more than this has one group per day or month, and none is a summary.
_MAX_GROUPS = 40
# Matches a row that starts with a period, such as "| 2026-03 |", "| Q1 |" or "| March 2026 |".
_PERIOD_CELL = regex(r"(?i)\| (?:\d{4}-\d\d|Q[1-4]\b[^|]*|week\b[^|]*|[a-zé]{3,9}\.? \d{4}) \|")


def drop_summary_rows(rows: list[Transaction]) -> tuple[list[Transaction], list[UncountedLine]]:
    """Return the rows without those that sum up other rows, and the rows that were dropped.

    A group is dropped if it is labelled as a summary and also adds up to the same sums as other rows. If only one of
    those two things is true, its rows are kept but marked as doubtful.
    """
    groups = _group_rows(rows)
    if not 1 < len(groups) <= _MAX_GROUPS:
        return rows, []

    # Look at the likeliest summaries first: the labelled groups, and the small ones.
    groups.sort(key=lambda group: (not _is_labelled_as_summary(group), len(group)))

    counted_groups = groups
    dropped: list[UncountedLine] = []
    doubts: dict[Entry, str] = {}
    for group in groups:
        other_groups = [other for other in counted_groups if other is not group]
        all_other_rows = list(chain.from_iterable(other_groups))
        summarized_rows = _find_summarized_rows(group, [*other_groups, all_other_rows])
        is_labelled = _is_labelled_as_summary(group)

        if summarized_rows and is_labelled:
            dropped += [UncountedLine(row.entry, "it sums up other rows") for row in group]
            counted_groups = other_groups
        elif summarized_rows or (is_labelled and other_groups):
            first_line = (summarized_rows or all_other_rows)[0].entry.line
            for row in group:
                doubts[row.entry] = f"it may repeat or sum up line {first_line} and others"
            counted_groups = other_groups

    dropped_entries = {line.entry for line in dropped}
    kept_rows = []
    for row in rows:
        if row.entry in doubts:
            kept_rows.append(row.with_doubt(doubts[row.entry]))
        elif row.entry not in dropped_entries:
            kept_rows.append(row)
    return kept_rows, dropped


def _group_rows(rows: list[Transaction]) -> list[Group]:
    counted_rows = [row for row in rows if row.value is not None and not row.is_opening]
    groups: dict[Hashable, Group] = defaultdict(list)
    for (section, columns), adjacent_rows in groupby(counted_rows, attrgetter("entry.section", "entry.columns")):
        groups[topic_of(section), columns] += adjacent_rows
    return list(groups.values())


def _is_labelled_as_summary(group: Group) -> bool:
    """Return whether the heading or the first column announces a summary, or every row is for a whole period."""
    entry = group[0].entry
    subheadings = entry.section[1:]
    title = " ".join(subheadings[-1:] + entry.columns[:1])
    return is_summary_title(title) or all(_PERIOD_CELL.match(row.entry.text) for row in group)


def _find_summarized_rows(summary: Group, candidates: list[Group]) -> Group | None:
    for candidate in candidates:
        if candidate and _has_same_sums(summary, candidate):
            return candidate
    return None


def _has_same_sums(summary: Group, rows: Group) -> bool:
    """Return whether `rows` add up to the sums in `summary`: day by day if it has dates, and otherwise in total."""
    summary_ids = _collect_ids(summary)
    row_ids = _collect_ids(rows)
    if summary_ids and row_ids and summary_ids.isdisjoint(row_ids):
        return False  # the ids show that these are different transactions

    by_day = all(row.day for row in summary)
    summary_sums = _nonzero_sums(summary, by_day)
    return bool(summary_sums) and summary_sums.items() <= _nonzero_sums(rows, by_day).items()


def _collect_ids(rows: Sequence[Transaction]) -> set[str]:
    return {identifier for row in rows for identifier in row.ids.specific}


def _nonzero_sums(rows: Sequence[Transaction], by_day: bool) -> dict[Hashable, Decimal]:
    sums: dict[Hashable, Decimal] = defaultdict(Decimal)
    for row in rows:
        day = row.day if by_day else None
        sums[row.currency, day] += row.value or 0
    return {key: value for key, value in sums.items() if value}
