"""The owner is sent each new need once."""

import shutil

import pytest
from owner import kinds
from support import run

NOTIFY = '[deliveries.phone]\ncommand = "test ! -e ../down && cat >> ../sent"\n[run]\nnotify = "phone"\n'


def sent(repo):
    return repo.read("../sent") if (repo.path.parent / "sent").exists() else ""


class TestNotifications:
    @pytest.mark.slow
    def test_each_new_need_is_sent_once(self, repo):
        repo.configure(NOTIFY)
        run(repo, "true")
        assert sent(repo) == ""
        for script in ('gitmemory ask "May I $(id -un)?"', "false", "false", "true", "false"):
            run(repo, script)
            repo.memory.tick()
        assert (sent(repo).count("May I"), sent(repo).count("last run failed")) == (1, 2)
        assert f"gitmemory answer {repo.memory.status().needs[-1].id} TEXT" in sent(repo)

    @pytest.mark.slow
    def test_once_even_if_each_run_has_a_fresh_clone(self, repo, origin, tmp_path):
        repo.configure(NOTIFY + '[checks.dns]\ncommand = "false"')
        repo.git("push", "-q")
        for _ in range(3):
            fresh = origin.clone(tmp_path / "fresh")
            run(fresh, 'gitmemory ask "May I?"')
            assert fresh.head == origin.head
            shutil.rmtree(fresh.path)
        assert (sent(repo).count("May I"), sent(repo).count("check dns")) == (1, 1)

    def test_one_that_fails_is_a_need_and_is_sent_later(self, repo):
        repo.configure(NOTIFY)
        repo.write("../down", "")
        assert run(repo, 'gitmemory ask "May I?"').outcome == "complete" and kinds(repo) == ["delivery", "question"]
        repo.write("../down", None)
        repo.memory.tick()
        assert sent(repo).count("May I") == 1 and "delivery" not in sent(repo) and kinds(repo) == ["question"]

    @pytest.mark.slow
    def test_a_failing_push_is_sent_once_however_long_it_lasts(self, repo, origin):
        repo.configure(NOTIFY)
        origin.path.rename(origin.path.with_name("away"))
        for _ in range(3):
            run(repo, "true")
        assert sent(repo).count("did not reach origin") == 1

    def test_a_run_that_cannot_start_is_sent_too(self, repo):
        repo.configure(NOTIFY)
        repo.git("bisect", "start")
        assert run(repo, "true").outcome == "skipped" and "a bisect is open" in sent(repo)

    def test_many_needs_go_in_messages_that_a_chat_takes(self, repo):
        repo.write(
            "TODO.md", "".join(f"- [ ] {'Task ' * 60}{at} (blocked on: you; unblocks: owner)\n" for at in range(25))
        )
        repo.configure(NOTIFY)
        repo.memory.tick()
        messages = sent(repo).split("agent needs you")
        assert sent(repo).count("gitmemory answer") == 25 and max(map(len, messages)) < 4000
