"""A section that a commit cut down to a line under another heading. Only together do its entries hold that line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.matcher import Link, Side, Surroundings, candidates
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.subjects import are_under_other_occasions, differ_in_occasion

Place = tuple[str, tuple[str, ...]]  # a file, and the headings in it


def condensed(links: Sequence[Link], gone: Sequence[Side], come: Sequence[Side], around: Surroundings) -> list[Link]:
    """Return links for the old entries that `links` leave over, and that supply the rest of a new entry's words."""
    linked = {link.old for link in links}
    left = {old: side for old, side in enumerate(gone) if old not in linked}
    sections = _shrunken_sections(left, gone, come)
    if not sections:
        return []
    sources = defaultdict(list)
    for link in links:
        sources[link.new].append(gone[link.old])
    places = {new: {_place(side) for side in sides} for new, sides in sources.items()}
    orphans = {new: side for new, side in enumerate(come) if new not in sources}
    for old, new in candidates(left, orphans):
        places.setdefault(new, set()).add(_place(left[old]))
    found = []
    for new in sorted(places):
        elsewhere = places[new] - {_place(come[new])}  # neighbours share their terms without one holding the other
        offers = [sections[place] for place in sorted(elsewhere) if place in sections]
        share, parts = _best_offer(come[new], sources[new], offers, around)
        for old in parts:
            del sections[_place(gone[old])][old]
            found.append(Link(old, new, "merged", f"{share:.0%} of the wording left over is from one section"))
    return found


def _place(side: Side) -> Place:
    return side.path, side.section


def _shrunken_sections(
    left: Mapping[int, Side], gone: Sequence[Side], come: Sequence[Side]
) -> dict[Place, dict[int, Side]]:
    """Return the entries left over in each section that lost at least two more than it gained."""
    loss = Counter(map(_place, gone))
    loss.subtract(map(_place, come))
    sections: dict[Place, dict[int, Side]] = defaultdict(dict)
    for old, side in left.items():
        if side.section and 1 < loss[_place(side)] <= thresholds.MOST_COPIES:
            sections[_place(side)][old] = side
    return dict(sections)


def _best_offer(
    whole: Side, sources: Sequence[Side], offers: Sequence[Mapping[int, Side]], around: Surroundings
) -> tuple[float, list[int]]:
    """Return how much of what `sources` leave open the best section explains, and by which entries, unless in doubt."""
    terms = read(whole.text).terms
    wanted = terms.difference(*(read(side.text).terms for side in sources))
    weigh = around.word_index.weigh
    scored = []
    for offer in offers:
        parts = _cover(wanted, whole, offer)
        offered = {term for old in parts for term in read(offer[old].text).terms}
        if not parts or len(offered & terms) < thresholds.CONDENSED_KEPT * len(offered):
            continue
        texts = [text for old in parts for text in (offer[old].text, offer[old].section[-1])]
        missing = wanted.difference(*(read(text).terms for text in texts))
        if sources or len(wanted - missing) >= thresholds.FAR_WORDS:
            scored.append((1 - weigh(missing) / weigh(wanted), parts))
    share, parts = max(scored, default=(0, []))
    close = [other for other, _ in scored if other >= thresholds.NEARLY * share]
    if share < thresholds.CONDENSED or len(close) > 1:
        return 0, []
    return share, parts


def _cover(wanted: frozenset[str], whole: Side, offer: Mapping[int, Side]) -> list[int]:
    """Return the entries that hold several of the wanted terms, and one that no richer entry holds."""
    held = {}
    for old, side in offer.items():
        if not differ_in_occasion(side, whole) and not are_under_other_occasions(side, whole):
            held[old] = read(side.text).terms & wanted
    parts = []
    for old in sorted(held, key=lambda old: -len(held[old])):
        if len(held[old]) >= thresholds.TELLING_WORDS and not held[old].isdisjoint(wanted):
            parts.append(old)
            wanted -= held[old]
    return parts
