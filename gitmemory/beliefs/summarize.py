"""Asking the owner's summarizer for a shorter text, and refusing one that cannot be trusted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from gitmemory import clients
from gitmemory.base.config import Command
from gitmemory.clients.client import Result
from gitmemory.git.shell import run_command
from gitmemory.markdown.splice import as_text
from gitmemory.text import dates
from gitmemory.text.patterns import regex
from gitmemory.text.statements.caveats import lost_caveat
from gitmemory.text.words import shorten

_NUMBER = regex(r"\d+(?:[.,]\d+)*%?")


class Unfaithful(Exception):
    """Its message completes the sentence 'the summary was refused, as …'."""


def summarize(command: Command, folder: Path, instruction: str, texts: Sequence[str]) -> list[str]:
    """The summary's lines, without bullets or opening dates."""
    answer = _ask(command, folder, f"{instruction} Add no number.\n\n" + "".join(f"- {text}\n" for text in texts))
    lines = [dates.without_leading(as_text(re.sub(r"^\s*[-*+] ", "", line))) for line in answer.splitlines()]
    lines = list(filter(None, lines))
    if not lines:
        raise Unfaithful("it is empty")
    summary = "\n".join(lines)
    if invented := _numbers(summary) - _numbers("\n".join(texts)):
        raise Unfaithful(f"it invents {min(invented)}")
    for text in texts:
        if lost := lost_caveat(text, summary):
            raise Unfaithful(f"it drops {lost}")
    return lines


def _ask(command: Command, folder: Path, prompt: str) -> str:
    """The summarizer is most often an agent client."""
    output, failure = run_command(
        command, folder, clients.as_prompt(prompt, clients.within_reach(command.command, folder))
    )
    result, _ = clients.read_result(output) or (Result(output), "")
    if result.error or failure:
        raise Unfaithful(f"the summarizer failed ({shorten(result.error, 200) or failure})")
    return clients.unescaped(result.answer)


def _numbers(text: str) -> set[str]:
    """A date counts whole, so that its parts excuse no figure."""
    found = dates.mentions(text)
    numbers = {re.sub(r",(?=\d{3})", "", number) for number in _NUMBER.findall(dates.blank(text, found))}
    return numbers | {str(mention.value or mention.text) for mention in found}
