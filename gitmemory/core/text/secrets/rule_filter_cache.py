"""Keep the filters of Kingfisher's rules in a file, because building them needs the rules to be loaded.

The file depends only on the installed code, and never on a text that was scanned. Like Kingfisher's own cache of
compiled rules, it is ignored if it is damaged or if another user could have written it.
"""

from __future__ import annotations

import json
import os
import stat
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

from gitmemory.core.text.secrets.rule_filter import RuleFilter, build_filter


def user_cache_folder() -> Path:
    # Unlike Path.expanduser, os.path.expanduser does not raise when there is no home folder.
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "gitmemory")  # noqa: PTH111


@cache
def scanner_version() -> str:
    """Return a string that changes whenever Kingfisher or this package changes.

    It is made of the sizes and times of Kingfisher's files, because importing it to read its version would be slow.
    """
    digest = blake2b(digest_size=8)
    for file in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(file.read_bytes())

    kingfisher = find_spec("kingfisher_sdk")
    if kingfisher and kingfisher.origin:
        for file in sorted(Path(kingfisher.origin).parent.glob("*.*")):
            status = file.lstat()
            digest.update(repr((file.name, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


@cache
def read_filters() -> list[RuleFilter] | None:
    """Return the saved filters, or None if there are none that can be trusted."""
    try:
        with _cache_path().open("rb") as file:
            if _others_can_write(os.fstat(file.fileno())):
                return None
            rows = json.loads(zlib.decompress(file.read()))  # compression also adds a checksum
    except (OSError, ValueError, zlib.error):
        return None
    return [RuleFilter(*row) for row in rows]


def save_filters(rule_patterns: Iterable[str]) -> None:
    """Build and save the filters for these patterns. If the cache is read-only, the patterns are not even read."""
    from tempfile import NamedTemporaryFile

    path = _cache_path()
    with suppress(OSError):  # it is only a cache
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            filters = [build_filter(pattern) for pattern in rule_patterns]
            file.write(zlib.compress(json.dumps(filters).encode()))
        Path(file.name).replace(path)


def _others_can_write(status: os.stat_result) -> bool:
    if os.name != "posix":
        return False  # these fields mean nothing on Windows
    return status.st_uid != os.geteuid() or bool(status.st_mode & (stat.S_IWGRP | stat.S_IWOTH))


def _cache_path() -> Path:
    folder = os.environ.get("KF_RULE_CACHE_DIR") or user_cache_folder()
    return Path(folder, f"rule-filters-{scanner_version()}")
