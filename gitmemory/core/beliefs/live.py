"""The live entries of the memory, each with its id, its age and how it stands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.model import Finding, Moment, Place
from gitmemory.core.beliefs.appraisal import Appraisal, appraised
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.markdown.context import Context, contexts_in
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.order import runs_oldest_first
from gitmemory.core.rules.support import Support
from gitmemory.core.store.store import Store


class Recency(NamedTuple):
    """When an entry came to say what it says. It sorts in that order."""

    day: date  # the earlier of its own date and its commit's, so that no re-dating makes it young
    step: int  # of that commit
    is_of_log: bool  # within one commit, the log has the last word
    place: int  # in the order of its section


class LiveBelief(NamedTuple):
    id: str
    path: str
    entry: Entry
    context: Context
    recency: Recency
    commit: str  # since which it has said what it says
    confirmed: date
    support: str
    findings: Sequence[Finding]


@retry_on_cache_error
def live_beliefs(store: Store) -> list[LiveBelief]:
    """In the order of the files."""
    documents = store.documents(MEMORY)
    appraisals = appraised(store, store.current, documents)
    beliefs: list[LiveBelief] = []
    with store.source().open_lineage() as lineage:
        for path, document in documents.items():
            beliefs += _held(lineage, path, document, appraisals)
    return beliefs


def _held(
    lineage: Lineage, path: str, document: Document, appraisals: Mapping[Place, Appraisal]
) -> Iterator[LiveBelief]:
    contexts = contexts_in(document)
    topics = {topic_of(entry.section) for entry in document.entries}
    directions = {topic: 1 if runs_oldest_first(document, topic) else -1 for topic in topics}
    for entry, version in lineage.placed(path, document):
        if entry.marks.is_filler:
            continue
        appraisal = appraisals[Place(path, entry.line)]
        since, touched = lineage.moment(version.since), _day(lineage.moment(version.step))
        start = min(_day(since), entry.marks.day(touched) or date.max)
        checks = [day for day in entry.marks.reconfirmed if day <= touched]
        if version.event == "reconfirmed" and not checks:
            checks = [touched]
        confirmed = start if appraisal.support == Support.BROKEN else max([start, *checks])
        place = directions[topic_of(entry.section)] * entry.line
        recency = Recency(start, version.since, entry.marks.standing == "log", place)
        yield LiveBelief(version.belief, path, entry, contexts[entry], recency, since.commit, confirmed, *appraisal)


def _day(moment: Moment) -> date:
    return date.fromisoformat(moment.date[:10])
