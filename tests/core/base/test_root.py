"""A root turns its fixed names into paths from the repository's top."""

import pytest

from gitmemory.core.base.root import TOP_ROOT, Root, find_innermost_root, possible_roots_above, roots_from_config_paths

ANN = Root("agents/ann")


def test_paths_to_and_from_the_top():
    assert (TOP_ROOT.config_path, ANN.config_path) == (".gitmemory.toml", "agents/ann/.gitmemory.toml")
    assert ANN.relative_path("agents/ann/MEMORY.md") == TOP_ROOT.relative_path("MEMORY.md") == "MEMORY.md"
    assert ANN.relative_path("agents/anna/MEMORY.md") == ""


def test_a_root_holds_itself_and_those_below():
    assert TOP_ROOT.contains(ANN) and ANN.contains(ANN)
    assert not ANN.contains(TOP_ROOT) and not ANN.contains(Root("agents/anna"))


@pytest.mark.parametrize(
    ("path", "is_record"),
    [
        ("agents/ann/runs/20260302T090000-k3x9.md", True),
        ("agents/ann/runs/results.md", False),
        ("runs/20260302T090000-k3x9.md", False),
    ],
)
def test_only_its_own_records_are_records(path, is_record):
    assert ANN.is_run_record(path) == is_record


def test_no_two_roots_share_a_key():
    assert TOP_ROOT.state_subfolder == ""
    assert Root("a/b").state_subfolder != Root("a%2Fb").state_subfolder


def test_each_config_makes_a_root_unless_it_was_set_aside():
    paths = ["agents/ann/.gitmemory.toml", ".gitmemory.toml", "old.gitmemory.toml", "quarantine/r1/.gitmemory.toml"]
    assert roots_from_config_paths(paths) == [TOP_ROOT, ANN]


def test_a_path_belongs_to_the_nearest_root():
    roots = [TOP_ROOT, Root("agents"), ANN]
    assert find_innermost_root("agents/ann/a.md", roots) == ANN
    assert find_innermost_root("agents/raj/a.md", roots) == Root("agents")
    assert find_innermost_root("a.md", [ANN]) == TOP_ROOT
    assert possible_roots_above("agents/ann/a.md") == [ANN, Root("agents")]
