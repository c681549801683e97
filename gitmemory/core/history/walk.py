"""Bringing a cache up to a commit: which commits are new, in what order, and under which names the files went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import count

from gitmemory.core.base.model import Progress
from gitmemory.core.formats.role import Role
from gitmemory.core.git.commits import Commit, blob_changes, commits, first_parents, former_name
from gitmemory.core.git.objects import Objects
from gitmemory.core.git.snapshots import Committed
from gitmemory.core.history.database import LineageDatabase, State, StepRow
from gitmemory.core.history.differences import Tracked, changed_pairs
from gitmemory.core.history.worker import Worker

Blobs = dict[str, dict[str, str]]  # by commit, and then by path
Renames = list[list[str]]  # the commit, the new name and the old one

_STATES_AT_HAND = 32  # a merge seldom reaches further back; an older state is read from the cache


class Walk:
    def __init__(
        self, objects: Objects, cache: LineageDatabase, roles: Mapping[str, Role], progress: Progress | None
    ) -> None:
        self._objects, self._cache, self._roles, self._progress = objects, cache, roles, progress
        self._repository = objects.repository

    def files(self) -> list[Tracked]:
        renames: Renames = self._cache.fact("renames") or []
        tracked = []
        for path, role in self._roles.items():
            names = [path]
            for name in names:
                names += [old for _, new, old in renames if new == name and old not in (*names, *self._roles)]
            tracked.append(Tracked(role, tuple(names)))
        return tracked

    def reach(self, tip: str) -> int:
        """Trace up to `tip`, and return its step."""
        cuts = self._repository.shallow_commits()
        if (self._cache.fact("cuts") or []) != sorted(cuts):
            self._restart([])
            self._cache.remember("cuts", sorted(cuts))
        shared, step = self._last_shared(tip)
        if shared == tip:
            return step
        self._cache.cut_back(step)
        renames: Renames = self._cache.fact("renames") or []
        if not all(self._cache.step_of(each) or self._repository.is_ancestor(each, tip) for each, _, _ in renames):
            shared = self._restart([])
        while True:
            fresh = commits(self._repository, tip, *([f"^{shared}"] if shared else []), "--", messages=False)
            walk = _in_order(tip, [commit for commit in fresh if not shared or not self._cache.step_of(commit.id)])
            with Worker(self._objects, len(walk)) as worker:
                blobs = self._blobs_at(walk)
                if not (found := self._renames_in(walk, blobs)):
                    return self._trace(walk, blobs, cuts, worker)
            shared = self._restart([*(self._cache.fact("renames") or []), *found])

    def _restart(self, renames: Renames) -> str:
        self._cache.cut_back(0)
        self._cache.remember("renames", renames)
        return ""

    def _last_shared(self, tip: str) -> tuple[str, int]:
        if self._cache.one("SELECT max(step) FROM steps"):
            for commit in first_parents(self._repository, tip):
                if step := self._cache.one("SELECT step FROM steps WHERE hash = ? AND on_spine", commit):
                    return commit, step
        return "", 0

    def _blobs_at(self, walk: Sequence[Commit]) -> Blobs:
        """The blobs of the followed files at each of these commits, and at each one's first parent."""
        names = [name for file in self.files() for name in file.names]
        changes = blob_changes(self._repository, (commit for commit in walk if commit.parents), names)
        found: Blobs = {"": {}}
        for commit in walk:
            start = commit.parents[0] if commit.parents else commit.id
            if start not in found:
                entries = {name: Committed(self._objects, start).entry(name) for name in names}
                found[start] = {name: blob for name, (mode, blob) in entries.items() if mode.startswith("100")}
            change = changes.get(commit.id)
            found[commit.id] = {n: b for n, b in (found[start] | change).items() if b} if change else found[start]
        return found

    def _renames_in(self, walk: Sequence[Commit], blobs: Blobs) -> Renames:
        """Where a followed name appears out of nothing, ask git whether it came from another."""
        known = {name for file in self.files() for name in file.names}
        found: Renames = []
        for commit in (each for each in walk if each.parents and blobs[each.id] is not blobs[each.parents[0]]):
            for path in sorted(blobs[commit.id].keys() - blobs[commit.parents[0]].keys()):
                if (old := former_name(self._repository, commit.parents[0], commit.id, path)) and old not in known:
                    known.add(old)
                    found.append([commit.id, path, old])
        return found

    def _trace(self, walk: Sequence[Commit], blobs: Blobs, cuts: frozenset[str], worker: Worker) -> int:
        from gitmemory.core.history.tracer import Tracer  # a repeat question need not load the matcher

        cache, files, spine = self._cache, self.files(), _spine(walk)
        steps = [(blobs["".join(commit.parents[:1])], blobs[commit.id]) for commit in walk]
        pairs = [changed_pairs(files, before, after) for before, after in steps]
        start: int = cache.one("SELECT max(step) FROM steps") or 0
        holders: dict[str, int] = {}  # the step whose state each commit has
        recent: dict[int, State] = {}
        differ = worker.differ_for([pair for changed in pairs for pair in changed.values()])
        tracer = lru_cache(maxsize=1)(lambda: Tracer(cache, files))
        for step, commit, (before, after), changed in zip(count(start + 1), walk, steps, pairs):
            bases = [holders.get(parent) or self._state_of(parent) for parent in commit.parents]
            is_idle = before == after and len({*bases}) <= 1
            holders[commit.id] = (bases or [0])[0] if is_idle else step
            differences = {name: differ(pair) for name, pair in changed.items()}
            is_cut = commit.id in cuts or any(difference.is_old_unreadable for difference in differences.values())
            marks = (is_cut, commit.id in spine, holders[commit.id])
            cache.add_step(row := StepRow(step, commit.id, commit.date, commit.author, *marks))
            if not is_idle:
                parents = [recent.get(base) or cache.state(base) for base in bases]
                recent[step] = tracer().advance(row, parents, after, differences)
                if len(recent) > _STATES_AT_HAND:
                    del recent[next(iter(recent))]
            if commit.id in spine and cache.is_time_to_save:
                cache.save_so_far()
            if self._progress:
                self._progress(step - start, len(walk))
        return start + len(walk)

    def _state_of(self, commit: str) -> int:
        return int(self._cache.one("SELECT state FROM steps WHERE hash = ?", commit) or 0)


def _in_order(tip: str, fresh: Sequence[Commit]) -> list[Commit]:
    """Parents before children, and all of a first parent's ancestry before any other parent's."""
    waiting = {commit.id: commit for commit in fresh}
    ordered: list[Commit] = []
    stack = [waiting.pop(tip)]
    while stack:
        parent = next((parent for parent in stack[-1].parents if parent in waiting), None)
        if parent:
            stack.append(waiting.pop(parent))
        else:
            ordered.append(stack.pop())
    return ordered


def _spine(walk: Sequence[Commit]) -> set[str]:
    spine = {walk[-1].id}
    for commit in reversed(walk):
        if commit.id in spine:
            spine.update(commit.parents[:1])
    return spine
