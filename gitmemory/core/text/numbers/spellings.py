"""Check whether a source contains a figure, even if the two spell it differently, as "$1.2k" and "1,204.50" do."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from gitmemory.core.text.numbers.amounts import CURRENCY_SIGNS
from gitmemory.core.text.numbers.quantities import Quantity
from gitmemory.core.text.patterns import regex

_POWERS_OF_TEN = {
    **dict.fromkeys(("k", "thousand", "千"), 3),
    **dict.fromkeys(("万", "萬"), 4),
    **dict.fromkeys(("m", "mm", "million"), 6),
    **dict.fromkeys(("亿", "億"), 8),
    **dict.fromkeys(("b", "bn", "billion"), 9),
}
_MAGNITUDES_THAT_ARE_ALSO_UNITS = ("m", "b", "B")  # minutes, bits and bytes
_MAGNITUDE_CHARS = 10  # enough for the " million" after a figure
_MAX_EXACT_LENGTH = 27  # Decimal would round a longer number

# "2026-03-02", "2026-03-02T14:30:00Z", "14:30:00"
_TIMESTAMP = regex(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?|(?<![\d:])\d\d?:\d\d:\d\d(?:\.\d+)?")
# "1,200.50", "1.2k", "3 million", "5万", "1e-3"
_NUMBER = regex(
    r"(?<![A-Za-z_\d])(?<!\d\.)(?P<digits>\d{1,30}(?:(?:[.,'’]| (?=\d{3}(?!\d)))\d{1,30})*|\.\d{1,30})"
    r"(?:(?P<magnitude>[kKmMbB]|bn|MM| (?:thousand|million|billion))(?![A-Za-z])|(?P<cjk_magnitude>[千万萬亿億])"
    r"|[eE](?P<exponent>[-+]?\d\d?)(?![A-Za-z]))?"
    r"(?![A-Za-z]*\d)"  # not the start of a hash
)
_THOUSANDS_WITH_COMMAS = regex(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")  # "6,900", "6,900.50"
_WHOLE_NUMBER = regex(r"\d*|[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3}")  # "1200", "1,200", or the Indian "12,00,000"
_END_OF_CELL = regex(r",\S|\]")  # in a CSV row or a JSON list

_PLAIN_NUMBER = r"\d+(?:[.,]\d+)*"
# "$1.2k", "40 €", "15%"
_MONEY_OR_PERCENT = regex(
    rf"[{CURRENCY_SIGNS}] ?{_PLAIN_NUMBER}[kKM]?|(?<![\w.,]){_PLAIN_NUMBER} ?[%％{CURRENCY_SIGNS}]"
)


class _Reading(NamedTuple):
    """One value that a written number may have."""

    value: Decimal
    precision: Decimal  # what its last digit is worth: 100 for "1.2k"


class SourceNumbers:
    """The numbers in a source text, ready to be searched. Digits in dates, times, ids and hashes are left out."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFKC", text)
        text = _TIMESTAMP.sub("\n", text)

        values: set[Decimal] = set()
        for match in _NUMBER.finditer(text):
            values.update(reading.value for reading in _read_as_one_number(match))
            values.update(reading.value for reading in _read_as_list(match))
        self._sorted_values = sorted(values)

    def contains(self, figure: Quantity, within: str) -> bool:
        """Return whether the source contains a figure, which was found in the text `within`.

        For a range, the source must contain both ends. Money, a percentage or a figure such as "1.2k" may be rounded.
        """
        written = unicodedata.normalize("NFKC", figure.text)
        end = figure.start + len(figure.text)
        with_magnitude = written + within[end : end + _MAGNITUDE_CHARS]

        for match in _NUMBER.finditer(with_magnitude):
            if match.start() >= len(written):
                break
            if not any(self._contains_reading(reading, figure) for reading in _read_as_one_number(match)):
                return False
        return True

    def _contains_reading(self, reading: _Reading, figure: Quantity) -> bool:
        may_be_rounded = figure.is_money_or_percent or reading.precision != 1
        tolerance = reading.precision / 2 if may_be_rounded else Decimal(0)
        if self._contains_value(reading.value, tolerance):
            return True

        is_percentage = "%" in figure.text or "％" in figure.text
        if is_percentage and 0 < reading.value < 100:  # the source may give 15% as 0.15
            return self._contains_value(reading.value / 100, tolerance / 100)
        return False

    def _contains_value(self, value: Decimal, tolerance: Decimal) -> bool:
        index = bisect_left(self._sorted_values, value - tolerance)
        return index < len(self._sorted_values) and self._sorted_values[index] <= value + tolerance


def find_money_and_percentages(text: str) -> list[Quantity]:
    """Return every sum of money and every percentage, whether it is a measurement or a limit or target."""
    return [
        Quantity(match.start(), match[0], is_money_or_percent=True, is_sure=False)
        for match in _MONEY_OR_PERCENT.finditer(text)
    ]


def _read_as_one_number(match: re.Match[str]) -> list[_Reading]:
    """Return each value that a number may have. For example, "5m" is either five million or five (minutes)."""
    magnitude = match["magnitude"] or match["cjk_magnitude"] or ""
    exponent = int(match["exponent"] or 0)
    power = _POWERS_OF_TEN.get(magnitude.strip().lower(), exponent)

    readings = list(_read_digits(match["digits"], power))
    if magnitude in _MAGNITUDES_THAT_ARE_ALSO_UNITS:
        readings += _read_digits(match["digits"], 0)
    return readings


def _read_as_list(match: re.Match[str]) -> Iterator[_Reading]:
    """Yield the separate numbers that a match may consist of, such as 6 and 900 in the CSV row "a,6,900"."""
    separator = "[ ,]" if _commas_may_separate_cells(match) else " "
    *first_parts, last_part = re.split(separator, match["digits"])
    if not first_parts:
        return
    for part in first_parts:
        yield from _read_digits(part, 0)
    yield from _read_digits(last_part, int(match["exponent"] or 0))


def _commas_may_separate_cells(match: re.Match[str]) -> bool:
    """Return True for the number in "a,6,900", and False for the one in "$6,900"."""
    before = match.string[max(0, match.start() - 1) : match.start()]
    after = match.string[match.end() : match.end() + 2]
    is_among_cells = before in (",", "[") or bool(_END_OF_CELL.match(after))
    is_whole_line = before in ("", "\n") and after[:1] in ("", "\r", "\n")
    return is_among_cells or is_whole_line or not _THOUSANDS_WITH_COMMAS.fullmatch(match["digits"])


def _read_digits(digits: str, power: int) -> Iterator[_Reading]:
    """Yield the value of digits × 10^power, once with a decimal point and once with a decimal comma, where valid."""
    if len(digits) > _MAX_EXACT_LENGTH:
        return
    for decimal_mark in ".,":
        whole, _, fraction = digits.partition(decimal_mark)
        if not _WHOLE_NUMBER.fullmatch(whole) or (fraction and not fraction.isdecimal()):
            continue
        all_digits = Decimal(re.sub(r"\D", "", whole + fraction))
        last_digit_power = power - len(fraction)
        yield _Reading(all_digits.scaleb(last_digit_power), precision=Decimal(1).scaleb(last_digit_power))
