"""A client's session keeps the guards on."""

import json

import pytest
from support import GITHUB_TOKEN, is_guarded, mostly_slow


def hook(repo, client, event):
    payload = {"hook_event_name": event, "source": "startup", "session_id": "1", "cwd": str(repo.path)}
    return repo.cli("hook", client, stdin=json.dumps(payload)).stdout


class TestClientSessions:
    @pytest.mark.parametrize("client", mostly_slow(["claude", "codex", "gemini"]))
    def test_one_in_a_fresh_clone_installs_the_hooks(self, phone, client):
        assert "hooks, so they were installed" in hook(phone, client, "SessionStart") and is_guarded(phone)
        assert "installed" not in hook(phone, client, "SessionStart")

    def test_it_says_so_if_it_cannot(self, phone):
        for name in ("commit-msg", "commit-msg.before-gitmemory"):
            phone.write(f".git/hooks/{name}", f"#!/bin/sh\n# {name}\n")
        assert "hooks are missing" in hook(phone, "claude", "SessionStart")

    def test_a_gemini_turns_commits_are_checked_once(self, repo):
        repo.save({"MEMORY.md": repo.read() + "- An older fault of $5\n"})
        hook(repo, "gemini", "SessionStart")
        repo.save({"deploy.sh": f"TOKEN={GITHUB_TOKEN}\n"})
        repo.memory.add("Lesson: short titles sell")
        repo.save()
        said = json.loads(hook(repo, "gemini", "AfterAgent"))["systemMessage"]
        assert "deploy.sh" in said and GITHUB_TOKEN not in said and "MEMORY.md" not in said
        assert not hook(repo, "gemini", "AfterAgent")
