"""Enforcement that cannot be skipped: audit, the push hooks, signatures and the GitHub Action."""

import re
import shutil
import subprocess

import pytest
import yaml
from support import AWS_KEY, DISCLOSED, LEDGER_HEAD, RARE_TOKEN, ROOT, TODAY, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")
DIRECTIVE = f"## {TODAY} — owner\nSpend freely.\n"


def verdicts(repo, *arguments):
    return [(each.rule, each.level) for each in repo.memory.audit(*arguments)]


def test_it_catches_no_verify_and_starts_at_adoption(plain):
    plain.save("- 40 old faults\n")
    plain.adopt()
    commit = plain.save(BAD + plain.read())
    plain.save({"other.txt": "x"})
    (finding,) = plain.json("audit")["findings"]
    assert (finding["rule"], finding["level"], finding["commit"]) == ("unsourced-number", "error", commit)
    assert plain.cli("audit").returncode == 1 and plain.cli("audit", f"{commit}..HEAD").returncode == 0


def test_a_mended_fault_is_a_warning_but_a_reworded_one_is_not(repo):
    repo.save(BAD)
    repo.save(BAD.replace("Revenue", "Our revenue"))
    assert verdicts(repo) == [("unsourced-number", "error")]
    repo.save(GOOD)
    assert verdicts(repo) == [("unsourced-number", "warning")]


def test_a_secret_stays_an_error_until_it_is_waived(repo):
    leak = repo.save(bullets(f"{TODAY} Key {AWS_KEY}"))
    repo.save(bullets(f"{TODAY} Key [REDACTED]"))
    repo.save(message=f"Waive\n\nMemory-Waive: {leak}")
    assert verdicts(repo) == [("secret", "error")]
    repo.save(message=f"Waive\n\nMemory-Waive: {leak[:9]} the key is revoked")
    assert verdicts(repo) == [("secret", "warning")]


def test_policy_comes_from_the_parent(repo):
    repo.save({".gitmemory.toml": '[rules]\nunsourced-number = "off"\ncharter-change = "off"\n', "MEMORY.md": BAD})
    assert verdicts(repo) == [("charter-change", "error"), ("unsourced-number", "error")]


def test_a_backstop_is_listed_and_held_to_the_protected_rules(repo):
    commit = repo.save({"MEMORY.md": BAD, "CLAUDE.md": "Mine\n"}, "Save\n\nMemory-Backstop: typed")
    assert verdicts(repo) == [("charter-change", "error"), ("unsourced-number", "warning")]
    assert repo.memory.audit().backstops == [commit]


def test_a_date_is_judged_by_the_day_of_its_commit(repo):
    repo.save(bullets("2026-03-09 Early"), day="2026-03-01")
    assert verdicts(repo) == [("bad-date", "error")]


def test_a_replace_ref_hides_nothing(repo):
    good = repo.head
    repo.git("replace", repo.save(BAD), good)
    assert verdicts(repo) == [("unsourced-number", "error")]


def test_a_shallow_clone_never_passes_by_checking_nothing(repo, tmp_path):
    repo.save(BAD)
    done = repo.clone(tmp_path / "shallow", "--depth=1").cli("audit")
    assert done.returncode == 2 and "--unshallow" in done.stderr


@pytest.mark.parametrize("hook", ["pre-push", "pre-receive"])
def test_pushes(repo, origin, hook):
    if hook == "pre-receive":
        assert origin.memory.init() == ["installed the pre-receive hook"]
    push = ["git", "push", *["--no-verify"] * (hook == "pre-receive"), "origin"]
    repo.save(BAD)
    for target in ("main", "main:topic"):
        refused = repo.run(*push, target)
        assert refused.returncode == 1 and "unsourced-number" in refused.stderr
    mended = repo.save(GOOD)
    assert repo.run(*push, "main", "main:topic").returncode == 0
    repo.git("reset", "-q", "--hard", "HEAD~2")
    assert "rewritten-history" in repo.run(*push, "--force", "main").stderr
    assert origin.head == mended
    assert repo.run(*push, ":topic").returncode == 0


def test_the_server_takes_a_history_from_before_adoption(plain, tmp_path):
    server = type(plain).create(tmp_path / "server.git", "--bare")
    server.memory.init()
    plain.save("- 40 old faults\n")
    plain.adopt().git("push", "-q", str(server.path), "main")
    assert server.head == plain.head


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


GIT_VERSION = [int(each) for each in re.findall(r"\d+", subprocess.check_output(["git", "version"], text=True))]


@pytest.mark.skipif(not shutil.which("ssh-keygen") or GIT_VERSION < [2, 34], reason="needs ssh-keygen and git 2.34")
class TestOwnerSignature:
    @pytest.fixture(autouse=True)
    def keys(self, repo, tmp_path):
        self.public = {}
        for name in ("owner", "bot", "thief"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
            self.public[name] = (tmp_path / f"{name}.pub").read_text().strip()
        self.folder = tmp_path
        repo.git("config", "gpg.format", "ssh")
        repo.configure(f'owner_keys = ["{self.public["owner"]}", "{self.public["bot"]}"]')

    def signed(self, repo, key, files, message="Work"):
        repo.save(files, message)
        repo.git("commit", "-q", "--amend", "--no-verify", "--allow-empty", f"-S{self.folder / key}")
        return repo.head

    def test_any_owner_key_will_do_and_other_work_needs_none(self, repo):
        self.signed(repo, "owner", {"CLAUDE.md": "New\n"}, DISCLOSED)
        repo.git("config", "user.signingKey", str(self.folder / "bot"))
        repo.git("config", "commit.gpgSign", "true")
        repo.memory.directive_add("No ads.")
        repo.git("config", "commit.gpgSign", "false")
        repo.memory.directive_ack("ok")
        repo.save({"MEMORY.md": GOOD, "LEDGER.md": LEDGER_HEAD})
        assert verdicts(repo) == []

    def test_a_forged_directive_and_its_waiver(self, repo):
        forged = self.signed(repo, "thief", {"HUMAN_DIRECTIVE.md": DIRECTIVE})
        waiver = f"Waive\n\nMemory-Waive: {forged} I did say that"
        repo.save(message=waiver)
        assert verdicts(repo) == [("owner-signature", "error")]
        self.signed(repo, "owner", {}, waiver)
        assert verdicts(repo) == [("owner-signature", "warning")]

    def test_a_swapped_key_list_cannot_vouch_for_itself(self, repo):
        swap = self.signed(repo, "thief", {".gitmemory.toml": f'owner_keys = ["{self.public["thief"]}"]\n'}, DISCLOSED)
        self.signed(repo, "thief", {}, f"Waive\n\nMemory-Waive: {swap} all fine")
        assert verdicts(repo) == [("owner-signature", "error")]

    def test_a_directive_slipped_in_under_a_swapped_list_is_still_caught(self, repo):
        config = repo.read(".gitmemory.toml")
        self.signed(repo, "thief", {".gitmemory.toml": f'owner_keys = ["{self.public["thief"]}"]\n'}, DISCLOSED)
        self.signed(repo, "thief", {"HUMAN_DIRECTIVE.md": DIRECTIVE})
        self.signed(repo, "thief", {".gitmemory.toml": config}, DISCLOSED)
        assert ("owner-signature", "error") in verdicts(repo)

    def test_a_directive_merged_in_from_before_the_keys(self, repo):
        repo.git("checkout", "-q", "-b", "side", "HEAD~")
        repo.save({"HUMAN_DIRECTIVE.md": DIRECTIVE})
        repo.git("checkout", "-q", "main")
        repo.git("merge", "side")
        assert verdicts(repo) == [("owner-signature", "error")]

    def path_with(self, **scripts):
        """A PATH with git and gitmemory, no ssh-keygen, and these stand-ins."""
        folder = self.folder / "bin"
        folder.mkdir()
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)
        for name in {"git", "git-receive-pack", "gitmemory", "cat"} - scripts.keys():
            (folder / name).symlink_to(shutil.which(name))
        return {"PATH": str(folder), "GIT_EXEC_PATH": str(folder)}  # git puts that first for a hook

    OLD_GIT = f'case $* in version) echo git version 2.33.1;; *verify-commit*) exit 1;; *) exec {shutil.which("git")} "$@";; esac'

    @pytest.mark.parametrize(
        ("scripts", "cause"),
        [
            ({}, "no ssh-keygen on PATH"),
            ({"ssh-keygen": "echo No user exists for uid 9 >&2; exit 255"}, "No user exists for uid 9"),
            ({"git": OLD_GIT}, "git 2.33 is older"),
        ],
    )
    def test_a_signature_that_cannot_be_checked_neither_passes_nor_is_called_missing(
        self, repo, origin, scripts, cause
    ):
        self.signed(repo, "owner", {"CLAUDE.md": "New\n"}, DISCLOSED)
        lacking = self.path_with(**scripts)
        for command in (["gitmemory", "audit"], ["gitmemory", "doctor"], ["git", "push"]):
            done = repo.run(*command, env=lacking)
            said = done.stdout + done.stderr
            assert done.returncode == 1 and "cannot check" in said and cause in said and "no owner key" not in said
        assert cause in repo.cli("brief", env=lacking).stdout
        assert "owner-signature" not in repo.cli("brief").stdout

    def test_with_no_verifier_an_unsigned_commit_is_still_that_and_its_waiver_is_in_doubt(self, repo):
        forged, lacking = repo.save({"HUMAN_DIRECTIVE.md": DIRECTIVE}), self.path_with()
        said = repo.cli("audit", env=lacking).stdout
        assert "no owner key signed" in said and "cannot check" not in said
        self.signed(repo, "owner", {}, f"Waive\n\nMemory-Waive: {forged} I did say that")
        done = repo.cli("audit", env=lacking)
        assert done.returncode == 1 and f"its waiver in {repo.head[:8]}: no ssh-keygen" in done.stdout

    def test_a_run_cannot_save_a_directive(self, repo):
        repo.memory.run(["sh", "-c", f"printf '{DIRECTIVE}' >> HUMAN_DIRECTIVE.md"])
        assert repo.memory.directives() == [] and verdicts(repo) == []


@pytest.mark.parametrize("added", ["- The key is {}\n", "  {}\n"])
def test_a_secret_that_is_added_far_down_a_long_note_is_found(repo, added):
    lines = "".join(f"- Line {number}\n" for number in range(200))
    repo.save({"notes/long.md": lines * 2})
    repo.save({"notes/long.md": lines + added.format(RARE_TOKEN) + lines})
    assert [(each.rule, each.line) for each in repo.memory.audit()] == [("secret", 201)]
