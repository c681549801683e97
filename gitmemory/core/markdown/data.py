"""JSON, JSON Lines and YAML as entries with their lines. The keys above an entry are its headings."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.front_matter import yaml_problem
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line, shorten

_GAP = regex(r"[\s,:]*")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


class _Node(NamedTuple):
    start: int
    end: int
    value: str | list[_Node] | dict[str, _Node]


def entries_in(document: Document) -> list[Entry]:
    """A version that cannot be read has none."""
    with suppress(FileError):
        return read_data(document.text, "")
    return []


def read_data(text: str, path: str) -> list[Entry]:
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    try:
        values = _values(text)
        top = values[0] if len(values) == 1 else _Node(0, 0, values)
        leaves = list(_leaves(top, (), is_record=_is_one_record(text, top)))
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not valid JSON or YAML: {shorten(str(error), 200)}") from None
    return [
        Entry(
            bisect_right(starts, node.start), bisect_right(starts, max(node.start, node.end - 1)), words, "item", keys
        )
        for node, words, keys in leaves
        if words
    ]


def _values(text: str) -> list[_Node]:
    """Those at the top, of which JSON Lines and YAML may have several."""
    if not text.lstrip().startswith(("{", "[")):
        return _yaml(text)
    values, at = [], 0
    while (at := _after_gap(text, at)) < len(text):
        values.append(_json(text, at))
        at = values[-1].end
    return values


def _after_gap(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _json(text: str, start: int) -> _Node:
    """The library reads each scalar, but tells of no place inside a list or an object."""
    if text[start : start + 1] not in ("{", "["):
        value, end = _DECODER.raw_decode(text, start)
        return _Node(start, end, _as_text(value) if isinstance(value, str) else json.dumps(value))
    members, at = [], _after_gap(text, start + 1)
    while text[at : at + 1] not in ("}", "]"):
        members.append(_json(text, at))
        at = _after_gap(text, members[-1].end)
    if text[start] == "[":
        return _Node(start, at + 1, members)
    pairs = zip(members[::2], members[1::2], strict=True)
    return _Node(start, at + 1, {str(key.value): value._replace(start=key.start) for key, value in pairs})


def _yaml(text: str) -> list[_Node]:
    import yaml

    seen: set[int] = set()

    def node(part: Any) -> _Node:
        start, end = part.start_mark.index, part.end_mark.index
        if id(part) in seen:  # an alias, which could multiply the file
            return _Node(start, end, "")
        seen.add(id(part))
        if isinstance(part.value, str):
            return _Node(start, end, _as_text(part.value))
        if isinstance(part, yaml.SequenceNode):
            items = [*map(node, part.value)]
            return _Node(start, items[-1].end if items else end, items)
        fields = {str(node(key).value): node(value)._replace(start=key.start_mark.index) for key, value in part.value}
        return _Node(start, max((field.end for field in fields.values()), default=end), fields)

    try:
        return [*map(node, list(yaml.compose_all(text.replace("\u00a0", " ").replace("\t", " "), yaml.BaseLoader)))]
    except yaml.YAMLError as error:
        raise ValueError(yaml_problem(error)) from None


def _as_text(value: str) -> str:
    """An escape can spell half a surrogate pair, or a NUL."""
    return one_line(value.replace("\0", " ")).encode(errors="replace").decode()


def _leaves(
    node: _Node, keys: tuple[str, ...], is_record: bool = False
) -> Iterator[tuple[_Node, str, tuple[str, ...]]]:
    if is_record:
        yield node, _words(node), keys
    elif isinstance(node.value, str):
        yield node, node.value and ": ".join([*keys[-1:], node.value]), keys[:-1]
    elif isinstance(node.value, list):
        yield from ((item, _words(item), keys) for item in node.value)
    else:
        for key, value in node.value.items():
            yield from _leaves(value, (*keys, key))


def _is_one_record(text: str, top: _Node) -> bool:
    """The first line of JSON Lines is read as it will be once there is a second."""
    is_one_line = text.lstrip().startswith("{") and "\n" not in text.strip()
    return (
        is_one_line and isinstance(top.value, dict) and all(isinstance(each.value, str) for each in top.value.values())
    )


def _words(node: _Node) -> str:
    if isinstance(node.value, str):
        return node.value
    if isinstance(node.value, list):
        return ", ".join(map(_words, node.value))
    return "; ".join(f"{key}: {_words(value)}" for key, value in node.value.items())
