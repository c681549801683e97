"""Read trailers: the `Key: value` lines at the end of a commit message."""

from __future__ import annotations

import re

from gitmemory.core.text.patterns import regex

# The "# --- >8 ---" line that `git commit --verbose` adds, and the diff below it
_SCISSORS_AND_BELOW = regex(r"(?ms)^\S -{24} >8 -{24}$.*")


def read_trailer_values(message: str, key: str) -> list[str]:
    """Return the value of each trailer with this key, from any paragraph below the subject.

    Git itself reads only the last paragraph, so a blank line before Co-Authored-By would hide the other trailers.
    """
    message = _SCISSORS_AND_BELOW.sub("", message).strip()
    _subject, _, body = message.partition("\n")
    trailer_line = rf"(?im)^{key}[ \t]*:[ \t]*(\S.*?)[ \t\r]*$"
    return re.findall(trailer_line, body)
