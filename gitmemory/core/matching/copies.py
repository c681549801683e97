"""Match entries whose text occurs more than once.

The copies have the same words, so only their headings can show which new copy continues which old one.

A statement that is written a second time counts as being as old as its first copy. A routine line that each day's
report repeats, such as "All checks passed", does not.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.entries import (
    EntriesByIndex,
    ExistingEntries,
    LocatedEntry,
    Section,
    day_in_headings,
    is_earlier_day,
)
from gitmemory.core.matching.matcher import Link
from gitmemory.core.matching.revisions import is_revised
from gitmemory.core.matching.subjects import (
    are_in_different_reports,
    innermost_headings,
    names_heading_of,
    share_a_topic,
)
from gitmemory.core.text.words import is_unspaced

MoveCounts = Counter[tuple[Section, Section]]  # how many entries moved from the first section to the second


class PairedCopies(NamedTuple):
    links: list[Link]
    separate_copies: list[int]  # the indexes of the new entries that are one more copy, and continue no old one


def pair_copies(olds: EntriesByIndex, news: EntriesByIndex, existing: ExistingEntries) -> PairedCopies:
    """Pair the old and new copies of each repeated text that was both removed and added. Ignore all other texts."""
    old_indexes_by_text = _group_by_text(olds)
    new_indexes_by_text = _group_by_text(news)

    copies_by_text = {}
    move_counts: MoveCounts = Counter()
    for text, new_indexes in new_indexes_by_text.items():
        if text not in old_indexes_by_text:
            continue
        old_indexes = old_indexes_by_text[text]
        copies_by_text[text] = (old_indexes, new_indexes)
        if len(old_indexes) == len(new_indexes) == 1:
            move_counts[olds[old_indexes[0]].section, news[new_indexes[0]].section] += 1

    paired = PairedCopies([], [])
    for text, (old_indexes, new_indexes) in copies_by_text.items():
        old_copies = {index: olds[index] for index in old_indexes}
        new_copies = {index: news[index] for index in new_indexes}
        links, separate_copies = _pair_copies_of_text(text, old_copies, new_copies, move_counts, existing)
        paired.links.extend(links)
        paired.separate_copies.extend(separate_copies)
    return paired


def _pair_copies_of_text(
    text: str,
    old_copies: EntriesByIndex,
    new_copies: EntriesByIndex,
    move_counts: MoveCounts,
    existing: ExistingEntries,
) -> PairedCopies:
    """Pair the copies of one text. The paired ones are deleted from `old_copies` and `new_copies`."""
    # The ordinary matcher handles a single entry that kept its heading, or whose text is unique.
    is_single_move = len(old_copies) == len(new_copies) == 1
    if is_single_move:
        (old,) = old_copies.values()
        (new,) = new_copies.values()
        if innermost_headings(old.section) == innermost_headings(new.section):
            return PairedCopies([], [])
    existing_copies = _find_existing_copies(text, existing)
    if is_single_move and len(existing_copies) <= 1:
        return PairedCopies([], [])

    # A heading counts as renamed if another text made the same move. A single move is in the counts itself.
    own_moves = 1 if is_single_move else 0
    links = []
    for old_index, new_index in _rank_pairs(old_copies, new_copies, move_counts):
        if old_index not in old_copies or new_index not in new_copies:
            continue
        old = old_copies[old_index]
        new = new_copies[new_index]
        is_heading_renamed = move_counts[old.section, new.section] > own_moves
        if is_heading_renamed or not _is_written_per_section(old, new, existing_copies):
            del old_copies[old_index]
            del new_copies[new_index]
            links.append(Link(old_index, new_index, "same"))

    separate_copies = list(new_copies) if old_copies else []
    return PairedCopies(links, separate_copies)


def link_leftover_copies(
    links: Sequence[Link], removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry]
) -> list[Link]:
    """Return further links for the unlinked copies of an entry that was rewritten under another heading.

    The rewritten entry replaces all the copies, so they count as merged into it.
    """
    linked_olds = {link.old for link in links}
    unlinked_by_text = _group_by_text({index: old for index, old in enumerate(removed) if index not in linked_olds})
    if not unlinked_by_text:
        return []

    new_links = []
    for link in links:
        old = removed[link.old]
        new = added[link.new]
        is_rewrite = link.kind == "same" and link.evidence
        if not is_rewrite or share_a_topic(old, new) or names_heading_of(new, old):
            continue
        for copy_index in unlinked_by_text.pop(old.text, ()):
            if not are_in_different_reports(removed[copy_index], new):
                new_links.append(Link(copy_index, link.new, "merged", link.evidence))
    return new_links


def find_form_fields(added: Sequence[LocatedEntry]) -> set[LocatedEntry]:
    """Return the "Key: value" entries that were added under several headings, and differ only by naming their heading.

    An example is "Goal: launch the shop" under "## Shop", next to "Goal: launch the blog" under "## Blog".
    """
    if len(added) < thresholds.MIN_BOILERPLATE_COUNT:
        return set()
    entries_by_key = defaultdict(list)
    for entry in added:
        if entry.section and analyze(entry.text).key:
            entries_by_key[analyze(entry.text).key].append(entry)

    form_fields = set()
    for entries in entries_by_key.values():
        sections = {entry.section for entry in entries}
        if len(sections) < thresholds.MIN_BOILERPLATE_COUNT:
            continue
        common_terms = frozenset.intersection(*(analyze(entry.text).terms for entry in entries))
        for entry in entries:
            heading_terms = analyze(entry.section[-1]).terms
            if analyze(entry.text).terms <= common_terms | heading_terms:
                form_fields.add(entry)
    return form_fields


def is_separate_copy(
    old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries, other_removed: Iterable[LocatedEntry]
) -> bool:
    """Return whether `new` is one more copy of a routine line, and not the removed entry `old` added again."""
    if not _have_same_words(old.text, new.text):
        return False
    copies = [old, *_find_existing_copies(new.text, existing)]
    copies += [entry for entry in other_removed if _have_same_words(entry.text, new.text)]
    return _is_written_per_section(old, new, copies)


def _is_written_per_section(old: LocatedEntry, new: LocatedEntry, copies: Sequence[LocatedEntry]) -> bool:
    """Return whether each run or section writes its own copy of this text. `copies` includes `old`."""
    if is_earlier_day(day_in_headings(new.section), day_in_headings(old.section)):
        return False  # a new report is never about an earlier day
    if are_in_different_reports(old, new):
        return len({copy.section for copy in copies}) > 1
    if innermost_headings(old.section) == innermost_headings(new.section) or share_a_topic(old, new):
        return False
    headings_with_copy = {innermost_headings(copy.section) for copy in copies}
    return len(headings_with_copy) >= thresholds.MIN_BOILERPLATE_COUNT


def _group_by_text(entries: EntriesByIndex) -> dict[str, list[int]]:
    indexes_by_text = defaultdict(list)
    for index, entry in entries.items():
        indexes_by_text[entry.text].append(index)
    return indexes_by_text


def _find_existing_copies(text: str, existing: ExistingEntries) -> list[LocatedEntry]:
    """Return a limited number of the entries that had the same words as `text` before the change."""
    return [entry for entry in existing.containing(analyze(text).words) if _have_same_words(entry.text, text)]


def _have_same_words(first: str, second: str) -> bool:
    return analyze(first).fingerprint == analyze(second).fingerprint


def _rank_pairs(
    old_copies: EntriesByIndex, new_copies: EntriesByIndex, move_counts: MoveCounts
) -> Iterator[tuple[int, int]]:
    """Yield (old index, new index) pairs, the likeliest first.

    The caller deletes the copies that it pairs from the two dicts, so each later stage sees only the rest.
    """
    yield from _pair_by_headings(old_copies, new_copies, skipped_headings=0)
    # The first heading is often the file's title, which may contain a date that changed.
    yield from _pair_by_headings(old_copies, new_copies, skipped_headings=1)

    def sort_key(pair: tuple[int, int]) -> tuple[int, float]:
        old_index, new_index = pair
        old_section = old_copies[old_index].section
        new_section = new_copies[new_index].section
        return -move_counts[old_section, new_section], -_heading_similarity(old_section, new_section)

    if len(old_copies) * len(new_copies) > thresholds.MAX_GROUP_SIZE**2:  # too many to compare, so pair them in order
        yield from zip(list(old_copies), list(new_copies), strict=False)
    else:
        yield from sorted(product(old_copies, new_copies), key=sort_key)


def _pair_by_headings(
    old_copies: EntriesByIndex, new_copies: EntriesByIndex, skipped_headings: int
) -> list[tuple[int, int]]:
    """Pair the copies that are under the same headings, in order. Ignore the outermost `skipped_headings`."""
    old_indexes_by_headings = defaultdict(list)
    for old_index, old in reversed(old_copies.items()):  # reversed, so that pop() returns the first
        old_indexes_by_headings[old.section[skipped_headings:]].append(old_index)

    pairs = []
    for new_index, new in new_copies.items():
        headings = new.section[skipped_headings:]
        if headings and old_indexes_by_headings[headings]:
            pairs.append((old_indexes_by_headings[headings].pop(), new_index))
    return pairs


def _heading_similarity(first: Section, second: Section) -> float:
    """Return the share of the words, figures and dates in their headings that two sections have in common."""
    first_terms = _heading_terms(first)
    second_terms = _heading_terms(second)
    return len(first_terms & second_terms) / (len(first_terms | second_terms) or 1)


def _heading_terms(section: Section) -> set[str]:
    terms: set[str] = set()
    for heading in section:
        analysis = analyze(heading)
        terms |= analysis.terms
        terms.add(analysis.day)
    return terms


def min_words_shared_with_copy(text: str) -> int:
    """Return how many of the text's words an earlier copy must have, or 0 if the text is short enough to be routine."""
    words = analyze(text).words
    # In a script without spaces the "words" are overlapping pairs of characters, so each counts as half.
    unspaced_count = sum(is_unspaced(word[0]) for word in words)
    if len(words) - unspaced_count / 2 < thresholds.MIN_STATEMENT_WORDS:
        return 0
    return math.ceil(thresholds.NEARLY_IDENTICAL * len(words))


def is_repeat_of(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether `new` says the same as `old` in nearly the same words. With another date it is another event."""
    before = analyze(old.text)
    after = analyze(new.text)
    if old.path != new.path or before.day != after.day or before.link != after.link:
        return False
    if old.text == new.text:
        return True
    if existing.word_index.compare(before, after).overall < thresholds.NEARLY_IDENTICAL:
        return False
    return not is_revised([old], new)


def may_have_quoted(old: LocatedEntry, new: LocatedEntry) -> bool:
    """Return whether `old` is so much longer than `new` that it may only have quoted it."""
    return len(analyze(old.text).terms) >= thresholds.QUOTING_FACTOR * len(analyze(new.text).terms)
