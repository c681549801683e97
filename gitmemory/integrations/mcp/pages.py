"""Split a tool's long result into pages, so that a client shows all of each page to its model.

Each page has the same shape as the whole result: a string is split into strings, a list into lists, and a JSON object
into objects. Nothing is lost between the pages.
"""

from __future__ import annotations

import json
from bisect import bisect_right
from typing import Any

from gitmemory.api.results import as_json
from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.prompts import utf16_length
from gitmemory.core.text.secrets.masking import redact

# Lengths are in UTF-16 code units, as JavaScript clients count them. So an emoji has a length of two.
_MAX_REPLY_LENGTH = 50_000  # Claude Code saves a longer result to a file, and gives its model only the path
_MAX_CONTENT_LENGTH = _MAX_REPLY_LENGTH - 1_000  # this leaves room for a note about the other pages
_MAX_RECORD_FIELDS = 30  # an object with more keys is treated as a table, such as the ledger's totals by month

_CONTINUATION_MARK = " [continues on the next page]"
_NOTE_AFTER_WRITE = (
    "The write was made, so do not repeat it. The rest of this answer is left out: `git diff` shows all that changed, "
    "memory_check lists the findings, and memory_search finds removed or related entries."
)


def format_page(result: object, page: int) -> str:
    """Return one page of the result of a tool that only reads. Pages are numbered from 1."""
    pages = _split_into_pages(result)
    if not 1 <= page <= len(pages):
        raise UsageError(f"there is no page {page}; the first is 1, and the last is {len(pages)}")

    if page == len(pages):
        return _render_page(pages, page, "This is the last page.")
    return _render_page(pages, page, f"For the rest, call again with the same arguments and page={page + 1}.")


def format_write_result(result: object) -> str:
    """Return only the first page of the result of a write, since asking for another page would repeat the write."""
    return _render_page(_split_into_pages(result), page=1, note=_NOTE_AFTER_WRITE)


def truncate_error(text: str) -> str:
    """Cut the middle out of an error that is too long. Its cause and its fix are at the two ends."""
    if utf16_length(text) <= _MAX_REPLY_LENGTH:
        return text

    chars_per_end = _MAX_CONTENT_LENGTH // 4  # there are two ends, and any character may have a length of two
    omitted_count = len(text) - 2 * chars_per_end
    note = f"[{omitted_count} characters are left out here. Fix what is shown, and call again to see the rest.]"
    return f"{text[:chars_per_end]}\n{note}\n{text[-chars_per_end:]}"


def _split_into_pages(result: object) -> list[Any]:
    value = redact(result) if isinstance(result, str) else as_json(result)
    if utf16_length(_to_text(value)) <= _MAX_REPLY_LENGTH:
        return [value]
    return _split(value, _MAX_CONTENT_LENGTH)


def _render_page(pages: list[Any], page: int, note: str) -> str:
    content = pages[page - 1]
    if len(pages) == 1:
        return _to_text(content)
    if isinstance(content, str):
        return f"{content}\n\n[Page {page} of {len(pages)}. {note}]"
    return _to_text({"page": page, "pages": len(pages), "more": note} | content)


def _split(value: Any, max_length: int) -> list[Any]:
    """Split a JSON value into parts of the same type, each of which is at most `max_length` long as JSON."""
    if _json_length(value) <= max_length:
        return [value]
    if isinstance(value, str):
        return _split_string(value, max_length)
    if isinstance(value, list):
        return _split_list(value, max_length)
    if len(value) > _MAX_RECORD_FIELDS:
        return _split_table(value, max_length)
    return _split_record(value, max_length)


def _split_string(text: str, max_length: int) -> list[str]:
    parts = []
    start = 0
    while True:
        candidate = text[start : start + max_length]
        if _json_length(candidate) <= max_length:
            parts.append(candidate)
            return parts

        cut = _find_cut_position(candidate, max_length)
        parts.append(candidate[:cut] + _CONTINUATION_MARK)
        start += cut


def _find_cut_position(text: str, max_length: int) -> int:
    """Return how many characters to put on this page. Prefer to end after a line, or else after a word."""
    # Escapes make a string longer as JSON, so search for the longest prefix that fits.
    longest_prefix = bisect_right(
        range(1, len(text)), max_length, key=lambda length: _json_length(text[:length] + _CONTINUATION_MARK)
    )
    for separator in ("\n", " "):
        position = text.rfind(separator, longest_prefix // 2, longest_prefix)  # keep the page at least half full
        if position != -1:
            return position + 1
    return max(longest_prefix, 1)


def _split_list(items: list[Any], max_length: int) -> list[list[Any]]:
    """Split a list between its items. An item is itself split only if it is too long for a page of its own."""
    parts = []
    current_part: list[Any] = []
    current_length = 0
    for item in items:
        for piece_index, piece in enumerate(_split(item, max_length - len("[]"))):
            piece_length = _json_length(piece) + len(", ")
            is_continuation = piece_index > 0
            if current_part and (is_continuation or current_length + piece_length > max_length):
                parts.append(current_part)
                current_part = []
                current_length = 0
            current_part.append(piece)
            current_length += piece_length
    parts.append(current_part)
    return parts


def _split_table(table: dict[str, Any], max_length: int) -> list[dict[str, Any]]:
    """Split an object with many keys between its keys."""
    rows = [{key: value} for key, value in table.items()]
    parts = []
    for rows_of_part in _split_list(rows, max_length):
        part: dict[str, Any] = {}
        for row in rows_of_part:
            part.update(row)
        parts.append(part)
    return parts


def _split_record(record: dict[str, Any], max_length: int) -> list[dict[str, Any]]:
    """Split an object so that every part has all its keys.

    Short values are repeated in every part. Long values are split, and the extra key "partial" lists their names.
    """
    skeleton = dict.fromkeys(record) | {"partial": list(record)}
    available = max_length - _json_length(skeleton)

    # Go from the shortest value to the longest, so that the long values share what the short ones do not need.
    pieces_by_name = {}
    shortest_first = sorted(record, key=lambda name: _json_length(record[name]))
    for index, name in enumerate(shortest_first):
        fair_share = available // (len(record) - index)
        pieces_by_name[name] = _split(record[name], fair_share)
        available -= min(fair_share, _json_length(record[name]))

    split_names = [name for name in record if len(pieces_by_name[name]) > 1]
    part_count = max(len(pieces) for pieces in pieces_by_name.values())
    parts = []
    for index in range(part_count):
        part = {"partial": split_names} | record
        for name in split_names:
            pieces = pieces_by_name[name]
            empty_value = type(record[name])()
            part[name] = pieces[index] if index < len(pieces) else empty_value
        parts.append(part)
    return parts


def _to_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _json_length(value: object) -> int:
    return utf16_length(json.dumps(value, ensure_ascii=False))
