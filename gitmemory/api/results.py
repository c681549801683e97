"""The lists that the API returns, and any of its values as JSON. A list also answers to its name in JSON."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from gitmemory.history.lineage import Belief
    from gitmemory.search.ranking import Hit

T = TypeVar("T")


class Beliefs(list["Belief"]):
    @property
    def entries(self) -> list[Belief]:
        return self


class Events(list[T], Generic[T]):
    @property
    def events(self) -> list[T]:
        return self


class Hits(list["Hit"]):
    @property
    def results(self) -> list[Hit]:
        return self


def as_json(value: object) -> object:
    """Plain lists, mappings and scalars. An amount becomes text, so that it stays exact."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, Mapping):
        return {name: as_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    assert dataclasses.is_dataclass(value)
    return as_json(vars(value))
