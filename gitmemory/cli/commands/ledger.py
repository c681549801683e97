"""`gitmemory ledger`."""

from __future__ import annotations

import click

from gitmemory.agent.ledger.balance import balance_in_words
from gitmemory.cli.exits import FINDINGS, FINE
from gitmemory.cli.shared import TextCommand, formats, is_group_alone, memory, show
from gitmemory.cli.telling import wrote
from gitmemory.core.formats.unread import summed_up
from gitmemory.core.text.words import shorten

_MOST_LISTED = 5  # lines of each sort


@click.group(invoke_without_command=True)
@formats()
def ledger() -> int:
    """Show the balances and totals by month, or book a row."""
    if not is_group_alone():
        return FINE
    result = memory().ledger()
    lines = [
        f"{month}  {', '.join(f'{value:+f} {currency}' for currency, value in sums.items())}"
        for month, sums in result.months.items()
    ]
    balance = ", ".join(f"{value:f} {currency}" for currency, value in result.balances.items()) or "0"
    lines.append(balance_in_words(result, balance))
    unread, more_unread = summed_up(result.unread, _MOST_LISTED)
    lines += [f"Not counted, line {row.line}: {row.problem}\n    {shorten(row.text, 200)}" for row in unread]
    lines += [f"Not counted, {each}" for each in more_unread]
    ignored, more_ignored = summed_up(result.ignored, _MOST_LISTED)
    lines += [f"Left aside, line {row.line}: {row.problem}: {shorten(row.text, 70)}" for row in ignored]
    lines += [f"Left aside, {each}" for each in more_ignored]
    lines += ["`gitmemory ledger --format json` lists every line."] if more_unread or more_ignored else []
    return show(result, lambda: "\n".join(lines), FINDINGS if result.unread else FINE)


@ledger.command("add", cls=TextCommand)
@click.argument("amount")
@click.argument("description")
@click.option("--source", default="", help="The order, invoice or statement, with its id.")
@formats()
def ledger_add(amount: str, description: str, source: str) -> int:
    """Book a transaction, such as "-3.50 USD"."""
    return wrote(memory().ledger_add(amount, description, source))


@ledger.command("reverse")
@click.argument("row", metavar="LINE|ID")
@click.argument("reason", default="", required=False)
@formats()
def ledger_reverse(row: str, reason: str) -> int:
    """Cancel a row with an opposite one."""
    return wrote(memory().ledger_reverse(row, reason))
