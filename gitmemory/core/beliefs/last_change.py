"""Find the last day on which the memory changed, so that an empty `diff` can say where to look."""

from __future__ import annotations

from datetime import datetime

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.beliefs.diff import diff
from gitmemory.core.git.commits import list_commits, read_blob_edits
from gitmemory.core.store.store import Store

_LISTED_EVENTS = ("added", "revised", "moved", "removed", "retracted", "revived")
_MAX_DAYS_TO_TRY = 10


def find_last_change(store: Store, path: str | None, with_notes: bool) -> str | None:
    """Return the latest day since which `diff` has something to list, or None if no such day was found.

    The notes count if they are listed, or if the memory has nothing else.
    """
    if not store.head.commit:
        return None
    is_note = bool(path and store.layout.is_note(path))
    dates = set() if is_note else _dates_of_belief_changes(store, path)
    if is_note or (not path and (with_notes or not dates)):
        dates |= _dates_of_note_changes(store, store.head.commit, path)
        with_notes = True

    # Each day is tried, since its changes may cancel out. `--since` takes a day in local time.
    days = {str(datetime.fromisoformat(date).astimezone().date()) for date in dates}
    for day in sorted(days, reverse=True)[:_MAX_DAYS_TO_TRY]:
        if not diff(store, span=None, since=day, path=path, with_notes=with_notes).is_empty:
            return day
    return None


@retry_on_cache_error
def _dates_of_belief_changes(store: Store, path: str | None) -> set[str]:
    hidden_paths = set() if path else store.layout.unsearched_paths()
    with store.lineage_source(store.head, path).open_lineage() as lineage:
        steps = {
            version.step
            for version in lineage.history(path)
            if version.event in _LISTED_EVENTS and version.file not in hidden_paths
        }
        return {lineage.moment(step).date for step in steps}


def _dates_of_note_changes(store: Store, tip: str, path: str | None) -> set[str]:
    notes = store.notes_source(store.head)
    if not notes:
        return set()
    commits = list_commits(store.repository, tip, "--", messages=False)
    edits_by_commit = read_blob_edits(store.repository, [commit.id for commit in commits], notes.globs)

    dates = set()
    for commit in commits:
        changed_notes = [note for note in edits_by_commit.get(commit.id, ()) if notes.is_note(note)]
        if path in changed_notes or (changed_notes and not path):
            dates.add(commit.date)
    return dates
