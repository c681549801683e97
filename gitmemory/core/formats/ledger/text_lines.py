"""Read a line of free text as a transaction, as in "- 2026-03-02 -$4.50 hosting, balance $95.50".

Only the date, the amount and the balance are interpreted, and never the description. `tables.py` reads table rows.
"""

from __future__ import annotations

from decimal import Decimal

from gitmemory.core.formats.ledger.columns import (
    MONEY_IN,
    direction_of,
    find_unpaid_word,
    innermost_subheading,
    is_summary_title,
    section_direction,
)
from gitmemory.core.formats.ledger.ids import find_ids
from gitmemory.core.formats.ledger.model import (
    NO_SIGN_PROBLEM,
    OPENING_BALANCE,
    STRUCK_OUT_PROBLEM,
    Transaction,
    apply_direction,
)
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.amounts import UnreadableAmount
from gitmemory.core.text.numbers.number_words import MAGNITUDES, TIME_UNITS, UNITS
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import split_into_words

SIGN = regex(r"[-+−]")
# Matches the ", balance: " in "-$4.50 hosting, balance: $95.50". It must be set off from the description.
_RUNNING_BALANCE_LABEL = regex(
    r"(?i)(?:[,;.(|—–→]|\s-)\s*\**(?:new |running )?(?:balance|bal|solde|saldo|余额)(?: now)?[*:：= ]*(?=\W{0,4}\d)"
)
# Matches "-4.50 hosting". The groups are the signed number and the word after it, if there is one.
_SIGNED_NUMBER_WITH_CENTS = regex(r"(?<![^\s|])([-+−]\d[\d.,]*[.,]\d\d)(?:\s+([^\W\d]+)|(?=\s*(?:$|[|(;—–])))")
# Matches "4.50", but not "0.00", "4.50%" or "1.4.50".
_UNSIGNED_NUMBER_WITH_CENTS = regex(r"(?<![\w.+−-])(?!0+[.,]00)\d+[.,]\d\d(?![\w.%])")
# Matches the start of "-$4.50 hosting" and of "**+7 USD** sale".
_LEADING_SIGNED_AMOUNT = regex(r"[*_ ]*[-+−]\W{0,3}\d")

_MAX_AMOUNTS_IN_MESSAGE = 3


def read_line(entry: Entry, decimal_mark: str) -> Transaction | None:
    """Return the transaction on a line, or None if the line is only a note.

    If the line looks like a transaction but cannot be read, the result has a `problem` and no value.
    """
    claim, *after_balance_label = _RUNNING_BALANCE_LABEL.split(entry.marks.claim, maxsplit=1)
    claim_without_dates = dates.blank_dates(claim, dates.find_dates(claim))
    is_opening = bool(OPENING_BALANCE.search(entry.text))

    amount_texts = amounts.find_amounts(claim) or _find_amounts_without_currency(claim_without_dates)
    if not amount_texts and is_opening:
        amount_texts = amounts.find_amounts(entry.text)
    signed_texts = [text for text in amount_texts if SIGN.search(text)]

    is_listed = entry.shape in ("item", "row")
    is_dated = dates.find_leading_date(entry.text) or (is_listed and entry.marks.written_date())
    looks_like_transaction = is_dated or (is_listed and signed_texts) or (is_opening and amount_texts)
    if not looks_like_transaction:
        return None

    transaction = Transaction(
        entry,
        value=None,
        currency="",
        source=find_source(entry),
        ids=find_ids(entry.text),
        written_date=entry.marks.written_date(),
    )
    if not amount_texts:
        if entry.shape == "row" or _UNSIGNED_NUMBER_WITH_CENTS.search(claim_without_dates):
            return transaction._replace(problem="the line has no amount with a sign or a currency")
        return None

    candidates = signed_texts or amount_texts
    if len(candidates) > 1 and not _starts_with_signed_amount(entry):
        listed = ", ".join(amount_texts[:_MAX_AMOUNTS_IN_MESSAGE])
        return transaction._replace(problem=f"the line has several amounts ({listed}); give one a sign")

    try:
        amount = amounts.read_amount(candidates[0], decimal_mark)
        balance = _read_first_amount("".join(after_balance_label), decimal_mark)
    except UnreadableAmount as error:
        return transaction._replace(problem=f'the amount "{candidates[0]}" {error}')

    money_direction = MONEY_IN if is_opening else _infer_direction(entry)
    transaction = transaction._replace(
        value=apply_direction(amount, money_direction),
        currency=amount.currency,
        is_signed=amount.is_signed,
        balance=balance,
    )

    doubt = _find_reason_to_doubt(entry, claim, is_unsigned_opening=is_opening and not amount.is_signed)
    if not doubt and not money_direction and not amount.is_signed:
        doubt = NO_SIGN_PROBLEM.format(amount_texts[0])
    return transaction.with_doubt(doubt) if doubt else transaction


def find_source(entry: Entry) -> str:
    """Return the source that a line cites, or "". If the source or id has no label, return the whole line."""
    labelled_sources = entry.marks.labelled_sources
    if labelled_sources:
        return labelled_sources[0]
    if entry.marks.is_sourced or find_ids(entry.text).first:
        return entry.text
    return ""


def _read_first_amount(text: str, decimal_mark: str) -> Decimal | None:
    amount_texts = amounts.find_amounts(text)
    if not amount_texts:
        return None
    return amounts.read_amount(amount_texts[0], decimal_mark).value


def _infer_direction(entry: Entry) -> int:
    """Return the direction given by a one-word label, as in "Cost: $4", or else by the headings above the line."""
    label = entry.marks.key if len(split_into_words(entry.marks.key)) == 1 else ""
    return direction_of(label) or section_direction(entry.section)


def _find_reason_to_doubt(entry: Entry, claim: str, is_unsigned_opening: bool) -> str:
    """Return why a line with a readable amount might not be a transaction, or ""."""
    if dates.strip_leading_date(claim).startswith("~~") or claim.startswith("~~"):
        return STRUCK_OUT_PROBLEM

    heading = innermost_subheading(entry.section)
    unpaid_word = find_unpaid_word(heading)
    if unpaid_word:
        return f'its heading says "{unpaid_word}", so the money may not have moved'
    if is_summary_title(heading) and not is_unsigned_opening:
        return "it may sum up other lines"
    return ""


def _starts_with_signed_amount(entry: Entry) -> bool:
    """Return whether a signed amount comes right after the date. Any later amount is then part of the description."""
    return bool(_LEADING_SIGNED_AMOUNT.match(dates.strip_leading_date(entry.text)))


def _find_amounts_without_currency(text: str) -> list[str]:
    """Return the numbers that are money although they have no currency.

    Such a number must have a sign and cents, and no word after it that could be its unit. At the start of the line, as
    in "-4.50 hosting", the next word is taken for the description unless it is a known unit.
    """
    amount_texts = []
    for match in _SIGNED_NUMBER_WITH_CENTS.finditer(text):
        number, next_word = match.groups()
        if next_word:
            starts_the_line = not split_into_words(text[: match.start()])
            if not starts_the_line or next_word.lower() in UNITS | TIME_UNITS | MAGNITUDES:
                continue
        amount_texts.append(number)
    return amount_texts
