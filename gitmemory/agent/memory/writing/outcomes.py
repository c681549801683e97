"""Record what became of the entries that a command removes from a file.

The record is an HTML comment in the file. It identifies each removed entry by its "wording", which is a short hash of
its text, and gives its outcome: replaced by another wording, or forgotten. The rules and the history read that comment
to tell a deliberate removal from a loss. Commits may later be squashed, so the comment also covers the wordings that
the entry had in earlier commits.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.role import Role
from gitmemory.core.git.squash_bases import find_squash_bases
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.declarations import (
    DeclaredOutcome,
    add_declaration,
    make_forgotten_outcomes,
    read_stated_outcomes,
    wording_hash,
    wording_hashes_in,
)
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.store.store import Store

# How many of a file's latest commits can be squashed safely, wherever the branch started.
_SQUASHABLE_COMMITS = 20
# The same for a file on which another tool imposes a size limit, because our comment counts towards that limit.
_SQUASHABLE_COMMITS_IN_LIMITED_FILE = 5


@retry_on_cache_error
def declare_outcomes(
    store: Store, path: str, role: Role, before: Document, edit: Edit, outcomes: Mapping[str, DeclaredOutcome]
) -> Edit:
    """Add a comment to the edit that records `outcomes` and the earlier wordings of the entries that it removes.

    If there is nothing to record, return the edit unchanged.
    """
    bases = _read_squash_bases(store, path, role)
    with store.lineage_source().open_lineage() as lineage:
        earlier_outcomes = _outcomes_of_earlier_wordings(lineage, path, before, edit.changed_entries)
        killed_ideas = {wording_hash(text) for text in lineage.killed_ideas()}

    # These are the wordings that a squashed commit would have to account for.
    needed: set[str] = set()
    for base in bases:
        earlier_outcomes |= _outcomes_of_earlier_task_statuses(role, base, edit.changed_entries)
        needed |= wording_hashes_in(base)
        needed |= (
            killed_ideas - read_stated_outcomes(base.text).keys()
        )  # a killed idea counts even after it has left the file

    already_declared = read_stated_outcomes(before.text)
    declared_replacements = {outcome.replacement for outcome in already_declared.values()}
    remaining = wording_hashes_in(edit.document)
    to_declare = dict(outcomes)
    for old_wording, outcome in earlier_outcomes.items():
        is_relevant = old_wording in needed or old_wording in declared_replacements
        has_replacement = old_wording in already_declared and already_declared[old_wording].replacement
        if is_relevant and old_wording not in remaining and not has_replacement:
            to_declare.setdefault(old_wording, outcome)
    if not to_declare:
        return edit

    committed = store.read(path, role, store.head)
    return edit._replace(document=add_declaration(edit.document, committed, to_declare, store.now, needed))


def _read_squash_bases(store: Store, path: str, role: Role) -> list[Document]:
    """Return the file as it was in each commit that could become the parent of a squashed commit."""
    count = _SQUASHABLE_COMMITS_IN_LIMITED_FILE if store.layout.tool_limits(path) else _SQUASHABLE_COMMITS
    return [
        store.read(path, role, store.snapshot_at(commit)) for commit in find_squash_bases(store.repository, path, count)
    ]


def _outcomes_of_earlier_task_statuses(
    role: Role, base: Document, removed: Collection[Entry]
) -> dict[str, DeclaredOutcome]:
    """Map the wording that each removed task had in `base`, where it may be open or blocked, to its last wording."""
    last_wordings = {role.task_name(entry): wording_hash(entry.text) for entry in removed}
    outcomes = {}
    for entry in base.entries:
        task = role.task_name(entry)
        if task and task in last_wordings and last_wordings[task] != wording_hash(entry.text):
            outcomes[wording_hash(entry.text)] = DeclaredOutcome(replacement=last_wordings[task])
    return outcomes


def _outcomes_of_earlier_wordings(
    lineage: Lineage, path: str, before: Document, removed: Collection[Entry]
) -> dict[str, DeclaredOutcome]:
    """Map every earlier wording of the removed entries, and of entries merged into them, to the last wording."""
    current_versions = dict(lineage.entries_with_versions(path, before))
    outcomes: dict[str, DeclaredOutcome] = {}
    for entry in removed:
        if entry not in current_versions:
            continue

        belief_id = current_versions[entry].belief_id
        last_wording = wording_hash(entry.text)
        for ancestor_id in (belief_id, *sorted(lineage.merged_into(belief_id))):
            for version in lineage.versions_of(ancestor_id):
                old_wording = wording_hash(version.text)
                if old_wording != last_wording:
                    outcomes[old_wording] = DeclaredOutcome(replacement=last_wording)

        # A retraction line is the only record of why the retracted entry is gone, so the comment must take over.
        if entry.marks.retracted_id:
            retracted = lineage.versions_of(entry.marks.retracted_id)[-1:]
            outcomes |= make_forgotten_outcomes([wording_hash(version.text) for version in retracted], "retracted")
    return outcomes
