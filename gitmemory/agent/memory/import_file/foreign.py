"""Reading other tools' memory: a JSON brain, a JSON notebook, or a YAML store of facts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.front_matter import read_yaml
from gitmemory.core.markdown.splice import as_text
from gitmemory.core.markdown.tasks import block_note
from gitmemory.core.text import dates

_KINDS = {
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
_DATE_KEYS = ("time", "date", "updated", "updated_at", "timestamp", "day", "as_of", "created", "created_at")
_TEXT_KEYS = (
    "d",
    "l",
    "s",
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
_REASON_KEYS = ("result", "reason", "why")
_OTHER_KEYS = ("source", "status", "blocked_by", "unblocks", "key", "name")


class Note(NamedTuple):
    kind: str  # of memory entry, "" for the log, or "todo" or "next"
    text: str
    day: date | None
    source: str = ""
    is_done: bool = False
    unread_day: str = ""  # a date as it was written, if it names no single day

    def dated_by(self, fields: Mapping[str, Any]) -> Note:
        """With the date of what holds it, unless it has one."""
        if self.day or self.unread_day:
            return self
        written = next(filter(None, (_words(fields.get(key)) for key in _DATE_KEYS)), "")
        return self._replace(day=_day_in(fields), unread_day=as_text(re.sub(r"[()\[\]\"]", "", written))[:40])


class Foreign(NamedTuple):
    notes: list[Note]
    unknown_keys: list[str]


def read_foreign(text: str, name: str) -> Foreign:
    is_json = name.lower().endswith(".json")
    try:
        data = json.loads(text, parse_float=str) if is_json else read_yaml(text, name)
        data = {"facts": data} if not is_json and not (isinstance(data, dict) and "facts" in data) else data
        if not isinstance(data, dict) or not (data.keys() & _KINDS.keys()) or isinstance(data.get("facts"), str):
            raise FileError(f"{name} is not a JSON brain, a JSON notebook or a YAML store of facts")
        unknown = [key for key in data if key not in _KINDS and key not in _DATE_KEYS]
        notes = [
            note.dated_by(data) if kind in ("state", "fact") else note
            for key, kind in _KINDS.items()
            for note in _notes(kind, data.get(key), "", key, unknown)
        ]
    except (ValueError, RecursionError) as error:
        raise FileError(f"{name} is not valid {'JSON' if is_json else 'YAML'}: {error}") from None
    return Foreign(notes, list(dict.fromkeys(unknown)))


def _notes(kind: str, value: Any, label: str, where: str, unknown: list[str]) -> Iterator[Note]:
    if isinstance(value, list):
        for each in value:
            yield from _notes(kind, each, label, where, unknown)
    elif isinstance(value, dict) and not any(key in value for key in _TEXT_KEYS):
        has_date = any(
            re.search(r"\d", _words(value.get(key))) and isinstance(value[key], str | int) for key in _DATE_KEYS
        )
        for key, each in value.items():
            own_day = _day(key)
            inner = label if own_day else f"{label} {key}".strip()
            for note in _notes(kind, each, inner, where, unknown) if not (has_date and key in _DATE_KEYS) else ():
                yield note._replace(day=note.day or own_day).dated_by(value if has_date else {})
    elif isinstance(value, dict):
        text_key = next(key for key in _TEXT_KEYS if key in value)
        unknown += [
            f"{where}.{key}" for key in value if key not in (text_key, *_DATE_KEYS, *_REASON_KEYS, *_OTHER_KEYS)
        ]
        label = label or _words(value.get("key") or value.get("name"))
        if text := _described(kind, _words(value[text_key]), value):
            is_done = _words(value.get("status")).lower() in ("done", "complete", "completed", "closed")
            yield (
                _note(kind, label, text, _day_in(value))
                .dated_by(value)
                ._replace(source=_words(value.get("source")), is_done=is_done)
            )
    elif text := _words(value):
        yield _note(kind, label, text, None)


def _note(kind: str, label: str, text: str, day: date | None) -> Note:
    if not day and (own := dates.leading(text)) and own.value:
        day, text = own.value, dates.without_leading(text)
    text = f"{label}: {text}" if label else text
    if kind == "goal":
        return Note("fact", f"Goal: {text}", day)
    return Note(kind, text, day)


def _described(kind: str, text: str, fields: Mapping[str, Any]) -> str:
    reason = next(filter(None, (_words(fields.get(key)) for key in _REASON_KEYS)), "")
    blocker = re.sub(r"[;()]", " ", _words(fields.get("blocked_by")))
    if blocker or _words(fields.get("status")).lower() == "blocked":
        who = _words(fields.get("unblocks")) or "not recorded"
        return f"{text} {block_note(blocker or 'not recorded', who)}"
    if not reason:
        return text
    return f"{text}{', because' if kind == 'killed' else ':'} {reason}"


def _words(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value.strip()
    return json.dumps(value, ensure_ascii=False)


def _day_in(fields: Mapping[str, Any]) -> date | None:
    return next(filter(None, (_day(fields.get(key)) for key in _DATE_KEYS)), None)


def _day(value: Any) -> date | None:
    """A date as people spell it, or as seconds or milliseconds since 1970."""
    text = _words(value)
    if re.fullmatch(r"[12][0-9]{9}(?:[0-9]{3}|\.[0-9]+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC).date()
    found = dates.leading(text)
    return found.value if found else None
