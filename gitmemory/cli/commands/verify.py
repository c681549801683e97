"""The `gitmemory verify` command."""

from __future__ import annotations

from collections import defaultdict

import click

from gitmemory.agent.memory.lookup.consequences import summarize_advice
from gitmemory.agent.memory.verify.doubts import (
    RESTS_ON_RETRACTED,
    Doubt,
    describe_read_errors,
    group_by_false_belief,
    without_repeated_doubts,
)
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.shared import format_option, open_memory, print_result
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.words import shorten

_MAX_LISTED_ENTRIES = 10
_MAX_ENTRY_CHARS = 200
_WHAT_TO_DO = (
    'Check each entry. If it is still true, run `gitmemory reconfirm ID "how you checked"`. If it was false, run '
    '`gitmemory retract ID "why"`. If it is out of date or a duplicate, run `gitmemory forget ID`, or '
    "`gitmemory add TEXT --replaces ID`."
)


@click.command()
@click.option(
    "--all", "everything", is_flag=True, help=f"List every doubtful entry, not only the first {_MAX_LISTED_ENTRIES}."
)
@format_option()
def verify(everything: bool) -> int:
    """Find the entries that may no longer be true.

    This also runs the check commands in the config. What rests on a retracted belief comes first, under that belief.
    The other entries follow, each with the reason, and those that are merely old come last. The exit code is 1 if a
    check fails or an entry is in doubt.
    """
    result = open_memory().verify()
    have_checks_passed = all(check.passed for check in result.checks)

    lines = []
    for check in result.checks:
        outcome = "passed" if check.passed else f"FAILED ({check.failure})"
        lines.append(f"check {check.name}: {outcome}")
    lines += _format_consequences(result.doubts)
    if other_doubts := [doubt for doubt in result.doubts if doubt.reason != RESTS_ON_RETRACTED]:
        lines += [*_format_doubts(other_doubts, everything), _WHAT_TO_DO]
    if result.read_errors:
        lines.append(describe_read_errors(result.read_errors))
    lines += result.warnings
    if have_checks_passed and not result.doubts:
        is_incomplete = result.read_errors or result.warnings
        lines.append("No other belief is in doubt." if is_incomplete else "No belief is in doubt.")

    exit_code = EXIT_OK if have_checks_passed and not result.doubts else EXIT_FINDINGS
    return print_result(result, lambda: "\n".join(lines), exit_code)


def _format_consequences(doubts: list[Doubt]) -> list[str]:
    """Return every entry that rests on a retracted belief, under that belief, and then what to do about them."""
    lines = []
    for group in group_by_false_belief(doubts):
        lines.append(f"{RESTS_ON_RETRACTED}: each entry below {group[0].message.removeprefix('it ')}")
        for doubt in group:
            text = shorten(without_causes(doubt.text), _MAX_ENTRY_CHARS)
            lines.append(f"    {doubt.path}:{doubt.line}: {doubt.id} {text}")
    return lines + summarize_advice([doubt for doubt in doubts if doubt.reason == RESTS_ON_RETRACTED])


def _format_doubts(doubts: list[Doubt], everything: bool) -> list[str]:
    """Return, for each entry, a line for each reason to doubt it and then the entry itself."""
    doubts_by_location: dict[tuple[str, int], list[Doubt]] = defaultdict(list)
    for doubt in without_repeated_doubts(doubts):
        doubts_by_location[doubt.path, doubt.line].append(doubt)

    groups = list(doubts_by_location.values())
    shown_groups = groups if everything else groups[:_MAX_LISTED_ENTRIES]

    lines = []
    for group in shown_groups:
        lines += [f"{doubt.path}:{doubt.line}: {doubt.reason}: {doubt.message}" for doubt in group]
        first = group[0]
        if first.id:
            lines.append(f"    {first.id} {shorten(first.text, _MAX_ENTRY_CHARS)}")
    if omitted_count := len(groups) - len(shown_groups):
        lines.append(f"And {omitted_count:,} more, which --all lists.")
    return lines
