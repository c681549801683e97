"""The mark on each row that we book. Two equal sales have two marks, and one sale that a merge brings twice has one."""

from __future__ import annotations

import os

from gitmemory.core.markdown.document import Document

_OPENING, _CLOSING = "<!-- row ", " -->"


def new_mark() -> str:
    """A comment, so that no page shows it and no reader takes it for the row's words."""
    return f"{_OPENING}{os.urandom(4).hex()}{_CLOSING}"


def marks_by_line(document: Document) -> dict[int, str]:
    return {hidden.line: hidden.text for hidden in document.outline.hidden if hidden.text.startswith(_OPENING)}
