"""The repository that a run works in, with helpers to commit and to log events."""

import shutil

import pytest
from scripted_runs import LESSON, payments_and_lessons
from support import run, told

from gitmemory.agent.runs.context import RunContext
from gitmemory.core.git.repository import Repository
from gitmemory.core.store.store import Store
from gitmemory.runner.workspace import Workspace


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
class TestSigning:
    @pytest.fixture(autouse=True)
    def signing(self, repo, origin, tmp_path):
        repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "../key")
        for name, value in {
            "gpg.format": "ssh",
            "user.signingKey": str(tmp_path / "key"),
            "commit.gpgSign": "true",
        }.items():
            repo.git("config", name, value)

    def test_every_commit_that_a_run_pushes_is_signed(self, repo, origin, phone):
        theirs = phone.save({"theirs.txt": "x"})
        script = "git -C ../phone push -q; echo a > a.txt; echo A=1 > .env; git add -A; git commit -qm Work"
        run(repo, script)
        made = origin.git("rev-list", "main", f"^{theirs}").split()
        assert len(made) == 3 and all("gpgsig" in origin.git("cat-file", "commit", each) for each in made)

    @pytest.mark.slow
    def test_a_key_that_is_gone_costs_no_work(self, repo, origin, tmp_path):
        (tmp_path / "key").unlink()
        run(repo, LESSON)
        assert payments_and_lessons(origin) == (0, 1) and "are not signed" in told(repo, "trouble")


def test_each_store_reads_head_anew(repo):
    workspace = Workspace(Store(Repository(repo.path)), RunContext())
    before = workspace.open_store().head.commit
    after = repo.configure("[run]\nkeep_records = 7")
    store = workspace.open_store()
    assert before != store.head.commit == after and store.committed_config.run.keep_records == 7


def test_a_private_value_stays_a_secret_though_the_agent_commits_its_file(repo):
    repo.save({".gitignore": ".env\n"})
    repo.write(".env", 'MAIL_PASSWORD="tundra walrus 9"\n')
    result = run(repo, "git add -f .env; git -c core.hooksPath=/dev/null commit -qm Env; echo Use tundra walrus 9")
    assert result.output == "Use [REDACTED]\n"
