"""The hooks of the Claude Code plugin. They never block, and load git's machinery only once a file has changed."""

import json
import shutil
from pathlib import Path

import pytest
from auto_memory import HOOKS, Client
from support import AWS_KEY, ROOT


def test_with_nothing_to_do_it_is_silent_and_starts_no_git(client, tmp_path):
    client.project.save(message="Start")  # until there is one, each session looks for the project's first commit
    edit = {"tool_input": {"file_path": str(client.project.path / "MEMORY.md")}}
    assert [client.hook(event, **edit) for event in HOOKS] == [""] * 4 and not (
        Path.home() / ".claude/gitmemory"
    ).exists()
    client.found_with("tests")
    assert [client.hook(event, env={"GIT_TRACE": str(tmp_path / "trace")}, **edit) for event in HOOKS] == [""] * 4
    assert not (tmp_path / "trace").exists() and HOOKS["Stop"][0]["hooks"][0]["async"]


@pytest.mark.parametrize("program", ["", "echo 'no such client' >&2; exit 2"])
def test_without_gitmemory_it_says_how_once(client, tmp_path, program):
    (tmp_path / "bin").mkdir()
    for name in ("sh", "mkdir"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    if program:
        (tmp_path / "bin/gitmemory").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bin/gitmemory").chmod(0o755)
    variables = {"PATH": str(tmp_path / "bin"), "CLAUDE_PLUGIN_DATA": str(tmp_path / "data")}
    told = [client.hook(event, env=variables) for event in ("Stop", "SessionStart", "SessionStart", "SessionEnd")]
    assert ["pip install" in each for each in told] == [False, True, False, False]


@pytest.mark.parametrize("payload", ["", "[]", "{}", '{"hook_event_name": "PostToolUse", "cwd": ".", "tool_input": 1}'])
def test_a_bad_payload_blocks_nothing(plain, payload):
    done = plain.run("sh", str(ROOT / "plugin/hooks/run.sh"), stdin=payload)
    assert (done.returncode, done.stdout) == (1, "") and "expects Claude Code's JSON" in done.stderr


@pytest.mark.slow
def test_beside_our_own_hooks_nothing_happens_twice(repo):
    repo.memory.init(claude=True)
    repo.save()
    client = Client(repo).found_with("tests")
    event = {
        "hook_event_name": "PostToolUse",
        "cwd": str(repo.path),
        "tool_input": {"file_path": str(client.memory.path / "a.md")},
    }
    assert "holds a secret" in client.write("a.md", AWS_KEY)
    own = repo.cli("hook", "claude", stdin=json.dumps(event))
    assert (own.returncode, own.stdout, own.stderr) == (0, "", "")
    repo.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(repo.path / "memory")}))
    assert Client(repo, repo.path / "memory").write("a.md", AWS_KEY) == "" and not (repo.path / "memory/.git").exists()
