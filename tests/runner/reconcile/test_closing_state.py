"""The stored form of a closing, which a run that was killed under any release leaves in the git folder."""

import json

from gitmemory.runner.reconcile.closing_state import ClosingState

# The keys and shapes that release 0.2.0 writes.
STORED = {
    "home": "refs/heads/main",
    "base": "c1",
    "work": "t1",
    "staged": "t2",
    "private": ["shop.env", "data/"],
    "branches": {"refs/heads/main": "c0"},
    "stashes": {"s1": "WIP on main"},
    "published": "c0",
    "shared": ["c0"],
    "marks": {"HEAD": ["c1", 1798845104, "commit: Work"]},
    "worktrees": ["refs/heads/desk"],
    "others": ["ana/"],
    "lifted": ["TODO.md"],
    "late": ["diary.txt"],
    "ended": 1798845105.5,
    "hidden": [["LEDGER.md", "c0", "c2"]],
    "visited": ["c2"],
    "stashed": ["s2"],
    "superseded": ["c3"],
    "elsewhere": [["MEMORY.md", "b1", "b2"]],
    "held_back": {"key.txt": "holds a secret"},
    "is_disturbed": True,
    "is_saved": True,
}


def stored(**changes):
    return ClosingState.from_json(json.dumps(STORED | changes))


def test_the_stored_form_is_read_and_written_as_it_always_was():
    closing = stored()
    assert (closing.baseline.home_branch, closing.checkpoint.base, closing.git_activity.visited_commits) == (
        "refs/heads/main",
        "c1",
        ["c2"],
    )
    assert json.loads(closing.as_json()) == STORED


def test_one_with_only_the_required_keys_is_read():
    required = dict(list(STORED.items())[:10])
    closing = ClosingState.from_json(json.dumps(required))
    assert not closing.is_saved and closing.died_at is None and not closing.baseline.other_memory_paths
    assert json.loads(closing.as_json()).keys() == STORED.keys()


def test_what_the_closing_adds_outlives_a_kill_and_leaves_the_baseline_as_it_was():
    closing = stored()
    closing.made_by_hooks.append("cache/")
    closing.stashes_made_after_death["s3"] = "On main: mine"
    for state in (closing, ClosingState.from_json(closing.as_json())):
        assert state.is_private("cache/index") and list(state.owner_stashes) == ["s1", "s3"]
    assert closing.baseline == stored().baseline


def test_which_files_are_left_alone():
    paths = ["shop.env", "data/deep/shop.db", "ana/MEMORY.md", "diary.txt", "key.txt", "database.py", "TODO.md"]
    assert [path for path in paths if not stored().is_left_alone(path)] == ["database.py", "TODO.md"]
