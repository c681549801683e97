"""The hooks that an agent client runs, called as its settings say."""

import json
import sys

import pytest
from support import TODAY, bullets, mostly_slow

from gitmemory.agent.clients import CLIENTS


class Session:
    def __init__(self, repo, name):
        self.repo, self.client = repo, CLIENTS[name]
        repo.memory.init(agent=name)
        repo.save()
        self.hooks = json.loads(repo.read(self.client.hook_file))["hooks"]

    def fire(self, moment, env=None, **fields):
        event = getattr(self.client.events, moment)
        payload = {"session_id": "s1", "cwd": str(self.repo.path), "hook_event_name": event, **fields}
        return self.repo.run(
            "sh", "-c", self.hooks[event][0]["hooks"][0]["command"], stdin=json.dumps(payload), env=env
        )

    def edit(self, name, text, **fields):
        self.repo.write(name, text)
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n+x\n*** End Patch"
        given = {"command": patch} if self.client.name == "codex" else {"file_path": str(self.repo.path / name)}
        return self.fire("edit", tool_input=given, **fields)


def heard(done):
    """What reaches the model."""
    if done.stdout.startswith("{"):
        return json.loads(done.stdout).get("hookSpecificOutput", {}).get("additionalContext", "")
    return done.stderr if done.returncode == 2 else done.stdout


@pytest.fixture
def claude(repo):
    return Session(repo, "claude")


def test_a_brief_for_codex_fits_its_limit_in_bytes(repo):
    repo.save("## Facts\n" + bullets(*(f"2026-03-02 {chr(0x4E00 + at) * 35}" for at in range(180))))
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(repo.path), "session_id": "one"})
    told = json.loads(repo.cli("hook", "codex", stdin=event).stdout)["hookSpecificOutput"]["additionalContext"]
    assert 7_000 < len(told.encode()) <= 10_000


@pytest.mark.parametrize("name", CLIENTS)
def test_the_brief_loads_and_an_edit_gets_its_findings_at_once(repo, name):
    session = Session(repo, name)
    assert heard(session.fire("start", source="startup")).startswith("# Brief")
    refused = session.edit("MEMORY.md", bullets(f"{TODAY} Revenue $900"))
    assert "unsourced-number" in heard(refused) and refused.returncode == (2 if name == "claude" else 0)
    assert heard(session.edit("notes.md", "Revenue $900")) == ""
    warned = session.edit("MEMORY.md", bullets(f"{TODAY} No sales, I think"))
    assert warned.returncode == 0 and "vague-claim" in heard(warned)


@pytest.mark.slow
def test_the_brief_fits_as_the_client_counts(repo, claude):
    repo.save(
        "## Facts\n" + bullets(*(f"{TODAY} Buyers of poster {chr(0x4E00 + at)} say {'😀' * 12}" for at in range(170)))
    )
    units = len(heard(claude.fire("start", source="startup")).encode("utf-16-le")) // 2
    assert 9000 < units <= 10_000
    assert all(len(repo.memory.brief(most).text.encode("utf-16-le")) <= 2 * most for most in (1, 300, 2001))


@pytest.mark.parametrize(
    ("steps", "reminder"), mostly_slow([(1, "Not committed: MEMORY.md"), (0, "Nothing was written"), (2, "")])
)
def test_stopping_gets_one_reminder_at_most(repo, claude, steps, reminder):
    claude.fire("start", source="startup")
    for step in [lambda: repo.memory.add("Learned"), repo.save][:steps]:
        step()
    assert claude.fire("stop", stop_hook_active=True).returncode == 0
    first, second = claude.fire("stop", stop_hook_active=False), claude.fire("stop", stop_hook_active=False)
    assert (first.returncode, second.returncode) == (2 if reminder else 0, 0) and first.stderr.startswith(reminder)


@pytest.mark.parametrize("name", mostly_slow(["codex", "gemini"]))
def test_the_other_clients_remind_only_the_person(repo, name):
    session = Session(repo, name)
    repo.memory.add("Learned")
    done = session.fire("stop")
    assert done.returncode == 0 and list(json.loads(done.stdout)) == ["systemMessage"]


def test_no_reminder_takes_the_place_of_an_answer(repo, claude):
    repo.memory.add("Learned")
    for name, value in {"GITMEMORY_RUN": "r", "GITMEMORY_COMMAND": "1", "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}.items():
        done = claude.fire("stop", env={name: value})
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert claude.fire("start", source="startup", env={"GITMEMORY_COMMAND": "1"}).stdout == ""
    assert claude.fire("start", source="startup", env={"GITMEMORY_RUN": "r"}).stdout == ""
    assert claude.fire("stop").returncode == 2


@pytest.mark.slow
def test_the_hooks_follow_a_session_into_a_worktree_and_not_into_another_repository(repo, claude, tmp_path):
    started = {"CLAUDE_PROJECT_DIR": str(repo.path)}
    repo.git("worktree", "add", "-q", "../topic")
    there = {"env": started, "cwd": str(tmp_path / "topic")}
    assert "undated" in heard(claude.edit("../topic/MEMORY.md", "- no date\n", **there))
    assert "Not committed: MEMORY.md" in heard(claude.fire("stop", **there))
    repo.git("init", "-q", "../other")
    assert "undated" in heard(claude.edit("MEMORY.md", "- no date\n", env=started, cwd=str(tmp_path / "other")))
    assert heard(claude.edit("../other/MEMORY.md", "- no date\n", env=started, cwd=str(tmp_path / "other"))) == ""


@pytest.mark.parametrize("payload", ["", "[]", "{", '{"hook_event_name": []}'])
def test_a_payload_that_cannot_be_read_blocks_nothing(repo, payload):
    done = repo.cli("hook", "gemini", stdin=payload)
    assert (done.returncode, done.stdout) == (1, "") and "expects Gemini CLI's JSON" in done.stderr


def test_the_hook_as_format_1_set_it_up_still_answers_and_init_replaces_it(repo):
    old = f"{sys.executable} -P -m gitmemory.cli.hook claude"
    payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(repo.path)})
    assert repo.run("sh", "-c", old, stdin=payload).stdout.startswith("# Brief")
    repo.write(
        ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": old}]}]}})
    )
    repo.write(".mcp.json", json.dumps({"mcpServers": {"gitmemory": {"command": sys.executable, "args": ["-m"]}}}))
    repo.memory.init(claude=True)
    assert sys.executable not in repo.read(".claude/settings.json") + repo.read(".mcp.json")
