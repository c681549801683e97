"""Link the entries that a commit removed to the entries that it added, for tracing beliefs through the history.

This starts from the links of `matcher.py`, drops those between mere look-alikes, and adds looser rewrites.

The merge driver and the rules use only `matcher.py`. There a wrong link loses text or hides a problem, and a missing
link refuses a commit. Here either mistake only gives a belief the wrong date, so the likelier reading wins.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from gitmemory.core.markdown.declarations import DeclaredOutcome, wording_hash
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.condensing import link_condensed_sections
from gitmemory.core.matching.copies import find_form_fields, is_separate_copy, link_leftover_copies, pair_copies
from gitmemory.core.matching.damage import repair_encoding
from gitmemory.core.matching.entries import EntriesByIndex, ExistingEntries, LocatedEntry, Section, candidate_pairs
from gitmemory.core.matching.lookalikes import (
    are_only_lookalikes,
    drop_chance_merges,
    is_clear_best_match,
    measure_closeness,
)
from gitmemory.core.matching.matcher import Link, match, strict_revival_evidence
from gitmemory.core.matching.relocating import link_relocated_entries
from gitmemory.core.matching.subjects import (
    are_about_different_things,
    contains_any_occasion,
    have_different_occasions,
    have_same_opening,
    is_report_section,
    names_heading_of,
    occasions_of,
    share_a_subject,
    share_a_topic,
)


def link_entries(
    removed: Sequence[LocatedEntry],
    added: Sequence[LocatedEntry],
    existing: ExistingEntries,
    outcomes: Mapping[str, DeclaredOutcome],
) -> list[Link]:
    """Return the links from removed entries to added ones. A new entry takes its id from its first link.

    `outcomes` is what the commit itself declares about removed entries: which entry replaces each one, if any.
    Links are guessed only for the other entries.
    """
    if not outcomes:  # a declaration names an entry by its wording as it is
        removed = [_with_encoding_repaired(entry) for entry in removed]
        added = [_with_encoding_repaired(entry) for entry in added]

    removed_texts = {entry.text for entry in removed}
    if not outcomes and removed_texts.isdisjoint(entry.text for entry in added):
        return _guess_links(removed, added, existing)

    olds = dict(enumerate(removed))
    news = dict(enumerate(added))
    links = _take_declared_links(olds, news, outcomes) if outcomes else []

    copies = pair_copies(olds, news, existing)
    for link in copies.links:
        del olds[link.old]
        del news[link.new]
    for new_index in copies.separate_copies:
        del news[new_index]
    links += copies.links

    # The guessed links count only the remaining entries, so translate their indexes back.
    old_indexes = list(olds)
    new_indexes = list(news)
    for link in _guess_links(list(olds.values()), list(news.values()), existing):
        links.append(link._replace(old=old_indexes[link.old], new=new_indexes[link.new]))
    return links


def _with_encoding_repaired(entry: LocatedEntry) -> LocatedEntry:
    """Return the entry as it was meant, so that neither garbling it nor repairing it makes it another belief."""
    return entry._replace(text=repair_encoding(entry.text), section=tuple(map(repair_encoding, entry.section)))


def revival_evidence(
    old: LocatedEntry, new: LocatedEntry, existing: ExistingEntries, removed_rivals: Sequence[LocatedEntry]
) -> str | None:
    """Return why `new` looks like `old`, an entry that was removed in an earlier commit, added again.

    Return "" if that is certain, and None if it is not so. `removed_rivals` are other removed entries like `new`.
    """
    if is_separate_copy(old, new, existing, removed_rivals):
        return None

    evidence = strict_revival_evidence(old, new, existing)
    if evidence and are_only_lookalikes(old, new, existing):
        return None
    if evidence is not None:
        return evidence

    # Under the same heading, a looser match is enough.
    if not share_a_topic(old, new) or are_about_different_things(old, new):
        return None
    if share_a_subject(old, new):
        min_closeness = thresholds.MIN_REVIVAL_CLOSENESS_WITH_SUBJECT
    else:
        min_closeness = thresholds.MIN_REVIVAL_CLOSENESS
    if have_same_opening(old, new):
        min_closeness -= thresholds.SAME_OPENING_BONUS

    closeness = measure_closeness(old, new, existing)
    if closeness < min_closeness:
        return None
    rivals_on_topic = [rival for rival in removed_rivals if share_a_topic(rival, new)]
    if not is_clear_best_match(closeness, old, new, existing, rivals_on_topic):
        return None
    return f"{closeness:.0%} of the wording shared, under the same heading"


def _take_declared_links(
    olds: EntriesByIndex, news: EntriesByIndex, outcomes: Mapping[str, DeclaredOutcome]
) -> list[Link]:
    """Return the links that the commit declares, and delete the entries that it explains from `olds` and `news`."""
    old_index_by_wording = {wording_hash(old.text): index for index, old in olds.items()}
    new_index_by_wording = {wording_hash(new.text): index for index, new in news.items()}

    links = []
    for old_wording, outcome in outcomes.items():
        old_index = old_index_by_wording.get(old_wording)
        new_index = new_index_by_wording.get(outcome.replacement)
        is_replacement_missing = outcome.replacement and new_index is None
        if old_index is None or is_replacement_missing:
            continue

        del olds[old_index]
        if new_index is None:
            continue
        if new_index in news:
            del news[new_index]
            links.append(Link(old_index, new_index, "same"))
        else:  # it already replaces another entry
            links.append(Link(old_index, new_index, "merged"))
    return links


def _guess_links(
    removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry], existing: ExistingEntries
) -> list[Link]:
    if not removed or not added:
        return []
    state = _LinkingState(removed, added, existing)

    def is_vetoed(old: LocatedEntry, new: LocatedEntry) -> bool:
        return (
            are_only_lookalikes(old, new, existing)
            or _has_better_numbered_match(old, new, added)
            or state.is_unrelated_form_field(old, new)
        )

    matched = match(removed, added, existing, is_vetoed)
    if len(removed) == len(added) == 1:  # nothing can have been merged or split
        state.add_links(matched)
        return [*matched, *_link_closest_pairs(state)]

    state.add_links(drop_chance_merges(matched, removed, added, existing))
    for find_links in (
        _link_named_summaries,
        _link_expanded_entries,
        _link_digests,
        _link_shortened_reports,
        _link_closest_pairs,
    ):
        state.add_links(list(find_links(state)))

    links = list(state.links)
    links += link_condensed_sections(links, removed, added, existing)
    links += link_relocated_entries(links, removed, added, existing)
    links += link_leftover_copies(links, removed, added)
    return links


def _has_better_numbered_match(old: LocatedEntry, new: LocatedEntry, added: Sequence[LocatedEntry]) -> bool:
    """Return whether `new` has another number than `old`, while a different added entry has the same number.

    For example, "Step 6" is not a rewrite of "Step 5" if the commit also adds a "Step 5".
    """
    if not 1 < len(added) <= thresholds.MAX_GROUP_SIZE:
        return False
    old_occasions = occasions_of(old.text)
    if not old_occasions or not have_different_occasions(old, new):
        return False
    return any(
        entry is not new and occasions_of(entry.text) == old_occasions and share_a_topic(old, entry) for entry in added
    )


class _LinkingState:
    """The links that have been found so far in one commit, and the entries that are still unlinked."""

    def __init__(
        self, removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry], existing: ExistingEntries
    ) -> None:
        self.removed = removed
        self.existing = existing
        self.links: list[Link] = []
        self.unlinked_olds = dict(enumerate(removed))
        self.unlinked_news = dict(enumerate(added))
        # The new entries that may contain more than their links explain, so that old ones may be merged into them.
        self.merge_targets = dict(enumerate(added))
        # For each merge target, the words of the old entries that are already linked to it.
        self.explained_words: dict[int, frozenset[str]] = defaultdict(frozenset)
        self._form_fields = find_form_fields(added)

    def add_links(self, links: Sequence[Link]) -> None:
        self.links += links
        for link in links:
            self.unlinked_olds.pop(link.old, None)
            self.unlinked_news.pop(link.new, None)
            if link.evidence and link.kind != "split":
                self.explained_words[link.new] |= analyze(self.removed[link.old].text).words
            else:
                self.merge_targets.pop(link.new, None)

    def is_unrelated_form_field(self, old: LocatedEntry, new: LocatedEntry) -> bool:
        """Return whether `new` is a form field with no content of its own, and `old` was not the same field."""
        return new in self._form_fields and not share_a_subject(old, new)

    def share_explained_by(self, words: frozenset[str], sources: Collection[LocatedEntry]) -> float:
        """Return the weighted share of `words` that are in the source entries or in their innermost headings."""
        explained: set[str] = set()
        for source in sources:
            for text in (source.text, *source.section[-1:]):
                explained |= words & analyze(text).words
        weigh = self.existing.word_index.weigh
        return weigh(explained) / (weigh(words) or 1)


def _link_named_summaries(state: _LinkingState) -> Iterator[Link]:
    """Link old entries to a new summary that names them.

    The summary may name their heading, as when a section becomes one line. Or it may name their numbers, as when the
    lines for runs 25 to 35 become "Runs 25-35".
    """
    olds = dict(state.unlinked_olds)
    if len(olds) * len(state.merge_targets) > thresholds.MAX_PAIRS:
        return
    # A line that was already numbered, such as "Run 31", continues that line and does not sum up a section.
    continue_numbered_lines = {
        link.new for link in state.links if link.kind == "same" and occasions_of(state.removed[link.old].text)
    }
    sample_by_section = {old.section: old for old in olds.values()}

    for new_index, summary in state.merge_targets.items():
        named_sections: set[Section] = set()
        if new_index not in continue_numbered_lines:
            named_sections = {section for section, old in sample_by_section.items() if names_heading_of(summary, old)}
        parts = _find_summarized_entries(summary, named_sections, olds)
        if not parts:
            continue
        share = state.share_explained_by(analyze(summary.text).words, parts.values())
        if share < thresholds.MIN_NAMED_SUMMARY_SHARE:
            continue
        for old_index in parts:
            del olds[old_index]
            yield Link(old_index, new_index, "merged", f"{share:.0%} of the merged entry is from those that it names")


def _find_summarized_entries(
    summary: LocatedEntry, named_sections: set[Section], olds: EntriesByIndex
) -> EntriesByIndex:
    """Return the old entries that the summary covers, because it names their section or a range with their number."""
    ranges = tuple(occasion for occasion in occasions_of(summary.text) if occasion.first < occasion.last)
    if not named_sections and not ranges:
        return {}

    summary_terms = analyze(summary.text).terms
    parts = {}
    for old_index, old in olds.items():
        is_in_section = old.section in named_sections and not analyze(old.text).terms.isdisjoint(summary_terms)
        is_in_range = ranges and contains_any_occasion(ranges, occasions_of(old.text)) and share_a_topic(old, summary)
        if is_in_section or is_in_range:
            parts[old_index] = old
    return parts


def _link_expanded_entries(state: _LinkingState) -> Iterator[Link]:
    """Link an old line or table row to the entries of the section that it was expanded into."""
    news = state.unlinked_news
    if len(state.removed) * len(news) > thresholds.MAX_PAIRS:
        return
    new_indexes_by_section: dict[Section, list[int]] = defaultdict(list)
    for new_index, new in news.items():
        new_indexes_by_section[new.section].append(new_index)
    certainly_linked = {link.old for link in state.links if not link.evidence}
    olds = {index: old for index, old in enumerate(state.removed) if index not in certainly_linked}

    for new_indexes in new_indexes_by_section.values():
        first_in_section = news[new_indexes[0]]
        source_indexes = [index for index, old in olds.items() if names_heading_of(old, first_in_section)]
        if len(source_indexes) != 1:
            continue
        old_index = source_indexes[0]
        old_terms = analyze(olds[old_index].text).terms

        for new_index in new_indexes:
            part = analyze(news[new_index].text)
            value_terms = part.terms - analyze(part.key).terms
            share = len(value_terms & old_terms) / (len(value_terms) or 1)
            if share >= thresholds.MIN_SPLIT_SHARE:
                yield Link(old_index, new_index, "split", f"{share:.0%} of it was in the entry that its heading names")


def _link_digests(state: _LinkingState) -> Iterator[Link]:
    """Link several old entries on one topic to a new entry that keeps only a few distinctive words of each."""
    olds = dict(state.unlinked_olds)
    if not olds:
        return
    is_rare = state.existing.word_index.is_rare

    candidates_by_digest: dict[int, list[int]] = defaultdict(list)
    for old_index, new_index in candidate_pairs(olds, state.merge_targets):
        shared_words = analyze(olds[old_index].text).words & analyze(state.merge_targets[new_index].text).words
        rare_words = [word for word in shared_words if is_rare(word)]
        if len(rare_words) >= thresholds.MIN_DISTINCTIVE_WORDS:
            candidates_by_digest[new_index].append(old_index)

    for new_index, old_indexes in candidates_by_digest.items():
        digest = state.merge_targets[new_index]
        parts = {index: olds[index] for index in old_indexes if index in olds and share_a_topic(olds[index], digest)}
        # A digest has at least two sources, and an existing link counts as one.
        min_parts = 2 if new_index in state.unlinked_news else 1
        if len(parts) < min_parts:
            continue
        unexplained_words = analyze(digest.text).words - state.explained_words[new_index]
        share = state.share_explained_by(unexplained_words, parts.values())
        if share < thresholds.MIN_DIGEST_SHARE:
            continue
        for old_index in parts:
            del olds[old_index]
            yield _link_part(old_index, new_index, share)


def _link_shortened_reports(state: _LinkingState) -> Iterator[Link]:
    """Link the old entries of a day's or a run's report to the fewer entries that replace them under its heading."""
    reports: dict[Section, EntriesByIndex] = defaultdict(dict)
    for old_index, old in state.unlinked_olds.items():
        if is_report_section(old.section):
            reports[old.section][old_index] = old
    added_counts = Counter(new.section for new in state.unlinked_news.values())

    for new_index, new in state.unlinked_news.items():
        report = reports.get(new.section, {})
        if not added_counts[new.section] < len(report) <= thresholds.MAX_GROUP_SIZE:
            continue
        words = analyze(new.text).words
        parts = {index: old for index, old in report.items() if len(analyze(old.text).words & words) > 1}
        if len(parts) <= 1:
            continue
        share = state.share_explained_by(words, parts.values())
        if share < thresholds.MIN_DIGEST_SHARE:
            continue
        for old_index in parts:
            del report[old_index]
            yield _link_part(old_index, new_index, share)


def _link_part(old_index: int, new_index: int, share: float) -> Link:
    """Return the link from one part to the entry that merges it. `share` is how much of it all parts explain."""
    return Link(old_index, new_index, "merged", f"{share:.0%} of the merged entry is from its parts")


def _link_closest_pairs(state: _LinkingState) -> Iterator[Link]:
    """Link pairs on one topic that share little wording, but clearly more than either shares with any other entry."""
    olds = dict(state.unlinked_olds)
    news = dict(state.unlinked_news)
    if not olds:
        return

    ranked = []
    for old_index, new_index in candidate_pairs(olds, news):
        closeness = _score_loose_rewrite(olds[old_index], news[new_index], state)
        if closeness:
            ranked.append((-closeness, old_index, new_index))

    for negative_closeness, old_index, new_index in sorted(ranked):
        if old_index in olds and new_index in news:
            del olds[old_index]
            del news[new_index]
            evidence = f"{-negative_closeness:.0%} of the wording shared, and no other entry comes near"
            yield Link(old_index, new_index, "same", evidence)


def _score_loose_rewrite(old: LocatedEntry, new: LocatedEntry, state: _LinkingState) -> float:
    """Return the closeness of the entries if `new` may be a loose rewrite of `old`, and otherwise 0."""
    if state.is_unrelated_form_field(old, new):
        return 0
    if analyze(old.text).words.isdisjoint(analyze(new.text).words):
        return 0
    if not share_a_topic(old, new) or are_about_different_things(old, new):
        return 0
    closeness = measure_closeness(old, new, state.existing)
    if not closeness:
        return 0

    has_same_subject = share_a_subject(old, new) or have_same_opening(old, new)
    min_closeness = thresholds.MIN_CLOSENESS_WITH_SUBJECT if has_same_subject else thresholds.MIN_CLOSENESS
    if closeness < min_closeness or not is_clear_best_match(closeness, old, new, state.existing):
        return 0
    return closeness
