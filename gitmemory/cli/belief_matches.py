"""List the beliefs that fit some words, when a command needs exactly one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from gitmemory.cli.exits import EXIT_ERROR
from gitmemory.cli.listings import format_places, format_row, format_under_headings
from gitmemory.cli.shared import print_result
from gitmemory.cli.terminal import fit_lines, join, paint
from gitmemory.cli.word_diff import format_change
from gitmemory.core.beliefs.finder import Match

_MAX_MATCHES = 20


def print_matches(words: str, matches: Sequence[Match], in_full: bool) -> int:
    """Print the beliefs that fit the words, so that the user can pick one. Return the exit code."""
    return print_result({"matches": matches}, lambda: _format_matches(words, matches, in_full), EXIT_ERROR)


def _format_matches(words: str, matches: Sequence[Match], in_full: bool) -> str:
    shown = matches if in_full else matches[:_MAX_MATCHES]

    def format_match(match: Match, label: str) -> str:
        start = join(["    ", paint(match.id, "yellow"), " " if match.live else " (removed) "])
        return format_row(start, partial(format_change, None, match.text, label), in_full)

    lines = [f'"{words}" fits {len(matches)} beliefs. Give more words, or one of these ids:']
    lines += format_under_headings(shown, format_places(matches), format_match)
    if omitted_count := len(matches) - len(shown):
        lines.append(f"… and {omitted_count} more; --all lists them")
    return fit_lines(lines)
