"""What the Claude Code plugin's hooks cost, on an auto memory of 200 topics.

Usage: python benchmarks/plugin.py
"""

import itertools
import json
import os
import re
from pathlib import Path

from benchmarks.harness import IMPORT_MISTLETOE, Writer, compare, scratch, sh

RUN = Path(__file__).resolve().parent.parent / "plugin/hooks/run.sh"
TOPICS = 200


def main(folder):
    os.environ["CLAUDE_CONFIG_DIR"] = str(folder / "claude")
    project, writer, numbers = folder / "project", Writer(), itertools.count()
    memory = folder / "claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    for each in (project, memory):
        each.mkdir(parents=True)

    def write(name):
        (memory / f"{name}.md").write_text(f"---\nname: {name}\n---\n\n{' '.join(writer.phrase(60))}\n")

    def hook(event, file=project / "app.py"):
        fields = {"hook_event_name": event, "session_id": "one", "cwd": str(project)}
        return [
            "sh",
            "-c",
            'printf %s "$1" | sh "$0"',
            RUN,
            json.dumps(fields | {"tool_input": {"file_path": str(file)}}),
        ]

    for at in range(TOPICS):
        write(at)
    (memory / "MEMORY.md").write_text("".join(f"- [Topic]({at}.md)\n" for at in range(TOPICS)))
    sh(project, *hook("SessionStart"))
    for event in ("SessionStart", "PostToolUse", "Stop"):
        compare(f"{event}, with nothing to do / import mistletoe", project, hook(event), IMPORT_MISTLETOE, 0.5, 15)
    for title, command, before in (
        ("an edit that is committed", hook("PostToolUse", memory / "new.md"), lambda: write("new")),
        ("a Stop that commits", hook("Stop"), lambda: write(next(numbers))),
        (
            "a start that commits and tells a loss",
            hook("SessionStart"),
            lambda: (memory / f"{next(numbers)}.md").unlink(),
        ),
    ):
        compare(f"{title} / import mistletoe", project, command, IMPORT_MISTLETOE, 1.5, 15, before)


if __name__ == "__main__":
    with scratch() as place:
        main(place.resolve())
