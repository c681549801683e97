"""A clause as a row of terms: words, names, figures and dates."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from gitmemory.text import dates
from gitmemory.text.patterns import regex
from gitmemory.text.statements import cues
from gitmemory.text.words import is_unspaced, one_line, tokens

_DATE = "\ue000"  # a private character, before a date that no later step may cut up
_MARKUP = str.maketrans(
    {"*": "", "`": "", "\\": "", "’": "'", "\ufe0f": "", "“": '"', "”": '"', "。": ". ", "、": ", "}
)
_STRUCK = regex(r"~~[^~]{1,500}~~")
_LINK = regex(r"\[([^\[\]]{1,200})\]\(([^()\s]{1,300})\)")
_CONTRACTION = regex(r"(?i)(?:\b(?:ca|wo))?n't\b|'s\b|\b(?:[ldnj]|qu)'")
_SPACED_FIGURE = regex(r"(?<=\d) (?=\d{3}\b|[%€$£])|(?<=[<>≤≥#]) (?=[$€£]?\d)")
_SET_APART = regex(r":(?![/\d])|:(?<!\d:)(?=\d{1,3}\b)|(?<![<>])=|[✅✔☑⏳☐]")
_FIGURE = regex(
    r"([~≈<>≤≥=+−$€£¥₹-]{0,3})(\d[\d.,]{0,20}(?:[-–/:]\d[\d.,]{0,20})?)([%€$£+]?[A-Z]{0,3}|[%€$£+]?[a-z/]{1,12})"
)
_THOUSANDS = regex(r",(?=\d{3}\b)|[.,]0+$")
_PUNCTUATION = "\"'.,;!?()[]{}«»_…"
_LONGEST_CUE = 3  # characters, in a script without spaces


class Term(NamedTuple):
    kind: Literal["word", "name", "figure", "date"]  # a name has a digit or a joint in it, as ISS-9 and a.io have
    key: str  # the same for two spellings
    shown: str
    unit: str = ""  # of a figure


@lru_cache(maxsize=1024)
def prepared(text: str) -> str:
    """`text` in one spelling, without markup or what is struck out, and with each date as one piece."""
    text = _STRUCK.sub(" ", text).translate(_MARKUP)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("，", ", ").replace("；", "; ").replace("：", ": "))
    for found in reversed(dates.mentions(text)):
        if not dates.in_name(text, found):
            day = found.value or "-".join(tokens(found.text))
            text = f"{text[: found.start]} {_DATE}{day} {text[found.end :]}"
    text = _CONTRACTION.sub(
        lambda match: " not" if match[0].lower().endswith("n't") else " ", _LINK.sub(r"\1 \2", text)
    )
    text = text.replace("->", " → ").replace("→", " → ")
    return _SET_APART.sub(r" \g<0> ", _SPACED_FIGURE.sub("", text))


def readable(clause: str) -> str:
    """A part of a `prepared` text, fit to be quoted."""
    return one_line(clause.replace(_DATE, "")).replace(" :", ":")


@lru_cache(maxsize=4096)
def terms_in(clause: str) -> list[Term]:
    """The clause is a part of a `prepared` text."""
    found: list[Term] = []
    for term in (term for chunk in clause.split() for term in _terms_of(chunk)):
        if found and (phrase := f"{found[-1].key}_{term.key}") in cues.ALL:
            found[-1] = Term("word", phrase, f"{found[-1].shown} {term.shown}")
        else:
            found.append(term)
    return found


@lru_cache(maxsize=65536)
def _terms_of(chunk: str) -> tuple[Term, ...]:
    if chunk.isascii() or not any(map(is_unspaced, chunk)):
        return tuple(_spaced(chunk))
    runs = (("".join(run), is_run) for is_run, run in groupby(chunk, is_unspaced))
    return tuple(term for run, is_run in runs for term in (_unspaced(run) if is_run else _spaced(run)))


def _spaced(chunk: str) -> Iterator[Term]:
    shown = chunk.strip(_PUNCTUATION)
    if shown.startswith(_DATE):
        yield Term("date", shown[1:], shown[1:], "date")
    elif figure := _FIGURE.fullmatch(shown):
        sign, digits, unit = figure.groups()
        unit, _, period = unit.partition("/")
        digits = _THOUSANDS.sub("", digits).replace(",", ".")
        if unit in ("k", "K") and digits.replace(".", "", 1).isdecimal():
            digits, unit = f"{float(digits) * 1000:.0f}", ""
        yield Term("figure", "-" * (sign[:1] in ("-", "−")) + digits, shown, sign.lstrip("-−") + unit.lower())
        yield from _spaced(period)
    elif (lower := shown.lower()) in cues.NUMBERS:
        yield Term("figure", cues.NUMBERS[lower], shown)
    elif lower in cues.ALL:
        yield Term("word", lower, shown)
    elif words := tokens(shown):
        if shown.replace("-", "").isalpha():
            yield from (Term("word", cues.SYNONYMS.get(word, word), shown) for word in words)
        else:
            yield Term("name", " ".join(words), shown)


def _unspaced(run: str) -> Iterator[Term]:
    """The cues in it, the longest first, and what lies between them."""
    start = at = 0
    while at < len(run):
        cue = next((run[at : at + size] for size in range(_LONGEST_CUE, 0, -1) if run[at : at + size] in cues.ALL), "")
        if cue:
            yield from (Term("word", each, each) for each in (run[start:at], cue) if each)
            start = at + len(cue)
        at += len(cue) or 1
    if start < len(run):
        yield Term("word", run[start:], run[start:])
