"""Pausing one clone or all of them."""

import pytest
from owner import kinds
from support import mostly_slow, run, told

from gitmemory import RepositoryError


class TestPause:
    @pytest.mark.slow
    @pytest.mark.parametrize("lifter", ["phone", "repo"])
    def test_everywhere_reaches_every_clone_and_any_can_lift_it(self, repo, origin, phone, tmp_path, lifter):
        run(repo, "true")
        assert phone.cli("pause", "--everywhere", "holiday").returncode == 0
        fresh = origin.clone(tmp_path / "fresh", "--depth=1")
        assert kinds(phone) == kinds(fresh) == ["paused"] and phone.head == origin.head
        assert [run(each, "touch ran").outcome for each in (repo, phone, fresh)] == ["skipped"] * 3
        assert "holiday" in told(repo, "skip") and not (repo.path / "ran").exists()
        assert {"phone": phone, "repo": repo}[lifter].memory.resume()
        assert [run(each, "true").outcome for each in (repo, phone)] == ["complete"] * 2 and kinds(repo) == []

    def test_it_publishes_nothing_else_and_holds_here_too(self, repo, origin):
        repo.save({"plan.txt": "private"})
        repo.memory.pause(everywhere=True)
        assert "private" not in origin.history() and kinds(repo) == ["paused"]
        assert repo.memory.resume() and kinds(repo) == [] and "private" not in origin.history()

    def test_it_holds_while_the_remote_is_away(self, repo, origin):
        repo.memory.pause(everywhere=True)
        origin.path.rename(origin.path.with_name("away"))
        assert run(repo, "true").outcome == "skipped"
        with pytest.raises(RepositoryError, match="still paused"):
            repo.memory.resume()

    @pytest.mark.parametrize("has_remote", [True, False])
    def test_if_the_remote_cannot_be_told_it_says_so_and_pauses_here(self, repo, has_remote):
        if has_remote:
            repo.git("remote", "add", "origin", str(repo.path.parent / "nowhere"))
        done = repo.cli("pause", "--everywhere")
        assert done.returncode == 2 and "only this clone" in done.stderr and run(repo, "true").outcome == "skipped"
        assert repo.cli("resume").returncode == 0

    @pytest.mark.slow
    def test_one_that_is_set_during_a_run_lets_it_finish_and_it_cannot_lift_it(self, repo, origin):
        owner = "env -u GITMEMORY_RUN -u GITMEMORY_READ gitmemory"
        result = run(
            repo, f"gitmemory add One; git commit -qam One; {owner} pause --everywhere; gitmemory resume; true"
        )
        assert (result.outcome, told(repo, "rescue"), origin.head) == ("complete", "", repo.head)
        assert run(repo, "true").outcome == "skipped"

    @pytest.mark.parametrize("script", mostly_slow(["false", "true"]))
    @pytest.mark.parametrize("has_remote", mostly_slow([False, True]))
    def test_after_so_many_failed_or_stuck_runs(self, repo, request, script, has_remote):
        repo.memory.todo_add("Draft the newsletter")
        repo.configure("[run]\npause_after = 2")
        phone = request.getfixturevalue("phone") if has_remote else None
        run(repo, script)
        run(repo, "gitmemory add Worked")
        for _ in range(2):
            assert [run(repo, script).outcome == "skipped" for _ in range(3)] == [False, False, True]
            assert "paused" in kinds(repo) and (phone or repo).memory.resume() and repo.status == ""

    @pytest.mark.slow
    def test_it_is_off_by_default(self, repo):
        assert [run(repo, "false").outcome for _ in range(4)] == ["failed"] * 4
