"""Declaring what became of the entries that a writer takes out, so that it still holds after a squash."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.check.edit_guard import Edit
from gitmemory.core.formats.role import Role
from gitmemory.core.git.squash_bases import squash_bases
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.declarations import Fate, declaring, forgotten, statements, wording, wordings_in
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.store.store import Store

_RECENT_CHANGES = 20  # of a file, which can be squashed wherever its branch forked
_RECENT_UNDER_LIMIT = 5  # the same, where another tool's size limit counts our comment


@retry_on_cache_error
def with_outcomes(store: Store, path: str, role: Role, before: Document, edit: Edit, fates: Mapping[str, Fate]) -> Edit:
    """Return the edit with a comment that declares these fates, and the earlier wordings of what it takes out.

    With nothing to declare, return it as it is.
    """
    recent = _RECENT_UNDER_LIMIT if store.layout.limits(path) else _RECENT_CHANGES
    bases = [store.read(path, role, store.at(commit)) for commit in squash_bases(store.repository, path, recent)]

    with store.source().open_lineage() as lineage:
        earlier = _earlier_fates(lineage, path, before, edit.changes)
        graves = {wording(text) for text in lineage.graves()}
    needed: set[str] = set()
    for base in bases:
        earlier |= _other_statuses(role, base, edit.changes)
        needed |= wordings_in(base)
        needed |= graves - statements(base.text).keys()  # a killed idea counts even after it has left the file

    stated = statements(before.text)
    heirs = {fate.heir for fate in stated.values()}
    live = wordings_in(edit.document)
    result = dict(fates)
    for old, fate in earlier.items():
        has_heir = old in stated and stated[old].heir
        if (old in needed or old in heirs) and old not in live and not has_heir:
            result.setdefault(old, fate)
    if not result:
        return edit
    committed = store.read(path, role, store.head)
    return edit._replace(document=declaring(edit.document, committed, result, store.now, needed))


def _other_statuses(role: Role, base: Document, leaving: Collection[Entry]) -> dict[str, Fate]:
    """Return the wordings that these tasks have in `base`, where they may be open or blocked, each with its task."""
    tasks = {role.task_name(entry): wording(entry.text) for entry in leaving}
    fates = {}
    for entry in base.entries:
        name = role.task_name(entry)
        if name and name in tasks and tasks[name] != wording(entry.text):
            fates[wording(entry.text)] = Fate(tasks[name])
    return fates


def _earlier_fates(lineage: Lineage, path: str, before: Document, leaving: Collection[Entry]) -> dict[str, Fate]:
    """Return each wording that led to one of these entries, with that entry as its heir.

    A retraction is all that explains where its belief went, so that belief is forgotten with it.
    """
    versions = dict(lineage.placed(path, before))
    fates: dict[str, Fate] = {}
    for entry in leaving:
        if entry not in versions:
            continue
        belief = versions[entry].belief
        last = wording(entry.text)
        for name in (belief, *sorted(lineage.merged_into(belief))):
            olds = [wording(version.text) for version in lineage.versions_of(name)]
            fates |= {old: Fate(last) for old in olds if old != last}
        if entry.marks.retracted_id:
            retracted = lineage.versions_of(entry.marks.retracted_id)[-1:]
            fates |= forgotten([wording(version.text) for version in retracted], "retracted")
    return fates
