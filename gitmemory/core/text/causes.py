"""Read and write the mark that says which entries an entry rests on: `(because: kr6l3mwh, vqyydywb)`.

The mark may share its brackets with other tags, as in `(source: Stripe; because: kr6l3mwh)`. If it holds anything but
ids, as "(because: the shop closed)" does, it is prose.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from gitmemory.core.text import tags
from gitmemory.core.text.patterns import regex

# Eight base 32 digits. A capitalised word such as "Facebook" is a name, and "estimate" is a tag of its own.
_ID = r"\b(?![A-Z][a-z]{7}|estimate)[A-Za-z2-7]{8}\b"
_QUOTED_ID = rf"`?{_ID}`?"
_ID_LIST = rf"{_QUOTED_ID}(?:(?:\s*[,;，、&+]\s*|\s+)(?:and\s+)?{_QUOTED_ID})*"
_NAME = rf"[*_]{{0,2}}(?i:{tags.BECAUSE})[*_]{{0,2}}\s*[:：][*_]{{0,2}}"  # "because:", "**Because:**"
# The mark starts at an opening bracket or after another tag, and ends at a closing bracket or before another tag.
_MARK = regex(
    rf"(?P<opening>[(\[（;,])\s*{_NAME}\s*(?P<ids>{_ID_LIST})"
    r"(?:[\s,;.]*(?P<closing>[)\]）])|\s*(?P<separator>[;,])\s*(?=\w+ ?[:：]|(?:estimate|plan|pinned)\b))"
)
# "shipping problems", "shipping and handling". Nearly every id has a digit or four consonants in a row.
_PHRASE = regex(r"(?i)(?!.*[^aeiouy\s]{4})[a-z]+(?:\s+[a-z]+)+")
# The rest of the brackets that a mark shares with later tags, which may hold one more pair of brackets
_CLOSES_BRACKETS = regex(r"[^()\[\]（）]{0,300}(?:[(\[（][^()\[\]（）]{0,300}[)\]）][^()\[\]（）]{0,300})?[)\]）]")
# In lower-case text, a "because" that is not directly followed by a word, as it is in most prose
_POSSIBLE_NAME = regex(rf"{tags.BECAUSE}(?! [a-z])")
_ONE_ID = regex(_ID)
_SEPARATORS = ";,"
_EMPHASIS = ("*", "_")


def find_causes(text: str) -> list[str]:
    """Return the ids that the text's marks name, each once, in the order written."""
    ids = [cause.lower() for mark in _find_marks(text) for cause in _ONE_ID.findall(mark["ids"])]
    return list(dict.fromkeys(ids))


def may_have_causes(text: str) -> bool:
    """Return False if no part of the text has a mark. This is much faster than `find_causes`."""
    lowered = text.lower()
    return tags.BECAUSE in lowered and bool(_POSSIBLE_NAME.search(lowered))


def format_causes(ids: Iterable[str]) -> str:
    """Return the text to append to an entry for its causes: " (because: kr6l3mwh, vqyydywb)", or "" for none."""
    listed = ", ".join(dict.fromkeys(ids))
    if not listed:
        return ""
    return " " + tags.format_tag(tags.BECAUSE, listed)


def without_causes(text: str) -> str:
    """Return the text as it would be if nobody had added a mark. Tags that share a mark's brackets stay."""
    for mark in reversed(_find_marks(text)):
        start, end = _span_to_remove(mark)
        before = text[:start]
        after = text[end:]
        if _has_own_brackets(mark):
            while before.endswith(_EMPHASIS) and after.startswith(before[-1]):  # "*(because: kr6l3mwh)*"
                before = before[:-1]
                after = after[1:]
            if not before.strip():
                after = after.lstrip()
            elif not after[:1].isalnum():
                before = before.rstrip()
        text = before + after
    return text


def _find_marks(text: str) -> list[re.Match[str]]:
    if not may_have_causes(text):
        return []
    marks = []
    for mark in _MARK.finditer(text):
        is_in_brackets = mark["closing"] or _CLOSES_BRACKETS.match(text, mark.end())
        if is_in_brackets and not _PHRASE.fullmatch(mark["ids"]):
            marks.append(mark)
    return marks


def _has_own_brackets(mark: re.Match[str]) -> bool:
    return mark["opening"] not in _SEPARATORS and bool(mark["closing"])


def _span_to_remove(mark: re.Match[str]) -> tuple[int, int]:
    """Return the offsets of a mark, without the brackets or the separator that the tags beside it still need."""
    if _has_own_brackets(mark):
        return mark.span()
    if mark["opening"] not in _SEPARATORS:
        return mark.end("opening"), mark.end()
    if mark["closing"]:
        return mark.start(), mark.start("closing")
    return mark.start(), mark.start("separator")
