"""What each block says after a merge: one side's lines, both sides' edits together, or a marked conflict."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, auto
from typing import Literal, NamedTuple

from gitmemory.core.formats.blocks import Block, Kind, split_lines
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.markdown.conflict_notes import conflict_note
from gitmemory.core.markdown.kinds import section_kind
from gitmemory.core.markdown.marks import with_conflict
from gitmemory.core.matching.reading import read
from gitmemory.core.merging.nodes import Node, Versions
from gitmemory.core.text.words import plain


class OnConflict(Enum):
    """What to do where both sides changed the same thing. Two versions of an entry get a `(conflict: …)` tag each."""

    STOP = auto()  # other text gets git's markers, since a person is there to settle it
    KEEP_BOTH = auto()  # other text stays as ours, with their version in a comment
    KEEP_OURS = auto()  # nothing is marked, and their version is dropped
    RESTORE = auto()  # their side only puts entries back, so both versions of an entry stay, unmarked


class Conflict(NamedTuple):
    """A block that both sides changed. A side that deleted it has None."""

    ours: Block | None
    theirs: Block | None
    is_entry: bool


class ContentMerge:
    """Sets the `lines` of every node, and collects the conflicts."""

    def __init__(self, versions: Versions, on_conflict: OnConflict) -> None:
        self._versions = versions
        self._on_conflict = on_conflict
        self._is_record = isinstance(versions.role, AppendOnly)  # whose entries are never edited, not even to mark them
        self.conflicts: list[Conflict] = []

    def run(self) -> None:
        for node in self._versions.all_nodes():
            if node.ours and node.theirs:
                self._merge_both(node, node.ours, node.theirs)
            elif kept := node.ours or node.theirs:
                node.lines = self._unless_deleted(node, node.base, kept) if node.base else kept.lines
        if not self._is_record:
            self._mark_rival_labels()

    def _merge_both(self, node: Node, ours: Block, theirs: Block) -> None:
        base = node.base
        if base and ours.entry and theirs.entry and self._went_to_different_headings(base, ours, theirs):
            self._keep_rivals(node, self._versions.split_off_theirs(node))
        elif ours.lines == theirs.lines or (base and theirs.lines == base.lines):
            node.lines = ours.lines
        elif base and ours.lines == base.lines:
            node.lines = theirs.lines
        elif base and (lines := _merged_cleanly(base, ours, theirs)) is not None:
            node.lines = lines
        elif ours.wording == theirs.wording or (base and theirs.wording == base.wording):
            node.lines = self._with_acks(ours, theirs, base)
        elif base and ours.wording == base.wording:
            node.lines = self._with_acks(theirs, ours, base)
        elif ours.entry and theirs.entry:
            self._keep_rivals(node, self._versions.split_off_theirs(node))
        else:
            node.lines = self._conflicting_text(node)

    def _went_to_different_headings(self, base: Block, ours: Block, theirs: Block) -> bool:
        versions = self._versions
        if versions.node_of(ours.parent) is versions.node_of(theirs.parent):
            return False
        return versions.our_changes.was_moved(base) and versions.their_changes.was_moved(base)

    def _with_acks(self, chosen: Block, other: Block, base: Block | None) -> list[str]:
        """Return the chosen lines. In a directive, add the acks and other remarks that only the other side has."""
        if not self._versions.role.is_dated_by_heading:
            return chosen.lines
        known = plain(chosen.text + (base.text if base else ""))
        return chosen.lines + [line for line in other.lines if plain(line) not in known]

    def _unless_deleted(self, node: Node, base: Block, kept: Block) -> list[str]:
        """Return the lines of a block that one side deleted: none, unless the other side changed what it says."""
        has_new_ack = self._versions.role.is_dated_by_heading and plain(kept.text) not in plain(base.text)
        if kept.wording != base.wording or has_new_ack:
            if not kept.entry:
                return self._conflicting_text(node)
            self.conflicts.append(Conflict(node.ours, node.theirs, is_entry=True))
            return kept.lines  # new words are as good as a new entry
        changes = self._versions.our_changes if node.ours else self._versions.their_changes
        if not kept.entry or self._is_record or not changes.was_moved(base):
            return []
        self.conflicts.append(Conflict(node.ours, node.theirs, is_entry=True))
        if self._on_conflict is OnConflict.KEEP_OURS:
            return kept.lines if node.ours else []
        return _tagged(kept, "moved on one side, removed on the other")

    def _conflicting_text(self, node: Node) -> list[str]:
        self.conflicts.append(Conflict(node.ours, node.theirs, is_entry=False))
        if self._on_conflict is OnConflict.STOP:
            return _merged_lines(node)
        ours = _merged_lines(node, winner="ours")
        if self._on_conflict is OnConflict.KEEP_OURS:
            return ours
        theirs = _merged_lines(node, winner="theirs")
        kind = node.block.kind
        kept, other = (ours, theirs) if ours else (theirs, [])
        note = split_lines(conflict_note(kind, "".join(other)).replace("\n", _line_end_of(node.block)))
        return kept + note if kind is Kind.FRONT_MATTER else note + kept  # front matter must open the file

    def _mark_rival_labels(self) -> None:
        """Mark the facts and state lines that both sides added under one heading with one label, such as "Sales:"."""
        ours: dict[Hashable, Node] = {}
        theirs: dict[Hashable, Node] = {}
        for node in self._versions.all_nodes():
            our_label = self._new_label(node, node.ours)
            their_label = self._new_label(node, node.theirs)
            if our_label and not their_label:
                ours[our_label] = node
            elif their_label and not our_label:
                theirs[their_label] = node
        for place, node in theirs.items():
            if place in ours:
                self._keep_rivals(ours[place], node)

    def _new_label(self, node: Node, block: Block | None) -> Hashable:
        """Return the heading and label of a fact or state line that one side added or rewrote, or else None."""
        if not block or not block.entry or (node.base and node.base.wording == block.wording):
            return None
        label = read(block.entry.text).key if section_kind(block.section) in ("state", "fact") else ""
        return (self._versions.node_of(block.parent), label) if label else None

    def _keep_rivals(self, our_node: Node, their_node: Node) -> None:
        ours, theirs = our_node.ours, their_node.theirs
        assert ours and theirs
        self.conflicts.append(Conflict(ours, theirs, is_entry=True))
        if self._is_record or self._on_conflict is OnConflict.RESTORE:
            our_node.lines = ours.lines
            their_node.lines = theirs.lines
        elif self._on_conflict is OnConflict.KEEP_OURS:
            our_node.lines = ours.lines
            their_node.lines = []
        else:
            our_node.lines = _tagged(ours, "version 1")
            their_node.lines = _tagged(theirs, "version 2")


def _merged_cleanly(base: Block, ours: Block, theirs: Block) -> list[str] | None:
    """Return the lines with both sides' edits, or None if they edited the same ones."""
    if len(base.lines) == 1 and len(ours.lines) == 1 and len(theirs.lines) == 1:
        return None  # which spares a process for each renumbered item
    merged = merge_lines(base.text.encode(), ours.text.encode(), theirs.text.encode())
    return split_lines(merged.data.decode()) if merged.is_clean else None


def _merged_lines(node: Node, winner: Literal["ours", "theirs", ""] = "") -> list[str]:
    base, ours, theirs = (block.text.encode() if block else b"" for block in (node.base, node.ours, node.theirs))
    return split_lines(merge_lines(base, ours, theirs, winner).data.decode())


def _tagged(block: Block, value: str) -> list[str]:
    """Return an entry's lines with a `(conflict: …)` tag."""
    start = block.entry.line - block.line if block.entry else 0  # below the comment that dates it
    tagged = with_conflict([line.rstrip("\r\n") for line in block.lines[start:]], value)
    return block.lines[:start] + [line + _line_end_of(block) for line in tagged]


def _line_end_of(block: Block) -> str:
    return "\r\n" if block.text.endswith("\r\n") else "\n"
