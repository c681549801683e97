"""Editing a file of settings, in JSON or TOML, so that all else in it stays as its owner wrote it."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from gitmemory.core.base.errors import FileError
from gitmemory.core.git.disk import write_whole
from gitmemory.core.markdown.limits import decode

Settings = dict[str, Any]
SettingsEdit = Callable[[Settings], None]


def drafted(root: Path, edits: Iterable[tuple[str, SettingsEdit]]) -> dict[str, str]:
    """The new text of each file that its edits change. Nothing is written, so one bad file stops them all."""
    olds, news = {}, dict[str, str]()
    for name, edit in edits:
        if name not in olds:
            olds[name] = decode((root / name).read_bytes(), name, by_lines=False) if (root / name).exists() else ""
        news[name] = edited(news.get(name, olds[name]), name, edit)
    return {name: text for name, text in news.items() if text != olds[name]}


def write_all(root: Path, texts: Mapping[str, str]) -> list[str]:
    """A file with nothing left in it goes."""
    for name, text in texts.items():
        if text.strip():
            write_whole((root / name).resolve(), text.encode())
        else:
            (root / name).unlink()
    return list(texts)


def edited(text: str, name: str, edit: SettingsEdit) -> str:
    kind, change = ("TOML", _as_toml) if name.endswith(".toml") else ("JSON", _as_json)
    plain = text.replace("\r\n", "\n")
    try:
        new = change(plain, edit)
    except (ValueError, RecursionError) as error:
        hint = ". Its comments would be lost, so take them out for now" if re.search(r"(?m)^\s*/[/*]", text) else ""
        raise FileError(f"{name} is not valid {kind}: {error}{hint}") from None
    except (AttributeError, TypeError):
        raise FileError(f"{name} is not laid out as such settings are") from None
    if new == plain:
        return text
    return new.replace("\n", "\r\n") if "\r\n" in text else new


def _as_json(text: str, edit: SettingsEdit) -> str:
    old = json.loads(text.strip() or "{}")
    edit(new := copy.deepcopy(old))
    if new == old:
        return text
    indent = re.search(r'\n([ \t]+)"', text)
    if not new:
        return ""
    return json.dumps(new, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _as_toml(text: str, edit: SettingsEdit) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    old = document.unwrap()
    edit(document)
    if document.unwrap() == old:
        return text
    return tomlkit.dumps(document).rstrip("\n") + "\n"
