"""Find the measured quantities in a text, among the many numbers that are names, times or settings.

A number is a measured quantity if it is an amount of something (measures.py), and is stated as a fact rather than as a
limit or a target (stance.py). Each question is answered with yes, maybe or no, and the weaker answer counts.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.core.text import dates


class Quantity(NamedTuple):
    """A number in a text that is, or may be, a measurement."""

    start: int
    text: str  # as written, with its currency sign and unit
    is_money_or_percent: bool  # True for a sum of money or a percentage
    is_sure: bool = True  # False if it might be a name or a setting after all


def find_quantities(text: str) -> list[Quantity]:
    """Return the numbers in the text that are, or may be, measured quantities, in order."""
    if not re.search(r"\d", dates.blank_all_dates(text)):
        return []
    # These are imported here so that a git hook loads them only when there is a number to judge.
    from gitmemory.core.text.numbers import measures, numerals, stance

    measured = []
    for number in numerals.find_numerals(text):
        is_money_or_percent = measures.is_money_or_percent(number)
        amount_certainty = measures.YES if is_money_or_percent else measures.judge_amount(number)
        if amount_certainty is measures.NO:
            continue
        certainty = min(amount_certainty, stance.judge_stated_as_fact(number))
        if certainty is not measures.NO:
            measured.append(Quantity(number.start, number.text, is_money_or_percent, is_sure=certainty is measures.YES))
    return measured
