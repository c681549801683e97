"""Rules on dates: that each entry has one, that it can be true, and that each section keeps its order."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import takewhile

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.role import Order
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.order import runs_oldest_first
from gitmemory.core.markdown.splice import runs_of
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.substance import event_between, has_new_check
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import dates

_NEARLY_A_YEAR = 270  # days; the entry beside it may be some months old itself


def date_problem(entry: Entry, today: date) -> str:
    """ "undated", "no year", "impossible", "ambiguous", "ahead", or "" for a sound date."""
    found = entry.marks.stamp(today)
    if not found:
        return "undated"
    return found.problem or ("ahead" if found.value and (found.value - today).days > 1 else "")


@rule(
    "error",
    Sample("MEMORY.md", "", "- The shop is live\n", "- 2026-03-02 The shop is live\n"),
    Trait.QUOTES_ITS_LINE | Trait.ONCE_A_SECTION,
)
def undated_entry(change: Change) -> Iterator[Finding]:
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
            deadline = next(
                (
                    mention
                    for mention in dates.mentions(entry.text)
                    if mention.value and not dates.in_name(entry.text, mention)
                ),
                None,
            )
            cause = cause or (f': "{deadline.text}" is a deadline' if deadline else "")
            mend = file.role.dating_advice.format(today=change.today)
            if entry.shape == "row":
                mend = f"put its date in the row, as in {change.today}."
            yield file.finding(entry, f"this entry has no date{cause}", mend + _then_move(file, entry, change.today))


@rule(
    "error",
    Sample("MEMORY.md", "", "- 03/02/2026 The shop is live\n", "- 2026-03-02 The shop is live\n"),
    Trait.QUOTES_ITS_LINE,
)
def bad_date(change: Change) -> Iterator[Finding]:
    """An entry's date is impossible, can be read two ways, or is more than a day ahead.

    A model that guesses today's date puts every age and order wrong. A deadline in the text is fine. A new entry
    that is dated about a year back, at the newest end of its section, is only warned.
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
                yield file.finding(
                    entry, f'"{text}" {causes[problem]}', mend + _then_move(file, entry, change.today), text
                )
        for entry in _with_last_years_date(file, change.today):
            mend = f"check its year: today is {change.today}. If it is that old, put it in its place."
            yield file.finding(
                entry,
                f"this new entry is dated {entry.marks.day()}, long before the one beside it",
                mend,
                is_mild=True,
            )


def _with_last_years_date(file: FileChange, today: date) -> Iterator[Entry]:
    """A model's own idea of the year is that of its training."""
    placed = {*file.placed} if file.befores and not file.is_merge else set()
    for run in runs_of(file.now) if any(_is_long_before(entry.marks.day(today), today) for entry in placed) else ():
        is_upward = file.role.order is Order.OLDEST_FIRST or is_oldest_first(file, topic_of(run[0].section))
        newest_first = run[::-1] if is_upward else run
        fresh = list(takewhile(placed.__contains__, newest_first))
        days = (day for entry in newest_first[len(fresh) :] if (day := entry.marks.day(today)))
        beside = next(days, None)
        for entry in fresh:
            day = entry.marks.day(today)
            is_a_year_off = (
                day and day.year < today.year and abs(day.timetuple().tm_yday - today.timetuple().tm_yday) <= 1
            )
            is_odd = _is_long_before(day, beside) if beside else is_a_year_off
            if is_odd and not file.ancestors(entry) and not file.is_restored(entry) and "imported" not in entry.text:
                yield entry


def _is_long_before(day: date | None, other: date) -> bool:
    return day is not None and (other - day).days > _NEARLY_A_YEAR


_OLD, _NEW = "- 2026-03-01 The shop is live\n", "- 2026-03-02 The blog is live\n"


@rule("error", Sample("MEMORY.md", _OLD, _OLD + _NEW, _NEW + _OLD), Trait.QUOTES_ITS_LINE | Trait.ONCE_A_SECTION)
def entry_order(change: Change) -> Iterator[Finding]:
    """A new or newly dated memory entry stands out of its section's order.

    A section that runs oldest first goes on that way. In any other the newest comes first, so that a reader who
    stops early, or a loader that cuts the file, keeps the corrections. A fact or a line of state may be updated where
    it stands.
    """
    today = change.today
    for file in change.where(lambda role: role.order is Order.NEWEST_FIRST):
        placed = set(file.placed)
        sections: dict[tuple[str, ...], list[Entry]] = {topic_of(entry.section): [] for entry in file.placed}
        for entry in file.now.entries:
            if (topic := topic_of(entry.section)) in sections:
                sections[topic].append(entry)
        for topic, entries in sections.items():
            is_upward = is_oldest_first(file, topic)
            for entry, older in _beyond_an_older(entries[::-1] if is_upward else entries, placed, today):
                day, older_day = entry.marks.day(today), older.marks.day(today)
                if day and _is_newly_dated(file, entry, day, today) and not _is_updated_in_place(file, entry):
                    what = "it, with its dated heading," if topic != entry.section else "it"
                    message = f"this entry of {day} is {'above' if is_upward else 'below'} an older one of {older_day}"
                    mend = f"move {what} above line {older.line}: the newest comes first."
                    if is_upward:
                        mend = f"move {what} below line {older.end_line}: this section runs oldest first."
                    yield file.finding(entry, message, mend)


def is_oldest_first(file: FileChange, topic: tuple[str, ...]) -> bool:
    """As the file was before the change, so that no entry sets the order that it is judged by."""
    return runs_oldest_first(file.befores[0] if file.befores else file.now, topic, file.now)


def _beyond_an_older(entries: list[Entry], placed: set[Entry], today: date) -> Iterator[tuple[Entry, Entry]]:
    """Each placed entry that comes after an older one, with the first such."""
    lows: list[tuple[date, Entry]] = []  # each entry older than all before it
    last = max(at for at, entry in enumerate(entries) if entry in placed)
    for entry in entries[: last + 1]:
        if entry.marks.is_pinned or not (day := entry.marks.day(today)) or date_problem(entry, today):
            continue
        if not lows or day < lows[-1][0]:
            lows.append((day, entry))
        elif entry in placed and day > lows[-1][0]:
            yield entry, next(older for low, older in lows if low < day)


def _then_move(file: FileChange, entry: Entry, today: date) -> str:
    """A date alone would earn entry-order on the retry, so the first refusal says where the entry goes."""
    if file.role.order is not Order.NEWEST_FIRST or any(not old.marks.day(today) for old in file.ancestors(entry)):
        return ""
    if _is_updated_in_place(file, entry):
        return ""
    first, last = _older_spans(file.now, today).get(topic := topic_of(entry.section), (entry.line, entry.line))
    if is_oldest_first(file, topic):
        return f" Dated today, it goes below line {last}." if last > entry.line else ""
    return f" Dated today, it goes above line {first}." if first < entry.line else ""


@lru_cache(maxsize=1)
def _older_spans(document: Document, today: date) -> dict[tuple[str, ...], tuple[int, int]]:
    """The first and the last line of each section's entries from before today."""
    spans: dict[tuple[str, ...], tuple[int, int]] = {}
    for entry in document.entries:
        if (entry.marks.day(today) or today) < today and not entry.marks.is_pinned:
            topic = topic_of(entry.section)
            spans[topic] = (spans[topic][0] if topic in spans else entry.line, entry.end_line)
    return spans


def _was_so(file: FileChange, entry: Entry, today: date) -> bool:
    undated = [old for old in file.ancestors(entry) if date_problem(old, today) in ("undated", "no year")]
    is_same = undated and event_between("; ".join(dict.fromkeys(old.text for old in undated)), entry.text) != "revised"
    return bool(is_same) or file.is_restored(entry)


def _is_newly_dated(file: FileChange, entry: Entry, day: date, today: date) -> bool:
    """Giving an undated entry its date, or keeping the date that it had, puts nothing new in the section."""
    return all((old.marks.day(today) or day) < day for old in file.ancestors(entry)) and not file.is_restored(entry)


def _is_updated_in_place(file: FileChange, entry: Entry) -> bool:
    """With no earlier version to go by, any labelled value may have been."""
    if entry.marks.standing not in ("state", "fact"):
        return False
    if not file.befores:
        return bool(entry.marks.key)
    now, olds = read(entry.text), (old for old in file.ancestors(entry) if old.section == entry.section)
    return any(read(old.text).fingerprint != now.fingerprint or has_new_check(old.text, now.text) for old in olds)
