"""Markdown with front matter: skills, schedules and run records. Every value is read as text."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitmemory.core.base.errors import FileError
from gitmemory.core.markdown.hidden import front_matter_span
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

_BARE_CRON = regex(r"^([\w-]+:[ \t]+)([*@].*?)[ \t]*$", re.MULTILINE)


class Page(NamedTuple):
    fields: dict[str, Any]
    body: str

    def get(self, name: str) -> str:
        value = self.fields.get(name, "")
        return value.strip() if isinstance(value, str) else ""

    @property
    def version(self) -> str:
        """A skill's: where the Agent Skills specification has it, or at the top."""
        metadata = self.fields.get("metadata")
        return Page(metadata if isinstance(metadata, dict) else {}, "").get("version") or self.get("version")

    def part(self, title: str) -> str:
        """The quoted text under one heading of the body."""
        quotation = f"\n{self.body}".partition(f"\n## {title}\n")[2].partition("\n## ")[0]
        return re.sub(r"(?m)^> ?", "", quotation).strip()

    def listed(self, name: str) -> list[Any]:
        value = self.fields.get(name)
        return value if isinstance(value, list) else []


def read_page(text: str, path: str) -> Page:
    text = text.replace("\r\n", "\n").replace("\u00a0", " ").lstrip("\n")
    match = front_matter_span(text)
    if not match:
        return Page({}, text.strip())
    quoted = _BARE_CRON.sub(lambda found: found[1] + json.dumps(found[2]), match[1])  # YAML reserves * and @
    fields = read_yaml(quoted, f"the front matter of {path}")
    return Page(fields if isinstance(fields, dict) else {}, text[match.end() :].strip())


def read_yaml(text: str, name: str) -> Any:
    """YAML as text, lists and mappings: `0123` stays "0123". Aliases, which can multiply a file, are refused."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    text = text.replace("\u00a0", " ").expandtabs(2)  # YAML takes neither for a space
    try:
        if "*" in text and any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise FileError(f"{name} uses a YAML alias; write the value out")
        return YAMLHandler().load(text, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise FileError(f"{name} is not valid YAML: {yaml_problem(error)}") from None


def yaml_problem(error: Exception) -> str:
    """Return what is wrong and where. PyYAML's message quotes a cut line, in which a secret would not be masked."""
    import yaml

    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return shorten(f"{error.problem}, in line {error.problem_mark.line + 1} of the YAML", 200)
    return shorten(str(error), 200)


def write_page(fields: Mapping[str, object], body: str) -> str:
    """Each value is a bare word or JSON, which YAML reads, so that no text can start a field of its own."""
    rows = "".join(f"{name}: {_scalar(value)}\n" for name, value in fields.items())
    return f"---\n{rows}---\n{body.strip()}\n"


def _scalar(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9/_.+-]*", value):
        return value
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)


def read_damaged_page(data: bytes | None) -> Page:
    """For a page whose damage is no reason to stop: at worst it reads as one with no fields."""
    text = decode_old(data or b"")
    try:
        return read_page(text, "")
    except FileError:
        return Page({}, text)
