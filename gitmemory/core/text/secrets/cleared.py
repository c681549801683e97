"""Remembering the token-like strings in which the rule set found no secret, so that it need not be loaded again.

Only digests are kept, in the user's cache folder. `audit`, the push hooks and the gate never ask here.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.rule_set import known_secrets_in

_BEFORE = 120  # characters; a vendor's name or a label here can make a string a secret
_AFTER = 40
_MOST_DIGESTS = 20_000  # past this, the file starts anew


def secrets_unless_cleared(text: str, candidates: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """Yield what the rule set finds in a text, unless it has already cleared each of these parts in its context."""
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111  (it never raises)
    place = Path(folder, "gitmemory", "cleared")
    cleared = _read(place)
    digests = {_digest(text[max(0, start - _BEFORE) : end + _AFTER]) for start, end in candidates}
    if digests <= cleared:
        return
    found = list(known_secrets_in(text))
    if not found:
        _add(place, digests - cleared)
    yield from found


@cache
def _read(place: Path) -> set[str]:
    try:
        return set(place.read_text("ascii", "replace").split())
    except OSError:
        return set()


def _add(place: Path, digests: set[str]) -> None:
    cleared = _read(place)
    if len(cleared) > _MOST_DIGESTS:
        cleared.clear()
    mode = "a" if cleared else "w"
    cleared.update(digests)
    with suppress(OSError):  # it is only a cache
        place.parent.mkdir(0o700, parents=True, exist_ok=True)
        with place.open(mode) as file:
            file.write("".join(f"{digest}\n" for digest in digests))


def _digest(context: str) -> str:
    return hashlib.blake2b(f"{_version()}{context}".encode(errors="replace"), digest_size=12).hexdigest()


@cache
def _version() -> str:
    """Return what changes when the rules or our use of them do. To import the rules for their version is slow."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    rules = find_spec("kingfisher_sdk")
    if rules and rules.origin:
        files.append(Path(rules.origin))
    return repr([file.stat().st_mtime_ns for file in files])
