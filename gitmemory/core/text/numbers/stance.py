"""Whether a number is stated as a fact, or is chosen: a limit, a target, an order."""

from __future__ import annotations

import re

from gitmemory.core.text.numbers import number_words as words
from gitmemory.core.text.numbers.measures import MAYBE, NO, YES, Certainty
from gitmemory.core.text.numbers.numerals import Numeral

_NEAR = 3  # words
_NEAR_CHARACTERS = 7  # the same, where words are not spaced


def is_stated(number: Numeral) -> Certainty:
    if _is_chosen(number):
        return NO
    return MAYBE if _may_be_chosen(number) or _is_quoted(number) else YES


def _is_chosen(number: Numeral) -> bool:
    """Whether its own clause makes it a limit, a target or part of a rule."""
    before = _own_words(number)
    lead = " ".join(reversed(before[: _NEAR + 1])).lower()
    unspaced = "".join(reversed(number.before[:2]))[-_NEAR_CHARACTERS:]
    return (
        number.previous in ("≤", "≥")
        or number.previous.lower() in words.PICKS
        or f" {lead}".endswith(words.CEILINGS)
        or words.has_any(_up_to_a_noun(before), words.LIMITS)
        or words.has_any(before, words.INTENTS)
        or words.has_any(before[-1:], words.SETTING_ORDERS)
        or words.has_any(number.phrase[:1], words.LIMITS_AFTER)
        or any(mark in unspaced for mark in words.CHOICE_MARKS)
        or any(mark in "".join(number.after[:2])[:_NEAR_CHARACTERS] for mark in words.CHOICE_MARKS_AFTER)
    )


def _may_be_chosen(number: Numeral) -> bool:
    """Whether it is a bound, or its sentence gives an order or speaks of a choice."""
    sentence = re.findall(r"[^\W\d_]+", number.head)
    opening = sentence[:1] if ":" not in number.head else []  # else it is a label
    return (
        number.previous.lower() in words.BOUNDS
        or "[ ]" in number.head
        or words.has_any([word for word in opening if not word.endswith("s")], words.ORDERS)
        or words.has_any(sentence, words.INTENTS)
        or words.has_any(_own_words(number), words.LIMITS)
        or words.has_any(number.phrase[:2], words.LIMITS_AFTER)
        or any(mark in number.head for mark in words.CHOICE_MARKS)
    )


def _is_quoted(number: Numeral) -> bool:
    """A title, someone's words or a program's output is not the writer's own claim."""
    head = number.head
    is_output = head.count("`") % 2 and not number.tail.startswith("`")
    return bool(is_output or head.count('"') % 2) or any(head.count(a) > head.count(b) for a, b in ("“”", "«»", "「」"))


def _up_to_a_noun(before: list[str]) -> list[str]:
    """The small words that lead up to a number, and the word before those: "timeout is about"."""
    count = next((at for at, word in enumerate(before) if word.lower() not in words.SMALL_WORDS), len(before))
    return before[: min(count, _NEAR) + 1]


def _own_words(number: Numeral) -> list[str]:
    """The words of its clause, nearest first, back to the bracket that it is in. One that has closed is left out."""
    own, depth = [], 0
    for word in number.before:
        depth += (word == ")") - (word == "(")
        if depth < 0:
            break
        if not depth and word.isalpha():
            own.append(word)
    return own
