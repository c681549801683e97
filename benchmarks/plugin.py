"""Time the Claude Code plugin's hooks.

The auto memory has 200 topics.
"""

import itertools
import json
import os
import re
from pathlib import Path

import click

from benchmarks.harness.scratch import scratch, sh
from benchmarks.harness.timing import Timed, compare
from benchmarks.harness.writer import Writer

RUN = Path(__file__).resolve().parent.parent / "plugin/hooks/run.sh"
TOPICS = 200
ROUNDS = 15


def time_hooks(project, memory):
    writer = Writer()
    numbers = itertools.count()

    def write_topic(name):
        (memory / f"{name}.md").write_text(f"---\nname: {name}\n---\n\n{writer.text(60)}\n")

    def delete_topic(_):
        (memory / f"{next(numbers)}.md").unlink()

    def hook(event, before=None, file=project / "app.py"):
        fields = {
            "hook_event_name": event,
            "session_id": "one",
            "cwd": str(project),
            "tool_input": {"file_path": str(file)},
        }
        return Timed(project, ["sh", "-c", 'printf %s "$1" | sh "$0"', RUN, json.dumps(fields)], before)

    for number in range(TOPICS):
        write_topic(number)
    (memory / "MEMORY.md").write_text("".join(f"- [Topic]({number}.md)\n" for number in range(TOPICS)))
    sh(project, *hook("SessionStart").command)

    for event in ("SessionStart", "PostToolUse", "Stop"):
        compare(f"{event}, with nothing to do / import mistletoe", hook(event), target=0.5, rounds=ROUNDS)
    committing = {
        "an edit that is committed": hook("PostToolUse", lambda _: write_topic("new"), memory / "new.md"),
        "a Stop that commits": hook("Stop", lambda _: write_topic(next(numbers))),
        "a start that commits and reports a loss": hook("SessionStart", delete_topic),
    }
    for title, timed in committing.items():
        compare(f"{title} / import mistletoe", timed, target=1.5, rounds=ROUNDS)


@click.command(help=__doc__)
def main():
    with scratch() as folder:
        os.environ["CLAUDE_CONFIG_DIR"] = str(folder / "claude")
        project = folder / "project"
        memory = folder / "claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
        project.mkdir()
        memory.mkdir(parents=True)
        time_hooks(project, memory)
