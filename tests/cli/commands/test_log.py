"""The arguments of `log`."""

import pytest
from support import TODAY, bullets, days_ago

OLD = [f"{days_ago(20)} {each}" for each in ("Sales: 5 (source: API)", "Ink is dear", "Backups run at night")]


@pytest.fixture
def week(plain):
    shop = f"{days_ago(20)} The nightly report pipeline is green"
    plain.save(bullets(*OLD, shop), day=days_ago(20))
    for day, sales in ((5, 6), (4, 7), (3, 8)):
        passing = [f"{days_ago(day)} The printer is jammed"] * (day == 5)
        plain.save(bullets(*passing, OLD[0].replace(": 5", f": {sales}"), *OLD[1:], shop), day=days_ago(day))
    news = [f"{TODAY} Swept the floor", f"{TODAY} Lesson: short mails sell"]
    memory = bullets(*news, OLD[0].replace(": 5", ": 8"), f"{days_ago(20)} Nightly report pipeline: green")
    plain.save({"MEMORY.md": memory, "archive/old.md": bullets(OLD[2]), f"memory/{TODAY}.md": "- Met the baker\n"})
    return plain


def test_log_takes_a_range_and_a_kind_of_event(week):
    said = week.cli("log", "HEAD~3..HEAD~1", "MEMORY.md", "--event", "revised").stdout
    assert said.count("  revised ") == 2 and "removed" not in said
    assert "not a kind of event" in week.cli("log", "--event", "eaten").stderr
