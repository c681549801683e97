"""The numerals in a text, each with the words around it. Digits whose very shape is a name or a time are left out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmemory.core.text import dates
from gitmemory.core.text.numbers.amounts import CURRENCY_SIGNS
from gitmemory.core.text.numbers.number_words import FUNCTION_WORDS, MAGNITUDE_MARKS
from gitmemory.core.text.patterns import regex

NAME = "§"  # stands for each character of a name or a time, so that offsets hold
_REACH = 90  # characters on either side that can bear on a numeral
_PHRASE_WORDS = 4
_UNSPACED_FROM = "\u3040"
_DATE_GAP = " " * 4  # a blanked date, which parts the words on its two sides
_AS_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u00a0\u2009\u202f\u3000\t−’、。٪٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९", "     -',;%" + "0123456789" * 3
)
_SHAPES = (
    r"\]\([^)\s]{0,500}\)",  # a link's target
    r"(?<![\w.~/@-])[\w.~/@-]{0,200}(?:://[!-~]+|[A-Za-z_]\.[a-z]{2,5}\b(?:[/#?][\w/:#?=&.-]*)?)",  # a URL or file
    r"(?<![\w.])(?!sub-)[A-Za-z_]+(?:[-/#@.][A-Za-z_]+){0,6}[-/#@]?\d\w*(?:[-/.]\w+){0,9}(?![\w.,]{0,9}%)",  # an id
    r"(?<![\d.])(?!\d{1,3}\.\d{3}\.\d{3}\b(?!\.\d))\d+(?:\.[\dx]+){2,}(?:-\w+)?",  # a version or an address
    r"(?<![\d,])\d\d?(?:,\d\d?){2,}\b(?!,\d)",  # a list
    r"(?:[#№§第]|\b[Nn][°º])[ ]?\d+(?:[-–/.]\d+)*",  # a number in a series
    r"(?<![\d:])\d\d?[:h][0-5]\d(?::\d\d)?(?!\d|m)",  # a time of day
    r"\b\d\d?(?:[-–.]\d\d?)?[ ]?(?:[apAP]\.?[mM]\b|o'clock|Uhr\b|h?[ ]?(?:UTC|GMT|CES?T)\b)|\b(?:UTC|GMT)[ ]?[+-]\d+",
    r"(?<![\d.])(?:[01]?\d|2[0-4])[ ]?[点點時时시](?![間间간])(?:[ ]?\d\d?[ ]?[分분])?",
    r"(?<![^\s(]):\d{2,5}\b",  # a port
    r"(?<![\d*/,-])(?:[\d*/,-]{1,12}[ ]){1,4}\*(?:[ ][\d*/,-]+)+",  # a cron expression
    r"\b\d{1,5}(?:[ ]?[x×][ ]?|:)\d{1,5}\b(?![.,]\d|[ ]?%)",  # a size, or proportions
    r"\b24/7\b|\b24h/24\b|(?<![\w+])\+\d{1,3}(?:[ -]\(?\d{2,4}\)?){3,5}",  # an idiom, a telephone number
)
_MAY_START = r"(?! |(?<=[A-Za-z])[A-Za-z])"  # none opens with a space or inside a word, so few places need be tried
_SHAPE = regex(f"{_MAY_START}(?:{'|'.join(_SHAPES)})", re.ASCII)
_CODE = regex(r"`[^`\n]{1,300}`")
_FIGURE_IN_CODE = regex(r"^`[~+-]?\d|[$€£]\d[\d.,]|\d%")  # "`14 passed`" is output, and no command
_DIGITS = r"\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?![\d/%-])|\d+(?:[.,]\d+)*"
_NUMERAL = regex(
    rf"""(?<![\w.@^\\])(?<!\d,)
    (?P<sign>(?:(?:US|[ACR])?\$|[{CURRENCY_SIGNS}])[ ]?)?
    (?P<digits>{_DIGITS})
    (?:(?P<link>[-–/]|[ ]?(?:→|->)[ ]?)(?P<second>\d+(?:[.,]\d+)*))?
    (?P<unit>[ ]?[%{CURRENCY_SIGNS}](?!\d)|°[CF]?|[A-Za-z×]\w*)?(?P<plus>\+)?""",
    re.VERBOSE | re.ASCII,
)
_STEP = regex(r"(?<![^\s(])\d\d?(?=[.)] )")
_JOINED = regex(r"(?:[À-ӿ]-?|(?:[A-Za-rt-z\d_]|\.[a-z]s):)$")  # шаг-2, node:20 and app.js:37, but not users:400
_CLAUSE_END = regex(r"[.!?](?:\s|$)|[;|\n]|,(?!\d)|\s[-–—·]\s")
_SENTENCE_END = regex(r"[.!?]\s|[;\n]")
_TOKEN = regex(rf"[A-Za-z]+(?![^\W\d_])|[^\W\d_]+|\d+|{NAME}+|[^\s*_`]")


class Numeral(NamedTuple):
    start: int
    text: str  # as written, with its sign and unit
    sign: str  # of a currency
    digits: str
    link: str  # what joins it to a second number: "-", "/" or "→"; or ""
    second: str
    unit: str  # the letters or the sign that touch it
    has_plus: bool
    before: list[str]  # the words and signs of its clause, nearest first
    after: list[str]  # likewise
    head: str  # its sentence, up to it
    tail: str  # the text after it
    phrase: list[str]  # the words after it, as far as they can be what it counts

    @property
    def previous(self) -> str:
        return self.before[0] if self.before else ""

    @property
    def following(self) -> str:
        return self.after[0] if self.after else ""

    @property
    def mark(self) -> str:
        """The run of Chinese, Japanese or Korean that follows it, less any "ten thousand"."""
        if self.following < _UNSPACED_FROM:
            return ""
        return self.following.lstrip(MAGNITUDE_MARKS) or "".join(self.after[1:2])


def numerals(text: str) -> Iterator[Numeral]:
    masked = text.translate(_AS_ASCII)
    undated = dates.blank(masked, dates.mentions(masked))
    prose = _CODE.sub(lambda code: code[0] if _FIGURE_IN_CODE.search(code[0]) else _as_name(code), undated)
    masked = _without_steps(_SHAPE.sub(_as_name, prose))
    for match in _NUMERAL.finditer(masked):
        start, end = match.span()
        if not match["sign"] and "%" not in match[0] and _JOINED.search(text, max(0, start - 3), start):
            continue
        head = _SENTENCE_END.split(masked[max(0, start - _REACH) : start])[-1]
        tail = masked[end : end + _REACH]
        clause = _CLAUSE_END.split(head)[-1]
        after = _TOKEN.findall(_CLAUSE_END.split(tail)[0].partition(_DATE_GAP)[0])
        yield Numeral(
            start,
            text[start:end].strip(),
            (match["sign"] or "").strip(),
            match["digits"],
            (match["link"] or "").strip().replace("->", "→").replace("–", "-"),
            match["second"] or "",
            (match["unit"] or "").strip(),
            bool(match["plus"]),
            _TOKEN.findall(_after_last_date(clause))[::-1],
            after,
            head,
            tail,
            _phrase(after) if tail[:1] in " *_`" else [],
        )


def _as_name(match: re.Match[str]) -> str:
    return NAME * len(match[0])


def _without_steps(text: str) -> str:
    """Numbers that count up from 1, each before a stop or a bracket, only mark the steps of a list."""
    steps: list[re.Match[str]] = []
    for match in _STEP.finditer(text):
        if int(match[0]) == len(steps) + 1:
            steps.append(match)
    for step in steps if steps[1:] else ():
        text = text[: step.start()] + _as_name(step) + text[step.end() :]
    return text


def _phrase(after: list[str]) -> list[str]:
    phrase: list[str] = []
    for word in after:
        if word == "-" and phrase:
            continue
        if not word.isalpha() or word >= _UNSPACED_FROM or word.lower() in FUNCTION_WORDS:
            break
        phrase.append(word)
    return phrase[:_PHRASE_WORDS]


def _after_last_date(clause: str) -> str:
    return clause if clause.rstrip().endswith(":") else clause.rpartition(_DATE_GAP)[2]
