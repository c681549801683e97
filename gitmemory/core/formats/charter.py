"""The charter: the owner's goals and limits, and the files that it pulls in with `@path`."""

from __future__ import annotations

from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.hidden import veil
from gitmemory.core.text.patterns import regex

_CODE_SPAN = regex(r"`[^`\n]*`")
_IMPORT = regex(r"(?<![^\s(*_])@((?:\\ |[^\s@]){1,400})")


class Charter(Role):
    name = "charter"
    is_owners = True
    may_be_many = True
    is_merged = False
    is_searched = False


CHARTER = Charter()


def imports_in(text: str) -> list[str]:
    """Return each imported path, with and without the punctuation after it. Code and comments import nothing."""
    visible = _CODE_SPAN.sub(" ", veil(text.replace("\r\n", "\n"))[0]) if "@" in text else ""
    words = [word.replace("\\ ", " ").partition("#")[0] for word in _IMPORT.findall(visible)]
    return [path for word in words for path in (word, word.rstrip(".,;:!?)*_")) if path]
