"""Find the numbers in a text, each with the words around it.

Digits that are plainly not a quantity, such as those in a date, a URL, a version or a time of day, are skipped.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmemory.core.text import dates
from gitmemory.core.text.numbers.amounts import CURRENCY_SIGNS
from gitmemory.core.text.numbers.number_words import CJK_MAGNITUDES, FUNCTION_WORDS
from gitmemory.core.text.patterns import regex

MASK = "§"  # replaces each character of a name or a time, so that the rest of the text keeps its offsets

_CONTEXT_CHARS = 90
_NAME_PREFIX_CHARS = 3
_MAX_PHRASE_WORDS = 4
_FIRST_CJK_CHARACTER = "\u3040"
_BLANKED_DATE = " " * 4  # dates are replaced with spaces, and the words on their two sides are unrelated

_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_PUNCTUATION_TO_ASCII = str.maketrans("\u00a0\u2009\u202f\u3000\t−’、。٪", "     -',;%")
# Arabic, Persian and Devanagari digits
_DIGITS_TO_ASCII = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९", "0123456789" * 3)
_TO_ASCII = _FULL_WIDTH_TO_ASCII | _PUNCTUATION_TO_ASCII | _DIGITS_TO_ASCII

_NAME_OR_TIME_PATTERNS = (
    # The target of a Markdown link: "](page2)"
    r"\]\([^)\s]{0,500}\)",
    # A URL or a file name: "https://shop.example/2", "q3_sales.csv"
    r"(?<![\w.~/@-])[\w.~/@-]{0,200}(?:://[!-~]+|[A-Za-z_]\.[a-z]{2,5}\b(?:[/#?][\w/:#?=&.-]*)?)",
    # An id: "GPT-4", "v2", "PR#12"
    r"(?<![\w.])(?!sub-)[A-Za-z_]+(?:[-/#@.][A-Za-z_]+){0,6}[-/#@]?\d\w*(?:[-/.]\w+){0,9}(?![\w.,]{0,9}%)",
    # A version or an IP address: "1.2.3", but not the number "1.200.000"
    r"(?<![\d.])(?!\d{1,3}\.\d{3}\.\d{3}\b(?!\.\d))\d+(?:\.[\dx]+){2,}(?:-\w+)?",
    # A list: "1,2,3"
    r"(?<![\d,])\d\d?(?:,\d\d?){2,}\b(?!,\d)",
    # A number in a series: "#12", "№ 4"
    r"(?:[#№§第]|\b[Nn][°º])[ ]?\d+(?:[-–/.]\d+)*",
    # A time of day: "14:30", "14h30"
    r"(?<![\d:])\d\d?[:h][0-5]\d(?::\d\d)?(?!\d|m)",
    # An hour or a time zone: "9 am", "14 UTC", "GMT+2"
    r"\b\d\d?(?:[-–.]\d\d?)?[ ]?(?:[apAP]\.?[mM]\b|o'clock|Uhr\b|h?[ ]?(?:UTC|GMT|CES?T)\b)|\b(?:UTC|GMT)[ ]?[+-]\d+",
    # A time of day in Chinese, Japanese or Korean: "9点30分"
    r"(?<![\d.])(?:[01]?\d|2[0-4])[ ]?[点點時时시](?![間间간])(?:[ ]?\d\d?[ ]?[分분])?",
    # A port: ":8080"
    r"(?<![^\s(]):\d{2,5}\b",
    # A cron expression: "0 9 * * 1"
    r"(?<![\d*/,-])(?:[\d*/,-]{1,12}[ ]){1,4}\*(?:[ ][\d*/,-]+)+",
    # Dimensions or proportions: "1920x1080", "16:9"
    r"\b\d{1,5}(?:[ ]?[x×][ ]?|:)\d{1,5}\b(?![.,]\d|[ ]?%)",
    # "24/7", or an international telephone number
    r"\b24/7\b|\b24h/24\b|(?<![\w+])\+\d{1,3}(?:[ -]\(?\d{2,4}\)?){3,5}",
)
# None of those patterns starts at a space or inside a word. Checking that first makes the search much faster.
_POSSIBLE_START = r"(?! |(?<=[A-Za-z])[A-Za-z])"
_NAME_OR_TIME = regex(f"{_POSSIBLE_START}(?:{'|'.join(_NAME_OR_TIME_PATTERNS)})", re.ASCII)

_CODE_SPAN = regex(r"`[^`\n]{1,300}`")
# "`14 passed`", "`$40`" or "`95%`". Such a code span is a program's output, and not a command or a name.
_FIGURE_IN_CODE = regex(r"^`[~+-]?\d|[$€£]\d[\d.,]|\d%")
# "1 200,50" or "1,200.50"
_DIGITS = r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?![\d/%-])|\d+(?:[.,]\d+)*"
# "$1,200", "40ms", "3-5", "12 -> 15", "500+"
_NUMERAL = regex(
    rf"""(?<![\w.@^\\])(?<!\d,)
    (?P<currency_sign>(?:(?:US|[ACR])?\$|[{CURRENCY_SIGNS}])[ ]?)?
    (?P<digits>{_DIGITS})
    (?:(?P<link>[-–/]|[ ]?(?:→|->)[ ]?)(?P<second_digits>\d+(?:[.,]\d+)*))?
    (?P<unit>[ ]?[%{CURRENCY_SIGNS}](?!\d)|°[CF]?|[A-Za-z×]\w*)?(?P<plus>\+)?""",
    re.VERBOSE | re.ASCII,
)
# The 2 of "2. " or "2) "
_STEP_NUMBER = regex(r"(?<![^\s(])\d\d?(?=[.)] )")
# The text before the number in "шаг-2", "node:20" and "app.js:37", but not in "users:400"
_NAME_PREFIX = regex(r"(?:[À-ӿ]-?|(?:[A-Za-rt-z\d_]|\.[a-z]s):)$")
# The end of a sentence or a table cell, a comma that is not inside a number, or " - "
_CLAUSE_END = regex(r"[.!?](?:\s|$)|[;|\n]|,(?!\d)|\s[-–—·]\s")
_SENTENCE_END = regex(r"[.!?]\s|[;\n]")
# A word, a number, a masked name, or one punctuation mark. Emphasis marks are skipped.
_TOKEN = regex(rf"[A-Za-z]+(?![^\W\d_])|[^\W\d_]+|\d+|{MASK}+|[^\s*_`]")


class Numeral(NamedTuple):
    """A number in a text, with its context. A part that it does not have is empty."""

    start: int
    text: str  # as written, with its currency sign and unit
    currency_sign: str  # before the digits
    digits: str  # with any separators: "1,200.50"
    link: str  # what joins it to a second number: "-", "/" or "→"
    second_digits: str  # that second number
    unit: str  # the letters or sign attached to its end: "ms", "k", "%"
    has_plus: bool  # "500+"
    words_before: list[str]  # the words and punctuation of its clause, nearest first
    words_after: list[str]  # likewise
    text_before: str  # from the start of its sentence
    text_after: str
    noun_phrase: list[str]  # the words after it that could say what it counts: "new orders" in "3 new orders in May"

    @property
    def previous_word(self) -> str:
        return self.words_before[0] if self.words_before else ""

    @property
    def next_word(self) -> str:
        return self.words_after[0] if self.words_after else ""

    @property
    def cjk_suffix(self) -> str:
        """The Chinese, Japanese or Korean text after the number, skipping a magnitude such as 万 (ten thousand)."""
        if self.next_word < _FIRST_CJK_CHARACTER:
            return ""
        if suffix := self.next_word.lstrip(CJK_MAGNITUDES):
            return suffix
        return self.words_after[1] if len(self.words_after) > 1 else ""


def find_numerals(text: str) -> Iterator[Numeral]:
    """Yield each number in the text that could be a quantity."""
    masked = _mask_names_and_times(text)
    for match in _NUMERAL.finditer(masked):
        start = match.start()
        is_money_or_percent = match["currency_sign"] or "%" in match[0]
        if is_money_or_percent or not _NAME_PREFIX.search(text, max(0, start - _NAME_PREFIX_CHARS), start):
            yield _make_numeral(match, text, masked)


def _make_numeral(match: re.Match[str], text: str, masked: str) -> Numeral:
    start, end = match.span()
    parts = match.groupdict(default="")

    text_before = _SENTENCE_END.split(masked[max(0, start - _CONTEXT_CHARS) : start])[-1]
    clause_before = _CLAUSE_END.split(text_before)[-1]
    if not clause_before.rstrip().endswith(":"):  # a label may include a date: "Sales on 2026-03-02: 6"
        clause_before = clause_before.rpartition(_BLANKED_DATE)[2]

    text_after = masked[end : end + _CONTEXT_CHARS]
    clause_after = _CLAUSE_END.split(text_after)[0].partition(_BLANKED_DATE)[0]
    words_after = _TOKEN.findall(clause_after)
    is_separate_word = text_after[:1] in " *_`"

    return Numeral(
        start=start,
        text=text[start:end].strip(),
        currency_sign=parts["currency_sign"].strip(),
        digits=parts["digits"],
        link=parts["link"].strip().replace("->", "→").replace("–", "-"),
        second_digits=parts["second_digits"],
        unit=parts["unit"].strip(),
        has_plus=bool(parts["plus"]),
        words_before=_TOKEN.findall(clause_before)[::-1],
        words_after=words_after,
        text_before=text_before,
        text_after=text_after,
        noun_phrase=_take_noun_phrase(words_after) if is_separate_word else [],
    )


def _mask_names_and_times(text: str) -> str:
    """Return text of the same length, with ASCII digits, dates blanked, and code, names and times masked."""
    text = text.translate(_TO_ASCII)
    text = dates.blank_all_dates(text)
    text = _CODE_SPAN.sub(_mask_code, text)
    text = _NAME_OR_TIME.sub(_mask, text)
    return _mask_step_numbers(text)


def _mask(match: re.Match[str]) -> str:
    return MASK * len(match[0])


def _mask_code(code_span: re.Match[str]) -> str:
    if _FIGURE_IN_CODE.search(code_span[0]):
        return code_span[0]
    return _mask(code_span)


def _mask_step_numbers(text: str) -> str:
    """Mask the numbers of an inline list that counts up from 1, as in "1) build 2) test"."""
    steps: list[re.Match[str]] = []
    for match in _STEP_NUMBER.finditer(text):
        if int(match[0]) == len(steps) + 1:
            steps.append(match)
    if len(steps) < 2:
        return text

    for step in steps:
        text = text[: step.start()] + _mask(step) + text[step.end() :]
    return text


def _take_noun_phrase(words_after: list[str]) -> list[str]:
    """Return the first few words, stopping at punctuation, at CJK text, or at a function word such as "in"."""
    phrase: list[str] = []
    for word in words_after:
        if word == "-" and phrase:
            continue
        if not word.isalpha() or word >= _FIRST_CJK_CHARACTER or word.lower() in FUNCTION_WORDS:
            break
        phrase.append(word)
    return phrase[:_MAX_PHRASE_WORDS]
