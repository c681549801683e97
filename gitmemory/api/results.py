"""The lists that the API returns, and any of its values as JSON. A list also answers to its name in JSON."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Generic, TypeVar

from gitmemory.api.masked_results import masked_text
from gitmemory.core.base.model import Finding, Findings, Fixed

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.near import Near
    from gitmemory.agent.search.ranking import Hit
    from gitmemory.agent.status.needs import Need
    from gitmemory.agent.status.readings import Reading
    from gitmemory.core.history.lineage import Belief

T = TypeVar("T")


class Beliefs(list["Belief"]):
    @property
    def entries(self) -> list[Belief]:
        return self


class Events(list[T], Generic[T]):
    notes = 0  # that changed, if a log does not list their events

    @property
    def events(self) -> list[T]:
        return self


class Hits(list["Hit"]):
    @property
    def results(self) -> list[Hit]:
        return self


def as_json(value: object) -> object:
    """Plain lists, mappings and scalars. An amount becomes text, so that it stays exact.

    All JSON passes here, so this is where a credential in any field is masked.
    """
    if isinstance(value, str):
        return masked_text(value)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Mapping):
        return {as_json(name): as_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    assert dataclasses.is_dataclass(value)
    return as_json(vars(value))


class Checked(Findings):
    """What a check found, and what it mended first."""

    fixed: Sequence[Fixed] = ()
    files: Sequence[Reading] = ()  # with `all`, how each was read
    near: Sequence[Near] = ()  # the neighbours of each new entry or, with `all`, of every one
    repairs: Sequence[Finding] = ()  # faults of recent commits that the brief asks to mend; they stop no commit

    @property
    def extras(self) -> dict[str, object]:
        """Those of the fields above that hold anything."""
        return {name: value for name, value in vars(self).items() if value}


class Diagnosis(Findings):
    """What is wrong, and all that needs the owner. A question, for one, is a need and no fault."""

    needs: Sequence[Need] = ()
