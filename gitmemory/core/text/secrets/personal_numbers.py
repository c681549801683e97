"""The numbers of payment cards, and social security numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.escapes import Span

# 15 or 16 digits that are no part of a longer number: in one run, or grouped 4-4-4-4 or 4-6-5.
_CARD = regex(
    r"(?<![\w.,/-])(?<!\d )"
    r"(?:[2-6]\d{14,15}|[2-6]\d{3}(?P<gap>[ -])(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{5}))"
    r"(?!\w|[.-]\d| \d{4})"
)
_KNOWN_ISSUER = regex(r"3[47]\d{13}|(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}")
_CARD_LABEL = regex(r"(?i)card|visa|amex|cv[vc]|karte|carte|tarjeta|cartão")
_LABEL_REACH = 80  # characters
_FEWEST_DIGITS = 5  # different ones; the numbers that payment providers publish for tests have fewer

# The label, and then 3-2-4 digits in a range that is issued.
_SOCIAL_SECURITY_NUMBER = regex(
    r"(?i:\bssn\b|social security)[^\n\d]{0,40}"
    r"(?P<number>(?!000|666|9)\d{3}(?P<gap>[ -]?)(?!00)\d\d(?P=gap)(?!0000)\d{4})(?![\d-])"
)


def social_security_numbers_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    if "ssn" not in lowered and "social security" not in lowered:
        return
    for match in _SOCIAL_SECURITY_NUMBER.finditer(text):
        if _digits_of(match["number"]) != "123456789":
            yield Span(*match.span("number"), "a social security number")


def cards_in(text: str) -> Iterator[Span]:
    """Yield card numbers. One number in ten has a right check digit, so it must also be grouped or called a card."""
    for match in _CARD.finditer(text):
        if _is_card_number(_digits_of(match[0])) and (match["gap"] or _is_called_a_card(match)):
            yield Span(*match.span(), "a card number")


def _is_card_number(digits: str) -> bool:
    return bool(_KNOWN_ISSUER.fullmatch(digits)) and len(set(digits)) >= _FEWEST_DIGITS and _has_check_digit(digits)


def _is_called_a_card(match: re.Match[str]) -> bool:
    start, end = match.span()
    before = match.string[max(0, start - _LABEL_REACH) : start].rpartition("\n")[2]
    after = match.string[end : end + _LABEL_REACH].partition("\n")[0]
    return bool(_CARD_LABEL.search(before + after))


def _has_check_digit(digits: str) -> bool:
    """Return whether the last digit checks the others, by Luhn's formula."""
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def _digits_of(number: str) -> str:
    return re.sub(r"\D", "", number)
