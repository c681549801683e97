"""What `status` says of the damage in a memory that was never set up."""

import pytest
from support import Repo

SECRET = "- The token is ghp_" + "a8Kd93LmQz7Xw2Rt5Yb1Nc6Vf4Hj0Gs8PeUi\n"


@pytest.fixture
def plain(tmp_path):
    return Repo.create(tmp_path / "plain")


def list_kinds(repo):
    return [need["kind"] for need in repo.json("status")["agents"][0]["needs"]]


def test_a_committed_secret_is_a_need_and_is_not_quoted(plain):
    plain.save(SECRET)
    done = plain.cli("status")
    assert done.returncode == 1 and "1 secret, in MEMORY.md" in done.stdout and "a8Kd93" not in done.stdout


def test_the_cached_answer_follows_uncommitted_edits(plain):
    plain.save("- Ink is dear\n")
    for text, kinds in [("- Ink is dear\n", []), (SECRET, ["leak"]), ("- Ink is cheap\n", [])]:
        (plain.path / "MEMORY.md").write_text(text)
        assert list_kinds(plain) == kinds


def test_other_damage_is_one_need_that_can_be_dismissed(plain):
    plain.save("- The shop opened on Monday 2026-03-03\n- The sale ended on Monday 2026-03-04\n")
    (need,) = plain.json("status")["agents"][0]["needs"]
    assert need["text"] == "2 dates with the wrong weekday (MEMORY.md)"
    plain.cli("status", "--dismiss", need["id"])
    assert list_kinds(plain) == []
