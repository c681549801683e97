"""Read a blob as a checkout would write it: through the smudge filter of its path, such as git-crypt's.

A clone is "locked" when it lacks the key to decrypt a file. The bytes are then returned as git stores them. In a
repository without such a filter, this module starts no process.

Git calls a named filter a "driver". Its "smudge" command decodes a file, and its "clean" command encodes one.
"""

from __future__ import annotations

import json
import os
import posixpath
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from gitmemory.core.base.encryption import has_encryption_header, is_encrypted_or_binary
from gitmemory.core.base.errors import RepositoryError
from gitmemory.core.git.content import LFS_FILTER, configured_filters, find_lfs_file
from gitmemory.core.git.repository import Repository, encode_nul

_NO_DRIVER_VALUES = ("unspecified", "unset", "set")  # what `git check-attr` prints for a path without a filter
_MAX_LFS_FILE_BYTES = 10_000_000  # no memory file may be larger than this
_FIELDS_PER_ATTRIBUTE = 3  # `git check-attr -z` prints the path, the attribute's name and its value
_READ_CHUNK_BYTES = 4096

# Matches " filter=git-crypt" in an attributes file, but not " filter=lfs".
_NON_LFS_FILTER = rb"\sfilter=(?!lfs\s)"
# Matches "U2FsdGVkX1+vupppZksvRf5pq5g5XjFR\n": base64 of at least 20 characters.
_BASE64 = rb"[A-Za-z0-9+/]{20}[A-Za-z0-9+/=\r\n]*"


class Filters:
    """Applies the filters that the work tree's .gitattributes files name.

    `read_stored` is a function that returns a blob's bytes as git stores them.
    """

    def __init__(self, repository: Repository, read_stored: Callable[[str], bytes]) -> None:
        self._repository = repository
        self._read_stored = read_stored
        self._cache_folder = repository.common_dir / "gitmemory" / "cache"
        self._samples_folder = self._cache_folder / "filters"
        self._sampled_outcomes: set[str] = set()
        self._driver_by_path: dict[str, str] = {}
        self._has_filter_by_folder: dict[str, bool] = {}
        self._check_attr_process: subprocess.Popen[bytes] | None = None
        self._smudge = lru_cache(maxsize=32)(self._run_smudge_filter)

    def decode_blob(self, blob: str, path: str, stored: bytes) -> bytes:
        """Return what a checkout of this blob would write at `path`. Return `stored` if the filter cannot decode it."""
        if not self.may_apply(path, stored):
            return stored

        content, outcome = self._apply_filter(blob, path, stored)
        if outcome:
            self._save_sample(outcome, blob, path)
        return content

    def may_apply(self, path: str, stored: bytes) -> bool:
        """Return whether a file might have a filter, without starting git.

        The user's global attributes file is not read. A filter that is set there is noticed from the stored bytes.
        """
        return self.folder_has_filter(posixpath.dirname(path)) or is_encrypted_or_binary(stored)

    def is_locked(self, path: str, content: bytes) -> bool:
        """Return whether a file's content is still encrypted, or otherwise encoded by its filter."""
        if has_encryption_header(content):
            return True
        return self.may_apply(path, content) and _is_binary_or_base64(content) and bool(self.driver_for(path))

    def smudge_fails(self, blob: str, path: str) -> bool:
        """Return whether the path's smudge filter exits with an error for this blob."""
        return self.driver_for(path) in self._drivers_with_smudge and self._smudge(blob, path) is None

    def write_blob(self, path: str, content: bytes) -> str:
        """Write a blob as `git add` would for `path`, and return its id. Raise RepositoryError if the filter fails."""
        arguments = ["hash-object", "-w", "--stdin"]
        driver = self.driver_for(path) if path else ""
        if driver:
            arguments.append(f"--path={path}")
            if driver in configured_filters(self._repository, "clean"):
                arguments = ["-c", f"filter.{driver}.required=true", *arguments]
        return self._repository.git(*arguments, stdin=content)

    def folder_has_filter(self, folder: str) -> bool:
        """Return whether any attributes file that applies to this folder names a filter other than LFS."""
        if folder in self._has_filter_by_folder:
            return self._has_filter_by_folder[folder]

        if folder:
            inherits_filter = self.folder_has_filter(posixpath.dirname(folder))
        else:
            inherits_filter = _names_a_filter(self._repository.common_dir / "info" / "attributes")
        has_filter = inherits_filter or _names_a_filter(self._repository.top / folder / ".gitattributes")

        self._has_filter_by_folder[folder] = has_filter
        return has_filter

    def driver_for(self, path: str) -> str:
        """Return the name of the path's filter, or "" if it has none."""
        if path not in self._driver_by_path:
            if self._check_attr_process is None:
                self._check_attr_process = self._repository.start_git("check-attr", "-z", "--stdin", "filter")
            value = _query_attribute(self._check_attr_process, path)
            self._driver_by_path[path] = "" if value in _NO_DRIVER_VALUES else value
        return self._driver_by_path[path]

    def drop_stale_caches(self) -> None:
        """Delete all caches if the clone has been locked or unlocked since they were filled.

        A key can be stored anywhere, so the only way to notice is to read the saved sample blobs again.
        """
        for sample_file in self._samples_folder.glob("*.json"):
            if not self._has_same_outcome(sample_file):
                import shutil  # imported late, since it would slow down every commit

                shutil.rmtree(self._cache_folder, ignore_errors=True)
                self._sampled_outcomes.clear()
                return

    def close(self) -> None:
        if self._check_attr_process:
            self._check_attr_process.kill()
            self._check_attr_process.communicate()
            self._check_attr_process = None

    def _apply_filter(self, blob: str, path: str, stored: bytes) -> tuple[bytes, str]:
        """Return the file's content and the outcome, such as "git-crypt opened". An ordinary file's outcome is ""."""
        driver = self.driver_for(path)
        if not driver:
            outcome = "locked" if has_encryption_header(stored) else ""
            return stored, outcome

        content = self._run_driver(driver, blob, path, stored)
        if self.is_locked(path, content):
            return content, f"{driver} locked"
        if content == stored:
            return content, f"{driver} unchanged"
        return content, f"{driver} opened"

    def _run_driver(self, driver: str, blob: str, path: str, stored: bytes) -> bytes:
        """Return the content that a filter gives for a blob, or `stored` if that is not available."""
        if driver == LFS_FILTER:
            # The smudge filter of LFS would use the network, so read only a file that is already downloaded.
            file = find_lfs_file(self._repository, stored)
            if file and file.stat().st_size <= _MAX_LFS_FILE_BYTES:
                return file.read_bytes()
        elif driver in self._drivers_with_smudge:
            smudged = self._smudge(blob, path)
            if smudged is not None:
                return smudged
        return stored

    def _run_smudge_filter(self, blob: str, path: str) -> bytes | None:
        """Return the output of the path's smudge filter, or None if it fails."""
        settings = (
            *("-c", f"filter.{self.driver_for(path)}.required=true"),  # otherwise git hides a failure
            *("-c", "core.autocrlf=false"),
            *("-c", "core.eol=lf"),
        )
        result = self._repository.run_git(*settings, "cat-file", "--filters", f"--path={path}", blob)
        return result.stdout if result.returncode == 0 else None

    @cached_property
    def _drivers_with_smudge(self) -> set[str]:
        return configured_filters(self._repository, "smudge")

    def _save_sample(self, outcome: str, blob: str, path: str) -> None:
        """Record the first blob that had each outcome, for `drop_stale_caches` to read again."""
        if outcome in self._sampled_outcomes:
            return
        self._sampled_outcomes.add(outcome)

        sample_file = self._samples_folder / f"{os.fsencode(outcome).hex()}.json"
        with suppress(OSError):  # either the sample exists already, or no cache can be written anyway
            self._samples_folder.mkdir(parents=True, exist_ok=True)
            with sample_file.open("x", encoding="ascii") as file:
                json.dump([outcome, blob, path], file)

    def _has_same_outcome(self, sample_file: Path) -> bool:
        try:
            saved_outcome, blob, path = (str(field) for field in json.loads(sample_file.read_bytes()))
            _, outcome = self._apply_filter(blob, path, self._read_stored(blob))
        except (OSError, ValueError, TypeError, RepositoryError):
            return False
        return outcome == saved_outcome


def _names_a_filter(attributes_file: Path) -> bool:
    try:
        if not attributes_file.is_file():
            return False
        attributes = attributes_file.read_bytes()
    except OSError:
        return False
    return re.search(_NON_LFS_FILTER, attributes + b"\n") is not None


def _is_binary_or_base64(data: bytes) -> bool:
    if b"\0" in data or re.fullmatch(_BASE64, data):
        return True

    # Data is also binary if more than a fifth of it is not valid UTF-8.
    invalid_count = data.decode(errors="replace").count("\N{REPLACEMENT CHARACTER}")
    return invalid_count > len(data) // 5


def _query_attribute(process: subprocess.Popen[bytes], path: str) -> str:
    """Send a path to a running `git check-attr -z --stdin ATTRIBUTE`, and return the attribute's value."""
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):  # the missing answer is reported below
        os.write(process.stdin.fileno(), encode_nul([path]))

    answer = b""
    while answer.count(b"\0") < _FIELDS_PER_ATTRIBUTE:
        chunk = os.read(process.stdout.fileno(), _READ_CHUNK_BYTES)
        if not chunk:
            raise RepositoryError(f"git check-attr gave no answer for {path}")
        answer += chunk

    _path, _attribute, value, *_ = answer.split(b"\0")
    return os.fsdecode(value)
