"""Recognise a memory that follows no tool's layout: the files in a memory folder that the charter names.

The charter is the agent's instructions. It may say "At the start of each session, read `memory/RULES.md`".
"""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from functools import lru_cache

from gitmemory.core.base.globs import is_glob
from gitmemory.core.base.layouts import ToolLayout, is_memory_folder_name
from gitmemory.core.formats.notes import day_of_note
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_leniently
from gitmemory.core.store.discovery import may_be_own_memory
from gitmemory.core.text.patterns import regex

# Matches a word that may be a path: "memory/RULES.md" in "read `memory/RULES.md`", "RULES.md", "memory/*.md".
_PATH = regex(r"(?:[\w./-]|(?<=/)\*(?=\.md))+")
# Matches a path up to the end of its Markdown file's name, which drops the full stop in "Read memory/RULES.md."
_MARKDOWN_PATH = regex(r"(?i).*\.md(?![a-z])")


def find_listed_layout(snapshot: Snapshot, charter_paths: Iterable[str]) -> ToolLayout | None:
    """Return a layout whose memory is the files that these charters name in a memory folder, or None if they name none.

    The other Markdown files in that folder are notes.
    """
    paths = []
    for charter_path in charter_paths:
        paths += _find_listed_files(snapshot, decode_leniently(snapshot.read(charter_path) or b""))
    if not paths:
        return None

    folders = dict.fromkeys(posixpath.dirname(path) for path in paths)
    return ToolLayout(
        "the memory files that the charter names",
        markers=[],
        memory=tuple(dict.fromkeys(paths)),
        notes=tuple(f"{folder}/**/*.md" for folder in folders),
        folder=snapshot.root.folder,
        is_guessed=True,
    )


def _find_listed_files(snapshot: Snapshot, charter: str) -> list[str]:
    """Return the files that a charter names in memory folders. If it names only a folder, return all its files."""
    mentions = _find_mentions(charter)
    folders = _find_memory_folders(snapshot, mentions)
    if not folders:
        return []

    candidates = []
    for mention in mentions:
        markdown_path = _MARKDOWN_PATH.match(mention)
        if not markdown_path:
            continue
        path = snapshot.root.path(markdown_path[0])
        if posixpath.dirname(path) in folders:
            candidates.append(path)
        elif "/" not in mention and not snapshot.find_path(path):  # as in "Read these from memory/: RULES.md, LOG.md"
            candidates += [f"{folder}/{markdown_path[0]}" for folder in folders]

    named_files = _select_memory_files(snapshot, candidates)
    if named_files:
        return named_files

    all_paths = [f"{folder}/{name}" for folder in folders for name in sorted(snapshot.list_folder(folder))]
    if any(day_of_note(path) for path in all_paths):
        return []  # it is a folder of notes
    return _select_memory_files(snapshot, all_paths)


@lru_cache(maxsize=32)  # an audit asks for every commit, and a charter seldom changes
def _find_mentions(charter: str) -> tuple[str, ...]:
    """Return the words of a charter that may be the path of a folder or of a Markdown file, each once."""
    words = dict.fromkeys(word.removeprefix("./") for word in _PATH.findall(charter))
    return tuple(word for word in words if "/" in word or _MARKDOWN_PATH.match(word))


def _find_memory_folders(snapshot: Snapshot, mentions: Iterable[str]) -> list[str]:
    """Return the folders of the mentioned paths that are a memory folder or are inside one."""
    folders = []
    for folder in dict.fromkeys(posixpath.dirname(mention) for mention in mentions):
        names = folder.split("/")
        is_plain_relative_path = not {"", ".", ".."}.intersection(names)
        if is_plain_relative_path and any(is_memory_folder_name(name) for name in names):
            folders.append(snapshot.root.path(folder))
    return folders


def _select_memory_files(snapshot: Snapshot, candidates: Iterable[str]) -> list[str]:
    """Return the candidates that are existing Markdown files, but not daily notes, samples or a project's READMEs."""
    paths = []
    for candidate in candidates:
        if is_glob(candidate) or not candidate.lower().endswith(".md") or day_of_note(candidate):
            continue
        path = snapshot.find_path(candidate)
        if path and snapshot.is_file(path) and may_be_own_memory(snapshot.root, path):
            paths.append(path)
    return paths
