"""Find the notes that tell a new session where the last one stopped: hand-over files, and the newest day's notes."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES, day_of_note, sort_dated_notes
from gitmemory.core.git.commits import list_commits
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

_MAX_LAG = timedelta(days=2)  # a note that is further behind the memory or another note is out of date
_MAX_NOTES_OF_ONE_DAY = 3
_MAX_NOTES_TO_DATE = 30  # each takes a call to git
_PROGRESS_NAME = "progress.md"
# "LAST_SESSION.md", "session-handoff.md" or "NOW.md", but not "how-to-write-a-handoff.md"
_HANDOVER_NAME = regex(
    r"(?i)(?:(?:session[-_]?)?hand[-_]?(?:off|over)|(?:last|next|current)[-_]?session|session[-_]?state"
    r"|now|next(?:[-_]?steps)?|current(?:[-_]?(?:tasks?|state|work))?|active[-_]?(?:context|tasks))\.md"
)


class CurrentNote(NamedTuple):
    path: str
    day: date  # the date in its name or that of its last change, whichever is earlier
    document: Document


_notes_by_store: WeakKeyDictionary[Store, list[CurrentNote]] = WeakKeyDictionary()


def read_current_notes(store: Store) -> list[CurrentNote]:
    """Return the hand-over files and then the newest day's notes, without those that the memory has left behind.

    They are read only once for each store.
    """
    if store not in _notes_by_store:
        _notes_by_store[store] = _find_current_notes(store)
    return _notes_by_store[store]


def _find_current_notes(store: Store) -> list[CurrentNote]:
    note_paths = store.note_paths
    day_by_path = {path: _last_change(store, [path]).date() for path in _find_handover_paths(store, note_paths)}
    day_by_path.update(_find_notes_of_newest_day(store, note_paths))
    if not day_by_path:
        return []

    newest_day = max(_last_change(store, store.layout.paths(MEMORY)).date(), *day_by_path.values())
    return _read_notes(store, {path: day for path, day in day_by_path.items() if newest_day - day <= _MAX_LAG})


def read_progress_notes(store: Store) -> list[CurrentNote]:
    """Return the notes that track the whole project's progress, as in a memory bank, however old they are."""
    note_paths = store.note_paths
    paths = [path for path in note_paths if posixpath.basename(path).lower() == _PROGRESS_NAME]
    return _read_notes(store, {path: _last_change(store, [path]).date() for path in paths})


def _find_notes_of_newest_day(store: Store, note_paths: Sequence[str]) -> dict[str, date]:
    """Return the newest day's notes with that day, the last written first. No note is newer than its last commit."""
    paths = [path for path in sort_dated_notes(note_paths) if (day_of_note(path) or date.max) <= store.today]
    newest_day = date.min
    change_by_path: dict[str, datetime] = {}
    for path in paths[:_MAX_NOTES_TO_DATE]:
        named_day = day_of_note(path) or date.min
        if named_day < newest_day:
            break
        change = _last_change(store, [path])
        day = min(named_day, change.date())
        if day > newest_day:
            newest_day = day
            change_by_path.clear()
        if day == newest_day:
            change_by_path[path] = change

    last_first = sorted(change_by_path, key=lambda path: change_by_path[path].timestamp(), reverse=True)
    # A note from an earlier commit is from an earlier session, unless it is the diary of the whole day.
    current_paths = [
        path
        for path in last_first
        if change_by_path[path] == change_by_path[last_first[0]] or path.endswith(f"{newest_day}.md")
    ]
    return dict.fromkeys(current_paths[:_MAX_NOTES_OF_ONE_DAY], newest_day)


def _read_notes(store: Store, day_by_path: Mapping[str, date]) -> list[CurrentNote]:
    notes = []
    for path, day in day_by_path.items():
        try:
            notes.append(CurrentNote(path, day, store.read(path, NOTES)))
        except GitMemoryError:
            continue  # one unreadable note must not hide the rest of the memory
    return notes


def _find_handover_paths(store: Store, note_paths: Sequence[str]) -> list[str]:
    """Return the hand-over files among the notes, and beside the first memory file."""
    memory_paths = store.layout.paths(MEMORY)
    candidates = set(note_paths)
    if memory_paths:
        snapshot = store.current_snapshot
        folder = posixpath.dirname(memory_paths[0])
        # Few memories have such a file, and only then must git say whether it ignores it.
        if any(map(_HANDOVER_NAME.fullmatch, snapshot.list_folder(folder))):
            candidates.update(snapshot.find_matching_files(posixpath.join(folder, "*.md")))
    candidates -= set(store.layout.paths())
    return sorted(path for path in candidates if _HANDOVER_NAME.fullmatch(posixpath.basename(path)))


def _last_change(store: Store, paths: Sequence[str]) -> datetime:
    """Return the time of the last commit to any of the files, or now if none was ever committed."""
    if not store.head.commit:
        return store.now
    commits = list_commits(store.repository, "-1", store.head.commit, "--", *paths, messages=False)
    return datetime.fromisoformat(commits[0].date) if commits else store.now
