"""The Claude Code plugin, through the commands in its hooks.json. One test replays what the real client did."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from auto_memory import FACTS, index, topic
from support import ROOT


def test_what_the_real_client_did_is_replayed(client):
    told, steps = [], json.loads((ROOT / "tests/integrations/plugin/recorded.json").read_text())["hooks"]
    for step in steps:
        if "restore" in "".join(told[-1:]):
            client.obey(told[-1])
            assert client.files == step["files"]
        for name in {*client.files, *step["files"]}:
            if client.files.get(name) != step["files"].get(name):
                client.memory.write(name, step["files"].get(name))
        event = json.dumps(step["event"]).replace("$MEMORY", str(client.memory.path))
        fields = json.loads(event.replace("$PROJECT", str(client.project.path)))
        told.append(client.hook(fields["hook_event_name"], **fields))
    sessions = [*dict.fromkeys(step["event"]["session_id"] for step in steps)]
    assert len(sessions) == 3
    assert client.subjects == [*(f"Claude Code session {each}" for each in sessions[:2]), "Restore what was removed"]
    assert len([*filter(None, told)]) == 1 and "deploy.md" in client.files


def test_a_session_is_one_commit_whose_topics_are_beliefs(client):
    client.found_with("tests")
    client.write("deploy.md", topic("deploy"))
    client.hook("Stop")
    client.write("ledger.md", "The books are kept in Xero.\n")
    client.memory.write("MEMORY.md", index("tests", "deploy"))
    assert client.hook("Stop") == client.hook("SessionEnd") == client.hook("SessionStart", "two") == ""
    assert client.subjects == ["The auto memory as it was found", "Claude Code session one"]
    assert {place.name for place in client.memory.path.iterdir()} == {
        ".git",
        *client.files,
    } and client.memory.status == ""
    assert client.project.status == "" and not (client.project.path / ".git/gitmemory").exists()
    beliefs = {each.text: each for each in client.memory.memory.blame()}
    assert (
        beliefs[FACTS["deploy"]].first_seen.author == "Claude Code session one"
        and "The books are kept in Xero." in beliefs
    )
    (client.project.path / "src").mkdir()
    for command in (["blame"], ["diff"], ["search", "staging"]):
        assert "staging gate" in client.project.cli("--auto", *command, cwd="src").stdout


def test_a_session_is_undone(client):
    before = client.found_with("tests", "deploy").files
    client.write("style.md", topic("style"))
    client.write("MEMORY.md", index("tests", "style"))
    client.memory.write("deploy.md", None)
    client.hook("Stop")
    assert FACTS["deploy"] in client.project.cli("--auto", "diff", "HEAD~").stdout.partition("Removed")[2]
    assert client.project.cli("--auto", "undo", "HEAD").returncode == 0
    assert client.files | {"MEMORY.md": ""} == before | {"MEMORY.md": ""} and client.memory.status == ""
    assert client.files["MEMORY.md"].startswith(before["MEMORY.md"])


def test_with_no_history_the_command_says_how_to_get_one(plain):
    done = plain.cli("--auto", "blame")
    assert done.returncode == 2 and "claude plugin install gitmemory@gitmemory" in done.stderr


@pytest.mark.slow
def test_the_skills_commands_work(client):
    client.found_with(*FACTS).memory.write("deploy.md", None)
    client.hook("Stop")
    name = client.memory.memory.search("staging")[0].id
    skill = (ROOT / "plugin/skills/memory-history/SKILL.md").read_text()
    for command in re.findall(r"`(gitmemory --auto .*?)`", skill):
        command = command.replace("KEY WORDS", "staging").replace("ID", name).replace("COMMIT", "HEAD")
        done = subprocess.run(command, shell=True, cwd=client.project.path, capture_output=True, text=True)
        assert done.returncode == 0 and done.stdout, done.stderr
    assert FACTS["deploy"] in client.files["deploy.md"]


def test_the_plugin_has_the_version_of_the_package():
    """Claude Code updates an installed plugin only when this rises."""
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_text())["version"] == package["version"]


@pytest.mark.slow
def test_text_is_deleted_for_good_by_the_documented_commands(client):
    commands = re.search(r"(?s)```sh\n(git filter-repo --force.*?)```", (ROOT / "docs/enforce.md").read_text())[1]
    memory = client.found_with("tests", "deploy").memory
    client.write("style.md", topic("style"))
    assert "Postgres" in memory.cli("blame").stdout
    (client.home / "purge.txt").write_text("Postgres\n")
    assert memory.run("sh", "-ec", commands).returncode == 0
    assert client.hook("SessionStart", "two") == ""
    files = [place for place in (Path.home() / ".claude").rglob("*") if place.is_file()]
    assert [place.name for place in files if b"postgres" in place.read_bytes().lower()] == ["purge.txt"]
    assert "Postgres" not in memory.objects and "never a mock" in memory.cli("blame").stdout
    assert not (memory.path / ".gitmemory.toml").exists()
