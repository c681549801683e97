"""Parse the JSON and YAML files in which other tools keep an agent's memory.

Three formats are known, and all are read leniently:

    a "brain":         {"goals": [...], "recentDecisions": [{"d": "Drop the ads", "time": 1767225600}], ...}
    a "notebook":      {"current_state": {"Sales": 6}, "open_items": [...], "graveyard": [...], ...}
    a store of facts:  any YAML list or mapping
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.front_matter import read_yaml
from gitmemory.core.markdown.splice import escape_entry_text
from gitmemory.core.markdown.tasks import format_block_note
from gitmemory.core.text import dates
from gitmemory.core.text.patterns import regex

# The top-level keys that are imported, and the kind of item that each contains. "" is a plain log entry.
_KIND_BY_SECTION = {
    "goals": "goal",
    "recentDecisions": "decision",
    "lessonsLearned": "lesson",
    "workingStrategies": "works",
    "failedStrategies": "killed",
    "dailySummaries": "",
    "current_state": "state",
    "next_action": "next",
    "open_items": "todo",
    "graveyard": "killed",
    "notes": "",
    "facts": "fact",
}

# The keys that an item may have. Within each group, the first one that is present wins.
_TEXT_KEYS = (
    "d",  # decision
    "l",  # lesson
    "s",  # strategy or summary
    "text",
    "summary",
    "item",
    "attempt",
    "strategy",
    "goal",
    "note",
    "fact",
    "value",
    "content",
)
_DATE_KEYS = ("time", "date", "updated", "updated_at", "timestamp", "day", "as_of", "created", "created_at")
_REASON_KEYS = ("result", "reason", "why")
_OTHER_KEYS = ("source", "status", "blocked_by", "unblocks", "key", "name")

_DONE_STATUSES = ("done", "complete", "completed", "closed")
_MAX_UNPARSED_DATE_CHARS = 40

# Seconds or milliseconds since 1970: "1767225600", "1767225600.5" or "1767225600500"
_UNIX_TIME = regex(r"(?P<seconds>[12][0-9]{9})(?:[0-9]{3}|\.[0-9]+)?")


class ForeignItem(NamedTuple):
    """One thing to import, as a memory entry or a task."""

    kind: str  # the kind of memory entry ("" for the log), or "todo" or "next" for a task
    text: str
    day: date | None
    source: str = ""
    is_done: bool = False
    unparsed_date: str = ""  # the date as it was written, which is used if `day` could not be worked out from it

    def with_default_date(self, fields: Mapping[str, Any]) -> ForeignItem:
        """Return the item with the date that is among these fields, unless it already has a date."""
        if self.day or self.unparsed_date:
            return self
        written_date = _first_text(fields, _DATE_KEYS)
        written_date = escape_entry_text(
            re.sub(r"[()\[\]\"]", "", written_date)
        )  # it will be quoted inside parentheses
        return self._replace(day=_find_day(fields), unparsed_date=written_date[:_MAX_UNPARSED_DATE_CHARS])


def parse_foreign_file(text: str, file_name: str) -> tuple[list[ForeignItem], list[str]]:
    """Return the items in the file, and the keys in it that were not understood."""
    is_json = file_name.lower().endswith(".json")
    try:
        data = json.loads(text, parse_float=str) if is_json else _load_yaml_facts(text, file_name)
        if not _is_known_format(data):
            raise FileError(
                f'cannot import {file_name}: it is not a JSON brain (with keys such as "goals"), '
                'a JSON notebook (with keys such as "current_state") or a YAML store of facts'
            )
        return _parse_sections(data)
    except (ValueError, RecursionError) as error:
        format_name = "JSON" if is_json else "YAML"
        raise FileError(f"{file_name} is not valid {format_name}: {error}") from None


def _load_yaml_facts(text: str, file_name: str) -> Any:
    """Load a YAML file. If it has no top-level "facts" key, all of it is taken as facts."""
    data = read_yaml(text, file_name)
    if isinstance(data, dict) and "facts" in data:
        return data
    return {"facts": data}


def _is_known_format(data: Any) -> bool:
    if not isinstance(data, dict):
        return False
    has_known_section = any(section in data for section in _KIND_BY_SECTION)
    return has_known_section and not isinstance(data.get("facts"), str)


def _parse_sections(data: dict[str, Any]) -> tuple[list[ForeignItem], list[str]]:
    unknown_keys = [key for key in data if key not in _KIND_BY_SECTION and key not in _DATE_KEYS]
    items = []
    for section, kind in _KIND_BY_SECTION.items():
        parser = _SectionParser(section, kind)
        for item in parser.parse(data.get(section)):
            if kind in ("state", "fact"):  # these were true as of the file's own date
                item = item.with_default_date(data)
            items.append(item)
        unknown_keys += parser.unknown_keys
    return items, list(dict.fromkeys(unknown_keys))


class _SectionParser:
    """Finds the items under one top-level key, however deeply they are nested."""

    def __init__(self, section: str, kind: str) -> None:
        self._section = section
        self._kind = kind
        self.unknown_keys: list[str] = []

    def parse(self, value: Any, label: str = "") -> Iterator[ForeignItem]:
        """Yield the items in a value. `label` is made of the keys that led to it, and prefixes each item's text."""
        if isinstance(value, list):
            for element in value:
                yield from self.parse(element, label)
        elif not isinstance(value, dict):
            text = _to_text(value)
            if text:
                yield self._make_item(label, text, day=None)
        elif any(key in value for key in _TEXT_KEYS):
            yield from self._parse_item(value, label)
        else:
            yield from self._parse_group(value, label)

    def _parse_group(self, group: dict[str, Any], label: str) -> Iterator[ForeignItem]:
        """Parse a mapping whose keys are labels or dates, such as {"Sales": 6} or {"2026-03-02": [...]}."""
        has_own_date = any(_looks_like_date(group.get(key)) for key in _DATE_KEYS)
        for key, value in group.items():
            if has_own_date and key in _DATE_KEYS:
                continue

            day_in_key = _parse_day(key)
            nested_label = label if day_in_key else f"{label} {key}".strip()
            for item in self.parse(value, nested_label):
                item = item._replace(day=item.day or day_in_key)
                yield item.with_default_date(group) if has_own_date else item

    def _parse_item(self, fields: dict[str, Any], label: str) -> Iterator[ForeignItem]:
        """Parse a mapping that describes one item, such as {"text": "Ink is dear", "date": "2026-03-02"}."""
        text_key = next(key for key in _TEXT_KEYS if key in fields)
        known_keys = (text_key, *_DATE_KEYS, *_REASON_KEYS, *_OTHER_KEYS)
        self.unknown_keys += [f"{self._section}.{key}" for key in fields if key not in known_keys]

        text = self._append_blocker_or_reason(_to_text(fields[text_key]), fields)
        if not text:
            return

        label = label or _to_text(fields.get("key") or fields.get("name"))
        item = self._make_item(label, text, _find_day(fields)).with_default_date(fields)
        is_done = _to_text(fields.get("status")).lower() in _DONE_STATUSES
        yield item._replace(source=_to_text(fields.get("source")), is_done=is_done)

    def _append_blocker_or_reason(self, text: str, fields: Mapping[str, Any]) -> str:
        blocker = re.sub(r"[;()]", " ", _to_text(fields.get("blocked_by")))  # these characters would break the note
        if blocker or _to_text(fields.get("status")).lower() == "blocked":
            unblocks = _to_text(fields.get("unblocks"))
            return f"{text} {format_block_note(blocker or 'not recorded', unblocks or 'not recorded')}"

        reason = _first_text(fields, _REASON_KEYS)
        if not reason:
            return text
        if self._kind == "killed":
            return f"{text}, because {reason}"
        return f"{text}: {reason}"

    def _make_item(self, label: str, text: str, day: date | None) -> ForeignItem:
        if not day:
            leading_date = dates.find_leading_date(text)
            if leading_date and leading_date.value:
                day = leading_date.value
                text = dates.strip_leading_date(text)
        if label:
            text = f"{label}: {text}"

        if self._kind == "goal":  # we have no such kind
            return ForeignItem("fact", f"Goal: {text}", day)
        return ForeignItem(self._kind, text, day)


def _to_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value.strip()
    return json.dumps(value, ensure_ascii=False)


def _first_text(fields: Mapping[str, Any], keys: Iterable[str]) -> str:
    """Return the first non-empty value of these keys, or ""."""
    for key in keys:
        text = _to_text(fields.get(key))
        if text:
            return text
    return ""


def _looks_like_date(value: Any) -> bool:
    return isinstance(value, str | int) and bool(re.search(r"\d", _to_text(value)))


def _find_day(fields: Mapping[str, Any]) -> date | None:
    for key in _DATE_KEYS:
        day = _parse_day(fields.get(key))
        if day:
            return day
    return None


def _parse_day(value: Any) -> date | None:
    """Parse a date in any common spelling, or a Unix time."""
    text = _to_text(value)
    unix_time = _UNIX_TIME.fullmatch(text)
    if unix_time:
        return datetime.fromtimestamp(int(unix_time["seconds"]), UTC).date()
    leading_date = dates.find_leading_date(text)
    return leading_date.value if leading_date else None
