"""The rules that every change to the memory is checked against.

A *rule* is a function that takes a `Change` and yields *findings*. A finding is one problem at one place in a file,
with advice on how to fix it. Rules do no input or output of their own. `RULES` lists them all.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.rules import (
    append_only,
    authority,
    bad_writes,
    causes,
    claims,
    conflicts,
    content,
    dating,
    dead_ideas,
    evidence,
    files,
    ledger,
    planted,
    rewording,
    skills,
    todo,
)
from gitmemory.core.rules.change import Change, FileChange, Severity
from gitmemory.core.rules.levels import downgrade_to_warning, with_final_level
from gitmemory.core.rules.rule import Rule, Trait
from gitmemory.core.text import dates

# The rule name in a finding about a file that could not be read. It is not a real rule, so its level cannot be set.
UNREADABLE = "unreadable"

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
        causes.unknown_cause,
        bad_writes.mass_deletion,
        bad_writes.written_twice,
        rewording.lost_caveat,
        rewording.redated_entry,
        dead_ideas.dead_idea,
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


def check_change(change: Change, only: Iterable[Rule] | None = None) -> list[Finding]:
    """Check a change against all rules, or against those in `only`. Return the findings by file and position."""
    rules = RULES.values() if only is None else only
    style_checked_files = [file for file in change.files if not file.strictness.is_exempt_from_style]
    style_checked_change = replace(change, files=style_checked_files)

    findings: list[Finding] = []
    for rule in rules:
        if rule.level_in(change.config) == "off":
            continue
        if _applies_to_all_layouts(rule, change):
            findings += _run_rule(rule, change)
        else:
            findings += _run_rule(rule, style_checked_change)
    if only is None:
        findings += report_unreadable_files(change)

    unique_findings = dict.fromkeys(findings)
    return sorted(unique_findings, key=attrgetter("path", "line", "column"))


def has_trait(finding: Finding, trait: Trait) -> bool:
    """Return whether the rule that made a finding has a trait."""
    return finding.rule in RULES and trait in RULES[finding.rule].traits


def is_enforced_on_backstop(finding: Finding) -> bool:
    """Return whether a finding also applies to the backstop commit, which saves what an agent left uncommitted."""
    return finding.rule == UNREADABLE or has_trait(finding, Trait.ENFORCED_ON_BACKSTOP)


def _applies_to_all_layouts(rule: Rule, change: Change) -> bool:
    """Return whether a rule also checks the files of other memory tools, which need not follow our style."""
    if Trait.APPLIES_TO_ALL_LAYOUTS in rule.traits or rule.name in change.config.rules:
        return True
    return change.author.is_agent and Trait.ENFORCED_ON_BACKSTOP in rule.traits


def _run_rule(rule: Rule, change: Change) -> list[Finding]:
    """Return the findings of one rule, with their rule name and final level filled in."""
    findings = list(rule.find(change))
    if not findings:
        return []

    if rule.level_in(change.config) == "error" and Trait.IGNORES_ENTRIES not in rule.traits:
        findings = _confirm_without_labels(findings, rule, change)

    lenient_paths = {file.path for file in change.files if not file.strictness.is_strict}
    findings = [
        with_final_level(finding, rule, change.config, is_strict=finding.path not in lenient_paths)
        for finding in findings
    ]

    if rule is not content.secret:
        guessed_paths = {file.path for file in change.files if file.strictness.is_guessed}
        findings = [downgrade_to_warning(finding) if finding.path in guessed_paths else finding for finding in findings]

    if Trait.ONCE_PER_SECTION in rule.traits:
        return list(_combine_by_section(findings, change))
    return findings


def report_unreadable_files(change: Change) -> Iterator[Finding]:
    """Yield a warning for each file that could be read only in part."""
    for file in change.files:
        if file.strictness.read_error:
            finding = file.finding(
                1, file.strictness.read_error, "until that is fixed, only part of this file is checked.", excerpt=""
            )
            yield replace(finding, rule=UNREADABLE, level="warning")


def _confirm_without_labels(findings: list[Finding], rule: Rule, change: Change) -> list[Finding]:
    """Keep only the findings that the rule also makes when each nested list is read as a single entry.

    A bullet that only introduces a nested list is normally read as a *label*, and its children as separate entries.
    That reading is a guess, and a guess must not block a commit. So a date or a source anywhere in a nested list is
    enough for the whole list.
    """
    paths = {finding.path for finding in findings}
    flat_files = {file.path: file.flat for file in change.files if file.path in paths and file.flat is not file}
    if not flat_files:
        return findings

    def locate_flat_entry(finding: Finding) -> tuple[str, int]:
        for entry in flat_files[finding.path].new_document.entries:
            if entry.line <= finding.line <= entry.end_line:
                return finding.path, entry.line
        return finding.path, finding.line

    def can_affect_findings(file: FileChange) -> bool:
        # To a finding in another file, a note matters only as a place to which an old entry may have moved.
        return file.role is not NOTES or file.path in paths or bool(file.parents)

    flat_change = replace(change, files=[file.flat for file in change.files if can_affect_findings(file)])
    severities_by_entry: dict[tuple[str, int], set[str]] = defaultdict(set)
    for finding in rule.find(flat_change):
        if finding.path in flat_files:
            severities_by_entry[locate_flat_entry(finding)].add(finding.level)

    confirmed = []
    for finding in findings:
        if finding.path not in flat_files:
            confirmed.append(finding)
            continue
        flat_severities = severities_by_entry[locate_flat_entry(finding)]
        if finding.level in flat_severities:
            confirmed.append(finding)
        elif flat_severities:
            confirmed.append(replace(finding, level=Severity.MINOR))
    return confirmed


def _combine_by_section(findings: list[Finding], change: Change) -> Iterator[Finding]:
    """Combine the warnings under each heading into one finding, and likewise the errors under a dated heading.

    Other errors stay separate, since each needs its own fix.
    """
    documents = {file.path: file.new_document for file in change.files}
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        heading = _find_heading_above(documents[finding.path], finding.line)
        is_under_dated_heading = heading and dates.find_written_date(heading.section[-1])
        if finding.level == "warning" or is_under_dated_heading:
            groups[finding.path, heading].append(finding)
        else:
            groups[finding].append(finding)

    for first, *others in groups.values():
        message = first.message
        if others:
            message += f" (and {len(others)} more in this section)"
        other_places = tuple(finding.place for finding in others)
        yield replace(first, message=message, related=(*first.related, *other_places))


def _find_heading_above(document: Document, line: int) -> Heading | None:
    for heading in reversed(document.outline.headings):
        if heading.line <= line and not heading.is_label:
            return heading
    return None
