"""Alerts about the files in the work tree: unresolved merge conflicts and uncommitted changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.core.base import clock
from gitmemory.core.base.model import Finding
from gitmemory.core.check import changes
from gitmemory.core.formats.notes import NOTES, sort_dated_notes
from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.conflict_notes import lines_with_conflict_notes
from gitmemory.core.rules import RULES, check_change
from gitmemory.core.rules.rule import Trait
from gitmemory.core.store.layout import RoleFile
from gitmemory.core.store.roots import is_under_any, list_other_memory_paths
from gitmemory.core.store.store import Store
from gitmemory.core.text import tags
from gitmemory.core.text.words import format_count

_MAX_LISTED_PATHS = 6  # one alert must leave room in the brief for the others
_NOTES_CHECKED_FOR_CONFLICTS = 2


def find_merge_conflicts(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for the conflicts that the merge driver marked in the memory files and the newest notes."""
    store = situation.store
    note_paths = sort_dated_notes(store.note_paths)[:_NOTES_CHECKED_FOR_CONFLICTS]
    notes = [RoleFile(NOTES, path, path) for path in note_paths]

    for file in (*reversed(store.layout.files), *notes):
        document = store.read(file.path, file.role)

        commented_lines = lines_with_conflict_notes(document)
        if commented_lines:
            yield Alert(
                "conflict",
                f"Two runs changed the same text: {_format_location(file.path, commented_lines)}",
                "A comment in the file has the other run's version. Keep the right version, and delete the comment.",
            )

        if file.role.is_pruned or file.role is NOTES:
            marked_lines = [entry.line for entry in document.entries if entry.marks.is_in_conflict]
            if marked_lines:
                yield Alert(
                    "conflict",
                    f"Two runs changed the same entry: {_format_location(file.path, marked_lines)}",
                    f"Keep the true version of each entry, and remove its {tags.format_tag(tags.CONFLICT, '…')} mark.",
                )


def find_uncommitted_changes(situation: Situation) -> Iterator[Alert]:
    """Yield an alert for each memory file whose uncommitted edit breaks a rule, then one that lists all the files."""
    store = situation.store
    paths = _list_uncommitted_paths(situation)

    role_by_path = {file.path: file.role for file in store.layout.files}
    for path in paths:
        if store.layout.is_note(path):
            role_by_path[path] = NOTES

    for path, role in role_by_path.items():
        if path not in paths or store.head.read(path) is None:
            continue
        findings = _check_uncommitted_edit(store, path, role)
        if not findings:
            continue

        if _was_edited_outside_run(situation, path):
            action = "this edit was made outside any run, so leave it to the owner."
        else:
            action = findings[0].help
        yield Alert("uncommitted", f"Not committed: {findings[0].message}", action)

    if paths:
        listing = _format_paths(store, paths)
        yield Alert("uncommitted", f"Uncommitted leftovers in {format_count(len(paths), 'file')}: {listing}.")


def _format_location(path: str, line_numbers: Sequence[int]) -> str:
    return f"{path} lines {', '.join(str(number) for number in line_numbers)}"


def _format_paths(store: Store, paths: Sequence[str]) -> str:
    """Join the first few paths with commas, starting with the memory files and the config."""
    important_paths = {*store.layout.paths(), store.root.config_path}
    listed = sorted(paths, key=lambda path: path not in important_paths)[:_MAX_LISTED_PATHS]
    if len(paths) > _MAX_LISTED_PATHS:
        listed.append("…")
    return ", ".join(listed)


def _list_uncommitted_paths(situation: Situation) -> list[str]:
    """Return the paths with uncommitted changes, except those that belong to another memory in the repository."""
    paths = situation.uncommitted_paths
    if not paths:
        return []
    paths_of_other_memories = list_other_memory_paths(situation.store)
    return [path for path in paths if not is_under_any(path, paths_of_other_memories)]


def _check_uncommitted_edit(store: Store, path: str, role: Role) -> list[Finding]:
    """Compare a file with HEAD, using only the rules whose findings should be reported before any commit."""
    is_deleted = store.current_snapshot.read(path) is None
    edited = None if is_deleted else store.read(path, role)
    committed = store.read(path, role, store.head)
    change = changes.of_file_edit(store, path, role, committed, edited, is_disclosed=None)
    rules = [rule for rule in RULES.values() if Trait.REPORTED_WHILE_UNCOMMITTED in rule.traits]
    return check_change(change, rules)


def _was_edited_outside_run(situation: Situation, path: str) -> bool:
    open_run = situation.state.load_open_run()
    if not open_run:
        return bool(situation.records)  # a finished run never leaves edits of its own uncommitted

    file = situation.store.repository.top / path
    return file.exists() and clock.modification_time(file) < datetime.fromisoformat(open_run.started).timestamp()
