"""Pack the history of every memory entry into compact JSON for the report's script, `timeline.js`.

A belief is a memory entry, followed through all its rewrites under one id. An event is one change to a belief, such as
"added" or "revised". To keep the page small, each text, commit and event is listed once, and is referred to by its
index. The script works nothing out: each history is the `Life` that `gitmemory show` prints, with the links
that `gitmemory why` prints.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.agent.memory.causes.link_labels import describe_link
from gitmemory.agent.memory.causes.links import Linked
from gitmemory.agent.report.filters import moment_in_utc, utc
from gitmemory.agent.report.markup import Node, parse_change, parse_markdown
from gitmemory.agent.report.restoring import RestoreAdvice, advise_on_restoring
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.beliefs.net_changes import Changed
from gitmemory.core.beliefs.origins import PossibleOrigin
from gitmemory.core.beliefs.tracing import BeliefHistory, Life
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Belief, Event, Lineage
from gitmemory.core.history.note_lineage import NoteLineage
from gitmemory.core.markdown.labels import with_label, without_labels
from gitmemory.core.store.store import Store
from gitmemory.core.text.causes import without_causes
from gitmemory.core.text.secrets.masking import make_printable

# Only the latest events of the notes are included, because years of notes would make the page too large to open.
_MAX_NOTE_EVENTS = 2000
_MAX_ORIGIN_SEARCHES = 1000  # each takes longer as the history grows; for the rest, the page points to `show`
# A history lists only the nearest links, or a chain of N causes would put N * N rows in the page.
_MAX_LINKS = 10
_MAX_LINK_DEPTH = 3


class _Links(NamedTuple):
    causes: list[Linked]
    consequences: list[Linked]
    unfollowed_ids: list[str]


def build_timeline(store: Store, beliefs: Sequence[Belief], changes: Mapping[str, list[Changed]]) -> dict[str, Any]:
    """Return the data for `timeline.js`. The page lists `beliefs` and `changes`, so these always have a history."""
    tracing = BeliefHistory(store, store.current_snapshot)
    events, is_truncated = _read_events(store, tracing)

    listed_ids = []
    for group in changes.values():
        listed_ids += [change.id for change in group]
    listed_ids += [belief.id for belief in beliefs]
    ids_by_priority = list(dict.fromkeys([*listed_ids, *(event.id for event in reversed(events))]))
    searched_ids = set(ids_by_priority[:_MAX_ORIGIN_SEARCHES])
    lives = _trace_lives(tracing, ids_by_priority, searched_ids)

    packer = _Packer(_find_links(store, [life.id for life in lives]))
    advice = advise_on_restoring(store, tracing, lives)
    return {
        "log": [packer.index_event(event) for event in events],
        "changes": {kind: [packer.pack_change(change) for change in group] for kind, group in changes.items()},
        "lives": {life.id: packer.pack_life(life, advice.get(life.id), life.id in searched_ids) for life in lives},
        "events": packer.events,
        "commits": [[make_printable(text) for text in commit] for commit in packer.commits],
        "texts": packer.texts,
        "is_truncated": is_truncated,
    }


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


def _trace_lives(tracing: BeliefHistory, ids: Sequence[str], with_origins: Collection[str]) -> list[Life]:
    """Return the Life for each id, in order: from the memory files if they have it, and otherwise from the notes."""
    lives: dict[str, Life] = {}
    for source in tracing.sources():
        missing_ids = [belief_id for belief_id in ids if belief_id not in lives]
        lives |= {life.id: life for life in tracing.lives(source, missing_ids, with_origins)}
    return [lives[belief_id] for belief_id in ids if belief_id in lives]


def _find_links(store: Store, ids: Sequence[str]) -> dict[str, _Links]:
    """Return the links of each belief. They go one further than is shown, so that the page knows if there are more."""
    graph = load_graph(store)
    links_by_id = {
        belief_id: _Links(causes, consequences, unfollowed_ids=[])
        for belief_id, (causes, consequences) in graph.links_of_each(ids, _MAX_LINK_DEPTH + 1).items()
    }
    for link in graph.unfollowed:
        if link.cited_by in links_by_id:
            links_by_id[link.cited_by].unfollowed_ids.append(link.id)
    return links_by_id


class _Packer:
    """Turns objects into flat lists, in which texts, commits and events are replaced by their indexes.

    The order of the values in each list must match the `unpack` functions in `timeline.js`.
    """

    def __init__(self, links_by_id: Mapping[str, _Links]) -> None:
        self._links_by_id = links_by_id
        self.texts: list[str | list[Node]] = []  # a plain text, or the nodes of a text with markup
        self.events: list[list[object]] = []
        self.commits: dict[tuple[str, ...], int] = {}
        self._plain_indexes: dict[str, int] = {}
        self._markdown_indexes: dict[tuple[str, str], int] = {}
        self._event_indexes: dict[Event, int] = {}

    def pack_change(self, change: Changed) -> list[object]:
        text = self._index_markdown(change.text, change.previous)
        return [change.id, self._index_plain(change.path), text, self._index_plain(change.move)]

    def pack_life(self, life: Life, advice: RestoreAdvice | None, has_origin_search: bool) -> list[object]:
        life = replace(life, first_seen=moment_in_utc(life.first_seen), since=moment_in_utc(life.since))
        # Cut off any suggestion to run `gitmemory restore`, because the advice replaces it.
        state = self._index_plain(life.state.partition("; `")[0])
        facts = [self._index_markdown(fact) for fact in life.facts]
        if headings := without_labels(life.section):
            facts.insert(0, self._index_markdown(f"Under {' › '.join(headings)}"))

        steps = [[self.index_event(event), self._index_plain(life.describe_location(event))] for event in life.events]
        origins = [self._pack_origin(origin) for origin in life.possible_origins] if has_origin_search else None
        restore = [advice.has_command, self._index_markdown(advice.text)] if advice else None
        return [state, facts, steps, origins, restore, self._pack_links(self._links_by_id[life.id])]

    def index_event(self, event: Event) -> int:
        if event not in self._event_indexes:
            self._event_indexes[event] = len(self.events)
            self.events.append(self._pack_event(event))
        return self._event_indexes[event]

    def _pack_event(self, event: Event) -> list[object]:
        commit = self.commits.setdefault(_describe_commit(event), len(self.commits))
        previous = with_label(event.label, event.previous) if event.previous else None
        text = self._index_markdown(with_label(event.label, event.text), previous)

        reason = ""
        if event.forgotten is not None:
            reason = event.forgotten or "no reason was given"
        details = [self._index_plain(detail) for detail in (event.path, event.previous_path, event.evidence, reason)]
        return [event.id, event.kind, commit, text, *details]

    def _pack_origin(self, origin: PossibleOrigin) -> list[object]:
        text = self._index_markdown(with_label(origin.label, origin.text))
        details = self._index_plain(f"in {origin.path} · {utc(origin.date)} · {origin.share:.0%} of the wording")
        return [origin.id, text, details]

    def _pack_links(self, links: _Links) -> list[object] | None:
        if not any(links):
            return None
        causes = self._pack_tree(links.causes, are_causes=True)
        consequences = self._pack_tree(links.consequences, are_causes=False)
        return [causes, consequences, links.unfollowed_ids]

    def _pack_tree(self, entries: Sequence[Linked], are_causes: bool) -> list[object]:
        """Return the rows of the nearest entries, and whether any were left out."""
        rows = []
        for entry in entries[:_MAX_LINKS]:
            if entry.depth <= _MAX_LINK_DEPTH:
                text = self._index_markdown(with_label(entry.label, without_causes(entry.text)))
                remarks = ["" if entry.live else entry.state, describe_link(entry, are_causes), entry.path]
                rows.append([entry.id, entry.parent, text, *map(self._index_plain, remarks)])
        return [rows, len(rows) < len(entries)]

    def _index_plain(self, text: str | None) -> int:
        text = text or ""
        if text not in self._plain_indexes:
            self._plain_indexes[text] = len(self.texts)
            self.texts.append(make_printable(text))
        return self._plain_indexes[text]

    def _index_markdown(self, text: str, previous: str | None = None) -> int:
        """Return the index of a text's nodes. If `previous` differs from it, the changed words are marked."""
        previous = previous or text
        if (text, previous) not in self._markdown_indexes:
            self._markdown_indexes[text, previous] = len(self.texts)
            self.texts.append(parse_markdown(text) if previous == text else parse_change(previous, text))
        return self._markdown_indexes[text, previous]


def _describe_commit(event: Event) -> tuple[str, ...]:
    """Return the short hash, time, author and subject of the event's commit. An agent's commit is its run's."""
    if event.commit == UNCOMMITTED:
        return "", utc(event.date), "not committed yet", ""
    author = f"run {event.run}" if event.run else event.author
    return event.commit[:8], utc(event.date), author, event.subject
