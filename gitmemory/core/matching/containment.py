"""Find entries whose wording is contained in a larger entry. This is how merges and splits are detected.

In a merge, the part is an old entry and the whole is a new one. In a split, it is the other way round.
A term is a word or a figure.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.entries import EntriesByIndex, candidate_pairs, have_different_identifiers
from gitmemory.core.matching.word_index import WordIndex
from gitmemory.core.text.patterns import regex

_MIN_SHARED_TERMS = 2
_MIN_SHARED_TERMS_OF_LONG_PART = 3  # a part is long if it has at least this many words

# ". " or "; ", a line break, " | " or " — "
_CLAUSE_END = regex(r"[;.!?]\s|[；。\n]|\s[|·—]\s")


class Containment(NamedTuple):
    part_index: int
    whole_index: int
    share: float  # how much of the part is in the whole, from 0 to 1


def find_containments(
    parts: EntriesByIndex,
    wholes: EntriesByIndex,
    matches_of_wholes: Mapping[int, AnalyzedText],
    word_index: WordIndex,
    is_merge: bool,
) -> list[Containment]:
    """Return the whole that best contains each part. Skip the parts that no whole contains.

    `matches_of_wholes` has the entry that a whole is already matched with. That entry explains some of the whole's
    terms, and a part must contribute others.
    """
    if not wholes:
        return []
    min_share = thresholds.MIN_MERGE_SHARE if is_merge else thresholds.MIN_SPLIT_SHARE

    best_by_part: dict[int, Containment] = {}
    for whole_index, part_index in candidate_pairs(wholes, parts):
        part = analyze(parts[part_index].text)
        whole = analyze(wholes[whole_index].text)
        shared_terms = part.terms & whole.terms
        if len(shared_terms) < _MIN_SHARED_TERMS:
            continue
        if have_different_identifiers(parts[part_index], wholes[whole_index]) and part.day not in whole.text:
            continue

        explained = matches_of_wholes[whole_index].terms if whole_index in matches_of_wholes else frozenset()
        if _are_mostly_explained(shared_terms, explained, word_index):
            continue

        share = _merged_share(part, whole, explained, word_index) if is_merge else _split_share(part, whole, word_index)
        if share < min_share:
            continue
        best = best_by_part.get(part_index)
        if not best or share > best.share or (share == best.share and whole_index < best.whole_index):
            best_by_part[part_index] = Containment(part_index, whole_index, share)
    return sorted(best_by_part.values())


def _are_mostly_explained(terms: frozenset[str], explained: frozenset[str], word_index: WordIndex) -> bool:
    unexplained = terms - explained
    if not unexplained:
        return True
    return word_index.weigh(unexplained) < thresholds.MIN_UNEXPLAINED_SHARE * word_index.weigh(terms)


def _split_share(part: AnalyzedText, whole: AnalyzedText, word_index: WordIndex) -> float:
    """Return how much of a new entry was in an old one, or 0 if chance could explain it."""
    shared_count = len(part.terms & whole.terms)
    if _is_much_longer(whole, part) and shared_count < thresholds.MIN_TERMS_SHARED_WITH_MUCH_LONGER:
        return 0
    return _share_in_whole(part, whole, word_index)


def _merged_share(part: AnalyzedText, whole: AnalyzedText, explained: frozenset[str], word_index: WordIndex) -> float:
    """Return how much of an old entry is in a new one, or how much of one clause of the new entry came from it."""
    share = _share_in_whole(part, whole, word_index)
    is_much_longer = _is_much_longer(whole, part)
    if share < thresholds.MIN_SHARE_TO_TRY_CLAUSES:
        return share
    if share >= thresholds.MIN_MERGE_SHARE and not is_much_longer:
        return share

    # Count only the terms that are close together, in two neighbouring clauses.
    weigh = word_index.weigh
    clauses = [analyze(clause).terms for clause in _CLAUSE_END.split(whole.claim)]
    neighbours = pairwise([*clauses, frozenset[str]()])
    best_weight = max(weigh(part.terms & (clause | next_clause)) for clause, next_clause in neighbours)
    best_share = best_weight / weigh(part.terms)
    if len(clauses) == 1 or is_much_longer:
        return best_share

    for clause in clauses:
        from_part = clause & part.terms
        if len(from_part - explained) >= thresholds.MIN_CLAUSE_TERMS:
            clause_share = weigh(from_part) / weigh(clause) - thresholds.CLAUSE_DISCOUNT
            best_share = max(best_share, clause_share)
    return best_share


def _share_in_whole(part: AnalyzedText, whole: AnalyzedText, word_index: WordIndex) -> float:
    """Return the weighted share of the part's terms that are in the whole, or 0 if there are too few."""
    shared_terms = part.terms & whole.terms
    if len(shared_terms) < _MIN_SHARED_TERMS_OF_LONG_PART <= len(part.words):
        return 0
    return word_index.weigh(shared_terms) / word_index.weigh(part.terms)


def _is_much_longer(whole: AnalyzedText, part: AnalyzedText) -> bool:
    return len(whole.terms) > thresholds.MUCH_LONGER_FACTOR * len(part.terms) + thresholds.MUCH_LONGER_EXTRA_TERMS
