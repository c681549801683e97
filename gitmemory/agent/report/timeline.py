"""Pack the history of every memory entry into compact JSON for the report's script, `timeline.js`.

A belief is a memory entry, followed through all its rewrites under one id. An event is one change to a belief, such as
"added" or "revised". To keep the page small, each text and each commit is listed once, and is referred to by its index.
"""

from __future__ import annotations

from typing import Any

from gitmemory.agent.report.filters import utc
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.diff import Diff
from gitmemory.core.beliefs.net_changes import Changed
from gitmemory.core.beliefs.tracing import BeliefHistory, Life
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Event, Lineage
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import make_printable

# Only the latest events of the notes are included, because years of notes would make the page too large to open.
_MAX_NOTE_EVENTS = 2000


def build_timeline(store: Store, changes: Diff) -> dict[str, Any]:
    """Return the data for `timeline.js`. `changes` are the recent changes, which the page lists separately."""
    tracing = BeliefHistory(store, store.current_snapshot)
    events, is_truncated = _read_events(store, tracing)

    recent_changes = [("revised", change) for change in changes.revised]
    recent_changes += [("added", change) for change in changes.added]
    recent_changes += [("moved", change) for change in changes.moved]
    recent_changes += [("removed", change) for change in changes.removed]

    belief_ids = {event.id for event in events} | {change.id for _, change in recent_changes}
    histories = {}
    for source in reversed(tracing.sources()):  # reversed, so that the first source wins
        for history in tracing.lives(source, belief_ids):
            histories[history.id] = history

    # A belief may have begun in a note, and been copied to the memory later.
    events_in_notes = tracing.events_before_promotion(tracing.source())

    packer = _Packer()
    data: dict[str, Any] = {
        "events": packer.pack_events(events),
        "changes": [packer.pack_change(kind, change) for kind, change in recent_changes],
        "beliefs": {belief_id: packer.pack_summary(history) for belief_id, history in histories.items()},
        "events_in_notes": {belief_id: packer.pack_events(earlier) for belief_id, earlier in events_in_notes.items()},
        "is_truncated": is_truncated,
    }
    data["commits"] = list(packer.commits)
    data["texts"] = [make_printable(text) for text in packer.texts]
    return data


def _read_events(store: Store, tracing: BeliefHistory) -> tuple[list[Event], bool]:
    """Return the events to show, and whether older events of the notes were left out.

    As in `log`, files that are not searched, such as the agent's instructions, are left out.
    """
    hidden_paths = store.layout.unsearched_paths()
    is_truncated = False

    def select_versions(lineage: Lineage) -> list[Version]:
        nonlocal is_truncated
        if isinstance(lineage, NoteLineage):
            versions, has_more = lineage.latest_versions(_MAX_NOTE_EVENTS)
            is_truncated = is_truncated or has_more
        else:
            versions = lineage.history()
        return [version for version in versions if version.file not in hidden_paths]

    events = tracing.events(tracing.sources(), select_versions)
    return events, is_truncated


class _Packer:
    """Turns objects into flat lists, in which texts and commits are replaced by their indexes.

    The order of the values in each list must match the `unpack` functions in `timeline.js`.
    """

    def __init__(self) -> None:
        self.texts: dict[str, int] = {}
        self.commits: dict[tuple[str, str, str], int] = {}

    def pack_events(self, events: list[Event]) -> list[list[object]]:
        return [self._pack_event(event) for event in events]

    def pack_change(self, kind: str, change: Changed) -> list[object]:
        return [change.id, kind, *self._index_texts(change.path, change.text, change.previous, change.move)]

    def pack_summary(self, history: Life) -> list[object]:
        """Pack a belief's status, and the lines that `show` prints about it."""
        # Cut off any suggestion to run `gitmemory restore`, because the page shows that separately.
        description = history.state.partition("; `")[0]
        return [_status_of(history), history.merged_into, *self._index_texts(description, *history.facts)]

    def _pack_event(self, event: Event) -> list[object]:
        commit = self.commits.setdefault(_describe_commit(event), len(self.commits))
        text = with_label(event.label, event.text)
        previous = with_label(event.label, event.previous) if event.previous else None
        texts = self._index_texts(event.path, text, previous, event.evidence, event.related, event.previous_path)
        return [event.id, event.event, commit, *texts]

    def _index_texts(self, *texts: str | None) -> list[int]:
        return [self.texts.setdefault(text or "", len(self.texts)) for text in texts]


def _status_of(history: Life) -> str:
    if history.live:
        return "live"
    if history.retraction:
        return "retracted"
    if history.merged_into:
        return "merged"
    return "gone"


def _describe_commit(event: Event) -> tuple[str, str, str]:
    """Return the short hash, time and author of the event's commit. An agent's commit is credited to its run."""
    if event.commit == UNCOMMITTED:
        return "", utc(event.date), "not committed yet"
    author = f"run {event.run}" if event.run else event.author
    return event.commit[:8], utc(event.date), make_printable(author)
