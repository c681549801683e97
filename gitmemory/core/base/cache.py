"""The files in .git/gitmemory/cache. Deleting one changes no answer, and no trouble with one is an error.

A cache is a SQLite database, opened inside `database_file`, or one value, kept by a `CachedValue`.
"""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, wraps
from pathlib import Path
from typing import Generic, ParamSpec, TypeVar, cast

T = TypeVar("T")
P = ParamSpec("P")

_MOST_OF_A_KIND = 8  # earlier files; each change to the set of memory files starts a new one
_UNUSABLE = ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_FULL")  # for now; the file itself is sound
_is_last_try = ContextVar("is_last_try", default=False)


class Damaged(sqlite3.DatabaseError):
    """A cache holds something that its writer cannot have written."""


def retry_on_cache_error(function: Callable[P, T]) -> Callable[P, T]:
    """Call a function again if a cache fails in it: with a new file, and at last with a database in memory.

    Damage may show at any query, and a `with` block cannot repeat itself. So each function that opens a database has
    this decorator, and must be safe to call twice.
    """

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(2):
            try:
                return function(*arguments, **options)
            except sqlite3.DatabaseError as error:
                if _is_unusable(error):
                    break
        token = _is_last_try.set(True)
        try:
            return function(*arguments, **options)
        finally:
            _is_last_try.reset(token)

    return call


@contextmanager
def database_file(place: Path | None) -> Iterator[Path | None]:
    """Yield the file to open, or None for a database in memory.

    If the block finds the file damaged, delete it. One that is busy, full or read-only is left alone.
    """
    if place is None or _is_last_try.get():
        yield None
        return
    try:
        yield place
    except sqlite3.DatabaseError as error:
        if not _is_unusable(error):
            for file in (place, place.with_name(place.name + "-journal")):
                with suppress(OSError):
                    file.unlink()
        raise


@retry_on_cache_error
def with_database(place: Path | None, work: Callable[[Path | None], T]) -> T:
    """Do some work with a database file or, given None, with one in memory."""
    with database_file(place) as file:
        return work(file)


def _is_unusable(error: sqlite3.DatabaseError) -> bool:
    name: str = getattr(error, "sqlite_errorname", "")
    return name.startswith(_UNUSABLE)


class CachedValue(Generic[T]):
    """One value, made of plain containers and `classes`. `subject` sets it apart from others of its kind."""

    def __init__(self, folder: Path, kind: str, subject: object = "", classes: Iterable[type] = ()) -> None:
        self._place, self._classes = cache_file(folder, kind, subject, ".pickle"), classes

    def load(self) -> T | None:
        """The checksum also tells a file that another process has only half written."""
        with suppress(OSError, pickle.UnpicklingError):
            data = self._place.read_bytes() if self._place else b""
            if data[4:] and data[:4] == _checksum(data[4:]):
                return cast(T, _Unpickler(data[4:], self._classes).load())
        return None

    def save(self, value: T) -> None:
        if self._place:
            data = pickle.dumps(value)
            with suppress(OSError):
                self._place.write_bytes(_checksum(data) + data)


def cache_file(folder: Path, kind: str, subject: object, suffix: str = ".sqlite") -> Path | None:
    """Where to keep a cache, or None if the folder cannot be written. Old files are cleared away."""
    place = folder / f"{kind}-{_release()}-{digest(repr(subject)):016x}{suffix}"
    try:
        if not place.exists():
            folder.mkdir(parents=True, exist_ok=True)
            newest_first = sorted(folder.glob(f"{kind}-*{suffix}"), key=lambda each: -each.stat().st_mtime)
            for stale in folder.glob(f"{kind}-*"):
                if _release() not in stale.name or stale in newest_first[_MOST_OF_A_KIND:]:
                    stale.unlink(missing_ok=True)
            place.touch()
    except OSError:
        return None
    return place


def digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


class _Unpickler(pickle.Unpickler):
    """It makes only the given classes, so that nothing in the file can be run."""

    def __init__(self, data: bytes, classes: Iterable[type]) -> None:
        super().__init__(io.BytesIO(data))
        self._classes = {(each.__module__, each.__name__): each for each in classes}

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in self._classes:
            raise pickle.UnpicklingError(f"{module}.{name} is no plain value")
        return self._classes[module, name]


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


@lru_cache(maxsize=1)
def _release() -> str:
    """A digest of the whole package, so that no upgrade can meet a stale cache."""
    package = Path(__file__).parents[2]
    checksum = 0
    for folder, inner, names in os.walk(package):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123  (a Path each doubles the time)
                checksum = zlib.crc32(file.read(), checksum)
    return f"{checksum:08x}"
