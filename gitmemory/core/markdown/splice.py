"""Edit a Markdown file by replacing whole lines, so that every other byte stays as it was.

Most functions here return a Splice, which describes one edit. `apply_splices` applies splices to a document.
Line numbers count from 1. A "label" is a line such as `**Reasons:**` or `- Done so far:`, which introduces a list.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from gitmemory.core.markdown.blocks import cell_spans, is_tab_separated, split_cells
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line

ITEM_NUMBER = regex(r"(\s*)(\d{1,9})(?=[.)](?:\s|$))")  # the indent and the number of "  12. Item"
HORIZONTAL_RULE = regex(r" {0,3}([-*_])(?: ?\1){2,} *$")  # "---", "* * *"
_OBSERVED_COMMENT_LINE = regex(r"\s*<!--\s*observed:[^<>]*-->\s*")  # "<!-- observed: 2026-03-02 -->"
_LINE_WITH_ENDING = regex(r"[^\n]*\n|[^\n]+")
_UNESCAPED_PIPE = regex(r"(?<!\\)\|")


class Splice(NamedTuple):
    """One edit: replace `height` lines, starting at `line`, with `lines`. A height of 0 inserts above that line."""

    line: int
    height: int
    lines: Sequence[str] = ()  # without line endings


def apply_splices(document: Document, *splices: Splice) -> Document:
    """Return a copy of the document with these splices applied. Their line numbers all refer to the original."""
    newline = _detect_newline(document)
    old_lines = _LINE_WITH_ENDING.findall(document.text)

    new_lines: list[str] = []
    next_index = 0  # the first old line that has been neither copied nor replaced
    for splice in sorted(splices, key=lambda splice: (splice.line, splice.height)):
        start_index = splice.line - 1
        new_lines += old_lines[next_index:start_index]
        if splice.lines and new_lines and not new_lines[-1].endswith("\n"):
            new_lines[-1] += newline
        new_lines += [line + newline for line in splice.lines]
        next_index = max(next_index, start_index + splice.height)
    new_lines += old_lines[next_index:]

    return Document("".join(new_lines), document.grouping, newline, document.cache, document.has_labels)


def _detect_newline(document: Document) -> str:
    """Return the line ending that most of the document's lines have."""
    line_count = document.text.count("\n")
    if line_count == 0:
        return document.fallback_newline
    crlf_count = document.text.count("\r\n")
    return "\r\n" if crlf_count > line_count / 2 else "\n"


def splice_to_replace(entry: Entry, lines: Sequence[str] = ()) -> Splice:
    """Return a splice that replaces an entry with these lines."""
    return _replace_range(entry.line, entry.end_line, lines)


def _replace_range(first_line: int, last_line: int, lines: Sequence[str] = ()) -> Splice:
    return Splice(first_line, last_line - first_line + 1, lines)


def _first_line_with_comment(entry: Entry) -> int:
    """Return the line where an entry starts, including any `<!-- observed: DATE -->` comment above it."""
    return entry.line - 1 if entry.observed else entry.line


def _line_at(document: Document, number: int) -> str | None:
    """Return the line with this number, or None if the number is outside the file."""
    if 1 <= number <= len(document.lines):
        return document.lines[number - 1]
    return None


def splice_to_remove(document: Document, entry: Entry) -> Splice:
    """Return a splice that removes an entry, and any comment that dates it.

    If the entry is between two blank lines or two "§" dividers, one of those is removed too.
    """
    first_line = _first_line_with_comment(entry)
    last_line = entry.end_line
    above = document.lines[first_line - 2].strip() if first_line > 1 else None
    below = document.lines[last_line].strip() if last_line < len(document.lines) else None

    if below in ("", "§") and (above == below or above is None):
        last_line += 1
    elif above == "§" and below is None:
        first_line -= 1
    return _replace_range(first_line, last_line)


def find_emptied_labels(document: Document, entries: Collection[Entry]) -> list[Heading]:
    """Return the labels that would have no items left if these entries were removed."""
    removed_entries = set(entries)
    affected_sections = set()
    for entry in removed_entries:
        for depth in range(len(entry.section) + 1):
            affected_sections.add(entry.section[:depth])

    affected_labels = [label for label in document.labels if label.section in affected_sections]
    return [label for label in affected_labels if removed_entries.issuperset(document.items_under(label))]


def label_lines(document: Document, label: Heading) -> range:
    """Return a label's line numbers, including any comment that dates it and the blank lines before its list."""
    start = label.line
    line_above = _line_at(document, start - 1)
    if line_above and _OBSERVED_COMMENT_LINE.fullmatch(line_above):
        start -= 1

    end = label.end_line + 1
    while not document.lines[end - 1].strip():
        end += 1
    return range(start, end)


def splices_to_remove_all(document: Document, entries: Collection[Entry]) -> list[Splice]:
    """Return the splices that remove these entries, and each label that would be left with no items."""
    label_ranges = [label_lines(document, label) for label in find_emptied_labels(document, entries)]
    splices = [Splice(lines.start, len(lines)) for lines in label_ranges]

    label_start_by_next_line = {lines.stop: lines.start for lines in label_ranges}
    for entry in entries:
        first_line = _first_line_with_comment(entry)
        if first_line not in label_start_by_next_line:
            splices.append(_remove_without_joining_lists(document, entry))
            continue

        # Remove the entry and the labels directly above it as one block, so that no double blank line is left.
        while first_line in label_start_by_next_line:
            first_line = label_start_by_next_line[first_line]
        entry_with_labels = entry._replace(line=first_line, observed="")
        splices.append(splice_to_remove(document, entry_with_labels))
    return splices


def _remove_without_joining_lists(document: Document, entry: Entry) -> Splice:
    """Return a splice that removes an entry.

    A paragraph between a label's list and another list becomes a rule. Otherwise the label would take over both lists.
    """
    if entry.shape == "item":
        return splice_to_remove(document, entry)

    next_entry = next((candidate for candidate in document.entries if candidate.line > entry.line), None)
    is_above_a_list = next_entry and next_entry.shape == "item" and next_entry.section == entry.section
    first_line = _first_line_with_comment(entry)
    if is_above_a_list and _find_label_covering(document, first_line):
        return _replace_range(first_line, entry.end_line, ["---"])
    return splice_to_remove(document, entry)


def splice_to_append(document: Document, lines: Sequence[str]) -> Splice:
    """Return a splice that adds lines at the end of the file, after a blank line."""
    if document.lines and document.lines[-1].strip():
        lines = ["", *lines]
    return Splice(len(document.lines) + 1, 0, list(lines))


def splice_to_insert_item(document: Document, line: int, lines: Sequence[str]) -> Splice:
    """Return a splice that inserts a list item above `line`, with blank lines to keep it apart from other blocks."""
    above = _line_at(document, line - 1) or ""
    below = _line_at(document, line) or ""
    is_above_an_item = any(entry.line == line and entry.shape == "item" for entry in document.entries)

    new_lines = list(lines)
    if above.lstrip().startswith("|"):
        new_lines.insert(0, "")
    if below.strip() and not is_above_an_item and not below.startswith("#"):
        new_lines.append("")
    return Splice(line, 0, new_lines)


def splice_to_insert_outside_labels(document: Document, line: int, lines: Sequence[str]) -> Splice:
    """Return a splice that inserts a top-level list item above `line`.

    If the item would become part of a label's list there, it goes above the label or below that list instead.
    """
    label = _find_label_covering(document, line)
    if not label:
        return splice_to_insert_item(document.without_labels, line, lines)

    items = document.items_under(label)
    if line <= items[0].line:
        return splice_to_insert_outside_labels(document, label_lines(document, label).start, lines)
    after_a_rule = ["", "---", "", *lines]  # a blank line alone would not end the label's list
    return splice_to_insert_item(document.without_labels, items[-1].end_line + 1, after_a_rule)


def _find_label_covering(document: Document, line: int) -> Heading | None:
    """Return the label paragraph whose list a top-level item would join, if it were inserted above this line."""
    headings_above = [heading for heading in document.outline.headings if heading.line < line and not heading.is_bullet]
    if not headings_above or not headings_above[-1].is_label:
        return None
    label = headings_above[-1]

    list_end = document.items_under(label)[-1].end_line
    has_entry_between = any(list_end < entry.line < line for entry in document.entries)
    if has_entry_between or _has_rule(document.lines[list_end : line - 1]):
        return None
    return label


def _has_rule(lines: Sequence[str]) -> bool:
    return any(HORIZONTAL_RULE.match(line) for line in lines)


def end_of_section(document: Document, heading_line: int) -> int:
    """Return the number of the line after the last text under the heading or label on `heading_line`.

    Pass 0 for the text above the first heading. A label covers only its list. A heading covers everything up to the
    next heading, including any labels.
    """
    for label in document.labels:
        if label.line == heading_line:
            return document.items_under(label)[-1].end_line + 1

    later_heading_lines = [
        heading.line for heading in document.outline.headings if heading.line > heading_line and not heading.is_label
    ]
    end = min(later_heading_lines, default=len(document.lines) + 1)

    # Step back over blank lines and rules, but not into the heading's underline or the front matter.
    first_body_line = _first_body_line(document, heading_line)
    while end > first_body_line and not document.lines[end - 2].strip(" \t-*_"):
        end -= 1
    return end


def _first_body_line(document: Document, heading_line: int) -> int:
    """Return the number of the first line that is below both the heading and the file's front matter."""
    last_header_line = 0
    for heading in document.outline.headings:
        if heading.line == heading_line:
            last_header_line = heading.end_line
    for hidden in document.outline.hidden:
        if hidden.kind == "front matter":
            last_header_line = max(last_header_line, hidden.text.count("\n"))
    return last_header_line + 1


def group_into_lists(document: Document) -> list[list[Entry]]:
    """Group the document's entries into unbroken lists and tables. Each paragraph is a group of its own."""
    groups: list[list[Entry]] = []
    for entry in document.entries:
        if groups and _continues_list(document, groups[-1][-1], entry):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return groups


def _continues_list(document: Document, previous: Entry, entry: Entry) -> bool:
    """Return whether an entry is in the same list or table as the entry before it.

    After a gap, a new list starts at a rule, at a return to number 1, or at a switch between bullets and numbers.
    """
    if entry.shape not in ("item", "row") or entry.list_key != previous.list_key:
        return False
    lines_between = document.lines[previous.end_line : entry.line - 1]
    if not lines_between:
        return True
    if _has_rule(lines_between):
        return False

    number = _item_number(document, entry)
    previous_number = _item_number(document, previous)
    if number is None or previous_number is None:
        return number is None and previous_number is None
    restarts_at_one = number == 1 and previous_number > 1
    return not restarts_at_one


def renumber_lists(document: Document, *earlier_versions: Document) -> Document:
    """Renumber each list that was numbered consecutively in the earlier versions. Other lists keep their numbers."""
    old_starts = _find_list_starts(earlier_versions)

    splices = []
    for numbered_items in _find_numbered_lists(document):
        # The items may come from several earlier lists, so follow the majority.
        candidates = [old_starts[entry.content_key] for entry, _ in numbered_items if entry.content_key in old_starts]
        start = max(candidates, key=candidates.count, default=None)
        if start is None:
            continue
        for expected_number, (entry, number) in enumerate(numbered_items, start):
            if number != expected_number:
                splices.append(splice_to_replace(entry, with_number(document.lines_of(entry), expected_number)))
    return apply_splices(document, *splices)


def _find_list_starts(documents: Sequence[Document]) -> dict[Hashable, int | None]:
    """Map each numbered item's content to the first number of its list, or to None if the list is not consecutive."""
    starts: dict[Hashable, int | None] = {}
    for document in documents:
        for numbered_items in _find_numbered_lists(document):
            numbers = [number for _, number in numbered_items]
            first_number = numbers[0]
            is_consecutive = numbers == list(range(first_number, first_number + len(numbers)))
            for entry, _ in numbered_items:
                starts[entry.content_key] = first_number if is_consecutive else None
    return starts


def _find_numbered_lists(document: Document) -> list[list[tuple[Entry, int]]]:
    """Return each numbered list as (entry, number) pairs."""
    numbered_lists = []
    for group in group_into_lists(document):
        numbered_items = []
        for entry in group:
            number = _item_number(document, entry)
            if number is not None:
                numbered_items.append((entry, number))
        if numbered_items:
            numbered_lists.append(numbered_items)
    return numbered_lists


def _item_number(document: Document, entry: Entry) -> int | None:
    if entry.shape != "item":
        return None
    match = ITEM_NUMBER.match(document.lines[entry.line - 1])
    return int(match[2]) if match else None


def with_number(lines: Sequence[str], number: int) -> list[str]:
    """Give a numbered list item a new number. If the number gets longer, indent the item's other lines to match."""
    first_line, *other_lines = lines
    match = ITEM_NUMBER.match(first_line)
    if not match:
        return list(lines)

    indent, old_number = match.groups()
    extra_indent = " " * max(0, len(str(number)) - len(old_number))
    new_first_line = f"{indent}{number}{first_line[match.end() :]}"
    new_other_lines = [extra_indent + line if line else "" for line in other_lines]
    return [new_first_line, *new_other_lines]


def match_row_style(row: str, model_row: str) -> str:
    """Rewrite a row such as "| a | b |" in the style of another row: with tabs, or without outer pipes.

    In a table that has no outer pipes, a row that has them would end the table.
    """
    if is_tab_separated(model_row):
        with_tabs = "\t".join(split_cells(row))
        return with_tabs if is_tab_separated(with_tabs) else row
    if model_row.lstrip().startswith("|"):
        return row

    # An empty first or last cell needs its outer pipe.
    row_cells = split_cells(row)
    if not row_cells[0]:
        return row
    row = row.removeprefix("| ")
    if row_cells[-1]:
        row = row.removesuffix(" |")
    return row


def with_cell(row: str, index: int, text: str) -> str:
    """Replace the text of one cell in a table row, adding empty cells if the row is too short."""
    if is_tab_separated(row):
        return "\t".join(_set_cell(row.split("\t"), index, text))

    spans = cell_spans(row)
    if index >= len(spans):
        return format_table_row(_set_cell(split_cells(row), index, text))

    # Change only this cell, so that the others keep their exact bytes.
    start, end = spans[index]
    new_cell = f" {text} "
    is_padded = row[:end].endswith("  ")
    if is_padded:
        new_cell = new_cell.ljust(end - start)  # keep the table aligned
    return row[:start] + new_cell + row[end:]


def _set_cell(row_cells: Sequence[str], index: int, text: str) -> list[str]:
    new_cells = list(row_cells)
    while len(new_cells) <= index:
        new_cells.append("")
    new_cells[index] = text
    return new_cells


def escape_entry_text(text: str) -> str:
    """Make a user's text safe to write as an entry: put it on one line, and escape any "<!--"."""
    return one_line(text).replace("<!--", "&lt;!--")


def format_table_row(cells: Sequence[str]) -> str:
    """Format cells as a table row, escaping any pipes in them."""
    escaped_cells = [_UNESCAPED_PIPE.sub(r"\\|", cell) for cell in cells]
    return f"| {' | '.join(escaped_cells)} |"
