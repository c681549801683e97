"""Break an entry's text into the words, figures and signs by which entries are compared.

Dates and sources are kept apart, so that an entry with a new date or citation is still recognised.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import cached_property

from gitmemory.core.markdown.kinds import kind_named_by_key
from gitmemory.core.markdown.marks import Marks, marks_of
from gitmemory.core.text import dates
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import STOP_WORDS, split_into_words, stem

# At this many texts, the older half of the cache is dropped. A file with more entries is analyzed once for each pass.
_MAX_CACHED = 24_000
_TICKED_BOX = "[x]"
_STRIKETHROUGH = "~~"
_STATUS_SYMBOLS = "✅✔☑❌✖⛔🚫⚠🟢🟡🔴⏳"

# "[x]", "~~", "✅", the minus in "-$5", the "<" in "< 30"
_SIGN = regex(rf"^\[[xX!~-]\]|~~|[{_STATUS_SYMBOLS}]|(?<![\w)])[-+−](?=[$€£]?\d)|[<>≤≥](?= ?[$€£]?\d)")
# Any character that can start a sign. It is much faster to search for than `_SIGN`.
_SIGN_START = regex(rf"[\[~+<>−≤≥{_STATUS_SYMBOLS}-]")
# "ISS-009" in "[ ] **ISS-009** Login fails"
_SERIAL = regex(r"[\W_]{0,8}(?:\[.\] )?[\W_]{0,4}((?:[^\W\d_]{1,12}[ -]?#?|#)\d+[a-z]?)(?![\w%]|[.,]\d)")
# "notes/bank.md" in "[Bank](notes/bank.md)"
_LINK_TARGET = regex(r"\]\(([^)\s]{1,300})\)")
# The "," and the ".00" in "1,200.00"
NUMBER_FORMATTING = regex(r",(?=\d{3}\b)|\.0+$")


class AnalyzedText:
    """The parts of an entry's text that are compared.

    Attributes:
        claim: The text without its sources and dates.
        dates: The dates that the text mentions.
        words: The stems of its words, without stop words.
        signs: Its ticks, plus and minus signs and bounds. They are not words, but they change the meaning.
        fingerprint: A string that is equal for texts that differ only in dates, sources and formatting.

    Most entries are only indexed and never compared, so the other parts are computed and kept only on demand.
    """

    def __init__(self, text: str) -> None:
        self.text = text

        dated_claim = without_citations(text)
        self.dates = dates.find_dates(dated_claim)
        dates_to_hide = [mention for mention in self.dates if not dates.is_part_of_name(dated_claim, mention)]
        self.claim = dates.blank_dates(dated_claim, dates_to_hide)

        tokens = _split_into_tokens(self.claim)
        self.words = frozenset([stem(word) for word in tokens if word not in STOP_WORDS and not word[0].isdigit()])
        self.signs = _find_signs(self.claim)
        self.fingerprint = " ".join(tokens + self.signs) or without_causes(text)

    @property
    def marks(self) -> Marks:
        return marks_of(self.text)

    @cached_property
    def tokens(self) -> list[str]:
        """The words and figures of the claim, in order."""
        return list(map(sys.intern, _split_into_tokens(self.claim)))  # so that all entries share each word's memory

    @cached_property
    def figures(self) -> frozenset[str]:
        """The numbers in the claim, each in one spelling."""
        return frozenset([NUMBER_FORMATTING.sub("", token) for token in self.tokens if token[0].isdigit()])

    @cached_property
    def terms(self) -> frozenset[str]:
        """The words and the figures together."""
        return self.words | self.figures

    @cached_property
    def day(self) -> str:
        """The entry's own date, or "" if it has none."""
        return self.marks.claim_day if self.dates else ""

    @cached_property
    def key(self) -> str:
        """The name in front of a value, such as "sales" for "Sales: 6", or "" if there is none.

        A prefix such as "Lesson:" is not a key, since it names the kind of entry and not its subject.
        """
        key = self.marks.key
        if kind_named_by_key(key):
            return ""
        undated_key = dates.blank_dates(key, dates.find_dates(key))
        return " ".join(split_into_words(undated_key))

    @cached_property
    def serial(self) -> str:
        """The number that the entry starts with, such as "ISS-009" or "Run 31", in a normal form; or ""."""
        match = _SERIAL.match(self.claim.lstrip())
        return "".join(split_into_words(match[1])) if match else ""

    @cached_property
    def link(self) -> str:
        """The target of the first Markdown link, or "" if there is none."""
        match = _LINK_TARGET.search(self.text)
        return match[1] if match else ""


def _split_into_tokens(claim: str) -> list[str]:
    if claim[: len(_TICKED_BOX)].lower() == _TICKED_BOX:
        claim = claim[len(_TICKED_BOX) :]
    return split_into_words(claim)


def _find_signs(claim: str) -> list[str]:
    if not _SIGN_START.search(claim):
        return []
    signs = _SIGN.findall(claim)
    if signs.count(_STRIKETHROUGH) == 1:  # it takes two to strike text out
        signs.remove(_STRIKETHROUGH)
    return signs


class _AnalysisCache(dict[str, AnalyzedText]):
    def __missing__(self, text: str) -> AnalyzedText:
        analysis = AnalyzedText(text)
        cache_analyses([analysis])
        return analysis


_cache = _AnalysisCache()

# Return the AnalyzedText for a text. It is called in inner loops, so it is a plain dict lookup and not a function.
analyze: Callable[[str], AnalyzedText] = _cache.__getitem__


def cache_analyses(analyses: Iterable[AnalyzedText]) -> None:
    """Add analyses to the cache, so that their texts are not analyzed again. They may come from another process."""
    if len(_cache) >= _MAX_CACHED:
        for text in list(_cache)[: _MAX_CACHED // 2]:
            _cache.pop(text, None)
    for analysis in analyses:
        _cache[analysis.text] = analysis
