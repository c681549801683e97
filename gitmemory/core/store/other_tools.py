"""Recognise the memory files of other agent tools in a snapshot.

The known layouts are listed in `base/layouts.py`. A layout is recognised when its marker files exist and, if it has a
content test, its files pass that test.
"""

from __future__ import annotations

import posixpath
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import PurePosixPath

from gitmemory.core.base.config import NO_CONFIG, Config
from gitmemory.core.base.globs import is_glob, name_matches
from gitmemory.core.base.layouts import LAYOUTS, ContentTest, ToolLayout, with_claude_limits
from gitmemory.core.base.names import MANAGED_FOLDERS, STANDARD_PATHS
from gitmemory.core.base.root import Root
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.snapshots import Snapshot, Subfolder
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.hidden import match_front_matter, uses_entry_dividers
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.discovery import find_layout_folders
from gitmemory.core.text.patterns import regex

# Matches a link to a Markdown file in the same folder, such as "[Billing](./billing.md#fees)". The group is the name.
SIBLING_LINK = regex(r"\]\(<?(?:\./)?([^/)#>]+\.md)[)#>]")

_MAX_SAMPLED_FOLDERS = 12  # when looking for basic-memory's front matter, one note is read in each
_BASIC_MEMORY_KEYS = {"permalink", "title", "type"}


def find_tools(snapshot: Snapshot, config: Config) -> list[ToolLayout]:
    """Return the layouts in the memory's root folder. If that folder has no memory, add the layouts in subfolders."""
    tools = recognise_layouts(snapshot, snapshot.root.folder)
    if any(tool.has_memory for tool in tools) or snapshot.find_path(config.default_files[MEMORY.name]):
        return tools

    nested_tools: list[ToolLayout] = []
    for folder in _subfolders_to_search(snapshot, config):
        is_part_of_known_layout = any(Root(tool.folder).relative_path(folder) for tool in nested_tools)
        if not is_part_of_known_layout:
            nested_tools += [tool for tool in recognise_layouts(snapshot, folder) if tool.has_memory]
    return tools + nested_tools


def _subfolders_to_search(snapshot: Snapshot, config: Config) -> list[str]:
    """Return the folders of the files that the config names or, without a config, the folders with marker files."""
    if config.format == NO_CONFIG:
        return find_layout_folders(snapshot.repository)

    folders: set[str] = set()
    for role_paths in config.files.values():
        for pattern in (*role_paths.named, *role_paths.globs):
            parents = PurePosixPath(pattern).parents[:-1]  # the last parent is "."
            folders.update(str(parent) for parent in parents)
    return sorted(folder for folder in folders if snapshot.root.relative_path(folder) and not is_glob(folder))


@lru_cache(maxsize=64)
def recognise_layouts(snapshot: Snapshot, folder: str) -> list[ToolLayout]:
    """Return the layouts that are in one folder, the more specific ones first."""
    folder_snapshot = Subfolder(snapshot, Root(folder))
    tools_by_name: dict[str, ToolLayout] = {}
    for tool in _candidate_layouts():
        if tool.name not in tools_by_name and _has_layout(folder_snapshot, tool):
            tools_by_name[tool.name] = with_claude_limits(tool.with_folder(folder))
    return list(tools_by_name.values())


@lru_cache(maxsize=1)
def _candidate_layouts() -> list[ToolLayout]:
    """Return every known layout, each followed by a copy for each subfolder in which it may be instead."""
    candidates = []
    for tool in LAYOUTS:
        candidates.append(tool)
        candidates += [tool.with_folder(subfolder) for subfolder in tool.alternative_folders]
    return candidates


def _has_layout(snapshot: Snapshot, tool: ToolLayout) -> bool:
    if not all(_has_any_path(snapshot, *group) for group in tool.markers):
        return False
    if tool.test is None:
        return True
    passes_test = _CONTENT_TESTS[tool.test]
    return passes_test(snapshot, tool)


# The content tests


def _has_divided_memory(snapshot: Snapshot, tool: ToolLayout) -> bool:
    """Return whether a memory file separates its entries with "§" lines."""
    return any(uses_entry_dividers(_read_text(snapshot, path)) for path in tool.memory)


def _has_index_memory(snapshot: Snapshot, tool: ToolLayout) -> bool:
    """Return whether most bullets of the memory file link to a file beside it, and at least one such file exists."""
    (index_path,) = tool.memory
    text = _read_text(snapshot, index_path)
    if ".md" not in text:
        return False

    bullets = [line for line in text.split("\n") if BULLET.match(line)]
    folder = posixpath.dirname(index_path)
    linked_paths = []
    for bullet in bullets:
        link = SIBLING_LINK.search(bullet)
        if link:
            linked_paths.append(posixpath.join(folder, link[1]))

    most_bullets_link = len(linked_paths) > len(bullets) / 2
    return most_bullets_link and any(snapshot.find_path(path) for path in linked_paths)


def _has_permalinks(snapshot: Snapshot, _tool: ToolLayout) -> bool:
    """Return whether a sampled note has the front matter that basic-memory writes."""
    for path in _sample_notes(snapshot):
        text = _read_text(snapshot, path).replace("\r\n", "\n")
        front_matter = match_front_matter(text)
        if not front_matter:
            continue
        keys = {line.partition(":")[0] for line in front_matter[1].split("\n")}
        if keys.issuperset(_BASIC_MEMORY_KEYS):
            return True
    return False


def _has_notes(snapshot: Snapshot, tool: ToolLayout) -> bool:
    """Return whether memory/ contains a note with a date in its name. If there is a memory file, any note will do."""
    standard_paths: set[str] = set()
    for paths in STANDARD_PATHS.values():
        standard_paths.update(path.lower() for path in paths)

    has_memory_file = _has_any_path(snapshot, *tool.memory)
    notes_folder = snapshot.find_path("memory") or ""
    for path in _markdown_files_under(snapshot, notes_folder):
        if path.lower() not in standard_paths and (has_memory_file or day_of_note(path)):
            return True
    return False


def _has_no_markdown_memory(snapshot: Snapshot, _tool: ToolLayout) -> bool:
    return not _has_any_path(snapshot, *STANDARD_PATHS["memory"])


_CONTENT_TESTS: dict[ContentTest, Callable[[Snapshot, ToolLayout], bool]] = {
    "is divided": _has_divided_memory,
    "is an index": _has_index_memory,
    "has permalinks": _has_permalinks,
    "has notes": _has_notes,
    "has no Markdown memory": _has_no_markdown_memory,
}


# Looking at files


def _has_any_path(snapshot: Snapshot, *patterns: str) -> bool:
    """Return whether any of these paths exists. A glob is matched only against the names in the top folder."""
    for pattern in patterns:
        if is_glob(pattern):
            if any(name_matches(name, pattern) for name in snapshot.list_folder("")):
                return True
        elif snapshot.find_path(pattern):
            return True
    return False


def _read_text(snapshot: Snapshot, path: str) -> str:
    actual_path = snapshot.resolve_path(path)
    if not actual_path or not snapshot.is_file(actual_path):
        return ""
    return decode_leniently(snapshot.read(actual_path) or b"")


def _markdown_files_under(snapshot: Snapshot, folder: str) -> Iterator[str]:
    for name in snapshot.list_folder(folder):
        path = f"{folder}/{name}"
        if name_matches(name, "*.md"):
            yield path
        elif not snapshot.read_link(path):
            yield from _markdown_files_under(snapshot, path)


def _sample_notes(snapshot: Snapshot) -> Iterator[str]:
    """Yield one note from each of the first few folders, searching breadth first."""
    queue = deque([""])
    for _ in range(_MAX_SAMPLED_FOLDERS):
        if not queue:
            return
        folder = queue.popleft()
        names = [name for name in snapshot.list_folder(folder) if name not in MANAGED_FOLDERS]

        first_note = next((name for name in names if _looks_like_note(name)), None)
        if first_note:
            yield posixpath.join(folder, first_note)

        paths = (posixpath.join(folder, name) for name in names if "." not in name)
        subfolders = (path for path in paths if not snapshot.is_file(path) and not snapshot.read_link(path))
        queue.extend(islice(subfolders, _MAX_SAMPLED_FOLDERS))


def _looks_like_note(name: str) -> bool:
    """Return whether a name is a Markdown file's, and is not in capitals like README.md, which is seldom a note."""
    return name_matches(name, "*.md") and not name[: -len(".md")].isupper()
