"""The charter: the file with the owner's goals and limits (usually CLAUDE.md), and the files it imports by `@path`."""

from __future__ import annotations

from gitmemory.core.formats.role import Role
from gitmemory.core.markdown.hidden import blank_hidden_parts
from gitmemory.core.text.patterns import regex

_CODE_SPAN = regex(r"`[^`\n]*`")
# Matches "@docs/rules.md" and "@my\ notes.md", but not the "@" in an email address.
_IMPORT = regex(r"(?<![^\s(*_])@((?:\\ |[^\s@]){1,400})")
_TRAILING_PUNCTUATION = ".,;:!?)*_"


class Charter(Role):
    name = "charter"
    belongs_to_owner = True
    allows_several_files = True
    is_merged = False
    is_searched = False


CHARTER = Charter()


def find_imports(text: str) -> list[str]:
    """Return the paths that a charter imports, ignoring its code and comments.

    Each path is listed twice, with and without trailing punctuation, which may belong to the sentence around it.
    """
    if "@" not in text:
        return []

    visible_text, _ = blank_hidden_parts(text.replace("\r\n", "\n"))
    prose = _CODE_SPAN.sub(" ", visible_text)

    paths = []
    for target in _IMPORT.findall(prose):
        path, _, _anchor = target.replace("\\ ", " ").partition("#")
        paths.append(path)
        paths.append(path.rstrip(_TRAILING_PUNCTUATION))
    return [path for path in paths if path]
