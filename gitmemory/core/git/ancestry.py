"""Which commit comes before which, for a caller that asks too often to start git each time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from gitmemory.core.git.repository import Repository, lines


class _Place(NamedTuple):
    parents: list[str]
    depth: int
    joined: int | None  # the depth of the first tip's oldest first-parent commit that holds it
    is_on_line: bool  # of those first parents


class Ancestry:
    """The history of some tips. It is read when it is first needed."""

    def __init__(self, repository: Repository, tips: Sequence[str]) -> None:
        self._repository, self._tips = repository, tips
        self._way_to_the_line = lru_cache(maxsize=8)(self._find_way_to_the_line)  # a merge asks for each parent in turn

    def depth(self, commit: str) -> int:
        """How many commits the longest way from a root to this one has. Every ancestor's is less."""
        return self._nodes[commit].depth

    def reaches(self, commit: str, other: str) -> bool:
        """Whether `other`, which may be any commit, is `commit` or one of its ancestors."""
        if not (node := self._nodes.get(other)):
            return False
        aside, depth = self._way_to_the_line(commit)
        return other in aside or (node.joined is not None and node.joined <= depth)

    def _find_way_to_the_line(self, commit: str) -> tuple[set[str], int]:
        """The commits on the way, and the depth of the latest one on the line that it meets."""
        aside, depth, waiting = set(), 0, [commit]
        for each in waiting:
            if (node := self._nodes[each]).is_on_line:
                depth = max(depth, node.depth)
            elif each not in aside:
                aside.add(each)
                waiting += node.parents
        return aside, depth

    @cached_property
    def _nodes(self) -> dict[str, _Place]:
        options = ("--topo-order", "--reverse", "--parents", "--stdin")
        rows = self._repository.git("rev-list", *options, stdin=lines(self._tips)).split("\n")
        parents = {commit: rest for commit, *rest in map(str.split, rows)}
        depths: dict[str, int] = {}
        for commit, rest in parents.items():
            depths[commit] = 1 + max(map(depths.__getitem__, rest), default=0)
        line = [self._tips[0]]
        for commit in line:
            line += parents[commit][:1]
        joined: dict[str, int] = {}
        for commit in reversed(line):
            waiting = [commit]
            for each in waiting:
                if each not in joined:
                    joined[each] = depths[commit]
                    waiting += parents[each]
        on_line = {*line}
        return {each: _Place(rest, depths[each], joined.get(each), each in on_line) for each, rest in parents.items()}
