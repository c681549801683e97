"""Where a project's auto memory and its history are. It starts no process, as most hooks end here."""

import json
from pathlib import Path

import pytest
from auto_memory import Client, topic


@pytest.mark.slow
def test_it_follows_a_worktree_a_setting_and_a_moved_folder(client, tmp_path):
    client.project.save()
    client.project.git("worktree", "add", "-q", "../linked")
    client.found_with("tests").memory.write("deploy.md", topic("deploy"))
    client.hook("Stop", cwd=str(tmp_path / "linked"))
    assert len(client.subjects) == 2
    moved = Client(client.project, client.memory.path.rename(Path.home() / "it's mine"))
    (Path.home() / ".claude/settings.json").write_text("\ufeff" + json.dumps({"autoMemoryDirectory": "~/it's mine"}))
    moved.memory.write("deploy.md", None)
    moved.obey(moved.hook("SessionStart", "two"))
    assert len(moved.subjects) == 4 and moved.files["deploy.md"] == topic("deploy")


def test_the_environment_may_name_the_projects_folder(plain, tmp_path):
    variables = {"CLAUDE_CONFIG_DIR": str(tmp_path / "config"), "CLAUDE_CODE_PROJECT_DIR_NAME": "work"}
    named = Client(plain, tmp_path / "config/projects/work/memory")
    named.memory.write("deploy.md", topic("deploy"))
    named.hook("Stop", env=variables)
    assert "staging gate" in plain.cli("--auto", "blame", env=variables).stdout
    for ignored in ({"CLAUDE_CONFIG_DIR": ""}, {"CLAUDE_CODE_PROJECT_DIR_NAME": "../projects/work"}):
        assert "/work/memory" not in plain.cli("--auto", "blame", env=variables | ignored).stderr
