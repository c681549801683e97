"""The write discipline, as pure functions from a change to its faults."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gitmemory.core.model import Finding
from gitmemory.markdown.entry import Entry
from gitmemory.rules import (
    append_only,
    authority,
    claims,
    conflicts,
    content,
    dating,
    evidence,
    files,
    ledger,
    loss,
    rewrites,
    todo,
)
from gitmemory.rules.change import Change
from gitmemory.rules.rule import Fault, Rule, Trait
from gitmemory.text.secrets import redact
from gitmemory.text.words import shorten

UNREADABLE = "unreadable"  # stands in a finding's rule field, though no level can be set for it
RULES = {
    each.name: each
    for each in (
        files.missing_file,
        files.size_cap,
        claims.entry_too_long,
        dating.undated_entry,
        dating.bad_date,
        claims.unsourced_number,
        evidence.edited_evidence,
        dating.entry_order,
        append_only.append_only,
        ledger.ledger_row,
        todo.todo_order,
        todo.blocked_reason,
        claims.post_mortem,
        authority.charter_change,
        content.secret,
        content.banned_text,
        files.near_cap,
        files.loader_limit,
        claims.vague_claim,
        evidence.broken_source,
        loss.mass_deletion,
        loss.written_twice,
        rewrites.lost_caveat,
        rewrites.redated_entry,
        rewrites.dead_idea,
        conflicts.conflicting_entry,
        conflicts.duplicate_entry,
        authority.unconfirmed_directive,
        authority.owner_signature,
        authority.rewritten_history,
        authority.skill_version,
    )
}


def judge(change: Change, only: Iterable[Rule] | None = None) -> list[Finding]:
    """Every finding at once, in the order of the files."""
    return list(faults_in(change, only))


def faults_in(change: Change, only: Iterable[Rule] | None = None) -> dict[Finding, Fault]:
    """As `judge`, with the fault behind each finding."""
    found = {
        _finding(each.name, fault, level if _may_refuse(each, fault, change) else "warning"): fault
        for each in (RULES.values() if only is None else only)
        if (level := each.level_in(change.config)) != "off"
        for fault in each.find(change)
    }
    for file in (each for each in change.files if each.terms.unreadable and only is None):
        fault = Fault(file, 1, file.terms.unreadable, "until then, it is only checked in part.", excerpt="")
        found[_finding(UNREADABLE, fault, "warning")] = fault
    return {each: found[each] for each in sorted(found, key=lambda each: (each.path, each.line, each.column))}


def has_trait(found: Finding, trait: Trait) -> bool:
    return found.rule in RULES and trait in RULES[found.rule].traits


def _may_refuse(rule: Rule, fault: Fault, change: Change) -> bool:
    if fault.is_mild:
        return False
    return fault.file.terms.is_strict or fault.is_grave or rule.name in change.config.rules


def _finding(rule: str, fault: Fault, level: str) -> Finding:
    lines, where = fault.file.now.lines, fault.where
    span = range(where.line, where.end_line + 1) if isinstance(where, Entry) else range(where, where + 1)
    line, column = _position(lines, span, fault.word)
    shown = fault.file.now.masked_lines if fault.file.has_secret else lines
    excerpt = redact(fault.excerpt) if fault.excerpt is not None else "".join(shown[line - 1 : line])
    if fault.excerpt is None and column > 140:
        excerpt = "…" + excerpt[column - 60 :]
    message, advice = redact(fault.message), redact(fault.help)
    excerpt = shorten(excerpt, 200)
    return Finding(rule, level, fault.file.path, line, column, message, advice, excerpt, related=fault.related)


def _position(lines: list[str], span: range, word: str) -> tuple[int, int]:
    """Where the word starts, taking care not to find a figure inside a date or another number."""
    for pattern in (rf"(?<![\d.:/-]){re.escape(word)}(?![\d:/-])", re.escape(word)) if word else ():
        for line in span:
            if match := re.search(pattern, lines[line - 1]):
                return line, match.start() + 1
    return span[0], 1
