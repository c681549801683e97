"""Link the entries that a commit added to the notes with the entries that it removed.

A change is one added or removed entry, and has a number. Here the `old` and `new` of a Link are such numbers.
An entry is followed into another note only if its text stays the same. Rewrites are detected only within one note.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from gitmemory.core.history.note_changes import NoteChange, NoteChanges, NoteEdit
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.entries import ExistingEntries, LocatedEntry
from gitmemory.core.matching.matcher import Link
from gitmemory.core.matching.word_index import WordIndex

LinksByChange = dict[int, list[Link]]  # each link is listed under both of its ends


class NoteLinks:
    """Finds the links of a change on demand, and caches them."""

    def __init__(self, changes: NoteChanges) -> None:
        self._changes = changes
        self._moves_of_text = lru_cache(maxsize=4096)(self._find_moves)
        self._rewrites_in_edit = lru_cache(maxsize=None)(self._find_rewrites)

    def links_of(self, change_number: int, text: str) -> list[Link]:
        """Return the links of a change. An added entry takes its id from the first of them.

        `text` is the text of the entry. The caller passes it in so that the note need not be read again.
        """
        edit = self._changes.edit_of(change_number)
        moves = self._moves_of_text(text, edit.step).get(change_number)
        if moves:
            return moves
        return self._rewrites_in_edit(edit).get(change_number, [])

    def _find_moves(self, text: str, step: int) -> LinksByChange:
        """Link a commit's removals of this exact text to its additions. Moves within a note come first."""
        changes = self._changes.changes_in_commit(text, step)
        if not changes:
            return {}
        within_notes = _link_in_order(changes, group_by=lambda edit: edit.path)

        already_linked = _index_by_change(within_notes)
        remaining = [change for change in changes if change.number not in already_linked]
        across_notes = _link_in_order(remaining, group_by=lambda edit: edit.step)
        return _index_by_change(within_notes + across_notes)

    def _find_rewrites(self, edit: NoteEdit) -> LinksByChange:
        if not edit.added_count or not edit.removed_count:
            return {}
        saved_links = self._changes.load_links(edit)
        if saved_links is None:
            links = self._match_entries(edit)
            self._changes.save_links(edit, links)
        else:
            links = [Link._make(fields) for fields in saved_links]
        return _index_by_change(links)

    def _match_entries(self, edit: NoteEdit) -> list[Link]:
        """Link the entries that an edit added to those that it removed, leaving out the ones that only moved."""
        # Imported late, since a repeated query finds its links saved and does not need it.
        from gitmemory.core.matching.linking import link_entries

        difference = self._changes.difference_of(edit)
        removed = {}
        added = {}
        for number, (key, anchor) in zip(edit.change_numbers, (*difference.added, *difference.removed), strict=True):
            text, section, _ = key
            if number in self._moves_of_text(text, edit.step):
                continue
            entry = LocatedEntry(text, edit.path, section, anchor)
            if edit.is_addition(number):
                added[number] = entry
            else:
                removed[number] = entry
        if not removed or not added:
            return []

        old_entries = [LocatedEntry(text, edit.path, section) for text, section, _ in self._changes.keys_before(edit)]
        word_index = WordIndex(analyze(entry.text).words for entry in old_entries)
        existing = ExistingEntries(word_index, old_entries.__getitem__)
        links = link_entries(list(removed.values()), list(added.values()), existing, difference.outcomes)

        # Translate the list indexes in the links to change numbers.
        removed_numbers = list(removed)
        added_numbers = list(added)
        return [link._replace(old=removed_numbers[link.old], new=added_numbers[link.new]) for link in links]


def _link_in_order(changes: Sequence[NoteChange], group_by: Callable[[NoteEdit], object]) -> list[Link]:
    """Within each group of changes, link the first removal to the first addition, and so on."""
    removals = defaultdict(list)
    additions = defaultdict(list)
    for change in changes:
        if change.is_addition:
            additions[group_by(change.edit)].append(change.number)
        else:
            removals[group_by(change.edit)].append(change.number)

    links = []
    for group, removal_numbers in removals.items():
        for removal, addition in zip(removal_numbers, additions[group], strict=False):
            links.append(Link(removal, addition, "same"))
    return links


def _index_by_change(links: Sequence[Link]) -> LinksByChange:
    links_by_change: LinksByChange = {}
    for link in links:
        links_by_change.setdefault(link.old, []).append(link)
        links_by_change.setdefault(link.new, []).append(link)
    return links_by_change
