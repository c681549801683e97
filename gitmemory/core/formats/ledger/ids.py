"""The ids in a row, and how sure they make us that two rows are one transaction.

Each row that we book also gets a mark. Two equal sales have two marks, and one sale that a merge brings twice has one.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from gitmemory.core.markdown.document import Document
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

_TRANSACTION_ID = regex(
    r"(?:\b(?:order|invoice|inv|receipt|txn?|txid|transaction|charge|payout|payment|transfer|ref|id|sale|refund)"
    r"[ :#.-]{1,3}(?:(?:id|no|number)[ :#.]{1,3})?|#|订单号?[ :：]?)([\w-]*\d[\w-]*)"
    r"|(?<![\w/.-])([a-z]{1,8}_[a-z\d_]*\d[a-z\d_]*|0x[0-9a-f]{8,}|[0-9a-f]{24,}|[a-z]{2,4}-\d{3,})(?![\w/]|\.\w)"
)
_PARTY = regex(  # these name who paid or what was sold, and recur in many transactions
    r"\b(?:acc(?:oun)?t|customer|client|user|member|wallet|address|product|sku|item|listing|plan|subscription|card)"
    r"[ :#.-]{0,3}(?:(?:id|no|number)[ :#.]{0,3})?$|\b(?:acct?|cus|prod|price|plan|sub|user|sku)[_-]$"
)
_OF_A_TRANSACTION = regex(  # "payment 2" may be a count, so after such a word an id must be longer
    r"(?:\b(?:order|invoice|inv|receipt|txn?|txid|transaction)|订单号?)[ :：#.-]{0,3}"
    r"(?:(?:id|no|number)[ :#.]{1,3})?[\w-]*\d"
    r"|\b(?:charge|payout|payment|transfer|refund)[ :#.-]{1,3}(?:id[ :#.]{1,3})?(?=[\w-]{4})[\w-]*\d"
    r"|\b(?:ch|pi|py|re|in|po|tr|txn|ord)_\w*\d|\b(?:0x)?[0-9a-f]{64}\b"
)
_MARK_OPENING = "<!-- row "


class Ids(NamedTuple):
    first: str = ""  # by which a reversal names the row
    own: frozenset[str] = frozenset()  # all but those of a customer, an account or a product
    is_of_transaction: bool = False  # one is plainly an order's, an invoice's or a payment's


def ids_in(text: str) -> Ids:
    lowered = text.lower().replace("\\", "")
    days = [found for found in dates.mentions(lowered) if "-" in found.text and not dates.in_name(lowered, found)]
    lowered = dates.blank(lowered, days)
    found = [(match[1] or match[2], match.start(match.lastindex or 0)) for match in _TRANSACTION_ID.finditer(lowered)]
    if not found:
        return Ids()
    own = [name for name, at in found if not _is_party(lowered[max(0, at - 30) : at], name)]
    return Ids(found[0][0], frozenset(own), bool(own and _OF_A_TRANSACTION.search(lowered)))


def _is_party(before: str, name: str) -> bool:
    prefix = re.match(r"[a-z]+[_-]", name)
    return bool(_PARTY.search(before) or (prefix and _PARTY.search(prefix[0])))


def new_mark() -> str:
    """Return a mark. It is a comment, so that no page shows it and no reader takes it for the row's words."""
    return f"{_MARK_OPENING}{os.urandom(4).hex()} -->"


def marks_by_line(document: Document) -> dict[int, str]:
    return {hidden.line: hidden.text for hidden in document.outline.hidden if hidden.text.startswith(_MARK_OPENING)}
