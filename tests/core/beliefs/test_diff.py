"""The net change in beliefs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_histories import OLD, with_a_week_of_changes
from support import TODAY, bullets, days_ago, mostly_slow

from gitmemory.core.beliefs.diff import _plain_words


def texts(changes):
    return [each.text[11:] for each in changes]


@pytest.fixture
def week(plain):
    return with_a_week_of_changes(plain)


def test_each_belief_is_told_once_and_the_rest_is_counted(week):
    found = week.memory.diff()
    assert texts(found.added) == ["Lesson: short mails sell", "Swept the floor"]
    assert [(each.previous, each.text) for each in found.revised] == [(OLD[0], OLD[0].replace(": 5", ": 8"))]
    assert texts(found.removed) == ["Ink is dear"]
    assert (found.passing, found.reworded, found.archived, found.notes) == (1, 1, 1, 1)
    assert found == week.memory.diff("HEAD~4") == week.memory.diff("HEAD~4..HEAD") == week.memory.diff(since="6d")
    assert json.loads(week.cli("diff", "--format=json").stdout)["added"][0].keys() >= {"id", "path", "text", "previous"}
    assert "1 added and removed again, 1 reworded, 1 archived, 1 note changed" in week.cli("diff").stdout


def test_three_dots_give_what_a_branch_brings(plain):
    plain.save(bullets(*OLD))
    plain.git("checkout", "-qb", "side")
    plain.save(bullets(f"{TODAY} The blog is up", *OLD))
    plain.git("checkout", "-q", "main")
    plain.save(bullets(f"{TODAY} Paper is cheap", *OLD))
    brought, compared = plain.memory.diff("main...side"), plain.memory.diff("main..side")
    assert (texts(brought.added), brought.removed) == (["The blog is up"], [])
    assert (texts(compared.added), texts(compared.removed)) == (["The blog is up"], ["Paper is cheap"])
    assert texts(plain.memory.log(range="main..side")) == ["The blog is up"]


@pytest.mark.slow
def test_a_removed_belief_is_told_as_it_was_at_the_start(plain):
    for memory in (OLD, [OLD[0].replace(": 5", ": 6"), *OLD[1:]], OLD[1:]):
        plain.save(bullets(*memory))
    assert [each.text for each in plain.memory.diff("HEAD~2").removed] == OLD[:1]


def test_a_json_memory(plain):
    plain.save({"memory.json": '{"price": 5}'})
    plain.save({"memory.json": '{"price": 7}'})
    assert "7" in plain.memory.diff("HEAD^").revised[0].text


@pytest.mark.parametrize(
    "words", mostly_slow([["nowhere..HEAD"], ["HEAD...nowhere"], ["--since", "soon"], ["HEAD", "--since=1d"]])
)
def test_an_unknown_range_gets_a_clear_error(week, words):
    done = week.cli("diff", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize(("since", "added"), [("2d", 1), ("6d", 3), ("20d", 5)])
def test_the_start_may_lie_beyond_the_first_batch_of_commits(plain, monkeypatch, since, added):
    monkeypatch.setattr("gitmemory.core.beliefs.diff._FIRST_BATCH_SIZE", 1)
    facts = ["The shop is live", "Ink is dear", "Backups run at night", "Paper comes on Mondays", "Dana signs orders"]
    for count, age in enumerate((9, 7, 5, 3, 1), start=1):
        plain.save({"MEMORY.md": bullets(*facts[:count])}, day=days_ago(age))
    assert len(plain.memory.diff(since=since).added) == added


@given(st.lists(st.text("ab1é下-|.", min_size=1), min_size=1), st.sampled_from([" ", "\n  ", "\n> ", "** _"]))
def test_a_file_has_the_plain_words_of_its_entry_however_that_is_wrapped_or_marked(words, gap):
    assert _plain_words(" ".join(words)) <= _plain_words(f"# Old\n- {gap.join(words)}\n")
