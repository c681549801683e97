"""Look up the causes that a writer was given, with `--because` or as a mark typed into the entry's text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.agent.memory.causes.aliases import find_by_recorded_id
from gitmemory.agent.todo.questions import find_answer_id, find_blocked_item
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs.line_ids import find_ids_by_line
from gitmemory.core.beliefs.tracing import BeliefHistory
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import find_causes, format_causes
from gitmemory.core.text.patterns import regex

_MIN_PREFIX_CHARS = 4  # a shorter word, such as "to", would often be the start of some id by chance
_QUESTION_ID = regex(r"[0-9a-f]{8}")


class Causes(NamedTuple):
    """The entries that a new entry rests on."""

    ids: list[str]  # in full
    notes: list[str]  # messages for the user

    @property
    def mark(self) -> str:
        """The text to append to the new entry, which is "" if it has no causes."""
        return format_causes(self.ids)


def resolve_causes(store: Store, names: Sequence[str], *texts: str) -> Causes:
    """Return the causes that are named by an id or its prefix, or marked in `texts`. Raise if one is unknown."""
    typed_ids = [cause for text in texts for cause in find_causes(text)]
    versions = {}
    for name in dict.fromkeys([*typed_ids, *names]):
        for version in _require_causes(store, name, is_typed=name in typed_ids):
            versions[version.belief_id] = version

    notes = [
        f"{version.belief_id} was retracted as false. If this rests on the retraction, cite {version.related_id}."
        for version in versions.values()
        if version.event == "retracted"
    ]
    return Causes(list(versions), notes)


def find_cited_versions(store: Store, name: str) -> list[Version]:
    """Return the latest version of each belief that an id or an id prefix could mean, in any file or note."""
    if len(name) < _MIN_PREFIX_CHARS:
        return []
    versions = _find_by_prefix(store, name)
    if versions:
        return versions

    name = name.lower()
    current_id = find_by_recorded_id(store, [name]).get(name) or _find_by_question_id(store, name)
    return _find_by_prefix(store, current_id) if current_id else []


def _require_causes(store: Store, name: str, is_typed: bool) -> list[Version]:
    """Return the belief that an id names, or each item of the list to which release 0.2 gave that id."""
    versions = find_cited_versions(store, name)
    if len(versions) == 1:
        return versions

    if versions:
        ids = " or ".join(version.belief_id for version in versions)
        raise UsageError(f'nothing was written: the cause "{name}" could be {ids}; give the whole id')
    item_ids = BeliefHistory(store, store.current_snapshot).find_by_former_id(name)
    if item_ids:
        return [version for item_id in item_ids for version in find_cited_versions(store, item_id)]

    message = (
        f'nothing was written: the cause "{name}" is not the id of any entry; '
        "`gitmemory brief`, `blame` and `search` list ids"
    )
    if is_typed:
        message += '. If it is a word, leave out the colon after "because"'
    raise UsageError(message)


@retry_on_cache_error
def _find_by_prefix(store: Store, prefix: str) -> list[Version]:
    for source in BeliefHistory(store, store.current_snapshot).sources():
        with source.open_lineage() as lineage:
            ids = lineage.find_ids(prefix)
            if ids:
                return [lineage.live_version(found) or lineage.versions_of(found)[-1] for found in ids]
    return []


def _find_by_question_id(store: Store, question_id: str) -> str:
    """Return the belief id for an id that `status` shows: that of the waiting question, or else that of its answer."""
    if not _QUESTION_ID.fullmatch(question_id):
        return ""
    item = find_blocked_item(store.read_primary(TODO), question_id)
    if item:
        return find_ids_by_line(store, store.require_path(TODO)).get(item.entry.line, "")
    return find_answer_id(store, question_id)
