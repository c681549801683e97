"""Lengths of time."""

import pytest
from support import days_ago

from gitmemory.core.text.durations import parse_seconds


def test_durations():
    assert [parse_seconds(each) for each in (90, "90s", "15m", "1h30m", "2 days")] == [90, 90, 900, 5400, 172800]
    with pytest.raises(ValueError, match="length of time"):
        parse_seconds("soon")


@pytest.mark.parametrize(
    ("span", "is_listed"), [("1 month", True), ("3 weeks", True), ("1y", True), ("2 days", False), ("9m", False)]
)
def test_a_span_is_read_by_its_unit(plain, span, is_listed):
    plain.save("- 2026-01-05 The side door locks\n", day=days_ago(12))
    assert bool(plain.memory.log(since=span)) == is_listed
