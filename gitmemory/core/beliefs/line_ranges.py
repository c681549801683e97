"""Find the lines of a file that a range means, as `git blame -L` does."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gitmemory.core.base.errors import UsageError
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact

LineRange = tuple[int, int] | str

_PATTERN = r"/(?:\\.|[^\\/])+/"
# "3,9", "3,+5", "3,-2", "3,", ",9", "/Lessons/,+5" or "/Lessons/,/^#/"
_RANGE = regex(rf"(?:\^(?=/))?(?P<start>[0-9]{{1,9}}|{_PATTERN})?(?:,(?P<end>[+-]?[0-9]{{1,9}}|{_PATTERN})?)?")


def resolve_line_range(line_range: LineRange, path: str, text: str) -> tuple[int, int]:
    """Return the first and the last line of a range. Raise UsageError if it is invalid or outside the file."""
    lines = text.removesuffix("\n").split("\n")
    if isinstance(line_range, str):
        line_range = _parse(line_range, path, lines)
    if not isinstance(line_range, tuple) or [type(end) for end in line_range] != [int, int]:
        raise UsageError(f"{line_range!r} is not a range of lines; give a pair such as (3, 9), or a list of pairs")

    start, end = sorted(line_range)
    if not 1 <= start <= len(lines):
        raise UsageError(f"{path} has no line {start}; its lines are 1 to {len(lines)}")
    return start, end


def _parse(line_range: str, path: str, lines: Sequence[str]) -> tuple[int, int]:
    match = _RANGE.fullmatch(line_range)
    if not match or not line_range:
        raise UsageError(f'"{line_range}" is not a range of lines; write -L 3,9 or -L 3,+5 or -L /words/,+5')

    first = match["start"] or "1"
    start = _find_line(first, path, lines, first_line=1) if first.startswith("/") else int(first)
    last = match["end"]
    if not last:
        return start, max(start, len(lines))
    if last.startswith("/"):
        return start, _find_line(last, path, lines, first_line=start + 1)
    extra_lines = max(1, abs(int(last))) - 1
    if last.startswith("+"):
        return start, start + extra_lines
    if last.startswith("-"):
        return max(1, start - extra_lines), start
    return start, int(last)


def _find_line(pattern: str, path: str, lines: Sequence[str], first_line: int) -> int:
    """Return the number of the first line, from `first_line` on, that matches a pattern between slashes."""
    try:
        compiled = re.compile(pattern[1:-1])
    except (re.error, OverflowError) as error:
        raise UsageError(f"{pattern} is not a regular expression: {error}") from None

    # Only lines without a secret are searched, so that no secret can be searched for.
    unmasked_lines = set(redact("\n".join(lines)).split("\n"))
    for number, line in enumerate(lines[first_line - 1 :], start=first_line):
        if line in unmasked_lines and compiled.search(line.removesuffix("\r")):
            return number
    raise UsageError(f"no line of {path} matches {pattern}, from line {first_line} on")
