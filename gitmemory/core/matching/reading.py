"""An entry reduced to what identifies it. Dates and sources are kept out of its identity."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from gitmemory.core.markdown.kinds import label_kind
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import STOP_WORDS, stem, tokens

_REMEMBERED = 12_000  # readings; the older half then goes
_SIGNS = regex(r"^\[[xX!~-]\]|~~|[✅✔☑❌✖⛔🚫⚠🟢🟡🔴⏳]|(?<![\w)])[-+−](?=[$€£]?\d)|[<>≤≥](?= ?[$€£]?\d)")
_SIGN_CUE = regex(r"[\[~+<>\u2212-\U0001ffff-]")
_SERIAL = regex(r"[\W_]{0,8}(?:\[.\] )?[\W_]{0,4}((?:[^\W\d_]{1,12}[ -]?#?|#)\d+[a-z]?)(?![\w%]|[.,]\d)")
_LINK = regex(r"\]\(([^)\s]{1,300})\)")
THOUSANDS = regex(r",(?=\d{3}\b)|\.0+$")


class EntryIdentity:
    def __init__(self, text: str) -> None:
        self.text, self.marks = text, marks_of(text)
        bare = self.marks.claim
        self.dates = dates.mentions(bare)
        self.claim = dates.blank(bare, [found for found in self.dates if not dates.in_name(bare, found)])
        self.tokens = tokens(self.claim[3:] if self.claim[:3].lower() == "[x]" else self.claim)
        self.words = frozenset(stem(word) for word in self.tokens if word not in STOP_WORDS and not word[0].isdigit())
        self.figures = frozenset(THOUSANDS.sub("", word) for word in self.tokens if word[0].isdigit())
        # Ticks, signs and bounds are no words, yet they change the meaning.
        self.signs = _SIGNS.findall(self.claim) if _SIGN_CUE.search(self.claim) else []
        if self.signs.count("~~") == 1:  # it strikes nothing out without a second
            self.signs.remove("~~")
        self.fingerprint = " ".join((*self.tokens, *self.signs)) or text

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.words | self.figures

    @cached_property
    def day(self) -> str:
        """The entry's own date, or "" for none."""
        return self.marks.claim_day if self.dates else ""

    @cached_property
    def key(self) -> str:
        """The label in "Sales: 6". A label such as "Lesson" names a kind, not a subject."""
        key = self.marks.key
        if label_kind(key):
            return ""
        return " ".join(tokens(dates.blank(key, dates.mentions(key))))

    @cached_property
    def serial(self) -> str:
        """An opening number that tells siblings apart, such as "ISS-009" or "Run 31"."""
        match = _SERIAL.match(self.claim.lstrip())
        return "".join(tokens(match[1])) if match else ""

    @cached_property
    def link(self) -> str:
        match = _LINK.search(self.text)
        return match[1] if match else ""


class _Readings(dict[str, EntryIdentity]):
    def __missing__(self, text: str) -> EntryIdentity:
        reading = EntryIdentity(text)
        remember([reading])
        return reading


_readings = _Readings()
read: Callable[[str], EntryIdentity] = _readings.__getitem__


def remember(readings: Iterable[EntryIdentity]) -> None:
    """Spare `read` the work for these, which may come from another process."""
    if len(_readings) >= _REMEMBERED:
        for text in list(_readings)[: _REMEMBERED // 2]:
            _readings.pop(text, None)
    _readings.update({each.text: each for each in readings})
