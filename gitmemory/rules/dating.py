"""Rules on dates: that each entry has one, that it can be true, and that the newest comes first."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import lru_cache

from gitmemory.markdown.document import Document
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.kinds import topic_of
from gitmemory.matching.substance import event_between
from gitmemory.roles.role import Order
from gitmemory.rules.change import Change, FileChange
from gitmemory.rules.rule import Fault, Sample, rule
from gitmemory.text import dates


def date_problem(entry: Entry, today: date) -> str:
    """ "undated", "no year", "impossible", "ambiguous", "ahead", or "" for a sound date."""
    found = entry.marks.stamp(today)
    if not found:
        return "undated"
    return found.problem or ("ahead" if found.value and (found.value - today).days > 1 else "")


@rule("error", Sample("MEMORY.md", "", "- The shop is live\n", "- 2026-03-02 The shop is live\n"))
def undated_entry(change: Change) -> Iterator[Fault]:
    """A memory entry, directive or transaction has no date, of its own or from a heading above it.

    Without one, a stale belief passes for current. An old undated entry may be moved or reworded as it is,
    but a change to what it says needs a date.
    """
    for file in change.where(lambda role: role.is_dated):
        for entry in file.role.dated(file.now, file.placed):
            if date_problem(entry, change.today) not in ("undated", "no year") or _was_so(file, entry, change.today):
                continue
            found, counter = entry.marks.stamp(change.today), dates.counter(entry.text)
            cause = f': "{found.text}" has no year' if found else f': "{counter}" is a counter' if counter else ""
            mend = file.role.dating_advice.format(today=change.today)
            if entry.shape == "row":
                mend = f"put its date in the row, as in {change.today}."
            yield Fault(file, entry, f"this entry has no date{cause}", mend + _then_move(file, entry, change.today))


@rule("error", Sample("MEMORY.md", "", "- 03/02/2026 The shop is live\n", "- 2026-03-02 The shop is live\n"))
def bad_date(change: Change) -> Iterator[Fault]:
    """An entry's date is impossible, can be read two ways, or is more than a day ahead.

    A model that guesses today's date puts every age and order wrong. A deadline in the text is fine.
    """
    causes = {
        "impossible": "is not a day of the calendar",
        "ambiguous": "is ambiguous: either number could be the month",
        "ahead": "is in the future",
    }
    for file in change.where(lambda role: role.is_dated):

        def faults(entry: Entry) -> list[tuple[str, str]]:
            found, problem = entry.marks.stamp(change.today), date_problem(entry, change.today)
            return [(found.text, problem)] if found and problem in causes else []

        judged = set(file.role.dated(file.now, file.placed))
        for entry, [(text, problem)] in file.introduced(faults):
            if entry in judged:
                mend = f"write the day of the entry as year-month-day; today is {change.today}."
                if problem == "ahead":
                    mend += f' A deadline goes in the text: "due {text}".'
                yield Fault(
                    file, entry, f'"{text}" {causes[problem]}', mend + _then_move(file, entry, change.today), text
                )


_OLD, _NEW = "- 2026-03-01 The shop is live\n", "- 2026-03-02 The blog is live\n"


@rule("error", Sample("MEMORY.md", _OLD, _OLD + _NEW, _NEW + _OLD))
def entry_order(change: Change) -> Iterator[Fault]:
    """A new or newly dated memory entry stands below an older one in its section.

    Newest comes first, so that a reader who stops early, or a loader that cuts the file, keeps the corrections.
    """
    for file in change.where(lambda role: role.order is Order.NEWEST_FIRST):
        placed = set(file.placed)
        topics = {topic_of(entry.section) for entry in placed}
        last = max((entry.line for entry in placed), default=0)
        above: dict[tuple[str, ...], list[tuple[date, Entry]]] = {}  # each entry older than all before it
        for entry in file.now.entries:
            topic = topic_of(entry.section)
            if entry.line > last or topic not in topics or entry.marks.is_pinned:
                continue
            if not (day := entry.marks.day(change.today)) or date_problem(entry, change.today):
                continue
            lows = above.setdefault(topic, [])
            if not lows or day < lows[-1][0]:
                lows.append((day, entry))
            elif entry in placed and day > lows[-1][0] and _is_newly_dated(file, entry, day, change.today):
                older_day, older = next(low for low in lows if low[0] < day)
                what = "it, with its dated heading," if topic != entry.section else "it"
                message = f"this entry of {day} is below an older one of {older_day}"
                yield Fault(file, entry, message, f"move {what} above line {older.line}: the newest comes first.")


def _then_move(file: FileChange, entry: Entry, today: date) -> str:
    """A date alone would earn entry-order on the retry, so the first refusal says where the entry goes."""
    if file.role.order is not Order.NEWEST_FIRST or any(not old.marks.day(today) for old in file.ancestors(entry)):
        return ""
    older = _first_before(file.now, today).get(topic_of(entry.section), entry.line)
    return f" Dated today, it goes above line {older}." if older < entry.line else ""


@lru_cache(maxsize=1)
def _first_before(document: Document, today: date) -> dict[tuple[str, ...], int]:
    """The line of each section's first entry from before today."""
    dated = (each for each in reversed(document.entries) if (each.marks.day(today) or today) < today)
    return {topic_of(each.section): each.line for each in dated if not each.marks.is_pinned}


def _was_so(file: FileChange, entry: Entry, today: date) -> bool:
    undated = [old for old in file.ancestors(entry) if date_problem(old, today) in ("undated", "no year")]
    is_same = undated and event_between("; ".join(dict.fromkeys(old.text for old in undated)), entry.text) != "revised"
    return bool(is_same) or file.is_restored(entry)


def _is_newly_dated(file: FileChange, entry: Entry, day: date, today: date) -> bool:
    """Giving an undated entry its date, or keeping the date that it had, puts nothing new in the section."""
    return all((old.marks.day(today) or day) < day for old in file.ancestors(entry)) and not file.is_restored(entry)
