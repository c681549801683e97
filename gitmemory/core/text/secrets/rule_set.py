"""Find secrets with Kingfisher, a library that maintains rules for the tokens of many vendors.

We use only its scanner, which opens no network connection. Loading the rules takes half a second, or five seconds the
first time on a machine, when they are compiled and cached. So they are loaded only once a text may match one of them.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.rule_findings import IGNORED_RULES, is_real_secret

if TYPE_CHECKING:
    from kingfisher_sdk import Rules, Scanner

# Punctuation that may follow a token in prose or in a URL, where Kingfisher's rules expect a space or a quote.
_PUNCTUATION = re.compile(rb"[,)\]}<>*|&.:!?](?<![.:!?](?=\S))")  # of these, ".:!?" count only at the end of a word
_RULE_NAMESPACE = regex(r"^[a-z]+\.(?:secrets/)?")  # the "kingfisher." of "kingfisher.github.1"
_MAX_ARCHIVE_DEPTH = 2
_MAX_FILTERED_BYTES = 200_000  # in one process; filtering more than this takes longer than loading the rules
_LOAD_LOCK = threading.Lock()


class SecretScanError(OSError):
    """Kingfisher's rules could not be loaded. The text that needed scanning is not shown, saved or published."""


def load_in_background() -> None:
    """Start loading the rules in a thread, so that the caller can do other work first."""

    def load() -> None:
        with suppress(SecretScanError):  # the first scan will raise it again
            _scanner()

    _LOAD_DECISION.stop_filtering()
    threading.Thread(target=load).start()


class _LoadDecision:
    """Decides which texts need the rules. Once one does, all later ones do, as loaded rules are the faster test."""

    def __init__(self) -> None:
        self._bytes_left = _MAX_FILTERED_BYTES

    def needs_rules(self, data: bytes) -> bool:
        # Most hooks never need these.
        from gitmemory.core.text.secrets.rule_filter import may_match
        from gitmemory.core.text.secrets.rule_filter_cache import read_filters

        self._bytes_left -= len(data)
        if self._bytes_left > 0:
            filters = read_filters()
            if filters and not may_match(filters, data):
                return False
        self.stop_filtering()
        return True

    def stop_filtering(self) -> None:
        self._bytes_left = 0


_LOAD_DECISION = _LoadDecision()


def scan_with_kingfisher(text: str, decode_base64: bool = True) -> Iterator[Span]:
    """Yield the secrets that Kingfisher finds in the text. By default it also looks inside Base64."""
    data = text.encode(errors="replace")

    variants = [data]
    without_punctuation = _PUNCTUATION.sub(b" ", data)
    if without_punctuation != data:
        variants.append(without_punctuation)

    for variant in variants:
        if not _LOAD_DECISION.needs_rules(variant):
            continue
        for finding in _scanner(decode_base64).scan(variant):
            if not finding.visible:
                continue
            start = finding.location["start_offset"]
            end = finding.location["end_offset"]
            if not text.isascii():
                start = _character_offset(data, start)
                end = _character_offset(data, end)
            rule = _short_rule_name(finding.rule_id)
            if is_real_secret(rule, finding.secret, text, start):
                yield Span(start, end, f"a secret ({rule})")


def _character_offset(data: bytes, byte_offset: int) -> int:
    return len(data[:byte_offset].decode(errors="replace"))


def _short_rule_name(rule_id: str) -> str:
    """Shorten an id such as "kingfisher.github.1" to "github"."""
    without_namespace = _RULE_NAMESPACE.sub("", rule_id)
    return re.split(r"[./]", without_namespace)[0]


def extract_archive(path: str, data: bytes) -> list[tuple[str, bytes]]:
    """Return the name and content of each file in an archive. Return [] for any other file, or a damaged archive."""
    from kingfisher_sdk import ScanInput, expand_archives

    archive_name = path.encode(errors="replace").decode()
    try:
        members = list(expand_archives([ScanInput(archive_name, data)], depth=_MAX_ARCHIVE_DEPTH))
    except RuntimeError:
        return []

    files = []
    for member in members:
        if member.path != archive_name:
            name = member.path.removeprefix(f"{archive_name}!")
            files.append((name, member.data or b""))
    return files


def _scanner(decode_base64: bool = True) -> Scanner:
    with _LOAD_LOCK:
        return _load_scanners()[decode_base64]


@cache
def _load_scanners() -> dict[bool, Scanner]:
    """Return two scanners, keyed by whether they decode Base64."""
    from gitmemory.core.text.secrets.rule_filter_cache import read_filters, save_filters

    try:
        from kingfisher_sdk import Rules, Scanner

        rules = Rules()
    except (ImportError, RuntimeError) as error:
        raise SecretScanError(
            f"the patterns that detect secrets did not load ({type(error).__name__}); reinstall gitmemory"
        ) from None

    if not read_filters():
        save_filters(_iter_reported_patterns(rules))
    return {True: Scanner(rules, base64=True), False: Scanner(rules, base64=False)}


def _iter_reported_patterns(rules: Rules) -> Iterator[str]:
    """Yield the pattern of each rule whose findings may be reported."""
    for rule in rules.metadata():
        if rule["visible"] and _short_rule_name(rule["id"]) not in IGNORED_RULES:
            yield rules.detail(rule["id"])["detection_regex"]
