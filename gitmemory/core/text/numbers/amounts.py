"""Parse sums of money exactly, however they are written: "$1,200.50", "1.200,50 €", "(300)"."""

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
_CODES_BY_NAME = {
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
_CURRENCIES_WITHOUT_FRACTIONS = ("sats", "JPY", "KRW")
_DECIMAL_COMMA_CURRENCIES = ("EUR", "BRL", "RUB")  # often, but not always, written with a decimal comma
_MAX_CURRENCY_CODE_LENGTH = 5

# A currency sign, or a word that might name a currency: "US$", "€", "Rs.", "euros"
_CURRENCY = regex(rf"[A-Z]{{0,2}}\$|[{CURRENCY_SIGNS}]|美元|[元円块]|[Rr]s\.?|[A-Za-z]{{3,8}}")
# "1,200.50", "1 200", "1'200", ".5"
_NUMBER = regex(r"\d(?:[\d.,']|[ ](?=\d{3}(?!\d))){0,40}(?<=\d)|\.\d{1,20}")
# A whole table cell: "-$40", "~ 40 EUR", "40-", "$40 (refund)". Accountants write -40 as "(40)".
_AMOUNT_CELL = regex(
    rf"""[~≈]?[ ]?(?P<open_bracket>\()?(?P<sign>[-+])?[ ]?
    (?P<currency_before>{_CURRENCY.pattern})?[ ]?(?P<inner_sign>[-+(])?
    (?P<digits>{_NUMBER.pattern})\)?[ ]?
    (?P<currency_after>{_CURRENCY.pattern})?(?P<trailing_minus>-)?\)?
    (?:[ ]\((?P<note>[^()]*)\))?""",
    re.VERBOSE,
)

# "$1.2k", "$40 CAD"
_CURRENCY_THEN_NUMBER = (
    rf"(?:[A-Z]{{0,2}}\$|[{CURRENCY_SIGNS}])[ ]?[-+]?(?:{_NUMBER.pattern})[kKM]?(?:[ ][A-Z]{{3}}\b)?"
)
_ANY_CODE = "|".join(sorted(CURRENCY_CODES))
# "40€", "40 EUR"
_NUMBER_THEN_CURRENCY = rf"(?:{_NUMBER.pattern})[ ]?(?:[{CURRENCY_SIGNS}](?!\d)|[元円]|(?:{_ANY_CODE})\b)"
_NOT_END_OF_DATE = r"(?<!\d\d[-/]\d\d[-/])"
_AMOUNT_IN_PROSE = regex(
    rf"(?<![A-Za-z\d.,])[-+]?(?:{_CURRENCY_THEN_NUMBER}|{_NOT_END_OF_DATE}{_NUMBER_THEN_CURRENCY})"
)

# "1,200" or "1.200", where the mark may separate either thousands or decimals
_AMBIGUOUS_NUMBER = regex(r"[1-9]\d{0,2}[.,]\d{3}")
# "1200", "1,200", or the Indian "12,00,000"
_WHOLE_NUMBER = regex(r"\d*|\d{1,3}(?:[.,' ]\d{2,3})*[.,' ]\d{3}")

# Turns Unicode signs into ASCII ones, and removes Markdown emphasis.
_CLEANUP_TABLE = str.maketrans(
    {"−": "-", "–": "-", "－": "-", "＋": "+", "’": "'", "*": None, "`": None, "\\": None, "_": None}
)


class Amount(NamedTuple):
    value: Decimal
    currency: str  # a code such as "USD", or "" if the text names no currency
    is_signed: bool  # whether the text has a plus, a minus or brackets


class UnreadableAmount(ValueError):
    """An amount could not be parsed. The message completes a sentence that starts with 'the amount "…"'."""


def currency_code_for(word: str) -> str:
    """Return the currency code for a sign, name or code such as "€", "euros" or "eur". Return "" for any other word."""
    if code := _CODES_BY_NAME.get(word.lower()):
        return code
    return word.upper() if word.upper() in CURRENCY_CODES else ""


def find_currency_code(heading: str) -> str:
    """Return the code of the currency that a column heading such as "Cost (€)" names, or "" if it names none."""
    for word in _CURRENCY.findall(heading):
        if code := currency_code_for(word):
            return code
    return ""


def find_amounts(prose: str) -> list[str]:
    """Return the sums of money in running text. A number counts only if it has a currency."""
    return _AMOUNT_IN_PROSE.findall(prose.translate(_CLEANUP_TABLE))


def detect_decimal_mark(cells: list[str]) -> str:
    """Return "." or "," if all the unambiguous amounts in these cells use it as their decimal mark. Else return ""."""
    marks = set()
    for cell in cells:
        number = _NUMBER.search(cell)
        if number and not _AMBIGUOUS_NUMBER.fullmatch(number[0]):
            marks.add(_infer_decimal_mark(number[0]))
    marks.discard("")
    return marks.pop() if len(marks) == 1 else ""


def read_amount(text: str, mark: str = "", currency: str = "") -> Amount:
    """Parse the amount in a table cell, or raise UnreadableAmount.

    Pass the decimal mark that the file uses and the currency of the cell's column, if they are known.
    """
    cleaned = " ".join(text.translate(_CLEANUP_TABLE).split())
    match = _AMOUNT_CELL.fullmatch(cleaned)
    if not match:
        raise UnreadableAmount("is not one number")

    for word in (match["currency_before"], match["currency_after"]):
        if word:
            currency = _parse_currency(word)

    value = _parse_number(match["digits"], mark, currency)
    sign = match["sign"] or match["inner_sign"] or match["open_bracket"] or match["trailing_minus"]
    if sign in ("-", "(") and value != 0:
        value = value.copy_negate()
    return Amount(value, currency, is_signed=bool(sign))


def _parse_currency(word: str) -> str:
    if code := currency_code_for(word):
        return code
    if word.isupper() and len(word) <= _MAX_CURRENCY_CODE_LENGTH:
        return word  # probably a code that is not in our list
    raise UnreadableAmount(f'has "{word}", which is not a currency')


def _infer_decimal_mark(digits: str) -> str:
    """Return the decimal mark that an unambiguous number implies, or "" if it has no marks."""
    marks = re.sub(r"[^.,]", "", digits)
    is_one_repeated_mark = len(marks) > 1 and len(set(marks)) == 1
    if is_one_repeated_mark:  # as in 1,200,000, where it separates thousands
        return "," if marks[0] == "." else "."
    return marks[-1:]


def _choose_decimal_mark(digits: str, file_mark: str, currency: str) -> str:
    if not _AMBIGUOUS_NUMBER.fullmatch(digits):
        return _infer_decimal_mark(digits) or "."
    if currency in _CURRENCIES_WITHOUT_FRACTIONS:  # so the mark in the number separates thousands
        return "," if "." in digits else "."
    if file_mark:
        return file_mark
    if not currency or currency in _DECIMAL_COMMA_CURRENCIES:
        before_mark, after_mark = re.split(r"[.,]", digits)
        raise UnreadableAmount(f"is ambiguous: it may mean {before_mark}{after_mark} or {before_mark}.{after_mark}0")
    return "."


def _parse_number(digits: str, file_mark: str, currency: str) -> Decimal:
    mark = _choose_decimal_mark(digits, file_mark, currency)
    whole, _, fraction = digits.partition(mark)
    if not _WHOLE_NUMBER.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        raise UnreadableAmount("has its thousands or decimal separators in odd places")

    whole_digits = re.sub(r"\D", "", whole) or "0"
    if fraction:
        return Decimal(f"{whole_digits}.{fraction}")
    return Decimal(whole_digits)
