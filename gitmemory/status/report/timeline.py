"""The events that the page's script shows, packed small."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitmemory.base.model import UNCOMMITTED
from gitmemory.beliefs.tracing import Tracing
from gitmemory.history.database import Version
from gitmemory.history.lineage import Event, Lineage
from gitmemory.history.notes import NoteLineage
from gitmemory.status.report.filters import utc
from gitmemory.store.store import Store
from gitmemory.text.secrets.quick import printable

_NOTE_EVENTS = 2000  # the latest; years of notes would make the page too large to open


def timeline(store: Store, changed: list[Event]) -> dict[str, Any]:
    """Commits and texts are listed once, and events cite them by number. As in `log`, the charter is left out."""
    tracing, alive, unlisted = Tracing(store, store.current), list[str](), store.layout.unsearched()

    def select(lineage: Lineage) -> list[Version]:
        versions = lineage.latest(_NOTE_EVENTS) if isinstance(lineage, NoteLineage) else lineage.history()
        versions = [version for version in versions if version.file not in unlisted]
        alive.extend(version.belief for version in lineage.all_living())
        return versions

    commits: dict[tuple[str, str, str], int] = {}
    texts: dict[str, int] = {}

    def packed(events: Iterable[Event]) -> list[list[object]]:
        return [
            [event.id, event.event, commits.setdefault(_made(event), len(commits)), *numbered(event)]
            for event in events
        ]

    def numbered(event: Event) -> list[int]:
        fields = (event.path, event.text, event.previous, event.evidence, event.related, event.previous_path)
        return [texts.setdefault(text or "", len(texts)) for text in fields]

    lists = {
        "events": packed(tracing.events(tracing.sources(), select)),
        "changed": packed(changed),
        "preludes": {name: packed(events) for name, events in tracing.preludes(tracing.source()).items()},
    }
    return lists | {"commits": list(commits), "texts": list(map(printable, texts)), "alive": alive}


def _made(event: Event) -> tuple[str, str, str]:
    if event.commit == UNCOMMITTED:
        return "", utc(event.date), "not committed yet"
    return event.commit[:8], utc(event.date), printable(f"run {event.run}" if event.run else event.author)
