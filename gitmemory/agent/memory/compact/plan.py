"""Plan the removal of entries from a file, and keep track of how large the file would then be."""

from __future__ import annotations

from collections import Counter, defaultdict

from gitmemory.core.base.config import Cap
from gitmemory.core.markdown.declarations import without_declarations
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import without_labels
from gitmemory.core.markdown.splice import (
    Splice,
    apply_splices,
    splice_to_replace,
    splices_to_remove_all,
)
from gitmemory.core.rules.files import NEAR_CAP_SHARE
from gitmemory.core.text import dates

# `compact` adds a comment to the file that lists a short hash of each entry that it removed.
_COMMENT_BASE_BYTES = 80
_COMMENT_BYTES_PER_ENTRY = 9
# Only a file that is far over its cap loses more entries than this. Its old log entries may go without a mention.
MAX_ENTRIES_IN_COMMENT = 200


class RemovalPlan:
    """The entries to drop or summarize. It keeps a running file size, so the file need not be parsed after each step.

    When the last entry under a date heading or a label (a line that introduces a list) goes, that line goes too.
    """

    def __init__(self, document: Document, cap: Cap) -> None:
        self.document = document
        self.dropped: set[Entry] = set()
        self.summarized: dict[Entry, list[Entry]] = {}  # maps an entry to all the entries that share its summary

        self._cap = cap
        without_comment = without_declarations(document)
        self._line_count = len(without_comment.lines)
        self._byte_count = without_comment.size
        self._old_comment_bytes = document.size - without_comment.size
        self._new_lines: dict[Entry, list[str]] = {}  # an empty list removes the entry

        self._day_heading_lines = _find_removable_day_headings(document.without_labels)
        self._entries_left_in_section = Counter(without_labels(entry.section) for entry in document.entries)
        self._labels_above: dict[Entry, list[Heading]] = defaultdict(list)
        self._items_left_under_label: Counter[Heading] = Counter()
        for label in document.labels:
            for item in document.items_under(label):
                self._labels_above[item].append(label)
                self._items_left_under_label[label] += 1

    @property
    def changed_entries(self) -> list[Entry]:
        return list(self._new_lines)

    def fits(self, share: float = NEAR_CAP_SHARE) -> bool:
        """Return whether the file would be under this share of its cap. As for the cap, our comment does not count."""
        return self._is_under(share, self._line_count, self._byte_count)

    def is_over_cap(self) -> bool:
        too_many_lines = self._cap.lines and self._line_count > self._cap.lines
        too_many_bytes = self._cap.bytes and self._byte_count > self._cap.bytes
        return bool(too_many_lines or too_many_bytes)

    def fits_with_comment(self) -> bool:
        """Return whether the file would be under 80% of its cap, counting the comment that lists what was removed."""
        listed_entries = min(len(self._new_lines), MAX_ENTRIES_IN_COMMENT)
        comment_bytes = self._old_comment_bytes + _COMMENT_BASE_BYTES + _COMMENT_BYTES_PER_ENTRY * listed_entries
        return self._is_under(NEAR_CAP_SHARE, self._line_count + 1, self._byte_count + comment_bytes)

    def replace_with_summary(self, entries: list[Entry], summary_line: str) -> None:
        """Put the summary in the place of the first entry, and remove the others."""
        self.summarized |= dict.fromkeys(entries, entries)
        self._replace(entries[0], [summary_line])
        for entry in entries[1:]:
            self._replace(entry, new_lines=[])

    def drop(self, entry: Entry) -> None:
        """Remove an entry. If it was summarized, remove that summary, and so all the entries that it covers."""
        for covered in self.summarized.get(entry, [entry]):
            self.summarized.pop(covered, None)
            self.dropped.add(covered)
            self._replace(covered, new_lines=[])

    def apply(self) -> Document:
        """Return the document with all the planned changes."""
        splices = []
        for section, heading_lines in self._day_heading_lines.items():
            if not self._entries_left_in_section[section]:
                splices += [Splice(line, height=1) for line in heading_lines]
        splices += [splice_to_replace(entry, lines) for entry, lines in self._new_lines.items() if lines]
        splices += splices_to_remove_all(
            self.document, [entry for entry, lines in self._new_lines.items() if not lines]
        )
        return apply_splices(self.document, *splices)

    def _is_under(self, share: float, line_count: int, byte_count: int) -> bool:
        lines_fit = not self._cap.lines or line_count < share * self._cap.lines
        bytes_fit = not self._cap.bytes or byte_count < share * self._cap.bytes
        return lines_fit and bytes_fit

    def _replace(self, entry: Entry, new_lines: list[str]) -> None:
        old_lines = self._new_lines.get(entry, self.document.lines_of(entry))
        self._new_lines[entry] = new_lines
        if old_lines and not new_lines:
            emptied_headings = [self.document.lines[number - 1] for number in self._count_removal(entry)]
            old_lines = old_lines + emptied_headings

        self._line_count += len(new_lines) - len(old_lines)
        self._byte_count += _count_bytes(new_lines) - _count_bytes(old_lines)

    def _count_removal(self, entry: Entry) -> list[int]:
        """Count the entry as removed. Return the line numbers of any labels and date heading that are left empty."""
        line_numbers: list[int] = []
        for label in self._labels_above[entry]:
            self._items_left_under_label[label] -= 1
            if not self._items_left_under_label[label]:
                line_numbers += range(label.line, label.end_line + 1)

        section = without_labels(entry.section)
        self._entries_left_in_section[section] -= 1
        if not self._entries_left_in_section[section]:
            line_numbers += self._day_heading_lines.get(section, [])
        return line_numbers


def _count_bytes(lines: list[str]) -> int:
    return sum(len(line.encode()) + len("\n") for line in lines)


def _find_removable_day_headings(document: Document) -> dict[tuple[str, ...], list[int]]:
    """Find the date headings, such as "### 2026-03-02", that have entries and nothing else under them.

    Return, for each such section, the line numbers of its heading and of its blank lines.
    """
    entry_lines: set[int] = set()
    for entry in document.entries:
        entry_lines.update(range(entry.line, entry.end_line + 1))

    headings = document.outline.headings
    removable: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for heading, next_heading in zip(headings, [*headings[1:], None], strict=False):
        end = next_heading.line if next_heading else len(document.lines) + 1
        body_lines = range(heading.end_line + 1, end)
        other_lines = [number for number in body_lines if number not in entry_lines]

        has_entries = len(other_lines) < len(body_lines)
        has_other_text = any(document.lines[number - 1].strip() for number in other_lines)
        has_subsection = next_heading and next_heading.level > heading.level
        if has_entries and not has_other_text and not has_subsection and dates.find_written_date(heading.section[-1]):
            removable[heading.section] += [*range(heading.line, heading.end_line + 1), *other_lines]
    return dict(removable)
