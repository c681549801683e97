"""The state that is needed to close a run, which means to clean up after the agent and commit its work.

The state is saved to baseline.json after each step, so that the next run can continue if this one is killed.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from gitmemory.agent.runs.state import LocalState
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.roots import is_under_any
from gitmemory.runner.reconcile.baseline import Baseline, Checkpoint, uncommitted_paths
from gitmemory.runner.workspace import Workspace

# The key in baseline.json for each stored field. Other releases read the file, and accept no new or renamed keys.
_JSON_KEYS = {
    # Baseline
    "home_branch": "home",
    "private_paths": "private",
    "branches": "branches",
    "stashes": "stashes",
    "remote_tips": "shared",
    "worktree_branches": "worktrees",
    "other_memory_paths": "others",
    # Checkpoint
    "base": "base",
    "owner_tree": "work",
    "staged_tree": "staged",
    "remote_tip": "published",
    "reflog_positions": "marks",
    # GitActivity
    "visited_commits": "visited",
    "run_stashes": "stashed",
    "superseded_commits": "superseded",
    "append_only_edits": "hidden",
    "feature_branch_edits": "elsewhere",
    "may_have_lost_edits": "is_disturbed",
    # ClosingState
    "shelved_paths": "lifted",
    "held_back": "held_back",
    "is_saved": "is_saved",
    "died_at": "ended",
    "paths_changed_after_death": "late",
}


@dataclass(frozen=True)
class GitActivity:
    """A summary of the agent's use of git during the run."""

    visited_commits: Sequence[str] = ()  # every commit that HEAD or the home branch pointed at
    run_stashes: Sequence[str] = ()  # the stashes that the run made; each already has a backup ref
    superseded_commits: Sequence[str] = ()  # the run's commits that were amended, rebased or made again
    append_only_edits: Sequence[list[str]] = ()  # [path, parent, commit] for each edit to the directives or the ledger
    feature_branch_edits: Sequence[list[str]] = ()  # [path, old blob, new blob] for each memory edit on another branch
    may_have_lost_edits: bool = False  # whether git was used in a way that can discard uncommitted work


@dataclass
class ClosingState:
    """The progress so far in closing a run.

    Each step updates this object in place. A step that moves the home branch does so only after the move succeeds.
    """

    baseline: Baseline
    checkpoint: Checkpoint
    git_activity: GitActivity = GitActivity()
    # The files from which the owner's uncommitted edits were taken out. The edits return after the run's commit.
    shelved_paths: list[str] = field(default_factory=list)
    held_back: dict[str, str] = field(default_factory=dict)  # the reason for each file that must not be committed
    made_by_hooks: list[str] = field(default_factory=list)  # the files that the project's hooks left; never committed
    is_saved: bool = False  # whether the run's work has been committed

    # These are set only for a run that died. Whatever happened after its death was done by the owner.
    died_at: float | None = None
    paths_changed_after_death: list[str] = field(default_factory=list)
    stashes_made_after_death: dict[str, str] = field(default_factory=dict)

    @property
    def owner_stashes(self) -> dict[str, str]:
        """The message of each of the owner's stash commits, oldest first."""
        return {**self.baseline.stashes, **self.stashes_made_after_death}

    def is_private(self, path: str) -> bool:
        return self.baseline.is_private(path) or is_under_any(path, self.made_by_hooks)

    def is_left_alone(self, path: str) -> bool:
        """Return whether the runner must neither commit this file nor change it."""
        if path in self.paths_changed_after_death or path in self.held_back:
            return True
        return self.is_private(path) or is_under_any(path, self.baseline.other_memory_paths)

    def owner_edited_paths(self, trees: Trees) -> list[str]:
        """Return the files in the work tree that have the owner's uncommitted edits from before the run."""
        edited_paths = trees.changed_blobs(self.checkpoint.base, self.checkpoint.owner_tree)
        return [
            path
            for path in edited_paths
            if path not in self.shelved_paths and path not in self.paths_changed_after_death
        ]

    def as_json(self) -> str:
        """Return the stored form, which is one flat JSON object."""
        values = {**asdict(self.baseline), **asdict(self.checkpoint), **asdict(self.git_activity), **vars(self)}
        # Two fields have no key of their own, and are stored as part of the baseline.
        values["private_paths"] = [*self.baseline.private_paths, *self.made_by_hooks]
        values["stashes"] = self.owner_stashes
        return json.dumps({key: values[name] for name, key in _JSON_KEYS.items()})

    @classmethod
    def from_json(cls, text: str | bytes) -> ClosingState:
        stored = json.loads(text)
        # An older release wrote fewer keys. The fields that it left out have defaults.
        values = {name: stored[key] for name, key in _JSON_KEYS.items() if key in stored}
        return cls(
            Baseline(**_select_fields(Baseline, values)),
            Checkpoint(**_select_fields(Checkpoint, values)),
            GitActivity(**_select_fields(GitActivity, values)),
            **_select_fields(cls, values),
        )


def save_closing_state(state: LocalState, closing: ClosingState) -> None:
    write_atomically(state.baseline_file, closing.as_json().encode())


def load_closing_state(state: LocalState) -> ClosingState | None:
    """Return the saved state of the open run, or None if no agent was started."""
    if not state.baseline_file.exists():
        return None
    return ClosingState.from_json(state.baseline_file.read_bytes())


def find_run_edits(workspace: Workspace, closing: ClosingState) -> list[str]:
    """Return the uncommitted paths that the run should commit."""
    return select_run_edits(workspace, closing, uncommitted_paths(workspace))


def select_run_edits(workspace: Workspace, closing: ClosingState, uncommitted: Sequence[str]) -> list[str]:
    """Return those of the uncommitted paths that the run should commit."""
    owner_paths = set(closing.owner_edited_paths(workspace.trees))
    run_paths = []
    for path in uncommitted:
        is_nested_repository = path.endswith("/")
        if not is_nested_repository and path not in owner_paths and not closing.is_left_alone(path):
            run_paths.append(path)
    return run_paths


def _select_fields(dataclass_type: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the values that are fields of this dataclass."""
    field_names = {dataclass_field.name for dataclass_field in fields(dataclass_type)}
    return {name: value for name, value in values.items() if name in field_names}
