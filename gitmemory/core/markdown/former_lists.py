"""Release 0.2 read a bullet label with its items as one entry. The comments and ids that it stored name such lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gitmemory.core.markdown.declarations import Fate, wording
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry


def former_entries(document: Document) -> Iterator[tuple[Entry, list[Entry]]]:
    """Yield each entry of the flat reading that is or has a label, with the entries that stand for it now."""
    labels = {label.line: label for label in document.labels}
    if not labels:
        return
    entries = {entry.line: entry for entry in document.entries}
    for former in document.flat.entries:
        if former.line in labels:
            yield former, document.items_under(labels[former.line])
        elif former.line in entries and entries[former.line].label:
            yield former, [entries[former.line]]


def with_items_of_lists(fates: Mapping[str, Fate], before: Document) -> dict[str, Fate]:
    """Return these fates, with that of each whole list in `before` given to its items too."""
    found = dict(fates)
    for former, items in former_entries(before):
        if former.shape == "item" and (fate := fates.get(wording(former.text))):
            for item in items:
                found.setdefault(wording(item.text), fate)
    return found
