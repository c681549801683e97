"""Bring a lineage cache up to date with a commit.

This finds the commits that are not in the cache yet, puts them in order, follows renamed files, and hands each commit
to the Tracer. In the cache, a commit's number is called its step, and the entries that exist after it are its state.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitmemory.core.base.model import Progress
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import (
    Commit,
    find_former_path,
    iter_first_parents,
    list_commits,
    read_blob_changes,
    select_possible_renames,
)
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.snapshots import CommitSnapshot
from gitmemory.core.history.database import LineageDatabase, State, StepRow
from gitmemory.core.history.differences import TrackedFile, find_changed_blobs
from gitmemory.core.history.worker import DiffWorker

if TYPE_CHECKING:
    from gitmemory.core.history.tracer import Tracer

Blobs = dict[str, str]  # the blob id of each path in one commit

_MAX_STATES_IN_MEMORY = 32  # a merge seldom reaches further back, and an older state is read from the cache
_REGULAR_FILE_MODE_PREFIX = "100"


class _Rename(NamedTuple):
    commit: str
    new_path: str
    old_path: str


class Walk:
    """Walks the history of the files in `roles`, which has each file's role by its path."""

    def __init__(
        self, objects: Objects, cache: LineageDatabase, roles: Mapping[str, Role], progress: Progress | None
    ) -> None:
        self._objects = objects
        self._repository = objects.repository
        self._cache = cache
        self._roles = roles
        self._progress = progress

    def files(self) -> list[TrackedFile]:
        """Return the files to trace, each with all the paths that it is known to have had."""
        renames = self._load_renames()
        files = []
        for newest_path, role in self._roles.items():
            paths = [newest_path]
            for path in paths:  # the list grows during the loop
                for rename in renames:
                    if rename.new_path == path and rename.old_path not in paths and rename.old_path not in self._roles:
                        paths.append(rename.old_path)
            files.append(TrackedFile(role, tuple(paths)))
        return files

    @cached_property
    def tracer(self) -> Tracer:
        """The tracer, which indexes every live entry. Do not use it before the cache is rewound to the right commit."""
        # Imported late, since a repeated query has nothing to trace and need not load the matching code.
        from gitmemory.core.history.tracer import Tracer

        return Tracer(self._cache, self.files())

    def trace_up_to(self, tip: str) -> int:
        """Add all missing commits up to `tip` to the cache, and return the step of `tip`."""
        shallow_commits = self._repository.shallow_commits()
        if (self._cache.get_fact("shallow_commits") or []) != sorted(shallow_commits):
            self._clear_cache(renames=[])
            self._cache.set_fact("shallow_commits", sorted(shallow_commits))

        last_cached, step = self._find_last_cached_commit(tip)
        if last_cached == tip:
            return step
        self._cache.delete_after(step)
        if not self._are_renames_in_history_of(tip):
            self._clear_cache(renames=[])
            last_cached = None

        while True:
            new_commits = self._list_new_commits(tip, last_cached)
            blobs_by_commit = self._read_blob_ids(new_commits)
            new_renames = self._find_new_renames(new_commits, blobs_by_commit)
            if not new_renames:
                with DiffWorker(self._objects) as worker:
                    return self._trace_commits(new_commits, blobs_by_commit, shallow_commits, worker)

            # A renamed file has an earlier history under its old path, so start again and follow that path too.
            self._clear_cache(renames=self._load_renames() + new_renames)
            last_cached = None

    def _clear_cache(self, renames: list[_Rename]) -> None:
        self._cache.delete_after(0)
        self._cache.set_fact("renames", renames)

    def _load_renames(self) -> list[_Rename]:
        return [_Rename._make(fields) for fields in self._cache.get_fact("renames") or []]

    def _are_renames_in_history_of(self, tip: str) -> bool:
        return all(
            self._cache.step_of(rename.commit) or self._repository.is_ancestor(rename.commit, tip)
            for rename in self._load_renames()
        )

    def _find_last_cached_commit(self, tip: str) -> tuple[str | None, int]:
        """Return the newest commit that is in the first-parent history of both `tip` and the cache, and its step."""
        if not self._cache.last_step():
            return None, 0
        for commit in iter_first_parents(self._repository, tip):
            step = self._cache.fetch_value("SELECT step FROM steps WHERE hash = ? AND is_first_parent", commit)
            if step:
                return commit, step
        return None, 0

    def _list_new_commits(self, tip: str, last_cached: str | None) -> list[Commit]:
        """Return the ancestors of `tip` that are not in the cache, in the order in which they are traced."""
        if not last_cached:
            return _sort_parents_first(tip, self._objects.list_history(tip))
        listed = list_commits(self._repository, tip, f"^{last_cached}", "--", messages=False)
        return _sort_parents_first(tip, [commit for commit in listed if not self._cache.step_of(commit.id)])

    def _read_blob_ids(self, new_commits: Sequence[Commit]) -> dict[str, Blobs]:
        """Return the blob ids of the traced files in each of these commits, and in the first parent of each.

        A commit that changed none of the files shares its parent's dict, so that `is` can tell.
        """
        paths = [path for file in self.files() for path in file.paths]
        changes_by_commit = read_blob_changes(
            self._repository, (commit for commit in new_commits if commit.parents), paths
        )

        blobs_by_commit: dict[str, Blobs] = {}
        for commit in new_commits:
            base = commit.parents[0] if commit.parents else commit.id
            if base not in blobs_by_commit:
                blobs_by_commit[base] = self._read_from_tree(base, paths)
            blobs = blobs_by_commit[base]

            changes = changes_by_commit.get(commit.id)
            if changes:
                blobs = {path: blob for path, blob in (blobs | changes).items() if blob}  # "" is a deleted file
            blobs_by_commit[commit.id] = blobs
        return blobs_by_commit

    def _read_from_tree(self, commit: str, paths: Sequence[str]) -> Blobs:
        snapshot = CommitSnapshot(self._objects, commit)
        blobs = {}
        for path in paths:
            mode, blob = snapshot.entry(path)
            if mode.startswith(_REGULAR_FILE_MODE_PREFIX):
                blobs[path] = blob
        return blobs

    def _find_new_renames(self, new_commits: Sequence[Commit], blobs_by_commit: Mapping[str, Blobs]) -> list[_Rename]:
        """Wherever a traced path first appears, ask git whether the file was renamed from a path not yet known."""
        new_paths_by_commit = {}
        for commit in new_commits:
            before = _blobs_before(commit, blobs_by_commit)
            after = blobs_by_commit[commit.id]
            if commit.parents and before is not after and after.keys() - before.keys():
                new_paths_by_commit[commit] = sorted(after.keys() - before.keys())

        known_paths = {path for file in self.files() for path in file.paths}
        renames = []
        for commit in select_possible_renames(self._repository, list(new_paths_by_commit)):
            for new_path in new_paths_by_commit[commit]:
                old_path = find_former_path(self._repository, commit.parents[0], commit.id, new_path)
                if old_path and old_path not in known_paths:
                    known_paths.add(old_path)
                    renames.append(_Rename(commit.id, new_path, old_path))
        return renames

    def _trace_commits(
        self,
        new_commits: Sequence[Commit],
        blobs_by_commit: Mapping[str, Blobs],
        shallow_commits: frozenset[str],
        worker: DiffWorker,
    ) -> int:
        """Add the commits to the cache, and return the step of the last one."""
        cache = self._cache
        files = self.files()
        first_parent_history = _first_parent_history(new_commits)
        pairs_by_commit = {
            commit.id: find_changed_blobs(files, _blobs_before(commit, blobs_by_commit), blobs_by_commit[commit.id])
            for commit in new_commits
        }
        compare = worker.differ_for([pair for pairs in pairs_by_commit.values() for pair in pairs.values()])
        states = _States(cache)

        start_step = cache.last_step()
        for step, commit in enumerate(new_commits, start=start_step + 1):
            blobs = blobs_by_commit[commit.id]
            parent_steps = [states.state_step_of(parent) for parent in commit.parents]
            has_own_state = blobs != _blobs_before(commit, blobs_by_commit) or len(set(parent_steps)) > 1
            inherited_step = parent_steps[0] if parent_steps else 0

            differences = {path: compare(pair) for path, pair in pairs_by_commit[commit.id].items()}
            has_unreadable_parent = any(difference.is_old_unreadable for difference in differences.values())
            row = StepRow(
                step=step,
                commit=commit.id,
                date=commit.date,
                author=commit.author,
                has_unknown_past=commit.id in shallow_commits or has_unreadable_parent,
                is_first_parent=commit.id in first_parent_history,
                state_step=step if has_own_state else inherited_step,
            )
            cache.add_step(row)
            states.add_step(row)

            if has_own_state:
                parent_states = [states.load(parent_step) for parent_step in parent_steps]
                states.add_state(self.tracer.trace_commit(row, parent_states, blobs, differences))

            if commit.id in first_parent_history and cache.is_time_to_save:
                cache.save_progress()
            if self._progress:
                self._progress(step - start_step, len(new_commits))
        return start_step + len(new_commits)


class _States:
    """Looks up the states of earlier commits. Recent ones are kept in memory, and the rest are read from the cache."""

    def __init__(self, cache: LineageDatabase) -> None:
        self._cache = cache
        self._state_step_by_commit: dict[str, int] = {}
        self._recent_states: dict[int, State] = {}  # by step, oldest first

    def add_step(self, row: StepRow) -> None:
        self._state_step_by_commit[row.commit] = row.state_step

    def add_state(self, state: State) -> None:
        self._recent_states[state.step] = state
        if len(self._recent_states) > _MAX_STATES_IN_MEMORY:
            oldest_step = next(iter(self._recent_states))
            del self._recent_states[oldest_step]

    def state_step_of(self, commit: str) -> int:
        """Return the step under which the commit's state is stored, or 0 for the empty state."""
        if commit in self._state_step_by_commit:
            return self._state_step_by_commit[commit]
        return int(self._cache.fetch_value("SELECT state FROM steps WHERE hash = ?", commit) or 0)

    def load(self, step: int) -> State:
        return self._recent_states.get(step) or self._cache.load_state(step)


def _blobs_before(commit: Commit, blobs_by_commit: Mapping[str, Blobs]) -> Blobs:
    return blobs_by_commit[commit.parents[0]] if commit.parents else {}


def _sort_parents_first(tip: str, new_commits: Sequence[Commit]) -> list[Commit]:
    """Put parents before their children, and all ancestors of a first parent before those of any other parent."""
    unvisited = {commit.id: commit for commit in new_commits}
    ordered = []
    stack = [unvisited.pop(tip)]
    while stack:
        for parent in stack[-1].parents:
            if parent in unvisited:
                stack.append(unvisited.pop(parent))
                break
        else:
            ordered.append(stack.pop())
    return ordered


def _first_parent_history(ordered_commits: Sequence[Commit]) -> set[str]:
    """Return the ids of the last commit, its first parent, that commit's first parent, and so on."""
    history = {ordered_commits[-1].id}
    for commit in reversed(ordered_commits):
        if commit.id in history and commit.parents:
            history.add(commit.parents[0])
    return history
