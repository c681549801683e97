"""Format what `gitmemory status` prints: a table of facts about each agent, and then what it needs from its owner."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gitmemory.agent.status.facts import INIT_HINT, is_limit_binding, list_facts
from gitmemory.agent.status.summary import Status
from gitmemory.cli.output import format_need
from gitmemory.cli.terminal import Style, join, pad, paint, terminal_width, wrap
from gitmemory.core.base import clock
from gitmemory.core.text.durations import format_time_ago
from gitmemory.core.text.words import format_count, format_paths

_LABEL_WIDTH = len("Last change  ")
_NEED_INDENT = 6  # of the rows into which a need's long line is broken
_STYLE_BY_LEVEL: dict[str, Style] = {"": "", "warning": "yellow", "error": "red"}

# The program's name at the start of a suggested command, as in "gitmemory resume" or "run `git push`".
_PROGRAM_NAME = re.compile(r"(^|`)(gitmemory|git)(?= )(?! -C )")


def format_overviews(agents: Sequence[Status]) -> list[str]:
    """Return the lines for one agent or, for several, a titled part for each, starting with those that have needs."""
    if len(agents) == 1:
        return _format_only_agent(agents[0])

    lines: list[str] = []
    for agent in sorted(agents, key=lambda agent: not agent.needs):
        title = join([paint(agent.path, "bold"), _format_verdict(agent)], ": ")
        lines += [title, *_format_table(agent, margin="  "), *_format_needs(agent), ""]
    count = sum(1 for agent in agents if agent.needs)
    return [*lines, f"{count or 'None'} of {format_count(len(agents), 'agent')} {_conjugate_need(count)} you."]


def _format_only_agent(agent: Status) -> list[str]:
    lines = _format_table(agent, margin="")
    if lines:
        lines.append("")
    lines += [_format_verdict(agent), *_format_needs(agent)]

    if not agent.is_set_up and not agent.no_memory:  # if no memory was found, that message suggests `init` already
        hint = _add_folder_to_commands(INIT_HINT, agent.path)
        lines += ["", wrap(paint(f"Hint: {hint}", "dim"), terminal_width())]
    return lines


def _format_table(agent: Status, margin: str) -> list[str]:
    lines = []
    previous_label = ""
    for label, text, level in list_facts(agent, partial(format_time_ago, now=clock.now())):
        if text == agent.no_memory:
            text = _add_folder_to_commands(text, agent.path)
        shown_label = paint("" if label == previous_label else label, "dim")
        row = join([margin, pad(shown_label, _LABEL_WIDTH), paint(text, _STYLE_BY_LEVEL[level])])
        lines.append(wrap(row, terminal_width(), indent=len(margin) + _LABEL_WIDTH))
        previous_label = label
    return lines


def _format_verdict(agent: Status) -> str:
    if count := len(agent.needs):
        return paint(f"{format_count(count, 'thing')} {_conjugate_need(count)} you.", "yellow")
    if agent.no_memory:
        return "No memory was read."
    if paths := [file.path for file in agent.files if file.share_of_limit > 1 and is_limit_binding(file, agent)]:
        return paint(f"Nothing needs you, apart from the size of {format_paths(paths)}.", "yellow")
    return paint("Nothing needs you.", "green")


def _format_needs(agent: Status) -> list[str]:
    lines = []
    for need in agent.needs:
        action = _add_folder_to_commands(need.action, agent.path)
        for line in format_need(replace(need, action=action)):
            lines.append(wrap(f"  {line}", terminal_width(), indent=_NEED_INDENT))
    return lines


def _add_folder_to_commands(text: str, folder: str) -> str:
    """Add `-C folder` to each git or gitmemory command in the text, so that it works from the current folder."""
    if folder == ".":
        return text
    return _PROGRAM_NAME.sub(lambda match: f"{match[0]} -C {shlex.quote(folder)}", text)


def _conjugate_need(subject_count: int) -> str:
    return "need" if subject_count > 1 else "needs"
