"""Answers that a client shows whole. One that is too long comes in pages, which between them hold all of it."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from gitmemory.api.results import as_json
from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.secrets.masking import redact

LIMIT = 50_000  # past this, Claude Code gives its model a file's path instead
_ROOM = LIMIT - 1_000  # the rest is for saying what was left out
_CONTINUES = " [continues on the next page]"
_MOST_FIELDS = 30  # a mapping with more is a table, such as the ledger's months, and not a record
_AFTER_A_WRITE = (
    "The write was made, so do not repeat it. The rest of this answer is left out: `git diff` shows all that changed, "
    "memory_check lists the findings, and memory_search finds entries that left or are related."
)


def paged(result: object, page: int) -> str:
    """One page of what a tool read."""
    pages = _pages(result)
    if not 1 <= page <= len(pages):
        raise UsageError(f"there is no page {page}; the first is 1, and the last is {len(pages)}")
    more = f"For the rest, call again with the same arguments and page={page + 1}."
    return _shown(pages, page, more if page < len(pages) else "This is the last page.")


def after_writing(result: object) -> str:
    """Only the first page, since asking for another would write again."""
    return _shown(_pages(result), 1, _AFTER_A_WRITE)


def as_error(text: str) -> str:
    """An error has its cause at one end and its mend at the other, so it is the middle that goes."""
    if _units(text) <= LIMIT:
        return text
    kept = _ROOM // 4  # at each end, and a character may count twice
    gap = f"[{len(text) - 2 * kept} characters are left out here. Mend what is shown, and call again to see the rest.]"
    return f"{text[:kept]}\n{gap}\n{text[-kept:]}"


def _pages(result: object) -> list[Any]:
    value = redact(result) if isinstance(result, str) else as_json(result)
    return [value] if _units(_as_text(value)) <= LIMIT else _divided(value, _ROOM)


def _shown(pages: list[Any], page: int, more: str) -> str:
    value = pages[page - 1]
    if len(pages) == 1:
        return _as_text(value)
    if isinstance(value, str):
        return f"{value}\n\n[Page {page} of {len(pages)}. {more}]"
    return _as_text({"page": page, "pages": len(pages), "more": more} | value)


def _divided(value: Any, room: int) -> list[Any]:
    """Parts of the value's own shape, each of which fits the room as JSON."""
    if _size(value) <= room:
        return [value]
    if isinstance(value, str):
        return [*_text_parts(value, room)]
    if isinstance(value, list):
        return [*_list_parts(value, room)]
    if len(value) > _MOST_FIELDS:
        rows = [{name: each} for name, each in value.items()]
        return [{name: each for row in part for name, each in row.items()} for part in _list_parts(rows, room)]
    return _record_parts(value, room)


def _text_parts(text: str, room: int) -> Iterator[str]:
    """Each ends with a line or a word, if one ends in its second half."""
    start = 0
    while _size(part := text[start : start + room]) > room:
        most = bisect_right(range(1, len(part)), room, key=lambda length: _size(part[:length] + _CONTINUES))
        length = part.rfind("\n", most // 2, most) + 1 or part.rfind(" ", most // 2, most) + 1 or max(most, 1)
        yield part[:length] + _CONTINUES
        start += length
    yield part


def _list_parts(items: list[Any], room: int) -> Iterator[list[Any]]:
    """Only an item that is too long for a page of its own is divided."""
    part, used = list[Any](), 0
    for item in items:
        for at, piece in enumerate(_divided(item, room - len("[]"))):
            size = _size(piece) + len(", ")
            if part and (at or used + size > room):
                yield part
                part, used = [], 0
            part.append(piece)
            used += size
    yield part


def _record_parts(record: dict[str, Any], room: int) -> list[dict[str, Any]]:
    """Short fields are in every part. The long ones share what is left, and `partial` names them."""
    room -= _size(dict.fromkeys(record) | {"partial": list(record)})
    parts = {}
    for at, name in enumerate(sorted(record, key=lambda name: _size(record[name]))):
        share = room // (len(record) - at)
        parts[name] = _divided(record[name], share)
        room -= min(share, _size(record[name]))
    long = [name for name in record if len(parts[name]) > 1]
    return [
        {"partial": long}
        | record
        | {name: parts[name][at] if at < len(parts[name]) else type(record[name])() for name in long}
        for at in range(max(map(len, parts.values())))
    ]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _size(value: object) -> int:
    return _units(json.dumps(value, ensure_ascii=False))


def _units(text: str) -> int:
    """Its length as JavaScript counts it, where an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2
