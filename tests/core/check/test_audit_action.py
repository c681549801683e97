"""The GitHub Action, and which commits it audits."""

import re
import shutil

import pytest
import yaml
from support import ROOT, TODAY, bullets


def test_the_action_deepens_a_shallow_checkout_and_annotates(repo, origin, tmp_path):
    before = repo.head
    repo.save(bullets(f"{TODAY} Revenue is 90%"))
    repo.save({"other.txt": "x"})
    repo.git("push", "-q", "--no-verify")
    checkout = origin.clone(tmp_path / "checkout", "--depth=1")
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    variables = {"GITMEMORY": shutil.which("gitmemory"), "RANGE": "", "BASE": "", "BEFORE": before}
    done = checkout.run("bash", "-e", "-c", script, env=variables)
    assert done.returncode == 1
    assert (
        done.stdout.startswith("::error file=MEMORY.md,line=1,col=25,title=unsourced-number::")
        and '"90%25"' in done.stdout
    )
    repo.git("push", "-q", "--no-verify", "--force", "origin", f"{before}:refs/heads/rewound")
    checkout.git("checkout", "-q", before)
    assert "rewritten-history" in checkout.run("bash", "-e", "-c", script, env=variables | {"BEFORE": repo.head}).stdout


@pytest.mark.slow
class TestTheActionsChoiceOfCommits:
    NEW = "0" * 40

    @pytest.fixture(autouse=True)
    def old_fault(self, repo, origin, tmp_path):
        self.repo, self.origin, self.checkout = repo, origin, tmp_path / "checkout"
        self.start = repo.head
        repo.save(bullets("An old fault"))
        repo.git("push", "-q", "--no-verify")

    def pushed(self, ref, before, **more):
        """Push HEAD, and run the step. Returns its status, and how many commits it judged or else what it said."""
        self.repo.git("push", "-q", "--no-verify", "--force", "origin", f"HEAD:{ref}")
        shutil.rmtree(self.checkout, ignore_errors=True)
        checkout = self.origin.clone(self.checkout, "--depth=1", "--branch", ref.split("/", 2)[2])
        script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
        variables = {"GITMEMORY": "gitmemory", "RANGE": "", "BASE": "", "BEFORE": before, "GITHUB_REF": ref}
        variables |= {"DELETED": "false", "DEFAULT_BRANCH": "main"} | more
        done = checkout.run("bash", "-eo", "pipefail", "-c", script, env=variables)
        self.said = done.stdout + done.stderr
        return done.returncode, [int(each) for each in re.findall(r"(\d+) commits? audited", self.said)]

    def test_a_new_branch_answers_for_its_own_commits(self, repo):
        assert self.pushed("refs/heads/same", self.NEW, DEFAULT_BRANCH="") == (0, [0])
        repo.save({"CLAUDE.md": "Undisclosed\n"})
        assert self.pushed("refs/heads/one", self.NEW) == (1, [1])
        assert self.pushed("refs/heads/twin", self.NEW) == (1, [1])
        repo.save({"other.txt": "x"})
        assert self.pushed("refs/heads/on/one", self.NEW) == (1, [2])

    def test_the_default_branchs_first_push_is_judged_whole(self, repo):
        repo.git("push", "-q", "--no-verify", "origin", "HEAD:refs/heads/side")
        repo.save({"other.txt": "x"})
        assert self.pushed("refs/heads/main", self.NEW) == (1, [3])

    def test_tags_and_deletions_rewrite_nothing(self, repo):
        tip = repo.head
        assert self.pushed("refs/tags/v1", self.NEW) == (0, [0])
        repo.git("checkout", "-q", self.start)
        aside = repo.save({"CLAUDE.md": "Undisclosed\n"})
        assert self.pushed("refs/tags/v1", tip) == (1, [1]) and "rewritten" not in self.said
        repo.git("checkout", "-q", "main")
        assert self.pushed("refs/heads/main", aside, DELETED="true") == (0, [])

    def test_forced_pushes(self, repo):
        repo.git("checkout", "-q", "-b", "topic", self.start)
        before = repo.save({"other.txt": "x"})
        repo.git("push", "-q", "--no-verify", "origin", "topic")
        repo.git("rebase", "-q", "main")
        assert self.pushed("refs/heads/topic", before) == (0, [1])
        assert self.pushed("refs/heads/topic", "1" * 40) == (0, [1])
        assert self.pushed("refs/heads/main", "1" * 40) == (1, [3]) and "rewritten-history" in self.said
        repo.save(message=f"Purge\n\nMemory-Purge: {'1' * 40} private data")
        assert self.pushed("refs/heads/main", "1" * 40) == (1, [4]) and "rewritten-history" not in self.said
