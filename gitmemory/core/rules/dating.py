"""Rules on dates: each entry needs one, the date must be possible, and each section must stay in date order.

An *entry* is one list item, table row or paragraph. Its *topic* is the headings above it, without those that are only
dates, so the entries under "Log / 2026-03-01" and "Log / 2026-03-02" are ordered together.
"""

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
from gitmemory.core.markdown.order import is_listed_oldest_first
from gitmemory.core.markdown.splice import group_into_lists
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.matching.substance import classify_rewrite, has_new_check
from gitmemory.core.rules.change import Change, FileChange
from gitmemory.core.rules.rule import Sample, Trait, rule
from gitmemory.core.text import dates

_SAMPLE_OLDER = "- 2026-03-01 The shop is live\n"
_SAMPLE_NEWER = "- 2026-03-02 The blog is live\n"

_MAX_DAYS_AHEAD = 1  # it may already be tomorrow in the writer's time zone
_NEARLY_A_YEAR_IN_DAYS = 270  # well under 365, since the entry that it is compared with may itself be months old

_MISSING_DATE_PROBLEMS = ("undated", "no year")
_BAD_DATE_MESSAGES = {
    "impossible": "is not a day of the calendar",
    "ambiguous": "is ambiguous: either number could be the month",
    "ahead": "is in the future",
}


def find_date_problem(entry: Entry, today: date) -> str:
    """Return "undated", "no year", "impossible", "ambiguous" or "ahead", or "" if the entry's date is valid."""
    written_date = entry.marks.written_date(today)
    if not written_date:
        return "undated"
    if written_date.problem:
        return written_date.problem
    if written_date.value and (written_date.value - today).days > _MAX_DAYS_AHEAD:
        return "ahead"
    return ""


def _was_oldest_first(file: FileChange, topic: tuple[str, ...]) -> bool:
    """Return whether a section has its oldest entry first.

    This goes by the file before the change, so that a new entry cannot set the order that it is checked against.
    """
    old_document = file.old_documents[0] if file.old_documents else file.new_document
    return is_listed_oldest_first(old_document, topic, file.new_document)


@rule(
    "error",
    Sample("MEMORY.md", before="", failing="- The shop is live\n", passing="- 2026-03-02 The shop is live\n"),
    Trait.QUOTES_ITS_LINE | Trait.ONCE_PER_SECTION,
)
def undated_entry(change: Change) -> Iterator[Finding]:
    """A memory entry, directive or transaction has no date, either in its text or in a heading above it.

    Without a date, an outdated entry looks as if it were current. An old undated entry may be moved or reworded, but
    it needs a date once its meaning changes.
    """
    today = change.today
    for file in change.files_where(lambda role: role.is_dated):
        for entry in file.role.entries_needing_date(file.new_document, file.changed_entries):
            if find_date_problem(entry, today) not in _MISSING_DATE_PROBLEMS:
                continue
            if _was_already_undated(file, entry, today) or file.is_restored(entry):
                continue

            message = "this entry has no date"
            explanation = _explain_unusable_date(entry, today)
            if explanation:
                message += f": {explanation}"

            if entry.shape == "row":
                fix = f"put its date in the row, as in {today}."
            else:
                fix = file.role.dating_advice.format(today=today)
            yield file.finding(entry, message, fix + _advise_on_position(file, entry, today))


def _was_already_undated(file: FileChange, entry: Entry, today: date) -> bool:
    """Return whether an entry only repeats or rewords old entries that had no date either."""
    undated_texts = [
        old.text for old in file.earlier_versions(entry) if find_date_problem(old, today) in _MISSING_DATE_PROBLEMS
    ]
    if not undated_texts:
        return False
    old_text = "; ".join(dict.fromkeys(undated_texts))
    return classify_rewrite(old_text, entry.text) != "revised"


def _explain_unusable_date(entry: Entry, today: date) -> str:
    """Return why something in an undated entry that looks like its date does not count, or "" if nothing does."""
    date_without_year = entry.marks.written_date(today)
    if date_without_year:
        return f'"{date_without_year.text}" has no year'

    counter = dates.find_leading_counter(entry.text)  # such as "Day 31"
    if counter:
        return f'"{counter}" is a counter, not a date'

    for mention in dates.find_dates(entry.text):
        if mention.value and not dates.is_part_of_name(entry.text, mention):
            return f'"{mention.text}" is a deadline, not the day of writing'
    return ""


@rule(
    "error",
    Sample(
        "MEMORY.md", before="", failing="- 03/02/2026 The shop is live\n", passing="- 2026-03-02 The shop is live\n"
    ),
    Trait.QUOTES_ITS_LINE,
)
def bad_date(change: Change) -> Iterator[Finding]:
    """An entry's date does not exist, can be read in two ways, or is more than a day in the future.

    When a model guesses today's date, the age and the order of its entries come out wrong. A future date in the text,
    such as a deadline, is fine. The rule also warns if a new entry at the newest end of its section is dated about a
    year ago, since the year is then probably a mistake.
    """
    for file in change.files_where(lambda role: role.is_dated):
        yield from _check_invalid_dates(file, change.today)

        for entry in _find_entries_dated_last_year(file, change.today):
            message = f"this new entry is dated {entry.marks.day()}, so its year may be wrong"
            fix = f"check its year: today is {change.today}. If it really is that old, move it to the older entries."
            yield file.finding(entry, message, fix, is_minor=True)


def _check_invalid_dates(file: FileChange, today: date) -> Iterator[Finding]:
    def find_invalid_date(entry: Entry) -> list[tuple[str, str]]:
        written_date = entry.marks.written_date(today)
        problem = find_date_problem(entry, today)
        if written_date and problem in _BAD_DATE_MESSAGES:
            return [(written_date.text, problem)]
        return []

    entries_needing_date = set(file.role.entries_needing_date(file.new_document, file.changed_entries))
    for entry, invalid_dates in file.find_new_problems(find_invalid_date):
        if entry not in entries_needing_date:
            continue

        date_text, problem = invalid_dates[0]
        message = f'"{date_text}" {_BAD_DATE_MESSAGES[problem]}'
        fix = f"write the day of the entry as year-month-day; today is {today}."
        if problem == "ahead":
            fix += f' A deadline goes in the text: "due {date_text}".'
        fix += _advise_on_position(file, entry, today)
        yield file.finding(entry, message, fix, point_at=date_text)


def _find_entries_dated_last_year(file: FileChange, today: date) -> Iterator[Entry]:
    """Yield the new entries at the newest end of a list that seem to have the wrong year.

    A model tends to assume that it is still the year in which it was trained.
    """
    if not file.has_single_old_version:
        return
    changed_entries = set(file.changed_entries)
    if not any(_is_nearly_a_year_before(entry.marks.day(today), today) for entry in changed_entries):
        return

    for entries in group_into_lists(file.new_document):
        if file.role.order is Order.OLDEST_FIRST or _was_oldest_first(file, topic_of(entries[0].section)):
            entries = entries[::-1]
        newest_entries = list(takewhile(lambda entry: entry in changed_entries, entries))
        neighbour_day = _first_day_in(entries[len(newest_entries) :], today)

        for entry in newest_entries:
            day = entry.marks.day(today)
            if neighbour_day:
                is_suspicious = _is_nearly_a_year_before(day, neighbour_day)
            else:
                is_suspicious = _is_today_in_an_earlier_year(day, today)

            if not is_suspicious or file.earlier_versions(entry) or file.is_restored(entry):
                continue
            if "imported" not in entry.text:
                yield entry


def _first_day_in(entries: list[Entry], today: date) -> date | None:
    for entry in entries:
        if day := entry.marks.day(today):
            return day
    return None


def _is_nearly_a_year_before(day: date | None, later_day: date) -> bool:
    return day is not None and (later_day - day).days > _NEARLY_A_YEAR_IN_DAYS


def _is_today_in_an_earlier_year(day: date | None, today: date) -> bool:
    if not day or day.year >= today.year:
        return False
    return abs(day.timetuple().tm_yday - today.timetuple().tm_yday) <= 1  # a leap year shifts the count by one


@rule(
    "error",
    Sample(
        "MEMORY.md", before=_SAMPLE_OLDER, failing=_SAMPLE_OLDER + _SAMPLE_NEWER, passing=_SAMPLE_NEWER + _SAMPLE_OLDER
    ),
    Trait.QUOTES_ITS_LINE | Trait.ONCE_PER_SECTION,
)
def entry_order(change: Change) -> Iterator[Finding]:
    """A new or newly dated memory entry is out of date order in its section.

    The newest entry goes first, so that a reader who stops early, or a tool that cuts the file short, still sees the
    latest corrections. A section that is already ordered oldest first keeps that order. A fact or a line about the
    current state may be updated in place. Among entries that take their date from a heading, one that mentions another
    day may stay where it is.
    """
    for file in change.files_where(lambda role: role.order is Order.NEWEST_FIRST):
        changed_entries = set(file.changed_entries)
        entries_by_topic: dict[tuple[str, ...], list[Entry]] = {
            topic_of(entry.section): [] for entry in file.changed_entries
        }
        for entry in file.new_document.entries:
            topic = topic_of(entry.section)
            if topic in entries_by_topic:
                entries_by_topic[topic].append(entry)

        for topic, entries in entries_by_topic.items():
            yield from _check_section_order(file, topic, entries, changed_entries, change.today)


def _check_section_order(
    file: FileChange, topic: tuple[str, ...], entries: list[Entry], changed_entries: set[Entry], today: date
) -> Iterator[Finding]:
    oldest_first = _was_oldest_first(file, topic)
    if oldest_first:
        entries = entries[::-1]

    misplaced = list(_find_misplaced_entries(entries, changed_entries, today))
    if misplaced:  # most commits have none, and skip the cost of this
        misplaced = list(
            _find_misplaced_entries(_without_mentions_of_other_days(entries, today), changed_entries, today)
        )

    for entry, older_entry in misplaced:
        day = entry.marks.day(today)
        if not day or not _is_newly_dated(file, entry, day, today) or _is_updated_in_place(file, entry):
            continue

        older_day = older_entry.marks.day(today)
        what_to_move = "it" if topic == entry.section else "it, with its dated heading,"
        if oldest_first:
            message = f"this entry of {day} is above an older one of {older_day}"
            fix = f"move {what_to_move} below line {older_entry.end_line}: this section runs oldest first."
        else:
            message = f"this entry of {day} is below an older one of {older_day}"
            fix = f"move {what_to_move} above line {older_entry.line}: the newest comes first."
        yield file.finding(entry, message, fix)


def _without_mentions_of_other_days(entries: list[Entry], today: date) -> list[Entry]:
    """Leave out each entry whose date only says what it is about, since its heading says when it was written.

    A heading is taken to say so if an entry under it has no date of its own. An entry that starts with a later date
    was added afterwards, so it is kept.
    """
    day_by_section = {
        entry.section: entry.marks.day(today) for entry in entries if not dates.find_written_date(entry.text, today)
    }

    def mentions_another_day(entry: Entry) -> bool:
        day = entry.marks.day(today)
        section_day = day_by_section.get(entry.section)
        if not day or not section_day or day == section_day:
            return False
        return day < section_day or not dates.find_leading_date(entry.text)

    return [entry for entry in entries if not mentions_another_day(entry)]


def _find_misplaced_entries(
    entries: list[Entry], changed_entries: set[Entry], today: date
) -> Iterator[tuple[Entry, Entry]]:
    """Yield each changed entry that comes after an older entry in `entries`, with the first such older entry."""
    last_changed_index = max((index for index, entry in enumerate(entries) if entry in changed_entries), default=-1)
    oldest_day = None
    oldest_so_far: list[tuple[date, Entry]] = []  # each entry that is older than all the entries before it

    for entry in entries[: last_changed_index + 1]:
        day = entry.marks.day(today)
        if not day or entry.marks.is_pinned or find_date_problem(entry, today):
            continue

        if oldest_day is None or day < oldest_day:
            oldest_day = day
            oldest_so_far.append((day, entry))
        elif day > oldest_day and entry in changed_entries:
            first_older_entry = next(older for older_day, older in oldest_so_far if older_day < day)
            yield entry, first_older_entry


def _is_newly_dated(file: FileChange, entry: Entry, day: date, today: date) -> bool:
    """Return whether an entry is new, or has a later date than before. Adding a missing date does not count."""
    for old in file.earlier_versions(entry):
        old_day = old.marks.day(today)
        if not old_day or old_day >= day:
            return False
    return not file.is_restored(entry)


def _is_updated_in_place(file: FileChange, entry: Entry) -> bool:
    """Return whether a fact or a line of state got a new value, or was checked again, without leaving its section."""
    if entry.marks.broad_kind not in ("state", "fact"):
        return False
    if not file.old_documents:  # there is nothing to compare with, so any entry such as "Price: $9" may be an update
        return bool(entry.marks.key)

    parsed = analyze(entry.text)
    for old in file.earlier_versions(entry):
        if old.section != entry.section:
            continue
        if analyze(old.text).fingerprint != parsed.fingerprint or has_new_check(old.text, parsed.text):
            return True
    return False


def _advise_on_position(file: FileChange, entry: Entry, today: date) -> str:
    """Return a sentence that says where an entry must go once it has today's date, or "" if it can stay.

    Without this advice, the writer would add the date and then be refused again, by entry-order.
    """
    if file.role.order is not Order.NEWEST_FIRST:
        return ""
    was_undated = any(not old.marks.day(today) for old in file.earlier_versions(entry))
    if was_undated or _is_updated_in_place(file, entry):
        return ""

    topic = topic_of(entry.section)
    older_span = _find_spans_of_older_entries(file.new_document, today).get(topic)
    if not older_span:
        return ""

    first_line, last_line = older_span
    if _was_oldest_first(file, topic):
        return f" Dated today, it goes below line {last_line}." if last_line > entry.line else ""
    return f" Dated today, it goes above line {first_line}." if first_line < entry.line else ""


@lru_cache(maxsize=1)
def _find_spans_of_older_entries(document: Document, today: date) -> dict[tuple[str, ...], tuple[int, int]]:
    """Return, for each topic, the first and the last line of its entries that are dated before today."""
    spans: dict[tuple[str, ...], tuple[int, int]] = {}
    for entry in document.entries:
        day = entry.marks.day(today)
        if day and day < today and not entry.marks.is_pinned:
            topic = topic_of(entry.section)
            first_line = spans[topic][0] if topic in spans else entry.line
            spans[topic] = (first_line, entry.end_line)
    return spans
