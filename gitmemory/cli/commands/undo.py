"""The `gitmemory undo` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from gitmemory.cli.consequences import format_consequences
from gitmemory.cli.listings import format_belief_groups, format_blocks, format_related
from gitmemory.cli.shared import FreeTextCommand, format_option, open_memory, print_result
from gitmemory.cli.terminal import fit_lines
from gitmemory.core.text.words import format_paths, one_line

if TYPE_CHECKING:
    from gitmemory.agent.memory.undo import Undo


@click.command(cls=FreeTextCommand)
@click.argument("name", metavar="RUN|COMMIT")
@click.argument("reason", required=False, default="")
@click.option("--dry-run", is_flag=True, help="Show what would be undone, without changing anything.")
@format_option()
def undo(name: str, reason: str, dry_run: bool) -> int:
    """Undo what a run or a commit did to the memory.

    This makes one new commit, which removes the entries that were added and restores those that were removed or
    revised. Unlike `git revert`, it keeps the owner's instructions, ledger rows and code. Later changes are kept too.
    The agent is told the REASON in its next run. Take a RUN from `gitmemory runs`.
    """
    result = open_memory().undo(name, reason, dry_run=dry_run)

    lines = _describe_undone_changes(result) + _describe_kept_changes(result)
    if result.commit:
        short_id = result.commit[:8]
        lines.append(f"Committed as {short_id}. `gitmemory undo {short_id}` takes that back.")
    elif result.files:
        lines.append("This was a dry run, and nothing was changed.")
    elif lines:
        lines.append("Nothing was taken back.")
    else:
        lines.append("There is nothing to take back.")
    return print_result(result, lambda: fit_lines(lines))


def _describe_undone_changes(result: Undo) -> list[str]:
    groups = {"Taken back": result.taken, "Brought back": result.restored, "Moved back": result.moved}
    lines = format_belief_groups(groups, in_full=True)
    lines += format_blocks("Other text put back", result.blocks, in_full=True)
    if result.files:
        lines.append(f"Files: {', '.join(result.files)}")
    if result.to_check:
        lines.append("Only the memory changes, so these may not be true outside it. The next run is told to check:")
        lines += [f"  {value.id} {one_line(value.text)}" for value in result.to_check]
    return lines


def _describe_kept_changes(result: Undo) -> list[str]:
    lines = format_related("Left as it is, for you to look at:", result.left)
    ledger_title = "Its ledger rows stay; after a refund, `gitmemory ledger reverse ID` cancels one"
    lines += format_belief_groups({ledger_title: result.booked}, in_full=True)
    if result.untouched:
        lines.append(f"Its other changes stay: {format_paths(result.untouched)}.")
    path = result.taken[0].path if result.taken else ""
    if consequences := format_consequences(result.related, result.unfollowed, path):
        lines += [*consequences, ""]
    return lines
