"""An entry that was shortened and put under another heading, by a commit that put nothing in its place."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.lookalikes import closeness, entries_like
from gitmemory.core.matching.matcher import Link, Side, Surroundings, candidates, day_of
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.subjects import differ_in_occasion, have_other_labels, share_a_topic


def relocated(links: Sequence[Link], gone: Sequence[Side], come: Sequence[Side], around: Surroundings) -> list[Link]:
    """Return links for the new entries that `links` leave over, and that are a short form of a left-over old one."""
    olds = _homeless(links, gone, come)
    linked = {link.new for link in links}
    news = {new: side for new, side in enumerate(come) if new not in linked}
    if not olds or not news:
        return []
    labels = Counter(read(side.text).key for side in gone)
    offers = defaultdict(list)
    for old, new in candidates(olds, news):
        if _may_be_short_for(olds[old], news[new], labels, around):
            offers[new].append((closeness(olds[old], news[new], around), old))
    best = []
    for new, scored in offers.items():
        share, old = max(scored)
        if share >= thresholds.CLOSE and not _follows_a_pattern(news[new], share, around):
            best.append((share, old, new))
    found = []
    for share, old, new in sorted(best, reverse=True):
        if olds.pop(old, None):
            found.append(Link(old, new, "same", f"{share:.0%} of the wording shared, under another heading"))
    return found


def _homeless(links: Sequence[Link], gone: Sequence[Side], come: Sequence[Side]) -> dict[int, Side]:
    """Return the unlinked old entries under the headings that gained no entry."""
    linked = {link.old for link in links}
    refilled = {(side.path, side.section[-1:]) for side in come}
    left = {old: side for old, side in enumerate(gone) if old not in linked}
    return {old: side for old, side in left.items() if (side.path, side.section[-1:]) not in refilled}


def _may_be_short_for(old: Side, new: Side, labels: Mapping[str, int], around: Surroundings) -> bool:
    """Return whether `new` is no longer than `old`, takes much from it, and is about no other thing or later day."""
    was, now = read(old.text), read(new.text)
    if len(was.terms & now.terms) < thresholds.FAR_WORDS or len(now.terms) > len(was.terms):
        return False
    if share_a_topic(old, new) or differ_in_occasion(old, new) or "" < day_of(old) < day_of(new):
        return False
    if have_other_labels(old, new) and labels[was.key] < thresholds.BOILERPLATE:  # a label that many have names nothing
        return False
    return around.word_index.compare(was, now).overall >= thresholds.RELOCATED


def _follows_a_pattern(new: Side, share: float, around: Surroundings) -> bool:
    """Return whether several entries were nearly as close to `new`, as the lines of a log are."""
    others = entries_like(new, around)
    close = {other.text for other in others if closeness(other, new, around) >= thresholds.NEARLY * share}
    return len(close) >= thresholds.BOILERPLATE
