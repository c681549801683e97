"""The comment in which `forget` and `add --replaces` say what they did to a file.

It reads `<!-- gitmemory 2026-03-02T09:00:00: forgot 5f0c21ab (the sale is over); replaced 0a1b2c3d with 4e5f6a7b -->`.
Each number stands for an entry's words. The comment speaks for the commit that brings it, so every clone can read it,
and once it is committed it may go.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from gitmemory.markdown.document import Document
from gitmemory.markdown.splice import Splice, spliced
from gitmemory.text.patterns import regex
from gitmemory.text.sources.sourcing import without_citations
from gitmemory.text.words import plain, shorten

_OPENING = "<!-- gitmemory "
_COMMENT = regex(rf"{_OPENING}[\dT:-]{{19}}: .*? -->")
_STATEMENT = regex(r"[:;] (?:forgot|replaced)((?: [0-9a-f]{8})+)(?: with ([0-9a-f]{8})| \(([^()]*)\))?")
_LONGEST_REASON = 200  # characters


class Fate(NamedTuple):
    """What became of an entry. With no heir, it was forgotten."""

    heir: str = ""  # the wording that replaced it
    reason: str = ""


def wording(text: str) -> str:
    """The number for an entry's words. Its layout and its sources make no difference."""
    return f"{zlib.crc32(plain(without_citations(text)).encode(errors='replace')):08x}"


def declared(text: str, *earlier: str) -> dict[str, Fate]:
    """The fate of each wording, by the comments that a file has and its earlier versions lack."""
    comments = _COMMENT.findall(text) if _OPENING in text else []
    fresh = "".join(each for each in comments if not any(each in version for version in earlier))
    return {old: Fate(heir, why) for olds, heir, why in _STATEMENT.findall(fresh) for old in olds.split()}


def forgotten(wordings: Iterable[str], reason: str = "") -> dict[str, Fate]:
    """The reason is made unable to end its brackets or the comment."""
    words = re.sub(r"-{2,}", "–", reason).translate(str.maketrans("()<>", "[]‹›"))
    return dict.fromkeys(wordings, Fate(reason=shorten(words, _LONGEST_REASON)))


def without_heir(fates: Mapping[str, Fate]) -> Collection[str]:
    return {old for old, fate in fates.items() if not fate.heir}


def is_declaration(line: str) -> bool:
    return bool(_COMMENT.fullmatch(line.strip()))


def declaring(document: Document, committed: Document, fates: Mapping[str, Fate], now: datetime) -> Document:
    """The file with one comment at its end, for these fates and any others that are not committed yet."""
    fates = declared(document.text, committed.text) | dict(fates)
    splices = [Splice(number, 1) for number, line in enumerate(document.lines, 1) if is_declaration(line)]
    return spliced(document, *splices, Splice(len(document.lines) + 1, 0, [comment(fates, now)]))


def comment(fates: Mapping[str, Fate], now: datetime) -> str:
    statements = [_statement(" ".join(olds), fate) for fate, olds in groupby(fates, fates.__getitem__)]
    return f"{_OPENING}{now:%Y-%m-%dT%H:%M:%S}: {'; '.join(statements)} -->"


def _statement(olds: str, fate: Fate) -> str:
    if fate.heir:
        return f"replaced {olds} with {fate.heir}"
    return f"forgot {olds} ({fate.reason})" if fate.reason else f"forgot {olds}"
