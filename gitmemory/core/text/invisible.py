"""Find and remove invisible characters, which a model reads but a person does not see.

Emoji and many writing systems need some of these characters. They are left alone where they serve that purpose.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.text.patterns import regex

_TAG_CHARACTERS = "\U000e0000-\U000e007f"
_VARIATION_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# One or more control characters, zero-width characters, direction marks, tags or variation selectors
_INVISIBLE_SEQUENCE = regex(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u034f\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164"
    f"\ufeff\uffa0{_TAG_CHARACTERS}{_VARIATION_SELECTORS}]+"
)
_RIGHT_TO_LEFT_LETTER = regex("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # Hebrew or Arabic, for example
# The marks that right-to-left text needs. The override marks are left out, because they reverse text.
_DIRECTION_MARKS = regex("[\u200c-\u200f\u202a-\u202c\u2066-\u2069]{1,3}")

# The legitimate uses. Each pattern matches an invisible sequence together with one character on either side.
_REGIONAL_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f."
_SELECTOR_OR_JOINER_AFTER_NON_ASCII = "[^\x00-\x7f][\ufe00-\ufe0f]{0,2}[\u200c\u200d]?."
_JOINER_BEFORE_NON_ASCII = "[ -~][\u200c\u200d][^\x00-\x7f]"
_KEYCAP_EMOJI = "[0-9#*]\ufe0f."
_HAN_VARIANT = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff][\U000e0100-\U000e01ef]."
# Thai, Lao, Burmese and Khmer separate words with a zero-width space.
_SOUTHEAST_ASIAN_LETTER = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
_WORD_SEPARATOR = f"{_SOUTHEAST_ASIAN_LETTER}\u200b{{1,2}}.|.\u200b{{1,2}}{_SOUTHEAST_ASIAN_LETTER}"
_LEGITIMATE_USE = regex(
    f"{_REGIONAL_FLAG}|{_SELECTOR_OR_JOINER_AFTER_NON_ASCII}|{_JOINER_BEFORE_NON_ASCII}"
    f"|{_KEYCAP_EMOJI}|{_HAN_VARIANT}|{_WORD_SEPARATOR}"
)


def is_plain_ascii(line: str) -> bool:
    """Return whether a line has only printable ASCII characters, none of which is invisible."""
    return line.isascii() and line.isprintable()


def find_invisible(line: str) -> Iterator[re.Match[str]]:
    """Yield each sequence of invisible characters that the text around it does not need."""
    for sequence in _INVISIBLE_SEQUENCE.finditer(line):
        if _DIRECTION_MARKS.fullmatch(sequence[0]) and _RIGHT_TO_LEFT_LETTER.search(line):
            continue
        padded_line = f" {line} "  # so that a sequence at either end of the line has two neighbours too
        with_neighbours = padded_line[sequence.start() : sequence.end() + 2]
        if not _LEGITIMATE_USE.fullmatch(with_neighbours):
            yield sequence


def remove_invisible(text: str) -> str:
    """Remove the invisible characters that the text does not need. Keep the carriage return of a CRLF line ending."""
    if not _INVISIBLE_SEQUENCE.search(text):
        return text
    lines_and_endings = re.split(r"(\r?\n)", text)
    return "".join(part if part.endswith("\n") else _clean_line(part) for part in lines_and_endings)


def _clean_line(line: str) -> str:
    sequences = list(find_invisible(line))
    for sequence in reversed(sequences):
        line = line[: sequence.start()] + line[sequence.end() :]
    return line
