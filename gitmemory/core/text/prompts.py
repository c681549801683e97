"""Prepare text for an agent client such as Claude Code, which treats some characters in a prompt as commands."""

from __future__ import annotations

from gitmemory.core.text.patterns import regex

_FILE_MENTION = regex(r"(?<![\w\\`/])@(?=\S)")  # the @ of "@notes.md", but not of an email address, a URL or code
_BEFORE_COMMAND = regex(r"\A(\s*)(?=[/!])")  # the position before a leading "/clear" or "!ls"
_BYTES_PER_UTF16_UNIT = 2


def escape_file_mentions(text: str) -> str:
    """Put a backslash before each `@path`. Otherwise the client would send that file to its model."""
    return _FILE_MENTION.sub(r"\\@", text)


def escape_leading_command(text: str) -> str:
    """Put a backslash before a leading `/` or `!`. Otherwise the client would run the prompt as a command."""
    return _BEFORE_COMMAND.sub(r"\1\\", text)


def utf16_length(text: str) -> int:
    """Return the text's length as clients count it. They use JavaScript, where an emoji counts as two characters."""
    encoded = text.encode("utf-16-le", "replace")
    return len(encoded) // _BYTES_PER_UTF16_UNIT


def truncate_utf16(text: str, length: int) -> str:
    """Cut the text down to at most `length` UTF-16 code units."""
    encoded = text.encode("utf-16-le", "replace")
    truncated = encoded[: length * _BYTES_PER_UTF16_UNIT]
    return truncated.decode("utf-16-le", "ignore")
