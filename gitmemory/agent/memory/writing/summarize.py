"""Ask the summarizer command in the owner's config to shorten some entries, and reject an untrustworthy answer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gitmemory.agent import clients
from gitmemory.agent.clients.client import ClientResult
from gitmemory.agent.shell import run_command
from gitmemory.core.base.config import Command
from gitmemory.core.markdown.splice import escape_entry_text
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.text import dates
from gitmemory.core.text.caveats import find_lost_caveat, is_negated
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten, word_prefix

# At least this share of the words on each line of a summary must come from the original entries.
_MIN_KNOWN_WORD_SHARE = 0.75
_MAX_QUOTED_LINE_CHARS = 80
_MAX_ERROR_CHARS = 200

# "12", "1,200.50" or "7%"
_NUMBER = regex(r"\d+(?:[.,]\d+)*%?")
# The comma in "1,200"
_THOUSANDS_SEPARATOR = regex(r",(?=\d{3})")
_LEADING_BULLET = regex(r"^\s*[-*+] ")


class UnfaithfulSummary(Exception):
    """The summary cannot be trusted. The message completes the sentence "The summary was refused, because ..."."""


def summarize(command: Command, folder: Path, instruction: str, texts: Sequence[str]) -> list[str]:
    """Return the lines of a summary of `texts`, without bullets or leading dates.

    Raise if the summarizer fails, or if its answer invents something or drops a caveat.
    """
    bullet_list = "".join(f"- {text}\n" for text in texts)
    answer = _ask_summarizer(command, folder, f"{instruction} Add no number.\n\n{bullet_list}")

    lines = [_strip_bullet_and_date(line) for line in answer.splitlines()]
    lines = [line for line in lines if line]
    if not lines:
        raise UnfaithfulSummary("it is empty")

    summary = "\n".join(lines)
    invented = _find_numbers_and_dates(summary) - _find_numbers_and_dates("\n".join(texts))
    if invented:
        raise UnfaithfulSummary(f"it invents {min(invented)}")

    _require_real_summary(lines, texts)
    for text in texts:
        caveat = find_lost_caveat(text, summary)
        if caveat:
            raise UnfaithfulSummary(f"it drops {caveat}")
    return lines


def _ask_summarizer(command: Command, folder: Path, prompt: str) -> str:
    """Run the summarizer and return its answer. It is usually an agent client, whose output needs unwrapping."""
    stdin = clients.escape_prompt(prompt, clients.find_possible_clients(command.command, folder))
    output, failure = run_command(command, folder, stdin)

    parsed = clients.read_result(output)
    result = parsed[0] if parsed else ClientResult(output)
    if result.error or failure:
        raise UnfaithfulSummary(f"the summarizer failed ({shorten(result.error, _MAX_ERROR_CHARS) or failure})")
    return clients.unescape_answer(result.answer)


def _strip_bullet_and_date(line: str) -> str:
    return dates.strip_leading_date(escape_entry_text(_LEADING_BULLET.sub("", line)))


def _require_real_summary(lines: Sequence[str], texts: Sequence[str]) -> None:
    """Raise unless the lines are a shorter version of the texts.

    A real summary reuses the words of the texts. An error message, a refusal or a preamble does not.
    """
    stems_per_text = [_word_stems(text) for text in texts]
    known_stems = frozenset[str]().union(*stems_per_text)
    for line in lines:
        stems = _word_stems(line)
        if not stems or len(stems & known_stems) < _MIN_KNOWN_WORD_SHARE * len(stems):
            raise UnfaithfulSummary(f'"{shorten(line, _MAX_QUOTED_LINE_CHARS)}" is not what the entries say')

    summary = " ".join(lines)
    if is_negated(summary) and not any(is_negated(text) for text in texts):
        raise UnfaithfulSummary("it denies something that the entries do not")

    summary_stems = _word_stems(summary)
    covered_texts = [stems for stems in stems_per_text if stems & summary_stems]
    if len(covered_texts) <= len(texts) / 2:
        raise UnfaithfulSummary("it leaves out half of the entries")
    if len(summary) >= len(" ".join(texts)):
        raise UnfaithfulSummary("it is no shorter than the entries")


def _word_stems(text: str) -> frozenset[str]:
    return frozenset(word_prefix(word) for word in analyze(text).words)


def _find_numbers_and_dates(text: str) -> set[str]:
    """Return the numbers and dates in the text. A date stays whole, so that "2026-03-12" does not justify a "12"."""
    date_mentions = dates.find_dates(text)
    text_without_dates = dates.blank_dates(text, date_mentions)
    numbers = {_THOUSANDS_SEPARATOR.sub("", number) for number in _NUMBER.findall(text_without_dates)}
    return numbers | {str(mention.value or mention.text) for mention in date_mentions}
