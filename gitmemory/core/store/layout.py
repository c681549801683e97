"""Decide which path has which role. No other module decides that.

A role is what a file is for: the charter (the agent's instructions), directives, ledger, to-do list, memory or notes.
A file gets its role from the config, from its usual name, from the known layout of another tool, by being named in the
charter, or by being imported into the charter with `@path`.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from gitmemory.core.base.config import DEFAULT_CAPS, NO_CONFIG, Config, RolePaths
from gitmemory.core.base.globs import escape_for_git, is_glob, matches_glob
from gitmemory.core.base.layouts import SizeLimit, ToolLayout
from gitmemory.core.base.names import DATA_EXTENSIONS, EVIDENCE_FOLDER, MANAGED_FOLDERS, STANDARD_PATHS
from gitmemory.core.base.root import Root
from gitmemory.core.formats import ROLES
from gitmemory.core.formats.charter import CHARTER, find_imports
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES, is_note, is_reserved_path
from gitmemory.core.formats.role import Role
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.listed_files import find_listed_layout
from gitmemory.core.store.other_tools import find_tools
from gitmemory.core.store.topics import read_topic_paths
from gitmemory.core.text.patterns import regex

_MAX_IMPORT_DEPTH = 5  # no agent client follows a longer chain of imports

# Matches "To-Do", "to_do" and "TODO".
_TODO_SPELLING = regex(r"(?i)\bto[-_ ]?do")
# Matches each word of a file name: "owner", "Directives" and "CEO" in "ownerDirectives-CEO".
_WORD_IN_NAME = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

# A function that returns the existing files that match any of some paths and globs.
_FindFiles = Callable[[tuple[str, ...]], list[str]]


class RoleFile(NamedTuple):
    """A file that has a role. The file need not exist."""

    role: Role
    configured_path: str  # the path as the config gives it
    path: str  # the path as the snapshot spells it, after following a symbolic link


@dataclass(frozen=True)
class Layout:
    """The roles of the files in one snapshot."""

    files: tuple[RoleFile, ...]  # all the files except notes, in the order in which an agent reads them
    discovered_paths: frozenset[
        str
    ]  # the paths that no setting names: they were recognised, imported or matched by a glob
    note_globs: tuple[str, ...]  # there can be many notes, so they are not listed one by one
    tools: tuple[ToolLayout, ...]  # the layouts of other tools that were recognised
    root: Root
    memory_globs: tuple[str, ...]

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot, config: Config) -> Layout:
        """Work out the layout of a snapshot.

        A path gets the first role that claims it. Named files are claimed first, then the files found by a search, and
        last the charter's imports. At each step, the charter comes after the other roles.
        """
        # In the work tree, each search reads git's whole index.
        find_files = cache(partial(find_existing_files, snapshot))
        tools = _find_layouts(snapshot, config, find_files)
        roles = sorted(ROLES.values(), key=lambda role: role is CHARTER)
        paths_by_role = {role: _paths_for_role(snapshot, config, tools, role, find_files) for role in roles}

        claimed: dict[str, RoleFile] = {}
        for role, paths in paths_by_role.items():
            _claim_files(claimed, snapshot, role, paths.named)
        named_paths = set(claimed)

        # Some search patterns are exact paths, and those win over the patterns with wildcards.
        for role, paths in paths_by_role.items():
            exact_patterns = tuple(pattern for pattern in paths.globs if not is_glob(pattern))
            _claim_files(claimed, snapshot, role, find_files(exact_patterns))
        for role, paths in paths_by_role.items():
            wildcard_patterns = tuple(pattern for pattern in paths.globs if is_glob(pattern))
            _claim_files(claimed, snapshot, role, find_files(wildcard_patterns))

        charter_paths = [path for path, file in claimed.items() if file.role is CHARTER]
        other_paths = claimed.keys() - set(charter_paths)
        _claim_files(claimed, snapshot, CHARTER, follow_imports(snapshot, *charter_paths, exclude=other_paths))

        reading_order = [*ROLES.values(), DATA]
        files = sorted(claimed.values(), key=lambda file: reading_order.index(file.role))
        return cls(
            files=tuple(files),
            discovered_paths=frozenset(claimed.keys() - named_paths),
            note_globs=_note_globs(snapshot, config, tools),
            tools=tuple(tools),
            root=snapshot.root,
            memory_globs=tuple(pattern for pattern in paths_by_role[MEMORY].globs if is_glob(pattern)),
        )

    def paths(self, role: Role | None = None) -> list[str]:
        """Return the paths of one role or, without a role, of all roles except the notes."""
        return [file.path for file in self.files if role in (None, file.role)]

    def primary_path(self, role: Role) -> str | None:
        """Return the role's main file, which new entries are written to. Return None if the role is turned off."""
        paths = self.paths(role)
        return paths[0] if paths else None

    def role_of(self, path: str) -> Role | None:
        for file in self.files:
            if file.path == path:
                return file.role

        # A memory file that does not exist in this snapshot can still match a glob.
        if _matches_any(path, self.memory_globs):
            return DATA if path.endswith(DATA_EXTENSIONS) else MEMORY
        if is_note(path, self.note_globs, self.root):
            return NOTES
        return None

    def role_for_parsing(self, path: str) -> Role:
        """Return the role whose format a file should be parsed in. For a file without a role, guess from its name."""
        role = self.role_of(path)
        if role:
            return role
        if path.endswith(DATA_EXTENSIONS):
            return DATA
        return _guess_role_from_name(posixpath.basename(path))

    def is_note(self, path: str) -> bool:
        return self.role_of(path) is NOTES

    def is_named(self, path: str) -> bool:
        """Return whether a setting or its default names exactly this file. Only such a file must exist and be valid."""
        return path not in self.discovered_paths and path in self.paths()

    def is_guessed(self, path: str) -> bool:
        """Return whether only the charter's wording gives this file its role. A guess may warn, but never refuse."""
        tool = self._tool_of(path)
        return bool(tool and tool.is_guessed)

    def git_globs(self) -> list[str]:
        """Return globs for git that cover every file with a role, including the notes."""
        return [*map(escape_for_git, self.paths()), *self.memory_globs, *self.note_globs]

    def checked_globs(self) -> list[str]:
        """Return globs for git that cover at least every path for which `is_checked_by_rules` is true."""
        names = [escape_for_git(self.root.path(name)) for name in (*MANAGED_FOLDERS, EVIDENCE_FOLDER)]
        contents = [f"{name}/**" for name in names]
        return [*self.git_globs(), escape_for_git(self.root.config_path), *names, *contents, "**/SKILL.md"]

    def is_checked_by_rules(self, path: str) -> bool:
        """Return whether any rule checks changes to this path."""
        return is_reserved_path(path, self.root) or self.role_of(path) is not None

    def note_paths(self, snapshot: Snapshot) -> list[str]:
        """Return the sorted paths of all the notes in a snapshot."""
        candidates = set(snapshot.find_matching_files(*self.note_globs)) - set(self.paths())
        return sorted(path for path in candidates if not is_reserved_path(path, self.root))

    def tool_limits(self, path: str) -> list[SizeLimit]:
        """Return the size limits for a file, from the other tool whose layout gave the file its role."""
        tool = self._tool_of(path)
        if not tool:
            return []
        return [limit for limit in tool.limits if _matches_any(path, limit.globs)]

    def _tool_of(self, path: str) -> ToolLayout | None:
        """Return the first layout that gives a file the role that it has."""
        role = self.role_of(path) if self.tools else None
        if not role:
            return None
        return next((tool for tool in self.tools if _matches_any(path, tool.patterns_for(role.name))), None)

    def is_capped(self, path: str, config: Config) -> bool:
        """Return whether gitmemory's size cap applies to a file.

        A file that already has a limit from another tool is exempt, unless the config is strict or sets [caps].
        """
        sets_caps = config.caps is not DEFAULT_CAPS
        return config.strict or sets_caps or not self.tool_limits(path)

    def needs_divider(self, path: str) -> bool:
        """Return whether the file's tool needs a divider line between entries, even if the file has none yet."""
        return any(tool.needs_divider and _matches_any(path, tool.memory) for tool in self.tools)

    def unsearched_paths(self) -> set[str]:
        """Return the files that `search` and `log` skip unless the user names them."""
        return {file.path for file in self.files if not file.role.is_searched}

    def roles_in_lineage(self, former_paths: Iterable[str]) -> dict[str, Role]:
        """Return the role of each file whose history is traced together: the current files, and former memory files."""
        roles = {file.path: file.role for file in self.files}
        for path in sorted(former_paths):
            if path not in roles:
                roles[path] = self.role_for_parsing(path)
        return roles


def has_foreign_layout(layout: Layout, config: Config) -> bool:
    """Return whether the memory keeps a layout that another tool, or its owner, chose before gitmemory was adopted.

    In that case, gitmemory creates each of its own files only when there is a first entry to write.
    """
    if any(tool.has_memory for tool in layout.tools):
        return True
    return not config.strict and MEMORY.name in config.files


def find_standard_files(*snapshots: Snapshot) -> dict[str, str]:
    """Return the path of each role for a repository without a config.

    This is the first usual name that exists, trying the snapshots in order. If none exists, it is the default name.
    """
    root = snapshots[0].root
    files = {}
    for role_name, usual_names in STANDARD_PATHS.items():
        candidates = [root.path(name) for name in usual_names]
        files[role_name] = _first_existing_path(snapshots, candidates) or candidates[0]
    return files


def find_existing_files(snapshot: Snapshot, patterns: Iterable[str]) -> list[str]:
    """Return the existing files that match some paths and globs, in the order of the patterns."""
    paths = []
    for pattern in patterns:
        if is_glob(pattern):
            paths += snapshot.find_matching_files(pattern)
        elif actual_path := snapshot.find_path(pattern):
            paths.append(actual_path)
    return [path for path in paths if snapshot.is_file(snapshot.resolve_path(path) or path)]


def patterns_from_tools(root: Root, tools: Sequence[ToolLayout], role: Role, find_files: _FindFiles) -> list[str]:
    """Return the paths and globs that the recognised tools give to a role.

    The charters of all tools are combined. For another role, the first tool with an existing file wins. If the role
    can have several files, there is one such winner in each folder.
    """
    patterns: list[str] = []
    if role is CHARTER and tools:
        for tool in tools:
            patterns += tool.charter
        return patterns + [root.path(name) for name in STANDARD_PATHS[CHARTER.name]]

    decided_folders = set()
    for tool in tools:
        folder = tool.folder if role.allows_several_files else ""
        tool_patterns = tuple(tool.patterns_for(role.name))
        if folder not in decided_folders and find_files(tool_patterns):
            decided_folders.add(folder)
            patterns += tool_patterns
    return patterns


def follow_imports(snapshot: Snapshot, *paths: str, exclude: Collection[str] = ()) -> list[str]:
    """Return these files, followed by the files that they import, directly or not. Excluded files are not followed."""
    all_paths = list(paths)
    new_paths = list(paths)
    for _ in range(_MAX_IMPORT_DEPTH):
        imported_paths: list[str] = []
        for path in new_paths:
            imported_paths += _direct_imports(snapshot, path)
        new_paths = [path for path in dict.fromkeys(imported_paths) if path not in all_paths and path not in exclude]
        all_paths += new_paths
    return all_paths


def _direct_imports(snapshot: Snapshot, path: str) -> Iterator[str]:
    """Yield the existing files that a file imports with `@path`. The config is never an import."""
    if not snapshot.is_file(path):
        return

    folder = posixpath.dirname(path)
    for relative_path in find_imports(decode_leniently(snapshot.read(path) or b"")):
        target = snapshot.resolve_path(posixpath.normpath(posixpath.join(folder, relative_path)))
        if target and target != snapshot.root.config_path and snapshot.is_file(target):
            yield target


def _find_layouts(snapshot: Snapshot, config: Config, find_files: _FindFiles) -> list[ToolLayout]:
    """Return the layouts of other tools. If there is no memory file, add the files that the charter names.

    That needs a repository with no config. A config has already settled what the memory is, and what the rules check.
    """
    tools = find_tools(snapshot, config)
    if config.format != NO_CONFIG or snapshot.find_path(config.default_files[MEMORY.name]):
        return tools
    if patterns_from_tools(snapshot.root, tools, MEMORY, find_files):
        return tools

    charter_patterns = [snapshot.root.path(name) for name in STANDARD_PATHS[CHARTER.name]]
    charter_patterns += [pattern for tool in tools for pattern in tool.charter]
    charter_paths = [snapshot.resolve_path(path) or path for path in find_files(tuple(charter_patterns))]
    listed_layout = find_listed_layout(snapshot, follow_imports(snapshot, *charter_paths))
    return [*tools, listed_layout] if listed_layout else tools


def _paths_for_role(
    snapshot: Snapshot, config: Config, tools: Sequence[ToolLayout], role: Role, find_files: _FindFiles
) -> RolePaths:
    """Return the named files of a role, and the patterns with which to search for more."""
    if role.name in config.files:
        return config.files[role.name]

    default_path = config.default_files[role.name]
    patterns = tuple(patterns_from_tools(snapshot.root, tools, role, find_files))

    # Another tool's files can replace the default file, but not if that file exists, and never under config format 1.
    may_replace_default = config.format != 1 and not snapshot.find_path(default_path)
    tool_files = find_files(patterns) if may_replace_default else []
    if tool_files:
        # If the tool's main memory file is our default file and does not exist yet, it still has to be named.
        default_is_tools_main_file = role is MEMORY and patterns[0] == default_path
        default_was_found = any(path.endswith(default_path) for path in tool_files)
        if default_was_found or not default_is_tools_main_file:
            return RolePaths(named=(), globs=patterns)

    return RolePaths(named=(default_path,), globs=patterns if role.allows_several_files else ())


def _claim_files(claimed: dict[str, RoleFile], snapshot: Snapshot, role: Role, names: Iterable[str]) -> None:
    """Add these files to `claimed` with a role, except those that already have one."""
    for name in names:
        path = snapshot.resolve_path(name) or name
        is_data_memory = role is MEMORY and path.endswith(DATA_EXTENSIONS)
        claimed.setdefault(path, RoleFile(DATA if is_data_memory else role, name, path))


def _note_globs(snapshot: Snapshot, config: Config, tools: Sequence[ToolLayout]) -> tuple[str, ...]:
    globs: list[str] = []
    if NOTES.name in config.files:
        globs += config.files[NOTES.name].globs
    else:
        for tool in tools:
            globs += tool.notes
    globs += read_topic_paths(snapshot)
    return tuple(dict.fromkeys(globs))


def _guess_role_from_name(file_name: str) -> Role:
    normalised_name = _TODO_SPELLING.sub("todo", file_name)
    words = {word.lower() for word in _WORD_IN_NAME.findall(normalised_name)}
    for role in ROLES.values():
        if words.intersection(role.filename_hints):
            return role
    return MEMORY


def _first_existing_path(snapshots: Sequence[Snapshot], paths: Sequence[str]) -> str | None:
    for snapshot in snapshots:
        for path in paths:
            if snapshot.find_path(path):
                return path
    return None


def _matches_any(path: str, globs: Iterable[str]) -> bool:
    return any(matches_glob(path, glob) for glob in globs)
