"""Telling a measured quantity from the many numbers that are names, times or settings.

A numeral (`numerals`) is a claim when it is an amount of something (`measures`), and is stated as a fact rather than
chosen (`stance`). Both are answered with yes, maybe or no, and the weaker answer stands.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.core.text import dates


class Quantity(NamedTuple):
    start: int
    text: str
    is_certain: bool  # money or a percentage
    is_sure: bool = True  # that it is a measured claim, and no name or setting


def quantities(text: str) -> list[Quantity]:
    """The numbers in `text` that are, or may be, measured quantities, in order."""
    if not re.search(r"\d", dates.blank(text, dates.mentions(text))):
        return []
    from gitmemory.core.text.numbers import (  # a hook pays for these only when there is a number
        measures,
        numerals,
        stance,
    )

    found = []
    for number in numerals.numerals(text):
        is_certain = measures.is_money_or_percent(number)
        amount = measures.YES if is_certain else measures.is_amount(number)
        if amount and (answer := min(amount, stance.is_stated(number))):
            found.append(Quantity(number.start, number.text, is_certain, answer is measures.YES))
    return found
