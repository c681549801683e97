"""Detect text that a tool damaged, for example with a wrong encoding, as opposed to text that was rewritten."""

from __future__ import annotations

import re
from typing import NamedTuple

from gitmemory.core.text.patterns import regex

_CODE_PAGES = ("cp1252", "latin-1", "mac_roman", "cp437", "cp1251", "gbk", "shift_jis")
_REPLACEMENT_CHARACTER = "\ufffd"
_NESTED_BULLET = "\n  - "
_MAX_BULLET_CONTEXT_CHARS = 12

# A bullet in mid-line, at the end of the text: "sold.- ", "12→- " (after a line number) or "\n- " with a literal "\n"
_INLINE_BULLET = regex(r"(?:\\n\s*|\d[→|:] ?|\d |[^\s-])(?:[-*+]|\d+\.) $")
# "[ ] " or "2026-"
_CHECKBOX_OR_DATE = regex(r"\[.\] |\d{4}-")
# A literal "\n" before a bullet, a heading or a table row: "\n- ", "\n## " or "\n| "
_ESCAPED_ENTRY_START = regex(r"\\n\s*(?:[-*+] |\d+\. |#+ |\| )")
# `code` or ``code``
_INLINE_CODE = regex(r"``.*?``|`[^`]*`")
# "?", or any character that is not printable ASCII
_QUESTION_MARK_OR_NON_ASCII = regex(r"[^ -~]|\?")

# A UTF-8 continuation byte as Windows-1252 shows it
_WESTERN_TAIL = r"[\x80-\xbf\u0152-\u02dc\u2013-\u2122]"
# Those of them that also follow an accented letter in sound text: „Fuß“, "CAFÉ…", "NESTLÉ®" or "VÍŠ"
_ORDINARY_TAIL = r"[\xa0\xad«»‹›‘’“”…–—®™©°¹²³šžŠŽ]"
# What may be one character of UTF-8: "Ã©" for "é". Entries have a plain space in place of the no-break space.
_WESTERN_CHARACTER = "|".join(
    f"{lead}(?: |{_WESTERN_TAIL}){{{count}}}"
    for count, lead in enumerate((r"[\xc2-\xdf]", r"[\xe0-\xef]", r"[\xf0-\xf4]"), start=1)
)
_WESTERN_SIGNS = (
    rf"â{_WESTERN_TAIL}{{2}}|ðŸ|ï¸|ï»¿",  # a dash, a quote, an arrow, an emoji or a byte order mark
    rf"Â{_WESTERN_TAIL}|[ÃÄÅ](?!{_ORDINARY_TAIL}){_WESTERN_TAIL}",  # a symbol or an accented letter
    rf"(?<=[a-z])[ÃÄÅ]{_WESTERN_TAIL}|Ã{_WESTERN_TAIL}(?=[a-z])",  # a capital in a lower-case word
    rf"(?:[Î-ÑÕ-Ù]{_WESTERN_TAIL}){{2}}|(?:[à-í]{_WESTERN_TAIL}{{2}}){{2}}",  # two letters of another script
)

# The same for Windows-1251, where "в†ђ" stands for "←"
_CYRILLIC_TAIL = r"[\x98\xa0-\xbbЁ-Џё-џҐґ\u2013-\u2122]"
_CYRILLIC_CHARACTER = rf"[РС]{_CYRILLIC_TAIL}|[вп]{_CYRILLIC_TAIL}{{2}}|р{_CYRILLIC_TAIL}{{3}}"
_CYRILLIC_SIGNS = (
    rf"в[Ђ†‡€]{_CYRILLIC_TAIL}|в[”•][Ђ‚ђњ]|вњ[…”“Ё]|вќЊ|рџ{_CYRILLIC_TAIL}{{2}}",  # punctuation, a line or an emoji
    rf"(?:[РС]{_CYRILLIC_TAIL}){{3}}",  # three Cyrillic letters
)
# The first two characters of any sign, or of lost bytes. Searching for these is much faster.
_START_OF_SIGN = regex(rf"[Â-ðРСвр{_REPLACEMENT_CHARACTER}][^\x00-\x7f]")


class _Misreading(NamedTuple):
    """How UTF-8 looks when it is read in one code page."""

    code_page: str
    character: re.Pattern[str]  # what may be one misread character, or may be sound text
    sign: re.Pattern[str]  # what sound text does not have


_MISREADINGS = (
    _Misreading("cp1252", regex(_WESTERN_CHARACTER), regex("|".join(_WESTERN_SIGNS))),
    _Misreading("cp1251", regex(_CYRILLIC_CHARACTER), regex("|".join(_CYRILLIC_SIGNS))),
)


def is_garbled(old: str, new: str) -> bool:
    """Return whether non-ASCII characters of `old` were replaced, escaped or wrongly decoded in `new`."""
    lost_characters = {character for character in old if not character.isascii()} - set(new)
    if not lost_characters:
        return False
    if _REPLACEMENT_CHARACTER in new and _REPLACEMENT_CHARACTER not in old:
        return True
    if any(f"\\u{ord(character):04x}" in new.lower() for character in lost_characters):
        return True
    if _has_gained_only_question_marks(old, new):
        return True

    for code_page in _CODE_PAGES:
        repaired = new.encode(code_page, "ignore").decode("utf-8", "ignore")
        if lost_characters.intersection(repaired):
            return True
    return False


def find_misdecoded(text: str) -> str:
    """Return some characters that show that the text was decoded in the wrong encoding, or "" if none do."""
    if text.isascii() or not _START_OF_SIGN.search(text):
        return ""
    for misreading in _MISREADINGS:
        if sign := misreading.sign.search(text):
            return sign[0]
    lost_bytes = _REPLACEMENT_CHARACTER * 2
    return lost_bytes if lost_bytes in text else ""


def repair_encoding(text: str) -> str:
    """Return the text as it was before any tool misdecoded its UTF-8, which may have happened repeatedly."""
    while find_misdecoded(text):
        repaired = text
        for misreading in _MISREADINGS:
            repaired = _undo_misreading(repaired, misreading)
        if repaired == text:
            break
        text = repaired
    return text


def _undo_misreading(text: str, misreading: _Misreading) -> str:
    if not misreading.sign.search(text):
        return text
    return misreading.character.sub(lambda match: _reread_as_utf_8(match[0], misreading.code_page), text)


def _reread_as_utf_8(text: str, code_page: str) -> str:
    try:
        # Windows passes the bytes that its code page lacks through, as Latin-1 does.
        data = b"".join(character.encode("latin-1" if character <= "\xff" else code_page) for character in text)
        return data.replace(b" ", b"\xa0").decode("utf-8").replace("\xa0", " ")
    except UnicodeError:
        return text


def _has_gained_only_question_marks(old: str, new: str) -> bool:
    if new.count("?") <= old.count("?"):
        return False
    return _QUESTION_MARK_OR_NON_ASCII.sub("", old) == _QUESTION_MARK_OR_NON_ASCII.sub("", new)


def is_joined_into_line(old: str, new: str) -> bool:
    """Return whether the entry `old` is in the middle of a line of `new`, with its bullet still in front of it.

    That happens when the line break between two entries is lost.
    """
    first_line = old.partition("\n")[0]
    text_before, is_present, _ = new.partition(first_line)
    if not is_present or not text_before or text_before.endswith(_NESTED_BULLET):
        return False
    if _INLINE_BULLET.search(text_before[-_MAX_BULLET_CONTEXT_CHARS:]):
        return True
    # After a space, "- " may be an ordinary dash. So the text must also start as only an entry does.
    return text_before.endswith("- ") and bool(_CHECKBOX_OR_DATE.match(old))


def count_escaped_entries(line: str) -> int:
    """Count the entries and headings in a line that follow a line break written as a backslash and an "n"."""
    if "\\n" not in line:
        return 0
    prose = _INLINE_CODE.sub("", line)
    return len(_ESCAPED_ENTRY_START.findall(prose))
