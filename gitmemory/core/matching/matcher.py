"""Match the entries that a change added with the entries that it removed, to find rewrites, merges and splits.

An entry is one list item, table row or paragraph. Matching has three passes:

1. Pair the entries that have the same text or the same words.
2. Pair the entries that are similar, best first.
3. Look among the rest for entries that were merged into another, or split off from another.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Literal, NamedTuple

from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.tasks import CHECKBOX, without_status
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.containment import find_containments
from gitmemory.core.matching.entries import (
    EntriesByIndex,
    ExistingEntries,
    LocatedEntry,
    candidate_pairs,
    day_of,
    have_different_identifiers,
    have_same_key_or_link,
)
from gitmemory.core.matching.word_index import Similarity, WordIndex
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.words import strip_formatting


class Link(NamedTuple):
    """A record that a new entry was written from an old one."""

    old: int  # an index into the removed entries
    new: int  # an index into the added entries
    kind: Literal["same", "merged", "split"]
    evidence: str = ""  # why the link is likely, in words; empty if it is certain


Veto = Callable[[LocatedEntry, LocatedEntry], bool]  # takes an old and a new entry, and returns True to forbid a link


def match(
    removed: Sequence[LocatedEntry],
    added: Sequence[LocatedEntry],
    existing: ExistingEntries,
    is_vetoed: Veto = lambda old, new: False,
) -> list[Link]:
    """Return the links from removed entries to added ones. Each entry has at most one link of the kind "same".

    `is_vetoed` is asked only about links that are not certain.
    """
    if not removed or not added:
        return []
    links: list[Link] = []
    unmatched_olds = dict(enumerate(removed))
    unmatched_news = dict(enumerate(added))

    def accept(link: Link) -> None:
        del unmatched_olds[link.old]
        del unmatched_news[link.new]
        links.append(link)

    for link in _link_equal(unmatched_olds, unmatched_news, lambda entry: entry.text):
        accept(link)
    for link in _link_equal(unmatched_olds, unmatched_news, _words_and_dates):
        accept(link)
    for link in _link_blocked_tasks(unmatched_olds, unmatched_news):
        accept(link)

    if unmatched_olds and unmatched_news:
        for link in _rank_similar(unmatched_olds, unmatched_news, existing):
            are_both_free = link.old in unmatched_olds and link.new in unmatched_news
            if are_both_free and not is_vetoed(removed[link.old], added[link.new]):
                accept(link)

    is_single_pair = len(removed) == len(added) == 1
    if (unmatched_olds or unmatched_news) and not is_single_pair:
        for link in _find_merges_and_splits(removed, added, unmatched_olds, unmatched_news, links, existing):
            if not is_vetoed(removed[link.old], added[link.new]):
                links.append(link)
    return links


def match_entries(before: Sequence[Entry], after: Sequence[Entry]) -> list[tuple[Entry, Entry, Link]]:
    """Match two versions of one file. Return (old entry, new entry, link) for the entries whose text changed."""
    old_texts = {entry.text for entry in before}
    new_texts = {entry.text for entry in after}
    if old_texts <= new_texts or new_texts <= old_texts:
        return []

    old_entries, removed = _find_changed_entries(before, unchanged_texts=new_texts)
    new_entries, added = _find_changed_entries(after, unchanged_texts=old_texts)
    existing = ExistingEntries(
        word_index=WordIndex(analyze(entry.text).words for entry in before),
        get_entry=lambda number: LocatedEntry(before[number].text, "", before[number].section),
    )
    return [(old_entries[link.old], new_entries[link.new], link) for link in match(removed, added, existing)]


def strict_revival_evidence(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> str | None:
    """Return why `new` looks like `old`, an entry that was removed in an earlier commit, added again.

    Return "" if that is certain, and None if it is not so. The limits are stricter than within one commit.
    """
    before = analyze(old.text)
    after = analyze(new.text)
    old_day = day_of(old)
    new_day = day_of(new)
    is_redated = old_day and new_day and old_day != new_day
    if before.fingerprint == after.fingerprint and not is_redated:
        return ""

    similarity = existing.word_index.compare(before, after)
    if have_different_identifiers(old, new):
        # Then only the date may differ, and no other entry may fit as well.
        if (before.figures, before.serial, before.link) != (after.figures, after.serial, after.link):
            return None
        if similarity.overall < thresholds.MIN_REDATED_REVIVAL_SIMILARITY:
            return None
        if _has_lookalike(old, new, similarity, existing):
            return None
    if before.fingerprint == after.fingerprint:
        return "the same words under another date"

    if have_same_key_or_link(before, after):
        min_similarity = thresholds.MIN_REVIVAL_SIMILARITY_WITH_KEY
        reasons = ["the same label"]
    else:
        min_similarity = thresholds.MIN_REVIVAL_SIMILARITY
        reasons = []
    if similarity.shared_terms < thresholds.MIN_REVIVAL_TERMS or similarity.overall < min_similarity:
        return None
    return _format_evidence(similarity, reasons)


def _find_changed_entries(
    entries: Sequence[Entry], unchanged_texts: set[str]
) -> tuple[list[Entry], list[LocatedEntry]]:
    """Return the entries whose text changed, and a parallel list that has each one as a LocatedEntry."""
    changed = []
    located = []
    anchor = ""
    for entry in entries:
        if entry.text in unchanged_texts:
            anchor = entry.text
        else:
            changed.append(entry)
            located.append(LocatedEntry(entry.text, "", entry.section, anchor))
    return changed, located


def _words_and_dates(entry: LocatedEntry) -> Hashable:
    analysis = analyze(entry.text)
    days = [mention.value or mention.text for mention in analysis.dates]
    return (analysis.fingerprint, *days)


def _link_blocked_tasks(olds: EntriesByIndex, news: EntriesByIndex) -> list[Link]:
    """Link the tasks that were only blocked or unblocked. The note on a short task can outweigh its own words."""
    old_tasks = {index: old for index, old in olds.items() if CHECKBOX.match(old.text)}
    new_tasks = {index: new for index, new in news.items() if CHECKBOX.match(new.text)}
    return _link_equal(old_tasks, new_tasks, _task_name)


def _task_name(task: LocatedEntry) -> str:
    return strip_formatting(without_status(without_causes(task.text), columns=())) or task.text


def _link_equal(olds: EntriesByIndex, news: EntriesByIndex, identify: Callable[[LocatedEntry], Hashable]) -> list[Link]:
    """Link the entries for which `identify` returns the same value. Several equal entries are paired in order."""
    if not olds or not news:
        return []
    old_indexes: dict[Hashable, list[int]] = {}
    for old_index, old in reversed(olds.items()):  # reversed, so that pop() returns the first
        old_indexes.setdefault(identify(old), []).append(old_index)

    links = []
    for new_index, new in news.items():
        equal_indexes = old_indexes.get(identify(new))
        if equal_indexes:
            links.append(Link(equal_indexes.pop(), new_index, "same"))
    return links


def _rank_similar(olds: EntriesByIndex, news: EntriesByIndex, existing: ExistingEntries) -> list[Link]:
    """Return a link for each pair that is similar enough, best first. An entry may be in several of them."""
    old_indexes_by_position: dict[Hashable, list[int]] = defaultdict(list)
    for old_index, old in olds.items():
        old_indexes_by_position[old.path, old.anchor].append(old_index)

    ranked = []
    for old_index, new_index in candidate_pairs(olds, news):
        old = olds[old_index]
        new = news[new_index]
        before = analyze(old.text)
        after = analyze(new.text)
        removed_here = old_indexes_by_position.get((new.path, new.anchor), [])
        is_same_position = old_index in removed_here
        if not is_same_position and before.words.isdisjoint(after.words):
            continue

        similarity = existing.word_index.compare(before, after)
        score, reasons = _score_pair(old, new, similarity, len(removed_here) if is_same_position else 0)
        if score >= thresholds.MIN_REWRITE_SCORE and not _has_lookalike(old, new, similarity, existing):
            link = Link(old_index, new_index, "same", _format_evidence(similarity, reasons))
            distance = abs(old_index - new_index)
            ranked.append((-score, distance, link))
    return [link for _, _, link in sorted(ranked)]


def _score_pair(
    old: LocatedEntry, new: LocatedEntry, similarity: Similarity, removed_at_position: int
) -> tuple[float, list[str]]:
    """Return a score for how likely `new` is a rewrite of `old`, and the reasons for any bonuses in it.

    If `new` is at the position of `old`, `removed_at_position` counts the entries removed there. Otherwise it is 0.
    """
    before = analyze(old.text)
    after = analyze(new.text)
    score = similarity.overall
    reasons = []

    if similarity.shared_terms >= thresholds.MIN_SUMMARY_TERMS:
        # A summary keeps little of the old entry, but adds almost nothing. So the higher share counts double.
        higher_share = max(similarity.share_of_old, similarity.share_of_new)
        summary_score = (similarity.overall + 2 * higher_share) / 3 - thresholds.SUMMARY_DISCOUNT
        score = max(score, summary_score)

    if have_same_key_or_link(before, after):
        is_same_topic = old.path == new.path and topic_of(old.section)[-1:] == topic_of(new.section)[-1:]
        score += thresholds.KEY_BONUS if is_same_topic else thresholds.OTHER_TOPIC_KEY_BONUS
        reasons.append("the same label")

    is_only_one_at_position = removed_at_position == 1
    if removed_at_position and old.section == new.section:
        score += thresholds.POSITION_BONUS if is_only_one_at_position else thresholds.SHARED_POSITION_BONUS
        reasons.append("the same place")

    if before.day and before.day == after.day:
        score += thresholds.DATE_BONUS
        reasons.append("the same date")

    if is_only_one_at_position and score < thresholds.MIN_REWRITE_SCORE:
        word_count = max(len(before.words), len(after.words))
        if word_count <= thresholds.MAX_WORDS_TO_COMPARE_LETTERS:
            from rapidfuzz.fuzz import ratio

            percent_of_letters = ratio(before.fingerprint, after.fingerprint)
            score = max(score, percent_of_letters / 100 - thresholds.LETTERS_DISCOUNT)
    return score, reasons


def _has_lookalike(old: LocatedEntry, new: LocatedEntry, similarity: Similarity, existing: ExistingEntries) -> bool:
    """Return whether another entry on the same topic could be the source of `new` just as well as `old`."""
    before = analyze(old.text)
    after = analyze(new.text)
    is_clear_match = before.key == after.key or similarity.overall > thresholds.NEARLY_IDENTICAL
    if is_clear_match and not have_different_identifiers(old, new):
        return False

    topic = topic_of(new.section)
    min_similarity = max(thresholds.MIN_LOOKALIKE_SIMILARITY, similarity.overall - thresholds.LOOKALIKE_MARGIN)
    for rival_entry in existing.most_similar_to(new):
        is_old_itself = (rival_entry.text, rival_entry.path, rival_entry.section) == (old.text, old.path, old.section)
        if is_old_itself or rival_entry.path != new.path or topic_of(rival_entry.section) != topic:
            continue

        rival = analyze(rival_entry.text)
        is_as_similar = existing.word_index.compare(rival, after).overall >= min_similarity
        if is_as_similar and (have_same_key_or_link(rival, after) or not have_same_key_or_link(before, after)):
            return True

        # A line that is written anew each day is a series, not one entry that is edited.
        have_same_words = rival.words == before.words == after.words
        have_same_key = rival.key and rival.key == before.key == after.key
        if (have_same_words or have_same_key) and day_of(old) not in (day_of(rival_entry), day_of(new)):
            return True
    return False


def _find_merges_and_splits(
    removed: Sequence[LocatedEntry],
    added: Sequence[LocatedEntry],
    unmatched_olds: EntriesByIndex,
    unmatched_news: EntriesByIndex,
    links: list[Link],
    existing: ExistingEntries,
) -> list[Link]:
    """Return links for the old entries that were merged into a new one, and the new ones split off from an old one."""
    # An entry with a certain link has no other wording to explain, so it cannot be part of a merge or a split.
    uncertain_links = [link for link in links if link.evidence]
    word_index = existing.word_index
    new_links = []

    merge_targets = unmatched_news | {link.new: added[link.new] for link in uncertain_links}
    match_of_new = {link.new: analyze(removed[link.old].text) for link in links}
    merges = find_containments(unmatched_olds, merge_targets, match_of_new, word_index, is_merge=True)
    for old_index, new_index, share in merges:
        new_links.append(Link(old_index, new_index, "merged", f"{share:.0%} of a part of it is in the merged entry"))

    merged_indexes = {link.new for link in new_links}
    remaining_news = {index: new for index, new in unmatched_news.items() if index not in merged_indexes}
    split_sources = unmatched_olds | {link.old: removed[link.old] for link in uncertain_links}
    match_of_old = {link.old: analyze(added[link.new].text) for link in links}
    splits = find_containments(remaining_news, split_sources, match_of_old, word_index, is_merge=False)
    for new_index, old_index, share in splits:
        new_links.append(Link(old_index, new_index, "split", f"{share:.0%} of it was in the entry that was split"))
    return new_links


def _format_evidence(similarity: Similarity, reasons: Sequence[str]) -> str:
    return ", ".join([f"{similarity.overall:.0%} of the wording shared", *reasons])
