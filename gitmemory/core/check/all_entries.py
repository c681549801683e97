"""Check a memory as it is now, however old its entries are. No hook and no audit depends on this verdict.

*Damage* endangers any memory: a secret, garbled text, a contradiction. Every other rule is one of our *conventions*,
such as a date on each entry. A convention is optional in a file for which nobody chose gitmemory's style.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gitmemory.core.base.errors import MissingObjectError
from gitmemory.core.base.model import Finding, Place
from gitmemory.core.base.names import SKILLS_FOLDER
from gitmemory.core.check import changes
from gitmemory.core.check.unreadable import check_readability, replace_unreadable_files
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.git.snapshots import DraftSnapshot, Snapshot
from gitmemory.core.rules import RULES, UNREADABLE, check_change, report_unreadable_files
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.content import banned_text, find_misdecoded_text, secret
from gitmemory.core.rules.files import near_cap, size_cap
from gitmemory.core.rules.levels import downgrade_to_warning
from gitmemory.core.rules.planted import wrong_weekday
from gitmemory.core.rules.skills import broken_skill
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.scan import find_secrets

# The rules that find damage, the most dangerous first.
DAMAGE_RULES = (
    "secret",
    UNREADABLE,
    "planted-order",
    "banned-text",
    "mass-deletion",
    "leaked-markup",
    "loader-limit",
    "broken-index",
    "edited-evidence",
    "broken-skill",
    "conflicting-entry",
    "dead-idea",
    "broken-source",
    "wrong-weekday",
)

_MISDECODED_TEXT = banned_text._replace(find=find_misdecoded_text)  # a part of that rule that no hook applies


class Review(NamedTuple):
    """The result of checking every entry."""

    findings: list[Finding]
    conventions: dict[str, list[str]]  # for each optional convention, the files that do not follow it


def check_all_entries(store: Store, snapshot: Snapshot, paths: Sequence[str] = ()) -> Review:
    """Check every entry in `paths`, or by default in all files. An optional convention gives only warnings."""
    change, missing_files = _read_available_files(store, snapshot, paths)
    exempt_paths = _find_exempt_paths(change, snapshot, are_files_named=bool(paths))

    all_findings = check_change(changes.with_style_rules(change)) + check_change(change, [_MISDECODED_TEXT])
    paths_with_tool_limit = {file.path for file in change.files if file.strictness.limits}

    findings = in_files(missing_files, paths)
    conventions: dict[str, list[str]] = defaultdict(list)
    for finding in _link_repeated_secrets(in_files(all_findings, paths), change):
        is_damage = finding.rule in DAMAGE_RULES and not _is_harmless(finding, change, snapshot)
        is_required = is_damage or finding.rule in change.config.rules
        if is_required or finding.path not in exempt_paths:
            findings.append(finding)
            continue
        if finding.rule in (size_cap.name, near_cap.name) and finding.path in paths_with_tool_limit:
            continue  # only the tool's limit matters, and it has a rule of its own
        if finding.rule == near_cap.name and not paths:
            continue  # nothing happens at a cap that is not in force
        findings.append(downgrade_to_warning(finding))
        if finding.path not in conventions[finding.rule]:
            conventions[finding.rule].append(finding.path)
    return Review(findings, dict(conventions))


def find_damage(store: Store, snapshot: Snapshot, paths: Sequence[str] = ()) -> list[Finding]:
    """Return the damage in `paths`, or by default in all files. An unreadable file is a finding, not an error."""
    change, missing_files = _read_available_files(store, replace_unreadable_files(store, snapshot), paths)
    rules = [rule for rule in RULES.values() if rule.name in DAMAGE_RULES]

    findings = check_change(changes.with_style_rules(change), [*rules, _MISDECODED_TEXT])
    if not paths:
        findings = [finding for finding in findings if not _is_harmless(finding, change, snapshot)]
    findings += missing_files
    findings += report_unreadable_files(change)
    findings += check_readability(store, snapshot, parents=[])
    return _link_repeated_secrets(in_files(findings, paths), change)


def is_repeated_secret(finding: Finding) -> bool:
    """Return whether a finding is about a secret that an earlier finding reports in another place."""
    return finding.rule == secret.name and bool(finding.related)


def sort_by_danger(findings: Iterable[Finding]) -> list[Finding]:
    """Put the damage first, by rule, then the other errors, then the other warnings. Otherwise keep the order."""

    def rank(finding: Finding) -> tuple[int, bool]:
        is_warning = finding.level != "error"
        if finding.rule in DAMAGE_RULES:
            return DAMAGE_RULES.index(finding.rule), is_warning
        return len(DAMAGE_RULES), is_warning

    return sorted(findings, key=rank)


def in_files(findings: Iterable[Finding], paths: Sequence[str]) -> list[Finding]:
    """Return the findings in these files, or all of them if no file is given."""
    return [finding for finding in findings if not paths or finding.path in paths]


def _read_available_files(store: Store, snapshot: Snapshot, paths: Sequence[str]) -> tuple[Change, list[Finding]]:
    """Return the change in which every entry is new, and an error for each file whose content git lacks.

    The change has such a file as an empty one. It is an error so that a file that was not scanned never passes.
    """
    errors: dict[str, Finding] = {}
    available = snapshot
    while True:
        try:
            return changes.of_all_entries(store, available, paths), list(errors.values())
        except MissingObjectError as error:
            if not error.path or error.path in errors:
                raise
            help_text = "this file was not checked. Fetch it from the remote, or clone the repository again."
            errors[error.path] = Finding(UNREADABLE, "error", error.path, 1, 1, str(error), help_text)
            available = DraftSnapshot(dict.fromkeys(errors, b""), snapshot)


def _link_repeated_secrets(findings: Sequence[Finding], change: Change) -> list[Finding]:
    """Return the findings, with each later copy of a secret `related` to the place of its first copy.

    The start of a secret, as in "sk-3f9a...", counts as a copy of it.
    """
    paths = {finding.path for finding in findings if finding.rule == secret.name}
    values: dict[tuple[Place, int], str] = {}  # by line and column
    for file in change.files:
        if file.path not in paths:
            continue
        text = file.new_document.text
        for match in find_secrets(text):
            place = Place(file.path, text.count("\n", 0, match.start) + 1)
            column = match.start - text.rfind("\n", 0, match.start)
            values[place, column] = text[match.start : match.end]

    first_findings: dict[str, Finding] = {}
    linked = []
    for finding in findings:
        value = values.get((finding.place, finding.column))
        if finding.rule == secret.name and value:
            whole_value = max((other for other in values.values() if other.startswith(value)), key=len)
            first = first_findings.setdefault(whole_value, finding)
            if first is not finding:
                finding = replace(finding, related=(first.place,))
        linked.append(finding)
    return linked


def _is_harmless(finding: Finding, change: Change, snapshot: Snapshot) -> bool:
    """Return whether a finding of a damage rule is in a place where it is unlikely to mislead the agent."""
    if finding.rule == wrong_weekday.name:
        return any(file.path == finding.path for file in change.files_with_role(NOTES))
    return _is_about_stray_skill(finding, change, snapshot)


def _is_about_stray_skill(finding: Finding, change: Change, snapshot: Snapshot) -> bool:
    """Return whether a broken skill is where no agent is known to load it, in a memory that never chose gitmemory.

    Agents load skills from the memory's own skills/ folder, and from a tool's folder, such as .claude/skills/.
    """
    if finding.rule != broken_skill.name or changes.has_chosen_gitmemory(change.config, snapshot):
        return False
    if finding.path.lower().startswith(change.config.root.path(f"{SKILLS_FOLDER}/").lower()):
        return False
    folders = finding.path.split("/")[:-1]
    return not any(folder.startswith(".") for folder in folders)


def _find_exempt_paths(change: Change, snapshot: Snapshot, are_files_named: bool) -> set[str]:
    """Return the files in which the conventions are optional.

    Another tool's files always are. So is every file of a memory that never chose gitmemory, as in `audit`, unless
    the user names it in order to see what the hooks would say.
    """
    if not are_files_named and not changes.has_chosen_gitmemory(change.config, snapshot):
        return {file.path for file in change.files}
    return {file.path for file in change.files if file.strictness.is_exempt_from_style}
