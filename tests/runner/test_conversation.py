"""Carrying an exchange from one run into the next. It is a committed file, so it travels with the remote."""

import pytest
from support import TODAY, mostly_slow, run


class TestConversations:
    def say(self, memory, words, key="chat/7"):
        return memory.run(["sh", "-c", f"cat > .git/prompt; echo 'You said {words}'"], task=words, conversation=key)

    @pytest.mark.slow
    def test_it_carries_on_across_machines_until_it_has_been_idle(self, repo, origin, tmp_path):
        other = origin.clone(tmp_path / "other")
        self.say(repo.at_time("2026-03-01T10:00Z"), "walrus")
        for key, moment, is_carried in (
            ("chat/8", "10:05", False),
            ("chat/7", "10:29", True),
            ("chat/7", "11:00", False),
        ):
            self.say(other.at_time(f"2026-03-01T{moment}Z"), "zebra", key)
            assert ("## They said\n> walrus" in other.read(".git/prompt")) == is_carried

    @pytest.mark.parametrize(
        ("idle", "moment", "is_carried"),
        mostly_slow(
            [("5m", "10:05:00", True), ("5m", "10:05:01", False), ("2h", "12:00:00", True), ("2h", "12:00:01", False)]
        ),
    )
    def test_the_config_says_how_long_it_may_be_idle(self, repo, idle, moment, is_carried):
        repo.configure(f'[run]\nconversation_idle = "{idle}"')
        self.say(repo.at_time("2026-03-01T10:00Z"), "walrus")
        self.say(repo.at_time(f"2026-03-01T{moment}Z"), "zebra")
        assert ("## They said\n> walrus" in repo.read(".git/prompt")) == is_carried

    def test_the_oldest_half_is_compacted_distilled_and_still_found(self, repo):
        repo.configure(
            "summarizer = \"grep -o walrus | head -1 | sed 's/^/They said /'\"\n[run]\nconversation_chars = 200"
        )
        for animal in ("walrus", "zebra", "otter", "heron", "newt"):
            self.say(repo.memory, animal)
        conversation = repo.read(".git/prompt").partition("# The conversation so far")[2]
        assert "heron" in conversation and "walrus" not in conversation
        assert f"{TODAY} They said walrus (source: conversation chat/7)" in repo.read()
        assert "run" in {hit.kind for hit in repo.memory.search("walrus")}


@pytest.mark.slow
def test_one_conversation_is_in_no_other_prompt(repo):
    refused = 'gitmemory add "The Larkspur visit costs 90 USD"'
    run(repo, f"{refused} 2>&-; echo Your Larkspur visit is at noon", task="When is Larkspur?", conversation="ada")
    failure = '{"type": "result", "is_error": true, "result": "Larkspur is closed"}'
    run(repo, f"echo '{failure}'", task="And then?", conversation="ada")
    for conversation in ("ben", ""):
        run(repo, "cat > ../prompt", conversation=conversation)
        assert "Larkspur" not in repo.read("../prompt")
    assert "visit is at noon" in run(repo, "cat", conversation="ada").output
