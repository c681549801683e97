"""A memory's root: the folder that has its config, its files and its runs. Imports little, as hooks start here."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.core.base import names
from gitmemory.core.text.patterns import regex

_RECORD = regex(rf"{names.RUNS}/[0-9]{{8}}T[0-9]{{6}}-\w+\.md")  # runs/20260302T090000-k3x9.md


class Root(NamedTuple):
    """Every path in the package is from the repository's top. A root turns its own fixed names into such paths."""

    folder: str = ""  # the top

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}" if self.folder else name

    def inner(self, path: str) -> str:
        """The path from this root, or "" for one outside it."""
        return path.removeprefix(self.path("")) if path.startswith(self.path("")) else ""

    def keeps(self, path: str) -> bool:
        """Whether the path is in one of our own folders, such as runs/."""
        return names.is_in_our_folders(self.inner(path))

    def is_record(self, path: str) -> bool:
        """Return whether the path is a run's record. The owner may keep other files in the same folder."""
        return bool(_RECORD.fullmatch(self.inner(path)))

    def holds(self, other: Root) -> bool:
        return other == self or bool(self.inner(other.folder))

    @property
    def key(self) -> str:
        """A folder for what is kept of it in the git folder. That of the top is the one that it always had."""
        return self.folder and f"roots/{self.folder.replace('%', '%25').replace('/', '%2F')}"

    @property
    def config(self) -> str:
        return self.path(names.CONFIG_PATH)

    @property
    def runs(self) -> str:
        return self.path(names.RUNS)

    @property
    def schedules(self) -> str:
        return self.path(names.SCHEDULES)

    @property
    def quarantine(self) -> str:
        return self.path(names.QUARANTINE)

    @property
    def pause(self) -> str:
        return self.path(names.PAUSE_PATH)


TOP = Root()


def roots_among(paths: list[str]) -> list[Root]:
    """The roots whose configs are among these paths, the outer ones first."""
    folders = (path.rpartition("/") for path in paths if path.endswith(names.CONFIG_PATH))
    return sorted({Root(folder) for folder, _, name in folders if name == names.CONFIG_PATH and _may_be_root(folder)})


def _may_be_root(folder: str) -> bool:
    """A config that was set aside makes none."""
    return names.QUARANTINE not in folder.split("/")[:-1]


def owner_of(path: str, roots: list[Root]) -> Root:
    """The nearest root above a path."""
    return max((root for root in roots if root.inner(path)), default=TOP)


def roots_above(path: str) -> list[Root]:
    """Each folder below the top that could be a path's root, the nearest first."""
    parts = path.split("/")
    folders = ("/".join(parts[:count]) for count in range(len(parts) - 1, 0, -1))
    return [Root(folder) for folder in folders if _may_be_root(folder)]
