"""A short run of the fuzzer over the parsers and the merge."""

import pytest

from benchmarks.fuzz import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_fuzz(target):
    assert fuzz(target, seed=0, rounds=150) == []
