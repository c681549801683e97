"""How an entry's marks are read and written: its date, its tags and its pin."""

import re
from datetime import date

import pytest
from support import TODAY, bullets, days_ago, mostly_slow, phrases

from gitmemory.core.formats import MEMORY
from gitmemory.core.markdown.document import Document

NOW = "2026-03-10T12:00"
AGES = [
    ("- 2026-03-01 The shop is open", 9),
    ("- The shop opened on March 1, 2026 in Porto", 9),
    ("- The shop of 2026-02-20 is open (2026-03-01)", 9),
    ("| Fact | Seen |\n|---|---|\n| The shop is open | 2026-03-01 |", 9),
    ("### 2026-03-01\n- The shop is open", 9),
    ("### 2026-02-20\n#### 2026-03-01\n##### Morning\n- The shop is open", 9),
    ("### 2026-03-01\n- 2026-03-04 The shop is open", 6),
    ("### 2026-03-01\n- The shop is open since Feb 20", 9),
    ("### 2026-03-01\n- The rent was due 2026-03-04", 9),
    ("### 2026-03-01\n- The shop opens on 2026-06-01", 9),
    ("### 2026-03-01\n- The shop is in notes/2026-03-04.md", 9),
    ("### 2026-03-01\n- The shop is open (until: 2026-03-04)", 9),
    ("### 2026-03-01\n- The shop is open (reconfirmed: 2026-03-04, source: a visit)", 9),
    ("- 2026-03-01 The shop is open (reconfirmed: 2026-03-04, source: a visit)", 9),
]


def doubts(repo, now=NOW):
    return [(each.reason, each.message) for each in repo.at_time(now).verify().doubts]


def test_date_and_kind_come_from_the_entry_or_its_headings():
    entries = Document("# M\n## Graveyard\n- ads\n- Lesson: x\n## Log\n### 2026-03-01\n- a\n- 2026-02-01 b\n").entries
    assert [entry.marks.kind for entry in entries] == ["killed", "lesson", "log", "log"]
    assert [entry.marks.day() for entry in entries] == [None, None, date(2026, 3, 1), date(2026, 2, 1)]


class TestDates:
    @pytest.mark.parametrize(("text", "age"), AGES)
    def test_a_belief_is_as_old_as_its_own_date_or_else_its_headings(self, text, age):
        today = date(2026, 3, 10)
        (entry,) = MEMORY.read(f"# Memory\n## Facts\n{text}\n").entries
        assert (today - entry.marks.day(today)).days == age

    @pytest.mark.parametrize(("text", "age"), mostly_slow(AGES))
    def test_the_brief_shows_that_age(self, plain, text, age):
        plain.save(f"# Memory\n## Facts\n{text}\n", day="2026-03-10")
        assert re.findall(r"(?m)^- \w{8} \[(\w+)\]", plain.at_time(NOW).brief().text) == [f"{age}d"]

    @pytest.mark.parametrize(
        "mark", ["by 2026-03-04", "(until: 2026-03-04)", "(reconfirmed: 2026-03-04, source: mail)"]
    )
    def test_a_deadline_or_a_reconfirmation_dates_nothing(self, plain, mark):
        assert plain.rules(bullets(f"The rent is paid {mark}")) == ["undated-entry"]

    @pytest.mark.parametrize(
        ("text", "written"),
        [
            ("March 1, 2026: The shop is open", "March 1, 2026 The shop is open"),
            ("The rent is due 2026-04-01", "2026-03-10 The rent is due 2026-04-01"),
            ("Feb 20 was quiet", "2026-03-10 Feb 20 was quiet"),
        ],
    )
    def test_add_keeps_only_a_whole_date_that_leads(self, plain, text, written):
        plain.save("## Log\n")
        assert plain.at_time(NOW).add(text).text == written


class TestTagsInBrackets:
    @pytest.mark.parametrize(
        "mark",
        [
            "(until: 2026-03-05)",
            "(until: March 5, 2026)",
            "[Until:5 March 2026]",
            "(until: March 5, 2026, source: the flyer)",
            "(source: the flyer, until: March 5, 2026)",
            "(source: the flyer; until: 2026-03-05; ask again)",
        ],
    )
    def test_until_holds_through_its_day_and_may_have_a_comma(self, plain, mark):
        plain.save(bullets(f"2026-03-01 The sale is on {mark}"), day="2026-03-01")
        assert doubts(plain, "2026-03-05T12:00") == []
        assert doubts(plain, "2026-03-06T12:00") == [("expired", "it was valid only until 2026-03-05")]

    @pytest.mark.parametrize(
        ("mark", "names"),
        [
            ("(check: a, source: b)", ["a"]),
            ("(source: b, check: a)", ["a"]),
            ("(check: a; until: March 15, 2026)", ["a"]),
            ("[Check:a]", ["a"]),
            ("(check: a) (check: b)", ["a", "b"]),
            ("(check: a, check: b)", ["a", "b"]),
            ("(spellcheck: a)", []),
            ("after one check: a", []),
        ],
    )
    def test_a_checks_name_ends_at_a_comma(self, plain, mark, names):
        plain.save(bullets(f"2026-03-01 The token works {mark}"), day="2026-03-01")
        assert doubts(plain) == [("unknown-check", f'no check "{name}" is in the committed config') for name in names]

    @pytest.mark.parametrize(
        ("mark", "fired"),
        [
            ("(estimate)", []),
            ("[Estimate]", []),
            ("(plan)", []),
            ("(rough estimate, until: 2026-04-01)", []),
            ("(check: a, source: b)", ["broken-source"]),  # no such check is set up
            ("(until: March 5, 2026)", ["unsourced-number"]),
            ("(pinned)", ["unsourced-number"]),
            ("(conflict: version 1)", ["unsourced-number"]),
        ],
    )
    def test_only_a_source_or_an_honest_guess_excuses_a_figure(self, plain, mark, fired):
        assert plain.rules(bullets(f"2026-03-01 Revenue $900 {mark}")) == fired

    @pytest.mark.parametrize(
        ("source", "mark"), [("estimate", "(estimate)"), ("plan", "(plan)"), ("shop API", "(source: shop API)")]
    )
    def test_add_writes_a_guess_without_the_source_label(self, repo, source, mark):
        assert repo.memory.add("Revenue $900", source=source).text == f"{TODAY} Revenue $900 {mark}"

    @pytest.mark.parametrize("name", ["MEMORY.md", "TODO.md"])
    def test_a_conflict_mark_raises_an_alert_and_the_bare_word_does_not(self, plain, name):
        entries = [
            "Open (conflict: version 1)",
            "A date conflict: the fair",
            "Shut (source: mail, conflict: version 2)",
        ]
        plain.save({name: bullets(*(f"{TODAY} {entry}" for entry in entries))})
        (alert,) = plain.memory.brief().alerts
        assert alert.startswith(f"Two runs changed the same entry: {name} lines 1, 3.")

    @pytest.mark.parametrize("mark", ["(source: mail)", "(until: March 5, 2026)", "(conflict: version 1)", "(pinned)"])
    def test_a_mark_is_no_part_of_what_is_believed(self, plain, mark):
        first = plain.save(bullets("2026-03-01 Killed: forum posts, because the domain was banned"))
        plain.save(bullets(f"2026-03-01 Killed: forum posts, because the domain was banned {mark}"))
        (grave,) = plain.memory.brief().graveyard
        assert (grave.attempt, grave.result) == ("forum posts", "the domain was banned")
        assert plain.belief("forum").since.commit == first


class TestReconfirming:
    @pytest.mark.parametrize("others", ["", " (source: mail) (until: March 5, 2027) (pinned)"])
    def test_a_second_mark_replaces_the_first_and_leaves_the_others(self, plain, others):
        entry = f"2026-01-01 The owner is away{others}"
        plain.save(bullets(entry), day="2026-01-01")
        for day, how, source in (
            ("2026-02-01", "asked by mail", "asked by mail"),
            ("2026-03-01", "rang (twice), then wrote", "rang twice, then wrote"),
        ):
            plain.at_time(f"{day}T12:00").reconfirm(plain.belief("away").id, how)
            assert plain.read() == bullets(f"{entry} (reconfirmed: {day}, source: {source})")
            plain.save(day=day)
        assert [each.event for each in plain.memory.log()] == ["reconfirmed", "reconfirmed", "added"]

    @pytest.mark.parametrize(
        ("mark", "days"),
        [
            ("(reconfirmed: 2026-02-01, source: mail)", 37),
            ("(reconfirmed: February 1, 2026, source: mail)", 37),
            ("(source: mail; reconfirmed: 2026-02-01)", 37),
            ("(reconfirmed: 2026-03-09, source: mail)", 68),  # after its commit, so it cannot have happened
        ],
    )
    def test_staleness_counts_from_the_day_in_the_mark(self, plain, mark, days):
        plain.save(bullets(f"2026-01-01 The owner is away {mark}"), day="2026-02-03")
        assert doubts(plain) == [("stale", f"unconfirmed for {days} days")]


@pytest.mark.parametrize(
    ("words", "is_pinned"),
    [
        ("Ask first (pinned)", True),
        ("Ask first [PIN]", True),
        ("📌 Ask first", True),
        ("**Pinned:** ask first", True),
        ("We pinned the post", False),
    ],
)
class TestPins:
    def test_a_pinned_entry_may_stand_above_newer_ones(self, plain, words, is_pinned):
        old, new = bullets(f"2020-01-01 {words}"), bullets(f"{TODAY} The shop is open")
        plain.save(f"## Log\n{old}")
        plain.memory.add("The shop is open")
        assert plain.read() == "## Log\n" + (old + new if is_pinned else new + old)
        assert plain.rules(f"## Log\n{old}{new}") == ([] if is_pinned else ["entry-order"])

    def test_compaction_keeps_a_pinned_entry(self, plain, words, is_pinned):
        made_up = phrases(0)
        plain.write("MEMORY.md", "## Log\n" + bullets(*(f"{days_ago(day)} {next(made_up)}" for day in range(25))))
        plain.append("MEMORY.md", bullets(f"2020-01-01 {words}"))
        plain.configure("[caps.memory]\nlines = 20")
        assert plain.memory.compact().is_enough and (words in plain.read()) == is_pinned
