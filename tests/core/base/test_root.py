"""A root turns its fixed names into paths from the repository's top."""

import pytest

from gitmemory.core.base.root import TOP, Root, owner_of, roots_above, roots_among

ANN = Root("agents/ann")


def test_paths_to_and_from_the_top():
    assert (TOP.config, ANN.config) == (".gitmemory.toml", "agents/ann/.gitmemory.toml")
    assert ANN.inner("agents/ann/MEMORY.md") == TOP.inner("MEMORY.md") == "MEMORY.md"
    assert ANN.inner("agents/anna/MEMORY.md") == ""


def test_a_root_holds_itself_and_those_below():
    assert TOP.holds(ANN) and ANN.holds(ANN)
    assert not ANN.holds(TOP) and not ANN.holds(Root("agents/anna"))


@pytest.mark.parametrize(
    ("path", "is_record"),
    [
        ("agents/ann/runs/20260302T090000-k3x9.md", True),
        ("agents/ann/runs/results.md", False),
        ("runs/20260302T090000-k3x9.md", False),
    ],
)
def test_only_its_own_records_are_records(path, is_record):
    assert ANN.is_record(path) == is_record


def test_no_two_roots_share_a_key():
    assert TOP.key == ""
    assert Root("a/b").key != Root("a%2Fb").key


def test_each_config_makes_a_root_unless_it_was_set_aside():
    paths = ["agents/ann/.gitmemory.toml", ".gitmemory.toml", "old.gitmemory.toml", "quarantine/r1/.gitmemory.toml"]
    assert roots_among(paths) == [TOP, ANN]


def test_a_path_belongs_to_the_nearest_root():
    roots = [TOP, Root("agents"), ANN]
    assert owner_of("agents/ann/a.md", roots) == ANN
    assert owner_of("agents/raj/a.md", roots) == Root("agents")
    assert owner_of("a.md", [ANN]) == TOP
    assert roots_above("agents/ann/a.md") == [ANN, Root("agents")]
