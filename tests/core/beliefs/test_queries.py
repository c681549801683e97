"""Looking back with `blame`, `log` and `at`."""

import pytest
from sample_histories import NOTE
from support import bullets

from gitmemory import UsageError

TOPIC = "memory/topic.md"


class TestLookingBack:
    @pytest.fixture
    def story(self, plain):
        self.commits = [
            plain.save(
                bullets(f"2026-03-0{day} Sales: {day} (source: API)", *["2026-02-01 Ads are off"] * (day < 5)),
                day=f"2026-03-0{day}",
            )
            for day in (1, 3, 5)
        ]
        return plain

    def test_log_grep_is_that_figures_history(self, story):
        found = story.json("log", "--grep", "sales")["events"]
        assert [(each["event"], each["commit"]) for each in found] == list(
            zip(["revised", "revised", "added"], self.commits[::-1], strict=True)
        )
        assert found[0]["previous"] == "2026-03-03 Sales: 3 (source: API)"

    def test_since_and_until_take_whole_days(self, story):
        assert {each.commit for each in story.memory.log(since="2026-03-03", until="2026-03-03")} == {self.commits[1]}

    def test_at_a_date_means_the_end_of_that_day(self, story):
        known = story.memory.at("2026-03-03")
        assert known.commit == self.commits[1] and known.instant.startswith("2026-03-03T23:59:59")
        assert story.memory.at("2026-03-03 11:00 UTC").commit == story.memory.at("HEAD~2").commit == self.commits[0]
        assert "    3d | - 2026-02-01 Ads are off" in story.cli("at", "2026-03-04").stdout
        assert "the history starts" in story.cli("at", "2020-01-01").stderr

    def test_restore_keeps_the_date_and_the_origin(self, story):
        (hit,) = story.memory.search("ads")
        story.memory.restore(hit.id)
        assert story.read().endswith("(source: API)\n- 2026-02-01 Ads are off\n") and story.rules() == []
        assert story.belief("Ads").first_seen.commit == self.commits[0]
        assert "nothing to restore" in story.cli("restore", hit.id).stderr


@pytest.mark.slow
def test_a_log_that_only_counts_the_notes_and_has_no_new_belief_reads_none(plain):
    plain.save({"MEMORY.md": "- One\n", NOTE: "- Two\n"}, day="2026-03-01")
    plain.save({TOPIC: "- Three\n"})
    assert plain.cli("log", "--since", "7d").stdout == "1 note changed; --notes lists their events.\n"
    assert len([*plain.path.glob(".git/gitmemory/cache/lineage-*")]) == 1


def test_at_reads_the_notes_only_if_they_are_shown(plain):
    plain.save({"MEMORY.md": "- One\n", NOTE: "- Two\n"})
    assert [entry.text for entry in plain.memory.at("HEAD", notes=False).entries] == ["One"]
    assert list(plain.json("at", "HEAD")["files"]) == ["MEMORY.md", NOTE]

    shown = plain.cli("at", "HEAD").stdout
    assert f"And 1 note, such as {NOTE};" in shown and "- Two" not in shown
    assert "- Two" in plain.cli("at", "HEAD", "--notes").stdout


def test_with_only_notes_blame_says_what_to_name(plain):
    plain.save({NOTE: "- One\n", "memory/long_term.md": "- Two\n"})
    with pytest.raises(UsageError, match=r"such as memory/long_term\.md"):
        plain.memory.blame()
