"""The manifest and `init --pre-commit`, with the real pre-commit."""

import os
import shutil

import pytest
from conftest import REAL_HOME
from support import AWS_KEY, DISCLOSED, ROOT, TODAY, Repo, bullets

BAD = bullets(f"{TODAY} Revenue $900.")


def exercise(repo):
    template, start = repo.read(), repo.head
    repo.write("MEMORY.md", template + BAD)
    assert "unsourced-number" in repo.commit().stderr
    repo.git("reset", "-q", "--hard")
    repo.git("rm", "-q", "LEDGER.md")
    assert "missing-file" in repo.commit().stderr
    repo.git("reset", "-q", "--hard")
    repo.append("CLAUDE.md", "Be bold.\n")
    refused = repo.commit()
    assert refused.returncode == 1 and "Charter-Change" in refused.stderr
    assert repo.commit(DISCLOSED).returncode == 0
    assert repo.run("pre-commit", "run", "--all-files").returncode == 0
    repo.save(template + BAD)
    for how in (["--all-files"], ["--from-ref", start, "--to-ref", "HEAD"]):
        done = repo.run("pre-commit", "run", *how)
        assert done.returncode == 1 and "unsourced-number" in done.stdout


def test_init_uses_the_framework_and_uninstall_leaves_its_config_as_it_was(plain):
    theirs = "# Ours\nrepos:\n-   repo: meta\n    hooks:\n    -   id: identity\nfail_fast: false\n"
    plain.write(".pre-commit-config.yaml", theirs)
    plain.memory.init(pre_commit=True)
    plain.save()
    assert plain.memory.init(pre_commit=True) == plain.memory.init() == plain.memory.doctor() == []
    exercise(plain)
    plain.memory.uninstall()
    assert plain.read(".pre-commit-config.yaml") == theirs


def test_the_framework_and_a_hooks_path_do_not_mix(plain):
    plain.git("config", "core.hooksPath", ".husky")
    done = plain.cli("init", "--pre-commit")
    assert done.returncode == 2 and "core.hooksPath" in done.stderr


@pytest.mark.installs
def test_the_manifest(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_CACHE_DIR", os.environ.get("PIP_CACHE_DIR", str(REAL_HOME / ".cache/pip")))
    monkeypatch.setenv("PIP_NO_COMPILE", "0")
    source = Repo.create(tmp_path / "source")
    shutil.copytree(ROOT, source.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache"))
    hooks = "[{id: gitmemory}, {id: gitmemory-commit-msg}]"
    repo.memory.uninstall()
    repo.save({".pre-commit-config.yaml": f"repos:\n- repo: {source.path}\n  rev: {source.save()}\n  hooks: {hooks}\n"})
    done = repo.run("pre-commit", "install", "--install-hooks", "-t", "pre-commit", "-t", "commit-msg")
    assert done.returncode == 0, done.stdout
    exercise(repo)


def test_the_framework_follows_notes_and_a_gentle_config(plain):
    plain.save({"MEMORY.md": "- Old\n", "memory/2026-03-01.md": "- One\n"})
    plain.memory.init(pre_commit=True)
    plain.save()
    plain.append("memory/2026-03-01.md", f"- {AWS_KEY}\n")
    assert "error[secret]" in plain.commit().stderr
    plain.git("reset", "-q", "--hard")
    plain.append("MEMORY.md", "- Revenue $900, and many users\n" * 30)
    done = plain.commit()
    assert done.returncode == 0 and "warning[undated-entry]" in done.stderr and done.stderr.count("\n") <= 10
