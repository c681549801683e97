"""Look up the ids that release 0.2 gave to things that are not entries in later releases.

A label is a line that introduces a list. Release 0.2 treated a label as an entry, and a bullet label together with its
nested items as a single entry. Users' files may still cite those ids. They are computed only when an id is otherwise
unknown, and they lead to the items of the list.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.history.database import EntryKey
from gitmemory.core.history.differences import keys_of
from gitmemory.core.history.ids import format_1_id, hash_entry, id_from_seed, is_full_id, make_seed
from gitmemory.core.markdown.legacy_lists import find_legacy_entries


class AddedListItems(NamedTuple):
    """The entries under a label that one commit added to one file."""

    path: str
    commit_date: str
    file_text: str
    version_numbers: Mapping[EntryKey, int]  # for each entry, the number of the version that added it


def find_versions_by_former_ids(former_ids: Collection[str], history: Iterator[AddedListItems]) -> dict[str, list[int]]:
    """Return the version numbers of the items in the list that had each id. `history` must be oldest first."""
    wanted_ids = {former_id for former_id in former_ids if is_full_id(former_id)}
    if not wanted_ids:
        return {}

    numbers = {}
    times_added: Counter[int] = Counter()  # an id depends on how often the same entry was added before
    additions = list(history)
    for index, addition in enumerate(additions):
        for former_key, item_keys in _find_former_entries(addition):
            entry_hash = hash_entry(addition.path, former_key)
            undated_id = id_from_seed(make_seed(entry_hash, times_added[entry_hash]))
            dated_id = format_1_id(addition.commit_date, addition.path, former_key)
            for former_id in wanted_ids & {undated_id, dated_id}:
                numbers[former_id] = _collect_items(addition, former_key, item_keys, additions[index + 1 :])
                wanted_ids.remove(former_id)
            if not wanted_ids:
                return numbers
            times_added[entry_hash] += 1
    return numbers


def _find_former_entries(addition: AddedListItems) -> Iterator[tuple[EntryKey, list[EntryKey]]]:
    """Yield the key of each release 0.2 entry that covers some of the added items, with the keys of those items."""
    document = MEMORY.read(addition.file_text)
    keys = dict(zip(document.entries, keys_of(document, MEMORY), strict=True))
    former_keys = dict(zip(document.without_labels.entries, keys_of(document.without_labels, MEMORY), strict=True))
    for former_entry, items in find_legacy_entries(document):
        added_keys = [keys[item] for item in items if keys[item] in addition.version_numbers]
        if added_keys:
            yield former_keys[former_entry], added_keys


def _collect_items(
    addition: AddedListItems, former_key: EntryKey, item_keys: list[EntryKey], later_history: Iterable[AddedListItems]
) -> list[int]:
    """Return the version numbers of the items and, if the former entry was a list, of those added to it later."""
    numbers = [addition.version_numbers[key] for key in item_keys]
    former_text, _, _ = former_key
    first_item_text, _, _ = item_keys[0]
    if former_text == first_item_text:  # it was a single item
        return numbers

    sections = {section for _, section, _ in item_keys}
    for later in later_history:
        if later.path != addition.path:
            continue
        for (_, section, _), number in later.version_numbers.items():
            if section in sections:
                numbers.append(number)
    return numbers
