"""The comment in which our writers say what became of the entries that they took out of a file.

It reads `<!-- gitmemory 2026-03-02T09:00:00: forgot 5f0c21ab (the sale is over); replaced 0a1b2c3d with 4e5f6a7b -->`.
Each number stands for an entry's words. The comment speaks for the commit that brings it, so every clone can read it.
A squash or an amend makes one commit of several, so each new comment repeats the earlier statements that it may need.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from gitmemory.core.base.names import DECLARATION_OPENING
from gitmemory.core.markdown.document import Document
from gitmemory.core.markdown.splice import Splice, spliced
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.sources.sourcing import without_citations
from gitmemory.core.text.words import plain, shorten

_COMMENT = regex(rf"{DECLARATION_OPENING}[\dT:-]{{19}}: .*? -->")
_STATEMENT = regex(r"[:;] (?:forgot|replaced)((?: [0-9a-f]{8})+)(?: with ([0-9a-f]{8})| \(([^()]*)\))?")
_LONGEST_REASON = 200  # characters


class Fate(NamedTuple):
    """The outcome for an entry that left its file. With no heir, it was forgotten."""

    heir: str = ""  # the wording that replaced it
    reason: str = ""


@lru_cache(maxsize=8192)  # most of one version's entries are the next one's too
def wording(text: str) -> str:
    """The number for an entry's words. Its layout and its sources make no difference."""
    return f"{zlib.crc32(plain(without_citations(text)).encode(errors='replace')):08x}"


def wordings_in(document: Document) -> set[str]:
    return {wording(entry.text) for entry in document.entries}


def declared(text: str, *earlier: str) -> dict[str, Fate]:
    """Return the final fate of each wording, by the comments that a file has and its earlier versions lack.

    A replacement that was itself replaced or forgotten is followed on, unless it is back in the file.
    """
    fates = statements(text, *earlier)
    if not any(fate.heir in fates for fate in fates.values()):
        return fates  # the usual case needs no parsing
    document = Document(text, has_labels=True)
    return _shortened(fates, fates, stops=wordings_in(document) | wordings_in(document.flat))


def statements(text: str, *earlier: str) -> dict[str, Fate]:
    """Return the next step of each wording, as those comments give it. A merge can leave several: the newest wins."""
    comments = _COMMENT.findall(text) if DECLARATION_OPENING in text else []
    fresh = [line for line in comments if not any(line in version for version in earlier)]
    fates = {}
    for olds, heir, reason in _STATEMENT.findall("".join(sorted(fresh))):
        fates.update(dict.fromkeys(olds.split(), Fate(heir, reason)))
    return fates


def forgotten(wordings: Iterable[str], reason: str = "") -> dict[str, Fate]:
    """The reason is made unable to end its brackets or the comment."""
    words = re.sub(r"-{2,}", "–", reason).translate(str.maketrans("()<>", "[]‹›"))
    return dict.fromkeys(wordings, Fate(reason=shorten(words, _LONGEST_REASON)))


def without_heir(fates: Mapping[str, Fate]) -> Collection[str]:
    return {old for old, fate in fates.items() if not fate.heir}


def is_declaration(line: str) -> bool:
    return bool(_COMMENT.fullmatch(line.strip()))


def without_repeated_reasons(line: str, *earlier: str) -> str:
    """Return a line as it is, or our comment without the reasons that an earlier version of the file already gave."""
    if DECLARATION_OPENING not in line or not is_declaration(line):
        return line
    for text in earlier:
        for fate in statements(text).values():
            line = line.replace(f" ({fate.reason})", "")
    return line


def without_declarations(document: Document) -> Document:
    if DECLARATION_OPENING not in document.text:
        return document
    splices = [Splice(number, 1) for number, line in enumerate(document.lines, 1) if is_declaration(line)]
    return spliced(document, *splices)


def declaring(
    document: Document,
    committed: Document,
    fates: Mapping[str, Fate],
    now: datetime,
    needed: Collection[str] | None = None,
) -> Document:
    """Return the file with one comment at its end, for these fates and for those that it declared before.

    Given `needed`, the only committed statements that stay are those about these wordings.
    """
    earlier = statements(document.text)
    saved = statements(committed.text)
    came_back = (wordings_in(committed) & wordings_in(document)) | {fate.heir for fate in fates.values()}
    result = dict(fates)
    for old, fate in earlier.items():
        if old not in came_back:
            result.setdefault(old, fate._replace(reason=redact(fate.reason)))
    kept = {old for old in result if needed is None or old in needed or old in fates or old not in saved}
    result = _shortened(result, kept, stops=kept | wordings_in(document))
    line = _comment(result, now)
    while line in committed.text:  # only a line that the commit brings counts
        now += timedelta(seconds=1)
        line = _comment(result, now)
    bare = without_declarations(document)
    return spliced(bare, Splice(len(bare.lines) + 1, 0, [line]))


def without_outdated_statements(document: Document, before: Document, committed: Document, now: datetime) -> Document:
    """Return the file without the uncommitted statements about entries that are back. They would excuse a later loss.

    A committed comment stays. Without it, a stale copy of the file would seem to declare its statements anew.
    """
    uncommitted = statements(document.text, committed.text).keys()
    if not uncommitted:
        return document
    outdated = uncommitted & wordings_in(document)
    if outdated <= wordings_in(before):  # this edit brought none of them back
        return document
    if outdated == statements(document.text).keys():
        return without_declarations(document)
    return declaring(document, document, {}, now)


def _shortened(fates: Mapping[str, Fate], olds: Collection[str], stops: Collection[str]) -> dict[str, Fate]:
    """Return the fate of each of `olds` at the end of its chain of replacements, or at the first heir in `stops`.

    Of several wordings with one heir, the first gives it its id. So each takes the place of the one that it became.
    """
    places = {old: place for place, old in enumerate(fates)}
    chains = []
    for old in olds:
        chain = [old]
        while (heir := fates[chain[-1]].heir) in fates and heir not in stops and heir not in chain:
            chain.append(heir)
        chains.append(chain)
    chains.sort(key=lambda chain: [places[name] for name in reversed(chain)])
    return {chain[0]: fates[chain[-1]] for chain in chains}


def _comment(fates: Mapping[str, Fate], now: datetime) -> str:
    parts = [_statement(" ".join(olds), fate) for fate, olds in groupby(fates, fates.__getitem__)]
    return f"{DECLARATION_OPENING}{now:%Y-%m-%dT%H:%M:%S}: {'; '.join(parts)} -->"


def _statement(olds: str, fate: Fate) -> str:
    if fate.heir:
        return f"replaced {olds} with {fate.heir}"
    return f"forgot {olds} ({fate.reason})" if fate.reason else f"forgot {olds}"
