"""The rule that keeps directives and transactions as they were written, and its honest exceptions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from gitmemory.core.model import Role
from gitmemory.markdown.blocks import BULLET, cells
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.roles.book.columns import column_meanings
from gitmemory.roles.book.reading import balances, read_book
from gitmemory.roles.directives import read_directives
from gitmemory.rules.change import Change, FileChange
from gitmemory.rules.content import without_banned
from gitmemory.rules.dating import date_problem
from gitmemory.rules.ledger import wrong_balances
from gitmemory.rules.rule import Fault, Sample, rule
from gitmemory.text import dates, sources
from gitmemory.text.secrets import secrets_in
from gitmemory.text.words import plain

_LOG = "## 2026-03-01 — owner\nNo paid ads.\n"
_MENDS = {
    "directives": 'put it back as it was. Reply below it with "> ack: …"; only a newer directive overrides it.',
    "ledger": "put it back as it was. Correct it with a reversing row: `gitmemory ledger reverse LINE`.",
}
_MOST_MENDED = 500  # rows compared pair by pair; a larger rewrite is no mend


class Record(NamedTuple):
    """A directive or a transaction."""

    identity: str
    entry: Entry
    words: str


@rule("error", Sample("HUMAN_DIRECTIVE.md", _LOG, _LOG.replace("No", "Few"), _LOG + "> ack: ads paused\n"), True)
def append_only(change: Change) -> Iterator[Fault]:
    """A directive or a ledger row is edited, reordered or removed.

    These are the record of what the owner said and what was earned. Acks, re-padding, totals, redacting a
    secret, dropping a double booking, undoing an earlier edit, and an edit just large enough to mend the
    entry's own finding are fine. With a Charter-Change trailer, old entries may move verbatim to an archive
    file, if the balance is carried forward.
    """
    for file in change.of("directives", "ledger"):
        lost, fresh = compare(file, change.today)
        mend = _MENDS[file.now.role]
        if lost and _is_archived(lost, file.now.role, change):
            if file.role == "ledger" and (gap := _uncarried(file, fresh)):
                mend = f'add a dated row of {gap}, described as "Balance carried forward", citing the archive.'
                yield Fault(file, 1, "rows were archived, but their balance is not carried forward", mend, excerpt="")
            elif not change.is_disclosed:
                mend = 'commit with --trailer "Charter-Change: why they are archived".'
                is_early = change.is_disclosed is None
                yield Fault(file, 1, "entries were moved to an archive", mend, excerpt="", is_mild=is_early)
            continue
        what = "directive" if file.role == "directives" else "ledger row"
        for old in lost:
            line = min(old.entry.line, max(1, len(file.now.lines)))
            yield Fault(file, line, f"this {what} was edited or removed", mend, excerpt=old.words)
        if not lost and len(file.parents) == 1 and file.befores:
            yield from _reordered(file) if file.role == "directives" else _revalued(file)


def compare(file: FileChange, today: date) -> tuple[list[Record], list[Record]]:
    """The records that a change loses and those that it adds, leaving out the edits that are allowed."""
    now = records(file.now)
    missing = file.owed(lambda document: (each.identity for each in records(document)))
    missing.subtract(each.identity for each in now)
    known = {each.identity for before in file.befores for each in records(before)}
    fresh = [each for each in now if each.identity not in known]
    candidates = fresh if len(fresh) <= _MOST_MENDED else []
    lost: list[Record] = []
    heirs: set[Record] = set()
    for before in file.befores if +missing else ():
        faults, doubles = _faults(before, today), _doubles(before, file, fresh)
        for old in reversed(records(before)):
            if missing[old.identity] <= 0:
                continue
            missing[old.identity] -= 1
            faulty = faults(old.entry)
            free = (
                new for new in candidates if new not in heirs or file.role == "directives"
            )  # one heading dates many
            if heir := next((new for new in free if _may_replace(file, old, new, faulty)), None):
                heirs.add(heir)
            elif old.entry.line not in doubles and not _is_extended(old, before, fresh):
                lost.append(old)
    return lost[::-1], [each for each in fresh if each not in heirs]


@lru_cache(maxsize=8)
def records(document: Document) -> list[Record]:
    if document.role == "directives":
        return [Record(said.identity, said.entry, said.words) for said in read_directives(document)]
    entries = [each.entry for each in read_book(document).transactions]
    return [Record(re.sub(r"\|+", "|", plain(entry.text)), entry, entry.text) for entry in entries]


def _faults(document: Document, today: date) -> Callable[[Entry], set[str]]:
    """For each record, the parts that have a finding of their own, and so may be mended."""
    book = read_book(document) if document.role == "ledger" else None
    rows = {each.entry.line: each for each in book.transactions} if book else {}
    unbalanced = {each.entry.line for each, _ in wrong_balances(book)} if book else set()

    def parts(entry: Entry) -> set[str]:
        row = rows.get(entry.line)
        found = {
            "date": bool(date_problem(entry, today)),
            "source": bool(row and not row.is_sourced),
            "amount": bool(row and row.problem),
            "balance": entry.line in unbalanced,
        }
        return {part for part, is_faulty in found.items() if is_faulty}

    return parts


def _may_replace(file: FileChange, old: Record, new: Record, faulty: set[str]) -> bool:
    if secrets := secrets_in(old.words):
        edges = [0, *(edge for secret in secrets for edge in secret[:2]), len(old.words)]
        kept = [plain(old.words[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        if re.fullmatch(".{0,40}".join(map(re.escape, kept)), plain(new.words)):
            return True
    was, now = _essence(old, faulty), _essence(new, faulty)
    if was == now or (file.role == "directives" and "date" in faulty and was in now):
        return True
    first = file.first_written
    return first.get(new.words, float("inf")) < first.get(old.words, 0)  # an edit that slipped through is undone


def _essence(record: Record, faulty: set[str]) -> str:
    """What must survive a mend of these parts."""
    text, meanings = record.words, column_meanings(record.entry.columns)
    free = faulty | ({"income", "cost", "currency"} if "amount" in faulty else set())
    if meanings:
        row = zip((*meanings, *[""] * 50), cells(text), strict=False)
        text = " ".join(cell for meaning, cell in row if meaning not in free)
    if "source" in faulty:
        text = sources.without_citations(text)
    if "date" in faulty:
        text = dates.blank(text, dates.mentions(text))
    if faulty & {"amount", "balance"} and not {"amount", "income", "cost"} & {*meanings}:
        text = re.sub(r"(?<![\w-])[-+−]?[$€£]?\d[\d.,]*(?![\w-])|\b[A-Z]{3}\b|[$€£]", "", text)
    text = without_banned(text)
    return re.sub(r"[|:—–\[\]]", "", plain(text)).strip("-") if faulty else plain(text)


def _doubles(before: Document, file: FileChange, fresh: list[Record]) -> set[int]:
    """The lines of the rows whose transaction stays booked by another old row."""
    if file.role != "ledger":
        return set()
    new_lines = {each.entry.line for each in fresh}
    booked = {each.identity for each in read_book(file.now).transactions if each.entry.line not in new_lines}
    return {each.entry.line for each in read_book(before).transactions if each.identity and each.identity in booked}


def _is_extended(old: Record, before: Document, fresh: list[Record]) -> bool:
    """A further bullet under the last dated heading appends to the log."""
    if old.entry.shape != "directive" or old != records(before)[-1]:
        return False
    added = (each.words[len(old.words) + 1 :] for each in fresh if each.words.startswith(old.words + "\n"))
    return any(map(BULLET.match, added))


def _is_archived(lost: list[Record], role: Role, change: Change) -> bool:
    kept = Counter(each.identity for text in change.elsewhere() for each in records(Document(text, role)))
    return not Counter(each.identity for each in lost) - kept


def _uncarried(file: FileChange, fresh: list[Record]) -> str:
    """What the balance lacks after a roll, apart from the ordinary rows added with it."""
    new_lines = {each.entry.line for each in fresh}
    rows = [each for each in read_book(file.now).transactions if each.is_opening or each.entry.line not in new_lines]
    before, after = balances(read_book(file.befores[0]).transactions), balances(rows)
    gaps = {currency: before.get(currency, 0) - after.get(currency, 0) for currency in {**before, **after}}
    return " and ".join(f"{gap:+f} {currency}" for currency, gap in gaps.items() if gap)


def _reordered(file: FileChange) -> Iterator[Fault]:
    before = dict.fromkeys(each.identity for each in records(file.befores[0]))
    kept = {each.identity: each for each in reversed(records(file.now)) if each.identity in before}
    now = sorted(kept.values(), key=lambda each: each.entry.line)
    for due, found in zip([identity for identity in before if identity in kept], now, strict=True):
        if due != found.identity:
            yield Fault(file, found.entry, "this directive was moved", "put it back: the last directive wins.")
            return


def _revalued(file: FileChange) -> Iterator[Fault]:
    """A row can change its meaning untouched, when the header or the heading above it is edited."""
    before: dict[str, set[object]] = {}
    for each in read_book(file.befores[0]).transactions:
        before.setdefault(each.entry.text, set()).add(each.value)
    for each in read_book(file.now).transactions:
        values = before.get(each.entry.text)
        if values and None not in values and each.value not in values:
            now = f"{each.value:+f} {each.currency}" if each.value is not None else f"nothing ({each.problem})"
            mend = "put back the header and heading above it, and write new amounts as the old ones are written."
            yield Fault(file, each.entry, f"this row now counts as {now}, which it did not before", mend)
            return
