"""Signs that text was damaged on its way through a tool, and not rewritten. Pure."""

from __future__ import annotations

import re

from gitmemory.core.text.patterns import regex

_CODE_PAGES = ("cp1252", "latin-1", "mac_roman", "cp437", "cp1251", "gbk", "shift_jis")
_INLINE_BULLET = regex(r"(?:\\n\s*|\d[→|:] ?|\d |[^\s-])(?:[-*+]|\d+\.) $")
_ESCAPED_ENTRY = regex(r"\\n\s*(?:[-*+] |\d+\. |#+ |\| )")
_CODE = regex(r"``.*?``|`[^`]*`")


def is_garbled(old: str, new: str) -> bool:
    """Whether characters of `old` came back as other ones: read in a wrong code page, escaped, or replaced."""
    lost = {each for each in old if not each.isascii()} - {*new}
    if not lost:
        return False
    if "\ufffd" in {*new} - {*old} or any(f"\\u{ord(each):04x}" in new.lower() for each in lost):
        return True
    if new.count("?") > old.count("?") and re.sub(r"[^ -~]|\?", "", old) == re.sub(r"[^ -~]|\?", "", new):
        return True
    return any(lost.intersection(new.encode(page, "ignore").decode("utf-8", "ignore")) for page in _CODE_PAGES)


def is_run_into(old: str, new: str) -> bool:
    """Whether `old` now stands in the middle of a line of `new`, with its bullet still before it."""
    before, found, _ = new.partition(old.partition("\n")[0])
    if not found or not before or before.endswith("\n  - "):
        return False
    return bool(_INLINE_BULLET.search(before[-12:]) or (before.endswith("- ") and re.match(r"\[.\] |\d{4}-", old)))


def escaped_entries(line: str) -> int:
    """How many entries or headings follow a line end that was written out as a backslash and an n."""
    return len(_ESCAPED_ENTRY.findall(_CODE.sub("", line))) if "\\n" in line else 0
