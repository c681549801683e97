"""Which path has which role. Nothing else decides that."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from gitmemory.core.base.config import NO_CONFIG, USUAL_CAPS, Config, Paths
from gitmemory.core.base.globs import fits, is_glob
from gitmemory.core.base.layouts import Limit, Tool
from gitmemory.core.base.names import DATA_ENDINGS, USUAL_PATHS
from gitmemory.core.base.root import Root
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.charter import CHARTER, imports_in
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES, is_note, is_ours
from gitmemory.core.formats.role import Role
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.store.elsewhere import folders_with_marks
from gitmemory.core.store.other_tools import recognised
from gitmemory.core.store.topics import topics_in

_IMPORT_HOPS = 5  # the most that any client follows

Find = Callable[[tuple[str, ...]], list[str]]  # the files that fit any of these patterns


class Home(NamedTuple):
    role: Role
    named: str  # as the config has it
    path: str  # as the snapshot spells it, behind any link; the file need not exist


@dataclass(frozen=True)
class Layout:
    """The memory files of one snapshot, in ritual order. Notes may be many, so they are known by their globs."""

    homes: tuple[Home, ...]
    found: frozenset[str]  # the homes that no setting names: they were recognised, imported or matched by a glob
    note_globs: tuple[str, ...]
    tools: tuple[Tool, ...]
    root: Root
    memory_globs: tuple[str, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, config: Config) -> Layout:
        """A path has one role. A name comes before a glob, the charter after the other roles, and imports last."""
        tools = _tools(snapshot, config)
        find = cache(partial(files_in, snapshot))  # on the disk, each search reads git's whole index
        wanted = {
            role: _wanted(snapshot, config, tools, role, find)
            for role in sorted(ROLES.values(), key=lambda each: each is CHARTER)
        }
        homes: dict[str, Home] = {}

        def take(role: Role, names: Iterable[str]) -> None:
            for name in names:
                path = snapshot.locate(name) or name
                is_data = role is MEMORY and path.endswith(DATA_ENDINGS)
                homes.setdefault(path, Home(DATA if is_data else role, name, path))

        for role, (named, _) in wanted.items():
            take(role, named)
        named_paths = {*homes}
        for is_wild in (False, True):
            for role, (_, patterns) in wanted.items():
                take(role, find(tuple(pattern for pattern in patterns if is_glob(pattern) == is_wild)))
        charters = [path for path, home in homes.items() if home.role is CHARTER]
        take(CHARTER, with_imports(snapshot, *charters, but=homes.keys() - {*charters}))
        notes = config.files.get(NOTES.name, Paths(globs=tuple(glob for tool in tools for glob in tool.notes)))
        in_order = tuple(home for role in (*ROLES.values(), DATA) for home in homes.values() if home.role is role)
        found, globs = frozenset(homes.keys() - named_paths), tuple(dict.fromkeys([*notes.globs, *topics_in(snapshot)]))
        return cls(in_order, found, globs, tuple(tools), snapshot.root, tuple(filter(is_glob, wanted[MEMORY].globs)))

    @property
    def is_another_tools(self) -> bool:
        """Whether another tool keeps its memory here. Our own files then start with their first entry."""
        return any(tool.has_memory for tool in self.tools)

    def paths(self, role: Role | None = None) -> list[str]:
        """The files of one role, or of all. Notes are not among them."""
        return [home.path for home in self.homes if role in (None, home.role)]

    def primary(self, role: Role) -> str | None:
        """The file that writers use. None where the role is turned off."""
        return next(iter(self.paths(role)), None)

    def role_of(self, path: str) -> Role | None:
        if role := next((home.role for home in self.homes if home.path == path), None):
            return role
        if any(fits(path, glob) for glob in self.memory_globs):  # it is not there, or no longer
            return DATA if path.endswith(DATA_ENDINGS) else MEMORY
        return NOTES if is_note(path, self.note_globs, self.root) else None

    def is_note(self, path: str) -> bool:
        return self.role_of(path) is NOTES

    def is_named(self, path: str) -> bool:
        """Whether a setting, or its default, names this very file. Only then must it exist and be readable."""
        return path not in self.found and path in self.paths()

    def notes(self, snapshot: Snapshot) -> list[str]:
        fitting = {path for glob in self.note_globs for path in snapshot.matching(glob)}
        return sorted(path for path in fitting - {*self.paths()} if not is_ours(path, self.root))

    def limits(self, path: str) -> list[Limit]:
        """The limits of the tool whose layout gave the file its role."""
        role = self.role_of(path) if self.tools else None
        givers = (
            tool for tool in self.tools if role and any(fits(path, pattern) for pattern in tool.patterns(role.name))
        )
        giver = next(givers, None)
        if not giver:
            return []
        return [limit for limit in giver.limits if any(fits(path, glob) for glob in limit.globs)]

    def is_capped(self, path: str, policy: Config) -> bool:
        """Until the config is strict or sets caps, a file that has its own tool's limit gets no cap of ours."""
        return policy.strict or policy.caps is not USUAL_CAPS or not self.limits(path)

    def divides(self, path: str) -> bool:
        """Whether its tool wants a divider between entries, even if the file has none yet."""
        return any(tool.divides and any(fits(path, each) for each in tool.memory) for tool in self.tools)

    def reader_of(self, path: str) -> Role:
        """How to read any Markdown file. One with no role is read as its name suggests."""
        name = re.sub(r"(?i)\bto[-_ ]?do", "todo", posixpath.basename(path))
        words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
        suggested = (role for role in ROLES.values() if words.intersection(role.cues))
        return self.role_of(path) or (DATA if path.endswith(DATA_ENDINGS) else next(suggested, MEMORY))

    def is_guarded(self, path: str) -> bool:
        """Whether any rule judges a change to this path."""
        return is_ours(path, self.root) or self.role_of(path) is not None

    def unsearched(self) -> set[str]:
        """The files that `search` and `log` leave out unless they are named."""
        return {home.path for home in self.homes if not home.role.is_searched}

    def traced(self, former: Iterable[str]) -> dict[str, Role]:
        """The files that share a lineage: the homes, and the memory's `former` files."""
        roles = {home.path: home.role for home in self.homes}
        return roles | {path: self.reader_of(path) for path in sorted(former) if path not in roles}


def is_borrowed(layout: Layout, config: Config) -> bool:
    """Whether the memory was adopted as another tool or its owner laid it out. Our own files then wait for an entry."""
    return layout.is_another_tools or (not config.strict and MEMORY.name in config.files)


def usual_files(*snapshots: Snapshot) -> dict[str, str]:
    """Where each role's file is when no config says: under a usual name in the first snapshot that has one."""
    usual = {name: [*map(snapshots[0].root.path, paths)] for name, paths in USUAL_PATHS.items()}
    return {
        name: next((path for snapshot in snapshots for path in paths if snapshot.spelled(path)), paths[0])
        for name, paths in usual.items()
    }


def files_in(snapshot: Snapshot, patterns: Iterable[str]) -> list[str]:
    """The files that are there, for some paths and globs."""
    found = (
        snapshot.matching(pattern) if is_glob(pattern) else [snapshot.spelled(pattern) or ""] for pattern in patterns
    )
    return [path for paths in found for path in paths if path and snapshot.is_file(snapshot.locate(path) or path)]


def recognised_patterns(root: Root, tools: Sequence[Tool], role: Role, find: Find) -> list[str]:
    """Charters add up, and so do the memories of several folders. Else the first layout that has a file gives it."""
    if role is CHARTER and tools:
        return [*(each for tool in tools for each in tool.charter), *map(root.path, USUAL_PATHS[CHARTER.name])]
    firsts: dict[str, Sequence[str]] = {}
    for tool in tools:
        if find(patterns := tuple(tool.patterns(role.name))):
            firsts.setdefault(tool.folder if role.may_be_many else "", patterns)
    return [pattern for patterns in firsts.values() for pattern in patterns]


def with_imports(snapshot: Snapshot, *paths: str, but: Collection[str] = ()) -> list[str]:
    """These files, and then those that they import. An import of a file in `but` is not followed."""
    found, fresh = [*paths], [*paths]
    for _ in range(_IMPORT_HOPS):
        imported = dict.fromkeys(each for path in fresh for each in _imported(snapshot, path))
        fresh = [path for path in imported if path not in found and path not in but]
        found += fresh
    return found


def _tools(snapshot: Snapshot, config: Config) -> list[Tool]:
    """The layouts at the root and, if those keep no memory, in any folder below. A config has named its folders."""
    root = snapshot.root
    tools = recognised(snapshot, root.folder)
    if any(tool.has_memory for tool in tools) or snapshot.spelled(config.defaults[MEMORY.name]):
        return tools
    if config.format == NO_CONFIG:
        folders = folders_with_marks(snapshot.repository)
    else:
        paths = (path for each in config.files.values() for path in (*each.named, *each.globs))
        above = {str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]}
        folders = sorted(folder for folder in above if root.inner(folder) and not is_glob(folder))
    found: list[Tool] = []
    for folder in folders:
        if not any(Root(tool.folder).inner(folder) for tool in found):  # else it is a part of that layout
            found += [tool for tool in recognised(snapshot, folder) if tool.has_memory]
    return tools + found


def _wanted(snapshot: Snapshot, config: Config, tools: Sequence[Tool], role: Role, find: Find) -> Paths:
    """The names that are set, and the patterns to look for. No layout takes the place of a usual file that is there."""
    if role.name in config.files:
        return config.files[role.name]
    usual, patterns = config.defaults[role.name], tuple(recognised_patterns(snapshot.root, tools, role, find))
    found = [] if config.format == 1 or snapshot.spelled(usual) else find(patterns)
    is_yet_to_come = role is MEMORY and patterns[:1] == (usual,) and not any(each.endswith(usual) for each in found)
    if found and not is_yet_to_come:
        return Paths((), patterns)
    return Paths((usual,), patterns if role.may_be_many else ())


def _imported(snapshot: Snapshot, path: str) -> Iterator[str]:
    text = decode_old(snapshot.read(path) or b"") if snapshot.is_file(path) else ""
    for written in imports_in(text):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), written))
        if (found := snapshot.locate(target)) and found != snapshot.root.config and snapshot.is_file(found):
            yield found
