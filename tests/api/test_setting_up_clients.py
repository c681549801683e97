"""Setting up a client where there is no memory."""

import json


def test_among_other_work_claude_gets_only_its_settings(plain):
    plain.save({"app.py": "pass\n"})
    plain.cli("init", "--claude")
    assert plain.status.split() == ["??", ".claude/", "??", ".mcp.json"] and not list(plain.path.glob(".git/hooks/*"))
    for name in ("SessionStart", "Stop"):
        done = plain.cli("hook", "claude", stdin=json.dumps({"hook_event_name": name, "cwd": str(plain.path)}))
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
