"""Read a memory file in JSON, JSON Lines or YAML as entries, each with its line numbers.

Each item of a list is one entry, and so is each key with a scalar value. The keys above an entry act as its headings.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.markdown.front_matter import MAX_ERROR_CHARS, describe_yaml_error
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import one_line, shorten

_JSON_SEPARATORS = regex(r"[\s,:]*")
_JSON_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)


class _Node(NamedTuple):
    """A parsed value, with its start and end offsets in the text. Every scalar is kept as a string."""

    start: int
    end: int
    value: str | list[_Node] | dict[str, _Node]


class _Leaf(NamedTuple):
    """A node that becomes one entry."""

    node: _Node
    text: str
    parent_keys: tuple[str, ...]


def data_entries_or_empty(document: Document) -> list[Entry]:
    """Return the entries of a JSON or YAML document, or [] if it cannot be parsed."""
    try:
        return parse_data_entries(document.text, "")
    except FileError:
        return []


def parse_data_entries(text: str, path: str) -> list[Entry]:
    """Return the entries of a JSON or YAML text. Raise a FileError that names `path` if it cannot be parsed."""
    try:
        leaves = _parse_leaves(text)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not valid JSON or YAML: {shorten(str(error), MAX_ERROR_CHARS)}") from None

    line_offsets = [0] + [newline.end() for newline in re.finditer("\n", text)]
    entries = []
    for leaf in leaves:
        if not leaf.text:
            continue
        last_offset = max(leaf.node.start, leaf.node.end - 1)
        first_line = bisect_right(line_offsets, leaf.node.start)
        last_line = bisect_right(line_offsets, last_offset)
        entries.append(Entry(first_line, last_line, leaf.text, "item", leaf.parent_keys))
    return entries


def _parse_leaves(text: str) -> list[_Leaf]:
    is_json = text.lstrip().startswith(("{", "["))
    top_level_nodes = _parse_json_lines(text) if is_json else _parse_yaml(text)
    # Several top-level values, as in JSON Lines, are treated as one list.
    root = top_level_nodes[0] if len(top_level_nodes) == 1 else _Node(0, 0, top_level_nodes)

    if _is_single_json_line(text, root):
        return [_Leaf(root, _format_node(root), ())]
    return list(_find_leaves(root, ()))


def _is_single_json_line(text: str, root: _Node) -> bool:
    """Return whether the text looks like a JSON Lines file that has only its first record so far.

    That record must be one entry, as it will be once a second line is added.
    """
    is_one_line = text.lstrip().startswith("{") and "\n" not in text.strip()
    if not is_one_line or not isinstance(root.value, dict):
        return False
    return all(isinstance(field.value, str) for field in root.value.values())


def _parse_json_lines(text: str) -> list[_Node]:
    """Parse every top-level JSON value in the text."""
    nodes = []
    position = _skip_separators(text, 0)
    while position < len(text):
        node = _parse_json_value(text, position)
        nodes.append(node)
        position = _skip_separators(text, node.end)
    return nodes


def _skip_separators(text: str, position: int) -> int:
    separators = _JSON_SEPARATORS.match(text, position)
    return separators.end() if separators else position


def _parse_json_value(text: str, start: int) -> _Node:
    """Parse the value at an offset. The json module reports no offsets inside a list or object, so we walk those."""
    if not text.startswith(("{", "["), start):
        scalar, end = _JSON_DECODER.raw_decode(text, start)
        if isinstance(scalar, str):
            return _Node(start, end, _clean_string(scalar))
        return _Node(start, end, json.dumps(scalar))  # true, false or null

    members = []
    position = _skip_separators(text, start + 1)
    while not text.startswith(("}", "]"), position):
        member = _parse_json_value(text, position)
        members.append(member)
        position = _skip_separators(text, member.end)
    end = position + 1

    if text[start] == "[":
        return _Node(start, end, members)
    fields = {}
    for key, value in zip(members[::2], members[1::2], strict=True):
        fields[str(key.value)] = value._replace(start=key.start)
    return _Node(start, end, fields)


def _parse_yaml(text: str) -> list[_Node]:
    """Parse every YAML document in the text."""
    import yaml

    seen_ids: set[int] = set()

    def convert(yaml_node: Any) -> _Node:
        start = yaml_node.start_mark.index
        end = yaml_node.end_mark.index
        if id(yaml_node) in seen_ids:  # an alias; expanding aliases could make a small file huge
            return _Node(start, end, "")
        seen_ids.add(id(yaml_node))

        if isinstance(yaml_node.value, str):
            return _Node(start, end, _clean_string(yaml_node.value))
        if isinstance(yaml_node, yaml.SequenceNode):
            items = [convert(item) for item in yaml_node.value]
            return _Node(start, items[-1].end if items else end, items)

        fields = {}
        for key, value in yaml_node.value:
            name = str(convert(key).value)
            fields[name] = convert(value)._replace(start=key.start_mark.index)
        last_field_end = max((field.end for field in fields.values()), default=end)
        return _Node(start, last_field_end, fields)

    text = text.replace("\u00a0", " ").replace("\t", " ")
    try:
        yaml_documents = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(describe_yaml_error(error)) from None
    return [convert(yaml_document) for yaml_document in yaml_documents]


def _clean_string(value: str) -> str:
    """Put a string on one line, and replace any NUL or lone surrogate that an escape sequence produced."""
    return one_line(value.replace("\0", " ")).encode(errors="replace").decode()


def _find_leaves(node: _Node, keys: tuple[str, ...]) -> Iterator[_Leaf]:
    if isinstance(node.value, dict):
        for key, value in node.value.items():
            yield from _find_leaves(value, (*keys, key))
    elif isinstance(node.value, list):
        for item in node.value:
            yield _Leaf(item, _format_node(item), keys)
    elif node.value and keys:
        yield _Leaf(node, f"{keys[-1]}: {node.value}", keys[:-1])
    else:
        yield _Leaf(node, node.value, ())


def _format_node(node: _Node) -> str:
    """Return a node as plain text, such as "name: Dana; roles: owner, editor"."""
    if isinstance(node.value, str):
        return node.value
    if isinstance(node.value, list):
        return ", ".join(_format_node(item) for item in node.value)
    return "; ".join(f"{key}: {_format_node(value)}" for key, value in node.value.items())
