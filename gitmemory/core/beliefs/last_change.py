"""Find the last day on which the memory changed, so that an empty `diff` can say where to look.

Like `diff`, this follows first parents, so a change from another branch counts on the day it was merged.
"""

from __future__ import annotations

from datetime import datetime

from gitmemory.core.base.globs import globs_to_pathspecs
from gitmemory.core.beliefs.diff import diff
from gitmemory.core.git.commits import read_commits
from gitmemory.core.git.repository import ALLOW_WILDCARDS
from gitmemory.core.store.store import Store

_MAX_DAYS_TO_TRY = 20


def find_last_change(store: Store, path: str | None, with_notes: bool) -> str | None:
    """Return the start of the latest day since which `diff` has something to list, as a value for `--since`.

    The notes count if they are listed, or if the memory has nothing else.
    """
    tip = store.head.commit
    if not tip:
        return None
    pathspecs = _list_pathspecs(store, path, with_notes)
    commit_ids = []
    if pathspecs:
        output = store.repository.git("rev-list", "--first-parent", tip, "--", *pathspecs, env=ALLOW_WILDCARDS)
        commit_ids = output.split()
    day_starts = {_start_of_day(commit.date) for commit in read_commits(store.repository, commit_ids)}

    # Each day is tried, since its changes may cancel out or only reword.
    for since in sorted(day_starts, reverse=True)[:_MAX_DAYS_TO_TRY]:
        if not diff(store, span=None, since=since, path=path, with_notes=with_notes).is_empty:
            return since
    if path or with_notes:
        return None
    return find_last_change(store, path=None, with_notes=True)


def _list_pathspecs(store: Store, path: str | None, with_notes: bool) -> list[str]:
    if path:
        return [f":(literal){path}"]
    hidden_paths = store.layout.unsearched_paths()
    pathspecs = [f":(literal){file}" for file in store.layout.paths() if file not in hidden_paths]
    notes = store.notes_source(store.head) if with_notes else None
    if notes:
        pathspecs += globs_to_pathspecs(notes.globs)
    return pathspecs


def _start_of_day(commit_date: str) -> str:
    """Return the midnight before a commit in its own time zone, in which `log` and `blame` date it too."""
    midnight = datetime.fromisoformat(commit_date).replace(hour=0, minute=0, second=0)
    if midnight.utcoffset() == midnight.astimezone().utcoffset():
        return str(midnight.date())  # `--since` reads a bare date in the local time zone
    return midnight.isoformat(timespec="minutes")
