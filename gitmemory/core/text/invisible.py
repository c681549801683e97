"""Characters that a model reads and a person does not see. Emoji and many scripts need some, in their places."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.text.patterns import regex

_TAGS, _SELECTORS = "\U000e0000-\U000e007f", "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_RUN = regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u034f\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164"
    f"\ufeff\uffa0{_TAGS}{_SELECTORS}]+"
)
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer part words with U+200B
_RIGHT_TO_LEFT = regex("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OF_DIRECTION = regex("[\u200c-\u200f\u202a-\u202c\u2066-\u2069]{1,3}")  # but no override, which turns text around
# A run with the character on either side of it, a space standing for the end of the line.
_NEEDED = regex(
    "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f."  # a flag
    "|[^\x00-\x7f][\ufe00-\ufe0f]{0,2}[\u200c\u200d]?.|[ -~][\u200c\u200d][^\x00-\x7f]|[0-9#*]\ufe0f."
    "|[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff][\U000e0100-\U000e01ef]."  # another form of a Han character
    f"|[{_UNSPACED}]\u200b{{1,2}}.|.\u200b{{1,2}}[{_UNSPACED}]"
)


def hidden_in(line: str) -> Iterator[re.Match[str]]:
    """Each run of invisible characters that nothing around it needs."""
    for run in _RUN.finditer(line):
        framed = f" {line} "[run.start() : run.end() + 2]
        is_of_direction = _OF_DIRECTION.fullmatch(run[0]) and _RIGHT_TO_LEFT.search(line)
        if not (is_of_direction or _NEEDED.fullmatch(framed)):
            yield run


def without_hidden(text: str) -> str:
    """A carriage return that ends a line stays."""
    if not _RUN.search(text):
        return text
    return "".join(part if part.endswith("\n") else _without(part) for part in re.split(r"(\r?\n)", text))


def _without(line: str) -> str:
    for run in reversed(list(hidden_in(line))):
        line = line[: run.start()] + line[run.end() :]
    return line
