"""Which copy of a repeated text continues which. The words are the same, so only the headings can say.

A statement that is written once more is as old as its first copy, unlike a routine line in each day's report.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.lookalikes import entries_with
from gitmemory.core.matching.matcher import Link, Side, Surroundings, day_above
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.since import is_revised
from gitmemory.core.matching.subjects import are_under_other_occasions, innermost, names_heading, share_a_topic
from gitmemory.core.text.words import is_unspaced

Section = tuple[str, ...]
Sides = Mapping[int, Side]


class Copies(NamedTuple):
    links: list[Link]
    fresh: list[int]  # the new entries that are one more copy, and continue nothing


def pair_copies(olds: Sides, news: Sides, around: Surroundings) -> Copies:
    """Return the outcome for each repeated text that both went and came. Other texts are left to the matcher."""
    found = Copies([], [])
    went, came = _by_text(olds), _by_text(news)
    texts = [text for text in came if text in went]
    single = {text for text in texts if len(went[text]) == len(came[text]) == 1}
    moves = Counter((olds[went[text][0]].section, news[came[text][0]].section) for text in single)
    for text in texts:
        leaving = {number: olds[number] for number in went[text]}
        arriving = {number: news[number] for number in came[text]}
        if text in single and len({innermost(side.section) for side in (*leaving.values(), *arriving.values())}) == 1:
            continue
        copies = _live_copies(text, around)
        if text in single and len(copies) < 2:
            continue
        for old, new in _ranked_pairs(leaving, arriving, moves):
            if old not in leaving or new not in arriving:
                continue
            # A text's own move is counted too, so it takes a second to show that the heading was renamed.
            is_renamed = moves[olds[old].section, news[new].section] > (text in single)
            if is_renamed or not _is_another_copy(olds[old], news[new], copies):
                del leaving[old], arriving[new]
                found.links.append(Link(old, new, "same"))
        found.fresh.extend(arriving if leaving else ())
    return found


def twins_of(links: Sequence[Link], gone: Sequence[Side], come: Sequence[Side]) -> list[Link]:
    """Return links for the unlinked copies of an entry that was rewritten elsewhere, as it stands for them all."""
    linked = {link.old for link in links}
    unlinked = _by_text({number: side for number, side in enumerate(gone) if number not in linked})
    found = []
    for link in links if unlinked else ():
        old, new = gone[link.old], come[link.new]
        if link.kind != "same" or not link.evidence or share_a_topic(old, new) or names_heading(new, old):
            continue
        for twin in unlinked.pop(old.text, ()):
            if not are_under_other_occasions(gone[twin], new):
                found.append(Link(twin, link.new, "merged", link.evidence))
    return found


def form_lines(come: Sequence[Side]) -> set[Side]:
    """Return the labelled entries that come under several headings at once, and differ only in naming their own."""
    if len(come) < thresholds.BOILERPLATE:
        return set()
    by_label = defaultdict(list)
    for side in come:
        if side.section and read(side.text).key:
            by_label[read(side.text).key].append(side)
    found = set()
    for sides in by_label.values():
        if len({side.section for side in sides}) < thresholds.BOILERPLATE:
            continue
        common = frozenset.intersection(*(read(side.text).terms for side in sides))
        for side in sides:
            if read(side.text).terms <= common | read(side.section[-1]).terms:
                found.add(side)
    return found


def is_another_copy(old: Side, new: Side, around: Surroundings, removed: Iterable[Side]) -> bool:
    """Return whether `new` only repeats the words of `old`, a removed entry, as `removed` and live entries do."""
    if not _have_same_words(old.text, new.text):
        return False
    copies = [old, *_live_copies(new.text, around)]
    copies += [side for side in removed if _have_same_words(side.text, new.text)]
    return _is_another_copy(old, new, copies)


def _is_another_copy(old: Side, new: Side, copies: Sequence[Side]) -> bool:
    """Return whether the text is one that each run or section writes for itself. `copies` includes `old`."""
    if "" < day_above(new.section) < day_above(old.section):  # a new report is never of an earlier day
        return False
    sections = {innermost(side.section) for side in copies}
    if are_under_other_occasions(old, new):
        return len({side.section for side in copies}) > 1
    is_under_its_heading = innermost(old.section) == innermost(new.section) or share_a_topic(old, new)
    return not is_under_its_heading and len(sections) >= thresholds.BOILERPLATE


def _by_text(sides: Sides) -> dict[str, list[int]]:
    found = defaultdict(list)
    for number, side in sides.items():
        found[side.text].append(number)
    return found


def _live_copies(text: str, around: Surroundings) -> list[Side]:
    """Return some of the entries that had this text before the change."""
    return [side for side in entries_with(read(text).words, around) if _have_same_words(side.text, text)]


def _have_same_words(one: str, other: str) -> bool:
    return read(one).fingerprint == read(other).fingerprint


def _ranked_pairs(
    leaving: Sides, arriving: Sides, moves: Counter[tuple[Section, Section]]
) -> Iterator[tuple[int, int]]:
    """Yield the pairs of an old and a new copy, the likeliest first. The caller removes those that it takes."""
    for start in (0, 1):  # the first heading is often the file's title, which may have a date
        waiting = defaultdict(list)
        for old, side in reversed(list(leaving.items())):
            waiting[side.section[start:]].append(old)
        for new, side in list(arriving.items()):
            if side.section[start:] and waiting[side.section[start:]]:
                yield waiting[side.section[start:]].pop(), new

    def rank(pair: tuple[int, int]) -> tuple[int, float]:
        before, after = leaving[pair[0]].section, arriving[pair[1]].section
        return -moves[before, after], -_likeness(before, after)

    if len(leaving) * len(arriving) > thresholds.MOST_COPIES**2:
        yield from zip(list(leaving), list(arriving), strict=False)
    else:
        yield from sorted(product(leaving, arriving), key=rank)


def _likeness(one: Section, other: Section) -> float:
    """Return the share of their headings' words, figures and days that two sections have in common."""
    ours, theirs = _terms(one), _terms(other)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _terms(section: Section) -> set[str]:
    return {term for title in section for term in (*read(title).terms, read(title).day)}


def words_in_a_repeat(text: str) -> int:
    """Return how many of its words an earlier copy must have, or 0 if it is too short to be told from routine."""
    words = read(text).words
    unspaced = sum(is_unspaced(word[0]) for word in words)  # pairs of characters, which overlap
    if len(words) - unspaced / 2 < thresholds.STATEMENT_WORDS:
        return 0
    return math.ceil(thresholds.UNMISTAKABLE * len(words))


def repeats(old: Side, new: Side, around: Surroundings) -> bool:
    """Return whether `new` says what `old` says, in nearly the same words, and so is as old.

    One with another date is another event.
    """
    was, now = read(old.text), read(new.text)
    if old.path != new.path or (was.day, was.link) != (now.day, now.link):
        return False
    if old.text == new.text:
        return True
    if around.word_index.compare(was, now).overall < thresholds.UNMISTAKABLE:
        return False
    return not is_revised([old], new)


def is_cut_from(host: Side, new: Side) -> bool:
    """Return whether `host` is so much longer that it may only have quoted `new`."""
    return len(read(host.text).terms) >= thresholds.QUOTING_TIMES * len(read(new.text).terms)
