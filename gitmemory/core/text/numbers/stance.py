"""Decide whether a number is stated as a fact ("sold 40"), or was chosen as a limit, target or setting ("max 40")."""

from __future__ import annotations

from gitmemory.core.text.numbers import number_words as words
from gitmemory.core.text.numbers.measures import MAYBE, NO, YES, Certainty
from gitmemory.core.text.numbers.numerals import Numeral
from gitmemory.core.text.patterns import regex

_NEARBY_WORDS = 4
_NEARBY_CJK_CHARS = 7  # about the same distance, in Chinese, Japanese or Korean
_QUOTATION_MARKS = (("“", "”"), ("«", "»"), ("「", "」"))
_WORD = regex(r"[^\W\d_]+")


def judge_stated_as_fact(number: Numeral) -> Certainty:
    """Return how certain it is that the writer states the number as a fact."""
    if _is_chosen(number):
        return NO
    if _may_be_chosen(number) or _is_quoted(number):
        return MAYBE
    return YES


def _is_chosen(number: Numeral) -> bool:
    """Return whether the number's own clause makes it a limit, a target or part of a rule."""
    if number.previous_word in ("≤", "≥") or number.previous_word.lower() in words.SELECTORS:
        return True

    before = _clause_words_before(number)
    phrase_before = " ".join(reversed(before[:_NEARBY_WORDS])).lower()
    if f" {phrase_before}".endswith(words.LIMIT_PHRASES):
        return True
    if words.has_any(_back_to_subject(before), words.LIMITS_BEFORE):
        return True
    if words.has_any(number.noun_phrase[:1], words.LIMITS_AFTER):
        return True

    starts_with_instruction = words.has_any(before[-1:], words.SETTING_IMPERATIVES)
    if starts_with_instruction or words.has_any(before, words.INTENTS):
        return True
    return _has_cjk_limit(number)


def _has_cjk_limit(number: Numeral) -> bool:
    before = "".join(reversed(number.words_before[:2]))[-_NEARBY_CJK_CHARS:]
    after = "".join(number.words_after[:2])[:_NEARBY_CJK_CHARS]
    return words.contains_any(before, words.CJK_LIMITS_BEFORE) or words.contains_any(after, words.CJK_LIMITS_AFTER)


def _may_be_chosen(number: Numeral) -> bool:
    """Return whether the number is a bound, or its sentence is a task, gives an instruction or mentions a limit."""
    sentence_words = _WORD.findall(number.text_before)
    starts_with_label = ":" in number.text_before
    is_open_task = "[ ]" in number.text_before
    return (
        number.previous_word.lower() in words.COMPARISONS
        or is_open_task
        or (not starts_with_label and _starts_with_imperative(sentence_words))
        or words.has_any(sentence_words, words.INTENTS)
        or words.has_any(_clause_words_before(number), words.LIMITS_BEFORE)
        or words.has_any(number.noun_phrase[:2], words.LIMITS_AFTER)
        or words.contains_any(number.text_before, words.CJK_LIMITS_BEFORE)
    )


def _starts_with_imperative(sentence_words: list[str]) -> bool:
    if not sentence_words or sentence_words[0].endswith("s"):  # "Posts" is a noun, though "Post" may be a verb
        return False
    return words.has_any(sentence_words[:1], words.IMPERATIVES)


def _is_quoted(number: Numeral) -> bool:
    """Return whether the number is in a quotation or in a program's output, and so is not the writer's own claim."""
    before = number.text_before
    is_in_code = before.count("`") % 2 == 1
    if is_in_code and not number.text_after.startswith("`"):
        return True
    if before.count('"') % 2 == 1:
        return True
    return any(before.count(opening) > before.count(closing) for opening, closing in _QUOTATION_MARKS)


def _back_to_subject(words_before: list[str]) -> list[str]:
    """Return the nearest words, up to the first that is not a small word. For "the timeout is about 5", "timeout"."""
    taken = []
    for word in words_before[:_NEARBY_WORDS]:
        taken.append(word)
        if word.lower() not in words.SMALL_WORDS:
            break
    return taken


def _clause_words_before(number: Numeral) -> list[str]:
    """Return the words before the number in its clause, nearest first.

    Skip any words in earlier brackets. If the number is itself in brackets, stop where they open.
    """
    clause_words = []
    bracket_depth = 0
    for word in number.words_before:
        if word == ")":
            bracket_depth += 1
        elif word == "(":
            if bracket_depth == 0:
                break
            bracket_depth -= 1
        elif bracket_depth == 0 and word.isalpha():
            clause_words.append(word)
    return clause_words
