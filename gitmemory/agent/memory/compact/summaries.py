"""Replace the log lines of one day with a one-line summary, which the summarizer in the config writes."""

from __future__ import annotations

from collections import defaultdict
from datetime import date

from gitmemory.agent.memory.compact.plan import RemovalPlan
from gitmemory.agent.memory.writing.summarize import UnfaithfulSummary, summarize
from gitmemory.agent.writer import check_edit
from gitmemory.core.base.config import Command
from gitmemory.core.base.model import only_errors
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.markdown.blocks import list_marker_of
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.splice import (
    apply_splices,
    splice_to_replace,
)
from gitmemory.core.store.store import Store

_SUMMARIZER_INSTRUCTION = (
    "Shorten these memory entries of one day into one line. Keep every source, doubt, limit and negation."
)


def summarize_until_it_fits(store: Store, plan: RemovalPlan, entries: list[Entry], summarizer: Command) -> list[str]:
    """Replace the entries with one summary per day, oldest day first. Return a note for each refused summary."""
    notes = []
    for day, day_entries in _group_by_day(entries, store.today):
        if plan.fits_with_comment():
            break
        try:
            summary = _summarize_day(store, plan.document, day, day_entries, summarizer)
        except UnfaithfulSummary as error:
            notes.append(f"The summary of {day} was refused, because {error}.")
            continue
        bullet = list_marker_of(plan.document.lines[day_entries[0].line - 1])
        plan.replace_with_summary(day_entries, bullet + summary)
    return notes


def _group_by_day(entries: list[Entry], today: date) -> list[tuple[date, list[Entry]]]:
    """Group the one-line list items by day and section, oldest first. Leave out groups of one.

    An entry that has a cause is left out too. A summary would either lose that link, or claim it for the whole day.
    """
    groups: dict[tuple[date, tuple[str, ...]], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.shape != "item" or "\n" in entry.text or entry.marks.causes:
            continue
        day = entry.marks.day(today)
        if day:
            groups[day, entry.section].append(entry)
    return [(day, sorted(group)) for (day, _section), group in sorted(groups.items()) if len(group) > 1]


def _summarize_day(store: Store, document: Document, day: date, entries: list[Entry], summarizer: Command) -> str:
    """Return the text of an entry that sums up a day. Raise if the summary is untrustworthy or breaks a rule."""
    lines = summarize(summarizer, store.repository.folder, _SUMMARIZER_INSTRUCTION, [entry.text for entry in entries])
    summary = f"{day} {'; '.join(lines)}"

    first, *others = entries
    trial = apply_splices(
        document, splice_to_replace(first, [f"- {summary}"]), *(splice_to_replace(entry, lines=[]) for entry in others)
    )
    errors = only_errors(check_edit(store, MEMORY, document, trial))
    if errors:
        raise UnfaithfulSummary(errors[0].message)
    return summary
