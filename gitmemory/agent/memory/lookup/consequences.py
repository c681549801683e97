"""List what a false belief led to, and say what to do about each kind of entry that rests on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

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
_KIND_BY_ROLE = {MEMORY: "memory entry", TODO: "task", LEDGER: "ledger row", DIRECTIVES: "directive"}
_RECONFIRM = '`gitmemory reconfirm {id} "how you checked"`'
_ADVICE_BY_KIND = {
    "memory entry": (
        "If it still holds, run {reconfirm}. If not, `gitmemory add TEXT --replaces {id}` or `gitmemory forget {id}`."
    ),
    "task": "If it is still worth doing, run {reconfirm}. If not, `gitmemory todo drop {id}`.",
    "ledger row": (
        "The money really moved, so cancel the thing itself if it is not wanted, then run {reconfirm}. "
        "Only after a refund, `gitmemory ledger reverse {id}`."
    ),
    "directive": (
        "It is in force until the owner ends it with `gitmemory directive retire {number}`, "
        "or keeps it with {reconfirm}."
    ),
    "note": "If it still holds, run {reconfirm}. If not, delete it from {path}.",
}


class _Advised(Protocol):
    @property
    def entry_kind(self) -> str: ...

    @property
    def help(self) -> str: ...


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
                entry_kind=advisor.kind_of(entry),
                state=entry.state,
                label=entry.label,
                inferred=entry.inferred,
            )
        )

    excluded = {*never_guessed, *false_ids, *(entry.id for entry in linked)}
    related += guess_dependents(store, false_versions, excluded, since_step)
    return Consequences(related, list(graph.unfollowed))


def summarize_advice(entries: Sequence[_Advised]) -> list[str]:
    """Return one line of advice for each kind of entry. For the only entry of its kind, it is ready to paste."""
    entries_by_kind = defaultdict(list)
    for entry in entries:
        entries_by_kind[entry.entry_kind].append(entry)

    lines = []
    for kind in _ADVICE_BY_KIND:
        if len(entries_by_kind[kind]) == 1:
            lines.append(f"The {kind}: {entries_by_kind[kind][0].help}")
        elif entries_by_kind[kind]:
            lines.append(f"Each {kind}: {_format_advice(kind, 'ID', number='N', path='its file')}")
    return lines


def _format_advice(kind: str, entry_id: str, number: str, path: str) -> str:
    return _ADVICE_BY_KIND[kind].format(reconfirm=_RECONFIRM.format(id=entry_id), id=entry_id, number=number, path=path)


class Advisor:
    """Says what to do about an entry that rests on a false belief. It reads the directives at most once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def kind_of(self, entry: Linked) -> str:
        role = self._store.layout.role_of(entry.path)
        return _KIND_BY_ROLE.get(role, "note") if role else "note"

    def advise(self, entry: Linked) -> str:
        kind = self.kind_of(entry)
        number = self._numbers_by_line.get(entry.line, "N") if kind == "directive" else ""
        return _format_advice(kind, entry.id, number, entry.path)

    @cached_property
    def _numbers_by_line(self) -> dict[int, str]:
        return {directive.line: str(directive.number) for directive in list_directives(self._store)}
