"""Detect text that a tool damaged, for example with a wrong encoding, as opposed to text that was rewritten."""

from __future__ import annotations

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
# A UTF-8 continuation byte as Windows-1252 shows it. Entries have a plain space for the no-break space, which is one.
_CONTINUATION = r"[ \x80-\xbf\u0152-\u02dc\u2013-\u2122]"
# What may be one character of UTF-8 that was read as Windows-1252: "Ã©" for "é", or "â€”" for "—"
_MISREAD_CHARACTER = regex(
    rf"[\xc2-\xdf]{_CONTINUATION}|[\xe0-\xef]{_CONTINUATION}{{2}}|[\xf0-\xf4]{_CONTINUATION}{{3}}"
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


def repair_encoding(text: str) -> str:
    """Return the text as it was before any tool read its UTF-8 as Windows-1252, which may have happened repeatedly."""
    # A match with a space proves nothing: "é —" is ordinary French.
    while not text.isascii() and any(" " not in match for match in _MISREAD_CHARACTER.findall(text)):
        repaired = _MISREAD_CHARACTER.sub(lambda match: _reread_as_utf_8(match[0]), text)
        if repaired == text:
            break
        text = repaired
    return text


def _reread_as_utf_8(text: str) -> str:
    try:
        # Windows passes the five bytes that its code page lacks through, as Latin-1 does.
        data = b"".join(character.encode("latin-1" if character <= "\xff" else "cp1252") for character in text)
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
