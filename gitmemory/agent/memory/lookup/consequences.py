"""List what a false belief led to, and say what to do about each kind of entry that rests on it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from gitmemory.agent.directives import list_directives
from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.agent.memory.causes.links import Linked, Unfollowed
from gitmemory.agent.memory.lookup.dependents import Related, guess_dependents
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.store.store import Store

_VERB_BY_LINK = {"declared": "rests on", "answer": "answers", "note": "was promoted from", "quote": "quotes"}


class Consequences(NamedTuple):
    related: list[Related]  # the linked entries, nearest first, and then the guesses
    unfollowed: list[Unfollowed]  # the links that lead nowhere, and so may hide more


def find_consequences(
    store: Store,
    false_versions: Sequence[Version],
    never_guessed: Collection[str] = (),
    since_step: int = 0,
) -> Consequences:
    """Return all that the false beliefs led to since `since_step`, a position in the history, and then the guesses.

    `never_guessed` has the ids and paths to leave out of the guesses.
    """
    graph = load_graph(store)
    false_ids = [version.belief_id for version in false_versions]
    # What rests on an earlier value, which was replaced, does not rest on the false one.
    first_false_step = min(graph.first_step_of_value(false_id) for false_id in false_ids)
    linked = graph.led_to(false_ids, max(since_step, first_false_step))
    advisor = Advisor(store)

    related = []
    for entry in linked:
        why = f"{_VERB_BY_LINK[entry.link]} {entry.parent}"
        if not entry.live:
            why += f", and is {entry.state}"
        related.append(
            Related(
                entry.id,
                entry.path,
                entry.line,
                entry.text,
                why,
                depth=entry.depth,
                link=entry.link,
                parent=entry.parent,
                live=entry.live,
                help=advisor.advise(entry) if entry.live else "",
            )
        )

    excluded = {*never_guessed, *false_ids, *(entry.id for entry in linked)}
    related += guess_dependents(store, false_versions, excluded, since_step)
    return Consequences(related, list(graph.unfollowed))


class Advisor:
    """Says what to do about an entry that rests on a false belief. It reads the directives at most once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def advise(self, entry: Linked) -> str:
        role = self._store.layout.role_of(entry.path)
        reconfirm = f'`gitmemory reconfirm {entry.id} "how you checked"`'
        if role is MEMORY:
            return (
                f"If it still holds, run {reconfirm}. "
                f"If not, `gitmemory add TEXT --replaces {entry.id}` or `gitmemory forget {entry.id}`."
            )
        if role is TODO:
            return f"If it is still worth doing, run {reconfirm}. If not, `gitmemory todo drop {entry.id}`."
        if role is LEDGER:
            return (
                f"The money really moved, so cancel the thing itself if it is not wanted, then run {reconfirm}. "
                f"Only after a refund, `gitmemory ledger reverse {entry.id}`."
            )
        if role is DIRECTIVES:
            retire = f"`gitmemory directive retire {self.directive_number(entry)}`"
            return f"It is in force until the owner ends it with {retire}, or keeps it with {reconfirm}."
        return f"If it still holds, run {reconfirm}. If not, delete it from {entry.path}."

    def directive_number(self, entry: Linked) -> str:
        """Return the number by which `directive retire` knows a directive, or "N" if it has none."""
        return self._numbers_by_line.get(entry.line, "N")

    @cached_property
    def _numbers_by_line(self) -> dict[int, str]:
        return {directive.line: str(directive.number) for directive in list_directives(self._store)}
