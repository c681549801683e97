"""Record a merge conflict as an HTML comment, because an unattended merge has no one to resolve git's markers.

These comments are for text that is not a memory entry, such as a code block. An entry gets a `(conflict: ...)` tag.
"""

from __future__ import annotations

from gitmemory.core.markdown.document import Document

_NOTE_PREFIX = "<!-- (conflict: "


def format_conflict_note(kind: str, other_version: str) -> str:
    """Return the comment for a conflict in a block, with a final newline.

    `kind` says what the block is. `other_version` is its text on the other side, or "" if that side deleted it.
    """
    if not other_version:
        return f"{_NOTE_PREFIX}one side changed this {kind}, and the other deleted it) -->\n"
    escaped = other_version.replace("\r\n", "\n").replace("-->", "--&gt;")
    return f"{_NOTE_PREFIX}both sides changed this {kind}) The other version is:\n{escaped}-->\n"


def lines_with_conflict_notes(document: Document) -> list[int]:
    """Return the number of the line on which each conflict comment starts."""
    if _NOTE_PREFIX not in document.text:
        return []  # no need to parse the file
    return [hidden.line for hidden in document.outline.hidden if hidden.text.startswith(_NOTE_PREFIX)]
