"""What the closing of a run has worked out so far. It is saved at each step, so the next run can go on after a kill."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from gitmemory.agent.runs.state import LocalState
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.roots import is_among
from gitmemory.runner.reconcile.baseline import Baseline, Checkpoint, unsaved_paths
from gitmemory.runner.workspace import Workspace


@dataclass(frozen=True)
class GitUse:
    """What the agent did with git, as `reconcile` found it."""

    visited: Sequence[str] = ()  # the commits at which the run had HEAD or the home branch
    stashed: Sequence[str] = ()  # the run's stashes, once each is kept under a ref
    superseded: Sequence[str] = ()  # its commits that were amended, rebased or saved anew
    hidden: Sequence[list[str]] = ()  # a path, and two commits between which it gained records
    elsewhere: Sequence[list[str]] = ()  # a memory file's path and two blobs, from another branch
    is_disturbed: bool = False  # whether git was used in a way that can hide uncommitted work


@dataclass
class ClosingState:
    """The steps of the closing update this in place. One that moves the home branch does so once the move is made."""

    baseline: Baseline
    checkpoint: Checkpoint
    git_use: GitUse = GitUse()
    lifted: list[str] = field(default_factory=list)  # files whose owner's edits are off the disk until the commit
    held_back: dict[str, str] = field(default_factory=dict)  # the run's files that may not pass the gate, each with why
    made_by_hooks: list[str] = field(default_factory=list)  # files that the project's hooks left; never committed
    is_saved: bool = False

    # Only for a run that died:
    ended: float | None = None
    late: list[str] = field(default_factory=list)  # files that the owner has changed since
    late_stashes: dict[str, str] = field(default_factory=dict)

    @property
    def owners_stashes(self) -> dict[str, str]:
        """The message of each, oldest first."""
        return {**self.baseline.stashes, **self.late_stashes}

    def is_private(self, path: str) -> bool:
        return self.baseline.is_private(path) or is_among(path, self.made_by_hooks)

    def is_left_alone(self, path: str) -> bool:
        if path in self.late or path in self.held_back:
            return True
        return self.is_private(path) or is_among(path, self.baseline.others)

    def owners_edits(self, trees: Trees) -> list[str]:
        """Return the files on disk that have uncommitted edits of the owner's."""
        edited = trees.changes(self.checkpoint.base, self.checkpoint.work)
        return [path for path in edited if path not in self.lifted and path not in self.late]

    def as_json(self) -> str:
        """Return the stored form, which is one flat object. Other releases read it, and take no new key."""
        stored = {**asdict(self.baseline), **asdict(self.checkpoint), **asdict(self.git_use)}
        stored |= {name: getattr(self, name) for name in _STORED_AS_THEY_ARE}
        stored["private"] = [*self.baseline.private, *self.made_by_hooks]
        stored["stashes"] = self.owners_stashes
        return json.dumps(stored)

    @classmethod
    def from_json(cls, text: str | bytes) -> ClosingState:
        stored = json.loads(text)
        return cls(
            Baseline(**_fields_of(Baseline, stored)),
            Checkpoint(**_fields_of(Checkpoint, stored)),
            GitUse(**_fields_of(GitUse, stored)),
            **{name: stored[name] for name in _STORED_AS_THEY_ARE if name in stored},
        )


_STORED_AS_THEY_ARE = ("lifted", "held_back", "is_saved", "ended", "late")


def save_closing(state: LocalState, closing: ClosingState) -> None:
    write_whole(state.baseline, closing.as_json().encode())


def load_closing(state: LocalState) -> ClosingState | None:
    """Return the open run's, or None if no agent was started."""
    if not state.baseline.exists():
        return None
    return ClosingState.from_json(state.baseline.read_bytes())


def runs_edits(workspace: Workspace, closing: ClosingState) -> list[str]:
    """Return the uncommitted paths that are the run's to commit. A nested repository is not."""
    owners = set(closing.owners_edits(workspace.trees))
    return [
        path
        for path in unsaved_paths(workspace)
        if not (path.endswith("/") or path in owners or closing.is_left_alone(path))
    ]


def _fields_of(part: type, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the stored values of one dataclass's fields. An older release wrote fewer, and the rest have defaults."""
    return {known.name: stored[known.name] for known in fields(part) if known.name in stored}
