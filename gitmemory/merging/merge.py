"""A three-way merge by entry. Pure: three texts in, one out, and never a conflict marker."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from gitmemory.formats.role import AppendOnly, Order, Overlap, Role
from gitmemory.markdown.blocks import BULLET
from gitmemory.markdown.declarations import Fate, declared, wording
from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.hidden import is_divided
from gitmemory.markdown.kinds import section_kind, topic_of
from gitmemory.markdown.marks import with_conflict
from gitmemory.markdown.order import runs_oldest_first
from gitmemory.matching.matcher import match_entries
from gitmemory.matching.reading import read
from gitmemory.text.words import plain, tokens


class Unit(NamedTuple):
    """An entry, a heading, or any other run of lines."""

    kind: str  # an entry's shape, "heading" or "other"
    entry: Entry
    lines: list[str]
    gap: list[str]  # the blank lines and dividers above it


Units = dict[Hashable, Unit]


def merge(role: Role, base: Document, ours: Document, theirs: Document, ours_wins: bool = False) -> Document:
    """Where both sides changed one entry, both versions stay, marked; with `ours_wins`, only ours does."""
    old, mine, yours = (_units(document, role) for document in (base, ours, theirs))
    yours = _each_thing_once(old, mine, yours, role.overlap(base, ours, theirs))
    if not isinstance(role, AppendOnly):
        _mark_conflicts(base, ours, theirs, mine, yours, ours_wins)
    elif role.is_dated_by_heading:
        _carry_acks(old, mine, yours)
        _carry_acks(old, yours, mine)
    order = _order(old, mine, yours, lambda entry: _order_at(role, ours, entry))
    has_dividers = is_divided(ours.text) or is_divided(theirs.text)
    lines: list[str] = []
    gaps = {pair: side[pair[1]].gap for side in (yours, mine) for pair in pairwise([None, *side])}
    kind = "heading"
    for above, key in pairwise([None, *order]):
        unit = mine.get(key) or yours[key]
        usual = [] if above is None or kind == unit.kind in ("item", "row") else unit.gap if kind == "heading" else [""]
        usual = ["§"] if has_dividers and above is not None else usual
        lines += gaps.get((above, key), [] if unit.kind == "row" and kind == "other" else usual)
        lines += _lines(old.get(key), mine.get(key), yours.get(key))
        kind = unit.kind
    end = "\r\n" if "\r\n" in (ours.text or theirs.text) else "\n"
    return role.tidied(role.read("".join(line + end for line in lines), ours.cache), ours, theirs)


def _units(document: Document, role: Role) -> Units:
    """Every line of the file, in units that are known by their words and by which copy of those they are."""
    names = {entry.line: record.identity for entry, record in role.known_by(document).items()}
    starts = {
        heading.line: ("heading", Entry(heading.line, heading.end_line, heading.section[-1], "item", heading.section))
        for heading in document.outline.headings
    }
    starts |= {entry.line: (entry.shape, entry) for entry in document.entries}
    hidden_to = {hidden.line: hidden.lines[-1] for hidden in document.outline.hidden}
    units: Units = {}
    copies: Counter[Hashable] = Counter()
    lines, at, gap = document.lines, 1, list[str]()
    while at <= len(lines):
        if not lines[at - 1].strip() or is_divided(lines[at - 1]):
            at, gap = at + 1, [*gap, lines[at - 1]]
            continue
        kind, entry = starts.get(at) or ("other", Entry(at, at, "", "item", ()))
        end, line = entry.end_line, at
        while line <= end:  # a comment stays whole, and so does a table's head
            end = max(end, hidden_to.get(line, 0))
            if (
                line == end
                and kind == "other"
                and end < len(lines)
                and lines[end].strip(" \t§")
                and end + 1 not in starts
            ):
                end += 1
            line += 1
        own = lines[at - 1 : end]
        words = names.get(at) or plain(entry.text) or re.sub(r"-{2,}", "-", "".join("".join(own).split()))
        notes = plain(" ".join(own).partition("<!--")[2])  # a comment is no part of an entry's words, yet is text
        name = (kind == "heading", words, notes, entry.marks.day() if kind != "other" else None)
        units[name, copies[name]] = Unit(kind, entry, own, gap)
        copies[name] += 1
        at, gap = end + 1, []
    return units


def _lines(old: Unit | None, mine: Unit | None, yours: Unit | None) -> list[str]:
    """One unit's lines. Both sides may have changed them and not its words, as two acks of one directive do."""
    if mine and yours:
        if old and mine.lines == old.lines:
            return yours.lines
        return mine.lines + _beyond(yours, mine, old)
    return [
        line
        for unit in (mine, yours)
        if unit
        for line in (_beyond(unit, old) if old and old.kind != "heading" else unit.lines)
    ]


def _beyond(unit: Unit, *others: Unit | None) -> list[str]:
    """The lines that say something which the other versions of the unit do not."""
    if any(other and other.lines == unit.lines for other in others):
        return []
    known = "".join(word for other in others if other for line in other.lines for word in _words(line))
    return [line for line in unit.lines if "".join(_words(line)) not in known]


def _words(line: str) -> list[str]:
    return tokens(line[bullet.end() :] if (bullet := BULLET.match(line)) else line)


def _each_thing_once(old: Units, mine: Units, yours: Units, overlap: Overlap) -> Units:
    """Their units, without what we added too in other words, and with what only looks like ours kept apart."""
    kept: Units = {}
    for key, unit in yours.items():
        if key not in old and key in mine and unit.entry.line in overlap.separate:
            kept["theirs", key] = unit
        elif key in old or key in mine or unit.entry.line not in overlap.doubled:
            kept[key] = unit
    return kept


def _carry_acks(old: Units, acking: Units, editing: Units) -> None:
    """Where one side acknowledged a directive while the owner reworded it on the other, the ack follows it."""
    gone = {unit.entry: key for key, unit in old.items() if key in acking and key not in editing and unit.entry.text}
    fresh = {unit.entry: key for key, unit in editing.items() if key not in old and unit.entry.text}
    heirs = {was: now for was, now, _ in match_entries(list(gone), list(fresh))} if gone and fresh else {}
    for was, key in gone.items():
        same_heading = (entry for entry in fresh if entry.text.partition("\n")[0] == was.text.partition("\n")[0])
        if heir := next(same_heading, None) or heirs.get(was):
            reworded = editing[fresh[heir]]
            editing[fresh[heir]] = reworded._replace(lines=reworded.lines + _beyond(acking[key], old[key], reworded))
            acking[key] = old[key]


def _mark_conflicts(
    base: Document, ours: Document, theirs: Document, mine: Units, yours: Units, ours_wins: bool
) -> None:
    def rewrites(side: Document, units: Units) -> dict[Entry | str, Hashable]:
        """The new unit that stands for each old entry, or for each label of the state and the facts."""
        keys = {unit.entry: key for key, unit in units.items()}
        known = {plain(entry.text) for entry in base.entries}
        fresh = dict.fromkeys(entry for entry in side.entries if entry in keys and plain(entry.text) not in known)
        links = [(old, new) for old, new, link in match_entries(base.entries, side.entries) if link.kind == "same"]
        labels = [(read(entry.text).key, entry) for entry in fresh if section_kind(entry.section) in ("state", "fact")]
        fates = declared(side.text, base.text)
        heirs = [(old, new) for old in base.entries if fates for new in fresh if _is_heir(old, new, fates)]
        subjects: list[tuple[Entry | str, Entry]] = [*links, *heirs, *labels]
        return {subject: keys[new] for subject, new in subjects if subject and new in fresh}

    my_rewrites = rewrites(ours, mine)
    for subject, key in rewrites(theirs, yours).items() if my_rewrites else ():
        rival = my_rewrites.get(subject)
        if rival is None or key in mine or key not in yours or rival in yours:
            continue
        if ours_wins:
            del yours[key]
            continue
        for units, each, number in ((mine, rival, 1), (yours, key, 2)):
            units[each] = units[each]._replace(lines=with_conflict(units[each].lines, number))


def _is_heir(old: Entry, new: Entry, fates: Mapping[str, Fate]) -> bool:
    fate = fates.get(wording(old.text))
    return fate is not None and fate.heir == wording(new.text)


def _order(old: Units, mine: Units, yours: Units, by: Callable[[Entry], Order]) -> list[Hashable]:
    """The units that both sides keep in the same order are the frame. Each side's others go into its gaps."""
    frame = _longest_in_order([key for key in mine if key in yours], list(yours))
    shared = [key for key in old if key in mine and key in yours]
    is_my_order_new = shared != [key for key in mine if key in old and key in yours]

    def follows_theirs(key: Hashable) -> bool:
        was = old[key].entry.section if key in old else None
        return key in old and (not is_my_order_new or mine[key].entry.section == was != yours[key].entry.section)

    def gaps(side: Units, other: Units) -> dict[Hashable, list[Hashable]]:
        found: dict[Hashable, list[Hashable]] = defaultdict(list)
        after = None
        needed = {unit.entry.section for key, unit in side.items() if key not in old and unit.kind != "heading"}
        needed -= {unit.entry.section for key, unit in side.items() if key in other and unit.kind != "heading"}
        for key, unit in side.items():
            if key in frame:
                after = key
            elif key in other:
                if follows_theirs(key) == (side is yours):
                    found[after].append(key)
            elif key not in old or _beyond(unit, old[key]) or (unit.kind == "heading" and unit.entry.section in needed):
                found[after].append(key)
        return found

    my_gaps, your_gaps = gaps(mine, yours), gaps(yours, mine)
    units = yours | mine
    order: list[Hashable] = []
    for key in [None, *(key for key in mine if key in frame)]:
        order += ([key] if key is not None else []) + _interleaved(my_gaps[key], your_gaps[key], units, by)
    return order


def _interleaved(
    mine: list[Hashable], yours: list[Hashable], units: Units, order_at: Callable[[Entry], Order]
) -> list[Hashable]:
    """Two runs of additions in date order. A new section or table, and all after it, stays in one piece."""
    if not mine or not yours:
        return mine + yours

    def is_listed(key: Hashable) -> bool:
        kind = units[key].kind
        return kind in ("item", "row") or (kind != "other" and bool(units[key].entry.marks.day()))

    first, second = deque(takewhile(is_listed, mine)), deque(takewhile(is_listed, yours))
    rest = mine[len(first) :] + yours[len(second) :]
    order, by = [], order_at(units[mine[0]].entry)
    while first and second:
        one, two = units[first[0]].entry.marks.moment, units[second[0]].entry.marks.moment
        is_theirs_next = (
            by is not Order.BY_HAND and bool(one and two) and (two > one if by is Order.NEWEST_FIRST else two < one)
        )
        order.append((second if is_theirs_next else first).popleft())
    return [*order, *first, *second, *rest]


def _order_at(role: Role, document: Document, entry: Entry) -> Order:
    is_turned = role.order is Order.NEWEST_FIRST and runs_oldest_first(document, topic_of(entry.section))
    return Order.OLDEST_FIRST if is_turned else role.order


def _longest_in_order(keys: Sequence[Hashable], reference: Sequence[Hashable]) -> set[Hashable]:
    rank = {key: at for at, key in enumerate(reference)}
    tails: list[int] = []
    before: dict[int, int | None] = {}
    for at in map(rank.__getitem__, keys):
        length = bisect_left(tails, at)
        before[at] = tails[length - 1] if length else None
        tails[length : length + 1] = [at]
    found, last = set(), tails[-1] if tails else None
    while last is not None:
        found.add(reference[last])
        last = before[last]
    return found
