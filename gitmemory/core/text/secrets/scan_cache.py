"""Cache the token-like strings in which Kingfisher's rules found no secret, because those rules are slow to load.

The cache is a file in the user's cache folder, and it contains only digests. The checks that guard publishing
(`audit`, the push hooks and the gate at the end of a run) never use it.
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
from gitmemory.core.text.secrets.rule_set import scan_with_kingfisher

# A string is cached with its context, because a label or a vendor's name nearby can make it a secret.
_CONTEXT_CHARS_BEFORE = 120
_CONTEXT_CHARS_AFTER = 40
_MAX_DIGESTS = 20_000  # a larger cache is emptied


def scan_unless_cached(text: str, candidates: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """Yield the secrets that Kingfisher finds in the text, unless every candidate is already known to be harmless.

    `candidates` gives the start and end of each token-like string in the text.
    """
    cache_path = _cache_path()
    cached_digests = _load_cache(cache_path)
    digests = {_digest_with_context(text, start, end) for start, end in candidates}
    if digests <= cached_digests:
        return

    secrets = list(scan_with_kingfisher(text))
    if not secrets:
        _add_to_cache(cache_path, digests - cached_digests)
    yield from secrets


def _cache_path() -> Path:
    # Unlike Path.expanduser, os.path.expanduser does not raise when there is no home folder.
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(folder, "gitmemory", "cleared")


@cache
def _load_cache(path: Path) -> set[str]:
    """Return the cached digests. Every call returns the same set, which `_add_to_cache` keeps up to date."""
    try:
        return set(path.read_text("ascii", "replace").split())
    except OSError:
        return set()


def _add_to_cache(path: Path, digests: set[str]) -> None:
    cached_digests = _load_cache(path)
    if len(cached_digests) > _MAX_DIGESTS:
        cached_digests.clear()
    mode = "a" if cached_digests else "w"
    cached_digests.update(digests)

    with suppress(OSError):  # it is only a cache
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write("".join(f"{digest}\n" for digest in digests))


def _digest_with_context(text: str, start: int, end: int) -> str:
    context = text[max(0, start - _CONTEXT_CHARS_BEFORE) : end + _CONTEXT_CHARS_AFTER]
    data = f"{_scanner_version()}{context}".encode(errors="replace")
    return hashlib.blake2b(data, digest_size=12).hexdigest()


@cache
def _scanner_version() -> str:
    """Return a string that changes whenever Kingfisher or this package changes.

    It is made of modification times, because importing Kingfisher to read its version would be slow.
    """
    files = sorted(Path(__file__).parent.glob("*.py"))
    kingfisher = find_spec("kingfisher_sdk")
    if kingfisher and kingfisher.origin:
        files.append(Path(kingfisher.origin))
    return repr([file.stat().st_mtime_ns for file in files])
