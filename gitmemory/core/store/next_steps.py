"""Find the list of next steps in a memory. Where there is no to-do list, as in a memory bank, it takes that place."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.step_lists import StepList, can_wait, find_step_lists
from gitmemory.core.store.handover import read_current_notes, read_progress_notes
from gitmemory.core.store.store import Store

_HEAD_START = timedelta(days=7)  # of a list that is called "next" over one that is only unfinished


class NextSteps(NamedTuple):
    path: str
    entries: list[Entry]  # the steps that are still open, in file order
    day: date | None  # that of the note which has them, or None if the memory has them


class _Candidate(NamedTuple):
    path: str
    step_list: StepList
    day: date | None = None  # known without the history only for a note


def find_next_steps(store: Store) -> NextSteps | None:
    """Return the newest list of open steps in the memory and the current notes. Return None if there is a to-do list.

    Of two lists from one day, the memory's comes before a note's. A progress file is the last resort, at any age.
    Steps that can wait count only if there are no others.
    """
    todo_path = store.layout.primary_path(TODO)
    if todo_path and store.current_snapshot.find_path(todo_path):
        return None

    candidates = []
    for path, document in store.read_all(MEMORY).items():
        candidates += [_Candidate(path, step_list) for step_list in find_step_lists(document)]
    for note in read_current_notes(store):
        candidates += [_Candidate(note.path, step_list, note.day) for step_list in find_step_lists(note.document)]
    if not candidates:
        for note in read_progress_notes(store):
            candidates += [_Candidate(note.path, step_list, note.day) for step_list in find_step_lists(note.document)]
    if not candidates:
        return None

    candidates = [candidate for candidate in candidates if not can_wait(candidate.step_list)] or candidates
    chosen = _choose_newest(store, candidates) if len(candidates) > 1 else candidates[0]
    return NextSteps(chosen.path, chosen.step_list.steps, chosen.day)


@retry_on_cache_error
def _choose_newest(store: Store, candidates: list[_Candidate]) -> _Candidate:
    """Return the first of the lists whose newest step was written last."""
    day_by_place = {}
    with store.lineage_source().open_lineage() as lineage:
        for path in {candidate.path for candidate in candidates if not candidate.day}:
            for entry, version in lineage.entries_with_versions(path, store.read(path, MEMORY)):
                day_by_place[path, entry.line] = date.fromisoformat(lineage.moment(version.since_step).date[:10])

    def freshness(candidate: _Candidate) -> tuple[timedelta, bool]:
        steps, is_called_next = candidate.step_list
        day = candidate.day or max(day_by_place.get((candidate.path, step.line), date.min) for step in steps)
        head_start = _HEAD_START if is_called_next else timedelta()
        return day - store.today + head_start, is_called_next

    return max(candidates, key=freshness)
