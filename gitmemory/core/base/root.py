"""The root of a memory: the folder that contains its config, its files and its runs.

A repository can have several memories, each in its own folder. Everywhere in gitmemory, paths are relative to the top
of the repository, and a `Root` converts between those and paths relative to the memory.

Every git hook imports this module, so it imports little.
"""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.core.base import names
from gitmemory.core.text.patterns import regex

# Matches "runs/20260302T090000-k3x9.md".
_RUN_RECORD_PATH = regex(rf"{names.RUNS_FOLDER}/[0-9]{{8}}T[0-9]{{6}}-\w+\.md")


class Root(NamedTuple):
    """The folder of one memory."""

    folder: str = ""  # relative to the top of the repository; "" is the top itself

    def path(self, name: str) -> str:
        """Convert a path relative to this root to a path relative to the top of the repository."""
        return f"{self.folder}/{name}" if self.folder else name

    def relative_path(self, path: str) -> str:
        """Convert a repository path to a path relative to this root. Return "" if the path is outside this root."""
        prefix = self.path("")
        if not path.startswith(prefix):
            return ""
        return path.removeprefix(prefix)

    def is_managed_path(self, path: str) -> bool:
        """Return whether the path is in a folder that gitmemory manages for this root, such as runs/."""
        return names.is_in_managed_folder(self.relative_path(path))

    def is_run_record(self, path: str) -> bool:
        """Return whether the path is a run record. The owner may keep other files in runs/ too."""
        return bool(_RUN_RECORD_PATH.fullmatch(self.relative_path(path)))

    def contains(self, other: Root) -> bool:
        """Return whether the other root is this one, or is in one of its subfolders."""
        return other == self or bool(self.relative_path(other.folder))

    @property
    def state_subfolder(self) -> str:
        """The subfolder for this root's caches and state in the git folder, such as "roots/agents%2Fsales".

        It is "" for the top of the repository, so that the files of earlier releases are still found.
        """
        if not self.folder:
            return ""
        escaped_folder = self.folder.replace("%", "%25").replace("/", "%2F")
        return f"roots/{escaped_folder}"

    @property
    def config_path(self) -> str:
        return self.path(names.CONFIG_PATH)

    @property
    def runs_folder(self) -> str:
        return self.path(names.RUNS_FOLDER)

    @property
    def schedules_folder(self) -> str:
        return self.path(names.SCHEDULES_FOLDER)

    @property
    def quarantine_folder(self) -> str:
        return self.path(names.QUARANTINE_FOLDER)

    @property
    def pause_path(self) -> str:
        return self.path(names.PAUSE_PATH)


TOP_ROOT = Root()


def roots_from_config_paths(paths: list[str]) -> list[Root]:
    """Return a root for each config file among these paths. Outer roots come before the roots inside them."""
    roots = set()
    for path in paths:
        if not path.endswith(names.CONFIG_PATH):
            continue
        folder, _, file_name = path.rpartition("/")
        if file_name == names.CONFIG_PATH and not _is_quarantined(folder):
            roots.add(Root(folder))
    return sorted(roots)


def find_innermost_root(path: str, roots: list[Root]) -> Root:
    """Return the innermost of these roots that contains the path, or the top of the repository if none does."""
    containing_roots = [root for root in roots if root.relative_path(path)]
    return max(containing_roots, default=TOP_ROOT)


def possible_roots_above(path: str) -> list[Root]:
    """Return each parent folder of a path as a possible root, nearest first. The top of the repository is left out."""
    parts = path.split("/")
    roots = []
    for depth in reversed(range(1, len(parts))):
        folder = "/".join(parts[:depth])
        if not _is_quarantined(folder):
            roots.append(Root(folder))
    return roots


def _is_quarantined(folder: str) -> bool:
    """Return whether a folder is inside quarantine/. A config that was moved there does not make it a root."""
    parent_names = folder.split("/")[:-1]
    return names.QUARANTINE_FOLDER in parent_names
