"""`gitmemory init`."""

from __future__ import annotations

import click

from gitmemory.agent.clients import CLIENTS
from gitmemory.cli.shared import formats, memory, show
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.install.steps import Advice, ChangedCharter, Created, StartedCharter


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False))
@click.option("--agent", type=click.Choice(list(CLIENTS)), help="Set up this client, so that a bare `run` starts it.")
@click.option("--pre-commit", is_flag=True, help="Have pre-commit or prek judge each commit.")
@click.option(
    "--claude",
    is_flag=True,
    help="Add the hooks and the MCP server to Claude Code's settings. In a project with no memory, add only those.",
)
@click.option("--memory", "file", metavar="FILE", help="Adopt this file in DIR as the memory.")
@click.option("--strict", is_flag=True, help="Hold another tool's layout to every rule from the start.")
@formats()
def init(folder: str, agent: str | None, pre_commit: bool, claude: bool, strict: bool, file: str | None) -> int:
    """Set up a new agent's memory, or adopt the one that is here.

    It creates the missing files and installs the hooks. It overwrites nothing, and may be run again at any time.
    A DIR that holds a memory becomes its root, so several agents can share a repository.
    So does a new or empty DIR inside a repository, unless that ignores DIR or is the home folder.
    Any other new or empty DIR becomes a repository of its own.
    Another tool's layout is adopted as it is, and then only secrets and conflict markers refuse a commit.
    In a bare repository it installs the pre-receive hook.
    """
    done = memory(folder).init(pre_commit=pre_commit, claude=claude, strict=strict, agent=agent, memory=file)
    return show({"done": done}, lambda: _told(done) or "Already set up.")


def _told(done: list[str]) -> str:
    created = [step for step in done if isinstance(step, Created)]
    steps = [step for step in done if not isinstance(step, Advice)]
    advice: list[str] = [step for step in done if isinstance(step, Advice)]
    if any(isinstance(step, StartedCharter) for step in created):
        advice.append("Next: fill in the charter's goals and limits, then commit these files.")
    elif any(isinstance(step, ChangedCharter) for step in done):
        advice.append(f'Next: git add --all && git commit -m "Set up the agent" -m "{CHARTER_TRAILER}: a new client"')
    elif created:
        advice.append("Next: commit what was created.")
    paragraphs = ["\n".join(step[0].upper() + step[1:] for step in steps), *advice]
    return "\n\n".join(filter(None, paragraphs))
