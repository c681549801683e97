"""Notes are checked for little."""

import pytest
from sample_histories import JOTTED, LATER, NOTE, OTHER_LINES, with_note
from support import AWS_KEY, PASSWORD, bullets, mostly_slow


@pytest.fixture
def noted(repo):
    return with_note(repo)


def test_no_date_source_order_or_cap_is_asked(noted):
    assert noted.rules({LATER: bullets("2026-03-01 Revenue $900", "2026-03-09 " + "x" * 700, *["Many"] * 300)}) == []


@pytest.mark.parametrize(("text", "rule"), mostly_slow([(AWS_KEY, "secret"), ("<<<<<<< HEAD", "banned-text")]))
def test_a_secret_or_banned_text_is_refused_and_audited(noted, text, rule):
    noted.adopt()
    noted.write("memory/new/topic.md", f"{text}\n")
    assert f"error[{rule}]" in noted.commit().stderr
    noted.save()
    assert [each.rule for each in noted.memory.audit()] == [rule]


@pytest.mark.slow
def test_a_marker_in_a_fence_is_only_warned(noted):
    noted.adopt()
    noted.write(LATER, "```\n<<<<<<< HEAD\n```\n")
    assert noted.commit().returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("number", [1, 2])
def test_a_push_may_not_rewrite_their_history(noted, number):
    noted.save({".gitmemory.toml": f"format = {number}\n"})
    was = noted.save({LATER: "- Other\n"})
    assert [each.rule for each in noted.memory.audit("HEAD~", was=was)] == ["rewritten-history"]


@pytest.mark.slow
def test_old_notes_may_be_filed_away_with_their_faults(noted):
    noted.save({LATER: f"- {AWS_KEY}\n- A\u200bB\n"})
    assert noted.rules({LATER: None, "memory/old/2026-03-02.md": noted.read(LATER)}) == []


@pytest.mark.parametrize(
    ("edits", "rules"),
    mostly_slow(
        [
            ({NOTE: "- Context was flushed\n"}, ["mass-deletion"]),
            ({NOTE: ""}, ["mass-deletion"]),
            ({NOTE: None}, []),
            ({NOTE: bullets(JOTTED, *OTHER_LINES[1:])}, []),
            ({NOTE: bullets(JOTTED), "memory/topic.md": bullets(*OTHER_LINES)}, []),
        ]
    ),
)
def test_a_dated_note_that_is_written_over_is_warned(noted, edits, rules):
    assert noted.rules(edits) == rules


@pytest.mark.slow
def test_an_undated_one_may_be(noted):
    noted.save({"memory/task.md": bullets(JOTTED, *OTHER_LINES)})
    assert noted.rules({"memory/task.md": "- Next task\n"}) == []


@pytest.mark.slow
def test_one_that_is_not_utf_8_is_told_and_still_checked(noted):
    assert noted.rules({LATER: b"caf\xe9 " + AWS_KEY.encode()}) == ["secret", "unreadable"]
    assert noted.memory.brief().notes == [LATER, NOTE] and noted.memory.search("walrus") == []


@pytest.mark.parametrize(
    ("setting", "path", "is_note"),
    mostly_slow(
        [
            ("[]", LATER, False),
            ('"journal"', "Journal/2026/a.md", True),
            ('["log/*.org"]', "log/a.org", True),
            ('["log/*.org"]', "log/deep/a.org", False),
            ('["**/*.md"]', "README.md", True),
            ('["**/*.md"]', ".github/a.md", False),
        ]
    ),
)
def test_the_config_says_which_files(noted, setting, path, is_note):
    noted.adopt()
    noted.save({".gitmemory.toml": f"format = 2\n[files]\nnotes = {setting}\n"})
    noted.write(path, f"- The walrus has the password: {PASSWORD}\n")
    assert bool(noted.memory.search("walrus")) == ("secret" in noted.rules()) == is_note
    assert "error[secret]" in noted.commit().stderr
