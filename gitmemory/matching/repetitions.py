"""The entries that say the same: most of the rare words of one are in the other, and nothing tells them apart."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from itertools import product
from operator import mul

from gitmemory.matching.contradictions import NEAREST
from gitmemory.matching.entry_claims import EntryClaims
from gitmemory.matching.vocabulary import Vocabulary
from gitmemory.text.statements.clauses import NAMES, ParsedLine, has_digit

_FEWEST_SHARED = 3  # words
# How much of the smaller line's weight the two must share, and of the larger's. In one list, entries are alike anyway.
_OF_STRANGERS, _OF_NEIGHBOURS = (0.6, 0.4), (0.7, 0.7)
_REPLACED = 0.4  # of the words, in two lines that are made from one pattern
_TELLING_DIGITS = 4
_MOST_SAYING = 3  # entries; words that more of them have together are a turn of phrase
_FORMULA = 3  # copies of a field, or sections with the same entry, from which on it is a part of a form


def copies(accounts: Mapping[int, EntryClaims]) -> Iterator[tuple[int, int]]:
    """The numbers of the entries with the same subjects and values, however they are joined; the lower first."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for at, account in accounts.items():
        if account.words:
            groups[account.words, account.days, _stance(account)].append(at)
    for group in (value for value in groups.values() if len(value) > 1):
        if len(group) >= _FORMULA and all(accounts[at].is_a_field for at in group):
            continue
        is_formula = len({accounts[at].setting for at in group}) >= _FORMULA
        needs_topic = is_formula or len(accounts[group[0]].words) < _FEWEST_SHARED
        for number, second in enumerate(group):
            for first in group[max(0, number - NEAREST) : number]:
                one, other = accounts[first], accounts[second]
                is_apart = needs_topic and one.topic and other.topic and one.topic != other.topic
                if not (is_apart or _may_recur(one, other) or _follow_a_pattern(one.passages[0], other.passages[0])):
                    yield first, second


def is_reworded(one: EntryClaims, other: EntryClaims, vocabulary: Vocabulary) -> bool:
    """Whether a line of one says what a line of the other does, in words that few others have."""
    if len(one.words & other.words) < _FEWEST_SHARED:
        return False
    if _give_one_reading(one, other, vocabulary):
        return True
    if _may_recur(one, other):
        return False
    if one.days - other.days and other.days - one.days:
        return False
    if (
        one.setting == other.setting
        or (one.columns and one.columns == other.columns)
        or (one.is_record and other.is_record)
    ):
        (ours, *more), (theirs, *others) = one.passages, other.passages
        has_other_name = ours.names - theirs.words and theirs.names - ours.words
        return not (more or others or has_other_name) and _says_the_same(ours, theirs, vocabulary, _OF_NEIGHBOURS)
    pairs = product(one.passages, other.passages)
    return any(_says_the_same(ours, theirs, vocabulary, _OF_STRANGERS) for ours, theirs in pairs)


def _give_one_reading(one: EntryClaims, other: EntryClaims, vocabulary: Vocabulary) -> bool:
    """A figure of many digits does not come twice by chance, but for two days or two things in one list."""
    is_of_one_time = bool(one.occasion) and one.occasion == other.occasion
    if (one.setting == other.setting and not is_of_one_time) or one.passages[1:] or other.passages[1:]:
        return False
    (ours,), (theirs,) = one.passages, other.passages
    shared = ours.words & theirs.words
    if not any(map(_is_telling, shared)) or _denies(ours, theirs) or _denies(theirs, ours):
        return False
    if ours.names - theirs.words and theirs.names - ours.words and _follow_a_pattern(ours, theirs):
        return False
    least = min(map(vocabulary.weight, (ours.words, theirs.words)))
    return vocabulary.weight(shared) >= _OF_STRANGERS[0] * least and vocabulary.count_saying(shared) <= _MOST_SAYING


@lru_cache(maxsize=8192)
def _is_telling(word: str) -> bool:
    is_figure = re.fullmatch(r"-?[\d.]+", word) and not re.fullmatch(r"20\d\d", word)
    return bool(is_figure) and len(re.sub(r"\D", "", word).strip("0")) >= _TELLING_DIGITS


def _says_the_same(one: ParsedLine, other: ParsedLine, vocabulary: Vocabulary, shares: tuple[float, float]) -> bool:
    shared = one.words & other.words
    if len(shared) < _FEWEST_SHARED:
        return False
    weights = sorted(map(vocabulary.weight, (one.words, other.words)))
    if vocabulary.weight(shared) < max(map(mul, shares, weights)):
        return False
    has_other_figure = has_digit(one.words - shared) and has_digit(other.words - shared)
    if has_other_figure or _denies(one, other) or _denies(other, one) or _follow_a_pattern(one, other):
        return False
    return vocabulary.count_saying(shared) <= _MOST_SAYING


def _follow_a_pattern(one: ParsedLine, other: ParsedLine) -> bool:
    """Whether one is the other with a few words replaced, or with two that have changed sides."""
    if len(one.row) != len(other.row):
        return False
    changed = [at for at, words in enumerate(zip(one.row, other.row, strict=True)) if words[0] != words[1]]
    if one.words == other.words:
        return len(changed) == 2 and changed[1] - changed[0] > 1
    return len(changed) <= _REPLACED * len(one.row)


@lru_cache(maxsize=8192)
def _stance(account: EntryClaims) -> Hashable:
    """Also its figures in their order, since "0 sales, 1 refund" has the words of "1 sale, 0 refunds"."""
    stances = frozenset(
        (statement.quality or statement.is_denied, statement.progress == "pending") for statement in account.statements
    )
    figures = (value[:2] for statement in account.statements for value in statement.values if value.unit not in NAMES)
    return stances - {(False, False)}, tuple(figures)


def _denies(one: ParsedLine, other: ParsedLine) -> bool:
    """Whether it says no, or the opposite, to something that the other says."""
    sides = {statement.quality for statement in other.statements}
    if any(
        statement.quality and (statement.quality[0], not statement.quality[1]) in sides for statement in one.statements
    ):
        return True
    denied = (statement.subject for statement in one.statements if statement.is_denied)
    is_stated = any(2 * len(subject & other.words) > len(subject) for subject in denied)
    return is_stated and not any(statement.is_denied for statement in other.statements)


def _may_recur(one: EntryClaims, other: EntryClaims) -> bool:
    """The same thing can happen, or be read, twice."""
    is_another_time = one.is_record and other.is_record and one.occasion != other.occasion
    return is_another_time and not (one.is_lasting and other.is_lasting)
