"""The `gitmemory init` command."""

from __future__ import annotations

import click

from gitmemory.agent.clients import CLIENTS
from gitmemory.cli.output import capitalize_first
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.cli.terminal import terminal_width, wrap
from gitmemory.core.base.names import CHARTER_TRAILER
from gitmemory.core.install.advice import join_with_and
from gitmemory.core.install.steps import Advice, ChangedCharter, Created, CreatedCharter, LineToAdd, Repeatable


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False))
@click.option(
    "--agent",
    type=click.Choice(list(CLIENTS)),
    help="Set up this agent program, so that `gitmemory run` starts it without further arguments.",
)
@click.option(
    "--pre-commit", is_flag=True, help="Run the checks through the pre-commit or prek framework, not native hooks."
)
@click.option(
    "--claude",
    is_flag=True,
    help="Add gitmemory's hooks and MCP server to Claude Code's settings. "
    "In a project that has no memory, nothing else is added.",
)
@click.option("--memory", "file", metavar="FILE", help="Use this existing file in DIR as the memory.")
@click.option("--strict", is_flag=True, help="Enforce every rule, even on memory files that another tool created.")
@format_option()
def init(folder: str, agent: str | None, pre_commit: bool, claude: bool, strict: bool, file: str | None) -> int:
    """Set up a new memory, or start checking the commits to an existing one.

    This creates any missing memory files and installs the git hooks. It overwrites nothing, so it is safe to run again.
    In a bare repository, it installs the pre-receive hook.

    Memory files that another tool created are kept as they are. Unless you give --strict, only secrets, conflict
    markers and a broken config block a commit.

    DIR is the folder for the memory, by default the current one. Several agents can share a repository, each with its
    own DIR. A new or empty DIR that is outside any repository becomes a new repository. So does one that the
    surrounding repository ignores, or whose surrounding repository is your home folder.
    """
    steps = open_memory(folder).init(pre_commit=pre_commit, claude=claude, strict=strict, agent=agent, memory=file)
    return print_result({"done": steps}, lambda: _format_steps(steps) or "Already set up.")


def _format_steps(steps: list[str]) -> str:
    """Return a few lines on what was done, followed by a paragraph for each piece of advice."""
    actions = _merge_repeated_steps([step for step in steps if not isinstance(step, Advice)])
    advice = [step for step in steps if isinstance(step, Advice)]
    paragraphs = ["\n".join(map(capitalize_first, actions)), *advice, _suggest_next_step(steps)]
    text = "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
    return "\n".join(map(_fit_to_terminal, text.split("\n")))


def _merge_repeated_steps(steps: list[str]) -> list[str]:
    """Replace the steps of each repeatable kind with one sentence, in the place of the first."""
    sentences = []
    for step in steps:
        if not isinstance(step, Repeatable):
            sentences.append(step)
            continue
        items = [other.item for other in steps if isinstance(other, Repeatable) and other.for_one == step.for_one]
        if len(items) == 1:
            sentences.append(step)
        elif step.item == items[0]:
            sentences.append(step.for_several.format(join_with_and(items)))
    return sentences


def _fit_to_terminal(line: str) -> str:
    """Break a long line, unless it is there to be copied: an indented line, or the next command."""
    return line if line.startswith((" ", "Next: git ")) else wrap(line, terminal_width())


def _suggest_next_step(steps: list[str]) -> str:
    created_files = [step for step in steps if isinstance(step, Created)]
    if charters := [step.item for step in created_files if isinstance(step, CreatedCharter)]:
        charter = f"{charters[0]} (the agent's instructions)"
        return f"Next: fill in the goals and limits in {charter}, then commit these files."
    if any(isinstance(step, ChangedCharter) for step in steps):
        return f'Next: git add --all && git commit -m "Set up the agent" -m "{CHARTER_TRAILER}: a new client"'
    if any(isinstance(step, LineToAdd) for step in steps):
        return f'Next: git add --all && git commit -m "Adopt gitmemory" -m "{CHARTER_TRAILER}: name the new files"'
    if created_files:
        return "Next: commit what was created."
    return ""
