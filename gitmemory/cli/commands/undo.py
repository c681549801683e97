"""`gitmemory undo`."""

from __future__ import annotations

import click

from gitmemory.cli.listings import block_lines, listed, related_lines
from gitmemory.cli.shared import TextCommand, formats, memory, show
from gitmemory.core.text.words import named


@click.command(cls=TextCommand)
@click.argument("name", metavar="RUN|COMMIT")
@click.argument("reason", required=False, default="")
@click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")
@formats()
def undo(name: str, reason: str, dry_run: bool) -> int:
    """Take back what a run taught, in one commit.

    What it removed or revised comes back. Directives, ledger rows, code and later work stay. The next run is told why.
    """
    done = memory().undo(name, reason, dry_run=dry_run)
    lines = [
        *listed({"Taken back": done.taken, "Brought back": done.restored, "Moved back": done.moved}, is_whole=True),
        *block_lines("Other text put back", done.blocks, is_whole=True),
        *([f"Files: {', '.join(done.files)}"] if done.files else []),
        *related_lines("Left as it is, for you to look at:", done.left),
        *listed({"Its ledger rows stay; `gitmemory ledger reverse ID` cancels one": done.booked}, is_whole=True),
        *([f"Its other changes stay: {named(done.untouched)}."] if done.untouched else []),
        *related_lines("These came later, and may rest on it:", done.related),
    ]
    if done.commit:
        lines.append(f"Committed as {done.commit[:8]}. `gitmemory undo {done.commit[:8]}` takes that back.")
    elif done.files:
        lines.append("This was a dry run, and nothing was changed.")
    else:
        lines.append("Nothing was taken back." if lines else "There is nothing to take back.")
    return show(done, lambda: "\n".join(lines))
