"""Whether a text holds a figure, however each of the two spells it."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from gitmemory.core.text.numbers.amounts import CURRENCY_SIGNS
from gitmemory.core.text.numbers.quantities import Quantity

_SCALES = {"k": 3, "m": 6, "mm": 6, "b": 9, "bn": 9, "thousand": 3, "million": 6, "billion": 9}
_SCALES |= {"千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_MOMENT = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?|(?<![\d:])\d\d?:\d\d:\d\d(?:\.\d+)?"
_NUMBER = (
    r"(?<![A-Za-z_\d])(?<!\d\.)(?P<digits>\d{1,30}(?:(?:[.,'’]| (?=\d{3}(?!\d)))\d{1,30})*|\.\d{1,30})"
    r"(?:(?P<scale>[kKmMbB]|bn|MM| (?:thousand|million|billion))(?![A-Za-z])|(?P<sign>[千万萬亿億])"
    r"|[eE](?P<exponent>[-+]?\d\d?)(?![A-Za-z]))?"
    r"(?![A-Za-z]*\d)"  # as in a hash
)
_UNIT_CHARS = 10  # after a figure, where its "million" may stand


class _Value(NamedTuple):
    amount: Decimal
    step: Decimal  # what its last digit is worth


class Numbers:
    """The numbers of one text. Its dates, times, ids and hashes hold none."""

    def __init__(self, text: str) -> None:
        text = re.sub(_MOMENT, "\n", unicodedata.normalize("NFKC", text))
        self._amounts = sorted({amount for match in re.finditer(_NUMBER, text) for amount in _amounts(match)})

    def hold(self, figure: Quantity, within: str) -> bool:
        """Each end of a range must be here. Money, a percentage and a figure such as 1.2k may have been rounded."""
        written = unicodedata.normalize("NFKC", figure.text)
        end = figure.start + len(figure.text)
        followed = written + within[end : end + _UNIT_CHARS]
        parts = [match for match in re.finditer(_NUMBER, followed) if match.start() < len(written)]
        return all(any(self._has(value, figure) for value in _values(part)) for part in parts)

    def _has(self, value: _Value, figure: Quantity) -> bool:
        leeway = value.step / 2 if figure.is_certain or value.step != 1 else Decimal(0)
        is_share = "%" in figure.text or "％" in figure.text
        return self._has_near(value.amount, leeway) or (
            is_share and 0 < value.amount < 100 and self._has_near(value.amount / 100, leeway / 100)
        )

    def _has_near(self, amount: Decimal, leeway: Decimal) -> bool:
        at = bisect_left(self._amounts, amount - leeway)
        return at < len(self._amounts) and self._amounts[at] <= amount + leeway


def sums_in(text: str) -> list[Quantity]:
    """All money and percentages, be they measured or chosen."""
    number = r"\d+(?:[.,]\d+)*"
    found = re.finditer(rf"[{CURRENCY_SIGNS}] ?{number}[kKM]?|(?<![\w.,]){number} ?[%％{CURRENCY_SIGNS}]", text)
    return [Quantity(match.start(), match[0], is_certain=True, is_sure=False) for match in found]


def _amounts(match: re.Match[str]) -> Iterator[Decimal]:
    """In "a,6,900" the commas may part three cells. In "$6,900" they do not."""
    yield from (value.amount for value in _values(match))
    digits, text = match["digits"], match.string
    before, after = text[max(0, match.start() - 1) : match.start()], text[match.end() : match.end() + 2]
    is_among_cells = before in (",", "[") or bool(re.match(r",\S|\]", after))
    is_whole_row = before in ("", "\n") and after[:1] in ("", "\r", "\n")
    is_list = is_among_cells or is_whole_row or not re.fullmatch(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?", digits)
    *first, last = re.split("[ ,]" if is_list else " ", digits)
    if first:
        for part, power in (*((each, 0) for each in first), (last, int(match["exponent"] or 0))):
            yield from (value.amount for value in _readings(part, power))


def _values(match: re.Match[str]) -> list[_Value]:
    """ "5m" is five million, or five minutes."""
    scale = _SCALES.get((match["scale"] or match["sign"] or "").strip().lower(), int(match["exponent"] or 0))
    may_be_a_unit = (match["scale"] or "") in ("m", "b", "B")
    return [value for each in ({scale, 0} if may_be_a_unit else {scale}) for value in _readings(match["digits"], each)]


def _readings(digits: str, scale: int) -> Iterator[_Value]:
    """One with a decimal point and one with a decimal comma, where each makes sense."""
    for mark in ".,":
        whole, _, fraction = digits.partition(mark)
        is_grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3}", whole)
        if is_grouped and re.fullmatch(r"\d*", fraction) and len(digits) < 28:  # so many digits stay exact
            power = scale - len(fraction)
            yield _Value(Decimal(re.sub(r"\D", "", whole + fraction)).scaleb(power), Decimal(1).scaleb(power))
