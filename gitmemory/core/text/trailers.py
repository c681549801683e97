"""Reading the trailers of a commit message."""

from __future__ import annotations

import re

from gitmemory.core.text.patterns import regex

_SCISSORS = regex(r"(?ms)^\S -{24} >8 -{24}$.*")


def trailers(message: str, key: str) -> list[str]:
    """Return the values of one trailer, from any paragraph below the subject.

    Git itself reads only the last paragraph, so a blank line before Co-Authored-By would hide the rest.
    """
    body = _SCISSORS.sub("", message).strip().partition("\n")[2]
    return re.findall(rf"(?im)^{key}[ \t]*:[ \t]*(\S.*?)[ \t\r]*$", body)
