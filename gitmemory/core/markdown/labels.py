"""Recognise labels: lines such as `**Reasons:**` or `- Done so far:`, which only introduce a list.

A label acts as a heading for the items in its list. An entry's "section" is the tuple of the titles above it, and a
label appears there as a Label, so that it can be told apart from a heading's plain string.
"""

from __future__ import annotations

import math
import re
from functools import lru_cache

from gitmemory.core.text import dates
from gitmemory.core.text.numbers.quantities import find_quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import is_unspaced

_MAX_LABEL_CHARS = 400  # including its date and citations
_CHARS_PER_UNSPACED_WORD = 2  # in Chinese or Japanese

# The limits are lower for a list item. Treating a long item as a claim is safe, because it stays together with its
# nested items. The items below a paragraph are separate entries either way.
_MAX_WORDS_BEFORE_COLON = {"item": 6, "paragraph": 14}
_MAX_WORDS_IN_BOLD = {"item": 2, "paragraph": 3}

_CHECKBOX = regex(r"\[.?\]|[✅✔✓☑☒☐]")  # "[ ]", "[x]" or a tick
_CODE_SPAN = regex(r"`[^`]*`")
_TEXT_IN_BRACKETS = regex(r"\([^()]*\)|（[^（）]*）")
_ALL_BOLD = regex(r"\W*(\*\*|__)[^*_]+\1\W*")  # "**Reasons**"
# The punctuation in "Sales: up", "It works." or "Ads — too costly"
_SENTENCE_PUNCTUATION = regex(r"[.!?;:][*_]* +\S|[。！？；：][*_]*[^*_]|[.!?。！？][*_]*$| [—–] |→")
_MONEY_PERCENT_OR_COUNT = regex(r"[$€£¥] ?\d|\d ?[%€]|^\W*\d+ ")  # "$40", "15%", or a leading "3 "


class Label(str):
    """The title of a label that is a paragraph, such as "**Reasons:**"."""

    __slots__ = ()
    stored_prefix = "\t"  # marks the type in stored text; a title never contains a tab

    # Sections are keys in caches and in the history, so a label must never equal a heading with the same words.
    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __repr__(self) -> str:
        # Stored ids are hashes of this, so it must never change.
        return repr(self.stored_prefix + self)


class BulletLabel(Label):
    """The title of a label that is a list item, such as "- Done so far:", with its list nested under it."""

    __slots__ = ()
    stored_prefix = "\t\t"


def is_label_text(text: str, shape: str) -> bool:
    """Return whether the text above a list is a label, and makes no claim of its own.

    `shape` is "paragraph" or "item". A label has only a few words, and no checkbox, figure or second clause. It may
    have a date and a citation.
    """
    if len(text) > _MAX_LABEL_CHARS or "\n" in text:
        return False

    title = without_citations(dates.strip_leading_date(text)).strip()
    has_checkbox = shape == "item" and (_CHECKBOX.match(text) or _CHECKBOX.match(title))
    if has_checkbox or not _is_worded_as_label(title, text, shape):
        return False
    return not _has_figure(title)  # last, because it is by far the slowest test


def _is_worded_as_label(title: str, text: str, shape: str) -> bool:
    """Return whether the title has a label's length and punctuation. `text` is the title with its date and source."""
    has_brackets = bool(_TEXT_IN_BRACKETS.search(title))
    title = _CODE_SPAN.sub("code", title)  # a code span counts as one word
    title = _TEXT_IN_BRACKETS.sub("", title).strip()
    if _SENTENCE_PUNCTUATION.search(title):
        return False

    word_count = _count_words(title)
    if _ends_in_colon(title):
        return word_count <= _MAX_WORDS_BEFORE_COLON[shape]
    if has_brackets and word_count > 0:  # with no colon, the claim may be in the brackets
        return False
    if _ALL_BOLD.fullmatch(title):
        return word_count <= _MAX_WORDS_IN_BOLD[shape]
    if word_count == 0:
        return dates.find_leading_date(text) is not None  # a date alone is a label
    return word_count == 1 and title.isalpha()


def labels_in(section: tuple[str, ...]) -> tuple[str, ...]:
    """Return the labels in a section, outermost first. They always come after its headings."""
    return tuple(title for title in section if isinstance(title, Label))


def without_labels(section: tuple[str, ...]) -> tuple[str, ...]:
    """Return only the headings in a section."""
    return tuple(title for title in section if not isinstance(title, Label))


def format_labels(section: tuple[str, ...]) -> str:
    """Return a section's labels as text to show before an entry, such as "Never:". Return "" if it has none."""
    titles = []
    for title in labels_in(section):
        has_colon = _ends_in_colon(without_citations(title))
        titles.append(title if has_colon else f"{title}:")
    return " ".join(titles)


def with_label(label: str, text: str) -> str:
    """Put a label, if there is one, in front of an entry's text: "Never: Buy ads"."""
    return f"{label} {text}" if label else text


@lru_cache(maxsize=64)  # consecutive entries share a section, and then also share the string
def encode_section(section: tuple[str, ...]) -> str:
    """Encode a section as one string for storage, with a title on each line."""
    lines = []
    for title in section:
        prefix = title.stored_prefix if isinstance(title, Label) else ""
        lines.append(f"{prefix}{title}\n")
    return "".join(lines)


@lru_cache(maxsize=1024)  # many entries share a section
def decode_section(stored: str) -> tuple[str, ...]:
    """Decode a string that `encode_section` returned."""
    lines = stored.split("\n")[:-1]
    if Label.stored_prefix not in stored:
        return tuple(lines)
    return tuple(_decode_title(line) for line in lines)


def _decode_title(line: str) -> str:
    for label_type in (BulletLabel, Label):
        if line.startswith(label_type.stored_prefix):
            return label_type(line.removeprefix(label_type.stored_prefix))
    return line


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _has_figure(text: str) -> bool:
    """Return whether the text has an amount. A number that only names something, as in "Week 12", does not count."""
    if not re.search(r"\d", text):
        return False
    return bool(_MONEY_PERCENT_OR_COUNT.search(text) or find_quantities(text))


def _count_words(text: str) -> int:
    """Count the words in a text. For Chinese and Japanese, estimate them from the number of characters."""
    word_count = 0
    for word in text.split():
        if any(character.isalnum() and not is_unspaced(character) for character in word):
            word_count += 1
    if not text.isascii():
        unspaced_chars = sum(1 for character in text if is_unspaced(character))
        word_count += math.ceil(unspaced_chars / _CHARS_PER_UNSPACED_WORD)
    return word_count
