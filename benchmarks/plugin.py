"""Time the Claude Code plugin's hooks.

The hooks run on an auto memory (the notes that Claude Code keeps for a project) with 200 topic files.
"""

import itertools
import json
import os
import re
from pathlib import Path

import click

from benchmarks.harness.scratch import scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare
from benchmarks.harness.writer import Writer

HOOK_SCRIPT = Path(__file__).resolve().parent.parent / "plugin/hooks/run.sh"
TOPICS = 200
ROUNDS = 15


def make_hook_command(project, event, before=None, edited_file=None):
    """Return a TimedCommand that calls the plugin's hook as Claude Code does, with the event as JSON on stdin."""
    fields = {
        "hook_event_name": event,
        "session_id": "one",
        "cwd": str(project),
        "tool_input": {"file_path": str(edited_file or project / "app.py")},
    }
    command = ["sh", "-c", 'printf %s "$1" | sh "$0"', HOOK_SCRIPT, json.dumps(fields)]
    return TimedCommand(project, command, before)


def write_topic(memory, name, writer):
    (memory / f"{name}.md").write_text(f"---\nname: {name}\n---\n\n{writer.text(60)}\n")


def fill_memory(project, memory, writer):
    """Write the topics and their index, and start a session so that the plugin commits them."""
    for number in range(TOPICS):
        write_topic(memory, number, writer)
    index = "".join(f"- [Topic]({number}.md)\n" for number in range(TOPICS))
    (memory / "MEMORY.md").write_text(index)

    session_start = make_hook_command(project, "SessionStart")
    sh(project, *session_start.command)


def time_idle_hooks(project):
    for event in ("SessionStart", "PostToolUse", "Stop"):
        hook = make_hook_command(project, event)
        compare(f"{event}, with nothing to do / import mistletoe", hook, target=0.5, rounds=ROUNDS)


def time_committing_hooks(project, memory, writer):
    topic_numbers = itertools.count()

    def write_new_topic(_project):
        write_topic(memory, "new", writer)

    def rewrite_next_topic(_project):
        write_topic(memory, next(topic_numbers), writer)

    def delete_next_topic(_project):
        (memory / f"{next(topic_numbers)}.md").unlink()

    hooks = {
        "an edit that is committed": make_hook_command(project, "PostToolUse", write_new_topic, memory / "new.md"),
        "a Stop that commits": make_hook_command(project, "Stop", rewrite_next_topic),
        "a start that commits and reports a loss": make_hook_command(project, "SessionStart", delete_next_topic),
    }
    for title, hook in hooks.items():
        compare(f"{title} / import mistletoe", hook, target=1.5, rounds=ROUNDS)


@click.command(help=__doc__)
def main():
    with scratch_folder() as folder:
        os.environ["CLAUDE_CONFIG_DIR"] = str(folder / "claude")
        project = folder / "project"
        project_slug = re.sub(r"[^A-Za-z0-9]", "-", str(project))  # as Claude Code names it: /tmp/shop is -tmp-shop
        memory = folder / "claude/projects" / project_slug / "memory"
        project.mkdir()
        memory.mkdir(parents=True)

        writer = Writer()
        fill_memory(project, memory, writer)
        time_idle_hooks(project)
        time_committing_hooks(project, memory, writer)
