"""Find the ids in a ledger row, which help to decide whether two rows are the same transaction.

Apart from the order or invoice ids that people write, each row that gitmemory adds gets a random *mark* in a comment.
Two equal sales then have different marks, while one sale that a merge brought in twice has the same mark both times.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from gitmemory.core.markdown.document import Document
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

# Group 1 is an id after a keyword, as in "order 1042" or "#77". Group 2 is an id by its form, as "ch_3abc" or
# "inv-0042" are.
_ANY_ID = regex(
    r"(?:\b(?:order|invoice|inv|receipt|txn?|txid|transaction|charge|payout|payment|transfer|ref|id|sale|refund)"
    r"[ :#.-]{1,3}(?:(?:id|no|number)[ :#.]{1,3})?|#|订单号?[ :：]?)([\w-]*\d[\w-]*)"
    r"|(?<![\w/.-])([a-z]{1,8}_[a-z\d_]*\d[a-z\d_]*|0x[0-9a-f]{8,}|[0-9a-f]{24,}|[a-z]{2,4}-\d{3,})(?![\w/]|\.\w)"
)
# Matches text that ends in "customer id: " or "cus_". The id that follows says who paid or what was sold, so it recurs
# in many transactions.
_RECURRING_ID_LABEL = regex(
    r"\b(?:acc(?:oun)?t|customer|client|user|member|wallet|address|product|sku|item|listing|plan|subscription|card)"
    r"[ :#.-]{0,3}(?:(?:id|no|number)[ :#.]{0,3})?$|\b(?:acct?|cus|prod|price|plan|sub|user|sku)[_-]$"
)
# Matches an id that clearly names one transaction, such as "invoice 7", "payment a1b2" or "ch_3abc". "payment 2" may be
# a count, so after such a word the id must have four characters or more.
_TRANSACTION_ID = regex(
    r"(?:\b(?:order|invoice|inv|receipt|txn?|txid|transaction)|订单号?)[ :：#.-]{0,3}"
    r"(?:(?:id|no|number)[ :#.]{1,3})?[\w-]*\d"
    r"|\b(?:charge|payout|payment|transfer|refund)[ :#.-]{1,3}(?:id[ :#.]{1,3})?(?=[\w-]{4})[\w-]*\d"
    r"|\b(?:ch|pi|py|re|in|po|tr|txn|ord)_\w*\d|\b(?:0x)?[0-9a-f]{64}\b"
)
# Matches the "cus_" of "cus_123".
_ID_PREFIX = regex(r"[a-z]+[_-]")

_MAX_LABEL_CHARS = 30
_MARK_PREFIX = "<!-- row "


class Ids(NamedTuple):
    """The ids in one row."""

    first: str = ""  # a reversal refers to the row by this id
    specific: frozenset[str] = frozenset()  # all the ids except those of a customer, an account or a product
    has_transaction_id: bool = False  # one of them clearly belongs to an order, an invoice or a payment

    def is_compatible_with(self, other: Ids) -> bool:
        """Return whether one row has all the ids that the other has, so that no id tells the two rows apart."""
        return self.specific <= other.specific or other.specific <= self.specific


def find_ids(text: str) -> Ids:
    text = text.lower().replace("\\", "")
    # A date such as 2026-03-02 would pass for an id.
    iso_dates = [day for day in dates.find_dates(text) if "-" in day.text and not dates.is_part_of_name(text, day)]
    text = dates.blank_dates(text, iso_dates)

    all_ids = []
    specific_ids = []
    for match in _ANY_ID.finditer(text):
        group = 1 if match[1] else 2
        identifier = match[group]
        start = match.start(group)
        text_before = text[max(0, start - _MAX_LABEL_CHARS) : start]
        all_ids.append(identifier)
        if not _is_recurring_id(identifier, text_before):
            specific_ids.append(identifier)

    if not all_ids:
        return Ids()
    has_transaction_id = bool(specific_ids and _TRANSACTION_ID.search(text))
    return Ids(all_ids[0], frozenset(specific_ids), has_transaction_id)


def _is_recurring_id(identifier: str, text_before: str) -> bool:
    """Return whether an id belongs to a customer, an account or a product, going by its label or its prefix."""
    if _RECURRING_ID_LABEL.search(text_before):
        return True
    prefix = _ID_PREFIX.match(identifier)
    return bool(prefix and _RECURRING_ID_LABEL.search(prefix[0]))


def new_row_mark() -> str:
    """Return a mark for a new row. It is a comment, so it is not rendered and does not count as the row's words."""
    return f"{_MARK_PREFIX}{os.urandom(4).hex()} -->"


def find_row_marks(document: Document) -> dict[int, str]:
    """Return the mark of each row that has one, keyed by its line."""
    return {hidden.line: hidden.text for hidden in document.outline.hidden if hidden.text.startswith(_MARK_PREFIX)}
