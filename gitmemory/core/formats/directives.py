"""Read the directive log: the owner's instructions to the agent (usually HUMAN_DIRECTIVE.md).

Each instruction is a *directive*. The agent acknowledges it with an *ack* below it. This module keeps the two apart:

    ## 2026-03-01 — owner
    No paid ads.
    > ack: ads paused
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gitmemory.core.formats.directive_entries import ACK, group_into_entries
from gitmemory.core.formats.role import AppendOnly, IndirectEdit, Record
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.document import Document, Grouping
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import Marks
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import strip_formatting

# Matches words that describe the log itself, as in "This file has my instructions, newest first".
_ABOUT_THE_FILE = regex(
    r"(?i)\b(?:th(?:is|e) (?:file|document|log|page|list)|below|here|append\w*|(?:newest|latest|oldest"
    r"|most recent) (?:\w+ )?(?:first|last|at|on|wins)"
    r"|(?:messages|instructions|directives|orders|notes) (?:from|for|to|go|are)|agent (?:reads|checks)"
    r"|read (?:by|at|on)|format:"
    r"|ce fichier|diese datei|este archivo)\b|本文件|此文件"
)
# Matches a heading such as "Archived", "Old directives" or "Done (2025)".
_ARCHIVE_HEADING = regex(
    r"(?i)\W*(?:archived?|archives|old(?:er)?|past|previous|superseded|expired|obsolete|retired|inactive"
    r"|revoked|withdrawn|cancell?ed|completed|done|resolved|processed|handled|no longer \w+|not in force"
    r"|archiv|archivo|归档|已归档|已完成)"
    r"(?: (?:directives|orders|instructions|messages|items|entries))?\W*(?:$|[(/—–:-])"
    r"|\D*\barchiv(?:ed|ée?s?|iert\w*|ad[oa]s?|iat[aeio])\W*(?:$|[(/—–:-])"  # any words, and then "archived"
)
# Matches "~~No paid ads.~~", with or without acks below it.
_STRUCK_OUT = regex(r"(?s)~~.*~~(?:\n>.*)?")
# Matches the "owner: " that follows the date in "2026-03-01 — owner: No paid ads".
_AUTHOR_PREFIX = regex(r"^[^:\n]{1,40}: ")
_MAX_DATE_PREFIX_CHARS = 30


class ParsedDirective(NamedTuple):
    """A directive, split into the owner's words and the agent's acks."""

    entry: Entry
    words: str  # what the owner wrote, including the heading
    acks: tuple[str, ...]
    whole_entry: Entry  # the same as `entry`, unless this directive was typed at the end of another directive's entry

    @property
    def identity(self) -> str:
        """The owner's words in a form that acks, re-wrapping and other bullets do not change."""
        lines = []
        for line in self.words.split("\n"):
            bullet = BULLET.match(line)
            if bullet:
                line = line[bullet.end() :]
            lines.append(line.lstrip("> "))
        return strip_formatting("".join(lines))

    @property
    def marks(self) -> Marks:
        """The date and other marks in the owner's words alone, so that a date in an ack does not count."""
        return self.entry._replace(text=self.words).marks

    @property
    def body(self) -> str:
        """The owner's words without their date and author."""
        if self.entry.shape == "directive":
            _heading, _, below_heading = self.words.partition("\n")
            return below_heading or self.words
        if " — " in self.words[:_MAX_DATE_PREFIX_CHARS]:
            return _AUTHOR_PREFIX.sub("", dates.strip_leading_date(self.words))
        return self.words


class DirectiveLog(AppendOnly):
    name = "directives"
    filename_hints = ("directive", "directives")
    noun = "directive"
    is_dated_by_heading = True
    dating_advice = 'put it under a heading such as "## {today} — owner". A reply starts with "> ack:".'
    correction = 'put it back as it was. Reply below it with "> ack: …"; only a newer directive overrides it.'

    @property
    def grouping(self) -> Grouping:
        return group_into_entries

    def records(self, document: Document) -> list[Record]:
        return _read_records(document)

    def entries_needing_date(self, document: Document, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry not in find_preamble(document)]

    def partial_text_records(self, document: Document) -> Mapping[Entry, Record]:
        """Identify each directive by the owner's words, so that adding an ack does not make it another directive."""
        return {record.entry: record for record in _read_records(document)}

    def find_indirect_edit(self, before: Document, now: Document) -> IndirectEdit | None:
        """Return the first directive that was moved. The order matters, because the last directive wins."""
        old_identities = dict.fromkeys(record.identity for record in _read_records(before))
        kept: dict[str, Record] = {}  # in their new order
        for record in _read_records(now):
            if record.identity in old_identities:
                kept.setdefault(record.identity, record)

        old_order = [identity for identity in old_identities if identity in kept]
        for expected_identity, record in zip(old_order, kept.values(), strict=True):
            if record.identity != expected_identity:
                return IndirectEdit(
                    record.entry, "this directive was moved", "put it back. The order matters: the last directive wins."
                )
        return None

    def find_superseded_lines(self, before: Document, now: Document, added_records: Sequence[Record]) -> set[int]:
        """Return the line of the last directive if it only gained a bullet at its end, which counts as appending."""
        old_records = _read_records(before)
        if not old_records or old_records[-1].entry.shape != "directive":
            return set()

        last = old_records[-1]
        old_text = last.words + "\n"
        for record in added_records:
            if record.words.startswith(old_text) and BULLET.match(record.words.removeprefix(old_text)):
                return {last.entry.line}
        return set()


DIRECTIVES = DirectiveLog()


@lru_cache(maxsize=8)
def read_directives(document: Document) -> list[ParsedDirective]:
    """Return the archived directives and then the active ones, each group oldest first.

    A directive with no date counts as being from the same day as the one before it.
    """
    directives = _read_in_file_order(document)
    if is_newest_first(document):
        directives = directives[::-1]
    days = dates.resolve_days([directive.marks.written_date() for directive in directives])

    sort_keys = {}
    current_day = date.min
    for directive, day in zip(directives, days, strict=True):
        current_day = day or current_day
        is_active = not is_archived(document, directive.entry)
        sort_keys[directive.entry] = (is_active, current_day)
    return sorted(directives, key=lambda directive: sort_keys[directive.entry])


def read_active_directives(document: Document) -> list[ParsedDirective]:
    """Return the directives that are not archived, in file order."""
    return [directive for directive in _read_in_file_order(document) if not is_archived(document, directive.entry)]


def is_newest_first(document: Document) -> bool:
    """Return whether the log certainly has its newest directive at the top."""
    return _guess_newest_first(document) == {True}


def describe_unclear_order(document: Document) -> str:
    """Return a warning if ambiguous dates leave it unclear which directive is the newest, and otherwise ""."""
    if len(_guess_newest_first(document)) == 1:
        return ""
    return "The newest directive is not known: either number in their dates could be the month."


def _guess_newest_first(document: Document) -> set[bool]:
    """Return the possible answers to "is the log newest first?".

    Dates such as 03/04/2026 can be read in two ways, so the set may contain both True and False.
    """
    all_marks = [directive.marks for directive in read_active_directives(document)]
    answers = set()
    for days in dates.list_possible_readings([marks.written_date() for marks in all_marks]):
        moments = [(day, marks.sortable_time) for day, marks in zip(days, all_marks, strict=True) if day]
        steps_back = 0
        steps_forward = 0
        for (upper_day, upper_time), (lower_day, lower_time) in pairwise(moments):
            if upper_day == lower_day and not (upper_time and lower_time):
                continue  # nothing says which of the two came first
            if (lower_day, lower_time) < (upper_day, upper_time):
                steps_back += 1
            elif (lower_day, lower_time) > (upper_day, upper_time):
                steps_forward += 1
        answers.add(steps_back > steps_forward)
    return answers


def is_archived(document: Document, entry: Entry) -> bool:
    """Return whether a directive is struck out, or is under a heading such as "Archived"."""
    titles = entry.section
    if titles:
        first_heading = document.outline.headings[0]
        if first_heading.level == 1 and first_heading.section == titles[:1]:
            titles = titles[1:]  # the title of the whole file archives nothing
    if any(_ARCHIVE_HEADING.match(title) for title in titles):
        return True

    _heading, _, below_heading = entry.text.partition("\n")
    words = dates.strip_leading_date(below_heading or entry.text)
    return bool(_STRUCK_OUT.fullmatch(words))


@lru_cache(maxsize=8)
def find_preamble(document: Document) -> list[Entry]:
    """Return the paragraphs above the first dated directive that describe the file itself.

    Any other text up there may be an instruction, so it is treated as a directive.
    """
    preamble = []
    for entry in document.entries:
        if entry.shape == "directive" or entry.marks.written_date():
            break
        if entry.shape in ("paragraph", "quote") and _ABOUT_THE_FILE.search(entry.text):
            preamble.append(entry)
    return preamble


def directive_identity(text: str) -> str:
    """Return the `ParsedDirective.identity` of a directive of which only the text is known, as in the history."""
    entry = Entry(line=0, end_line=0, text=text, shape="directive", section=())
    return _parse_directive(entry).identity


def directive_body(text: str) -> str:
    """Return the `ParsedDirective.body` of a directive of which only the text is known, as in the history."""
    entry = Entry(line=0, end_line=0, text=text, shape="directive", section=())
    return _parse_directive(entry).body


@lru_cache(maxsize=8)
def _read_records(document: Document) -> list[Record]:
    return [Record(directive.identity, directive.entry, directive.words) for directive in _parse_entries(document)]


@lru_cache(maxsize=8)
def _parse_entries(document: Document) -> list[ParsedDirective]:
    """Return one directive for each entry, leaving out the preamble and placeholders such as "None yet"."""
    return [
        _parse_directive(entry)
        for entry in document.entries
        if not entry.marks.is_filler and entry not in find_preamble(document)
    ]


@lru_cache(maxsize=8)
def _read_in_file_order(document: Document) -> list[ParsedDirective]:
    directives = []
    for directive in _parse_entries(document):
        directives += _split_after_acks(document, directive)
    return directives


def _split_after_acks(document: Document, directive: ParsedDirective) -> list[ParsedDirective]:
    """Split a directive wherever the owner typed more below an ack, without adding a heading.

    The later text is a directive of its own, because the ack above it was not a reply to it.
    """
    entry = directive.entry
    if entry.shape != "directive" or not directive.acks:
        return [directive]

    lines = entry.text.split("\n")
    split_points = [index for index in range(2, len(lines)) if _is_text_after_ack(lines, index)]
    if not split_points:
        return [directive]

    # The entry's text has no blank lines, so find the line of the file that each of its lines came from.
    heading, *body = lines
    below_heading = range(entry.line + 1, entry.end_line + 1)
    non_blank = [number for number in below_heading if document.lines[number - 1].strip()]
    line_numbers = [entry.line, *non_blank[-len(body) :]]

    parts = []
    for start, end in pairwise([0, *split_points, len(lines)]):
        text = "\n".join(lines[start:end])
        part = entry._replace(line=line_numbers[start], end_line=line_numbers[end - 1], text=text)
        if start > 0:
            part = part._replace(shape="paragraph", section=(*entry.section, heading))
        parts.append(_parse_directive(part)._replace(whole_entry=entry))
    return parts


def _is_text_after_ack(lines: Sequence[str], index: int) -> bool:
    """Return whether `lines[index]` is ordinary text that directly follows a block quote with an ack in it."""
    line = lines[index]
    if line.startswith((">", "<!--")) or not re.search(r"\w", line):
        return False

    for index_above in reversed(range(index)):
        if not lines[index_above].startswith(">"):
            return False
        if ACK.match(lines[index_above]):
            return True
    return False


def _parse_directive(entry: Entry) -> ParsedDirective:
    """Sort the lines of an entry into the owner's words and the agent's acks."""
    first_line, *other_lines = entry.text.split("\n")
    owner_lines = [first_line]
    acks: list[str] = []
    is_inside_ack = False

    for line in other_lines:
        line = line.strip()
        is_quoted = line.startswith(">")
        ack_start = ACK.match(line) if is_quoted else None
        if ack_start:
            acks.append(line[ack_start.end() :].strip("*_ "))
            is_inside_ack = True
        elif is_inside_ack and is_quoted:
            acks[-1] = f"{acks[-1]} {line.lstrip('> ')}".strip()
        else:
            owner_lines.append(line)
            is_inside_ack = False

    return ParsedDirective(entry, "\n".join(owner_lines), tuple(acks), whole_entry=entry)
