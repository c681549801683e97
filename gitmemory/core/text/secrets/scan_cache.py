"""Cache the token-like strings in which Kingfisher's rules found no secret, because those rules are slow to load.

The cache is a file in the user's cache folder, and it contains only digests. The checks that guard publishing
(`audit`, the push hooks and the gate at the end of a run) never use it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.rule_filter_cache import scanner_version, user_cache_folder
from gitmemory.core.text.secrets.rule_set import scan_with_kingfisher

# A string is cached with its context, because a label or a vendor's name nearby can make it a secret.
_CONTEXT_CHARS_BEFORE = 120
_CONTEXT_CHARS_AFTER = 40
_MAX_DIGESTS = 20_000  # a larger cache is emptied


def scan_unless_cached(text: str, candidates: Iterable[tuple[int, int]]) -> Iterator[Span]:
    """Yield the secrets that Kingfisher finds in the text, unless every candidate is already known to be harmless.

    `candidates` gives the start and end of each token-like string in the text.
    """
    cache_path = user_cache_folder() / "cleared"
    cached_digests = _load_cache(cache_path)
    digests = {_digest_with_context(text, start, end) for start, end in candidates}
    if digests <= cached_digests:
        return

    secrets = list(scan_with_kingfisher(text))
    if not secrets:
        _add_to_cache(cache_path, digests - cached_digests)
    yield from secrets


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
    data = f"{scanner_version()}{context}".encode(errors="replace")
    return blake2b(data, digest_size=12).hexdigest()
