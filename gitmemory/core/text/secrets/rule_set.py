"""Kingfisher's maintained rules for vendors' secrets. Only its scanner is used, which opens no connection.

Loading the rules takes half a second, and five the first time on a machine, when they are compiled and cached.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.rule_findings import is_real_finding

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Its rules expect a space or a quote after a token, where prose and addresses have these.
_PUNCTUATION = re.compile(rb"[,)\]}<>*|&]|[.:!?](?=\s|$)")
_LOADING = threading.Lock()


class CannotScan(OSError):
    """The rule set cannot be loaded. The text that needed it is not shown, saved or published."""


def load_meanwhile() -> None:
    """Start loading the rules in a thread, for a caller that has other work to do first."""

    def load() -> None:
        with suppress(CannotScan):  # the first scan raises it again
            _scanner()

    threading.Thread(target=load).start()


def version() -> str:
    """What was found is kept only for as long as this stays the same."""
    from kingfisher_sdk import __version__

    return __version__


def known_secrets_in(text: str, decodes: bool = True) -> Iterator[Span]:
    """With `decodes`, also those that are written in Base64."""
    data = text.encode(errors="replace")
    scanner = _scanner(decodes)
    for version in dict.fromkeys([data, _PUNCTUATION.sub(b" ", data)]):
        for found in scanner.scan(version):
            rule = re.split(r"[./]", re.sub(r"^[a-z]+\.(?:secrets/)?", "", found.rule_id))[0]
            if found.visible:
                start, end = (found.location[name] for name in ("start_offset", "end_offset"))
                if not text.isascii():
                    start, end = (len(data[:place].decode(errors="replace")) for place in (start, end))
                if is_real_finding(rule, found.secret, text, start):
                    yield Span(start, end, f"a secret ({rule})")


def members_of(path: str, data: bytes) -> list[tuple[str, bytes]]:
    """The files in an archive, each with its name there. Any other file, or a damaged archive, has none."""
    from kingfisher_sdk import ScanInput, expand_archives

    name = path.encode(errors="replace").decode()
    try:
        members = list(expand_archives([ScanInput(name, data)], depth=2))
    except RuntimeError:
        return []
    return [(each.path.removeprefix(f"{name}!"), each.data or b"") for each in members if each.path != name]


def _scanner(decodes: bool = True) -> Scanner:
    with _LOADING:
        return _scanners()[decodes]


@cache
def _scanners() -> dict[bool, Scanner]:
    try:
        from kingfisher_sdk import Rules, Scanner

        rules = Rules()
    except (ImportError, RuntimeError) as error:
        raise CannotScan(f"the rules for secrets did not load ({type(error).__name__}); reinstall gitmemory") from None
    return {decodes: Scanner(rules, base64=decodes) for decodes in (True, False)}
