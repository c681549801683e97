"""Read and write Markdown files with YAML front matter: skills, schedules and run records.

Every scalar in the YAML is read as a string, so `0123` stays "0123".

We find the front matter, and python-frontmatter only loads it. Its own search drops Markdown that lies between two
horizontal rules.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.hidden import match_front_matter
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

MAX_ERROR_CHARS = 200

# "cron: */5 * * * *" or "cron: @daily". YAML reserves * and @ at the start of a value.
_UNQUOTED_CRON = regex(r"^(?P<key>[\w-]+:[ \t]+)(?P<value>[*@].*?)[ \t]*$", re.MULTILINE)
_QUOTE_MARKER = regex(r"(?m)^> ?")
_NEEDS_NO_QUOTES = regex(r"[A-Za-z0-9][A-Za-z0-9/_.+-]*")  # "done", "2026-03-02", "runs/a.md"


class Page(NamedTuple):
    """A Markdown file, split into the fields of its front matter and the text below."""

    fields: dict[str, Any]
    body: str

    def get(self, name: str) -> str:
        """Return a field's value, or "" if the field is missing or is not a string."""
        value = self.fields.get(name, "")
        return value.strip() if isinstance(value, str) else ""

    @property
    def version(self) -> str:
        """A skill's version: `metadata.version`, as the Agent Skills specification has it, or else `version`."""
        metadata = self.fields.get("metadata")
        if isinstance(metadata, dict) and (version := Page(metadata, "").get("version")):
            return version
        return self.get("version")

    def quoted_section(self, title: str) -> str:
        """Return the text under the heading "## title" in the body, without its `>` quote markers."""
        below_heading = f"\n{self.body}".partition(f"\n## {title}\n")[2]
        section_text = below_heading.partition("\n## ")[0]
        return _QUOTE_MARKER.sub("", section_text).strip()

    def get_list(self, name: str) -> list[Any]:
        """Return a field's items, or [] if the field is missing or is not a list."""
        value = self.fields.get(name)
        return value if isinstance(value, list) else []


def read_page(text: str, path: str) -> Page:
    """Parse a file's text. Raise a FileError that names `path` if its front matter is not valid YAML."""
    text = text.replace("\r\n", "\n").replace("\u00a0", " ").lstrip("\n")
    front_matter = match_front_matter(text)
    if not front_matter:
        return Page({}, text.strip())

    yaml_text = _UNQUOTED_CRON.sub(_quote_value, front_matter[1])
    fields = read_yaml(yaml_text, f"the front matter of {path}")
    if not isinstance(fields, dict):
        fields = {}
    body = text[front_matter.end() :].strip()
    return Page(fields, body)


def _quote_value(field: re.Match[str]) -> str:
    return field["key"] + json.dumps(field["value"])


def read_page_leniently(data: bytes | None) -> Page:
    """Parse a file's content without ever raising. A file with invalid front matter gives a page with no fields."""
    text = decode_leniently(data or b"")
    try:
        return read_page(text, "")
    except FileError:
        return Page({}, text)


def read_yaml(text: str, name: str) -> Any:
    """Parse YAML into strings, lists and dicts. `name` says in an error message where the YAML came from.

    Aliases are refused, because expanding them could make a small file huge.
    """
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    text = text.replace("\u00a0", " ").expandtabs(2)  # YAML accepts neither a no-break space nor a tab as a space
    try:
        if "*" in text and any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise FileError(f"{name} uses a YAML alias (*name), which gitmemory does not read; write the value out")
        return YAMLHandler().load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise FileError(f"{name} is not valid YAML: {describe_yaml_error(error)}") from None


def describe_yaml_error(error: Exception) -> str:
    """Say what is wrong and on which line.

    PyYAML's own message quotes part of the line, and part of a secret would not be recognised and masked.
    """
    import yaml

    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        message = f"{error.problem}, in line {error.problem_mark.line + 1} of the YAML"
    else:
        message = str(error)
    return shorten(message, MAX_ERROR_CHARS)


def format_page(fields: Mapping[str, object], body: str) -> str:
    """Return the text of a file with these fields as its front matter."""
    front_matter = "".join(f"{name}: {_format_value(value)}\n" for name, value in fields.items())
    return f"---\n{front_matter}---\n{body.strip()}\n"


def _format_value(value: object) -> str:
    """Return a plain word as it is, and anything else as one line of JSON, so that no value can inject a field."""
    if isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    json_text = json.dumps(value, ensure_ascii=False)  # JSON is valid YAML
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in json_text)
