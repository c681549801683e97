"""The events that the page's script shows, packed small."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitmemory.agent.report.filters import utc
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.diff import Diff
from gitmemory.core.beliefs.tracing import Life, Tracing
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Event, Lineage
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.labels import with_label
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import printable

_NOTE_EVENTS = 2000  # the latest; years of notes would make the page too large to open


def timeline(store: Store, changes: Diff) -> dict[str, Any]:
    """Commits and texts are listed once, and events cite them by number. As in `log`, the charter is left out."""
    tracing, unlisted = Tracing(store, store.current), store.layout.unsearched()
    is_cut: list[bool] = []

    def select(lineage: Lineage) -> list[Version]:
        versions, has_more = (
            lineage.latest(_NOTE_EVENTS) if isinstance(lineage, NoteLineage) else (lineage.history(), False)
        )
        is_cut.append(has_more)
        return [version for version in versions if version.file not in unlisted]

    commits: dict[tuple[str, str, str], int] = {}
    texts: dict[str, int] = {}

    def packed(events: Iterable[Event]) -> list[list[object]]:
        return [
            [event.id, event.event, commits.setdefault(_made(event), len(commits)), *numbered(event)]
            for event in events
        ]

    def numbered(event: Event) -> list[int]:
        text = with_label(event.label, event.text)
        previous = event.previous and with_label(event.label, event.previous)
        return cited(event.path, text, previous, event.evidence, event.related, event.previous_path)

    def cited(*fields: str | None) -> list[int]:
        return [texts.setdefault(text or "", len(texts)) for text in fields]

    events = tracing.events(tracing.sources(), select)
    groups = {"revised": changes.revised, "added": changes.added, "moved": changes.moved, "removed": changes.removed}
    names = {event.id for event in events} | {each.id for group in groups.values() for each in group}
    lives = {life.id: life for source in reversed(tracing.sources()) for life in tracing.lives(source, names)}
    lists = {
        "events": packed(events),
        "changed": [
            [each.id, kind, *cited(each.path, each.text, each.previous, each.move)]
            for kind, group in groups.items()
            for each in group
        ],
        "lives": {name: [_standing(life), life.merged_into, *cited(*_facts(life))] for name, life in lives.items()},
        "preludes": {name: packed(events) for name, events in tracing.preludes(tracing.source()).items()},
    }
    return lists | {"commits": list(commits), "texts": list(map(printable, texts)), "is_cut": any(is_cut)}


def _standing(life: Life) -> str:
    return "live" if life.live else "retracted" if life.retraction else "merged" if life.merged_into else "gone"


def _facts(life: Life) -> list[str]:
    """As `show` words them. The page has its own way to offer a restore."""
    return [life.state.partition("; `")[0], *life.facts]


def _made(event: Event) -> tuple[str, str, str]:
    if event.commit == UNCOMMITTED:
        return "", utc(event.date), "not committed yet"
    return event.commit[:8], utc(event.date), printable(f"run {event.run}" if event.run else event.author)
