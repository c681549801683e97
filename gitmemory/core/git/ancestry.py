"""Answer many "is A an ancestor of B?" questions, without starting git for each one.

The "mainline" is the first-parent history of the first tip. Each commit is labelled with the point where it was merged
into the mainline. So a question only needs a walk from B down to the mainline, which is usually short.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from gitmemory.core.git.repository import Repository, encode_lines


class _Node(NamedTuple):
    """One commit in the graph."""

    parents: list[str]
    depth: int
    merged_at_depth: int | None  # the depth of the oldest mainline commit that is or contains this commit, if any
    is_on_mainline: bool


class Ancestry:
    """The commit graph of some tips. It is read from git on first use."""

    def __init__(self, repository: Repository, tips: Sequence[str]) -> None:
        self._repository = repository
        self._tips = tips
        # Checking a merge asks about each of its parents in turn, so remember the last few walks.
        self._cached_walk_to_mainline = lru_cache(maxsize=8)(self._walk_to_mainline)

    def depth(self, commit: str) -> int:
        """Return the length of the longest path from a root commit to this one. Every ancestor has a lower depth."""
        return self._nodes[commit].depth

    def has_ancestor(self, commit: str, ancestor: str) -> bool:
        """Return whether `ancestor` is `commit` or one of its ancestors. Only `commit` has to be in the graph."""
        ancestor_node = self._nodes.get(ancestor)
        if not ancestor_node:
            return False

        side_commits, mainline_depth = self._cached_walk_to_mainline(commit)
        if ancestor in side_commits:
            return True
        return ancestor_node.merged_at_depth is not None and ancestor_node.merged_at_depth <= mainline_depth

    def _walk_to_mainline(self, start: str) -> tuple[set[str], int]:
        """Follow all parents of a commit until they reach the mainline.

        Return the commits passed on the way, and the depth of the newest mainline commit that was reached.
        """
        side_commits = set()
        mainline_depth = 0
        queue = deque([start])
        while queue:
            commit = queue.popleft()
            node = self._nodes[commit]
            if node.is_on_mainline:
                mainline_depth = max(mainline_depth, node.depth)
            elif commit not in side_commits:
                side_commits.add(commit)
                queue.extend(node.parents)
        return side_commits, mainline_depth

    @cached_property
    def _nodes(self) -> dict[str, _Node]:
        parents_of = self._read_parents()

        depths: dict[str, int] = {}
        for commit, parents in parents_of.items():
            depths[commit] = 1 + max([depths[parent] for parent in parents], default=0)

        mainline = _first_parent_history(self._tips[0], parents_of)
        merged_at_depth = _find_merge_depths(mainline, parents_of, depths)
        mainline_commits = set(mainline)
        return {
            commit: _Node(parents, depths[commit], merged_at_depth.get(commit), commit in mainline_commits)
            for commit, parents in parents_of.items()
        }

    def _read_parents(self) -> dict[str, list[str]]:
        """Return the parents of every commit, ordered so that parents come before their children."""
        options = ("--topo-order", "--reverse", "--parents", "--stdin")
        output = self._repository.git("rev-list", *options, stdin=encode_lines(self._tips))

        parents_of = {}
        for row in output.split("\n"):
            commit, *parents = row.split()
            parents_of[commit] = parents
        return parents_of


def _first_parent_history(tip: str, parents_of: dict[str, list[str]]) -> list[str]:
    history = [tip]
    while parents := parents_of[history[-1]]:
        history.append(parents[0])
    return history


def _find_merge_depths(mainline: list[str], parents_of: dict[str, list[str]], depths: dict[str, int]) -> dict[str, int]:
    """For each commit that the mainline contains, return the depth of the oldest mainline commit that contains it."""
    merged_at_depth: dict[str, int] = {}
    for mainline_commit in reversed(mainline):
        to_visit = [mainline_commit]
        while to_visit:
            commit = to_visit.pop()
            if commit not in merged_at_depth:
                merged_at_depth[commit] = depths[mainline_commit]
                to_visit += parents_of[commit]
    return merged_at_depth
