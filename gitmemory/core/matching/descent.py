"""The lineage's links: the matcher's, less the look-alikes, and with the looser rewrites that it leaves over.

The merge and the rules keep to `matcher.py`. There a wrong link loses text or hides a fault, and a missing one refuses
a commit. Here either only misdates a belief, so the likelier reading wins.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from gitmemory.core.markdown.declarations import Fate, wording
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.condensing import condensed
from gitmemory.core.matching.copies import form_lines, is_another_copy, pair_copies, twins_of
from gitmemory.core.matching.lookalikes import closeness, only_resemble, stands_out, without_strays
from gitmemory.core.matching.matcher import Link, Side, Surroundings, candidates, match, returning
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.relocating import relocated
from gitmemory.core.matching.subjects import (
    are_apart,
    differ_in_occasion,
    is_a_report,
    names_heading,
    numbered,
    open_alike,
    share_a_subject,
    share_a_topic,
)


def descent(gone: Sequence[Side], come: Sequence[Side], around: Surroundings, fates: Mapping[str, Fate]) -> list[Link]:
    """Link old entries to new ones. The first link to a new entry says whose id it takes.

    An entry whose fate is declared has that heir, or none. Only for the others is there any guessing.
    """
    if not fates and {side.text for side in gone}.isdisjoint(side.text for side in come):
        return _guessed(gone, come, around)
    olds, news = dict(enumerate(gone)), dict(enumerate(come))
    links = _take_declared(olds, news, fates) if fates else []
    copies = pair_copies(olds, news, around)
    for link in copies.links:
        del olds[link.old], news[link.new]
    for new in copies.fresh:
        del news[new]
    old_numbers, new_numbers = list(olds), list(news)
    guessed = _guessed(list(olds.values()), list(news.values()), around)
    renumbered = [Link(old_numbers[old], new_numbers[new], kind, evidence) for old, new, kind, evidence in guessed]
    return links + copies.links + renumbered


def _take_declared(olds: dict[int, Side], news: dict[int, Side], fates: Mapping[str, Fate]) -> list[Link]:
    """Return the links that the commit declares, and remove the entries that it accounts for."""
    leaving, heirs = ({wording(side.text): at for at, side in sides.items()} for sides in (olds, news))
    links = []
    for name, fate in fates.items():
        if name in leaving and (not fate.heir or fate.heir in heirs):
            del olds[leaving[name]]
            if (new := heirs.get(fate.heir)) is not None:
                links.append(Link(leaving[name], new, "same" if news.pop(new, None) else "merged"))
    return links


def _guessed(gone: Sequence[Side], come: Sequence[Side], around: Surroundings) -> list[Link]:
    if not gone or not come:
        return []

    change = _Change(gone, come, around)

    def vetoes(old: Side, new: Side) -> bool:
        return only_resemble(old, new, around) or _has_another_heir(old, new, come) or change.is_only_a_form(old, new)

    matched = match(gone, come, around, vetoes)
    if len(gone) + len(come) == 2:  # nothing can have been merged or split
        change.take(matched)
        return [*matched, *_closest(change)]
    change.take(without_strays(matched, gone, come, around))
    for find in (_summed_up, _spread_out, _digested, _cut_down):
        change.take(list(find(change)))
    change.take(list(_closest(change)))
    links = change.links + condensed(change.links, gone, come, around)
    links += relocated(links, gone, come, around)
    return links + twins_of(links, gone, come)


def _has_another_heir(old: Side, new: Side, come: Sequence[Side]) -> bool:
    """Return whether `new` has another number than `old`, as in "Step 6", and "Step 5" came in the same commit."""
    if not 1 < len(come) <= thresholds.MOST_COPIES:
        return False
    number = numbered(old.text)
    if not number or not differ_in_occasion(old, new):
        return False
    return any(side is not new and numbered(side.text) == number and share_a_topic(old, side) for side in come)


def revival(old: Side, new: Side, around: Surroundings, graves: Sequence[Side]) -> str | None:
    """The evidence that `new` is a removed entry come back, or None. `graves` are other removed ones like it."""
    if is_another_copy(old, new, around, graves):
        return None
    evidence = returning(old, new, around)
    if evidence is not None:
        return None if evidence and only_resemble(old, new, around) else evidence
    if not share_a_topic(old, new) or are_apart(old, new):
        return None
    share = closeness(old, new, around)
    least = thresholds.BACK_WITH_SUBJECT if share_a_subject(old, new) else thresholds.BACK
    if share >= least - thresholds.OPENING_BONUS * open_alike(old, new) and stands_out(
        share, old, new, around, (side for side in graves if share_a_topic(side, new))
    ):
        return f"{share:.0%} of the wording shared, under the same heading"
    return None


class _Change:
    """The links so far, and the entries that they leave over."""

    def __init__(self, gone: Sequence[Side], come: Sequence[Side], around: Surroundings) -> None:
        self.gone, self.around = gone, around
        self.links: list[Link] = []
        self.olds, self.news = dict(enumerate(gone)), dict(enumerate(come))
        self.hosts = dict(self.news)  # the new entries that may hold more than their links explain
        self.explained: dict[int, frozenset[str]] = defaultdict(frozenset)  # of each new entry's words
        self._form_lines = form_lines(come)

    def take(self, links: Sequence[Link]) -> None:
        self.links += links
        for link in links:
            self.olds.pop(link.old, None)
            self.news.pop(link.new, None)
            if link.evidence and link.kind != "split":
                self.explained[link.new] |= read(self.gone[link.old].text).words
            else:
                self.hosts.pop(link.new, None)

    def is_only_a_form(self, old: Side, new: Side) -> bool:
        """Return whether `new` says nothing of its own, and `old` was not the same field."""
        return new in self._form_lines and not share_a_subject(old, new)

    def share_from(self, words: frozenset[str], sources: Sequence[Side]) -> float:
        """How much of some wording was in these entries or their nearest headings."""
        texts = [text for side in sources for text in (side.text, *side.section[-1:])]
        known = frozenset[str]().union(*(words & read(text).words for text in texts))
        return self.around.word_index.weigh(known) / (self.around.word_index.weigh(words) or 1)


def _summed_up(change: _Change) -> Iterator[Link]:
    """A section that became one line or row, and the lines for runs 25 to 35 that became "Runs 25-35"."""
    olds = dict(change.olds)
    if len(olds) * len(change.hosts) > thresholds.MOST_PAIRS:
        return
    running = {link.new for link in change.links if link.kind == "same" and numbered(change.gone[link.old].text)}
    for new, host in change.hosts.items():
        spans, words = [each for each in numbered(host.text) if each.first < each.last], read(host.text).words
        named = {side.section: side for side in olds.values()}
        sections = {section for section, side in named.items() if new not in running and names_heading(host, side)}
        parts = {
            old: side
            for old, side in (olds.items() if sections or spans else ())
            if (side.section in sections and not read(side.text).terms.isdisjoint(read(host.text).terms))
            or (any(span.holds(own) for span in spans for own in numbered(side.text)) and share_a_topic(side, host))
        }
        if parts and (share := change.share_from(words, list(parts.values()))) >= thresholds.SUMMED_UP:
            for old in parts:
                del olds[old]
                yield Link(old, new, "merged", f"{share:.0%} of the merged entry is from those that it names")


def _spread_out(change: _Change) -> Iterator[Link]:
    """A line or row that became a section."""
    if len(change.gone) * len(change.news) > thresholds.MOST_PAIRS:
        return
    sections: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for new, side in change.news.items():
        sections[side.section].append(new)
    kept = {link.old for link in change.links if not link.evidence}
    donors = {old: side for old, side in enumerate(change.gone) if old not in kept}
    for numbers in sections.values():
        wholes = [old for old, side in donors.items() if names_heading(side, change.news[numbers[0]])]
        if len(wholes) == 1:
            for new in numbers:
                part = read(change.news[new].text)
                share = _share_of(part.terms - read(part.key).terms, read(change.gone[wholes[0]].text).terms)
                if share >= thresholds.INSIDE_SPLIT:
                    yield Link(wholes[0], new, "split", f"{share:.0%} of it was in the entry that its heading names")


def _share_of(terms: frozenset[str], whole: frozenset[str]) -> float:
    return len(terms & whole) / (len(terms) or 1)


def _digested(change: _Change) -> Iterator[Link]:
    """Several entries on a topic, of which a new one keeps only a few telling words each."""
    olds, is_rare = dict(change.olds), change.around.word_index.is_rare
    sources: dict[int, list[int]] = defaultdict(list)
    if olds:
        for old, new in candidates(olds, change.hosts):
            if (
                sum(map(is_rare, read(olds[old].text).words & read(change.hosts[new].text).words))
                >= thresholds.TELLING_WORDS
            ):
                sources[new].append(old)
    for new, numbers in sources.items():
        host = change.hosts[new]
        parts = {old: olds[old] for old in numbers if old in olds and share_a_topic(olds[old], host)}
        share = change.share_from(read(host.text).words - change.explained[new], list(parts.values()))
        if len(parts) + (new not in change.news) > 1 and share >= thresholds.DIGEST:
            for old in parts:
                del olds[old]
                yield Link(old, new, "merged", f"{share:.0%} of the merged entry is from its parts")


def _cut_down(change: _Change) -> Iterator[Link]:
    """The report of a past day or run, of which fewer entries are left under the same heading."""
    olds: dict[tuple[str, ...], dict[int, Side]] = defaultdict(dict)
    for old, side in change.olds.items():
        if is_a_report(side.section):
            olds[side.section][old] = side
    arrivals = Counter(side.section for side in change.news.values())
    for new, host in change.news.items():
        report = olds.get(host.section, {})
        if not arrivals[host.section] < len(report) <= thresholds.MOST_COPIES:
            continue
        words = read(host.text).words
        parts = {old: side for old, side in report.items() if len(read(side.text).words & words) > 1}
        if len(parts) > 1 and (share := change.share_from(words, list(parts.values()))) >= thresholds.DIGEST:
            for old in parts:
                del report[old]
                yield Link(old, new, "merged", f"{share:.0%} of the merged entry is from its parts")


def _closest(change: _Change) -> Iterator[Link]:
    """Pairs on one topic that share little, but clearly more with each other than with any other entry."""
    olds, news, around = change.olds, change.news, change.around
    scored = []
    for old, new in candidates(olds, news) if olds else ():
        one, other = olds[old], news[new]
        if change.is_only_a_form(one, other):
            continue
        if read(one.text).words.isdisjoint(read(other.text).words) or not share_a_topic(one, other):
            continue
        if not are_apart(one, other) and (share := closeness(one, other, around)):
            has_subject = share_a_subject(one, other) or open_alike(one, other)
            least = thresholds.CLOSE_WITH_SUBJECT if has_subject else thresholds.CLOSE
            if share >= least and stands_out(share, one, other, around):
                scored.append((-share, old, new))
    for share, old, new in sorted(scored):
        if old in olds and new in news:
            del olds[old], news[new]
            yield Link(old, new, "same", f"{-share:.0%} of the wording shared, and no other entry comes near")
