"""The arguments of `log`."""

import pytest
from support import TODAY, bullets, days_ago, phrases

from gitmemory.cli.commands.log import _format_log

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


def test_log_takes_the_flags_of_git(plain):
    def listed(*arguments):
        lines = plain.cli("log", *arguments).stdout.split("\n")
        return [line.split()[-1] for line in lines if line.startswith("    added")]

    texts = []
    for author, text in (("Ann", "Book the kiln"), ("Bob", "Parcels go by courier"), ("Ann", "Fix that ladder")):
        texts.append(text)
        plain.save(bullets(*texts))
        plain.git("commit", "--amend", "-qm", f"Note {len(texts)}", f"--author={author} <{author}@shop.test>")

    assert listed("-2") == listed("-n", "2") == listed("--max-count=2", "--", "MEMORY.md") == ["ladder", "courier"]
    assert listed("-2", "--reverse") == ["courier", "ladder"]
    assert listed("--author", "ann") == ["ladder", "kiln"] and listed("--author=Bob@shop", "-1") == ["courier"]
    assert listed("HEAD~") == ["courier", "kiln"] and listed("-0") == listed("--grep", "-3") == []
    assert listed("--", "HEAD~..HEAD") == ["ladder"]
    assert "Ann  Note 3" in plain.cli("log", "-1").stdout
    assert [event.text for event in plain.memory.log(author="Ann", max_count=2, reverse=True)] == texts[::2]


def test_an_event_is_one_short_line_unless_the_patch_is_asked_for(plain):
    start = "The bindery refuses linen covers during humid weeks, " * 5
    plain.save(bullets(f"{start}and charges $5 for the rest"))
    plain.save(bullets(f"{start}and charges $7 for the rest"))
    short = plain.cli("log", "-1").stdout.splitlines()[-1]
    assert len(short) <= 120 and "The bindery" in short and "[-$5-]{+$7+}" in short
    assert start in plain.cli("log", "-p", "-1").stdout


def test_an_overview_shows_each_kind_of_a_large_commit_and_counts_the_rest(plain):
    words = phrases(3)
    plain.save(bullets("Ink is dear"))
    plain.save(bullets(*(next(words) for _ in range(30))))
    said = _format_log(plain.memory.log(), in_full=False, is_overview=True)
    assert "    removed " in said and "… and 23 added; -p lists them" in said
