"""The thorough scan for secrets, which stands before all that is published. quick.py has the quick one."""

from __future__ import annotations

import codecs
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmemory.text.secrets.credential_files import credential_kind, has_credential_name
from gitmemory.text.secrets.escapes import Span, found_behind_escapes
from gitmemory.text.secrets.labelled import labelled_in_code, labelled_in_prose
from gitmemory.text.secrets.quick import distinct, masked
from gitmemory.text.secrets.rule_set import known_secrets_in, members_of
from gitmemory.text.secrets.tokens import tokens_in
from gitmemory.text.secrets.variables import values_in

# In these a value needs no quotes. In any other file, what follows "password =" without them is an expression.
_PROSE = frozenset(
    """.md .markdown .mdx .txt .text .rst .adoc .org .log .out .eml .csv .tsv .http .env .ini .cfg .cnf .conf .config
    .properties .yaml .yml .toml .sh .bash .zsh .bat .service .bak""".split()
)


class Leak(NamedTuple):
    line: int
    column: int
    kind: str
    value: str


@dataclass(frozen=True)
class Scan:
    values: Mapping[str, str] = field(default_factory=dict)  # of secret-named variables, each with its name
    is_thorough: bool = True  # else it finds only sure tokens, and labelled values in a file that is said to be prose

    def mask(self, text: str, known: str = "") -> str:
        """Prose with its secrets replaced, but for those that `known` holds too."""
        found = self._secrets_in(text, is_prose=True, is_filtered=False) if text else []
        return masked(text, [span for span in found if text[span.start : span.end] not in known])

    def leaks_in(self, path: str, data: bytes, is_prose: bool = False, is_filtered: bool = False) -> list[Leak]:
        """The secrets in a file of any kind. `is_filtered` says that the repository has encoded it on purpose."""
        text, leaks, line, counted_to = text_of(data), [], 1, 0
        is_binary = "\0" in text
        is_prose = is_prose or (self.is_thorough and _is_prose(path) and not is_binary)
        for span in self._secrets_in(text, is_prose, is_filtered):
            line, counted_to = line + text.count("\n", counted_to, span.start), span.start
            column = span.start - text.rfind("\n", 0, span.start)
            leaks.append(Leak(line, column, span.kind, text[span.start : span.end]))
        if is_binary and self.is_thorough:
            leaks += self._leaks_in_archive(path, data)
        return leaks

    def _leaks_in_archive(self, path: str, data: bytes) -> Iterator[Leak]:
        for name, content in members_of(path, data):
            if kind := credential_kind(name, content):
                yield Leak(1, 1, f"{kind}, packed as {name}", f"{path}!{name}")
            for span in self._secrets_in(text := text_of(content), _is_prose(name) and "\0" not in text, False):
                yield Leak(1, 1, f"{span.kind}, packed in {name}", text[span.start : span.end])

    def _secrets_in(self, text: str, is_prose: bool, is_filtered: bool) -> list[Span]:
        def find(view: str) -> Iterator[Span]:
            yield from tokens_in(view)
            yield from values_in(view, self.values)
            if is_prose:
                yield from labelled_in_prose(view)
            elif self.is_thorough:
                yield from labelled_in_code(view)
            if self.is_thorough:
                yield from known_secrets_in(view, decodes=not is_filtered)

        return distinct(found_behind_escapes(find, text))


def text_of(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _is_prose(path: str) -> bool:
    suffix = posixpath.splitext(path)[1].lower()
    return not suffix or suffix in _PROSE or has_credential_name(path) or ".env." in path
