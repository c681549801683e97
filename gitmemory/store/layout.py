"""Which path has which role. Nothing else decides that."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from typing import NamedTuple

from gitmemory.core.config import DEFAULT_FILES, Config
from gitmemory.core.names import CONFIG_PATH, USUAL_PATHS, is_in_our_folders
from gitmemory.repo.snapshots import Snapshot
from gitmemory.roles import ROLES
from gitmemory.roles.charter import CHARTER
from gitmemory.roles.memory import MEMORY
from gitmemory.roles.role import Role


class Home(NamedTuple):
    role: Role
    named: str  # as the config has it
    path: str  # as the snapshot spells it, behind any link; the file need not exist


@dataclass(frozen=True)
class Layout:
    """The memory files of one snapshot, in ritual order."""

    homes: tuple[Home, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, config: Config) -> Layout:
        return cls(tuple(Home(ROLES[name], path, snapshot.locate(path) or path) for name, path in config.files.items()))

    def paths(self, role: Role | None = None) -> list[str]:
        """The files of one role, or of all."""
        return [home.path for home in self.homes if role in (None, home.role)]

    def primary(self, role: Role) -> str | None:
        """The file that writers use. None where the role is turned off."""
        return next(iter(self.paths(role)), None)

    def role_of(self, path: str) -> Role | None:
        return next((home.role for home in self.homes if home.path == path), None)

    def reader_of(self, path: str) -> Role:
        """How to read any Markdown file. One with no role is read as its name suggests."""
        name = posixpath.basename(path).lower()
        suggested = (role for role in ROLES.values() if any(cue in name for cue in role.cues))
        return self.role_of(path) or next(suggested, MEMORY)

    def is_guarded(self, path: str) -> bool:
        """Whether any rule judges a change to this path."""
        return path == CONFIG_PATH or is_in_our_folders(path) or self.role_of(path) is not None

    def unsearched(self) -> set[str]:
        """The files that `search` and `log` leave out unless they are named."""
        return {home.path for home in self.homes if not home.role.is_searched}

    def traced(self, path: str | None = None) -> dict[str, Role]:
        """The files that share a lineage: the memory files or, if `path` is none of them, that file alone."""
        if path and not self.role_of(path):
            return {path: self.reader_of(path)}
        return {home.path: home.role for home in self.homes}


def usual_files(*snapshots: Snapshot) -> dict[str, str]:
    """Where each role's file is when no config says: under a usual name in the first snapshot that has one."""
    return {
        name: next((path for snapshot in snapshots for path in paths if snapshot.spelled(path)), paths[0])
        for name, paths in USUAL_PATHS.items()
    }


class Adoption(NamedTuple):
    """The files that `init` sets up."""

    files: dict[str, str]
    imported: str  # another tool's charter, which ours must import; or ""


def adoption(tree: Snapshot, config: Config) -> Adoption:
    """Claude Code reads only CLAUDE.md, so an AGENTS.md gets one that imports it."""
    files = {name: tree.spelled(path) or path for name, path in config.files.items()}
    if tree.read(CONFIG_PATH) is None and files[CHARTER.name].lower() == "agents.md":
        return Adoption(files | {CHARTER.name: DEFAULT_FILES[CHARTER.name]}, files[CHARTER.name])
    return Adoption(files, "")
