"""The lines that hold money and are no transaction: totals, plans, recaps and notes."""

from __future__ import annotations

import re

from gitmemory.core.formats.ledger.columns import not_moved, section_direction, sums_up
from gitmemory.core.formats.ledger.logs import BALANCE_LABEL, SIGN
from gitmemory.core.formats.ledger.model import OPENING, Aside, Total
from gitmemory.core.formats.ledger.tables import is_summary
from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.amounts import UnreadableAmount
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import content_words, tokens

_TOTAL = regex(
    r"[\W_]*(?:(?:grand|sub|running|current|closing|ending|final|net|new|month\w*)[ -]?)?"
    r"(?:totals?|balance|net|sum|solde|saldo|summe|合计|合計|总计|總計|余额|餘額)(?![a-z])",
    re.IGNORECASE,
)
_OF_A_TOTAL = content_words(
    """income revenue sales earned earnings received cost costs expenses spent spend profit loss gain pnl p l amount
    balance cash now far today day week month year date end forward usd eur january february march april may june july
    august september october november december"""
)


def is_total(entry: Entry) -> bool:
    """A row with a date of its own is none. Nor is a dated line with a signed sum, unless it only labels a total."""
    if OPENING.search(entry.text):
        return False
    if entry.shape == "row":
        row = cells(entry.text)
        return any(map(_TOTAL.match, row)) and not any(map(dates.leading, row))
    text = dates.without_leading(entry.text)
    return bool(_TOTAL.match(text)) and not (dates.leading(entry.text) and _may_be_a_transaction(text, text))


def totals_in(entry: Entry, mark: str) -> list[Total]:
    """A total that is qualified, as by a month or a kind of cost, is not ours to add up."""
    label, sums = _TOTAL.match(entry.text), amounts.amounts_in(entry.text)
    if not label or not sums or dates.mentions(entry.text):
        return []
    is_balance = bool(BALANCE_LABEL.search(label[0]))
    if not is_balance and tokens(entry.text) != ["total", *tokens(sums[0])]:
        return []
    try:
        return [Total(entry, *amounts.read_amount(sums[0], mark)[:2], is_balance)]
    except UnreadableAmount:
        return []


def asides_in(entry: Entry) -> list[Aside]:
    """For an entry that is no transaction."""
    text = dates.without_leading(entry.text)
    if not (sums := amounts.amounts_in(text)):
        return []
    if is_total(entry):
        labels = [cell for cell in (cells(text) if entry.shape == "row" else [text]) if _TOTAL.match(cell)]
        if _may_be_a_transaction("".join(labels[:1]), text):
            return [Aside(entry, "it opens like a total, and may be a transaction", may_count=True)]
        return [Aside(entry, "it is a total")]
    title = " ".join((*entry.section[-1:], *entry.columns[:1]))
    if not_moved(title) or sums_up(title) or (entry.columns and is_summary(entry)):
        return [Aside(entry, "it is a plan or a summary")]
    is_listed = not {*sums}.isdisjoint(cells(text)) if entry.columns else entry.shape != "paragraph"
    if has_figure(sums) and (section_direction(entry.section) or (is_listed and any(map(SIGN.search, sums)))):
        return [Aside(entry, "it holds money, but has no date of its own", may_count=True)]
    return [Aside(entry, "it only mentions money")]


def has_figure(sums: list[str]) -> bool:
    """Whether any is other than zero."""
    return bool(re.search(r"[1-9]", "".join(sums)))


def _may_be_a_transaction(label: str, text: str) -> bool:
    """As "Balance transfer fee -$3" is, which only opens like a total."""
    sums, before_sum = amounts.amounts_in(text)[:1], re.split(r"[\d:：(]", _TOTAL.sub("", label, 1))[0]
    is_signed = any(map(SIGN.search, sums)) and has_figure(sums)
    return is_signed and not _OF_A_TOTAL.issuperset(content_words(before_sum))
