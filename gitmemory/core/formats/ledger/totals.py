"""Writing sums the way that a ledger already writes them."""

from __future__ import annotations

import re
from decimal import Decimal

from gitmemory.core.formats.ledger.model import balances
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import Splice, spliced
from gitmemory.core.text.numbers import amounts


def written_like(sample: str, value: Decimal, currency: str, mark: str, is_signed: bool, is_named: bool = True) -> str:
    """A sum with the file's decimal mark, and with its currency where and how `sample` has it."""
    digits = f"{value.copy_abs():f}"
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        digits += "0"  # three decimals could be read as thousands
    digits = digits.replace(".", mark or ".")
    sign = "-" if value < 0 else "+" if is_signed else ""
    symbol = re.search(rf"[A-Z]{{0,2}}\$|[{amounts.CURRENCY_SIGNS}元円]", sample)
    if not is_named:
        return sign + digits
    if not symbol or amounts.currency_named(symbol[0]) != currency:
        return f"{sign}{digits} {currency}"
    if re.search(r"\d", sample[: symbol.start()]):
        return f"{sign}{digits}{' ' * sample[: symbol.start()].endswith(' ')}{symbol[0]}"
    return f"{sign}{symbol[0]}{digits}"


def with_totals_restated(document: Document, which: set[str]) -> Document:
    """Bring up to date the lines, known by their text, that state the balance."""
    if not which:
        return document
    book = read_book(document)
    sums, splices = balances(book.transactions), []
    for total in book.totals:
        line = document.lines[total.entry.line - 1]
        stated = next((each for each in amounts.amounts_in(line) if each in line), None)
        if stated and total.entry.text in which and total.currency in sums:
            now = written_like(stated, sums[total.currency], total.currency, book.decimal_mark, stated.startswith("+"))
            splices.append(Splice(total.entry.line, 1, [line.replace(stated, now, 1)]))
    return spliced(document, *splices)


def true_totals(document: Document) -> set[str]:
    book = read_book(document)
    sums = balances(book.transactions) if book.totals else {}
    return {total.entry.text for total in book.totals if sums.get(total.currency, 0) == total.value}
