"""A retraction quotes a belief that was false. This finds that belief, and the entries that say it again."""

from __future__ import annotations

import re

from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.labels import BulletLabel, only_introduces
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.substance import contradicts
from gitmemory.core.text import dates, tags
from gitmemory.core.text.words import content_words, one_line, shorten, tokens

_RESTATED = 0.7  # of a claim's words; three of four allow for one other word
_CLAUSE_END = r"[.;!?]\s|[。；\n]|\b(?:because|since|so|therefore)\b"
_BEFORE_AN_ITEM = " - "  # in a nested list that is quoted on one line


def retraction_line(day: str, text: str, reason: str, belief: str, most: int) -> str:
    """One line of at most `most` characters, if the reason leaves room. `show` has all that is cut from the claim."""
    end = f'", because {reason} {tags.written(tags.BELIEF, belief)}'
    start = f'{day} Retracted: "'
    return start + shorten(gist(text), max(40, min(200, most - len(start + end)))) + end


def retracts(line: str, entry: Entry) -> bool:
    """Whether a retraction quotes this entry, with its label or without, or the whole list that it is in."""
    quoted = marks_of(line).post_mortem.idea
    for whole in {gist(entry.text), gist(entry.labelled_text)}:
        if whole.startswith(quoted[:-1]) if quoted.endswith("…") else read(quoted).tokens == read(whole).tokens:
            return True
    return retracts_list_of(line, entry)


def retracts_list_of(line: str, entry: Entry) -> bool:
    """Whether a retraction quotes a bullet label with all its items, as release 0.2 did, and this is one of them."""
    label = next((title for title in entry.section if isinstance(title, BulletLabel)), None)
    if label is None:
        return False
    quoted = marks_of(line).post_mortem.idea
    title, has_items, items = f" {quoted}".partition(_BEFORE_AN_ITEM)
    if not has_items or tokens(title) != tokens(gist(label)):
        return False
    words = " ".join(tokens(gist(entry.text)))
    return quoted.endswith("…") or f" {words} " in f" {' '.join(tokens(items))} "


def is_restated_by(claim: str, entry: Entry) -> bool:
    """Whether an entry, read with its label, says a retracted claim again, or one item of a retracted list."""
    if restates(claim, entry.text):
        return True
    if not entry.label:
        return False
    title, *items = f" {claim}".split(_BEFORE_AN_ITEM)
    claims = [claim]
    if items and (not title or only_introduces(title.strip(), "item")):
        claims = [f"{title} {item}".strip() for item in items]
    # The label's words must not stand in for the item's, or each item of the list would repeat any other.
    label_words = read(gist(entry.label)).words
    own_words = read(entry.text).words
    for each in claims:
        rest = read(each).words - label_words
        if restates(each, entry.labelled_text) and len(rest & own_words) >= _RESTATED * len(rest):
            return True
    return False


def restates(claim: str, text: str) -> bool:
    """Whether the text, or a clause of it, says the claim again. Another figure, name or verdict corrects it."""
    was = read(claim.rpartition(" ")[0] if claim.endswith("…") and " " in claim else claim)
    if len(was.words & read(text).words) < _RESTATED * len(was.words):  # as for nearly all, which are spared the rest
        return False
    last = next((words for token in reversed(was.tokens) if (words := content_words(token) & was.words)), frozenset())
    whole = gist(text)
    for now in map(read, (whole, *filter(None, re.split(_CLAUSE_END, whole)))):
        is_named = len(was.words & now.words) >= _RESTATED * len(was.words) and last <= now.words
        is_mostly_that = len(was.terms) > 2 or len(now.terms) <= 2 * len(was.terms)  # two words meet by chance
        if was.terms and is_named and is_mostly_that and was.figures <= now.figures and not contradicts(was, now):
            return True
    return False


def gist(text: str) -> str:
    """What an entry claims, on one line: no date, no sources, and no quotes to end the quotation."""
    words = ", ".join(filter(dates.without_leading, cells(text))) if text.startswith("| ") else text
    return one_line(marks_of(dates.without_leading(words)).claim).replace('"', "'").replace(" .", ".").rstrip(". ")
