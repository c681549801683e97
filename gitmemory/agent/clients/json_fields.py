"""Read fields from an agent client's JSON output.

The format changes between a client's releases, so any field may be missing or have an unexpected type. These
functions never raise: they return an empty value instead. Each takes a path of keys into nested objects.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

_MAX_COUNT = 10**15  # anything larger cannot be a real count


def get_field(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def get_string(value: object, *path: str) -> str:
    field = get_field(value, *path)
    return field if isinstance(field, str) else ""


def get_list(value: object, *path: str) -> list[Any]:
    field = get_field(value, *path)
    return field if isinstance(field, list) else []


def get_object(value: object, *path: str) -> dict[str, Any]:
    field = get_field(value, *path)
    return field if isinstance(field, dict) else {}


def sum_counts(objects: Iterable[object], *keys: str) -> int | None:
    """Add up the integers under these keys in all the objects. Return None if there are none."""
    counts = []
    for json_object in objects:
        for key in keys:
            count = get_field(json_object, key)
            if type(count) is int and 0 <= count < _MAX_COUNT:  # isinstance() would accept a bool too
                counts.append(count)
    return sum(counts) if counts else None
