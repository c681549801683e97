"""Dates as people spell them."""

from datetime import date

import pytest

from gitmemory.core.text import dates


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-02-19",
        "2026-02-19T11:29Z",
        "2026-02-19 14:58 IST",
        "Feb 19, 2026",
        "19 February 2026",
        "19 février 2026",
        "19/02/2026",
        "02/19/2026",
        "19.02.2026",
        "20260219",
        "2026/2/19",
        "2026年2月19日",
    ],
)
@pytest.mark.parametrize("layout", ["{} shipped", "shipped ({})", "[{}] shipped", "shipped on {}, at last"])
def test_date_spellings(spelled, layout):
    assert dates.find_written_date(layout.format(spelled)).value == date(2026, 2, 19)


@pytest.mark.parametrize(
    ("text", "problem"),
    [("03/04/2026 x", "ambiguous"), ("2026-02-30 x", "impossible"), ("Feb 20 x", "no year"), ("06-13 x", "no year")],
)
def test_dates_that_name_no_day(text, problem):
    assert dates.find_written_date(text).problem == problem


@pytest.mark.parametrize("text", ["renew by 2026-05-01", "see notes/2026-05-01.md", "we may 5 times", "v1.2.3"])
def test_deadlines_and_names_date_nothing(text):
    assert dates.find_written_date(text) is None
