"""List the entries that are in the memory files now, each with its id, its age and any reasons to doubt it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Moment, Place
from gitmemory.core.beliefs.appraisal import Appraisal, appraise_entries
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.context import Context, contexts_by_entry
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.order import is_listed_oldest_first
from gitmemory.core.rules.support import Support
from gitmemory.core.store.store import Store

_ISO_DAY_CHARS = len("2026-03-01")


class Recency(NamedTuple):
    """When an entry got its current meaning. Sorting by this puts the oldest entry first."""

    day: date  # the earlier of the entry's own date and its commit's, so that a new date alone cannot make it recent
    step: int  # the number of that commit
    is_in_log: bool  # within one commit, a line of the log counts as later than other entries
    position: int  # the line number, negated in a section that lists the newest entry first


class LiveBelief(NamedTuple):
    """An entry that is in a memory file now."""

    id: str
    path: str
    entry: Entry
    context: Context  # the headings that it is under
    recency: Recency
    commit: str  # the commit in which its meaning last changed
    confirmed: date  # the last day on which it was written or checked
    support: str  # evidenced, named, estimate, none or broken
    findings: Sequence[Finding]  # the reasons to doubt it


@retry_on_cache_error
def live_beliefs(store: Store) -> list[LiveBelief]:
    """Return the entries of all memory files, in file order. Skip placeholders that state nothing."""
    documents = store.read_all(MEMORY)
    appraisals = appraise_entries(store, store.current_snapshot, documents)
    beliefs: list[LiveBelief] = []
    with store.lineage_source().open_lineage() as lineage:
        for path, document in documents.items():
            beliefs += _beliefs_in_file(lineage, path, document, appraisals)
    return beliefs


def _beliefs_in_file(
    lineage: Lineage, path: str, document: Document, appraisals: Mapping[Place, Appraisal]
) -> Iterator[LiveBelief]:
    contexts = contexts_by_entry(document)
    topics = {topic_of(entry.section) for entry in document.entries}
    oldest_first_topics = {topic for topic in topics if is_listed_oldest_first(document, topic)}

    for entry, version in lineage.entries_with_versions(path, document):
        if entry.marks.is_filler:
            continue
        appraisal = appraisals[Place(path, entry.line)]
        last_revision = lineage.moment(version.since_step)
        last_edit_day = _day_of(lineage.moment(version.step))
        written_day = min(_day_of(last_revision), entry.marks.day(last_edit_day) or date.max)

        confirmed_day = written_day
        if appraisal.support != Support.BROKEN:
            confirmed_day = max([written_day, *_reconfirmation_days(entry, version, last_edit_day)])

        is_in_log = entry.marks.broad_kind == "log"
        position = entry.line if topic_of(entry.section) in oldest_first_topics else -entry.line
        yield LiveBelief(
            id=version.belief_id,
            path=path,
            entry=entry,
            context=contexts[entry],
            recency=Recency(written_day, version.since_step, is_in_log, position),
            commit=last_revision.commit,
            confirmed=confirmed_day,
            support=appraisal.support,
            findings=appraisal.findings,
        )


def _reconfirmation_days(entry: Entry, version: Version, last_edit_day: date) -> list[date]:
    """Return the days on which the entry says it was checked again. A day after its last edit cannot be true."""
    days = [day for day in entry.marks.reconfirmation_days if day <= last_edit_day]
    if not days and version.event == "reconfirmed":
        return [last_edit_day]
    return days


def _day_of(moment: Moment) -> date:
    return date.fromisoformat(moment.date[:_ISO_DAY_CHARS])
