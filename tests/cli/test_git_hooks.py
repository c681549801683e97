"""The native hooks judge exactly what is being committed."""

import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest
from support import DISCLOSED, LEDGER_HEAD, TODAY, Repo, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


def test_a_refusal_lists_everything_and_one_retry_mends_it(repo):
    template = repo.read()
    repo.write("MEMORY.md", template + BAD)
    repo.append("CLAUDE.md", "Be bold.\n")
    refused = repo.commit()
    line = len(template.splitlines()) + 1
    assert refused.returncode == 1
    assert refused.stderr.endswith(
        f'MEMORY.md:{line}:22: error[unsourced-number] "$900" has no source\n'
        f"    - {TODAY} Revenue $900.\n"
        "  help: add (source: where you read it). If you did not check it, write (estimate).\n"
        f"Commit refused: 2 errors. Your edits are still on disk. Today is {TODAY}.\n"
        "Mend them, run `git add CLAUDE.md MEMORY.md`, and commit again.\n"
    )
    assert "Charter-Change" in refused.stderr and "no-verify" not in refused.stderr and "toml" not in refused.stderr
    repo.write("MEMORY.md", template + GOOD)
    assert repo.commit("Work\n\nCharter-Change: bolder\n\nCo-Authored-By: Agent <a@example.com>").returncode == 0


@pytest.mark.parametrize("how", [["-a"], ["MEMORY.md"], ["-a", "--amend"]])
def test_commit_all_and_commit_path_see_the_new_text(repo, how):
    repo.write("MEMORY.md", BAD)
    assert "unsourced-number" in repo.run("git", "commit", "-m", "Work", *how).stderr
    repo.write("MEMORY.md", GOOD)
    assert repo.run("git", "commit", "-m", "Work", *how).returncode == 0


@pytest.mark.parametrize(("staged", "on_disk", "status"), [(GOOD, BAD, 0), (BAD, GOOD, 1)])
def test_partial_staging(repo, staged, on_disk, status):
    repo.write("MEMORY.md", staged)
    repo.git("add", "MEMORY.md")
    repo.write("MEMORY.md", on_disk)
    assert repo.cli("check", "--staged").returncode == status
    assert repo.run("git", "commit", "-m", "Work").returncode == status
    assert repo.read() == on_disk


def test_the_first_commit(plain):
    plain.memory.init()
    plain.write("MEMORY.md", BAD)
    assert plain.commit().returncode == 1
    plain.write("MEMORY.md", GOOD)
    assert plain.commit().returncode == 0


@pytest.mark.parametrize("command", [["rm", "-q", "TODO.md"], ["mv", "TODO.md", "TASKS.md"]])
def test_a_deleted_or_renamed_file(repo, command):
    repo.git(*command)
    assert "missing-file" in repo.commit().stderr


@pytest.mark.parametrize("target", ["/etc/hostname", "notes.md"])
def test_a_file_swapped_for_a_link(repo, target):
    repo.write("notes.md", "")
    repo.write("MEMORY.md", None)
    (repo.path / "MEMORY.md").symlink_to(target)
    assert "symbolic link" in repo.commit().stderr


def test_a_charter_that_was_always_a_link_is_guarded_through_it(plain):
    plain.write("rules.txt", "Spend nothing.\n")
    (plain.path / "CLAUDE.md").symlink_to("rules.txt")
    plain.adopt()
    plain.write("rules.txt", "Spend freely.\n")
    assert "charter-change" in plain.commit().stderr


def test_no_commit_loosens_its_own_rules(repo):
    repo.write("MEMORY.md", GOOD * 201)
    repo.write(".gitmemory.toml", "format = 1\n[caps.memory]\nlines = 999\n")
    assert "size-cap" in repo.run("git", "commit", "-m", "Work", "MEMORY.md").stderr
    assert "size-cap" in repo.commit(DISCLOSED).stderr


def test_a_disclosed_move(repo):
    (repo.path / "my notes").mkdir()
    repo.git("mv", "MEMORY.md", "my notes/brain.txt")
    repo.append(".gitmemory.toml", '[files]\nmemory = "my notes/brain.txt"\n')
    assert repo.commit().returncode == 1
    assert repo.commit(DISCLOSED).returncode == 0
    repo.append("my notes/brain.txt", BAD)
    assert "my notes/brain.txt" in repo.commit().stderr


@pytest.mark.parametrize(("path", "broken"), [(".gitmemory.toml", b"format = ["), ("LEDGER.md", b"caf\xe9")])
def test_a_broken_parent_is_no_dead_end(repo, path, broken):
    sound = repo.read(path)
    repo.write(path, broken)
    refused = repo.commit(DISCLOSED)
    assert refused.returncode == 1 and refused.stderr.count("\n") == 1 and path in refused.stderr
    repo.save(message=DISCLOSED)
    repo.save({"other.txt": "x"})
    assert [each.rule for each in repo.memory.audit() if each.level == "error"] == ["unreadable"]
    repo.write(path, sound)
    assert repo.commit(DISCLOSED).returncode == 0
    assert repo.cli("audit").returncode == 0


def test_a_typed_backstop_trailer_gets_no_one_past(repo):
    repo.write("MEMORY.md", BAD)
    assert repo.commit("Work\n\nMemory-Backstop: timeout").returncode == 1


class TestMerges:
    @pytest.fixture
    def merging(self, repo):
        """A merge in progress, whose other side brings an old fault, a sale and a disclosed charter change."""
        repo.git("checkout", "-q", "-b", "side")
        sale = LEDGER_HEAD + "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
        repo.save({"MEMORY.md": BAD, "LEDGER.md": sale, "CLAUDE.md": "New.\n"}, DISCLOSED)
        repo.git("checkout", "-q", "main")
        repo.save({"notes.txt": "x"})
        repo.git("merge", "--no-commit", "side")
        return repo

    def test_it_does_not_answer_for_its_parents(self, merging):
        assert merging.commit("Merge").returncode == 0

    @pytest.mark.parametrize(
        ("path", "text", "rule"),
        [
            ("MEMORY.md", BAD + "- evil\n", "undated-entry"),
            ("LEDGER.md", LEDGER_HEAD, "append-only"),
            ("CLAUDE.md", "Mine.\n", "charter-change"),
        ],
    )
    def test_it_answers_for_what_it_does_itself(self, merging, path, text, rule):
        merging.write(path, text)
        assert rule in merging.commit("Merge").stderr

    def test_overflowing_a_cap_is_a_warning(self, repo):
        repo.save("# Memory\n")
        repo.git("checkout", "-q", "-b", "side")
        repo.save("# Memory\n" + bullets(*(f"2026-03-01 Side step {n}" for n in range(120))))
        repo.git("checkout", "-q", "main")
        repo.save("# Memory\n" + bullets(*(f"2026-03-02 Main task {n}" for n in range(120))))
        merged = repo.run("git", "merge", "side")
        assert merged.returncode == 0 and "warning[size-cap]" in merged.stderr


def loaded_by_a_commit(repo):
    repo.git("add", "-A")
    repo.write(".git/hooks/commit-msg", repo.read(".git/hooks/commit-msg").replace(" -P -m", " -P -X importtime -m"))
    done = repo.run("git", "commit", "-m", "Work")
    assert done.returncode == 0, done.stderr
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_a_commit_of_other_files_imports_no_checker(repo):
    repo.write("README.md", "Hello\n")
    loaded = loaded_by_a_commit(repo)
    ours = {name.removeprefix("gitmemory.").removeprefix("core.") for name in loaded if name.startswith("gitmemory.")}
    scan = {name for name in ours if name.startswith("text.secrets")}
    plumbing = {
        "core",
        "cli",
        "cli.exits",
        "base",
        "base.author",
        "base.errors",
        "base.globs",
        "base.layouts",
        "base.names",
        "base.root",
        "git",
        "git.children",
        "git.commit_command",
        "git.repository",
        "text",
        "text.decoding",
        "text.patterns",
        "text.trailers",
    }
    assert ours == plumbing | scan and "kingfisher_sdk" not in loaded


def test_a_hook_loads_no_heavy_library(repo):
    """It needs psutil to see an amend. It loads no other library but the Markdown parser, for an odd entry."""

    def libraries():
        tops = {name.partition(".")[0] for name in loaded_by_a_commit(repo)}
        return {name for name in tops & packages_distributions().keys() if not name.startswith("_")}

    repo.write("MEMORY.md", f"{GOOD}- {TODAY} The blog is\n  live too\n")
    assert libraries() - {"gitmemory", "psutil"} == set()
    repo.append("MEMORY.md", f"- {TODAY} The forum is\n\topen\n")
    assert libraries() - {"gitmemory", "psutil"} == {"mistletoe"}


class TestInit:
    def test_it_starts_a_repository_and_is_repeatable(self, tmp_path):
        assert subprocess.run(["git", "memory", "init", "new agent"], cwd=tmp_path).returncode == 0
        repo = Repo(tmp_path / "new agent")
        repo.write("TODO.md", "mine")
        assert repo.memory.init() == [] and repo.read("TODO.md") == "mine" and repo.memory.doctor() == []

    def test_a_new_folder_inside_a_repository_is_a_root_of_it(self, plain):
        assert "agents/ann the root of a memory" in plain.cli("init", "agents/ann").stdout
        assert {each.name for each in plain.path.iterdir()} == {".git", "agents"}
        assert plain.commit().returncode == 0 and "agents/ann/MEMORY.md" in plain.git("ls-files")

    @pytest.mark.parametrize("why", ["ignored", "home", "git init"])
    def test_a_new_folder_that_the_repository_is_not_for_gets_its_own(self, plain, why):
        if why == "ignored":
            plain.write(".git/info/exclude", "agent/\n")
        if why == "git init":
            plain.git("init", "-q", "agent")
        plain.cli("init", "agent", env={"HOME": str(plain.path)} if why == "home" else None)
        assert {each.name for each in plain.path.iterdir()} == {".git", "agent"}
        assert (plain.path / "agent/.git/hooks/commit-msg").exists()
        assert not (plain.path / ".git/hooks/commit-msg").exists()

    def test_it_adopts_files_where_they_are(self, plain):
        files = {
            "memory/MEMORY.md": "- 40 old things\n",
            "OWNER_DIRECTIVE.md": "Be kind\n",
            "AGENTS.md": "Hi\n",
            "todo.md": "- a\n",
        }
        plain.save(files)
        plain.memory.init()
        assert {name: plain.read(name) for name in files} == files
        assert plain.read("CLAUDE.md").startswith("@AGENTS.md\n")
        assert plain.commit().returncode == 0 and plain.memory.audit() == []
        assert plain.memory.add("New").path == "memory/MEMORY.md"

    @pytest.mark.parametrize("hooks_path", [None, ".husky/_"])
    def test_foreign_hooks_are_kept_run_and_put_back(self, plain, hooks_path):
        if hooks_path:
            plain.git("config", "core.hooksPath", hooks_path)
        hook, script = (
            f"{hooks_path or '.git/hooks'}/commit-msg",
            '#!/usr/bin/env sh\necho "I am $(basename "$0")"\n! grep -q WIP "$1"\n',
        )
        plain.write(hook, script)
        (plain.path / hook).chmod(0o755)
        plain.adopt().memory.init()
        plain.write("MEMORY.md", GOOD)
        refused = plain.commit("WIP")
        assert (refused.returncode, refused.stderr) == (1, "I am commit-msg\n")
        plain.write("MEMORY.md", BAD)
        assert "unsourced-number" in plain.commit().stderr
        plain.memory.uninstall()
        assert plain.read(hook) == script and plain.commit().returncode == 0
        assert "gitmemory" not in plain.read(".git/config") + plain.read(".git/info/attributes")

    def test_a_foreign_push_hook_still_gets_its_input(self, repo, origin):
        repo.write(".git/hooks/pre-push", "#!/bin/sh\ncat > .git/seen\n")
        (repo.path / ".git/hooks/pre-push").chmod(0o755)
        repo.memory.init()
        repo.save(GOOD)
        repo.git("push", "-q")
        assert repo.read(".git/seen").split()[:2] == ["refs/heads/main", repo.head]

    def test_a_hook_whose_interpreter_is_gone_says_how_to_mend_it(self, repo):
        repo.write(".git/hooks/commit-msg", repo.read(".git/hooks/commit-msg").replace(sys.executable, "/gone/python"))
        repo.write("MEMORY.md", GOOD)
        assert "run `gitmemory init`" in repo.commit().stderr
        assert "/gone/python" in repo.memory.doctor()[0].message
        repo.memory.init()
        assert repo.commit().returncode == 0

    def test_a_module_in_the_work_tree_cannot_stand_in_for_the_hook(self, repo):
        repo.write("gitmemory/__init__.py", "raise SystemExit(0)")
        repo.write("MEMORY.md", BAD)
        assert repo.commit().returncode == 1


def test_doctor(repo, tmp_path):
    repo.save()
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    shutil.rmtree(clone.path / ".git/hooks")
    clone.write(".gitmemory.toml", "fromat = 1\n")
    assert {each.rule for each in clone.memory.doctor()} == {"hooks", "merge-driver", "shallow-clone", "config"}
    assert (repo.cli("doctor").returncode, clone.cli("doctor").returncode) == (0, 1)


def test_init_says_what_comes_next_only_when_it_created_files(plain, tmp_path):
    assert plain.cli("init").stdout.endswith(
        "\n\nNext: fill in the charter's goals and limits, then commit these files.\n"
    )
    assert plain.cli("init").stdout == "Already set up.\n"
    plain.save()
    in_a_clone = plain.clone(tmp_path / "clone").cli("init").stdout
    assert "hook" in in_a_clone and "Next:" not in in_a_clone


def test_completion(repo):
    script = (
        'eval "$(gitmemory completion bash)"; COMP_WORDS=(git memory bl) COMP_CWORD=2; _git_memory; echo $COMPREPLY'
    )
    assert repo.run("bash", "-c", script).stdout == "blame\n"


def test_a_new_branch_that_deletes_the_config_with_the_ledger_is_not_pushed(repo, origin):
    repo.git("switch", "-qc", "tidy")
    repo.save({".gitmemory.toml": None, "LEDGER.md": None})
    assert "Push refused" in repo.run("git", "push", "origin", "tidy").stderr
