"""Committing an auto memory. No file of the client's is ever changed, and nothing is pushed."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from auto_memory import FACTS, topic
from support import RARE_TOKEN, Repo, mostly_slow


@pytest.mark.slow
def test_what_a_later_turn_writes_over_stays_in_the_history(client):
    client.found_with("tests").write("deploy.md", topic("deploy") + "- Drain the database before a migration\n")
    client.hook("Stop")
    client.write("deploy.md", topic("deploy"))
    (hit,) = client.memory.memory.search("drain migration")
    assert "Drain the database" in hit.text and not hit.live


@pytest.mark.slow
def test_many_sessions_begin_the_history_at_once(client):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda at: client.write(f"{at}.md", f"Fact {at}\n", f"s{at}"), range(6)))
    for at in range(6):
        assert client.memory.git("log", "--format=%s", "--", f"{at}.md") == f"Claude Code session s{at}"
    assert client.memory.status == ""


@pytest.mark.slow
def test_a_killed_hooks_locks_stop_nothing(client):
    history = Path(client.found_with("tests").memory.git("rev-parse", "--absolute-git-dir"))
    for name in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
        (history / name).touch()
    client.write("deploy.md", topic("deploy"))
    assert client.memory.status == "" and len(client.subjects) == 2


@pytest.mark.slow
@pytest.mark.parametrize("is_tracked", [False, True])
def test_a_repository_around_the_clients_folder_is_left_alone(client, is_tracked):
    client.memory.write("tests.md", topic("tests"))
    dotfiles = Repo.create(Path.home())
    dotfiles.git("add", ".claude" if is_tracked else ".gitconfig")
    dotfiles.git("commit", "-qm", "Dotfiles")
    head, before = dotfiles.head, client.found_with(*FACTS).files
    client.memory.write("deploy.md", None)
    client.obey(client.hook("SessionStart", "two"))
    assert client.files == before and (client.memory.path / ".git").exists() != is_tracked
    assert dotfiles.head == head and dotfiles.git("diff", "--cached") == ""
    assert "staging gate" in client.project.cli("--auto", "blame").stdout


def test_it_runs_no_hook_of_the_users_and_signs_and_pushes_nothing(client, tmp_path):
    (tmp_path / "hooks").mkdir()
    for name in ("pre-commit", "commit-msg", "post-commit", "reference-transaction", "post-index-change"):
        (tmp_path / "hooks" / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
        (tmp_path / "hooks" / name).chmod(0o755)
    (Path.home() / ".gitconfig").write_text(f"[core]\nhooksPath = {tmp_path}/hooks\n[commit]\ngpgSign = true\n")
    client.write("tests.md", topic("tests"))
    assert client.subjects == ["Claude Code session one"] and not (tmp_path / "ran").exists()
    assert client.memory.git("remote") == ""


@pytest.mark.parametrize("encoding", mostly_slow(["utf-8", "utf-16"]))
def test_the_history_masks_any_token_that_audit_knows(client, encoding):
    text = f"- File tickets with {RARE_TOKEN}\n"
    assert "tickets.md:1 holds a secret" in client.write("tickets.md", text.encode(encoding))
    kept = subprocess.run(["git", "show", "HEAD:tickets.md"], cwd=client.memory.path, capture_output=True).stdout
    assert kept.decode(encoding) == "- File tickets with [REDACTED]\n"
    assert (client.memory.path / "tickets.md").read_text(encoding) == text


@pytest.mark.slow
def test_a_file_that_cannot_be_scanned_waits_outside_the_history(client, tmp_path):
    client.found_with("tests")
    client.memory.write("tickets.md", f"- File tickets with {RARE_TOKEN}\n")
    (tmp_path / "kingfisher_sdk.py").write_text("raise ImportError('a broken install')")
    event = json.dumps({"hook_event_name": "Stop", "session_id": "one", "cwd": str(client.project.path)})
    done = client.project.cli("hook", "plugin", stdin=event, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1 and "history was not kept" in done.stderr
    assert "File tickets" not in client.memory.objects
    client.hook("Stop")
    assert "File tickets with [REDACTED]" in client.memory.history()
