"""Edit a JSON or TOML settings file, and keep the rest of it as its owner wrote it."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from gitmemory.core.base.errors import FileError
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.markdown.limits import decode
from gitmemory.core.text.patterns import regex

Settings = dict[str, Any]
SettingsEdit = Callable[[Settings], None]  # a function that changes the parsed settings in place

# A line that starts with "//" or "/*". Some clients allow such comments in JSON.
_COMMENT_LINE = regex(r"(?m)^\s*/[/*]")
# The whitespace before an indented JSON key, such as the two spaces in '\n  "hooks"'.
_JSON_INDENT = regex(r'\n([ \t]+)"')
_DEFAULT_JSON_INDENT = 2


def plan_edits(root: Path, edits: Iterable[tuple[str, SettingsEdit]]) -> dict[str, str]:
    """Apply each edit to the text of the named file, and return the new text of each file that changed.

    Nothing is written, so if one file is invalid, none of them is changed.
    """
    old_texts: dict[str, str] = {}
    new_texts: dict[str, str] = {}
    for name, edit in edits:
        if name not in old_texts:
            old_texts[name] = _read_text(root, name)
            new_texts[name] = old_texts[name]
        new_texts[name] = apply_edit(new_texts[name], name, edit)
    return {name: text for name, text in new_texts.items() if text != old_texts[name]}


def write_files(root: Path, texts: Mapping[str, str]) -> list[str]:
    """Write each text to the named file, and return the names. If a text is blank, delete the file instead."""
    for name, text in texts.items():
        file = root / name
        if text.strip():
            write_atomically(file.resolve(), text.encode())
        else:
            file.unlink()
    return list(texts)


def apply_edit(text: str, file_name: str, edit: SettingsEdit) -> str:
    """Return the text of a settings file with the edit applied. Raise FileError if the file cannot be edited."""
    is_toml = file_name.endswith(".toml")
    old_text = text.replace("\r\n", "\n")
    try:
        new_text = _edit_toml(old_text, edit) if is_toml else _edit_json(old_text, edit)
    except (ValueError, RecursionError) as error:
        message = f"{file_name} is not valid {'TOML' if is_toml else 'JSON'}: {error}"
        if _COMMENT_LINE.search(text):
            message += ". Editing the file would lose its comments, so take them out and try again"
        raise FileError(message) from None
    except (AttributeError, TypeError):  # for example, a list where the edit expects a table
        raise FileError(f"{file_name} does not have the expected structure for these settings") from None

    if new_text == old_text:
        return text
    if "\r\n" in text:
        return new_text.replace("\n", "\r\n")
    return new_text


def _read_text(root: Path, name: str) -> str:
    file = root / name
    if not file.exists():
        return ""
    return decode(file.read_bytes(), name, check_lines=False)


def _edit_json(text: str, edit: SettingsEdit) -> str:
    old_settings = json.loads(text.strip() or "{}")
    new_settings = copy.deepcopy(old_settings)
    edit(new_settings)
    if new_settings == old_settings:
        return text
    if not new_settings:
        return ""

    indent_match = _JSON_INDENT.search(text)
    indent = indent_match[1] if indent_match else _DEFAULT_JSON_INDENT
    return json.dumps(new_settings, indent=indent, ensure_ascii=False) + "\n"


def _edit_toml(text: str, edit: SettingsEdit) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    old_settings = document.unwrap()
    edit(document)
    if document.unwrap() == old_settings:
        return text
    return tomlkit.dumps(document).rstrip("\n") + "\n"
