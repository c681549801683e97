"""Find payment card numbers and US social security numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.escapes import Span

# 15 or 16 digits that are not part of a longer number, either unbroken or grouped as 4-4-4-4 or 4-6-5
_CARD_NUMBER = regex(
    r"[2-6](?<![\w.,/-].)(?<!\d .)"  # the search is several times faster if the pattern starts with the digit
    r"(?:\d{14,15}|\d{3}(?P<gap>[ -])(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{5}))"
    r"(?!\w|[.-]\d| \d{4})"
)
# The prefixes and lengths that American Express, Visa, Mastercard, Discover, UnionPay and JCB use
_KNOWN_ISSUER = regex(r"3[47]\d{13}|(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}")
_CARD_LABEL = regex(r"(?i)card|visa|amex|cv[vc]|karte|carte|tarjeta|cartão")
_LABEL_CONTEXT_CHARS = 80
_MIN_DISTINCT_DIGITS = 5  # the test numbers that payment providers publish have fewer

# "SSN" or "social security", and then digits grouped as 3-2-4, in a range that is really issued
_SOCIAL_SECURITY_NUMBER = regex(
    r"(?i:\bssn\b|social security)[^\n\d]{0,40}"
    r"(?P<number>(?!000|666|9)\d{3}(?P<gap>[ -]?)(?!00)\d\d(?P=gap)(?!0000)\d{4})(?![\d-])"
)
_SAMPLE_SOCIAL_SECURITY_NUMBER = "123456789"


def find_social_security_numbers(text: str) -> Iterator[Span]:
    lowered = text.lower()
    if "ssn" not in lowered and "social security" not in lowered:
        return
    for match in _SOCIAL_SECURITY_NUMBER.finditer(text):
        if _digits_of(match["number"]) != _SAMPLE_SOCIAL_SECURITY_NUMBER:
            yield Span(match.start("number"), match.end("number"), "a social security number")


def find_card_numbers(text: str) -> Iterator[Span]:
    for match in _CARD_NUMBER.finditer(text):
        if not _is_valid_card_number(_digits_of(match[0])):
            continue
        # One number in ten has a correct check digit by chance, so ask for more evidence.
        is_grouped = bool(match["gap"])
        if is_grouped or _has_card_label(match):
            yield Span(match.start(), match.end(), "a card number")


def _is_valid_card_number(digits: str) -> bool:
    if not _KNOWN_ISSUER.fullmatch(digits):
        return False
    return len(set(digits)) >= _MIN_DISTINCT_DIGITS and _passes_luhn_check(digits)


def _has_card_label(match: re.Match[str]) -> bool:
    """Return whether a word such as "card" or "Visa" is near the number, on the same line."""
    start, end = match.span()
    before = match.string[max(0, start - _LABEL_CONTEXT_CHARS) : start].rpartition("\n")[2]
    after = match.string[end : end + _LABEL_CONTEXT_CHARS].partition("\n")[0]
    return bool(_CARD_LABEL.search(before + after))


def _passes_luhn_check(digits: str) -> bool:
    """Return whether the last digit is the correct check digit, by Luhn's algorithm."""
    total = 0
    for position, digit in enumerate(reversed(digits)):
        value = int(digit)
        if position % 2 == 1:
            value *= 2
        total += value // 10 + value % 10
    return total % 10 == 0


def _digits_of(number: str) -> str:
    return re.sub(r"\D", "", number)
