"""Editing a file by lines, so that every other byte stays as it was."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from gitmemory.core.markdown.blocks import cell_spans, cells, is_tabbed
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line

NUMBER = regex(r"(\s*)(\d{1,9})(?=[.)](?:\s|$))")
RULE = regex(r" {0,3}([-*_])(?: ?\1){2,} *$")
_OBSERVED_LINE = regex(r"\s*<!--\s*observed:[^<>]*-->\s*")


class Splice(NamedTuple):
    """Put `lines` in place of the `height` lines from `line` on. A height of 0 inserts them above that line."""

    line: int
    height: int
    lines: Sequence[str] = ()


def replacing(entry: Entry, lines: Sequence[str] = ()) -> Splice:
    return Splice(entry.line, entry.end_line - entry.line + 1, lines)


def removing(document: Document, entry: Entry) -> Splice:
    """An entry goes with the comment that dates it. If it stood between two blank lines or dividers, so does one."""
    first, lines = entry.line - bool(entry.observed), document.lines
    above = lines[first - 2].strip() if first > 1 else None
    below = lines[entry.end_line].strip() if entry.end_line < len(lines) else None
    if below in ("", "§") and above in (below, None):
        return Splice(first, entry.end_line - first + 2)
    if above == "§" and below is None:
        return Splice(first - 1, entry.end_line - first + 2)
    return Splice(first, entry.end_line - first + 1)


def emptied_labels(document: Document, entries: Collection[Entry]) -> list[Heading]:
    """Return the labels that have no item left once these entries are gone."""
    leaving = set(entries)
    sections = {entry.section[:depth] for entry in leaving for depth in range(len(entry.section) + 1)}
    labels = [label for label in document.labels if label.section in sections]
    return [label for label in labels if leaving.issuperset(document.items_under(label))]


def label_lines(document: Document, label: Heading) -> range:
    """Return a label's lines, with the comment that dates it and the blank lines between it and its list."""
    is_observed = label.line > 1 and bool(_OBSERVED_LINE.fullmatch(document.lines[label.line - 2]))
    end = label.end_line + 1
    while not document.lines[end - 1].strip():
        end += 1
    return range(label.line - is_observed, end)


def removing_all(document: Document, entries: Collection[Entry]) -> list[Splice]:
    """Return the splices that take out these entries, and each label that would be left with no item."""
    spans = [label_lines(document, label) for label in emptied_labels(document, entries)]
    label_at = {span.stop: span.start for span in spans}
    splices = [Splice(span.start, len(span)) for span in spans]
    for entry in entries:
        first = entry.line - bool(entry.observed)
        if first not in label_at:
            splices.append(_keeping_lists_apart(document, entry))
            continue
        while first in label_at:  # they go as one block, so that no double blank line stays
            first = label_at[first]
        splices.append(removing(document, entry._replace(line=first, observed="")))
    return splices


def _keeping_lists_apart(document: Document, entry: Entry) -> Splice:
    """A paragraph that ends a label's list leaves a rule, or the items below it would come under that label."""
    following = next((other for other in document.entries if other.line > entry.line), None)
    is_above_a_list = following and following.shape == "item" and following.section == entry.section
    first = entry.line - bool(entry.observed)
    if entry.shape != "item" and is_above_a_list and _label_reaching(document, first):
        return Splice(first, entry.end_line - first + 1, ["---"])
    return removing(document, entry)


def spliced(document: Document, *splices: Splice) -> Document:
    """New lines end as most of the file's lines do."""
    text = document.text
    end = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n" if "\n" in text else document.former_end
    old = re.findall(r"[^\n]*\n|[^\n]+", text)
    new: list[str] = []
    at = 0
    for splice in sorted(splices, key=lambda each: each[:2]):
        new += old[at : splice.line - 1]
        if splice.lines and new and not new[-1].endswith("\n"):
            new[-1] += end
        new += [line + end for line in splice.lines]
        at = max(at, splice.line - 1 + splice.height)
    return Document("".join(new + old[at:]), document.grouping, end, document.cache, document.has_labels)


def appending(document: Document, lines: Sequence[str]) -> Splice:
    """Lines for the end of the file, set off by a blank one."""
    gap = [""] if document.lines and document.lines[-1].strip() else []
    return Splice(len(document.lines) + 1, 0, [*gap, *lines])


def inserting_item(document: Document, line: int, lines: Sequence[str]) -> Splice:
    """A list item above `line`, with a blank line wherever it would else run into what is not a list."""
    above, below = (document.lines[at] if 0 <= at < len(document.lines) else "" for at in (line - 2, line - 1))
    is_item = any(entry.line == line and entry.shape == "item" for entry in document.entries)
    before = [""] if above.lstrip().startswith("|") else []
    return Splice(
        line, 0, [*before, *lines, *([""] if below.strip() and not is_item and not below.startswith("#") else [])]
    )


def inserting_outside_labels(document: Document, line: int, lines: Sequence[str]) -> Splice:
    """A top-level item above `line` or, if a paragraph's label would take it in there, above or below that list."""
    label = _label_reaching(document, line)
    if not label:
        return inserting_item(document.flat, line, lines)
    items = document.items_under(label)
    if line <= items[0].line:
        return inserting_outside_labels(document, label_lines(document, label).start, lines)
    return inserting_item(document.flat, items[-1].end_line + 1, ["", "---", "", *lines])  # only a rule ends the list


def _label_reaching(document: Document, line: int) -> Heading | None:
    """Return the paragraph's label under which a top-level item above this line would stand."""
    above = (heading for heading in reversed(document.outline.headings) if heading.line < line)
    label = next((heading for heading in above if not heading.is_bullet), None)
    if not label or not label.is_label:
        return None
    end = document.items_under(label)[-1].end_line
    has_entry_between = any(end < entry.line < line for entry in document.entries)
    if has_entry_between or any(map(RULE.match, document.lines[end : line - 1])):
        return None
    return label


def end_of_section(document: Document, heading_line: int) -> int:
    """The line below the last text under a heading and above the next one. 0 stands for the top of the file.

    A label's section ends with its list, and a heading's goes on past any label.
    """
    if label := next((label for label in document.labels if label.line == heading_line), None):
        return document.items_under(label)[-1].end_line + 1
    headings = (heading for heading in document.outline.headings if not heading.is_label)
    following = (heading.line for heading in headings if heading.line > heading_line)
    line = next(following, len(document.lines) + 1)
    floor = next((heading.end_line for heading in document.outline.headings if heading.line == heading_line), 0)
    floor = max(
        [floor, *(hidden.text.count("\n") for hidden in document.outline.hidden if hidden.kind == "front matter")]
    )
    while line - 1 > floor and not document.lines[line - 2].strip(" \t-*_"):
        line -= 1
    return line


def runs_of(document: Document) -> list[list[Entry]]:
    """The entries as unbroken lists and tables. A paragraph stands alone.

    After a gap, a list is new if it starts at 1 again, or has bullets in place of numbers or the reverse. So is one
    after a rule.
    """
    runs: list[list[Entry]] = []
    for above, entry in zip([None, *document.entries], document.entries, strict=False):
        number, before = (_number_of(document, each) if each else None for each in (entry, above))
        gap = document.lines[above.end_line : entry.line - 1] if above else []
        is_other_list = (number == 1 and (before or 0) > 1) or (number is None) != (before is None)
        starts_again = gap and (is_other_list or any(map(RULE.match, gap)))
        if above and above.setting == entry.setting and entry.shape in ("item", "row") and not starts_again:
            runs[-1].append(entry)
        else:
            runs.append([entry])
    return runs


def renumbered(document: Document, *earlier: Document) -> Document:
    """Number on the lists that counted up by one in the earlier versions. Any other list keeps its numbers."""
    starts: dict[Hashable, int | None] = {}
    for version in earlier:
        for numbered in _numbered_lists(version):
            numbers = [number for _, number in numbered]
            is_counted = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
            starts |= {entry.content: numbers[0] if is_counted else None for entry, _ in numbered}
    splices = []
    for numbered in _numbered_lists(document):
        known = [starts[entry.content] for entry, _ in numbered if entry.content in starts]
        start = max(known, key=known.count, default=None)
        if start is not None:
            for due, (entry, number) in enumerate(numbered, start):
                if number != due:
                    splices.append(replacing(entry, with_number(document.source(entry), due)))
    return spliced(document, *splices)


def with_number(lines: Sequence[str], number: int) -> list[str]:
    """A numbered item's lines. Its children must stay under its text."""
    first, *rest = lines
    match = NUMBER.match(first)
    pad = " " * max(0, len(str(number)) - len(match[2])) if match else ""
    return [f"{match[1]}{number}{first[match.end() :]}" if match else first, *(line and pad + line for line in rest)]


def edged_like(row: str, model: str) -> str:
    """Without its outer pipes, if its table has none: one there would end the table."""
    if is_tabbed(model):
        tabbed = "\t".join(cells(row))
        return tabbed if is_tabbed(tabbed) else row
    if model.lstrip().startswith("|") or not cells(row)[0]:
        return row
    return row.removeprefix("| ").removesuffix(" |" if cells(row)[-1] else "")


def with_cell(row: str, at: int, text: str) -> str:
    """A table's line with other text in one cell. The other cells keep their bytes."""
    if is_tabbed(row):
        parts = row.split("\t")
        return "\t".join([*parts[:at], *[""] * (at - len(parts)), text, *parts[at + 1 :]])
    spans = cell_spans(row)
    if at >= len(spans):
        return as_row([*cells(row), *[""] * (at - len(spans)), text])
    start, end = spans[at]
    width = end - start if row[:end].endswith("  ") else 0  # a padded table stays aligned
    return f"{row[:start]}{f' {text} '.ljust(width)}{row[end:]}"


def _numbered_lists(document: Document) -> list[list[tuple[Entry, int]]]:
    lists = (
        [(entry, number) for entry in run if (number := _number_of(document, entry)) is not None]
        for run in runs_of(document)
    )
    return list(filter(None, lists))


def _number_of(document: Document, entry: Entry) -> int | None:
    match = NUMBER.match(document.lines[entry.line - 1]) if entry.shape == "item" else None
    return int(match[2]) if match else None


def as_text(words: str) -> str:
    """A user's words on one line, unable to open a comment."""
    return one_line(words).replace("<!--", "&lt;!--")


def as_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in cells) + " |"
