"""Whether two entries are alike because one continues the other, or only because they are cut from one pattern."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.matcher import Link, Side, Surroundings, day_above, day_of, same_subject
from gitmemory.core.matching.reading import EntryIdentity, read
from gitmemory.core.matching.subjects import (
    differ_in_occasion,
    lead,
    names_heading,
    open_alike,
    share_a_subject,
    share_a_topic,
)
from gitmemory.core.text.words import is_unspaced, root


def only_resemble(old: Side, new: Side, around: Surroundings) -> bool:
    """Whether a pair that the matcher would link has no more in common than a pattern, or chance, explains."""
    if read(old.text).words == read(new.text).words:
        return False
    tests = (_is_another_report, _meet_by_chance, _is_another_sections_field, _share_only_a_template)
    return any(test(old, new, around) for test in tests)


def closeness(old: Side, new: Side, around: Surroundings) -> float:
    """Halfway between the overall likeness and that of the shorter entry, as one may be the other's summary."""
    was, now = read(old.text), read(new.text)
    figures = [each for each in was.figures & now.figures if len(each) >= thresholds.TELLING_DIGITS]
    kept, known = _among(was.words, now.words), _among(now.words, was.words)
    is_enough = (
        len(kept) + len(figures) >= thresholds.SUMMARY_WORDS or share_a_subject(old, new) or open_alike(old, new)
    )
    if not kept or not known or not is_enough:
        return 0

    def weigh(words: Iterable[str]) -> int:
        """Half the pairs of characters in an unspaced script straddle two words, so there each character counts."""
        units = {unit for word in words for unit in (word if is_unspaced(word[0]) else (word,))}
        return around.word_index.weigh([*units, *figures])

    one, other = weigh(kept) / weigh(was.words), weigh(known) / weigh(now.words)
    return (2 * one * other / (one + other) + max(one, other)) / 2


def stands_out(share: float, old: Side, new: Side, around: Surroundings, others: Iterable[Side] = ()) -> bool:
    """Whether no other entry on the topic is nearly as close to `new`, or has the subject that the two share."""
    tests = [test for test in (share_a_subject, open_alike) if test(old, new)][:1]
    return not any(
        closeness(other, new, around) >= thresholds.NEARLY * share or any(test(other, new) for test in tests)
        for other in (*_neighbours(old, new, around), *others)
    )


def entries_with(words: frozenset[str], around: Surroundings) -> list[Side]:
    """Return some of the entries that had all these words before the change."""
    numbers = around.word_index.nearest(words, thresholds.MOST_COPIES, len(words), thresholds.COMMON_WORD)
    return [side for side in map(around.member, numbers) if side]


def entries_like(new: Side, around: Surroundings) -> list[Side]:
    """Return the entries from before the change that share most words with `new`."""
    numbers = around.word_index.nearest(read(new.text).words, thresholds.CANDIDATES, common=thresholds.COMMON_WORD)
    return [side for side in map(around.member, numbers) if side]


def _among(words: frozenset[str], others: frozenset[str]) -> list[str]:
    roots = {*map(root, others)}
    return [word for word in words if root(word) in roots]


def _is_another_report(old: Side, new: Side, around: Surroundings) -> bool:
    """Each run's report is its own. A label runs on through them, unless every report has it, as with "Planned"."""
    was, now = read(old.text), read(new.text)
    if not differ_in_occasion(old, new) and not _are_other_days_of_a_log(old, new, around):
        return False
    if around.word_index.compare(was, now).overall >= thresholds.CARRIED_OVER:
        return False
    labels = (read(read(side.text).key).words for side in (old, *_neighbours(old, new, around)))
    label = read(now.key).words  # without its figures, so that "Day 31" goes on as "Day 32"
    return not label or next(labels) != label or label in labels


def _are_other_days_of_a_log(old: Side, new: Side, around: Surroundings) -> bool:
    """Return whether `new` is under a later day's heading, in a log. A lone heading may only have been re-dated."""
    day = day_above(old.section)
    if not "" < day < day_above(new.section):
        return False
    return any(day_above(other.section) not in ("", day) for other in entries_like(new, around))


def _meet_by_chance(old: Side, new: Side, around: Surroundings) -> bool:
    """A long entry holds a few words of almost any short one, so across topics a few are not enough."""
    if share_a_topic(old, new) or share_a_subject(old, new) or names_heading(new, old):
        return False
    was, now = read(old.text), read(new.text)
    like = around.word_index.compare(was, now)
    if len(was.words & now.words) < thresholds.FAR_SHARED:
        return True
    is_part = like.shared >= thresholds.FAR_WORDS and max(like.kept, like.known) >= thresholds.FAR_PART
    if like.overall >= thresholds.FAR:
        has_other_label = bool(was.key and now.key) and read(was.key).words.isdisjoint(read(now.key).words)
        return has_other_label and not is_part
    short, long = sorted((was, now), key=lambda reading: len(reading.terms))
    return not is_part or not _is_a_passage(short, long, around)


def _is_a_passage(short: EntryIdentity, long: EntryIdentity, around: Surroundings) -> bool:
    """Return whether the short entry is in one line of the long one, or is about what the long one opens with."""
    weigh = around.word_index.weigh
    title = read(lead(long.text)).words
    if title and 2 * weigh(title & short.words) >= weigh(title):
        return True
    in_one_line = max(weigh(short.terms & read(line).terms) for line in long.text.split("\n"))
    return in_one_line >= thresholds.FAR_PART * weigh(short.terms)


def _is_another_sections_field(old: Side, new: Side, around: Surroundings) -> bool:
    """Return whether they share a label, such as "Status", that other sections have too, and little else."""
    was, now = read(old.text), read(new.text)
    if not now.key or was.key != now.key or share_a_topic(old, new):
        return False
    label = read(now.key)
    before, after = was.terms - label.terms, now.terms - label.terms
    half_of_the_shorter = thresholds.SAME * min(len(before), len(after))
    if after <= before or len(before & after) >= max(thresholds.FAR_SHARED, half_of_the_shorter):
        return False
    holders = entries_with(label.words, around)
    sections = {side.section for side in holders if read(side.text).key == now.key}
    return len(sections | {old.section, new.section}) >= thresholds.BOILERPLATE


def _share_only_a_template(old: Side, new: Side, around: Surroundings) -> bool:
    """Whether each has words of its own, and all that the two have in common is in their look-alikes too."""
    was, now = read(old.text), read(new.text)
    if was.words <= now.words or now.words <= was.words or any(map(around.word_index.is_rare, was.words & now.words)):
        return False
    unexplained = shared = was.terms & now.terms
    for other in _neighbours(old, new, around):
        rival = read(other.text)
        lacks_label = same_subject(was, now) and not same_subject(rival, now)
        lacks_day = day_of(old) == day_of(new) != day_of(other)
        if not lacks_label and not lacks_day and len(rival.terms & shared) >= thresholds.TEMPLATE * len(shared):
            unexplained -= rival.terms
    return bool(shared) and not unexplained


def _neighbours(old: Side, new: Side, around: Surroundings) -> Iterator[Side]:
    """The other entries on the topic that are most like `new`."""
    for other in entries_like(new, around):
        if other.text != old.text and share_a_topic(other, new):
            yield other


def without_strays(
    links: Sequence[Link], gone: Sequence[Side], come: Sequence[Side], around: Surroundings
) -> list[Link]:
    """Return the links, less those from a section on another topic that explains little of the new entry.

    A long entry holds the terms of many a short one.
    """
    groups = defaultdict(list)
    for link in links:
        if link.evidence and link.kind == "merged":
            groups[link.new, gone[link.old].path, gone[link.old].section].append(link)
    strays = set()
    for (new, _, _), group in groups.items():
        if _are_strays([gone[link.old] for link in group], come[new], around):
            strays.update(group)
    return [link for link in links if link not in strays]


def _are_strays(parts: Sequence[Side], whole: Side, around: Surroundings) -> bool:
    now = read(whole.text)
    for part in parts:
        if share_a_topic(part, whole) or share_a_subject(part, whole) or open_alike(part, whole):
            return False
        if names_heading(whole, part) or f" {read(part.text).fingerprint} " in f" {now.fingerprint} ":
            return False
    explained = {word for part in parts for word in read(part.text).words & now.words}
    return around.word_index.weigh(explained) < thresholds.FAR * around.word_index.weigh(now.words)
