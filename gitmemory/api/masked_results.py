"""The one place where secrets are masked in what the library returns or raises. The commands and MCP build on it."""

from __future__ import annotations

import copy
import dataclasses
import functools
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.text.secrets.masking import redact

T = TypeVar("T")

_MASKED_BEFORE_ESCAPING = ("report",)  # a scan of the finished page could damage its markup

masked_text = functools.lru_cache(maxsize=8192)(redact)  # most fields repeat


def masking_results(cls: type[T]) -> type[T]:
    """Make every public method of a class mask its result and its errors, so that a new one cannot forget to."""
    for name, method in list(vars(cls).items()):
        if isinstance(method, FunctionType) and not name.startswith("_"):
            setattr(cls, name, _masking(method))
    return cls


def masked(value: Any) -> Any:
    """Return a copy of a result with the secrets in all its texts masked, or the result itself if it has none."""
    if isinstance(value, str):
        text = masked_text(value)
        return value if text == value else text
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, dict):
        pairs = list(value.items())
        changed = masked(pairs)
        return value if changed is pairs else dict(changed)
    if isinstance(value, list | tuple):
        return _with_masked_fields(_with_masked_items(value))
    if dataclasses.is_dataclass(value):
        return _with_masked_fields(value)
    return value


def _masking(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            result = method(*arguments, **options)
        except GitMemoryError as error:
            error.args = masked(error.args)
            vars(error).update(masked(vars(error)))
            raise
        if method.__name__ in _MASKED_BEFORE_ESCAPING:
            return result
        return masked(result)

    return call


def _with_masked_items(sequence: Any) -> Any:
    items = [masked(item) for item in sequence]
    if all(map(operator.is_, items, sequence)):
        return sequence
    if isinstance(sequence, list):
        changed = copy.copy(sequence)
        changed[:] = items
        return changed
    if hasattr(sequence, "_make"):  # a named tuple
        return sequence._make(items)
    return tuple(items)


def _with_masked_fields(value: Any) -> Any:
    fields = getattr(value, "__dict__", {})
    values = [masked(field) for field in fields.values()]
    if all(map(operator.is_, values, fields.values())):
        return value
    changed = copy.copy(value)
    vars(changed).update(zip(fields, values, strict=True))
    return changed
