"""`check --fix`: dating entries and putting them in order. It writes nothing that it would have to invent."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Fixed
from gitmemory.core.check import changes
from gitmemory.core.check.edit_guard import Edit, put_text, require_only, to_edit
from gitmemory.core.formats.ledger.columns import column_meanings
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.disk import write_lock
from gitmemory.core.markdown.blocks import cells
from gitmemory.core.markdown.document import Document, Heading
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.splice import NUMBER, Splice, end_of_section, label_lines, spliced, with_cell, with_number
from gitmemory.core.rules import judge
from gitmemory.core.rules.change import Change
from gitmemory.core.rules.dating import entry_order, is_oldest_first, undated_entry
from gitmemory.core.rules.rule import Rule
from gitmemory.core.store.store import Store
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

_OPENING = regex(r"[ \t>]*(?:(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[.\][ \t]+)?)?")


class _Run(NamedTuple):
    """Lines that move together: an entry, or a dated heading with all that is under it."""

    line: int
    end_line: int
    day: date
    peers: object  # equal for those that can trade places


def mend(store: Store, everything: bool, only: Sequence[str], repairs: Sequence[Finding]) -> list[Fixed]:
    """A new entry gets today's date, and an old one that of the commit since which it has stood.

    The old ones are those that `repairs` name or, with `everything`, all.
    """
    fixed = []
    with write_lock(store.repository):
        for path in store.layout.paths(MEMORY):
            if not store.work_tree.is_file(path) or path not in (only or [path]):
                continue
            before, owed = to_edit(store, path, MEMORY), [each for each in repairs if each.path == path]
            faulted = _faulted(store, path, before, undated_entry, everything, owed)
            undated = [entry for entry in faulted if not entry.marks.stamp(store.today)]
            days = dict.fromkeys(undated, store.today)
            if undated and (everything or owed):
                days = _days_since(store, path, before)
            days = {entry: days[entry] for entry in undated if entry in days}
            dating = _datings(before, days)
            dated = spliced(before, *{splice.line: splice for splice in dating.values()}.values())
            misplaced = _faulted(store, path, dated, entry_order, everything, owed)
            after, moved = _in_order(store, path, dated, misplaced, everything)
            if after != before:
                require_only(path, before, Edit(after, list(dating), adds=0, moves=True))
                put_text(store, path, after)
                fixed.append(Fixed(path, len(dating), moved))
    return fixed


def _change(store: Store, path: str, document: Document, everything: bool) -> Change:
    before = None if everything or not store.head.is_file(path) else store.read(path, MEMORY, store.head)
    return changes.in_house_style(changes.of_draft(store, path, MEMORY, before, document))


def _faulted(
    store: Store, path: str, document: Document, rule: Rule, everything: bool, owed: Sequence[Finding]
) -> list[Entry]:
    findings = [*judge(_change(store, path, document, everything), [rule]), *owed]
    lines = {place.line for each in findings if each.rule == rule.name for place in (each.place, *each.related)}
    return [entry for entry in document.entries if not lines.isdisjoint(range(entry.line, entry.end_line + 1))]


@retry_on_cache_error
def _days_since(store: Store, path: str, document: Document) -> dict[Entry, date]:
    """Where a shallow clone cuts the history, the day is not known."""
    with store.source().open_lineage() as lineage:
        moments = {entry: lineage.moment(version.since) for entry, version in lineage.placed(path, document)}
    return {entry: date.fromisoformat(moment.date[:10]) for entry, moment in moments.items() if not moment.at_or_before}


def _datings(document: Document, days: Mapping[Entry, date]) -> dict[Entry, Splice]:
    """Return the splice that dates each entry. A bullet label gets the date if all its items are to have that one."""
    splices: dict[Entry, Splice] = {}
    for label in reversed(document.labels):  # so that the outermost has the last word
        items = document.items_under(label)
        day = days.get(items[0])
        if label.is_bullet and day and all(days.get(item) == day for item in items):
            splices |= dict.fromkeys(items, _dating_line(document, label.line, day))
    for entry, day in days.items():
        if entry not in splices and (splice := _dating(document, entry, day)):
            splices[entry] = splice
    return splices


def _dating_line(document: Document, line: int, day: date) -> Splice:
    text = document.lines[line - 1]
    opening = _OPENING.match(text)
    at = opening.end() if opening else 0
    return Splice(line, 1, [f"{text[:at]}{day} {text[at:]}"])


def _dating(document: Document, entry: Entry, day: date) -> Splice | None:
    """A row is dated only in an empty cell of a column for dates."""
    if entry.shape != "row":
        return _dating_line(document, entry.line, day)
    first = document.lines[entry.line - 1]
    row = zip(column_meanings(entry.columns), cells(first), strict=False)
    empty = next((at for at, cell in enumerate(row) if cell == ("date", "")), None)
    if empty is None:
        return None
    return Splice(entry.line, 1, [with_cell(first, empty, str(day))])


def _in_order(
    store: Store, path: str, document: Document, misplaced: Sequence[Entry], everything: bool
) -> tuple[Document, int]:
    """The dated entries of a list trade places, so that every other line, and each one's number, stays where it is."""
    (file,) = _change(store, path, document, everything).files
    runs = (
        {entry: run for entry in document.entries if (run := _run_of(document, entry, store.today))}
        if misplaced
        else {}
    )
    lists: dict[object, list[_Run]] = defaultdict(list)
    for run in dict.fromkeys(runs.values()):
        lists[run.peers].append(run)
    moving, splices, moved = {runs[entry] for entry in misplaced if entry in runs}, [], 0
    for peers, topic in {runs[entry].peers: topic_of(entry.section) for entry in misplaced if entry in runs}.items():
        slots, is_upward = lists[peers], is_oldest_first(file, topic)
        order = [run for run in slots if run not in moving]
        for run in (each for each in slots if each in moving):
            order.insert(_place_for(run, order, is_upward, moving), run)
        splices += [_filled(document, slot, run) for slot, run in zip(slots, order, strict=True) if slot != run]
        moved += sum(run in moving for run in slots) * (order != slots)
    return spliced(document, *splices), moved


def _place_for(run: _Run, order: Sequence[_Run], is_upward: bool, moving: Collection[_Run]) -> int:
    """Among those of its own day, it goes to the newest end, and keeps its order with the others that move."""
    if is_upward:
        return max((at + 1 for at, each in enumerate(order) if each.day <= run.day), default=0)
    is_below = (each.day < run.day or (each.day == run.day and each not in moving) for each in order)
    return next((at for at, is_so in enumerate(is_below) if is_so), len(order))


def _run_of(document: Document, entry: Entry, today: date) -> _Run | None:
    if entry.marks.is_pinned or not (day := entry.marks.day(today)):
        return None
    if label := _dated_label_above(document, entry):
        peers = ("item" if label.is_bullet else "label", label.section[:-1], ())  # a bullet's are the items beside it
        day = marks_of(label.section[-1]).day(today) or day
        return _Run(label_lines(document, label).start, end_of_section(document, label.line) - 1, day, peers)
    if dates.stamp(entry.text, today) or entry.observed:
        return _Run(entry.line - bool(entry.observed), entry.end_line, day, entry.setting)
    headings = document.flat.outline.headings
    own = next(
        (
            heading
            for heading in reversed(headings)
            if heading.line < entry.line
            and heading.section == entry.section[: len(heading.section)]
            and dates.stamp(heading.section[-1])
        ),
        None,
    )
    if not own:
        return None
    last = [own, *takewhile(lambda heading: heading.level > own.level, headings[headings.index(own) + 1 :])][-1]
    return _Run(own.line, end_of_section(document, last.line) - 1, day, own.section[:-1])


def _dated_label_above(document: Document, entry: Entry) -> Heading | None:
    """Return the outermost label that has a date and this entry in its list. The whole list moves with it."""
    for label in document.labels:
        is_above = label.line < entry.line and label.section == entry.section[: len(label.section)]
        if is_above and dates.stamp(label.section[-1]) and entry in document.items_under(label):
            return label
    return None


def _filled(document: Document, slot: _Run, run: _Run) -> Splice:
    lines, number = document.lines[run.line - 1 : run.end_line], NUMBER.match(document.lines[slot.line - 1])
    return Splice(slot.line, slot.end_line - slot.line + 1, with_number(lines, int(number[2])) if number else lines)
