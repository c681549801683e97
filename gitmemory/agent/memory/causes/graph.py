"""Follow the links between entries: what one rests on, and what it led to.

There are four kinds of link. An entry declares a cause with `(because: ID)`, an answer rests on its question, a
promoted belief on its note, and an entry on one that it quotes. Links are followed through removed entries too.
Nothing is read until it is asked for.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmemory.agent.memory.causes.claims import Claim
from gitmemory.agent.memory.causes.finder import Link, LinkFinder
from gitmemory.agent.memory.causes.history import History
from gitmemory.agent.memory.causes.links import EntryState, Linked, LinkKind, Unfollowed
from gitmemory.agent.memory.causes.retractions import Reconfirmations, Retracted, find_retracted
from gitmemory.agent.memory.causes.states import CurrentFiles
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.store.store import Store
from gitmemory.core.text import tags
from gitmemory.core.text.causes import find_causes


class _Reached(NamedTuple):
    claim: Claim
    depth: int
    kind: LinkKind
    parent: str
    is_inferred: bool = False


_Follow = Callable[[Claim, int], Iterable[tuple[Claim, Link]]]  # takes a claim and its depth, and gives the next ones


def load_graph(store: Store) -> CauseGraph:
    return CauseGraph(store)


class CauseGraph:
    """The links between the entries of one memory. Call its methods while no lineage is open."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._files = CurrentFiles(store)
        self._note_lines: dict[Claim, int] = {}
        self._taken_back: set[Claim] = set()

    def rests_on(self, belief_id: str, max_depth: int | None = None) -> list[Linked]:
        """Return all that any value of a belief has rested on, nearest first."""
        return self._describe_all(self._search([belief_id], self._follow_causes, max_depth))

    def led_to(self, ids: Collection[str], since_step: int = 0, max_depth: int | None = None) -> list[Linked]:
        """Return all that rests on these beliefs, nearest first. Skip what was linked to them before `since_step`."""

        def follow(claim: Claim, depth: int) -> list[tuple[Claim, Link]]:
            return [pair for pair in self._follow_effects(claim, depth) if depth or pair[1].step >= since_step]

        return self._describe_all(self._search(ids, follow, max_depth))

    def links_of_each(self, ids: Sequence[str], max_depth: int) -> dict[str, tuple[list[Linked], list[Linked]]]:
        """Return `rests_on` and `led_to` for each belief. This is much faster than asking for one at a time."""
        all_causes, all_effects = self._search_both_ways(ids, max_depth)
        return {
            belief_id: (self._describe_all(causes), self._describe_all(effects))
            for belief_id, causes, effects in zip(ids, all_causes, all_effects, strict=True)
        }

    def describe(self, belief_id: str) -> Linked | None:
        """Return a belief's own state and line, at depth 0, or None if the id is unknown."""
        claim = self._last_claim(belief_id)
        return self._describe(_Reached(claim, 0, "declared", parent="")) if claim else None

    def first_step_of_value(self, belief_id: str) -> int:
        """Return the step at which a belief got its last value, or 0 if it never had another.

        As the `since_step` of `led_to`, this leaves out what rests on a value that was replaced.
        """
        claim = self._last_claim(belief_id)
        if not claim or claim.versions[0].event != "revised":
            return 0
        return claim.first_step

    @cached_property
    def unfollowed(self) -> list[Unfollowed]:
        """The ids that the entries outside the notes cite, now or in their last wording, and that name nothing."""
        history = self._history
        unfollowed = []
        for version, cited_ids in history.marked.items():
            last = history.live.get(version.belief_id) or history.claims.versions_by_id[version.belief_id][-1]
            if version.text == last.text:
                unknown_ids = [cited_id for cited_id in cited_ids if not history.resolve(cited_id)]
                unfollowed += [Unfollowed(cited_id, version.belief_id, last.file) for cited_id in unknown_ids]
        return list(dict.fromkeys(unfollowed))

    def causes_of_live_entries(self) -> set[str]:
        """Return the ids that entries in force declare as causes. Notes stay for ever, so they do not count."""
        if not any(find_causes(text) for text in self.texts_with(tags.BECAUSE)):
            return set()
        links = self._find_declared_links()
        in_force = {claim for claim in {link.effect for link in links} if self._position(claim)[2] == "live"}
        return {link.cause.id for link in links if link.effect in in_force}

    def find_in_doubt(self) -> list[tuple[Linked, Retracted]]:
        """Return the live entries that rest on a retracted claim, and were not reconfirmed after its retraction."""
        in_doubt: dict[str, tuple[Linked, Retracted]] = {}
        for reached, retracted in sorted(self._search_from_retracted(), key=lambda pair: pair[0].depth):
            entry = self._describe(reached)
            if entry.live:
                in_doubt.setdefault(entry.id, (entry, retracted))
        return list(in_doubt.values())

    @retry_on_cache_error
    def texts_with(self, word: str) -> list[str]:
        """Return the texts outside the notes and the charter that ever had a word, without loading the history."""
        with self._store.lineage_source().open_lineage() as lineage:
            return lineage.texts_with(word, self._store.layout.paths(CHARTER))

    # Searching. The notes may be open here, so no other lineage may be.

    @cached_property
    def _history(self) -> History:
        return History(self._store)

    @cached_property
    def _finder(self) -> LinkFinder:
        return LinkFinder(self._history)

    @cached_property
    def _retracted(self) -> dict[Claim, Retracted]:
        return find_retracted(self._history)

    def _follow_causes(self, claim: Claim, _depth: int) -> list[tuple[Claim, Link]]:
        return [(link.cause, link) for link in self._finder.causes_of(claim)]

    def _follow_effects(self, claim: Claim, _depth: int) -> list[tuple[Claim, Link]]:
        return [(link.effect, link) for link in self._finder.effects_of(claim)]

    def _claims_of(self, ids: Iterable[str]) -> list[Claim]:
        history = self._history
        belief_ids = [belief_id for cited_id in ids for belief_id in history.resolve(cited_id)]
        return [claim for belief_id in belief_ids for claim in history.claims.of_belief(belief_id)]

    @retry_on_cache_error
    def _last_claim(self, belief_id: str) -> Claim | None:
        with self._history.notes.reading():
            claims = self._claims_of([belief_id])[-1:]
            self._prepare_to_describe(claims)
        return claims[0] if claims else None

    @retry_on_cache_error
    def _search(self, ids: Collection[str], follow: _Follow, max_depth: int | None) -> list[_Reached]:
        with self._history.notes.reading():
            return self._search_from(ids, follow, max_depth)

    @retry_on_cache_error
    def _search_both_ways(self, ids: Sequence[str], max_depth: int) -> list[list[list[_Reached]]]:
        """Return the causes of each id, and the effects of each id."""
        with self._history.notes.reading():
            self._history.notes.preload(ids)
            self._finder.survey_notes()
            causes = [self._search_from([belief_id], self._follow_causes, max_depth) for belief_id in ids]
            effects = [self._search_from([belief_id], self._follow_effects, max_depth) for belief_id in ids]
            return [causes, effects]

    def _search_from(self, ids: Iterable[str], follow: _Follow, max_depth: int | None) -> list[_Reached]:
        results = _search_breadth_first(self._claims_of(ids), follow, max_depth)
        self._prepare_to_describe(reached.claim for reached in results)
        return results

    @retry_on_cache_error
    def _search_from_retracted(self) -> list[tuple[_Reached, Retracted]]:
        pairs = []
        with self._history.notes.reading():
            reconfirmations = Reconfirmations(self._history)
            for retracted in self._retracted.values():
                follow = self._follow_doubt(retracted, reconfirmations)
                for reached in _search_breadth_first([retracted.claim], follow, max_depth=None):
                    if reconfirmations.first_after(reached.claim, retracted) is None:
                        pairs.append((reached, retracted))
            self._prepare_to_describe(reached.claim for reached, _ in pairs)
        return pairs

    def _follow_doubt(self, retracted: Retracted, reconfirmations: Reconfirmations) -> _Follow:
        def follow(claim: Claim, depth: int) -> list[tuple[Claim, Link]]:
            pairs = self._follow_effects(claim, depth)
            if not depth:
                return [(effect, link) for effect, link in pairs if link.step >= retracted.since_step]
            # What was built on an entry after it had been checked again does not rest on the false one.
            checked_at = reconfirmations.first_after(claim, retracted)
            return [(effect, link) for effect, link in pairs if checked_at is None or link.step < checked_at]

        return follow

    @retry_on_cache_error
    def _find_declared_links(self) -> list[Link]:
        history = self._history
        with history.notes.reading():
            claims = {history.claims.of_version(version) for version in history.marked}
            return [link for claim in claims for link in self._finder.declared_causes_of(claim)]

    def _prepare_to_describe(self, claims: Iterable[Claim]) -> None:
        """Look up those facts about the claims for which the notes may be needed."""
        for claim in claims:
            if claim.ended_at is not None:
                if claim in self._retracted:
                    self._taken_back.add(claim)
            elif self._history.is_note(claim.last):
                self._note_lines[claim] = self._history.notes.line_of(claim.last)

    # Describing. The notes are closed here.

    def _describe_all(self, results: Iterable[_Reached]) -> list[Linked]:
        return [self._describe(reached) for reached in results]

    def _describe(self, reached: _Reached) -> Linked:
        version, line, state = self._position(reached.claim)
        return Linked(
            id=version.belief_id,
            path=version.file,
            text=version.text,
            live=state == "live",
            depth=reached.depth,
            link=reached.kind,
            parent=reached.parent,
            state=state,
            line=line,
            label=version.label,
            inferred=reached.is_inferred,
        )

    def _position(self, claim: Claim) -> tuple[Version, int, EntryState]:
        """Return a claim's current or last version, with its line and its state."""
        live_version = self._history.live.get(claim.id)
        if live_version and live_version in claim.versions:
            return live_version, *self._files.position_of(live_version)
        if self._note_lines.get(claim):
            return claim.last, self._note_lines[claim], "live"
        if claim in self._taken_back or claim.last.event == "retracted":
            return claim.last, 0, "retracted"
        is_task = self._store.layout.role_of(claim.last.file) is TODO
        if is_task and claim.last.as_entry.marks.task.status == "done":
            return claim.last, 0, "done"
        return claim.last, 0, "removed"


def _search_breadth_first(starts: Sequence[Claim], follow: _Follow, max_depth: int | None) -> list[_Reached]:
    """Return each belief that can be reached, once and nearest first, with the latest of its claims that was."""
    start_ids = {claim.id for claim in starts}
    seen = set(starts)
    queue = deque((claim, 0) for claim in dict.fromkeys(starts))
    results: dict[str, _Reached] = {}
    while queue:
        claim, depth = queue.popleft()
        if depth == max_depth:
            break
        for neighbour, link in follow(claim, depth):
            if neighbour in seen:
                continue
            seen.add(neighbour)
            queue.append((neighbour, depth + 1))
            if neighbour.id in start_ids:
                continue
            first = results.setdefault(
                neighbour.id, _Reached(neighbour, depth + 1, link.kind, claim.id, link.is_inferred)
            )
            if neighbour.last.number > first.claim.last.number:
                results[neighbour.id] = first._replace(claim=neighbour)
    return list(results.values())
