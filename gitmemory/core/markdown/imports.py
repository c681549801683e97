"""The files that a charter pulls in with `@path`."""

from __future__ import annotations

from gitmemory.core.markdown.hidden import veil
from gitmemory.core.text.patterns import regex

_CODE_SPAN = regex(r"`[^`\n]*`")
_IMPORT = regex(r"(?<![^\s(*_])@((?:\\ |[^\s@]){1,400})")


def imports_in(text: str) -> list[str]:
    """Each as it is written, and without the punctuation after it. One in code or in a comment imports nothing."""
    visible = _CODE_SPAN.sub(" ", veil(text.replace("\r\n", "\n"))[0]) if "@" in text else ""
    words = [word.replace("\\ ", " ").partition("#")[0] for word in _IMPORT.findall(visible)]
    return [path for word in words for path in (word, word.rstrip(".,;:!?)*_")) if path]
