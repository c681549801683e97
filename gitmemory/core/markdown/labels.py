"""Labels: lines such as `**Reasons:**` or `- Done so far:`, which only introduce a list and so work as headings.

A label is a title in its items' section. Its type tells it from a heading's title.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from gitmemory.core.text import dates
from gitmemory.core.text.numbers.quantities import quantities
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import is_unspaced

_LONGEST = 400  # characters, with its date and sources
_LETTERS_OF_A_WORD = 2  # in a script that has no spaces
# The most words of a label that ends in a colon, and of one that is only bold. A bullet with more is taken for a claim,
# which is safe, as it stays with its children. The items below a paragraph are entries of their own either way.
_MOST_WORDS = {"item": (6, 2), "paragraph": (14, 3)}

_CHECKBOX = regex(r"\[.?\]|[✅✔✓☑☒☐]")
_CODE = regex(r"`[^`]*`")
_BRACKETS = regex(r"\([^()]*\)|（[^（）]*）")
_BOLD = regex(r"\W*(\*\*|__)[^*_]+\1\W*")
_BETWEEN_CLAUSES = regex(r"[.!?;:][*_]* +\S|[。！？；：][*_]*[^*_]|[.!?。！？][*_]*$| [—–] |→")
_SUM = regex(r"[$€£¥] ?\d|\d ?[%€]|^\W*\d+ ")


class Label(str):
    """The title of a label that is a paragraph."""

    __slots__ = ()
    stored_prefix = "\t"  # no title has a tab of its own

    # Sections are keys of caches and of the history, where a label must not pass for a heading with the same words.
    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __repr__(self) -> str:
        """Places and ids are digests of this, so it must never change."""
        return repr(self.stored_prefix + self)


class BulletLabel(Label):
    """The title of a label that is a list item, with its items nested under it."""

    __slots__ = ()
    stored_prefix = "\t\t"


def only_introduces(text: str, shape: str) -> bool:
    """Return whether a paragraph or an item that stands above a list says nothing of its own.

    It may have a date and a source. It has no checkbox, figure or second clause, and only a few words.
    """
    if len(text) > _LONGEST or "\n" in text:
        return False
    words = without_citations(dates.without_leading(text)).strip()
    has_checkbox = shape == "item" and (_CHECKBOX.match(text) or _CHECKBOX.match(words))
    if has_checkbox or _has_figure(words):
        return False
    has_aside = bool(_BRACKETS.search(words))
    words = _BRACKETS.sub("", _CODE.sub("code", words)).strip()
    if _BETWEEN_CLAUSES.search(words):
        return False
    count = _count_words(words)
    most_before_colon, most_in_bold = _MOST_WORDS[shape]
    if words.rstrip("*_ ").endswith((":", "：")):
        return count <= most_before_colon
    if has_aside and count:  # with no colon, the brackets may hold the claim
        return False
    if _BOLD.fullmatch(words):
        return count <= most_in_bold
    if not count:
        return dates.leading(text) is not None
    return count == 1 and words.isalpha()


def labels_in(section: tuple[str, ...]) -> tuple[str, ...]:
    """Return the labels of a section, outermost first. They always come after its headings."""
    return tuple(title for title in section if isinstance(title, Label))


def without_labels(section: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(title for title in section if not isinstance(title, Label))


def label_of(section: tuple[str, ...]) -> str:
    """Return the words to show before an entry of this section. Return "" if it has no label."""
    titles = []
    for title in labels_in(section):
        has_colon = without_citations(title).rstrip("*_ ").endswith((":", "："))
        titles.append(title if has_colon else f"{title}:")
    return " ".join(titles) if titles else ""


def with_label(label: str, text: str) -> str:
    """Return an entry's text as it is shown, as in "Never: Buy ads"."""
    return f"{label} {text}" if label else text


def stored_section(section: Iterable[str]) -> str:
    """Return a section as one string, with a title on each line."""
    return "".join(f"{title.stored_prefix if isinstance(title, Label) else ''}{title}\n" for title in section)


def section_from(stored: str) -> tuple[str, ...]:
    """Return the section that `stored_section` was given."""
    titles = stored.split("\n")[:-1]
    if Label.stored_prefix not in stored:
        return tuple(titles)
    return tuple(map(_title_from, titles))


def _title_from(line: str) -> str:
    for kind in (BulletLabel, Label):
        if line.startswith(kind.stored_prefix):
            return kind(line.removeprefix(kind.stored_prefix))
    return line


def _has_figure(words: str) -> bool:
    """A number that only names something, as in "Week 12", is no figure."""
    if not re.search(r"\d", words):
        return False
    return bool(_SUM.search(words) or quantities(words))


def _count_words(words: str) -> int:
    spaced = [word for word in words.split() if any(letter.isalnum() and not is_unspaced(letter) for letter in word)]
    unspaced_letters = 0 if words.isascii() else sum(map(is_unspaced, words))
    return len(spaced) + -(-unspaced_letters // _LETTERS_OF_A_WORD)
