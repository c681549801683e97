"""A line of a log as a transaction: a date, a sum, and a description that is not read."""

from __future__ import annotations

import re

from gitmemory.core.formats.ledger.columns import direction, not_moved, section_direction, sums_up
from gitmemory.core.formats.ledger.ids import ids_in
from gitmemory.core.formats.ledger.model import NO_SIGN, OPENING, Transaction, signed
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.text import dates
from gitmemory.core.text.numbers import amounts
from gitmemory.core.text.numbers.amounts import UnreadableAmount
from gitmemory.core.text.numbers.number_words import MAGNITUDES, TIMES, UNITS
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import tokens

SIGN = regex(r"[-+−]")
BALANCE_LABEL = regex(r"(?i)\b(?:balance|bal|solde|saldo)\b|余额")
_STATED_BALANCE = regex(  # set off from the description, and followed by its sum
    r"(?i)(?:[,;.(|—–→]|\s-)\s*\**(?:new |running )?(?:balance|bal|solde|saldo|余额)(?: now)?[*:：= ]*(?=\W{0,4}\d)"
)
_BARE_SUM = regex(r"(?<![^\s|])([-+−]\d[\d.,]*[.,]\d\d)(?:\s+([^\W\d]+)|(?=\s*(?:$|[|(;—–])))")


def read_line(entry: Entry, mark: str) -> Transaction | None:
    """`mark` is the file's decimal mark. Prose with no date and no signed sum is only a note."""
    claim, *rest = _STATED_BALANCE.split(entry.marks.claim, 1)
    undated = dates.blank(claim, dates.mentions(claim))
    sums = amounts.amounts_in(claim) or _bare_sums(undated)
    is_opening = bool(OPENING.search(entry.text))
    sums = sums or (amounts.amounts_in(entry.text) if is_opening else [])
    with_sign, is_listed = [amount for amount in sums if SIGN.search(amount)], entry.shape in ("item", "row")
    is_dated = dates.leading(entry.text) or (is_listed and entry.marks.stamp())
    if not is_dated and not (is_listed and with_sign) and not (is_opening and sums):
        return None
    found = Transaction(entry, None, "", source_in(entry), ids=ids_in(entry.text), stamp=entry.marks.stamp())
    if not sums:
        has_figure = entry.shape == "row" or re.search(r"(?<![\w.+−-])(?!0+[.,]00)\d+[.,]\d\d(?![\w.%])", undated)
        if not has_figure:
            return None
        return found._replace(problem="the line has no amount with a sign or a currency")
    if len(with_sign or sums) > 1 and not opens_with_signed_sum(entry):
        return found._replace(problem=f"the line has several amounts ({', '.join(sums[:3])}); give one a sign")
    try:
        amount = amounts.read_amount((with_sign or sums)[0], mark)
        stated = [amounts.read_amount(each, mark).value for each in amounts.amounts_in("".join(rest))[:1]]
    except UnreadableAmount as why:
        return found._replace(problem=f'the amount "{(with_sign or sums)[0]}" {why}')
    label = entry.marks.key if len(tokens(entry.marks.key)) == 1 else ""  # as in "Cost: $4"
    way = is_opening or direction(label) or section_direction(entry.section)
    found = found._replace(value=signed(amount, way), currency=amount.currency, is_signed=amount.is_signed)
    found, heading = found._replace(balance=stated[0] if stated else None), " ".join(entry.section[1:][-1:])
    if dates.without_leading(claim).startswith("~~") or claim.startswith("~~"):
        return found.doubted("it is struck out, so the money may not have moved")
    if word := not_moved(heading):
        return found.doubted(f'its heading says "{word}", so the money may not have moved')
    if sums_up(heading) and not (is_opening and not amount.is_signed):
        return found.doubted("it may sum up other lines")
    return found if way or amount.is_signed else found.doubted(NO_SIGN.format(sums[0]))


def opens_with_signed_sum(entry: Entry) -> bool:
    """Then all that follows is its description, whatever that holds."""
    return bool(re.match(r"[*_ ]*[-+−]\W{0,3}\d", dates.without_leading(entry.text)))


def source_in(entry: Entry) -> str:
    if labelled := entry.marks.labelled_sources:
        return labelled[0]
    return entry.text if entry.marks.is_sourced or ids_in(entry.text).first else ""


def _bare_sums(text: str) -> list[str]:
    """A number with no currency is money only if it has a sign and cents, and no word after it can be its unit.

    At the line's start, as in "-4.50 hosting", that word is the description unless it is a known unit.
    """
    return [
        match[1]
        for match in _BARE_SUM.finditer(text)
        if not match[2] or (not tokens(text[: match.start()]) and match[2].lower() not in UNITS | TIMES | MAGNITUDES)
    ]
