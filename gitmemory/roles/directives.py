"""The directive log: the owner's words, apart from the agent's acks."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.markdown.blocks import BULLET
from gitmemory.markdown.document import ACK, Document
from gitmemory.markdown.entry import Entry
from gitmemory.text.words import plain


class Said(NamedTuple):
    entry: Entry
    words: str  # the owner's, from the heading on
    acks: tuple[str, ...]

    @property
    def identity(self) -> str:
        """What stays the same through acks, re-wrapping and a change of bullets."""
        lines = (line[bullet.end() :] if (bullet := BULLET.match(line)) else line for line in self.words.split("\n"))
        return plain("".join(line.lstrip("> ") for line in lines))


def read_directives(document: Document) -> list[Said]:
    return [_said(entry) for entry in document.entries if not entry.marks.is_filler]


def _said(entry: Entry) -> Said:
    first, *rest = entry.text.split("\n")
    words: list[str] = [first]
    acks: list[str] = []
    in_ack = False
    for line in map(str.strip, rest):
        opens = ACK.match(line) if line.startswith(">") else None
        in_ack = bool(opens) or (in_ack and line.startswith(">"))
        if opens:
            acks.append(line[opens.end() :].strip("*_ "))
        elif in_ack:
            acks[-1] = f"{acks[-1]} {line.lstrip('> ')}".strip()
        else:
            words.append(line)
    return Said(entry, "\n".join(words), tuple(acks))
