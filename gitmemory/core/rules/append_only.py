"""The rule that keeps directives and transactions as they were written, and its honest exceptions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.ledger.columns import column_meanings
from gitmemory.core.formats.role import AppendOnly, Record
from gitmemory.core.markdown.blocks import cells
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.content import without_banned
from gitmemory.core.rules.dating import date_problem
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import dates
from gitmemory.core.text.secrets.scan import secrets_in
from gitmemory.core.text.sources import sourcing
from gitmemory.core.text.words import plain

_LOG = "## 2026-03-01 — owner\nNo paid ads.\n"
_MOST_MENDED = 500  # rows compared pair by pair; a larger rewrite is no mend


@rule(
    "error",
    Sample("HUMAN_DIRECTIVE.md", _LOG, _LOG.replace("No", "Few"), _LOG + "> ack: ads paused\n"),
    Trait.ENFORCED_ON_BACKSTOP | Trait.TOLD_UNCOMMITTED | Trait.APPLIES_TO_ALL_LAYOUTS,
)
def append_only(change: Change) -> Iterator[Finding]:
    """A directive or a ledger row is edited, reordered or removed.

    These are the record of what the owner said and what was earned. Acks, re-padding, totals, redacting a
    secret, dropping a double booking, undoing an earlier edit, and an edit just large enough to mend the
    entry's own finding are fine. With a Charter-Change trailer, old entries may move verbatim to an archive
    file, if the balance is carried forward.
    """
    for file in change.files:
        role = file.role
        if not isinstance(role, AppendOnly) or file.after is None:
            continue
        has_only_grown = all(role.has_only_grown(before, file.now) for before in file.befores) and not file.is_merge
        lost, fresh = ([], []) if has_only_grown else compare(file, role, change.today)
        if change.drops_doubles:
            kept = {record.identity for record in role.records(file.now)}
            lost = [record for record in lost if record.identity not in kept]
        if lost and _is_archived(lost, role, change):
            if gap := role.uncarried(file.befores[0], file.now, fresh):
                mend = f'add a dated row of {gap}, described as "Balance carried forward", citing the archive.'
                yield file.finding(1, "rows were archived, but their balance is not carried forward", mend, excerpt="")
            elif not change.is_disclosed:
                mend = 'commit with --trailer "Charter-Change: why they are archived".'
                is_early = change.is_disclosed is None
                yield file.finding(1, "entries were moved to an archive", mend, excerpt="", is_mild=is_early)
            continue
        for old in lost:
            line = min(old.entry.line, max(1, len(file.now.lines)))
            yield file.finding(line, f"this {role.noun} was edited or removed", role.correction, excerpt=old.words)
        is_plain_edit = not lost and len(file.parents) == len(file.befores) == 1
        if is_plain_edit and (disturbed := role.disturbance(file.befores[0], file.now)):
            yield file.finding(disturbed.entry, disturbed.message, disturbed.help)


class RecordChanges(NamedTuple):
    lost: list[Record]
    fresh: list[Record]


def compare(file: FileChange, role: AppendOnly, today: date) -> RecordChanges:
    """The records that a change loses and those that it adds, leaving out the edits that are allowed."""
    now = role.records(file.now)
    missing = file.owed(lambda document: (record.identity for record in role.records(document)))
    missing.subtract(record.identity for record in now)
    known = {record.identity for before in file.befores for record in role.records(before)}
    fresh = [record for record in now if record.identity not in known]
    candidates = fresh if len(fresh) <= _MOST_MENDED else []
    lost: list[Record] = []
    heirs: set[Record] = set()
    for before in file.befores if +missing else ():
        flaws, superseded = role.flaws(before), role.superseded(before, file.now, fresh)
        for old in reversed(role.records(before)):
            if missing[old.identity] <= 0:
                continue
            missing[old.identity] -= 1
            faulty = flaws.get(old.entry.line, set()) | ({"date"} if date_problem(old.entry, today) else set())
            free = (new for new in candidates if new not in heirs or role.is_dated_by_heading)  # which dates many
            if heir := next((new for new in free if _may_replace(file, old, new, faulty)), None):
                heirs.add(heir)
            elif old.entry.line not in superseded:
                lost.append(old)
    return RecordChanges(lost[::-1], [record for record in fresh if record not in heirs])


def _may_replace(file: FileChange, old: Record, new: Record, faulty: set[str]) -> bool:
    if secrets := secrets_in(old.words):
        edges = [0, *(edge for secret in secrets for edge in secret[:2]), len(old.words)]
        kept = [plain(old.words[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        if re.fullmatch(".{0,40}".join(map(re.escape, kept)), plain(new.words)):
            return True
    was, now = _essence(old, faulty), _essence(new, faulty)
    if was == now or (file.role.is_dated_by_heading and "date" in faulty and was in now):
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
        text = sourcing.without_citations(text)
    if "date" in faulty:
        text = dates.blank(text, dates.mentions(text))
    if faulty & {"amount", "balance"} and not {"amount", "income", "cost"} & {*meanings}:
        text = re.sub(r"(?<![\w-])[-+−]?[$€£]?\d[\d.,]*(?![\w-])|\b[A-Z]{3}\b|[$€£]", "", text)
    text = without_banned(text)
    return re.sub(r"[|:—–\[\]]", "", plain(text)).strip("-") if faulty else plain(text)


def _is_archived(lost: list[Record], role: AppendOnly, change: Change) -> bool:
    kept = Counter(record.identity for text in change.elsewhere("") for record in role.records(role.read(text)))
    return not Counter(record.identity for record in lost) - kept
