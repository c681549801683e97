"""The pairs of live entries that contradict or repeat each other."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from gitmemory.markdown.entry import Entry
from gitmemory.matching.backlog import left_on_a_list
from gitmemory.matching.contradictions import in_other_words, on_one_subject
from gitmemory.matching.entry_claims import MOST_READ, EntryClaims, account_of
from gitmemory.matching.repetitions import copies, is_reworded
from gitmemory.matching.vocabulary import Vocabulary
from gitmemory.text.secrets.quick import redact

Kind = Literal["conflict", "duplicate"]


@dataclass(frozen=True)
class Clash:
    """Two entries, each with its path, in the order in which they were given."""

    kind: Kind
    first: tuple[str, Entry]
    second: tuple[str, Entry]
    why: str  # a short phrase, such as: "$9" against "$12"


def clashes(entries: Sequence[tuple[str, Entry]], among: Collection[Entry] | None = None) -> list[Clash]:
    """`among` limits it to the pairs that involve those entries. Post-mortems and placeholders are in no pair."""
    wanted = None if among is None else {*among}
    asked = {at for at, (_, entry) in enumerate(entries) if (wanted is None or entry in wanted) and _is_live(entry)}
    if not asked:
        return []
    vocabulary = Vocabulary(entry.text[:MOST_READ] for _, entry in entries)
    akin = {(min(at, other), max(at, other)) for at in asked for other in vocabulary.akin_to(at)}
    read = asked.union(*akin)
    if wanted is not None:
        subjects = {
            statement.subject: at
            for at in asked
            for statement in account_of(entries[at][1]).statements
            if statement.subject
        }
        read.update(*(vocabulary.holding(subject, at) for subject, at in subjects.items()))
    accounts = {at: account_of(entries[at][1]) for at in sorted(read) if _is_live(entries[at][1])}
    found: dict[tuple[int, int], Clash] = {}
    for kind, first, second, why in _pairs(accounts, akin, vocabulary):
        if first in asked or second in asked:
            found.setdefault((first, second), Clash(kind, entries[first], entries[second], why))
    return [_masked(found[pair]) for pair in sorted(found)]


def _masked(clash: Clash) -> Clash:
    """A password that is quoted without the words around it could no longer be recognised as one."""
    texts = (clash.first[1].text, clash.second[1].text) if clash.kind == "conflict" else ()
    if not any(map(_has_secret, texts)):
        return clash
    return replace(clash, why="they differ on one thing")


@lru_cache(maxsize=1024)
def _has_secret(text: str) -> bool:
    return redact(text) != text


def _pairs(
    accounts: Mapping[int, EntryClaims], akin: Collection[tuple[int, int]], vocabulary: Vocabulary
) -> Iterator[tuple[Kind, int, int, str]]:
    """A pair may come more than once. The first word on it counts."""
    for first, second in copies(accounts):
        yield "duplicate", first, second, "the same words"
    for first, second, why in on_one_subject(accounts):
        yield "conflict", first, second, why
    for first, second in akin:
        one, other = accounts.get(first), accounts.get(second)
        if one and other and not one.words.isdisjoint(other.words):
            if why := in_other_words(one, other, vocabulary) or left_on_a_list(one, other):
                yield "conflict", first, second, why
            elif is_reworded(one, other, vocabulary):
                yield "duplicate", first, second, "nearly the same words"


def _is_live(entry: Entry) -> bool:
    return not entry.marks.is_killed and not entry.marks.is_filler
