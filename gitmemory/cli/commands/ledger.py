"""The `gitmemory ledger` command."""

from __future__ import annotations

import click

from gitmemory.agent.ledger.balance import Ledger, describe_balance
from gitmemory.cli.because import CitingCommand, because_option, print_added
from gitmemory.cli.exits import EXIT_FINDINGS, EXIT_OK
from gitmemory.cli.output import print_written
from gitmemory.cli.shared import format_option, has_subcommand, open_memory, print_result
from gitmemory.core.formats.unread import summarize_rows
from gitmemory.core.text.words import shorten

_MAX_LISTED_ROWS = 5  # for the unreadable rows, and again for the ignored ones
_MAX_UNREAD_ROW_CHARS = 200
_MAX_IGNORED_ROW_CHARS = 70


@click.group(invoke_without_command=True)
@format_option()
def ledger() -> int:
    """Show or record the agent's income and spending.

    The ledger is a Markdown table to which rows are only ever added. Without a subcommand, this prints the totals by
    month and the balance. The exit code is 1 if a row could not be read.
    """
    if has_subcommand():
        return EXIT_OK

    result = open_memory().ledger()
    lines = _format_totals(result) + _format_uncounted_rows(result)
    return print_result(result, lambda: "\n".join(lines), EXIT_FINDINGS if result.unread else EXIT_OK)


@ledger.command("add", cls=CitingCommand)
@click.argument("amount")
@click.argument("description")
@click.option(
    "--source",
    default="",
    help="The order, invoice or statement that shows the transaction, with its id. "
    "By default, a row with no source is refused.",
)
@because_option
@format_option()
def ledger_add(amount: str, description: str, source: str, because: tuple[str, ...]) -> int:
    """Record a transaction.

    AMOUNT has a sign and a currency, such as "-3.50 USD" for a payment or "+7.00 USD" for income.
    """
    return print_added(open_memory().ledger_add(amount, description, source, because=because))


@ledger.command("reverse")
@click.argument("row", metavar="LINE|ID")
@click.argument("reason", default="", required=False)
@format_option()
def ledger_reverse(row: str, reason: str) -> int:
    """Cancel a transaction by adding its opposite.

    Name the row by its line number, by its transaction's id, or by the id that `gitmemory blame` shows.
    """
    return print_written(open_memory().ledger_reverse(row, reason))


def _format_totals(result: Ledger) -> list[str]:
    lines = []
    for month, totals in result.months.items():
        amounts = ", ".join(f"{amount:+f} {currency}" for currency, amount in totals.items())
        lines.append(f"{month}  {amounts}")

    balance = ", ".join(f"{amount:f} {currency}" for currency, amount in result.balances.items())
    lines.append(describe_balance(result, balance or "0"))
    return lines


def _format_uncounted_rows(result: Ledger) -> list[str]:
    """Return lines about the rows that could not be read, and about those that are not transactions, such as totals."""
    lines = []

    unread_rows, unread_summaries = summarize_rows(result.unread, _MAX_LISTED_ROWS)
    for row in unread_rows:
        lines.append(f"Not counted, line {row.line}: {row.problem}")
        lines.append(f"    {shorten(row.text, _MAX_UNREAD_ROW_CHARS)}")
    lines += [f"Not counted, {summary}" for summary in unread_summaries]

    ignored_rows, ignored_summaries = summarize_rows(result.ignored, _MAX_LISTED_ROWS)
    for row in ignored_rows:
        lines.append(f"Left aside, line {row.line}: {row.problem}: {shorten(row.text, _MAX_IGNORED_ROW_CHARS)}")
    lines += [f"Left aside, {summary}" for summary in ignored_summaries]

    if unread_summaries or ignored_summaries:
        lines.append("`gitmemory ledger --format json` lists every line.")
    return lines
