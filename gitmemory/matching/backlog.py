"""Work that one entry still lists as to do, though another calls it done. A word on a list holds for each item."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gitmemory.matching.entry_claims import EntryClaims
from gitmemory.text.patterns import regex
from gitmemory.text.statements import cues
from gitmemory.text.statements.clause_tokens import Term, prepared, readable, terms_in
from gitmemory.text.statements.clauses import Progress
from gitmemory.text.words import STOP_WORDS, shorten, stem

_ASIDE = regex(r"\([^()]*\)")
_SENTENCE_END = regex(r"[.;!?](?:\s|$)|\n")
_BETWEEN_ITEMS = regex(r",\s|\s(?::|[—–-]{1,2})\s")
_LONGEST_NAME = 6  # words
_FINISHED = cues.DONE | cues.DEEDS
_NO_NAME = cues.FILLERS | cues.PENDING | cues.LINKS | cues.NOT | _FINISHED | STOP_WORDS


class Work(NamedTuple):
    name: frozenset[str]
    progress: Progress
    shown: str


def left_on_a_list(one: EntryClaims, other: EntryClaims) -> str:
    """Why the two clash, or ""."""
    for ours, theirs in product(_work_in(one), _work_in(other)):
        if ours.progress != theirs.progress and _is_one_name(ours.name, theirs.name):
            return f'"{shorten(ours.shown, 60)}" is {ours.progress} in one, and {theirs.progress} in the other'
    return ""


def _is_one_name(one: frozenset[str], other: frozenset[str]) -> bool:
    """A long name may be given with a word more or less."""
    shared = len(one & other)
    return (shared > 1 and one == other) or (shared > 2 and len(one ^ other) == 1)


@lru_cache(maxsize=8192)
def _work_in(account: EntryClaims) -> list[Work]:
    """What a log left open one day may well have been done the next."""
    sentences = _SENTENCE_END.split(_ASIDE.sub("", prepared(account.prose)))
    found = [work for at, each in enumerate(sentences) for work in _listed(each, account.filed_as, is_first=not at)]
    return [work for work in found if work.progress == "done" or not account.is_diary]


def _listed(sentence: str, filed_as: Progress, is_first: bool) -> Iterator[Work]:
    items = [(each, terms) for each in _BETWEEN_ITEMS.split(sentence) if (terms := terms_in(each))]
    if not items or any(term.key in cues.IF for _, terms in items for term in terms):
        return
    (label, opening), (_, closing) = items[0], items[-1]
    is_labelled = _progress(opening) == "pending" and f"{label} :" in sentence
    is_summed_up = _progress(closing[-2:]) == "pending" and not _has_figure(closing)  # "A, B and C: still to do"
    is_open = filed_as == "pending" or is_labelled or is_summed_up
    for at, (text, terms) in enumerate(items):
        is_title = is_first and not at  # what an entry under "Done" opens with is what was done
        progress = _progress(terms) or ("pending" if is_open else filed_as if is_title else "")
        named = terms_in(text.partition("→")[0])  # "Search page → PR 12 merged"
        name = frozenset(stem(term.key) for term in named if term.kind == "word" and term.key not in _NO_NAME)
        if progress and not _has_figure(named) and len(name) <= _LONGEST_NAME:
            yield Work(name, progress, readable(text))


def _has_figure(terms: list[Term]) -> bool:
    """A figure or an id tells it from others of its name. "#3" is only its place in the list."""
    return any(term.kind in ("name", "figure") and not term.shown.startswith("#") for term in terms)


def _progress(terms: list[Term]) -> Progress:
    keys = {term.key for term in terms}
    if not keys.isdisjoint(cues.PENDING):
        return "" if keys & cues.NOT else "pending"
    return "" if keys.isdisjoint(_FINISHED) else "pending" if keys & cues.NOT else "done"
