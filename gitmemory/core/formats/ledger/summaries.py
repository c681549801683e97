"""Recognise the lines of a ledger that mention money but are not transactions: totals, plans, summaries and notes."""

from __future__ import annotations

import re

from gitmemory.core.formats.ledger.columns import find_unpaid_word, is_summary_title, section_direction
from gitmemory.core.formats.ledger.model import OPENING_BALANCE, Total, UncountedLine
from gitmemory.core.formats.ledger.tables import is_in_summary_table
from gitmemory.core.formats.ledger.text_lines import SIGN
from gitmemory.core.markdown.blocks import split_cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.amounts import UnreadableAmount
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import content_words, split_into_words

# Matches the start of "Total: $90", "**Closing balance** $90" or "Monthly net $90".
_TOTAL_LABEL = regex(
    r"[\W_]*(?:(?:grand|sub|running|current|closing|ending|final|net|new|month\w*)[ -]?)?"
    r"(?:totals?|balance|net|sum|solde|saldo|summe|合计|合計|总计|總計|余额|餘額)(?![a-z])",
    re.IGNORECASE,
)
_BALANCE_WORD = regex(r"(?i)\b(?:balance|bal|solde|saldo)\b|余额")
_END_OF_LABEL = regex(r"[\d:：(]")
# The words that can follow "Total" in the label of a real total, as in "Total costs so far".
_TOTAL_QUALIFIERS = content_words(
    """income revenue sales earned earnings received cost costs expenses spent spend profit loss gain pnl p l amount
    balance cash now far today day week month year date end forward usd eur january february march april may june july
    august september october november december"""
)


def is_total(entry: Entry) -> bool:
    """Return whether an entry states a total or a balance.

    A table row with a date is never a total. Neither is a dated line such as "2026-03-02 Balance transfer fee -$3".
    """
    if OPENING_BALANCE.search(entry.text):
        return False

    if entry.shape == "row":
        row_cells = split_cells(entry.text)
        has_total_label = any(_TOTAL_LABEL.match(cell) for cell in row_cells)
        return has_total_label and not any(dates.find_leading_date(cell) for cell in row_cells)

    text = dates.strip_leading_date(entry.text)
    if not _TOTAL_LABEL.match(text):
        return False
    is_dated_transaction = dates.find_leading_date(entry.text) and _may_be_a_transaction(label=text, text=text)
    return not is_dated_transaction


def read_total(entry: Entry, decimal_mark: str) -> Total | None:
    """Return the balance or plain total that an entry states.

    Return None for a total that covers only a part of the ledger, such as one month or one kind of cost, since
    gitmemory cannot check it.
    """
    label = _TOTAL_LABEL.match(entry.text)
    amount_texts = amounts.find_amounts(entry.text)
    if not label or not amount_texts or dates.find_dates(entry.text):
        return None

    is_balance = bool(_BALANCE_WORD.search(label[0]))
    is_plain_total = split_into_words(entry.text) == ["total", *split_into_words(amount_texts[0])]
    if not is_balance and not is_plain_total:
        return None

    try:
        amount = amounts.read_amount(amount_texts[0], decimal_mark)
    except UnreadableAmount:
        return None
    return Total(entry, amount.value, amount.currency, is_balance)


def explain_uncounted_line(entry: Entry) -> UncountedLine | None:
    """Return why the money in an entry that is not a transaction is not counted, or None if it mentions no money."""
    text = dates.strip_leading_date(entry.text)
    amount_texts = amounts.find_amounts(text)
    if not amount_texts:
        return None

    if is_total(entry):
        parts = split_cells(text) if entry.shape == "row" else (text,)
        label = next((part for part in parts if _TOTAL_LABEL.match(part)), "")
        if _may_be_a_transaction(label, text):
            return UncountedLine(entry, "it starts like a total, but may be a transaction", may_be_transaction=True)
        return UncountedLine(entry, "it is a total")

    title = " ".join(entry.section[-1:] + entry.columns[:1])
    if find_unpaid_word(title) or is_summary_title(title) or (entry.columns and is_in_summary_table(entry)):
        return UncountedLine(entry, "it is a plan or a summary")

    if _looks_like_undated_transaction(entry, text, amount_texts):
        return UncountedLine(entry, "it has an amount, but no date of its own", may_be_transaction=True)
    return UncountedLine(entry, "it only mentions money")


def _looks_like_undated_transaction(entry: Entry, text: str, amount_texts: list[str]) -> bool:
    """Return whether an amount is under a heading such as "Costs", or has a sign and is in a list or its own cell."""
    if all(_is_zero(amount_text) for amount_text in amount_texts):
        return False
    if section_direction(entry.section):
        return True
    if not any(SIGN.search(amount_text) for amount_text in amount_texts):
        return False
    if entry.columns:
        return any(cell in amount_texts for cell in split_cells(text))
    return entry.shape != "paragraph"


def _may_be_a_transaction(label: str, text: str) -> bool:
    """Return whether a line only starts like a total, as "Balance transfer fee -$3" does."""
    amount_texts = amounts.find_amounts(text)
    if not amount_texts or not SIGN.search(amount_texts[0]) or _is_zero(amount_texts[0]):
        return False

    after_total_word = _TOTAL_LABEL.sub("", label, count=1)
    rest_of_label = _END_OF_LABEL.split(after_total_word)[0]
    return not _TOTAL_QUALIFIERS.issuperset(content_words(rest_of_label))


def _is_zero(amount_text: str) -> bool:
    return not re.search(r"[1-9]", amount_text)
