"""Recognising which of the layouts in `base/layouts.py` a tree has."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

from gitmemory.core.base.globs import is_glob, name_fits
from gitmemory.core.base.layouts import LAYOUTS, ContentTest, Tool
from gitmemory.core.base.names import FOLDERS, USUAL_PATHS
from gitmemory.core.base.root import Root
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.snapshots import Snapshot, Within
from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.hidden import front_matter_span, is_divided
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.text.patterns import regex

SIBLING_LINK = regex(r"\]\(<?(?:\./)?([^/)#>]+\.md)[)#>]")
_SAMPLED = 12  # folders, in which one file each is looked at for front matter
_CANDIDATES = [candidate for tool in LAYOUTS for candidate in (tool, *map(tool.under, tool.also_in))]


@lru_cache(maxsize=64)
def recognised(tree: Snapshot, folder: str) -> list[Tool]:
    """Return the layouts that lie in one folder, the more particular first."""
    inside = Within(tree, Root(folder)) if folder else tree
    found: dict[str, Tool] = {}
    for tool in _CANDIDATES:
        if tool.name not in found and _is_in(inside, tool):
            found[tool.name] = tool.under(folder)
    return list(found.values())


def _is_in(tree: Snapshot, tool: Tool) -> bool:
    if not all(_has(tree, *group) for group in tool.marks):
        return False
    return not tool.test or _CONTENT_TESTS[tool.test](tree, tool)


def _is_divided(tree: Snapshot, tool: Tool) -> bool:
    return any(is_divided(_text(tree, path)) for path in tool.memory)


def _is_index(tree: Snapshot, tool: Tool) -> bool:
    """Return whether most of the memory's bullets link to a file beside it, and one of those is there."""
    (index,) = tool.memory
    text = _text(tree, index)
    if ".md" not in text:
        return False
    bullets = [SIBLING_LINK.findall(line) for line in text.split("\n") if BULLET.match(line)]
    linked = [posixpath.join(posixpath.dirname(index), links[0]) for links in bullets if links]
    return 2 * len(linked) > len(bullets) and any(map(tree.spelled, linked))


def _has_permalinks(tree: Snapshot, _: Tool) -> bool:
    for path in _samples(tree):
        matter = front_matter_span(_text(tree, path).replace("\r\n", "\n"))
        if matter and {"permalink", "title", "type"} <= {line.partition(":")[0] for line in matter[1].split("\n")}:
            return True
    return False


def _has_notes(tree: Snapshot, tool: Tool) -> bool:
    """Return whether memory/ has a dated note or, where there is a memory file, any note."""
    ours = {path.lower() for paths in USUAL_PATHS.values() for path in paths}
    notes = (path for path in _markdown_under(tree, tree.spelled("memory") or "") if path.lower() not in ours)
    has_memory = _has(tree, *tool.memory)
    return any(has_memory or day_of_note(path) for path in notes)


def _has_no_markdown_memory(tree: Snapshot, _: Tool) -> bool:
    return not _has(tree, *USUAL_PATHS["memory"])


_CONTENT_TESTS: dict[ContentTest, Callable[[Snapshot, Tool], bool]] = {
    "is divided": _is_divided,
    "is an index": _is_index,
    "has permalinks": _has_permalinks,
    "has notes": _has_notes,
    "has no Markdown memory": _has_no_markdown_memory,
}


def _has(tree: Snapshot, *marks: str) -> bool:
    """Return whether any of these paths is there. A glob is for a name at the top."""
    for mark in marks:
        if is_glob(mark):
            if any(name_fits(name, mark) for name in tree.names("")):
                return True
        elif tree.spelled(mark):
            return True
    return False


def _text(tree: Snapshot, path: str) -> str:
    found = tree.locate(path)
    return decode_old(tree.read(found) or b"") if found and tree.is_file(found) else ""


def _markdown_under(tree: Snapshot, folder: str) -> Iterator[str]:
    for name in tree.names(folder):
        if name_fits(name, "*.md"):
            yield f"{folder}/{name}"
        elif not tree.link(f"{folder}/{name}"):
            yield from _markdown_under(tree, f"{folder}/{name}")


def _samples(tree: Snapshot) -> Iterator[str]:
    """One note from each of the first few folders. A name in capitals, such as README.md, is seldom a note's."""
    folders = [""]
    for folder in islice(folders, _SAMPLED):
        names = [name for name in tree.names(folder) if name not in FOLDERS]
        notes = (name for name in names if name_fits(name, "*.md") and not name[:-3].isupper())
        yield from (posixpath.join(folder, name) for name in islice(notes, 1))
        inner = (posixpath.join(folder, name) for name in names if "." not in name)
        folders += islice((path for path in inner if not tree.is_file(path) and not tree.link(path)), _SAMPLED)
