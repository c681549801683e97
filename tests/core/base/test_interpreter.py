"""Variables that the user's shell sets for another Python do not reach ours, and do reach the user's own programs."""

import json
import tomllib

import pytest
from support import ROOT, TODAY, bullets, mostly_slow

from gitmemory.agent.clients import CLIENTS


@pytest.fixture(params=["PYTHONPATH", "PYTHONHOME"])
def foreign(request, tmp_path):
    """Either one stops the installed program before it has run a line of ours."""
    (tmp_path / "sdk").mkdir()
    (tmp_path / "sdk/enum.py").write_text("raise SystemExit('the backport of enum')")
    return {request.param: str(tmp_path / "sdk")}


@pytest.mark.slow
def test_commits_merges_and_pushes_are_judged_and_the_users_hook_keeps_the_variable(repo, origin, foreign):
    assert repo.run("gitmemory", "--version", env=foreign).returncode
    repo.write(".git/hooks/commit-msg", '#!/bin/sh\necho "mine: $PYTHONPATH$PYTHONHOME" >&2\n')
    (repo.path / ".git/hooks/commit-msg").chmod(0o755)
    repo.memory.init()
    template = repo.read()
    repo.git("switch", "-qc", "side")
    repo.save(template + bullets(f"{TODAY} The shop is open."))
    repo.git("switch", "-q", "main")
    repo.save(template + bullets(f"{TODAY} It rains."))
    merged = repo.run("git", "merge", "--no-edit", "side", env=foreign)
    assert merged.returncode == 0 and f"mine: {''.join(foreign.values())}" in merged.stderr
    repo.git("push", "-q", env=foreign)
    repo.append("MEMORY.md", bullets(f"{TODAY} Revenue $900."))
    assert "error[unsourced-number]" in repo.run("git", "commit", "-am", "Work", env=foreign).stderr


@pytest.mark.parametrize("client", mostly_slow(CLIENTS.values()), ids=CLIENTS)
def test_a_clients_hook_and_server_start(repo, foreign, client):
    repo.memory.init(agent=client.name)
    (hook,) = json.loads(repo.read(client.hook_file))["hooks"]["SessionStart"][0]["hooks"]
    event = json.dumps({"hook_event_name": "SessionStart", "cwd": str(repo.path)})
    assert "# Brief" in repo.run("sh", "-c", hook["command"], stdin=event, env=foreign | hook.get("env", {})).stdout
    parse = tomllib.loads if client.server_file.endswith(".toml") else json.loads
    server = parse(repo.read(client.server_file))[client.servers_key]["gitmemory"]
    assert repo.run(server["command"], *server["args"], "-h", env=foreign | server["env"]).returncode == 0


def test_the_owners_variables_for_the_server_stay(repo):
    repo.write(".mcp.json", json.dumps({"mcpServers": {"gitmemory": {"env": {"PYTHONPATH": "tools", "TZ": "UTC"}}}}))
    repo.memory.init(claude=True)
    server = json.loads(repo.read(".mcp.json"))["mcpServers"]["gitmemory"]
    assert server["env"] == {"PYTHONPATH": "tools", "PYTHONHOME": "", "TZ": "UTC"}


def test_the_plugin_starts(plain, foreign):
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(plain.path)})
    done = plain.run("sh", str(ROOT / "plugin/hooks/run.sh"), "start", stdin=event, env=foreign)
    assert (done.returncode, done.stderr) == (0, "") and "not on PATH" not in done.stdout


def test_a_second_process_imports_what_the_first_does(plain, foreign):
    program = (
        "import subprocess; from gitmemory.core.base.interpreter import _worker_command;"
        "subprocess.run(_worker_command('gitmemory') + ['--version'])"
    )
    assert plain.run("python", "-E", "-c", program, env=foreign).stdout.startswith("gitmemory ")


@pytest.mark.slow
def test_a_runs_agent_keeps_the_variable(repo, tmp_path):
    command = ["python", "-E", "-m", "gitmemory", "run", "--", "sh", "-c", "printenv PYTHONPATH > .git/seen"]
    repo.run(*command, env={"PYTHONPATH": str(tmp_path)})
    assert repo.read(".git/seen").strip() == str(tmp_path)
