"""The comment that marks a conflict in text that is no entry, where nobody is there to settle git's markers."""

from __future__ import annotations

from gitmemory.core.markdown.document import Document

_OPENING = "<!-- (conflict: "


def conflict_note(kind: str, other_version: str) -> str:
    """Return the comment, with its line end. `other_version` is empty if the other side deleted the block."""
    if not other_version:
        return f"{_OPENING}one side changed this {kind}, and the other deleted it) -->\n"
    quoted = other_version.replace("\r\n", "\n").replace("-->", "--&gt;")
    return f"{_OPENING}both sides changed this {kind}) The other version is:\n{quoted}-->\n"


def lines_with_conflict_notes(document: Document) -> list[int]:
    if _OPENING not in document.text:
        return []  # without parsing the file
    return [hidden.line for hidden in document.outline.hidden if hidden.text.startswith(_OPENING)]
