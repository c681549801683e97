"""The rule that keeps the owner's directives and the ledger's rows as they were written, and the edits it allows.

A *record* is one directive or one ledger row. Its *identity* is its text without the formatting.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.ledger.columns import MONEY_COLUMNS, column_meanings
from gitmemory.core.formats.role import AppendOnly, Record
from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.document import Document
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.content import strip_banned_text
from gitmemory.core.rules.dating import find_date_problem
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import dates
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.scan import find_secrets
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import strip_formatting

_SAMPLE_LOG = "## 2026-03-01 — owner\nNo paid ads.\n"

_MAX_FIXED_RECORDS = 500  # records are compared in pairs, and a rewrite that is larger than this is not a fix
_MAX_EXTRA_CELLS = 50  # how many cells beyond a table's columns are compared
_SECRET_REPLACEMENT_PATTERN = ".{0,40}"  # what may take the place of a secret
# Matches an amount or a currency, such as "-$4.50", "USD" or "€".
_AMOUNT_OR_CURRENCY = regex(r"(?<![\w-])[-+−]?[$€£]?\d[\d.,]*(?![\w-])|\b[A-Z]{3}\b|[$€£]")
# Matches the punctuation that a fix may add or remove around a date, a source or an amount.
_SEPARATOR = regex(r"[|:—–\[\]]")


class RecordChanges(NamedTuple):
    """The records that a change edits or removes, and the records that it adds."""

    lost: list[Record]
    added: list[Record]


@rule(
    "error",
    Sample(
        "HUMAN_DIRECTIVE.md",
        before=_SAMPLE_LOG,
        failing=_SAMPLE_LOG.replace("No", "Few"),
        passing=_SAMPLE_LOG + "> ack: ads paused\n",
    ),
    Trait.ENFORCED_ON_BACKSTOP | Trait.REPORTED_WHILE_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def append_only(change: Change) -> Iterator[Finding]:
    """A directive or a ledger row is edited, reordered or removed.

    Directives record what the owner said, and the ledger records what was earned and spent, so both may only grow.
    You may still reply to a directive with "> ack:", realign a table, update a total, redact a secret, delete a row
    that was booked twice, change a row's `(because: ID)` mark, undo an earlier edit, or make the smallest edit that
    fixes another rule's finding.

    Old entries may be moved word for word to an archive file. That commit needs a "Charter-Change: reason" trailer,
    and a ledger needs a row that carries the balance forward.
    """
    for file in change.files:
        if isinstance(file.role, AppendOnly) and file.after is not None:
            yield from _check_file(change, file, file.role)


def _check_file(change: Change, file: FileChange, role: AppendOnly) -> Iterator[Finding]:
    if not file.is_merge and all(role.has_only_grown(document, file.new_document) for document in file.old_documents):
        changes = RecordChanges(lost=[], added=[])
    else:
        changes = compare_records(file, role, change.today)

    lost = changes.lost
    if change.removes_duplicates:
        kept_identities = {record.identity for record in role.records(file.new_document)}
        lost = [record for record in lost if record.identity not in kept_identities]

    if lost and _were_moved_to_archive(lost, role, change):
        yield from _check_archiving(change, file, role, changes.added)
    elif lost:
        last_line = max(1, len(file.new_document.lines))
        for record in lost:
            line = min(record.entry.line, last_line)
            yield file.finding(line, f"this {role.noun} was edited or removed", role.correction, excerpt=record.words)
    elif file.has_single_old_version:
        edit = role.find_indirect_edit(file.old_documents[0], file.new_document)
        if edit:
            yield file.finding(edit.entry, edit.message, edit.help)


def _were_moved_to_archive(lost: list[Record], role: AppendOnly, change: Change) -> bool:
    """Return whether every lost record is in another Markdown file of the same change."""
    archived: Counter[str] = Counter()
    for text in change.other_markdown_texts(""):  # "" excludes no path
        archived.update(record.identity for record in role.records(role.read(text)))
    return Counter(record.identity for record in lost) <= archived


def _check_archiving(change: Change, file: FileChange, role: AppendOnly, added: list[Record]) -> Iterator[Finding]:
    missing_balance = role.describe_missing_balance(file.old_documents[0], file.new_document, added)
    if missing_balance:
        fix = f'add a dated row of {missing_balance}, described as "Balance carried forward", citing the archive.'
        yield file.finding(1, "rows were archived, but their balance is not carried forward", fix, excerpt="")
    elif not change.has_charter_trailer:
        fix = 'commit with --trailer "Charter-Change: why they are archived", to show that the move is deliberate.'
        has_no_message_yet = change.has_charter_trailer is None
        yield file.finding(
            1,
            "entries were moved to an archive from this append-only file",
            fix,
            excerpt="",
            is_minor=has_no_message_yet,
        )


def compare_records(file: FileChange, role: AppendOnly, today: date) -> RecordChanges:
    """Return the records that a change loses and those that it adds. An allowed edit counts as neither."""

    def identities_in(document: Document) -> list[str]:
        return [record.identity for record in role.records(document)]

    old_identities = set()
    for document in file.old_documents:
        old_identities.update(identities_in(document))
    new_records = role.records(file.new_document)
    added = [record for record in new_records if record.identity not in old_identities]

    missing_counts = file.count_required(identities_in)
    missing_counts -= Counter(record.identity for record in new_records)
    if not missing_counts:
        return RecordChanges(lost=[], added=added)

    candidates = added if len(added) <= _MAX_FIXED_RECORDS else []
    replacements: set[Record] = set()

    def find_replacement(old: Record, fixable_parts: set[str]) -> Record | None:
        for new in candidates:
            # One new dated heading can take in several undated directives, so it may replace more than one record.
            is_available = new not in replacements or role.is_dated_by_heading
            if is_available and _is_allowed_edit(file, old, new, fixable_parts):
                return new
        return None

    lost = []
    for document in file.old_documents:
        fixable_parts_by_line = role.find_fixable_parts(document)
        removable_lines = role.find_superseded_lines(document, file.new_document, added)
        for old in reversed(role.records(document)):
            if missing_counts[old.identity] <= 0:
                continue
            missing_counts[old.identity] -= 1

            fixable_parts = set(fixable_parts_by_line.get(old.entry.line, ()))
            if find_date_problem(old.entry, today):
                fixable_parts.add("date")

            replacement = find_replacement(old, fixable_parts)
            if replacement:
                replacements.add(replacement)
            elif old.entry.line not in removable_lines:
                lost.append(old)

    lost.reverse()
    return RecordChanges(lost, [record for record in added if record not in replacements])


def _is_allowed_edit(file: FileChange, old: Record, new: Record, fixable_parts: set[str]) -> bool:
    if _only_redacts_secrets(old.words, new.words):
        return True

    may_edit_causes = isinstance(file.role, AppendOnly) and file.role.allows_editing_causes
    if may_edit_causes and strip_formatting(without_causes(old.words)) == strip_formatting(without_causes(new.words)):
        return True

    old_text = _text_without_parts(old, fixable_parts)
    new_text = _text_without_parts(new, fixable_parts)
    if old_text == new_text:
        return True

    got_dated_heading = file.role.is_dated_by_heading and "date" in fixable_parts and old_text in new_text
    if got_dated_heading:
        return True

    # If the file had the new text first, then this change undoes an edit that slipped past the hooks.
    return file.first_written.get(new.words, math.inf) < file.first_written.get(old.words, 0)


def _only_redacts_secrets(old_text: str, new_text: str) -> bool:
    """Return whether `new_text` is `old_text` with each secret replaced by a few other characters."""
    secrets = find_secrets(old_text)
    if not secrets:
        return False

    pieces_around_secrets = []
    position = 0
    for secret in secrets:
        pieces_around_secrets.append(old_text[position : secret.start])
        position = secret.end
    pieces_around_secrets.append(old_text[position:])

    pattern = _SECRET_REPLACEMENT_PATTERN.join(re.escape(strip_formatting(piece)) for piece in pieces_around_secrets)
    return bool(re.fullmatch(pattern, strip_formatting(new_text)))


def _text_without_parts(record: Record, parts: set[str]) -> str:
    """Return the text that must stay the same when some parts of a record, such as {"date", "source"}, are fixed."""
    text = record.words
    meanings = column_meanings(record.entry.columns)
    if meanings:
        text = _drop_cells(text, meanings, parts)

    if "source" in parts:
        text = sourcing.without_citations(text)
    if "date" in parts:
        text = dates.blank_dates(text, dates.find_dates(text))
    if ("amount" in parts or "balance" in parts) and MONEY_COLUMNS.isdisjoint(meanings):
        text = _AMOUNT_OR_CURRENCY.sub("", text)

    text = strip_formatting(strip_banned_text(text))
    if parts:
        text = _SEPARATOR.sub("", text).strip("-")
    return text


def _drop_cells(row_text: str, meanings: tuple[str, ...], parts: set[str]) -> str:
    """Return the text of a table row without the cells that contain the given parts."""
    dropped_meanings = set(parts)
    if "amount" in parts:
        dropped_meanings |= {"income", "cost", "currency"}

    padded_meanings = meanings + ("",) * _MAX_EXTRA_CELLS
    row_cells = zip(padded_meanings, split_cells(row_text), strict=False)
    return " ".join(cell for meaning, cell in row_cells if meaning not in dropped_meanings)
