"""The list types that `Memory` returns, and the conversion of any result to JSON.

Each list also has a property with the name that it has in the JSON output of the commands. So `blame().entries` works
in Python as `.entries` does in JSON.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from decimal import Decimal
from types import MappingProxyType
from typing import TYPE_CHECKING, Generic, TypeVar

from gitmemory.api.masked_results import mask_text
from gitmemory.core.base.model import Finding, Findings, Fixed

if TYPE_CHECKING:
    from gitmemory.agent.memory.lookup.near import Near
    from gitmemory.agent.search.ranking import Hit
    from gitmemory.agent.status.needs import Need
    from gitmemory.agent.status.readings import Reading
    from gitmemory.core.history.lineage import Belief

T = TypeVar("T")


class Beliefs(list["Belief"]):
    """The result of `Memory.blame`."""

    @property
    def entries(self) -> list[Belief]:
        return self


class Events(list[T], Generic[T]):
    """The result of `Memory.log` and `Memory.runs`."""

    notes = 0  # how many notes changed, if the log leaves their events out

    @property
    def events(self) -> list[T]:
        return self


class Hits(list["Hit"]):
    """The result of `Memory.search`."""

    @property
    def results(self) -> list[Hit]:
        return self


class CheckFindings(Findings):
    """The result of `Memory.check`: a list of findings, with more information as attributes."""

    fixed: Sequence[Fixed] = ()  # with `fix`, what was changed in each file
    files: Sequence[Reading] = ()  # with `all`, how each file was parsed
    near: Sequence[Near] = ()  # the entries most similar to each new entry, or with `all`, to every entry
    repairs: Sequence[Finding] = ()  # problems in recent commits that the agent is asked to fix; they block nothing
    standing: Sequence[Finding] = ()  # if nothing changed, the damage in the committed files; it blocks nothing
    conventions: Mapping[str, Sequence[str]] = MappingProxyType({})  # with `all`, the files in which a rule is optional
    is_unchanged: bool = False  # there was no change to check
    missing_memory: str = ""  # if no memory was read, why not

    @property
    def extras(self) -> dict[str, object]:
        """The attributes above that are not empty, by name."""
        return {name: value for name, value in vars(self).items() if value}


class Diagnosis(Findings):
    """The result of `Memory.doctor`: a list of the problems with the set-up and the runs."""

    needs: Sequence[Need] = ()  # everything that waits for the owner, including non-problems such as a question


def as_json(value: object) -> object:
    """Convert a result to plain lists, dicts and scalars. An amount of money becomes a string, so that it stays exact.

    All JSON output passes through here, so this also masks secrets in every field.
    """
    if isinstance(value, str):
        return mask_text(value)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Mapping):
        return {as_json(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    assert dataclasses.is_dataclass(value)
    return as_json(vars(value))
