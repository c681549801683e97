"""Keeping the files that git holds no copy of from `git clean`: ignored ones, very large ones, and those held back."""

import pytest
from support import mostly_slow, run, told


class TestIgnoredFiles:
    @pytest.fixture(autouse=True)
    def ignored(self, repo):
        repo.save({".gitignore": ".env\ndata/\n*.lock\n"})
        for name in (".env", "data/deep/shop.db", "job.lock"):
            repo.write(name, f"private copy of {name}")

    @pytest.mark.parametrize("sweep", mostly_slow(["git clean -fdxq", "git -C data/.. clean -fdXq", "git stash -qa"]))
    def test_they_outlive_a_sweep(self, repo, origin, sweep):
        run(repo, sweep)
        assert [repo.read(name) for name in (".env", "data/deep/shop.db")] == [
            "private copy of .env",
            "private copy of data/deep/shop.db",
        ]
        assert "private copy" not in origin.history("main", "--", ":!runs") and "put back" in told(repo, "rescue")

    def test_one_that_the_agent_deletes_by_name_stays_deleted(self, repo):
        assert run(repo, "rm job.lock").notes == [] and not (repo.path / "job.lock").exists()
        assert (repo.path / ".env").stat().st_nlink == 1

    def test_a_folder_too_large_to_keep_is_named(self, repo):
        for number in range(1000):
            repo.write(f"data/{number}", "")
        assert "`git clean` removed data/" in run(repo, "git clean -fdxq").notes[0]
