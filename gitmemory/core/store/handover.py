"""Find the notes that tell a new session where the last one stopped: hand-over files, and the newest day's notes."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES, day_of_note, sort_dated_notes
from gitmemory.core.git.commits import list_commits
from gitmemory.core.markdown.document import Document
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

_MAX_LAG = timedelta(days=2)  # a note that is further behind the memory or another note is out of date
_MAX_NOTES_OF_ONE_DAY = 3
# "LAST_SESSION.md", "session-handoff.md" or "NOW.md", but not "how-to-write-a-handoff.md"
_HANDOVER_NAME = regex(
    r"(?i)(?:(?:session[-_]?)?hand[-_]?(?:off|over)|(?:last|next|current)[-_]?session|session[-_]?state"
    r"|now|next(?:[-_]?steps)?|current(?:[-_]?(?:tasks?|state|work))?|active[-_]?(?:context|tasks))\.md"
)


class CurrentNote(NamedTuple):
    path: str
    day: date  # the date in its name, or else that of its last change
    document: Document


def read_current_notes(store: Store) -> list[CurrentNote]:
    """Return the hand-over files and then the newest day's notes, without those that the memory has left behind."""
    note_paths = store.layout.note_paths(store.current_snapshot)
    day_by_path = {path: _day_of_last_change(store, [path]) for path in _find_handover_paths(store, note_paths)}

    dated_paths = [path for path in sort_dated_notes(note_paths) if (day_of_note(path) or date.max) <= store.today]
    for path in dated_paths[:_MAX_NOTES_OF_ONE_DAY]:
        day = day_of_note(path)
        if day and day == day_of_note(dated_paths[0]):
            day_by_path[path] = day
    if not day_by_path:
        return []

    newest_day = max(_day_of_last_change(store, store.layout.paths(MEMORY)), *day_by_path.values())
    notes = []
    for path, day in day_by_path.items():
        if newest_day - day > _MAX_LAG:
            continue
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
        beside_memory = posixpath.join(posixpath.dirname(memory_paths[0]), "*.md")
        candidates.update(store.current_snapshot.find_matching_files(beside_memory))
    candidates -= set(store.layout.paths())
    return sorted(path for path in candidates if _HANDOVER_NAME.fullmatch(posixpath.basename(path)))


def _day_of_last_change(store: Store, paths: Sequence[str]) -> date:
    """Return the day of the last commit to any of the files, or today if none was ever committed."""
    if not store.head.commit:
        return store.today
    commits = list_commits(store.repository, "-1", store.head.commit, "--", *paths, messages=False)
    return date.fromisoformat(commits[0].date[:10]) if commits else store.today
