"""Reading a blob as a checkout would write it: through its path's smudge filter, such as git-crypt's.

A repository without such a filter starts no process here. Where there is no key, the stored bytes are returned.
"""

from __future__ import annotations

import json
import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from gitmemory.core.base.encryption import cannot_be_text, has_encryption_mark
from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git.content import LFS, filters_with, lfs_file
from gitmemory.core.git.repository import Repository, listing

_NO_DRIVER = ("unspecified", "unset", "set")  # as `git check-attr` answers
_LARGEST_FROM_LFS = 10_000_000  # bytes; no memory file may be larger


class Filters:
    """The filters that the work tree's attributes name. `read_stored` gives a blob's bytes as git has them."""

    def __init__(self, repository: Repository, read_stored: Callable[[str], bytes]) -> None:
        self._repository = repository
        self._read_stored = read_stored
        self._samples = repository.common_dir / "gitmemory" / "cache" / "filters"
        self._sampled: set[str] = set()
        self._drivers: dict[str, str] = {}  # by path
        self._mentions: dict[str, bool] = {}  # by folder
        self._checker: subprocess.Popen[bytes] | None = None
        self._smudged = lru_cache(maxsize=32)(self._smudge)

    def content(self, blob: str, path: str, stored: bytes) -> bytes:
        """Return what a checkout of this blob would write at `path`, or `stored` if that cannot be had."""
        if not self.may_apply(path, stored):
            return stored
        content, outcome = self._filtered(blob, path, stored)
        if outcome:
            self._keep_sample(outcome, blob, path)
        return content

    def is_locked(self, path: str, content: bytes) -> bool:
        """Return whether this is still the stored form of a filtered file."""
        if has_encryption_mark(content):
            return True
        return self.may_apply(path, content) and _is_opaque(content) and bool(self.driver_of(path))

    def fails_on(self, blob: str, path: str) -> bool:
        """Return whether the path's smudge filter ends with an error for this blob."""
        return self.driver_of(path) in self._smudging_drivers and self._smudged(blob, path) is None

    def store(self, path: str, content: bytes) -> str:
        """Write a blob as `git add` would for `path`, and return its id. A clean filter that fails is an error."""
        options = ["hash-object", "-w", "--stdin"]
        if path and (driver := self.driver_of(path)):
            options.append(f"--path={path}")
            if driver in filters_with(self._repository, "clean"):
                options = ["-c", f"filter.{driver}.required=true", *options]
        return self._repository.git(*options, stdin=content)

    def are_named_for(self, folder: str) -> bool:
        """Return whether an attributes file that covers this folder names a filter, apart from LFS."""
        if folder not in self._mentions:
            if folder:
                is_inherited = self.are_named_for(posixpath.dirname(folder))
            else:
                is_inherited = _names_a_filter(self._repository.common_dir / "info" / "attributes")
            self._mentions[folder] = is_inherited or _names_a_filter(self._repository.top / folder / ".gitattributes")
        return self._mentions[folder]

    def driver_of(self, path: str) -> str:
        """Return the name of the path's filter, or ""."""
        if path not in self._drivers:
            self._checker = self._checker or self._repository.start("check-attr", "-z", "--stdin", "filter")
            value = _attribute_of(self._checker, path)
            self._drivers[path] = "" if value in _NO_DRIVER else value
        return self._drivers[path]

    def drop_stale_caches(self) -> None:
        """Delete every cache if the clone has been locked or unlocked since they were filled.

        A key may be anywhere, so the only way to tell is to read one blob of each outcome again.
        """
        for sample in self._samples.glob("*.json"):
            if not self._still_holds(sample):
                shutil.rmtree(self._samples.parent, ignore_errors=True)
                self._sampled.clear()
                return

    def close(self) -> None:
        if self._checker:
            self._checker.kill()
            self._checker.communicate()
            self._checker = None

    def may_apply(self, path: str, stored: bytes) -> bool:
        """Return False where git need not be asked. The content betrays a filter of the global attributes."""
        return self.are_named_for(posixpath.dirname(path)) or cannot_be_text(stored)

    def _filtered(self, blob: str, path: str, stored: bytes) -> tuple[bytes, str]:
        """Return the content, and the outcome in a few words. That is "" where no filter is involved."""
        driver = self.driver_of(path)
        if not driver:
            return stored, "locked" if has_encryption_mark(stored) else ""
        if driver == LFS:  # its smudge filter would use the network
            place = lfs_file(self._repository, stored)
            content = place.read_bytes() if place and place.stat().st_size <= _LARGEST_FROM_LFS else None
        else:
            content = self._smudged(blob, path) if driver in self._smudging_drivers else None
        if content is None or content == stored:
            return stored, f"{driver} {'locked' if self.is_locked(path, stored) else 'unchanged'}"
        return content, f"{driver} {'locked' if self.is_locked(path, content) else 'opened'}"

    def _smudge(self, blob: str, path: str) -> bytes | None:
        """Return the filter's output, or None if it fails. Git hides the failure of one that is not required."""
        settings = (f"filter.{self.driver_of(path)}.required=true", "core.autocrlf=false", "core.eol=lf")
        options = [word for setting in settings for word in ("-c", setting)]
        done = self._repository.attempt(*options, "cat-file", "--filters", f"--path={path}", blob)
        return None if done.returncode else done.stdout

    @cached_property
    def _smudging_drivers(self) -> set[str]:
        return filters_with(self._repository, "smudge")

    def _keep_sample(self, outcome: str, blob: str, path: str) -> None:
        if outcome in self._sampled:
            return
        self._sampled.add(outcome)
        place = self._samples / f"{os.fsencode(outcome).hex()}.json"
        with suppress(OSError):  # there is one already, or no cache can be written either
            self._samples.mkdir(parents=True, exist_ok=True)
            with place.open("x", encoding="ascii") as file:
                json.dump([outcome, blob, path], file)

    def _still_holds(self, sample: Path) -> bool:
        try:
            outcome, blob, path = map(str, json.loads(sample.read_bytes()))
            return self._filtered(blob, path, self._read_stored(blob))[1] == outcome
        except (OSError, ValueError, TypeError, RepositoryError):
            return False


def _names_a_filter(attributes: Path) -> bool:
    try:
        return attributes.is_file() and re.search(rb"\sfilter=(?!lfs\s)", attributes.read_bytes() + b"\n") is not None
    except OSError:
        return False


def _is_opaque(data: bytes) -> bool:
    """Return whether the bytes are binary or base64."""
    if b"\0" in data or re.fullmatch(rb"[A-Za-z0-9+/]{20}[A-Za-z0-9+/=\r\n]*", data):
        return True
    return data.decode(errors="replace").count("\ufffd") > len(data) // 5


def _attribute_of(checker: subprocess.Popen[bytes], path: str) -> str:
    """Return what a `git check-attr -z --stdin` for one attribute says of a path."""
    assert checker.stdin and checker.stdout
    with suppress(BrokenPipeError):  # then no answer comes
        os.write(checker.stdin.fileno(), listing([path]))
    answer = b""
    while answer.count(b"\0") < 3:  # the path, the attribute and its value
        more = os.read(checker.stdout.fileno(), 4096)
        if not more:
            raise RepositoryError(f"git check-attr gave no answer for {path}")
        answer += more
    return os.fsdecode(answer.split(b"\0")[2])
