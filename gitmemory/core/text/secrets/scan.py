"""The one scan for secrets. `audit`, the hooks, the gate and all masking ask it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.text.decoding import text_of
from gitmemory.core.text.secrets.credential_files import credential_kind, has_credential_name
from gitmemory.core.text.secrets.escapes import Span, found_behind_escapes
from gitmemory.core.text.secrets.labelled import labelled_in_code, labelled_in_prose
from gitmemory.core.text.secrets.rule_set import known_secrets_in, members_of
from gitmemory.core.text.secrets.token_like import has_token_like, token_like_parts
from gitmemory.core.text.secrets.tokens import may_span_lines, tokens_in
from gitmemory.core.text.secrets.variables import values_in

REDACTED = "[REDACTED]"
_MOST_MASKINGS = 3  # what is left beside a mask may read as another secret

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


class Scan(NamedTuple):
    values: Mapping[str, str] = {}  # of secret-named variables, each with its name
    skips_plain_text: bool = False  # the rule set is then loaded only for a text with a new token-like string

    def mask(self, text: str, known: str = "") -> str:
        """Return prose with its secrets replaced, but for those that `known` contains too."""
        for _ in range(_MOST_MASKINGS):
            found = [span for span in self.secrets_in(text) if text[span.start : span.end] not in known]
            if not found:
                break
            text = _masked(text, found)
        return text

    def leaks_in(self, path: str, data: bytes, is_prose: bool = False, is_filtered: bool = False) -> list[Leak]:
        """Return the secrets in a file of any kind. `is_filtered` says that git has encoded it on purpose."""
        text, leaks, line, counted_to = text_of(data), [], 1, 0
        is_binary = "\0" in text
        is_prose = is_prose or (_is_prose(path) and not is_binary)
        is_installed = "node_modules" in path.split("/")  # the passwords in packages' manuals and tests are samples
        for span in self.secrets_in(text, is_prose, is_filtered, reads_labels=not is_installed):
            line, counted_to = line + text.count("\n", counted_to, span.start), span.start
            column = span.start - text.rfind("\n", 0, span.start)
            leaks.append(Leak(line, column, span.kind, text[span.start : span.end]))
        if is_binary:
            leaks += self._leaks_in_archive(path, data)
        return leaks

    def secrets_in(
        self, text: str, is_prose: bool = True, is_filtered: bool = False, reads_labels: bool = True
    ) -> list[Span]:
        """Return the secrets in a text, in order and not overlapping."""

        def find(view: str) -> Iterator[Span]:
            yield from tokens_in(view)
            yield from values_in(view, self.values)
            if reads_labels and is_prose:
                yield from labelled_in_prose(view)
            elif reads_labels:
                yield from labelled_in_code(view)
            if is_filtered or not self.skips_plain_text:
                yield from known_secrets_in(view, decodes=not is_filtered)
            elif candidates := list(token_like_parts(view)):
                from gitmemory.core.text.secrets.cleared import secrets_unless_cleared  # most hooks have no use for it

                yield from secrets_unless_cleared(view, candidates)

        if not text:
            return []
        return _distinct(found_behind_escapes(find, text))

    def may_find_in(self, lines: str) -> bool:
        """Return whether some lines of a file may be part of a secret, be the file prose or code."""
        if may_span_lines(lines) or has_token_like(lines):
            return True
        return bool(self.secrets_in(lines)) or any(found_behind_escapes(labelled_in_code, lines))

    def _leaks_in_archive(self, path: str, data: bytes) -> Iterator[Leak]:
        for name, content in members_of(path, data):
            if kind := credential_kind(name, content):
                yield Leak(1, 1, f"{kind}, packed as {name}", f"{path}!{name}")
            text = text_of(content)
            for span in self.secrets_in(text, _is_prose(name) and "\0" not in text):
                yield Leak(1, 1, f"{span.kind}, packed in {name}", text[span.start : span.end])


FILTERED = Scan(skips_plain_text=True)  # for all that must start quickly


def secrets_in(text: str) -> list[Span]:
    """Return the secrets in prose, in order and not overlapping."""
    return FILTERED.secrets_in(text)


def _distinct(found: Iterable[Span]) -> list[Span]:
    """Return the spans in order. Those that overlap become one, of the kind that was found first."""
    joined: list[Span] = []
    for span in sorted(found, key=lambda span: span.start):
        if joined and span.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
        else:
            joined.append(span)
    return joined


def _masked(text: str, secrets: Iterable[Span]) -> str:
    """Return the text with each of these replaced. Line numbers hold, even through a private key."""
    pieces = []
    start = 0
    for secret in secrets:
        pieces += [text[start : secret.start], REDACTED, *re.findall(r"\r?\n", text[secret.start : secret.end])]
        start = secret.end
    return "".join(pieces) + text[start:]


def _is_prose(path: str) -> bool:
    suffix = posixpath.splitext(path)[1].lower()
    return not suffix or suffix in _PROSE or has_credential_name(path) or ".env." in path
