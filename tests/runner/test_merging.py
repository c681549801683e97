"""Joining the remote's commits with ours, as trees: no file on disk can stand in the way, or get a marker."""

import pytest
from support import mostly_slow, problems, run, told


class TestAForcedPush:
    @pytest.fixture
    def remove(self, repo, phone):
        run(repo, "echo names > customers.csv; gitmemory ledger add 7 Poster --source 'order g_777'")
        return f"(cd {phone.path}; git pull -q; git reset -q --hard HEAD~; git push -q --force)"

    @pytest.mark.parametrize(
        ("before", "during"),
        mostly_slow(
            [
                ("@", "true"),
                ("@; git fetch -q", "true"),
                ("@; echo more >> customers.csv; git commit -qam more", "true"),
                ("true", "@"),
                ("true", "@; git pull -q --no-rebase; git push -q"),
                ("true", "@; git fetch -q; git reset -q --hard origin/main"),
                ("@", "git merge -q --no-edit $(git for-each-ref --format='%(refname)' refs/gitmemory/rescued)"),
            ]
        ),
    )
    def test_what_it_removed_stays_off_the_remote_and_the_rest_goes_on(self, repo, origin, remove, before, during):
        repo.run("sh", "-c", before.replace("@", remove))
        run(repo, f"{during.replace('@', remove)}; gitmemory add Learned")
        assert "names" not in origin.history("main") and "g_777" not in origin.history("main")
        assert "names" in repo.history("--all") and "forced push" in told(repo, "rescue")
        assert "Learned" in origin.git("show", "main:MEMORY.md") and (repo.status, problems(repo)) == ("", [])

    @pytest.mark.slow
    def test_a_clone_that_never_ran_honours_it_too(self, repo, origin, remove, tmp_path):
        other = origin.clone(tmp_path / "other")
        other.run("sh", "-c", f"{remove}; git fetch -q")
        run(other, "true")
        assert "names" not in origin.history("main") and origin.head == other.head

    @pytest.mark.slow
    def test_a_history_begun_anew(self, repo, origin, phone, remove):
        phone.run("sh", "-c", "git checkout -q --orphan new; git commit -qm Anew; git push -q --force origin new:main")
        run(repo, "true")
        assert origin.git("log", "--format=%s", "main~") == "Anew" and origin.head == repo.head
