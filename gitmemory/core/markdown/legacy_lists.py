"""Map the entries that release 0.2 saw in a file to the entries that we see.

That release had no labels. It read a bullet such as "- Never:" and all the items under it as one entry, and the ids and
declarations that it stored refer to such whole lists.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gitmemory.core.markdown.declarations import DeclaredOutcome, wording_hash
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry


def find_legacy_entries(document: Document) -> Iterator[tuple[Entry, list[Entry]]]:
    """Yield each release 0.2 entry that is a label or is under one, with the current entries that correspond to it."""
    labels_by_line = {label.line: label for label in document.labels}
    if not labels_by_line:
        return

    entries_by_line = {entry.line: entry for entry in document.entries}
    for legacy_entry in document.without_labels.entries:
        label = labels_by_line.get(legacy_entry.line)
        entry = entries_by_line.get(legacy_entry.line)
        if label:
            yield legacy_entry, document.items_under(label)
        elif entry and entry.label:
            yield legacy_entry, [entry]


def extend_outcomes_to_list_items(
    outcomes: Mapping[str, DeclaredOutcome], before: Document
) -> dict[str, DeclaredOutcome]:
    """Extend declared outcomes, so that the outcome of a whole list in `before` also applies to each of its items."""
    extended = dict(outcomes)
    for legacy_entry, items in find_legacy_entries(before):
        if legacy_entry.shape != "item":
            continue
        if outcome := outcomes.get(wording_hash(legacy_entry.text)):
            for item in items:
                extended.setdefault(wording_hash(item.text), outcome)
    return extended
