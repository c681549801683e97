"""Writing ledgers for tests."""

from decimal import Decimal

from support import LEDGER_HEAD


def table(columns, *rows):
    return "".join(f"| {row} |\n" for row in (columns, " | ".join("---" for _ in columns.split("|")), *rows))


def sales(*amounts):
    return LEDGER_HEAD + "".join(f"| 2026-01-01 | {amount} | Sale | till |\n" for amount in amounts)


def as_sums(text):
    return {currency: Decimal(value) for value, currency in (each.split() for each in text.split(", ") if each)}
