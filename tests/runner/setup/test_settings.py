"""Editing a file of settings, in JSON or TOML, so that all else in it stays as its owner wrote it."""

import json

import pytest

from gitmemory.agent.clients import CLIENTS

THEIRS = {
    "model": "é",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo bye"}]}]},
    "permissions": {"allow": []},
}


@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
def test_settings_are_merged_and_taken_back(repo, client):
    servers = {
        ".mcp.json": '{\r\n  "mcpServers": {\r\n    "other": {}\r\n  }\r\n}\r\n',
        ".codex/config.toml": '# mine\n[mcp_servers.other]\ncommand = "x"\n',
    }
    theirs = servers | {client.hook_file: json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"}
    repo.save(theirs)
    repo.memory.init(agent=client.name)
    assert "echo bye" in repo.read(client.hook_file) and '"mcp"' in repo.read(client.server_file)
    repo.memory.uninstall()
    assert {name: repo.read(name) for name in theirs} == theirs


def test_files_that_held_only_our_settings_go_with_them(repo):
    for name in CLIENTS:
        repo.memory.init(agent=name)
    repo.memory.uninstall()
    assert not any(
        (repo.path / name).exists() for each in CLIENTS.values() for name in (each.hook_file, each.server_file)
    )


@pytest.mark.parametrize(
    ("name", "path", "broken"),
    [
        *(
            ("claude", ".claude/settings.json", text)
            for text in ("{", "[]", '{"hooks": []}', '{"hooks": {"Stop": "x"}}')
        ),
        ("codex", ".codex/config.toml", "[mcp_servers"),
        ("codex", ".codex/config.toml", "mcp_servers = 1"),
        ("gemini", ".gemini/settings.json", '{\n// mine\n"a": 1}'),
    ],
)
def test_settings_that_cannot_be_read_stop_it_before_anything_is_written(plain, name, path, broken):
    plain.save({path: broken})
    done = plain.cli("init", "--agent", name)
    assert (done.returncode, plain.status) == (2, "") and path in done.stderr
