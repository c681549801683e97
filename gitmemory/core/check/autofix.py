"""Implement `check --fix`: add missing dates to memory entries, and sort entries by date. It never invents a date.

An entry is one list item, table row or paragraph. A label is a line that only introduces a list, such as "Pricing:".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Fixed
from gitmemory.core.check import changes
from gitmemory.core.check.edit_guard import Edit, read_for_editing, require_only_intended_changes, write_document
from gitmemory.core.formats.ledger.columns import column_meanings
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import (
    ITEM_NUMBER,
    Splice,
    apply_splices,
    end_of_section,
    label_lines,
    with_cell,
    with_number,
)
from gitmemory.core.rules import check_change
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.dating import _was_oldest_first, entry_order, undated_entry
from gitmemory.core.rules.rule import Rule
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

# The markup before the text of a line, such as "- ", "> 1. " or "  * [x] ".
_LINE_PREFIX = regex(r"[ \t>]*(?:(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[.\][ \t]+)?)?")


class _Block(NamedTuple):
    """Lines that move together: one entry, or a dated heading or label with everything under it."""

    line: int
    end_line: int
    day: date
    group: object  # blocks can swap places only if they have the same group


def fix_dates_and_order(
    store: Store, everything: bool, only_paths: Sequence[str], old_findings: Sequence[Finding]
) -> list[Fixed]:
    """Date and sort the entries of the memory files, and return what was done to each file that changed.

    Uncommitted entries are always fixed, and get today's date. A committed entry is fixed if one of `old_findings`
    points at it, or if `everything` is true. It gets the date of the commit since which it has said what it says now.
    """
    results = []
    with write_lock(store.repository):
        for path in store.layout.paths(MEMORY):
            if not store.work_tree.is_file(path) or (only_paths and path not in only_paths):
                continue
            findings_in_file = [finding for finding in old_findings if finding.path == path]
            if result := _FileFixer(store, path, everything, findings_in_file).fix():
                results.append(result)
    return results


class _FileFixer:
    """Fixes one memory file."""

    def __init__(self, store: Store, path: str, everything: bool, old_findings: Sequence[Finding]) -> None:
        self._store = store
        self._path = path
        self._everything = everything
        self._old_findings = old_findings

    def fix(self) -> Fixed | None:
        """Fix and write the file. Return None if there was nothing to change."""
        original = read_for_editing(self._store, self._path, MEMORY)

        date_splices = _make_date_splices(original, self._choose_missing_dates(original))
        splice_by_line = {splice.line: splice for splice in date_splices.values()}  # entries can share a label's splice
        dated = apply_splices(original, *splice_by_line.values())

        fixed, moved_count = self._sort_entries(dated)
        if fixed == original:
            return None

        require_only_intended_changes(
            self._path, original, Edit(fixed, list(date_splices), added_count=0, may_reorder=True)
        )
        write_document(self._store, self._path, fixed)
        return Fixed(self._path, len(date_splices), moved_count)

    def _choose_missing_dates(self, document: Document) -> dict[Entry, date]:
        """Return the date to give each undated entry. Skip an entry whose date is unknown."""
        today = self._store.today
        reported = self._find_entries_breaking(undated_entry, document)
        undated = [entry for entry in reported if not entry.marks.written_date(today)]

        may_include_committed = self._everything or self._old_findings
        if not undated or not may_include_committed:
            return dict.fromkeys(undated, today)
        days = _read_dates_from_history(self._store, self._path, document)
        return {entry: days[entry] for entry in undated if entry in days}

    def _sort_entries(self, document: Document) -> tuple[Document, int]:
        """Return the document with its misplaced entries in date order, and how many blocks were moved.

        The dated entries of a list swap places with each other, so all other lines and the list's numbers stay put.
        """
        misplaced = self._find_entries_breaking(entry_order, document)
        if not misplaced:
            return document, 0

        block_by_entry = {}
        for entry in document.entries:
            if block := _find_block(document, entry, self._store.today):
                block_by_entry[entry] = block
        blocks_by_group: dict[object, list[_Block]] = defaultdict(list)
        for block in dict.fromkeys(block_by_entry.values()):
            blocks_by_group[block.group].append(block)

        movable = [entry for entry in misplaced if entry in block_by_entry]
        blocks_to_move = {block_by_entry[entry] for entry in movable}
        topic_by_group = {block_by_entry[entry].group: topic_of(entry.section) for entry in movable}

        (file_change,) = self._as_change(document).files
        splices = []
        moved_count = 0
        for group, topic in topic_by_group.items():
            old_order = blocks_by_group[group]
            new_order = _sort_blocks(old_order, blocks_to_move, _was_oldest_first(file_change, topic))
            if new_order == old_order:
                continue
            moved_count += len(blocks_to_move.intersection(old_order))
            for old_block, new_block in zip(old_order, new_order, strict=True):
                if old_block != new_block:
                    splices.append(_replace_block(document, old_block, new_block))
        return apply_splices(document, *splices), moved_count

    def _find_entries_breaking(self, rule: Rule, document: Document) -> list[Entry]:
        """Return the entries that the rule reports now, or that it reported in one of the old findings."""
        reported_lines: set[int] = set()
        for finding in [*check_change(self._as_change(document), [rule]), *self._old_findings]:
            if finding.rule == rule.name:
                reported_lines.update(place.line for place in (finding.place, *finding.related))
        return [
            entry for entry in document.entries if reported_lines.intersection(range(entry.line, entry.end_line + 1))
        ]

    def _as_change(self, document: Document) -> Change:
        """Return the change from HEAD to the document, or from no file at all if every entry is to be fixed."""
        store = self._store
        before = None
        if not self._everything and store.head.is_file(self._path):
            before = store.read(self._path, MEMORY, store.head)
        return changes.with_style_rules(changes.of_file_edit(store, self._path, MEMORY, before, document))


@retry_on_cache_error
def _read_dates_from_history(store: Store, path: str, document: Document) -> dict[Entry, date]:
    """Return the day since which each entry has said what it says now. Skip those older than a shallow clone."""
    with store.lineage_source().open_lineage() as lineage:
        moments = {
            entry: lineage.moment(version.since_step)
            for entry, version in lineage.entries_with_versions(path, document)
        }
    return {entry: date.fromisoformat(moment.date[:10]) for entry, moment in moments.items() if not moment.at_or_before}


def _make_date_splices(document: Document, days: Mapping[Entry, date]) -> dict[Entry, Splice]:
    """Return the splice that adds the date for each entry.

    If all the items under a bulleted label get the same date, that date is written once, on the label.
    """
    splices: dict[Entry, Splice] = {}
    for label in reversed(document.labels):  # reversed, so that an outer label overrides the labels inside it
        items = document.items_under(label)
        day = days.get(items[0])
        if label.is_bullet and day and all(days.get(item) == day for item in items):
            splices |= dict.fromkeys(items, _add_date_to_line(document, label.line, day))

    for entry, day in days.items():
        if entry in splices:
            continue
        if entry.shape != "row":
            splices[entry] = _add_date_to_line(document, entry.line, day)
        elif splice := _add_date_to_row(document, entry, day):
            splices[entry] = splice
    return splices


def _add_date_to_line(document: Document, line_number: int, day: date) -> Splice:
    line = document.lines[line_number - 1]
    prefix = _LINE_PREFIX.match(line)
    text_start = prefix.end() if prefix else 0
    return Splice(line_number, 1, [f"{line[:text_start]}{day} {line[text_start:]}"])


def _add_date_to_row(document: Document, row: Entry, day: date) -> Splice | None:
    """Return a splice that fills the empty date cell of a table row, or None if the row has no such cell."""
    line = document.lines[row.line - 1]
    for index, (meaning, cell) in enumerate(zip(column_meanings(row.columns), split_cells(line), strict=False)):
        if meaning == "date" and cell == "":
            return Splice(row.line, 1, [with_cell(line, index, str(day))])
    return None


def _sort_blocks(blocks: Sequence[_Block], to_move: Collection[_Block], oldest_first: bool) -> list[_Block]:
    """Return the blocks with those in `to_move` reinserted by date. The other blocks keep their order."""
    order = [block for block in blocks if block not in to_move]
    for block in blocks:
        if block in to_move:
            order.insert(_find_insert_position(block, order, to_move, oldest_first), block)
    return order


def _find_insert_position(
    block: _Block, order: Sequence[_Block], to_move: Collection[_Block], oldest_first: bool
) -> int:
    """Return the index in `order` at which a block belongs.

    A moved block counts as the newest of its day. Moved blocks of the same day keep their order.
    """
    if oldest_first:
        not_newer = [index for index, neighbour in enumerate(order) if neighbour.day <= block.day]
        return not_newer[-1] + 1 if not_newer else 0

    for index, neighbour in enumerate(order):
        if neighbour.day < block.day or (neighbour.day == block.day and neighbour not in to_move):
            return index
    return len(order)


def _find_block(document: Document, entry: Entry, today: date) -> _Block | None:
    """Return the lines that must move with an entry, or None if the entry is pinned or has no date."""
    if entry.marks.is_pinned:
        return None
    day = entry.marks.day(today)
    if not day:
        return None

    if label := _find_dated_label(document, entry):
        # A bulleted label gets the same group as the plain list items next to it.
        shape = "item" if label.is_bullet else "label"
        return _Block(
            line=label_lines(document, label).start,
            end_line=end_of_section(document, label.line) - 1,
            day=marks_of(label.section[-1]).day(today) or day,
            group=(shape, label.section[:-1], ()),
        )

    if entry.observed:  # its date is in a comment on the line above
        return _Block(entry.line - 1, entry.end_line, day, entry.list_key)
    if dates.find_written_date(entry.text, today):
        return _Block(entry.line, entry.end_line, day, entry.list_key)

    if heading := _find_dated_heading(document, entry):
        return _Block(heading.line, _last_line_under(document, heading), day, heading.section[:-1])
    return None


def _find_dated_label(document: Document, entry: Entry) -> Heading | None:
    """Return the outermost label that has a date and whose list contains the entry."""
    for label in document.labels:
        if (
            _is_under(entry, label)
            and dates.find_written_date(label.section[-1])
            and entry in document.items_under(label)
        ):
            return label
    return None


def _find_dated_heading(document: Document, entry: Entry) -> Heading | None:
    """Return the nearest heading above the entry that has a date and whose section contains the entry."""
    for heading in reversed(document.without_labels.outline.headings):
        if _is_under(entry, heading) and dates.find_written_date(heading.section[-1]):
            return heading
    return None


def _is_under(entry: Entry, heading: Heading) -> bool:
    return heading.line < entry.line and heading.section == entry.section[: len(heading.section)]


def _last_line_under(document: Document, heading: Heading) -> int:
    """Return the number of the last line of a heading's section, including its subsections."""
    headings = document.without_labels.outline.headings
    last_heading = heading
    for later_heading in headings[headings.index(heading) + 1 :]:
        if later_heading.level <= heading.level:
            break
        last_heading = later_heading
    return end_of_section(document, last_heading.line) - 1


def _replace_block(document: Document, old_block: _Block, new_block: _Block) -> Splice:
    """Return a splice that puts one block in the place of another. It takes over the old block's list number."""
    new_lines = document.lines[new_block.line - 1 : new_block.end_line]
    if list_number := ITEM_NUMBER.match(document.lines[old_block.line - 1]):
        new_lines = with_number(new_lines, int(list_number[2]))
    old_line_count = old_block.end_line - old_block.line + 1
    return Splice(old_block.line, old_line_count, new_lines)
