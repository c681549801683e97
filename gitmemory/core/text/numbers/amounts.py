"""Sums of money as people write them, read exactly."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from gitmemory.core.text.patterns import regex

CURRENCY_SIGNS = "$€£₹¥￥₩₽₿"
CURRENCY_CODES = frozenset(
    """USD EUR GBP INR CNY RMB JPY KRW RUB CHF CAD AUD NZD SGD HKD TWD BRL MXN SEK NOK DKK PLN CZK ZAR
    BTC ETH SOL XMR USDC USDT sats""".split()
)
_CURRENCY_NAMES = {
    **dict.fromkeys(("$", "us$", "dollar", "dollars", "美元"), "USD"),
    **dict.fromkeys(("€", "euro", "euros"), "EUR"),
    **dict.fromkeys(("₹", "rs", "rs."), "INR"),
    **dict.fromkeys(("元", "rmb", "块", "￥"), "CNY"),
    **dict.fromkeys(("¥", "円"), "JPY"),
    **dict.fromkeys(("sat", "sats", "satoshi", "satoshis"), "sats"),
    "£": "GBP",
    "₩": "KRW",
    "₽": "RUB",
    "₿": "BTC",
    "r$": "BRL",
    "c$": "CAD",
    "ca$": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nt$": "TWD",
    "hk$": "HKD",
    "s$": "SGD",
}
_CURRENCY = rf"[A-Z]{{0,2}}\$|[{CURRENCY_SIGNS}]|美元|[元円块]|[Rr]s\.?|[A-Za-z]{{3,8}}"
_DIGITS = r"\d(?:[\d.,']|[ ](?=\d{3}(?!\d))){0,40}(?<=\d)|\.\d{1,20}"
_AMOUNT = regex(
    rf"""[~≈]?[ ]?(?P<open>\()?(?P<sign>[-+])?[ ]?(?P<before>{_CURRENCY})?[ ]?(?P<inner>[-+(])?
    (?P<digits>{_DIGITS})\)?[ ]?(?P<after>{_CURRENCY})?(?P<trailing>-)?\)?(?:[ ]\((?P<note>[^()]*)\))?""",
    re.VERBOSE,
)
_IN_PROSE = regex(
    rf"(?<![A-Za-z\d.,])[-+]?(?:(?:[A-Z]{{0,2}}\$|[{CURRENCY_SIGNS}])[ ]?[-+]?(?:{_DIGITS})[kKM]?(?:[ ][A-Z]{{3}}\b)?"
    r"|(?<!\d\d[-/]\d\d[-/])"  # the end of a date is no sum
    rf"(?:{_DIGITS})[ ]?(?:[{CURRENCY_SIGNS}](?!\d)|[元円]|(?:{'|'.join(sorted(CURRENCY_CODES))})\b))"
)
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "－": "-", "＋": "+", "’": "'", "*": None, "`": None, "\\": None, "_": None}
)


class Amount(NamedTuple):
    value: Decimal
    currency: str  # "" where the text names none
    is_signed: bool


class UnreadableAmount(ValueError):
    """Its message completes the sentence 'the amount "…"'."""


def currency_named(word: str) -> str:
    """The code for a currency's sign, name or code; "" for any other word."""
    return _CURRENCY_NAMES.get(word.lower()) or (word.upper() if word.upper() in CURRENCY_CODES else "")


def currency_in(heading: str) -> str:
    """The currency that a column heading such as "Cost (€)" names."""
    return next(filter(None, map(currency_named, re.findall(_CURRENCY, heading))), "")


def amounts_in(prose: str) -> list[str]:
    """The sums in running text. Only a number with a currency is one."""
    return _IN_PROSE.findall(prose.translate(_SIGNS))


def decimal_mark(cells: list[str]) -> str:
    """The decimal mark that these amounts agree on, judged by those that leave no doubt; else ""."""
    marks = set()
    for cell in cells:
        if (match := re.search(_DIGITS, cell)) and not _is_doubtful(match[0]):
            marks.add(_evident_mark(match[0]))
    marks.discard("")
    return marks.pop() if len(marks) == 1 else ""


def read_amount(text: str, mark: str = "", currency: str = "") -> Amount:
    """Read one cell. `mark` is the file's decimal mark, and `currency` its column's, where known."""
    match = _AMOUNT.fullmatch(" ".join(text.translate(_SIGNS).split()))
    if not match:
        raise UnreadableAmount("is not one number")
    for word in filter(None, (match["before"], match["after"])):
        named = currency_named(word) or (word if word.isupper() and len(word) <= 5 else "")
        if not named:
            raise UnreadableAmount(f'has "{word}", which is no currency')
        currency = named
    sign = match["sign"] or match["inner"] or match["open"] or match["trailing"]
    value = _number(match["digits"], mark, currency)
    return Amount(value.copy_negate() if sign in ("-", "(") and value else value, currency, bool(sign))


def _is_doubtful(digits: str) -> bool:
    return bool(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits))


def _evident_mark(digits: str) -> str:
    marks = re.sub(r"[^.,]", "", digits)
    if len(marks) > 1 and len(set(marks)) == 1:
        return "," if marks[0] == "." else "."
    return marks[-1:]


def _number(digits: str, mark: str, currency: str) -> Decimal:
    if not _is_doubtful(digits):
        mark = _evident_mark(digits)
    elif currency in ("sats", "JPY", "KRW"):  # these have no fractions
        mark = "," if "." in digits else "."
    elif not mark and currency in ("EUR", "BRL", "RUB", ""):
        whole, rest = re.split(r"[.,]", digits)
        raise UnreadableAmount(f"is ambiguous: it may mean {whole}{rest} or {whole}.{rest}0")
    whole, _, fraction = digits.partition(mark or ".")
    if not re.fullmatch(r"\d*|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3}", whole) or (fraction and not fraction.isdecimal()):
        raise UnreadableAmount("has its separators in odd places")
    return Decimal(re.sub(r"\D", "", whole).zfill(1) + ("." + fraction if fraction else ""))
