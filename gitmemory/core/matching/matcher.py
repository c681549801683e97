"""Which of the entries that a change wrote continue the ones that it took away. Pure and deterministic.

Certain pairs are taken first, then likely ones, best first, and last the parts of merges and splits.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.matching import thresholds
from gitmemory.core.matching.reading import EntryIdentity, read
from gitmemory.core.matching.word_index import Likeness, WordIndex
from gitmemory.core.text.patterns import regex

_CLAUSE = regex(r"[;.!?]\s|[；。\n]|\s[|·—]\s")


class Side(NamedTuple):
    """An entry on one side of a change."""

    text: str
    path: str
    section: tuple[str, ...]
    gap: Hashable = None  # equal for entries that stand after the same unchanged one


class Link(NamedTuple):
    old: int
    new: int
    kind: Literal["same", "merged", "split"]
    evidence: str = ""  # empty where the link is certain


class Surroundings(NamedTuple):
    """All that was there before the change."""

    word_index: WordIndex
    member: Callable[[int], Side | None]  # the live entry behind one of the word index's numbers


Veto = Callable[[Side, Side], bool]  # whether a likely pair, old and new, is to stay unlinked


def match(
    gone: Sequence[Side], come: Sequence[Side], around: Surroundings, vetoes: Veto = lambda old, new: False
) -> list[Link]:
    """Each old entry has at most one "same" link, and so has each new one."""
    if not gone or not come:
        return []
    links: list[Link] = []
    olds, news = dict(enumerate(gone)), dict(enumerate(come))

    def take(candidates: Iterable[Link]) -> None:
        for link in candidates:
            if link.old in olds and link.new in news:
                del olds[link.old], news[link.new]
                links.append(link)

    take(_equal(olds, news, lambda side: side.text))
    take(_equal(olds, news, _words_and_dates))
    if olds and news:
        still_open = (link for link in _likely(olds, news, around) if link.old in olds and link.new in news)
        take(link for link in still_open if not vetoes(gone[link.old], come[link.new]))
    if (olds or news) and len(gone) + len(come) > 2:
        parts = _parts(gone, come, olds, news, links, around)
        links += [link for link in parts if not vetoes(gone[link.old], come[link.new])]
    return links


def match_entries(before: Sequence[Entry], after: Sequence[Entry]) -> list[tuple[Entry, Entry, Link]]:
    """`match` for two versions of one file: the links between the entries whose text differs."""
    old_texts, new_texts = {entry.text for entry in before}, {entry.text for entry in after}
    if old_texts <= new_texts or new_texts <= old_texts:
        return []
    gone, come = _changed(before, new_texts), _changed(after, old_texts)
    word_index = WordIndex(read(entry.text).words for entry in before)
    around = Surroundings(word_index, lambda number: Side(before[number].text, "", before[number].section))
    links = match([side for _, side in gone], [side for _, side in come], around)
    return [(gone[link.old][0], come[link.new][0], link) for link in links]


def returning(old: Side, new: Side, around: Surroundings) -> str | None:
    """The evidence that `new` is a long-removed entry come back, or None. More is asked at such a distance."""
    was, now = read(old.text), read(new.text)
    days = day_of(old), day_of(new)
    is_redated = all(days) and days[0] != days[1]
    if was.fingerprint == now.fingerprint and not is_redated:
        return ""
    like = around.word_index.compare(was, now)
    if _tell_apart(old, new):  # then it must be the same in all but its date, and have no look-alike
        has_same_facts = (was.figures, was.serial, was.link) == (now.figures, now.serial, now.link)
        if not has_same_facts or like.overall < thresholds.RETURN_REDATED or _is_sibling(old, new, like, around):
            return None
    if was.fingerprint == now.fingerprint:
        return "the same words under another date"
    has_label = same_subject(was, now)
    if like.shared >= thresholds.RETURN_WORDS and like.overall >= (
        thresholds.RETURN_WITH_LABEL if has_label else thresholds.RETURN
    ):
        return _evidence(like, "the same label" if has_label else "")
    return None


def _changed(entries: Sequence[Entry], unchanged: set[str]) -> list[tuple[Entry, Side]]:
    found, gap = [], ""
    for entry in entries:
        if entry.text in unchanged:
            gap = entry.text
        else:
            found.append((entry, Side(entry.text, "", entry.section, gap)))
    return found


def _words_and_dates(side: Side) -> Hashable:
    reading = read(side.text)
    return reading.fingerprint, *[found.value or found.text for found in reading.dates]


def _equal(olds: dict[int, Side], news: dict[int, Side], identity: Callable[[Side], Hashable]) -> list[Link]:
    waiting: dict[Hashable, list[int]] = {}  # the first last
    if news:
        for number, side in reversed(olds.items()):
            waiting.setdefault(identity(side), []).append(number)
    asking = news.items() if waiting else ()
    return [Link(queue.pop(), number, "same") for number, side in asking if (queue := waiting.get(identity(side)))]


def _likely(olds: dict[int, Side], news: dict[int, Side], around: Surroundings) -> Iterator[Link]:
    places: dict[Hashable, list[int]] = defaultdict(list)
    for number, side in olds.items():
        places[side.path, side.gap].append(number)
    scored = []
    for old, new in candidates(olds, news):
        was, now = read(olds[old].text), read(news[new].text)
        neighbours = places.get((news[new].path, news[new].gap), [])
        if old not in neighbours and was.words.isdisjoint(now.words):
            continue
        like = around.word_index.compare(was, now)
        score, reasons = _score(olds[old], news[new], like, len(neighbours) if old in neighbours else 0)
        if score >= thresholds.SAME and not _is_sibling(olds[old], news[new], like, around):
            scored.append((-score, abs(old - new), Link(old, new, "same", _evidence(like, *reasons))))
    return (link for _, _, link in sorted(scored))


def candidates(olds: dict[int, Side], news: dict[int, Side]) -> list[tuple[int, int]]:
    """Every pair in a small change. In a large one only those that share rare words, so that time stays linear."""
    if len(olds) <= thresholds.CANDIDATES:
        return [(old, new) for new in news for old in olds]

    def cues(side: Side) -> set[str]:
        reading = read(side.text)
        return {*reading.terms, f"key {reading.key}", f"day {reading.day}", f"gap {side.gap}"}

    index = WordIndex()
    for number, side in olds.items():
        index.add(number, cues(side))
    return [(old, new) for new, side in news.items() for old in index.nearest(cues(side), thresholds.CANDIDATES)]


def _score(old: Side, new: Side, like: Likeness, sharing_place: int) -> tuple[float, list[str]]:
    was, now = read(old.text), read(new.text)
    score, reasons = like.overall, []
    if like.shared >= thresholds.SUMMARY_WORDS:  # a summary keeps little of an entry, but nearly all of it is known
        score = max(score, (like.overall + 2 * max(like.kept, like.known)) / 3 - thresholds.SUMMARY_DISCOUNT)
    if same_subject(was, now):
        same_topic = old.path == new.path and topic_of(old.section)[-1:] == topic_of(new.section)[-1:]
        score += thresholds.LABEL_BONUS if same_topic else thresholds.FAR_LABEL_BONUS
        reasons.append("the same label")
    if sharing_place and old.section == new.section:
        score += thresholds.PLACE_BONUS if sharing_place == 1 else thresholds.SHARED_PLACE_BONUS
        reasons.append("the same place")
    if was.day and was.day == now.day:
        score += thresholds.DATE_BONUS
        reasons.append("the same date")
    if sharing_place == 1 and score < thresholds.SAME and max(len(was.words), len(now.words)) <= thresholds.FEW_WORDS:
        from rapidfuzz.fuzz import ratio

        score = max(score, ratio(was.fingerprint, now.fingerprint) / 100 - thresholds.LETTERS_DISCOUNT)
    return score, reasons


def same_subject(was: EntryIdentity, now: EntryIdentity) -> bool:
    return bool((was.key and was.key == now.key) or (was.link and was.link == now.link))


def day_of(side: Side) -> str:
    return read(side.text).day or day_above(side.section)


def day_above(section: tuple[str, ...]) -> str:
    """Return the day in the nearest heading that has one, or ""."""
    return next(filter(None, (read(title).day for title in reversed(section))), "")


def _tell_apart(old: Side, new: Side) -> bool:
    """Whether the two carry different dates, numbers or links, as two rows from one template do."""
    was, now = read(old.text), read(new.text)
    marks = ((day_of(old), day_of(new)), (was.serial, now.serial), (was.link, now.link))
    return any(before and after and before != after for before, after in marks)


def _is_sibling(old: Side, new: Side, like: Likeness, around: Surroundings) -> bool:
    """Whether `old` is just one of several look-alikes, and no more the ancestor of `new` than the others."""
    was, now = read(old.text), read(new.text)
    if not _tell_apart(old, new) and (was.key == now.key or like.overall > thresholds.UNMISTAKABLE):
        return False
    topic = topic_of(new.section)
    for number in around.word_index.nearest(now.words, thresholds.CANDIDATES, common=thresholds.COMMON_WORD):
        other = around.member(number)
        if (
            other
            and other._replace(gap=None) != old._replace(gap=None)
            and other.path == new.path
            and topic_of(other.section) == topic
        ):
            rival = read(other.text)
            is_as_alike = around.word_index.compare(rival, now).overall >= max(
                thresholds.LEAST_RIVAL, like.overall - thresholds.SIBLING_MARGIN
            )
            if is_as_alike and (same_subject(rival, now) or not same_subject(was, now)):
                return True
            is_same_template = rival.words == was.words == now.words or (rival.key and rival.key == was.key == now.key)
            if is_same_template and day_of(other) != day_of(old) != day_of(new):
                return True
    return False


def _parts(
    gone: Sequence[Side],
    come: Sequence[Side],
    olds: dict[int, Side],
    news: dict[int, Side],
    links: list[Link],
    around: Surroundings,
) -> list[Link]:
    """Old entries that live on inside a new one, and new entries cut out of an old one."""
    was_of = {link.new: read(gone[link.old].text) for link in links}
    now_of = {link.old: read(come[link.new].text) for link in links}
    open_ended = [link for link in links if link.evidence]  # a certain link leaves nothing to explain
    hosts = news | {link.new: come[link.new] for link in open_ended}
    donors = olds | {link.old: gone[link.old] for link in open_ended}
    found = []
    for old, new, share in _inside(olds, hosts, was_of, around, is_merge=True):
        found.append(Link(old, new, "merged", f"{share:.0%} of a part of it is in the merged entry"))
    absorbing = {link.new for link in found}
    orphans = {new: side for new, side in news.items() if new not in absorbing}
    for new, old, share in _inside(orphans, donors, now_of, around, is_merge=False):
        found.append(Link(old, new, "split", f"{share:.0%} of it was in the entry that was split"))
    return found


def _inside(
    parts: dict[int, Side],
    wholes: dict[int, Side],
    partner: dict[int, EntryIdentity],
    around: Surroundings,
    is_merge: bool,
) -> Iterator[tuple[int, int, float]]:
    """For each part, the whole that holds it, beyond the words which that whole's own partner explains."""
    best: dict[int, tuple[float, int]] = {}
    weigh = around.word_index.weigh
    for whole, part in candidates(wholes, parts) if wholes else ():
        small, large = read(parts[part].text), read(wholes[whole].text)
        shared = small.terms & large.terms
        if len(shared) < 2 or (_tell_apart(parts[part], wholes[whole]) and small.day not in large.text):
            continue
        explained = partner[whole].terms if whole in partner else frozenset()
        if not shared - explained or weigh(shared - explained) < thresholds.UNEXPLAINED * weigh(shared):
            continue
        share = _share_inside(small, large, explained, weigh, is_merge)
        if share >= (thresholds.INSIDE_MERGE if is_merge else thresholds.INSIDE_SPLIT):
            best[part] = max(best.get(part, (0, 0)), (share, -whole))
    return ((part, -whole, share) for part, (share, whole) in sorted(best.items()))


def _share_inside(
    small: EntryIdentity,
    large: EntryIdentity,
    explained: frozenset[str],
    weigh: Callable[[Iterable[str]], int],
    is_merge: bool,
) -> float:
    """How much of the small entry is in the large one or, for a merge, how much of one clause came from it."""
    own = small.terms
    shared = own & large.terms
    share = weigh(shared) / weigh(own) if len(shared) > 2 or len(small.words) < 3 else 0
    is_lopsided = len(large.terms) > thresholds.LOPSIDED_TIMES * len(own) + thresholds.LOPSIDED_PLUS
    if not is_merge:
        return share if not is_lopsided or len(shared) >= thresholds.LOPSIDED_WORDS else 0
    if share < thresholds.HOPELESS or (share >= thresholds.INSIDE_MERGE and not is_lopsided):
        return share
    clauses = [read(clause).terms for clause in _CLAUSE.split(large.claim)]
    together = max(weigh(own & (one | two)) for one, two in pairwise([*clauses, frozenset[str]()])) / weigh(own)
    from_it = [
        weigh(each & own) / weigh(each) - thresholds.CLAUSE_DISCOUNT
        for each in clauses
        if len((each & own) - explained) >= thresholds.CLAUSE_WORDS
    ]
    if len(clauses) > 1 and not is_lopsided:
        return max([together, *from_it])
    return together


def _evidence(like: Likeness, *reasons: str) -> str:
    return ", ".join(filter(None, (f"{like.overall:.0%} of the wording shared", *reasons)))
