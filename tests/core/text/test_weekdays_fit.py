"""A weekday must fit the date beside it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmemory.core.text.weekdays import WEEKDAY_KEYWORDS, WEEKDAYS, find_wrong_weekdays


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("Opens Friday, 2026-03-07", True),
        ("## 2026-03-07 (Fri)", True),
        ("## 2026-03-07 Sunday", True),
        ("Due Tuesday March 9, 2026", True),
        ("le vendredi 7 mars 2026", True),
        ("2026-03-07（周五）", True),
        ("Opens Saturday, 2026-03-07", False),
        ("2026-03-07 Monday meetings are over", False),
        ("Closed on Tuesday (2026-03-07)", False),
        ("Open Mon–Fri 2026-03-07 onwards", False),
        ("Placed Thu 2026-06-1", False),
        ("Placed Thu 2026-11-2… [excerpt]", False),
        ("Placed Thu 2026-6-1", True),
        ("Placed 2026-06-1 (Thu)", True),
        ("Left it in the sun 2026-03-07", False),
    ],
)
def test_a_weekday_that_does_not_fit(text, is_wrong):
    assert bool(list(find_wrong_weekdays(text))) == is_wrong


@given(
    st.sampled_from(sorted(WEEKDAYS)),
    st.sampled_from([str.lower, str.title, str.upper]),
    st.dates(),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%Y年%m月%d日", "%m/%d/%y", "%B %d"]),
    st.sampled_from(["{weekday}, {day}", "{day} ({weekday})", "{day} {weekday}"]),
)
def test_the_quick_test_passes_every_line_with_a_wrong_weekday(name, set_case, day, date_format, template):
    line = template.format(weekday=set_case(name), day=day.strftime(date_format))
    assert any(WEEKDAY_KEYWORDS.find(line.lower())) or not list(find_wrong_weekdays(line))
