"""A memory that is an index: the topic files that it does not reach, and its links that lead nowhere."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_old
from gitmemory.core.store.layout import Layout, files_in
from gitmemory.core.store.other_tools import SIBLING_LINK


def index_faults(snapshot: Snapshot, *layouts: Layout) -> list[Finding]:
    """A file is an index if any of these layouts has it as one."""
    patterns = [pattern for layout in layouts for tool in layout.tools if tool.has_index for pattern in tool.memory]
    return [
        fault for index in dict.fromkeys(files_in(snapshot, patterns)) for fault in _faults(snapshot, index, layouts[0])
    ]


def _faults(snapshot: Snapshot, index: str, layout: Layout) -> Iterator[Finding]:
    folder, text = posixpath.dirname(index), decode_old(snapshot.read(index) or b"")
    for number, line in enumerate(text.split("\n"), 1):
        for name in SIBLING_LINK.findall(line):
            if not any(snapshot.spelled(posixpath.join(folder, each)) for each in (name, unquote(name))):
                yield _fault(index, number, f"it links to {name}, which is not there", "restore it, or drop the line.")
    names = (name for name in snapshot.names(folder) if name.endswith(".md") and not name[:-3].isupper())
    paths = {name: path for name in names if not day_of_note(path := posixpath.join(folder, name))}
    topics = {name: path for name, path in paths.items() if path not in layout.paths() and snapshot.is_file(path)}
    if missing := [name for name in topics if not _is_named(name, text)]:
        reached = [decode_old(snapshot.read(path) or b"") for name, path in topics.items() if name not in missing]
        for name in (name for name in missing if not any(_is_named(name, each) for each in reached)):
            mend = f"add a line such as `- [Title]({name})` there, or delete the file."
            yield _fault(topics[name], 1, f"{index} does not link to {name}, so no session will load it", mend)


def _is_named(name: str, text: str) -> bool:
    return name in text or name in unquote(text) or f"[[{name[:-3]}" in text


def _fault(path: str, line: int, message: str, mend: str) -> Finding:
    return Finding("broken-index", "warning", path, line, 1, message, mend)


def linked_files(index: str, text: str) -> list[str]:
    """The paths of the files beside an index that a piece of it links to."""
    return [posixpath.join(posixpath.dirname(index), unquote(name)) for name in SIBLING_LINK.findall(text)]
