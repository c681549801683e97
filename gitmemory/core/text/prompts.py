"""Text on its way to an agent client, which would take parts of it for orders of its own."""

from __future__ import annotations

import re

from gitmemory.core.text.patterns import regex

_MENTION = regex(r"(?<![\w\\`/])@(?=\S)")  # not within an address, a URL or code


def without_mentions(text: str) -> str:
    """A client sends its model the file that an `@path` names, unless a backslash stands before it."""
    return _MENTION.sub(r"\\@", text)


def without_command(text: str) -> str:
    """A prompt that opens with a slash is one of the client's commands, and with a `!`, the shell's."""
    return re.sub(r"\A(\s*)(?=[/!])", r"\1\\", text)


def utf16_length(text: str) -> int:
    """Clients count as JavaScript does, where an emoji is two characters."""
    return len(text.encode("utf-16-le", "replace")) // 2


def utf16_start(text: str, length: int) -> str:
    """As much of the text's start as has this length."""
    return text.encode("utf-16-le", "replace")[: 2 * length].decode("utf-16-le", "ignore")
