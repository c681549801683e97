"""Asking the owner's summarizer for a shorter text, and refusing one that cannot be trusted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from gitmemory.agent import clients
from gitmemory.agent.clients.client import Result
from gitmemory.agent.shell import run_command
from gitmemory.core.base.config import Command
from gitmemory.core.markdown.splice import as_text
from gitmemory.core.matching.reading import read
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import is_negated, lost_caveat
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import root, shorten

_KNOWN = 0.75  # of the words of each line, that the entries must have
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
    _require_theirs(lines, texts)
    for text in texts:
        if lost := lost_caveat(text, summary):
            raise Unfaithful(f"it drops {lost}")
    return lines


def _require_theirs(lines: Sequence[str], texts: Sequence[str]) -> None:
    """A summary is made of its entries' words. An error message, a refusal or a preamble is not."""
    sources = [_roots(text) for text in texts]
    known, summary = frozenset[str]().union(*sources), " ".join(lines)
    for line in lines:
        words = _roots(line)
        if not words or len(words & known) < _KNOWN * len(words):
            raise Unfaithful(f'"{shorten(line, 80)}" is not what the entries say')
    if is_negated(summary) and not any(map(is_negated, texts)):
        raise Unfaithful("it denies something, and the entries do not")
    if 2 * sum(not source.isdisjoint(_roots(summary)) for source in sources) <= len(sources):
        raise Unfaithful("it leaves out half of the entries")
    if len(summary) >= len(" ".join(texts)):
        raise Unfaithful("it is no shorter")


def _roots(text: str) -> frozenset[str]:
    return frozenset(map(root, read(text).words))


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
