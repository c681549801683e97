"""A retraction quotes a belief that was false. This finds that belief, and the entries that say it again."""

from __future__ import annotations

import re

from gitmemory.markdown.blocks import cells
from gitmemory.markdown.marks import marks_of
from gitmemory.matching.reading import read
from gitmemory.matching.substance import contradicts
from gitmemory.text import dates, tags
from gitmemory.text.words import content_words, one_line, shorten

_RESTATED = 0.7  # of a claim's words; three of four allow for one other word
_CLAUSE_END = r"[.;!?]\s|[。；\n]|\b(?:because|since|so|therefore)\b"


def retraction_line(day: str, text: str, reason: str, belief: str, most: int) -> str:
    """One line of at most `most` characters, if the reason leaves room. `show` has all that is cut from the claim."""
    end = f'", because {reason} {tags.written(tags.BELIEF, belief)}'
    start = f'{day} Retracted: "'
    return start + shorten(gist(text), max(40, min(200, most - len(start + end)))) + end


def retracts(line: str, text: str) -> bool:
    """Whether a retraction quotes this entry."""
    quoted, whole = marks_of(line).post_mortem.idea, gist(text)
    if quoted.endswith("…"):
        return whole.startswith(quoted[:-1])
    return read(quoted).tokens == read(whole).tokens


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
