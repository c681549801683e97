"""Write amounts in the format that a ledger already uses, and keep its stated totals up to date."""

from __future__ import annotations

import re
from decimal import Decimal

from gitmemory.core.formats.ledger.model import sum_by_currency
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import Splice, apply_splices
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.patterns import regex

# Matches "1.234", which could be misread as one thousand two hundred and thirty-four.
_LOOKS_LIKE_THOUSANDS = regex(r"[1-9]\d{0,2}\.\d{3}")
# Matches "$", "US$" and "€".
_CURRENCY_SYMBOL = regex(rf"[A-Z]{{0,2}}\$|[{amounts.CURRENCY_SIGNS}元円]")


def format_amount_like(
    sample: str, value: Decimal, currency: str, decimal_mark: str, show_plus: bool, show_currency: bool = True
) -> str:
    """Format an amount in the style of the amount `sample`, and with the file's decimal mark.

    For example, 7.50 EUR is written as "7,50 €" if the sample is "12,00 €". `show_plus` gives a positive amount
    a plus sign. Without `show_currency`, only the number is written.
    """
    digits = f"{value.copy_abs():f}"
    if _LOOKS_LIKE_THOUSANDS.fullmatch(digits):
        digits += "0"
    digits = digits.replace(".", decimal_mark or ".")

    if value < 0:
        sign = "-"
    elif show_plus:
        sign = "+"
    else:
        sign = ""

    if not show_currency:
        return sign + digits

    match = _CURRENCY_SYMBOL.search(sample)
    if not match or amounts.currency_code_for(match[0]) != currency:
        return f"{sign}{digits} {currency}"

    symbol = match[0]
    before_symbol = sample[: match.start()]
    symbol_follows_digits = re.search(r"\d", before_symbol)
    if symbol_follows_digits:
        space = " " if before_symbol.endswith(" ") else ""
        return f"{sign}{digits}{space}{symbol}"
    return f"{sign}{symbol}{digits}"


def update_totals(document: Document, total_texts: set[str]) -> Document:
    """Return the ledger with the current balance written into each total whose text is in `total_texts`."""
    if not total_texts:
        return document

    book = read_book(document)
    sums = sum_by_currency(book.transactions)
    splices = []
    for total in book.totals:
        if total.entry.text not in total_texts or total.currency not in sums:
            continue

        line = document.lines[total.entry.line - 1]
        old_amount = next((amount for amount in amounts.find_amounts(line) if amount in line), None)
        if not old_amount:
            continue

        has_plus = old_amount.startswith("+")
        new_amount = format_amount_like(old_amount, sums[total.currency], total.currency, book.decimal_mark, has_plus)
        splices.append(Splice(total.entry.line, 1, [line.replace(old_amount, new_amount, 1)]))
    return apply_splices(document, *splices)


def find_correct_totals(document: Document) -> set[str]:
    """Return the text of each stated total that equals the ledger's balance."""
    book = read_book(document)
    if not book.totals:
        return set()
    sums = sum_by_currency(book.transactions)
    return {total.entry.text for total in book.totals if sums.get(total.currency, 0) == total.value}
