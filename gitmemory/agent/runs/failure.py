"""The few lines of a failed run's output that say why it failed."""

from __future__ import annotations

from gitmemory.agent.runs.records import RunRecord
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.words import shorten

_COLOUR = regex(r"\x1b?\[[0-9;]{0,40}m")  # an earlier release kept these, without their first character
_ERROR = regex(r"(?i)(?:error|exception|fatal|panic)\b")
_WARNING = regex(r"(?i)^.{0,60}?warn(?:ing)?\b")
_LAST_LINES, _LONGEST = 2, 240


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def last_words(record: RunRecord) -> str:
    """The last line that names an error or, with none, the end of each stream. A stack's frames are indented."""
    streams = [
        [line for line in without_colours(text).splitlines() if line[:1].strip() and any(map(str.isalnum, line))]
        for text in (record.output, record.errors)
    ]
    named = [line for lines in streams for line in lines if _ERROR.search(line) and not _WARNING.match(line)]
    telling = ([line for line in lines if not _WARNING.match(line)] or lines for lines in streams if lines)
    ends = (" ".join(shorten(line, _LONGEST) for line in lines[-_LAST_LINES:]) for lines in telling)
    return shorten(named[-1], 2 * _LONGEST) if named else " … ".join(ends)
