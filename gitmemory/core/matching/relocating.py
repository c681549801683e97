"""Detect that a commit shortened an entry and put it under another heading, with nothing new in its old place."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.entries import (
    EntriesByIndex,
    ExistingEntries,
    LocatedEntry,
    candidate_pairs,
    day_of,
    is_earlier_day,
)
from gitmemory.core.matching.lookalikes import measure_closeness
from gitmemory.core.matching.matcher import Link
from gitmemory.core.matching.subjects import have_different_occasions, have_unrelated_keys, share_a_topic


def link_relocated_entries(
    links: Sequence[Link], removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry], existing: ExistingEntries
) -> list[Link]:
    """Return further links for the still unlinked new entries that are a short form of an unlinked old one."""
    olds = _find_unreplaced_entries(links, removed, added)
    linked_news = {link.new for link in links}
    news = {index: new for index, new in enumerate(added) if index not in linked_news}
    if not olds or not news:
        return []

    key_counts = Counter(analyze(old.text).key for old in removed)
    candidates_by_new = defaultdict(list)
    for old_index, new_index in candidate_pairs(olds, news):
        old = olds[old_index]
        new = news[new_index]
        if _may_be_short_form(old, new, key_counts, existing):
            candidates_by_new[new_index].append((measure_closeness(old, new, existing), old_index))

    best_pairs = []
    for new_index, candidates in candidates_by_new.items():
        closeness, old_index = max(candidates)
        if closeness >= thresholds.MIN_CLOSENESS and not _follows_a_pattern(news[new_index], closeness, existing):
            best_pairs.append((closeness, old_index, new_index))

    new_links = []
    for closeness, old_index, new_index in sorted(best_pairs, reverse=True):
        if old_index in olds:
            del olds[old_index]
            evidence = f"{closeness:.0%} of the wording shared, under another heading"
            new_links.append(Link(old_index, new_index, "same", evidence))
    return new_links


def _find_unreplaced_entries(
    links: Sequence[Link], removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry]
) -> EntriesByIndex:
    """Return the unlinked old entries under the headings that gained no entry."""
    linked_olds = {link.old for link in links}
    headings_with_additions = {(new.path, new.section[-1:]) for new in added}
    return {
        index: old
        for index, old in enumerate(removed)
        if index not in linked_olds and (old.path, old.section[-1:]) not in headings_with_additions
    }


def _may_be_short_form(
    old: LocatedEntry, new: LocatedEntry, key_counts: Mapping[str, int], existing: ExistingEntries
) -> bool:
    """Return whether `new` is no longer than `old`, shares much of its wording, and is about the same thing and day."""
    before = analyze(old.text)
    after = analyze(new.text)
    if len(before.terms & after.terms) < thresholds.MIN_EXCERPT_TERMS or len(after.terms) > len(before.terms):
        return False
    if share_a_topic(old, new) or have_different_occasions(old, new) or is_earlier_day(day_of(old), day_of(new)):
        return False

    # A key that many entries have, such as "Status", does not say what an entry is about.
    is_common_key = key_counts[before.key] >= thresholds.MIN_BOILERPLATE_COUNT
    if have_unrelated_keys(old, new) and not is_common_key:
        return False
    return existing.word_index.compare(before, after).overall >= thresholds.MIN_RELOCATED_SIMILARITY


def _follows_a_pattern(new: LocatedEntry, best_closeness: float, existing: ExistingEntries) -> bool:
    """Return whether several entries are nearly as close to `new` as its best match, like the lines of a log."""
    min_closeness = thresholds.RUNNER_UP_RATIO * best_closeness
    close_texts = {
        entry.text
        for entry in existing.most_similar_to(new)
        if measure_closeness(entry, new, existing) >= min_closeness
    }
    return len(close_texts) >= thresholds.MIN_BOILERPLATE_COUNT
