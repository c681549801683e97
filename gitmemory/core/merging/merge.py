"""The three-way merge of a memory file.

Entries (list items, table rows and paragraphs) are merged by what they say. All other text is merged line by line.
"""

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
from gitmemory.core.merging.placement import arrange_nodes
from gitmemory.core.merging.spacing import merge_value, render


class MergeResult(NamedTuple):
    """The result of a merge."""

    document: Document
    conflicts: list[Conflict]

    @property
    def has_text_conflicts(self) -> bool:
        """Whether there is a conflict outside the entries, such as in a code block or the front matter."""
        return any(not conflict.is_entry for conflict in self.conflicts)


def merge(
    role: Role, base: Document, ours: Document, theirs: Document, on_conflict: OnConflict = OnConflict.KEEP_BOTH
) -> MergeResult:
    """Merge two versions of a file, given their common ancestor `base`.

    `merge_blocks` decides which entries the result has, and under which headings. If git merges the whole file cleanly
    and arrives at the same entries, git's result is used, so that all other text is exactly as git would have it.
    """
    if theirs == base:
        return MergeResult(ours, conflicts=[])
    if ours == base:
        return MergeResult(role.tidy_after_merge(theirs, ours, theirs), conflicts=[])

    merged = merge_blocks(role, base, ours, theirs, on_conflict)

    git_result = merge_lines(base.text.encode(), ours.text.encode(), theirs.text.encode())
    if git_result.is_clean and git_result.data.decode() != merged.document.text:
        git_document = role.read(git_result.data.decode(), ours.cache)
        without_markers = merged
        if merged.has_text_conflicts and on_conflict is OnConflict.STOP:  # conflict markers would be read as entries
            without_markers = merge_blocks(role, base, ours, theirs, OnConflict.KEEP_BOTH)
        if _count_entries(git_document) == _count_entries(without_markers.document):
            merged = MergeResult(git_document, conflicts=[])

    document = role.tidy_after_merge(merged.document, ours, theirs)
    return MergeResult(document, merged.conflicts)


def merge_blocks(role: Role, base: Document, ours: Document, theirs: Document, on_conflict: OnConflict) -> MergeResult:
    """Merge block by block. An entry stays under its heading, and appears once if both sides added or moved it."""
    line_ending = _choose_line_ending(base, ours, theirs)
    versions = Versions(
        role,
        base=_read_normalized_blocks(role, base, line_ending),
        ours=_read_normalized_blocks(role, ours, line_ending),
        theirs=_read_normalized_blocks(role, theirs, line_ending),
    )

    content_merge = ContentMerge(versions, on_conflict)
    content_merge.run()
    nodes = arrange_nodes(versions, is_restore=on_conflict is OnConflict.RESTORE)
    text = render(versions, nodes, line_ending)

    ends_with_their_block = nodes and not nodes[-1].ours
    if ends_with_their_block:
        omit_final_newline = _lacks_final_newline(theirs)
    else:
        omit_final_newline = merge_value(
            _lacks_final_newline(base), _lacks_final_newline(ours), _lacks_final_newline(theirs)
        )
    if omit_final_newline:
        text = text.removesuffix("\n").removesuffix("\r")

    return MergeResult(role.read(text, ours.cache), content_merge.conflicts)


def _choose_line_ending(base: Document, ours: Document, theirs: Document) -> str:
    if "\n" not in ours.text:
        return _detect_line_ending(theirs)
    if "\n" not in base.text or "\n" not in theirs.text:
        return _detect_line_ending(ours)
    return merge_value(_detect_line_ending(base), _detect_line_ending(ours), _detect_line_ending(theirs))


def _read_normalized_blocks(role: Role, document: Document, line_ending: str) -> FileBlocks:
    """Return a file's blocks with `line_ending` on every line, so that other line endings do not look like an edit."""
    text = document.text
    if _detect_line_ending(document) != line_ending:
        text = text.replace("\r\n", "\n").replace("\n", line_ending)
    if _lacks_final_newline(document):
        text += line_ending

    if text != document.text:
        document = role.read(text, document.cache)
    return read_blocks(role, document)


def _detect_line_ending(document: Document) -> str:
    """Return the line ending that most lines of the file have."""
    line_count = document.text.count("\n")
    crlf_count = document.text.count("\r\n")
    return "\r\n" if crlf_count > line_count / 2 else "\n"


def _lacks_final_newline(document: Document) -> bool:
    return bool(document.text) and not document.text.endswith("\n")


def _count_entries(document: Document) -> Counter[Hashable]:
    return Counter(entry.content_key for entry in document.entries)
