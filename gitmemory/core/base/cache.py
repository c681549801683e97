"""The cache files in .git/gitmemory/cache.

A cache only saves time. Deleting one never changes a result, and a problem with one is never reported as an error.
There are two kinds: a SQLite database, used inside `use_database_file`, and a single pickled value, a `CachedValue`.
"""

from __future__ import annotations

import io
import os
import pickle
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, wraps
from hashlib import blake2b
from pathlib import Path
from typing import Generic, ParamSpec, TypeVar, cast

T = TypeVar("T")
P = ParamSpec("P")

_MAX_OLD_FILES_PER_KIND = 8  # each change to the set of memory files starts a new cache file
_ATTEMPTS_ON_DISK = 2
_CHECKSUM_BYTES = 4

# After one of these errors the file cannot be used at the moment, but it is not damaged.
_TEMPORARY_ERRORS = ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_FULL")

_use_memory_database = ContextVar("use_memory_database", default=False)


class DamagedCacheError(sqlite3.DatabaseError):
    """A cache contains data that gitmemory could not have written."""


def retry_on_cache_error(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function so that it is retried after a cache error: with a new file, and then with a database in RAM.

    SQLite may report damage at any query, and a `with` block cannot repeat itself. So every function that opens a
    database needs this decorator, and must be safe to call more than once.
    """

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(_ATTEMPTS_ON_DISK):
            try:
                return function(*args, **kwargs)
            except sqlite3.DatabaseError as error:
                if _is_temporary(error):
                    break

        token = _use_memory_database.set(True)
        try:
            return function(*args, **kwargs)
        finally:
            _use_memory_database.reset(token)

    return wrapper


@contextmanager
def use_database_file(file: Path | None) -> Iterator[Path | None]:
    """Yield the database file to open, or None if the caller should use an in-memory database.

    If the `with` block finds that the file is damaged, delete the file. A busy, full or read-only one is left alone.
    """
    if file is None or _use_memory_database.get():
        yield None
        return

    try:
        yield file
    except sqlite3.DatabaseError as error:
        if not _is_temporary(error):
            _delete_database(file)
        raise


@retry_on_cache_error
def run_with_database(file: Path | None, work: Callable[[Path | None], T]) -> T:
    """Call `work` with the database file to open, or with None for an in-memory database. Retry on cache errors."""
    with use_database_file(file) as usable_file:
        return work(usable_file)


def _is_temporary(error: sqlite3.DatabaseError) -> bool:
    error_name: str = getattr(error, "sqlite_errorname", "")
    return error_name.startswith(_TEMPORARY_ERRORS)


def _delete_database(database: Path) -> None:
    journal = database.with_name(database.name + "-journal")
    for file in (database, journal):
        with suppress(OSError):
            file.unlink()


class CachedValue(Generic[T]):
    """A cache file that contains one pickled value.

    `kind` and `subject` choose the file, as in `prepare_cache_file`. The value may consist only of built-in
    containers and of instances of `classes`.
    """

    def __init__(self, folder: Path, kind: str, subject: object = "", classes: Iterable[type] = ()) -> None:
        self._file = prepare_cache_file(folder, kind, subject, ".pickle")
        self._allowed_classes = classes

    def load(self) -> T | None:
        """Return the saved value, or None if the file is missing, damaged or half written by another process."""
        if self._file is None:
            return None

        with suppress(OSError, pickle.UnpicklingError):
            data = self._file.read_bytes()
            checksum = data[:_CHECKSUM_BYTES]
            pickled = data[_CHECKSUM_BYTES:]
            if pickled and checksum == _checksum(pickled):
                return cast(T, _RestrictedUnpickler(pickled, self._allowed_classes).load())
        return None

    def save(self, value: T) -> None:
        if self._file is None:
            return

        pickled = pickle.dumps(value)
        with suppress(OSError):
            self._file.write_bytes(_checksum(pickled) + pickled)


def prepare_cache_file(folder: Path, kind: str, subject: object, suffix: str = ".sqlite") -> Path | None:
    """Return the file for a cache, creating it if needed. Return None if the folder cannot be written.

    `kind` is the sort of cache, such as "ledger". `subject` is any value whose repr tells caches of one kind apart.
    Creating a file also deletes the outdated files of its kind.
    """
    subject_hash = hash_text(repr(subject))
    file = folder / f"{kind}-{_package_checksum()}-{subject_hash:016x}{suffix}"
    try:
        if not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _delete_outdated_files(folder, kind, suffix)
            file.touch()
    except OSError:
        return None
    return file


def _delete_outdated_files(folder: Path, kind: str, suffix: str) -> None:
    """Delete the caches of one kind that another release wrote, or that are not among the newest few."""
    newest_first = sorted(folder.glob(f"{kind}-*{suffix}"), key=lambda file: -file.stat().st_mtime)
    too_old = newest_first[_MAX_OLD_FILES_PER_KIND:]
    for file in folder.glob(f"{kind}-*"):
        if _package_checksum() not in file.name or file in too_old:
            file.unlink(missing_ok=True)


def hash_text(text: str) -> int:
    """Return a 63-bit hash of the text, which fits in SQLite's signed integers."""
    hash_bytes = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(hash_bytes) >> 1


class _RestrictedUnpickler(pickle.Unpickler):
    """An unpickler that creates only the given classes, so that a cache file cannot run code."""

    def __init__(self, data: bytes, allowed_classes: Iterable[type]) -> None:
        super().__init__(io.BytesIO(data))
        self._allowed_classes = {(cls.__module__, cls.__name__): cls for cls in allowed_classes}

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in self._allowed_classes:
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed in this cache")
        return self._allowed_classes[module, name]


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


@lru_cache(maxsize=1)
def _package_checksum() -> str:
    """Return a checksum of gitmemory's source code. It is in every cache's name, so an upgrade starts new caches."""
    package = Path(__file__).parents[2]
    checksum = 0
    for folder, subfolders, file_names in os.walk(package):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        source_names = sorted(name for name in file_names if name.endswith(".py"))
        for name in source_names:
            # Creating a Path for every file would double the time.
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"
