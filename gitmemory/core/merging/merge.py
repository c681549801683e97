"""The three-way merge of a memory file. Entries merge by what they say, and all other text line by line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from gitmemory.core.formats.blocks import FileBlocks, read_blocks
from gitmemory.core.formats.role import Role
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.markdown.document import Document
from gitmemory.core.merging.content import Conflict, ContentMerge, OnConflict
from gitmemory.core.merging.nodes import Versions
from gitmemory.core.merging.placement import arrange
from gitmemory.core.merging.spacing import render, three_way


class Merged(NamedTuple):
    document: Document
    conflicts: list[Conflict]

    @property
    def has_text_conflicts(self) -> bool:
        return any(not conflict.is_entry for conflict in self.conflicts)


def merge(
    role: Role, base: Document, ours: Document, theirs: Document, on_conflict: OnConflict = OnConflict.KEEP_BOTH
) -> Merged:
    """Merge two versions of a file.

    The blocks decide which entries the result has, and under which headings. If git merges the whole file cleanly to
    the same entries, its result is taken, so that all other text is exactly as git would have it.
    """
    if theirs == base:
        return Merged(ours, [])
    if ours == base:
        return Merged(role.tidied(theirs, ours, theirs), [])

    merged = merge_blocks(role, base, ours, theirs, on_conflict)
    by_git = merge_lines(base.text.encode(), ours.text.encode(), theirs.text.encode())
    if by_git.is_clean and by_git.data.decode() != merged.document.text:
        git_document = role.read(by_git.data.decode(), ours.cache)
        unmarked = merged
        if merged.has_text_conflicts and on_conflict is OnConflict.STOP:  # git's markers would be read as entries
            unmarked = merge_blocks(role, base, ours, theirs, OnConflict.KEEP_BOTH)
        if _entries_of(git_document) == _entries_of(unmarked.document):
            merged = Merged(git_document, [])
    return merged._replace(document=role.tidied(merged.document, ours, theirs))


def merge_blocks(role: Role, base: Document, ours: Document, theirs: Document, on_conflict: OnConflict) -> Merged:
    """Merge block by block. An entry stays under its heading, and comes once if both sides added or moved it."""
    documents = (base, ours, theirs)
    line_ends = [_line_end_of(document) for document in documents if "\n" in document.text]
    if len(line_ends) == len(documents):
        line_end = three_way(*line_ends)
    else:
        line_end = _line_end_of(ours if "\n" in ours.text else theirs)
    versions = Versions(role, *(_blocks_with_line_end(role, document, line_end) for document in documents))

    content = ContentMerge(versions, on_conflict)
    content.run()
    nodes = arrange(versions, is_restore=on_conflict is OnConflict.RESTORE)
    text = render(versions, nodes, line_end)
    lacks_line_end = three_way(*map(_lacks_last_line_end, documents))
    if nodes and not nodes[-1].ours:  # the file ends with their block
        lacks_line_end = _lacks_last_line_end(theirs)
    if lacks_line_end:
        text = text.removesuffix("\n").removesuffix("\r")
    return Merged(role.read(text, ours.cache), content.conflicts)


def _blocks_with_line_end(role: Role, document: Document, line_end: str) -> FileBlocks:
    """Return the blocks with every line ended, so that a change of line ends alone is no change to a block."""
    text = document.text
    if _line_end_of(document) != line_end:
        text = text.replace("\r\n", "\n").replace("\n", line_end)
    if _lacks_last_line_end(document):
        text += line_end
    return read_blocks(role, document if text == document.text else role.read(text, document.cache))


def _line_end_of(document: Document) -> str:
    """Return the line end that most of its lines have."""
    return "\r\n" if document.text.count("\r\n") * 2 > document.text.count("\n") else "\n"


def _lacks_last_line_end(document: Document) -> bool:
    return bool(document.text) and not document.text.endswith("\n")


def _entries_of(document: Document) -> Counter[Hashable]:
    return Counter(entry.content for entry in document.entries)
