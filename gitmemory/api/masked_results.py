"""Mask secrets in everything that the library returns or raises. The commands and the MCP server rely on this.

A value that has no secret is returned as the same object, so that most results are never copied.
"""

from __future__ import annotations

import copy
import dataclasses
import functools
import operator
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any, TypeVar

from gitmemory.core.base.errors import GitMemoryError
from gitmemory.core.text.secrets.masking import redact

T = TypeVar("T")

# `report` masks its text before it turns that into HTML. Scanning the finished page could damage the markup.
_METHODS_THAT_MASK_THEIR_OWN_RESULT = ("report",)

mask_text = functools.lru_cache(maxsize=8192)(redact)  # cached, because most field values repeat


def mask_secrets_in_results(cls: type[T]) -> type[T]:
    """Decorate a class so that every public method masks its result and its errors. A new method cannot forget to."""
    for name, method in list(vars(cls).items()):
        if isinstance(method, FunctionType) and not name.startswith("_"):
            setattr(cls, name, _wrap_method(method))
    return cls


def mask_value(value: Any) -> Any:
    """Return a copy of a value with the secrets in all its strings masked, or the value itself if it has none."""
    if isinstance(value, str):
        masked_text = mask_text(value)
        return value if masked_text == value else masked_text
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, dict):
        items = list(value.items())
        masked_items = mask_value(items)
        return value if masked_items is items else dict(masked_items)
    if isinstance(value, list | tuple):
        return _mask_attributes(_mask_items(value))  # a subclass of list may have attributes too
    if dataclasses.is_dataclass(value):
        return _mask_attributes(value)
    return value


def _wrap_method(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            result = method(*args, **kwargs)
        except GitMemoryError as error:
            error.args = mask_value(error.args)
            vars(error).update(mask_value(vars(error)))
            raise
        if method.__name__ in _METHODS_THAT_MASK_THEIR_OWN_RESULT:
            return result
        return mask_value(result)

    return wrapper


def _mask_items(sequence: Any) -> Any:
    """Mask the items of a list or a tuple, keeping its type."""
    masked_items = [mask_value(item) for item in sequence]
    if _are_same_objects(masked_items, sequence):
        return sequence
    if isinstance(sequence, list):
        masked_list = copy.copy(sequence)
        masked_list[:] = masked_items
        return masked_list
    if hasattr(sequence, "_make"):  # a named tuple
        return sequence._make(masked_items)
    return tuple(masked_items)


def _mask_attributes(value: Any) -> Any:
    attributes = getattr(value, "__dict__", {})
    masked_values = [mask_value(attribute) for attribute in attributes.values()]
    if _are_same_objects(masked_values, attributes.values()):
        return value
    masked_copy = copy.copy(value)
    vars(masked_copy).update(zip(attributes, masked_values, strict=True))
    return masked_copy


def _are_same_objects(first: Iterable[object], second: Iterable[object]) -> bool:
    return all(map(operator.is_, first, second))
