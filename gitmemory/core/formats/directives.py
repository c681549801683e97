"""The directive log: the owner's words, apart from the agent's acks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from gitmemory.core.formats.role import AppendOnly, Disturbance, Record
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.document import Document, Grouping, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.marks import Marks
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line, plain

ACK = regex(r"(?:>[ \t]*)?[*_]{0,2}ack\b[^:\n]{0,40}:", re.IGNORECASE)
_ABOUT_THE_FILE = regex(
    r"(?i)\b(?:th(?:is|e) (?:file|document|log|page|list)|below|here|append\w*|(?:newest|latest|oldest"
    r"|most recent) (?:\w+ )?(?:first|last|at|on|wins)"
    r"|(?:messages|instructions|directives|orders|notes) (?:from|for|to|go|are)|agent (?:reads|checks)"
    r"|read (?:by|at|on)|format:"
    r"|ce fichier|diese datei|este archivo)\b|本文件|此文件"
)
_ARCHIVE = regex(
    r"(?i)\W*(?:archived?|archives|old(?:er)?|past|previous|superseded|expired|obsolete|retired|inactive"
    r"|revoked|withdrawn|cancell?ed|completed|done|resolved|processed|handled|no longer \w+|not in force"
    r"|archiv|archivo|归档|已归档|已完成)"
    r"(?: (?:directives|orders|instructions|messages|items|entries))?\W*(?:$|[(/—–:-])"
    r"|\D*\barchiv(?:ed|ée?s?|iert\w*|ad[oa]s?|iat[aeio])\W*(?:$|[(/—–:-])"  # any words, and then "archived"
)


class ParsedDirective(NamedTuple):
    entry: Entry
    words: str  # the owner's, from the heading on
    acks: tuple[str, ...]
    whole: Entry  # the entry that it is, or that it was typed at the end of

    @property
    def identity(self) -> str:
        """What stays the same through acks, re-wrapping and a change of bullets."""
        lines = (line[bullet.end() :] if (bullet := BULLET.match(line)) else line for line in self.words.split("\n"))
        return plain("".join(line.lstrip("> ") for line in lines))

    @property
    def marks(self) -> Marks:
        """The marks in the owner's words alone, so that an ack lends the directive no date."""
        return self.entry._replace(text=self.words).marks

    @property
    def body(self) -> str:
        """The words without their date and author."""
        if self.entry.shape == "directive":
            return self.words.partition("\n")[2] or self.words
        if " — " in self.words[:30]:
            return re.sub(r"^[^:\n]{1,40}: ", "", dates.without_leading(self.words))
        return self.words


class DirectiveLog(AppendOnly):
    name = "directives"
    cues = ("directive", "directives")
    noun = "directive"
    is_dated_by_heading = True
    dating_advice = 'put it under a heading such as "## {today} — owner". A reply starts with "> ack:".'
    correction = 'put it back as it was. Reply below it with "> ack: …"; only a newer directive overrides it.'

    @property
    def grouping(self) -> Grouping:
        return _grouped

    def records(self, document: Document) -> list[Record]:
        return _records(document)

    def dated(self, document: Document, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if entry not in preamble_of(document)]

    def known_by(self, document: Document) -> Mapping[Entry, Record]:
        """A directive is known by the owner's words, so that an ack changes nothing."""
        return {record.entry: record for record in _records(document)}

    def disturbance(self, before: Document, now: Document) -> Disturbance | None:
        old = dict.fromkeys(record.identity for record in _records(before))
        kept = {record.identity: record for record in reversed(_records(now)) if record.identity in old}
        in_order = sorted(kept.values(), key=lambda record: record.entry.line)
        for due, found in zip([identity for identity in old if identity in kept], in_order, strict=True):
            if due != found.identity:
                return Disturbance(found.entry, "this directive was moved", "put it back: the last directive wins.")
        return None

    def superseded(self, before: Document, now: Document, fresh: Sequence[Record]) -> set[int]:
        """A further bullet under the last dated heading appends to the log."""
        for last in _records(before)[-1:]:
            added = (
                record.words[len(last.words) + 1 :] for record in fresh if record.words.startswith(last.words + "\n")
            )
            if last.entry.shape == "directive" and any(map(BULLET.match, added)):
                return {last.entry.line}
        return set()


DIRECTIVES = DirectiveLog()


@lru_cache(maxsize=8)
def read_directives(document: Document) -> list[ParsedDirective]:
    """Oldest first, after the archived ones. One with no date is as new as its place makes it."""
    said = _in_file_order(document)[:: -1 if is_newest_first(document) else 1]
    ranks, day = {}, date.min
    for directive, own in zip(said, dates.settled([each.marks.stamp() for each in said]), strict=True):
        day = own or day
        ranks[directive.entry] = (not is_archived(document, directive.entry), day)
    return sorted(said, key=lambda each: ranks[each.entry])


def in_force(document: Document) -> list[ParsedDirective]:
    """The directives that are not archived, in the file's order."""
    return [directive for directive in _in_file_order(document) if not is_archived(document, directive.entry)]


def is_newest_first(document: Document) -> bool:
    return _ways(document) == {True}


def doubt_about_order(document: Document) -> str:
    is_clear = len(_ways(document)) == 1
    if is_clear:
        return ""
    return "Which is newest is not known: either number in their dates could be the month."


def _ways(document: Document) -> set[bool]:
    """For each reading of the dates, whether more steps from one directive to the next go back in time than on."""
    marks = [directive.marks for directive in in_force(document)]
    ways = set()
    for days in dates.readings([each.stamp() for each in marks]):
        moments = [(day, each.clock) for day, each in zip(days, marks, strict=True) if day]
        steps = ((old, new) for old, new in pairwise(moments) if old[0] != new[0] or (old[1] and new[1]))
        ways.add(sum((new < old) - (new > old) for old, new in steps) > 0)
    return ways


def is_archived(document: Document, entry: Entry) -> bool:
    """Under a heading such as "Archived" that is not the file's title, or struck out."""
    is_titled = bool(entry.section) and document.outline.headings[0][2:4] == (1, entry.section[:1])
    words = dates.without_leading(entry.text.partition("\n")[2] or entry.text)
    return any(map(_ARCHIVE.match, entry.section[is_titled:])) or bool(re.fullmatch(r"(?s)~~.*~~(?:\n>.*)?", words))


@lru_cache(maxsize=8)
def preamble_of(document: Document) -> list[Entry]:
    """What speaks of the file itself, above the first dated directive. Anything else there may be an order."""
    above = takewhile(lambda entry: entry.shape != "directive" and not entry.marks.stamp(), document.entries)
    return [entry for entry in above if entry.shape in ("paragraph", "quote") and _ABOUT_THE_FILE.search(entry.text)]


@lru_cache(maxsize=8)
def _wholes(document: Document) -> list[ParsedDirective]:
    return [
        _said(entry) for entry in document.entries if not entry.marks.is_filler and entry not in preamble_of(document)
    ]


@lru_cache(maxsize=8)
def _in_file_order(document: Document) -> list[ParsedDirective]:
    return [part for whole in _wholes(document) for part in _parts(document, whole)]


def _parts(document: Document, said: ParsedDirective) -> list[ParsedDirective]:
    """What is typed below an ack, with no heading of its own, is a further directive: that ack was not for it."""
    whole = said.entry
    lines = whole.text.split("\n")
    starts = [at for at in range(2, len(lines)) if _starts_a_part(lines, at)] if said.acks else []
    if whole.shape != "directive" or not starts:
        return [said]
    written = [at for at in range(whole.line + 1, whole.end_line + 1) if document.lines[at - 1].strip()]
    numbers = [whole.line, *written[1 - len(lines) :]]
    parts = []
    for start, end in pairwise([0, *starts, len(lines)]):
        part = whole._replace(line=numbers[start], end_line=numbers[end - 1], text="\n".join(lines[start:end]))
        part = part._replace(shape="paragraph", section=(*whole.section, lines[0])) if start else part
        parts.append(_said(part)._replace(whole=whole))
    return parts


def _starts_a_part(lines: Sequence[str], at: int) -> bool:
    if not lines[at - 1].startswith(">") or lines[at].startswith((">", "<!--")) or not re.search(r"\w", lines[at]):
        return False
    return any(map(ACK.match, takewhile(lambda line: line.startswith(">"), reversed(lines[:at]))))


def identity_of(text: str) -> str:
    """The identity of a directive, from its text in the history."""
    return _said(Entry(0, 0, text, "directive", ())).identity


@lru_cache(maxsize=8)
def _records(document: Document) -> list[Record]:
    return [Record(said.identity, said.entry, said.words) for said in _wholes(document)]


def _said(entry: Entry) -> ParsedDirective:
    first, *rest = entry.text.split("\n")
    words: list[str] = [first]
    acks: list[str] = []
    in_ack = False
    for line in map(str.strip, rest):
        opens = ACK.match(line) if line.startswith(">") else None
        in_ack = bool(opens) or (in_ack and line.startswith(">"))
        if opens:
            acks.append(line[opens.end() :].strip("*_ "))
        elif in_ack:
            acks[-1] = f"{acks[-1]} {line.lstrip('> ')}".strip()
        else:
            words.append(line)
    return ParsedDirective(entry, "\n".join(words), tuple(acks), entry)


def _grouped(document: Document) -> list[Entry]:
    """A dated heading takes all the text below it. Elsewhere each block stands alone, with its acks."""
    headings, last_line = document.outline.headings, len(document.lines)
    entries: list[Entry] = []
    for index, heading in enumerate(headings):
        if _is_dated(heading) and (heading.level > 1 or index or len(headings) == 1):
            ends = (headings[at] for at in range(index + 1, len(headings)))
            end = next((each.line - 1 for each in ends if each.level <= heading.level or _is_dated(each)), last_line)
            while end > heading.end_line and not document.lines[end - 1].strip(" \t-*_"):
                end -= 1
            body = [_tidied(line) for line in document.lines[heading.end_line : end]]
            text = "\n".join(filter(None, [heading.section[-1], *body]))
            entries.append(Entry(heading.line, end, text, "directive", heading.section[:-1]))
    taken = {line for entry in entries for line in range(entry.line, entry.end_line + 1)}
    loose: list[Entry] = []
    for block in document.blocks:
        if block.line in taken:
            continue
        if loose and block.shape == "quote" and ACK.match(block.text):
            loose[-1] = loose[-1]._replace(end_line=block.end_line, text=f"{loose[-1].text}\n> {block.text}")
        elif loose and _continues(loose[-1], block):
            loose[-1] = loose[-1]._replace(end_line=block.end_line, text=f"{loose[-1].text}\n{block.text}")
        else:
            loose.append(block)
    return sorted(entries + loose)


def _tidied(line: str) -> str:
    words = one_line(line)
    return f"- {words[2:]}" if words[:2] in ("* ", "+ ") else words


def _is_dated(heading: Heading) -> bool:
    return dates.stamp(heading.section[-1]) is not None


def _continues(entry: Entry, block: Entry) -> bool:
    """A paragraph that is only a date and a name does the work of a heading."""
    first = entry.text.partition("\n")[0]
    is_title = entry.shape == "paragraph" and dates.leading(first) and len(dates.without_leading(first).split()) <= 1
    return bool(is_title) and entry.section == block.section and not dates.leading(block.text)
