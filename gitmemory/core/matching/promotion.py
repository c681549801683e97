"""Measure how much of a belief an earlier text already said.

This is used to find the note that a belief was promoted from, that is, copied from into the memory.
A term is a word or a figure.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from math import log, log2

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import NUMBER_FORMATTING, AnalyzedText, analyze
from gitmemory.core.matching.substance import contradicts
from gitmemory.core.text.words import content_words

_FIGURE_WEIGHT_RATIO = 0.6  # a figure weighs less than the rarest word, since small figures are shared by chance


def weigh_terms(belief: AnalyzedText, entry_counts: Mapping[str, int], total_entries: int) -> dict[str, float]:
    """Return a weight for each term of the belief. `entry_counts` says how many of the entries contain each word."""
    max_weight = log(total_entries + thresholds.ASSUMED_EXTRA_NOTES)
    weights = {}
    for word in sorted(belief.words):
        entry_count = max(1, entry_counts.get(word, 0))
        weights[word] = max_weight - log(entry_count)
    for figure in sorted(belief.figures):
        weights[figure] = _FIGURE_WEIGHT_RATIO * max_weight
    return weights


def raw_share_in(weights: Mapping[str, float], text: str) -> float:
    """Return the weighted share of a belief's terms that are in a text, however few they are."""
    return _weigh_share(weights, weights.keys() & _terms(text))


def max_share_in(weights: Mapping[str, float], passage: str, heading: str) -> float:
    """Return a limit that `share_of_belief_in` cannot exceed for any entry in a passage. This needs no parsing."""
    passage_terms = _terms(passage)
    shared_terms = weights.keys() & (passage_terms | _terms(heading))
    if len(shared_terms) == len(weights):
        return 1  # it may be a copy, whatever its length

    share = _weigh_share(weights, shared_terms)
    if "\n" in passage:
        return share  # it may contain several short entries
    return share - _length_penalty(len(passage_terms), len(weights))


def share_of_belief_in(belief: AnalyzedText, weights: Mapping[str, float], text: str, heading: str) -> float:
    """Return the weighted share of the belief's terms that are in a text or its heading, less a penalty for length.

    Return 0 if they share too few terms to judge by, or if the text contradicts the belief.
    """
    text_terms = _terms(text)
    heading_words = [term for term in _terms(heading) if not term[0].isdigit()]
    terms = text_terms.union(heading_words)
    shared_terms = weights.keys() & terms
    share = _weigh_share(weights, shared_terms)

    # A full analysis is slow. It matters only for a near copy, where one word can make it a different statement.
    may_be_near_copy = len(belief.words - text_terms) <= thresholds.MAX_NEAR_COPY_DIFFERENCE
    if may_be_near_copy and share >= thresholds.MIN_POSSIBLE_ORIGIN_SHARE:
        analysis = analyze(text)
        if analysis.fingerprint == belief.fingerprint and len(belief.terms) > 1:
            return 1
        is_near_copy = len(analysis.words ^ belief.words) <= thresholds.MAX_NEAR_COPY_DIFFERENCE
        if is_near_copy and contradicts(analysis, belief):
            return 0

    min_shared_terms = thresholds.MIN_PROMOTION_TERMS
    if share > thresholds.HIGH_PROMOTION_SHARE:
        min_shared_terms -= 1
    if len(shared_terms) < min_shared_terms:
        return 0
    return share - _length_penalty(len(terms), len(weights))


def _weigh_share(weights: Mapping[str, float], shared_terms: set[str]) -> float:
    if not shared_terms:
        return 0
    return sum(weights[term] for term in sorted(shared_terms)) / sum(weights.values())


def _length_penalty(text_term_count: int, belief_term_count: int) -> float:
    length_ratio = max(1, text_term_count / belief_term_count)
    return thresholds.LENGTH_PENALTY_PER_DOUBLING * log2(length_ratio)


@lru_cache(maxsize=2048)
def _terms(text: str) -> frozenset[str]:
    return frozenset(NUMBER_FORMATTING.sub("", term) if term[0].isdigit() else term for term in content_words(text))
