"""Split the directive log into entries, so that each directive is one entry together with the agent's replies.

A *directive* is an instruction from the owner. The agent acknowledges it with an *ack* below it:

    ## 2026-03-01 — owner
    No paid ads.
    > ack: ads paused
"""

from __future__ import annotations

import re

from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line

# Matches the start of an ack, such as "> ack:" or "> **Ack 2026-03-02:".
ACK = regex(r"(?:>[ \t]*)?[*_]{0,2}ack\b[^:\n]{0,40}:", re.IGNORECASE)


def group_into_entries(document: Document) -> list[Entry]:
    """Return the entries of a directive log, in file order.

    A dated heading and all the text below it are one entry. Elsewhere, each block is an entry, together with its acks.
    """
    dated_sections = _read_dated_sections(document)
    used_lines: set[int] = set()
    for entry in dated_sections:
        used_lines.update(range(entry.line, entry.end_line + 1))

    other_entries: list[Entry] = []
    for block in document.blocks:
        if block.line in used_lines:
            continue
        previous = other_entries[-1] if other_entries else None
        if previous and block.shape == "quote" and ACK.match(block.text):
            other_entries[-1] = previous._replace(end_line=block.end_line, text=f"{previous.text}\n> {block.text}")
        elif previous and _acts_as_heading_for(previous, block):
            other_entries[-1] = previous._replace(end_line=block.end_line, text=f"{previous.text}\n{block.text}")
        else:
            other_entries.append(block)

    return sorted(dated_sections + other_entries)


def _read_dated_sections(document: Document) -> list[Entry]:
    """Return one entry for each dated heading, with the text below that heading."""
    headings = document.outline.headings
    entries = []
    for index, heading in enumerate(headings):
        is_file_title = index == 0 and heading.level == 1 and len(headings) > 1
        if is_file_title or not _is_dated(heading):
            continue

        end_line = _find_section_end(document, index)
        body = [_normalize_line(line) for line in document.lines[heading.end_line : end_line]]
        title = heading.section[-1]
        text = "\n".join(line for line in [title, *body] if line)
        entries.append(Entry(heading.line, end_line, text, "directive", heading.section[:-1]))
    return entries


def _find_section_end(document: Document, heading_index: int) -> int:
    """Return the last line of text that belongs to a dated heading."""
    headings = document.outline.headings
    heading = headings[heading_index]

    end_line = len(document.lines)
    for later_index in range(heading_index + 1, len(headings)):
        later = headings[later_index]
        if later.level <= heading.level or _is_dated(later):
            end_line = later.line - 1
            break

    # Leave out the blank lines and horizontal rules at the end.
    while end_line > heading.end_line and not document.lines[end_line - 1].strip(" \t-*_"):
        end_line -= 1
    return end_line


def _normalize_line(line: str) -> str:
    """Collapse the whitespace in a line, and write its bullet as "-"."""
    words = one_line(line)
    if words.startswith(("* ", "+ ")):
        return f"- {words[2:]}"
    return words


def _is_dated(heading: Heading) -> bool:
    return dates.find_written_date(heading.section[-1]) is not None


def _acts_as_heading_for(entry: Entry, block: Entry) -> bool:
    """Return whether `entry` starts with only a date and a name, as in "2026-03-01 Ann", and `block` is its text."""
    first_line = entry.text.partition("\n")[0]
    if entry.shape != "paragraph" or not dates.find_leading_date(first_line):
        return False
    if len(dates.strip_leading_date(first_line).split()) > 1:
        return False
    return entry.section == block.section and not dates.find_leading_date(block.text)
