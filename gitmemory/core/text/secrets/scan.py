"""Scan text and files for secrets. Every check and all masking go through this module, so that they agree.

A scan combines four detectors: tokens with a fixed format, the values of known environment variables, values after a
label such as "Password:", and the large rule set of the Kingfisher library. Each also looks inside Base64.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gitmemory.core.text.decoding import decode_any_text
from gitmemory.core.text.secrets.credential_files import describe_credential_file, has_credential_name
from gitmemory.core.text.secrets.encoded import find_in_base64, has_wrapped_base64
from gitmemory.core.text.secrets.escapes import Span, find_despite_escapes
from gitmemory.core.text.secrets.labelled import find_labelled_in_code, find_labelled_in_prose
from gitmemory.core.text.secrets.rule_set import extract_archive, scan_with_kingfisher
from gitmemory.core.text.secrets.token_like import find_token_like, has_token_like
from gitmemory.core.text.secrets.tokens import find_tokens, may_have_private_key
from gitmemory.core.text.secrets.variables import find_values

REDACTED = "[REDACTED]"
_MAX_MASKING_PASSES = 3  # masking a secret can make the text beside it look like another one

# In these files a value needs no quotes. In any other file, an unquoted value after "password =" is an expression.
_PROSE_SUFFIXES = frozenset(
    """.md .markdown .mdx .txt .text .rst .adoc .org .log .out .eml .csv .tsv .http .env .ini .cfg .cnf .conf .config
    .properties .yaml .yml .toml .sh .bash .zsh .bat .service .bak""".split()
)


class Leak(NamedTuple):
    """A secret in a file. Lines and columns count from 1."""

    line: int
    column: int
    kind: str  # such as "a GitHub token"
    value: str


class SecretScanner(NamedTuple):
    """A secret scanner with its settings."""

    # The values of variables such as API_TOKEN, each mapped to its variable's name. They are secrets in any text.
    values: Mapping[str, str] = {}
    # Whether to save time by loading Kingfisher only for text with a token-like string that it has not seen before.
    skips_plain_text: bool = False

    def mask(self, text: str, known: str = "") -> str:
        """Replace each secret in the text with [REDACTED], except those that also appear in the text `known`."""
        for _ in range(_MAX_MASKING_PASSES):
            secrets = [span for span in self.find_secrets(text) if text[span.start : span.end] not in known]
            if not secrets:
                break
            text = _mask_spans(text, secrets)
        return text

    def find_leaks(self, path: str, data: bytes, is_prose: bool = False, is_filtered: bool = False) -> list[Leak]:
        """Return the secrets in a file of any kind, including an archive.

        `is_prose` treats the file as prose, whatever its name. `is_filtered` means that a git filter has encoded the
        file on purpose, so Base64 in it is not decoded.
        """
        text = decode_any_text(data)
        is_binary = "\0" in text
        is_prose = is_prose or (_is_prose_path(path) and not is_binary)
        # The labelled passwords in the manuals and tests of installed packages are only samples.
        is_installed_package = "node_modules" in path.split("/")
        secrets = self.find_secrets(text, is_prose, is_filtered, use_labels=not is_installed_package)

        leaks = []
        line = 1
        previous_start = 0
        for span in secrets:
            line += text.count("\n", previous_start, span.start)
            previous_start = span.start
            column = span.start - text.rfind("\n", 0, span.start)
            leaks.append(Leak(line, column, span.kind, text[span.start : span.end]))

        if is_binary:
            leaks += self._find_leaks_in_archive(path, data)
        return leaks

    def find_secrets(
        self, text: str, is_prose: bool = True, is_filtered: bool = False, use_labels: bool = True
    ) -> list[Span]:
        """Return the positions of the secrets in a text, in order and without overlaps."""

        def find_in_decoded(decoded: str) -> Iterator[Span]:
            yield from find_tokens(decoded)
            yield from find_values(decoded, self.values)
            if use_labels:  # what people encode is mostly settings, even if they put it in source code
                yield from find_labelled_in_prose(decoded)

        def run_detectors(variant: str) -> Iterator[Span]:
            yield from find_tokens(variant)
            yield from find_values(variant, self.values)

            if use_labels and is_prose:
                yield from find_labelled_in_prose(variant)
            elif use_labels:
                yield from find_labelled_in_code(variant)

            if not is_filtered:
                yield from find_in_base64(find_in_decoded, variant)
            yield from self._find_matches(variant, is_filtered)

        if not text:
            return []
        return _merge_overlapping(find_despite_escapes(run_detectors, text))

    def may_contain_secret(self, lines: str) -> bool:
        """Return whether an excerpt of a file may contain part of a secret. The file may be prose or code."""
        return may_span_lines(lines) or has_token_like(lines) or has_secret_within_line(lines) or self.has_match(lines)

    def has_match(self, text: str) -> bool:
        """Return whether the text has a known value, or a match of Kingfisher's. Either may depend on several lines."""
        return any(find_despite_escapes(self._find_values_and_matches, text))

    def _find_values_and_matches(self, text: str) -> Iterator[Span]:
        yield from find_values(text, self.values)
        if self.values:
            yield from find_in_base64(lambda decoded: find_values(decoded, self.values), text)
        yield from self._find_matches(text, is_filtered=False)

    def _find_matches(self, text: str, is_filtered: bool) -> Iterator[Span]:
        """Yield what Kingfisher finds."""
        if is_filtered or not self.skips_plain_text:
            yield from scan_with_kingfisher(text, decode_base64=not is_filtered)
        elif candidates := list(find_token_like(text)):
            from gitmemory.core.text.secrets.scan_cache import scan_unless_cached  # most hooks never need it

            yield from scan_unless_cached(text, candidates)

    def _find_leaks_in_archive(self, path: str, data: bytes) -> Iterator[Leak]:
        for name, content in extract_archive(path, data):
            if kind := describe_credential_file(name, content):
                yield Leak(line=1, column=1, kind=f"{kind}, packed as {name}", value=f"{path}!{name}")

            text = decode_any_text(content)
            is_prose = _is_prose_path(name) and "\0" not in text
            for span in self.find_secrets(text, is_prose):
                yield Leak(line=1, column=1, kind=f"{span.kind}, packed in {name}", value=text[span.start : span.end])


FAST_SCANNER = SecretScanner(skips_plain_text=True)  # for commands and hooks that must start quickly


def find_secrets(text: str) -> list[Span]:
    """Return the positions of the secrets in prose, in order and without overlaps."""
    return FAST_SCANNER.find_secrets(text)


def has_secret_within_line(text: str) -> bool:
    """Return whether prose or code has a token or a labelled value. See `may_span_lines` for the exceptions."""
    detectors = (find_tokens, find_labelled_in_prose, find_labelled_in_code, _find_encoded)
    return any(any(find_despite_escapes(detector, text)) for detector in detectors)


def may_span_lines(text: str) -> bool:
    """Return whether the text may have a secret that spans several lines: a private key, or wrapped Base64."""
    return may_have_private_key(text) or has_wrapped_base64(text)


def _find_encoded(text: str) -> Iterator[Span]:
    return find_in_base64(_find_tokens_and_labelled, text)


def _find_tokens_and_labelled(prose: str) -> Iterator[Span]:
    yield from find_tokens(prose)
    yield from find_labelled_in_prose(prose)


def _merge_overlapping(spans: Iterable[Span]) -> list[Span]:
    """Sort the spans, and merge those that overlap. A merged span keeps the kind of its first part."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            end = max(span.end, merged[-1].end)
            merged[-1] = merged[-1]._replace(end=end)
        else:
            merged.append(span)
    return merged


def _mask_spans(text: str, spans: Iterable[Span]) -> str:
    """Replace each span with [REDACTED]. Keep its line breaks, so that a masked private key shifts no line numbers."""
    pieces = []
    position = 0
    for span in spans:
        line_breaks = re.findall(r"\r?\n", text[span.start : span.end])
        pieces += [text[position : span.start], REDACTED, *line_breaks]
        position = span.end
    return "".join(pieces) + text[position:]


def _is_prose_path(path: str) -> bool:
    suffix = posixpath.splitext(path)[1].lower()
    return not suffix or suffix in _PROSE_SUFFIXES or has_credential_name(path) or ".env." in path
