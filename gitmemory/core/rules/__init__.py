"""The write discipline, as pure functions from a change to its findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

from gitmemory.core.base.model import Finding
from gitmemory.core.rules import (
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
    planted,
    rewrites,
    skills,
    todo,
)
from gitmemory.core.rules.change import Change, Severity
from gitmemory.core.rules.levels import settled
from gitmemory.core.rules.rule import Rule, Trait
from gitmemory.core.text import dates

UNREADABLE = "unreadable"  # stands in a finding's rule field, though no level can be set for it
RULES = {
    rule.name: rule
    for rule in (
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
        skills.skill_version,
        skills.broken_skill,
        planted.planted_order,
        planted.leaked_markup,
        planted.wrong_weekday,
        files.broken_index,
    )
}


def judge(change: Change, only: Iterable[Rule] | None = None) -> list[Finding]:
    """Return every finding of a change, in the order of the files."""
    found: list[Finding] = []
    styled = replace(change, files=[file for file in change.files if not file.strictness.is_quiet])
    for rule in RULES.values() if only is None else only:
        if rule.level_in(change.config) == "off":
            continue
        if _applies_to_all_layouts(rule, change):
            found += _findings_of(rule, change)
        else:
            found += _findings_of(rule, styled)
    if only is None:
        found += _unreadable_files(change)
    return sorted(dict.fromkeys(found), key=attrgetter("path", "line", "column"))


def _findings_of(rule: Rule, change: Change) -> list[Finding]:
    findings = list(rule.find(change))
    if not findings:
        return []
    if rule.level_in(change.config) == "error":
        findings = _confirmed_without_labels(findings, rule, change)
    lenient = {file.path for file in change.files if not file.strictness.is_strict}
    findings = [settled(finding, rule, change.config, finding.path not in lenient) for finding in findings]
    if Trait.ONCE_A_SECTION in rule.traits:
        return list(_once_a_section(findings, change))
    return findings


def _unreadable_files(change: Change) -> Iterator[Finding]:
    for file in change.files:
        if file.strictness.unreadable:
            finding = file.finding(1, file.strictness.unreadable, "until then, it is only checked in part.", excerpt="")
            yield replace(finding, rule=UNREADABLE, level="warning")


def has_trait(found: Finding, trait: Trait) -> bool:
    return found.rule in RULES and trait in RULES[found.rule].traits


def is_enforced_on_backstop(finding: Finding) -> bool:
    return finding.rule == UNREADABLE or has_trait(finding, Trait.ENFORCED_ON_BACKSTOP)


def _applies_to_all_layouts(rule: Rule, change: Change) -> bool:
    if Trait.APPLIES_TO_ALL_LAYOUTS in rule.traits or rule.name in change.config.rules:
        return True
    return change.author.is_agent and Trait.ENFORCED_ON_BACKSTOP in rule.traits


def _confirmed_without_labels(findings: list[Finding], rule: Rule, change: Change) -> list[Finding]:
    """Keep the findings that also hold when each nested list is read as one entry.

    Whether a bullet is a label is our reading, and must not refuse a commit. So a date or a source anywhere in a nested
    list still passes for all of it.
    """
    paths = {finding.path for finding in findings}
    relabelled = {file.path: file.flat for file in change.files if file.path in paths and file.flat is not file}
    if not relabelled:
        return findings

    def block_of(finding: Finding) -> tuple[str, int]:
        entries = relabelled[finding.path].now.entries
        starts = (entry.line for entry in entries if entry.line <= finding.line <= entry.end_line)
        return finding.path, next(starts, finding.line)

    flat_change = replace(change, files=[file.flat for file in change.files])
    severities: dict[tuple[str, int], set[str]] = defaultdict(set)
    for finding in rule.find(flat_change):
        if finding.path in relabelled:
            severities[block_of(finding)].add(finding.level)
    confirmed = []
    for finding in findings:
        if finding.path not in relabelled or finding.level in severities[block_of(finding)]:
            confirmed.append(finding)
        elif severities[block_of(finding)]:
            confirmed.append(replace(finding, level=Severity.MILD))
    return confirmed


def _once_a_section(findings: list[Finding], change: Change) -> Iterator[Finding]:
    """An error elsewhere keeps its own finding, since each needs its own mend."""
    documents = {file.path: file.now for file in change.files}
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        headings = documents[finding.path].outline.headings
        above = [heading for heading in headings if heading.line <= finding.line and not heading.is_label][-1:]
        is_one = finding.level == "warning" or any(dates.stamp(heading.section[-1]) for heading in above)
        groups[(finding.path, *above) if is_one else finding].append(finding)
    for first, *others in groups.values():
        more = f" (and {len(others)} more in this section)" if others else ""
        yield replace(first, message=first.message + more, related=(*first.related, *(each.place for each in others)))
