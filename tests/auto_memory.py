"""A stand-in for Claude Code, which keeps an auto memory and calls the plugin's hooks."""

import json
import re
from pathlib import Path

from support import ROOT, Repo

HOOKS = json.loads((ROOT / "plugin/hooks/hooks.json").read_text())["hooks"]
FACTS = {
    "tests": "The integration tests need a real Postgres, never a mock.",
    "deploy": "Deploys go out on Tuesday mornings through the staging gate.",
    "style": "The user wants short answers without summaries.",
}


def topic(name):
    return f"---\nname: {name}\ndescription: On {name}\nmetadata:\n  type: project\n---\n\n{FACTS[name]}\n"


def index(*names):
    return "".join(f"- [{name.title()}]({name}.md) — about {name}\n" for name in names)


class Client:
    """Does to the disk what Claude Code does, and calls the hooks."""

    def __init__(self, project, folder=None):
        self.project = project
        self.home = Path.home().resolve() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.path))
        self.memory = Repo(folder or self.home / "memory")
        self.memory.path.mkdir(parents=True, exist_ok=True)

    def hook(self, event, session="one", env=None, **fields):
        """What the model is told."""
        fields = {"session_id": session, "cwd": str(self.project.path), "hook_event_name": event} | fields
        variables = {"CLAUDE_PLUGIN_ROOT": str(ROOT / "plugin"), "CLAUDE_PROJECT_DIR": fields["cwd"]} | (env or {})
        done = self.project.run(
            "/bin/sh", "-c", HOOKS[event][0]["hooks"][0]["command"], stdin=json.dumps(fields), env=variables
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""

    def write(self, name, text, session="one"):
        self.memory.write(name, text)
        return self.hook(
            "PostToolUse", session, tool_name="Write", tool_input={"file_path": str(self.memory.path / name)}
        )

    def found_with(self, *names):
        for name in names:
            self.memory.write(f"{name}.md", topic(name))
        self.memory.write("MEMORY.md", index(*names))
        assert self.hook("SessionStart") == ""
        return self

    def obey(self, told):
        for command in re.findall(r"`(gitmemory .*? restore .*?)`", told):
            done = self.project.run("sh", "-c", command, cwd="..")
            assert done.returncode == 0, done.stderr

    @property
    def files(self):
        return {place.name: place.read_text() for place in self.memory.path.glob("*.md")}

    @property
    def subjects(self):
        return self.memory.git("log", "--reverse", "--format=%s").split("\n")
