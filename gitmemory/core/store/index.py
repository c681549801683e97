"""Check a memory file that is an index: a list of links to the topic files beside it, as in Claude Code's auto memory.

The agent loads a topic file only by following a link. So a broken link is a problem, and so is an unlinked topic file.
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from gitmemory.core.base.model import Finding
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.layout import Layout, find_existing_files
from gitmemory.core.store.other_tools import SIBLING_LINK


def find_index_problems(snapshot: Snapshot, *layouts: Layout) -> list[Finding]:
    """Return a warning for each broken link and unlinked topic file, for every file that is an index in any layout."""
    index_patterns: list[str] = []
    for layout in layouts:
        for tool in layout.tools:
            if tool.has_index:
                index_patterns += tool.memory

    findings: list[Finding] = []
    for index_path in dict.fromkeys(find_existing_files(snapshot, index_patterns)):
        index_text = _read_text(snapshot, index_path)
        findings += _find_broken_links(snapshot, index_path, index_text)
        findings += _find_unlinked_topics(snapshot, layouts[0], index_path, index_text)
    return findings


def linked_files(index_path: str, text: str) -> list[str]:
    """Return the paths of the topic files that some text from an index links to."""
    folder = posixpath.dirname(index_path)
    return [posixpath.join(folder, unquote(name)) for name in SIBLING_LINK.findall(text)]


def _find_broken_links(snapshot: Snapshot, index_path: str, index_text: str) -> Iterator[Finding]:
    folder = posixpath.dirname(index_path)
    for line_number, line in enumerate(index_text.split("\n"), start=1):
        for name in SIBLING_LINK.findall(line):
            spellings = (name, unquote(name))
            if not any(snapshot.find_path(posixpath.join(folder, spelling)) for spelling in spellings):
                message = f"this line links to {name}, which does not exist"
                yield _warning(index_path, line_number, message, "restore that file, or delete this line.")


def _find_unlinked_topics(snapshot: Snapshot, layout: Layout, index_path: str, index_text: str) -> Iterator[Finding]:
    """Yield a warning for each topic file that neither the index nor a topic in the index mentions."""
    path_by_name = _topic_files(snapshot, layout, posixpath.dirname(index_path))
    not_in_index = [name for name in path_by_name if not _mentions(index_text, name)]
    if not not_in_index:
        return

    linked_texts = [_read_text(snapshot, path) for name, path in path_by_name.items() if name not in not_in_index]
    for name in not_in_index:
        if not any(_mentions(text, name) for text in linked_texts):
            message = f"{index_path} does not link to {name}, so the agent will never load that file"
            fix = f"add a line such as `- [Title]({name})` to {index_path}, or delete {name}."
            yield _warning(path_by_name[name], 1, message, fix)


def _topic_files(snapshot: Snapshot, layout: Layout, folder: str) -> dict[str, str]:
    """Return the path of each topic file in a folder, by name. Dated notes and files like README.md are not topics."""
    path_by_name = {}
    for name in snapshot.list_folder(folder):
        if not name.endswith(".md") or name.removesuffix(".md").isupper():
            continue
        path = posixpath.join(folder, name)
        if not day_of_note(path) and path not in layout.paths() and snapshot.is_file(path):
            path_by_name[name] = path
    return path_by_name


def _mentions(text: str, file_name: str) -> bool:
    """Return whether a text contains a file's name: as it is, URL-encoded, or as a [[wiki link]]."""
    wiki_link_start = "[[" + file_name.removesuffix(".md")
    return file_name in text or file_name in unquote(text) or wiki_link_start in text


def _read_text(snapshot: Snapshot, path: str) -> str:
    return decode_leniently(snapshot.read(path) or b"")


def _warning(path: str, line: int, message: str, fix: str) -> Finding:
    return Finding(rule="broken-index", level="warning", path=path, line=line, column=1, message=message, help=fix)
