"""Detect that a commit condensed a whole section into one line under another heading.

No single old entry resembles that line enough to be matched with it. Only together do they contain its terms (its
words and figures).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.entries import EntriesByIndex, ExistingEntries, LocatedEntry, Section, candidate_pairs
from gitmemory.core.matching.matcher import Link
from gitmemory.core.matching.subjects import are_in_different_reports, have_different_occasions

FileSection = tuple[str, Section]  # a path, and a section of that file

_MIN_ENTRIES_LOST = 2


def link_condensed_sections(
    links: Sequence[Link], removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry], existing: ExistingEntries
) -> list[Link]:
    """Return further links for still unlinked old entries, where a section supplies the rest of a new entry's words."""
    linked_olds = {link.old for link in links}
    unlinked_olds = {index: old for index, old in enumerate(removed) if index not in linked_olds}
    shrunken_sections = _find_shrunken_sections(unlinked_olds, removed, added)
    if not shrunken_sections:
        return []

    # A new entry may come from the sections of its linked sources or, if it has none, from those of similar entries.
    linked_sources = defaultdict(list)
    source_sections = defaultdict(set)
    for link in links:
        linked_sources[link.new].append(removed[link.old])
        source_sections[link.new].add(_file_section(removed[link.old]))
    unlinked_news = {index: new for index, new in enumerate(added) if index not in linked_sources}
    for old_index, new_index in candidate_pairs(unlinked_olds, unlinked_news):
        source_sections[new_index].add(_file_section(removed[old_index]))

    new_links = []
    for new_index in sorted(source_sections):
        new = added[new_index]
        # Skip the entry's own section: neighbours share terms without one containing the other.
        other_sections = sorted(source_sections[new_index] - {_file_section(new)})
        candidates = [shrunken_sections[section] for section in other_sections if section in shrunken_sections]
        share, old_indexes = _pick_best_section(new, linked_sources[new_index], candidates, existing)
        for old_index in old_indexes:
            del shrunken_sections[_file_section(removed[old_index])][old_index]
            evidence = f"{share:.0%} of the wording left over is from one section"
            new_links.append(Link(old_index, new_index, "merged", evidence))
    return new_links


def _file_section(entry: LocatedEntry) -> FileSection:
    return entry.path, entry.section


def _find_shrunken_sections(
    unlinked_olds: EntriesByIndex, removed: Sequence[LocatedEntry], added: Sequence[LocatedEntry]
) -> dict[FileSection, EntriesByIndex]:
    """Return the unlinked old entries of each section that lost at least two entries more than it gained."""
    net_losses = Counter(_file_section(old) for old in removed)
    net_losses.subtract(_file_section(new) for new in added)

    sections: dict[FileSection, EntriesByIndex] = defaultdict(dict)
    for old_index, old in unlinked_olds.items():
        if old.section and _MIN_ENTRIES_LOST <= net_losses[_file_section(old)] <= thresholds.MAX_GROUP_SIZE:
            sections[_file_section(old)][old_index] = old
    return dict(sections)


def _pick_best_section(
    new: LocatedEntry,
    linked_sources: Sequence[LocatedEntry],
    sections: Sequence[EntriesByIndex],
    existing: ExistingEntries,
) -> tuple[float, list[int]]:
    """Find the section that best explains the terms of `new` that are not in its linked sources.

    Return the share of those terms that the section explains, and the indexes of the entries that supply them.
    Return (0, []) if no section explains enough, or if two do about equally well.
    """
    new_terms = analyze(new.text).terms
    wanted_terms = new_terms
    for source in linked_sources:
        wanted_terms -= analyze(source.text).terms
    weigh = existing.word_index.weigh

    scored = []
    for section in sections:
        old_indexes = _pick_covering_entries(wanted_terms, new, section)
        if not old_indexes:
            continue
        entry_terms: set[str] = set()
        heading_terms: set[str] = set()
        for old_index in old_indexes:
            old = section[old_index]
            entry_terms |= analyze(old.text).terms
            heading_terms |= analyze(old.section[-1]).terms
        if len(entry_terms & new_terms) < thresholds.MIN_CONDENSED_KEPT_SHARE * len(entry_terms):
            continue

        missing_terms = wanted_terms - entry_terms - heading_terms
        if linked_sources or len(wanted_terms - missing_terms) >= thresholds.MIN_EXCERPT_TERMS:
            share = 1 - weigh(missing_terms) / weigh(wanted_terms)
            scored.append((share, old_indexes))

    best_share, best_indexes = max(scored, default=(0, []))
    top_shares = [share for share, _ in scored if share >= thresholds.RUNNER_UP_RATIO * best_share]
    if best_share < thresholds.MIN_CONDENSED_SHARE or len(top_shares) > 1:
        return 0, []
    return best_share, best_indexes


def _pick_covering_entries(wanted_terms: frozenset[str], new: LocatedEntry, section: EntriesByIndex) -> list[int]:
    """Return the indexes of the entries in a section that supply the wanted terms, those with the most first.

    Each entry must contain several of the terms, and at least one that the entries before it lack.
    """
    terms_by_index = {}
    for old_index, old in section.items():
        terms = analyze(old.text).terms & wanted_terms
        if len(terms) < thresholds.MIN_DISTINCTIVE_WORDS:
            continue
        if not have_different_occasions(old, new) and not are_in_different_reports(old, new):
            terms_by_index[old_index] = terms

    picked = []
    missing_terms = wanted_terms
    for old_index in sorted(terms_by_index, key=lambda index: -len(terms_by_index[index])):
        terms = terms_by_index[old_index]
        if not terms.isdisjoint(missing_terms):
            picked.append(old_index)
            missing_terms -= terms
    return picked
