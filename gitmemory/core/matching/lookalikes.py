"""Tell real rewrites from look-alikes: entries that are similar only by chance, or because they follow one template.

For example, "Run 31: sent 4 emails" and "Run 32: sent 6 emails" are look-alikes, and not one entry that was edited.
A term is a word or a figure. A key is the name in front of a value, such as "Status" in "Status: open".
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import AnalyzedText, analyze
from gitmemory.core.matching.entries import (
    ExistingEntries,
    LocatedEntry,
    day_in_headings,
    day_of,
    have_same_key_or_link,
    is_earlier_day,
)
from gitmemory.core.matching.matcher import Link
from gitmemory.core.matching.subjects import (
    have_different_occasions,
    have_same_opening,
    lead_of,
    names_heading_of,
    share_a_subject,
    share_a_topic,
)
from gitmemory.core.text.words import is_unspaced, word_prefix


def are_only_lookalikes(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether a template or chance explains everything that two similar entries have in common."""
    if analyze(old.text).words == analyze(new.text).words:
        return False
    return (
        _are_separate_reports(old, new, existing)
        or _are_similar_by_chance(old, new, existing)
        or _are_same_field_of_different_sections(old, new, existing)
        or _share_only_a_template(old, new, existing)
    )


def measure_closeness(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> float:
    """Return a lenient similarity from 0 to 1, which allows for one entry being a summary of the other.

    It is the average of the overall similarity and the share of the shorter entry that is in the longer one.
    """
    before = analyze(old.text)
    after = analyze(new.text)
    old_shared_words = _words_with_shared_root(before.words, after.words)
    new_shared_words = _words_with_shared_root(after.words, before.words)
    if not old_shared_words or not new_shared_words:
        return 0

    shared_figures = [
        figure for figure in before.figures & after.figures if len(figure) >= thresholds.MIN_DISTINCTIVE_DIGITS
    ]
    has_enough_terms = len(old_shared_words) + len(shared_figures) >= thresholds.MIN_SUMMARY_TERMS
    if not (has_enough_terms or share_a_subject(old, new) or have_same_opening(old, new)):
        return 0

    def weigh(words: Iterable[str]) -> int:
        return existing.word_index.weigh([*split_unspaced_words(words), *shared_figures])

    old_share = weigh(old_shared_words) / weigh(before.words)
    new_share = weigh(new_shared_words) / weigh(after.words)
    harmonic_mean = 2 * old_share * new_share / (old_share + new_share)
    return (harmonic_mean + max(old_share, new_share)) / 2


def split_unspaced_words(words: Iterable[str]) -> set[str]:
    """Return the words, with those of a script without spaces, such as Chinese, split into characters.

    In such a script a "word" is any two adjacent characters, and half of those pairs straddle two real words.
    """
    units: set[str] = set()
    for word in words:
        if is_unspaced(word[0]):
            units.update(word)
        else:
            units.add(word)
    return units


def is_clear_best_match(
    closeness: float,
    old: LocatedEntry,
    new: LocatedEntry,
    existing: ExistingEntries,
    extra_rivals: Iterable[LocatedEntry] = (),
) -> bool:
    """Return whether no other entry on the topic is nearly as close to `new` as `old` is, or has the same subject."""
    has_same_subject = share_a_subject(old, new)
    has_only_same_opening = not has_same_subject and have_same_opening(old, new)

    for rival in (*_find_rivals(old, new, existing), *extra_rivals):
        if measure_closeness(rival, new, existing) >= thresholds.RUNNER_UP_RATIO * closeness:
            return False
        if has_same_subject and share_a_subject(rival, new):
            return False
        if has_only_same_opening and have_same_opening(rival, new):
            return False
    return True


def drop_chance_merges(
    links: Sequence[Link], removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry], existing: ExistingEntries
) -> list[Link]:
    """Return the links, without the merges from a section on another topic that explains little of the new entry.

    Such links arise because a long entry contains the terms of many short ones by chance.
    """
    merges_by_source_section = defaultdict(list)
    for link in links:
        if link.evidence and link.kind == "merged":
            old = removed[link.old]
            merges_by_source_section[link.new, old.path, old.section].append(link)

    chance_merges = set()
    for (new_index, _, _), merges in merges_by_source_section.items():
        parts = [removed[link.old] for link in merges]
        if _is_chance_merge(parts, added[new_index], existing):
            chance_merges.update(merges)
    return [link for link in links if link not in chance_merges]


def _is_chance_merge(parts: Sequence[LocatedEntry], whole: LocatedEntry, existing: ExistingEntries) -> bool:
    merged = analyze(whole.text)
    explained_words: set[str] = set()
    for part in parts:
        if share_a_topic(part, whole) or share_a_subject(part, whole) or have_same_opening(part, whole):
            return False
        is_quoted = f" {analyze(part.text).fingerprint} " in f" {merged.fingerprint} "
        if is_quoted or names_heading_of(whole, part):
            return False
        explained_words |= analyze(part.text).words & merged.words

    weigh = existing.word_index.weigh
    return weigh(explained_words) < thresholds.MIN_CROSS_TOPIC_SIMILARITY * weigh(merged.words)


def _words_with_shared_root(words: frozenset[str], other_words: frozenset[str]) -> list[str]:
    other_roots = {word_prefix(word) for word in other_words}
    return [word for word in words if word_prefix(word) in other_roots]


def _are_separate_reports(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether the entries report on different runs or days, and `new` was not carried over from `old`.

    An entry is carried over if it keeps most of its wording or its key. A key that other entries have too, such as a
    "Planned" in every report, does not count.
    """
    if not have_different_occasions(old, new) and not _is_later_day_of_log(old, new, existing):
        return False
    similarity = existing.word_index.compare(analyze(old.text), analyze(new.text))
    if similarity.overall >= thresholds.MIN_CARRY_OVER_SIMILARITY:
        return False

    key_words = _key_words(new)
    if not key_words or _key_words(old) != key_words:
        return True
    return any(_key_words(rival) == key_words for rival in _find_rivals(old, new, existing))


def _key_words(entry: LocatedEntry) -> frozenset[str]:
    """Return the words of the entry's key. Figures are left out, so that "Day 31" can continue as "Day 32"."""
    key = analyze(entry.text).key
    return analyze(key).words


def _is_later_day_of_log(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether `new` is under a later day's heading than `old`, in a log that has other days too.

    If there is only one dated heading, its date may simply have been updated.
    """
    old_day = day_in_headings(old.section)
    if not is_earlier_day(old_day, day_in_headings(new.section)):
        return False
    return any(day_in_headings(entry.section) not in ("", old_day) for entry in existing.most_similar_to(new))


def _are_similar_by_chance(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether entries on different topics share too little to be related.

    A long entry contains a few words of almost any short one, so a few words are not enough.
    """
    if share_a_topic(old, new) or share_a_subject(old, new) or names_heading_of(new, old):
        return False
    before = analyze(old.text)
    after = analyze(new.text)
    if len(before.words & after.words) < thresholds.MIN_CROSS_TOPIC_WORDS:
        return True

    similarity = existing.word_index.compare(before, after)
    is_excerpt = (
        similarity.shared_terms >= thresholds.MIN_EXCERPT_TERMS
        and max(similarity.share_of_old, similarity.share_of_new) >= thresholds.MIN_EXCERPT_SHARE
    )
    if similarity.overall >= thresholds.MIN_CROSS_TOPIC_SIMILARITY:
        have_different_keys = bool(before.key and after.key) and _key_words(old).isdisjoint(_key_words(new))
        return have_different_keys and not is_excerpt

    shorter, longer = sorted((before, after), key=lambda analysis: len(analysis.terms))
    return not (is_excerpt and _is_passage_of(shorter, longer, existing))


def _is_passage_of(shorter: AnalyzedText, longer: AnalyzedText, existing: ExistingEntries) -> bool:
    """Return whether the shorter entry is about what the longer one starts with, or is within one of its lines."""
    weigh = existing.word_index.weigh
    lead_words = analyze(lead_of(longer.text)).words
    if lead_words and weigh(lead_words & shorter.words) >= weigh(lead_words) / 2:
        return True
    best_line_weight = max(weigh(shorter.terms & analyze(line).terms) for line in longer.text.split("\n"))
    return best_line_weight >= thresholds.MIN_EXCERPT_SHARE * weigh(shorter.terms)


def _are_same_field_of_different_sections(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether the entries share little except a key, such as "Status", that other sections have too."""
    before = analyze(old.text)
    after = analyze(new.text)
    if not after.key or before.key != after.key or share_a_topic(old, new):
        return False

    key = analyze(after.key)
    old_value = before.terms - key.terms
    new_value = after.terms - key.terms
    shorter_length = min(len(old_value), len(new_value))
    min_shared = max(thresholds.MIN_CROSS_TOPIC_WORDS, thresholds.MIN_REWRITE_SCORE * shorter_length)
    if new_value <= old_value or len(old_value & new_value) >= min_shared:
        return False

    sections_with_key = {old.section, new.section}
    for entry in existing.containing(key.words):
        if analyze(entry.text).key == after.key:
            sections_with_key.add(entry.section)
    return len(sections_with_key) >= thresholds.MIN_BOILERPLATE_COUNT


def _share_only_a_template(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> bool:
    """Return whether each entry has words of its own, and all their common terms are in other look-alikes too."""
    before = analyze(old.text)
    after = analyze(new.text)
    if before.words <= after.words or after.words <= before.words:
        return False
    if any(existing.word_index.is_rare(word) for word in before.words & after.words):
        return False

    shared_terms = before.terms & after.terms
    unexplained_terms = shared_terms
    for rival_entry in _find_rivals(old, new, existing):
        rival = analyze(rival_entry.text)
        lacks_shared_key = have_same_key_or_link(before, after) and not have_same_key_or_link(rival, after)
        lacks_shared_day = day_of(old) == day_of(new) and day_of(rival_entry) != day_of(new)
        if lacks_shared_key or lacks_shared_day:
            continue
        if len(rival.terms & shared_terms) >= thresholds.MIN_TEMPLATE_SHARE * len(shared_terms):
            unexplained_terms -= rival.terms
    return bool(shared_terms) and not unexplained_terms


def _find_rivals(old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries) -> Iterator[LocatedEntry]:
    """Yield the entries, other than `old`, that are on the topic of `new` and most similar to it."""
    for entry in existing.most_similar_to(new):
        if entry.text != old.text and share_a_topic(entry, new):
            yield entry
