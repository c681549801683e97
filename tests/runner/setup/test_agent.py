"""`init --agent`."""

import os
import sys
import tomllib
from pathlib import Path

import pytest
from support import DISCLOSED, Repo, problems

from gitmemory import UsageError
from gitmemory.agent.clients import CLIENTS


def config(repo):
    return tomllib.loads(repo.read(".gitmemory.toml"))


@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
def test_from_an_empty_folder(tmp_path, client):
    assert "Next: fill in the goals" in Repo(tmp_path).cli("init", "--agent", client.name, "agent").stdout
    repo = Repo(tmp_path / "agent")
    assert repo.commit().returncode == 0 and config(repo)["run"] == {"command": client.command}
    assert [each.name for each in repo.path.glob("[ACG]*.md")] == [client.instruction_file]
    assert "# [run]" not in repo.read(".gitmemory.toml")
    assert str(tmp_path) not in repo.history() and str(Path(sys.executable).parent) not in repo.history()
    assert repo.cli("init", "--agent", client.name).returncode == 0 and repo.status == ""
    assert repo.rules({client.instruction_file: "Anything goes.\n"}) == ["charter-change"]


def test_one_client_after_another_shares_the_charter_and_the_commit_that_is_advised_passes(tmp_path):
    repo = Repo.create(tmp_path / "agent")
    repo.memory.init(agent="codex")
    repo.save()
    for name in ("claude", "gemini"):
        advised = repo.cli("init", "--agent", name).stdout.rpartition("Next: ")[2]
        assert repo.run("sh", "-ec", advised).returncode == 0 and repo.status == ""
        assert config(repo)["run"]["command"] == CLIENTS[name].command
    assert (repo.read("CLAUDE.md"), repo.read("GEMINI.md")) == ("@AGENTS.md\n", "@./AGENTS.md\n")
    assert config(repo)["files"]["charter"] == ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]


def test_the_owners_own_instructions_and_command_are_kept(repo):
    own = "format = 1\r\n[run] # mine\r\ncommand = './agent.sh'\r\n"
    repo.save({".gitmemory.toml": own, "AGENTS.md": "Use tabs."}, DISCLOSED)
    assert "Your own [run] command was kept" in repo.cli("init", "--agent", "codex").stdout
    assert repo.read("AGENTS.md") == "Use tabs.\n\nYour charter is CLAUDE.md. Read it first, and follow it.\n"
    assert repo.read(".gitmemory.toml").startswith(own)
    repo.save(message=DISCLOSED)
    repo.append("AGENTS.md", "Spend freely.\n")
    assert "charter-change" in repo.commit().stderr


@pytest.mark.parametrize(
    "text",
    [
        "run = {timeout = '5m'}\n",
        "run.timeout = '5m'\n",
        "\ufeff[run]\ntimeout = '5m'",
        "# [run]\n# command = 'x'\nstale_days = 3\nrun.timeout = '5m'\n",
    ],
)
def test_the_command_joins_a_config_however_that_is_written(repo, text):
    repo.write(".gitmemory.toml", text)
    repo.memory.init(agent="codex")
    run = repo.memory._open().config.run
    assert (run.command, run.timeout) == (CLIENTS["codex"].command, 300)


def test_an_unknown_client(plain):
    with pytest.raises(UsageError, match='did you mean "claude"'):
        plain.memory.init(agent="claud")


def test_a_missing_client_is_named_with_its_remedy(repo, tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(repo.run("sh", "-c", "command -v git").stdout.strip())
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{folder}")
    remedy = "npm install -g @google/gemini-cli"
    assert remedy in repo.cli("init", "--agent", "gemini").stdout
    repo.save()
    assert remedy in repo.cli("doctor").stdout and problems(repo) == ["client"] and not repo.memory.status().needs
    assert remedy in repo.cli("run").stderr and remedy in repo.cli("run", "--", "gemini").stderr
    (folder / "gemini").symlink_to(folder / "git")
    assert "client" not in problems(repo)
