"""Addresses, steps and years are no measurements."""

import pytest

from gitmemory.core.text.numbers.quantities import find_quantities


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("Depot address: 4810 Juniper Drive, Springfield", []),
        ("The office is at 221 Harbour Road", []),
        ("Deploy steps: 1. build 2. push", []),
        ("Order: 1) cut panels 2) glue joints 3) sand", []),
        ("We have 1990 subscribers", ["1990"]),
        ("Filed the 2024 accounts", []),
    ],
)
def test_what_is_no_measurement(text, figures):
    assert [each.text for each in find_quantities(text)] == figures
