"""Decide what each block says after a merge: one side's lines, both sides' edits combined, or a marked conflict.

A *block* is a heading, an entry (a list item, table row or paragraph), a code block or the like. A *node* contains the
versions of one block in the base, in ours and in theirs. A block's *wording* is its text without the formatting.
"""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, auto
from typing import Literal, NamedTuple

from gitmemory.core.formats.blocks import Block, BlockKind, split_lines
from gitmemory.core.formats.role import AppendOnly
from gitmemory.core.git.line_merge import merge_lines
from gitmemory.core.markdown.conflict_notes import format_conflict_note
from gitmemory.core.markdown.kinds import section_kind
from gitmemory.core.markdown.marks import with_conflict
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.merging.nodes import Node, Versions
from gitmemory.core.text.words import strip_formatting


class OnConflict(Enum):
    """What to do where both sides changed the same block.

    With STOP and KEEP_BOTH, both versions of an entry are kept, and each gets a `(conflict: …)` tag. The two differ
    only for text that is not an entry, such as a code block.
    """

    STOP = auto()  # such text gets git's conflict markers, since a person is there to resolve them
    KEEP_BOTH = auto()  # such text stays as we have it, and their version goes into a comment
    KEEP_OURS = auto()  # nothing is marked, and their version is dropped
    RESTORE = auto()  # their side only puts entries back, so both versions of an entry stay, without tags


class Conflict(NamedTuple):
    """A block that both sides changed. A side that deleted the block has None."""

    ours: Block | None
    theirs: Block | None
    is_entry: bool


class ContentMerge:
    """Sets the `lines` of every node, and collects the conflicts."""

    def __init__(self, versions: Versions, on_conflict: OnConflict) -> None:
        self._versions = versions
        self._on_conflict = on_conflict
        # The entries of an append-only file are never edited, not even to add a conflict tag.
        self._is_append_only = isinstance(versions.role, AppendOnly)
        self.conflicts: list[Conflict] = []

    def run(self) -> None:
        for node in self._versions.all_nodes():
            block = node.ours or node.theirs
            if not block:
                continue  # both sides deleted it
            if node.ours and node.theirs:
                self._merge_both_versions(node, node.ours, node.theirs)
            elif node.base:
                node.lines = self._merge_with_deletion(node, node.base, block)
            else:
                node.lines = block.lines  # one side added it

        if not self._is_append_only:
            self._mark_conflicting_labels()

    def _merge_both_versions(self, node: Node, ours: Block, theirs: Block) -> None:
        base = node.base
        are_entries = ours.entry and theirs.entry
        if base and are_entries and self._moved_to_different_headings(base, ours, theirs):
            self._resolve_entry_conflict(node, self._versions.split_off_theirs(node))
            return

        lines = self._merge_without_conflict(base, ours, theirs)
        if lines is not None:
            node.lines = lines
        elif are_entries:
            self._resolve_entry_conflict(node, self._versions.split_off_theirs(node))
        else:
            node.lines = self._resolve_text_conflict(node)

    def _merge_without_conflict(self, base: Block | None, ours: Block, theirs: Block) -> list[str] | None:
        """Return the merged lines of a block that both sides have, or None if their edits conflict."""
        if ours.lines == theirs.lines:
            return ours.lines

        if base:
            if theirs.lines == base.lines:
                return ours.lines
            if ours.lines == base.lines:
                return theirs.lines
            combined_lines = _combine_edits(base, ours, theirs)
            if combined_lines is not None:
                return combined_lines

        # An edit that leaves the wording alone gives way to the other side's edit.
        if ours.wording == theirs.wording or (base and theirs.wording == base.wording):
            return self._lines_with_new_replies(ours, theirs, base)
        if base and ours.wording == base.wording:
            return self._lines_with_new_replies(theirs, ours, base)
        return None

    def _moved_to_different_headings(self, base: Block, ours: Block, theirs: Block) -> bool:
        versions = self._versions
        if versions.node_of(ours.parent) is versions.node_of(theirs.parent):
            return False
        return versions.our_changes.was_moved(base) and versions.their_changes.was_moved(base)

    def _lines_with_new_replies(self, winner: Block, loser: Block, base: Block | None) -> list[str]:
        """Return the winner's lines. For a directive, add the replies (such as "> ack: …") that only the loser has."""
        if not self._versions.role.is_dated_by_heading:
            return winner.lines

        base_text = base.text if base else ""
        known_text = strip_formatting(winner.text + base_text)
        new_replies = [line for line in loser.lines if strip_formatting(line) not in known_text]
        return winner.lines + new_replies

    def _merge_with_deletion(self, node: Node, base: Block, kept: Block) -> list[str]:
        """Return the lines of a block that one side deleted and the other kept. No lines means that it is deleted."""
        has_new_reply = self._versions.role.is_dated_by_heading and strip_formatting(kept.text) not in strip_formatting(
            base.text
        )
        if kept.wording != base.wording or has_new_reply:
            if not kept.entry:
                return self._resolve_text_conflict(node)
            self.conflicts.append(Conflict(node.ours, node.theirs, is_entry=True))
            return kept.lines  # an entry with new words counts as a new entry

        keepers_changes = self._versions.our_changes if node.ours else self._versions.their_changes
        if not kept.entry or self._is_append_only or not keepers_changes.was_moved(base):
            return []

        self.conflicts.append(Conflict(node.ours, node.theirs, is_entry=True))
        if self._on_conflict is OnConflict.KEEP_OURS:
            return kept.lines if node.ours else []
        return _add_conflict_tag(kept, "moved on one side, removed on the other")

    def _resolve_text_conflict(self, node: Node) -> list[str]:
        """Record a conflict in a block that is not an entry, and return the lines for the result."""
        self.conflicts.append(Conflict(node.ours, node.theirs, is_entry=False))
        if self._on_conflict is OnConflict.STOP:
            return _merge_with_git(node)

        our_lines = _merge_with_git(node, winner="ours")
        if self._on_conflict is OnConflict.KEEP_OURS:
            return our_lines

        their_lines = _merge_with_git(node, winner="theirs")
        kept_lines = our_lines or their_lines  # we may have deleted the block
        rejected_text = "".join(their_lines) if our_lines else ""
        note = format_conflict_note(node.block.kind, rejected_text)
        note_lines = split_lines(note.replace("\n", _line_ending_of(node.block)))

        if node.block.kind is BlockKind.FRONT_MATTER:  # front matter must stay at the top of the file
            return kept_lines + note_lines
        return note_lines + kept_lines

    def _mark_conflicting_labels(self) -> None:
        """Treat it as a conflict if each side wrote a fact with the same label, such as "Sales:", under one heading."""
        our_nodes: dict[Hashable, Node] = {}
        their_nodes: dict[Hashable, Node] = {}
        for node in self._versions.all_nodes():
            our_key = self._new_fact_key(node, node.ours)
            their_key = self._new_fact_key(node, node.theirs)
            if our_key and not their_key:
                our_nodes[our_key] = node
            elif their_key and not our_key:
                their_nodes[their_key] = node

        for key, their_node in their_nodes.items():
            if key in our_nodes:
                self._resolve_entry_conflict(our_nodes[key], their_node)

    def _new_fact_key(self, node: Node, block: Block | None) -> Hashable:
        """Return (heading, label) for a fact or a line of state that one side added or rewrote, and otherwise None."""
        if not block or not block.entry:
            return None
        if node.base and node.base.wording == block.wording:
            return None
        if section_kind(block.section) not in ("state", "fact"):
            return None

        label = analyze(block.entry.text).key
        if not label:
            return None
        return self._versions.node_of(block.parent), label

    def _resolve_entry_conflict(self, our_node: Node, their_node: Node) -> None:
        """Record a conflict between two entries, and set the lines of both nodes."""
        ours = our_node.ours
        theirs = their_node.theirs
        assert ours and theirs
        self.conflicts.append(Conflict(ours, theirs, is_entry=True))

        if self._is_append_only or self._on_conflict is OnConflict.RESTORE:
            our_node.lines = ours.lines
            their_node.lines = theirs.lines
        elif self._on_conflict is OnConflict.KEEP_OURS:
            our_node.lines = ours.lines
            their_node.lines = []
        else:
            our_node.lines = _add_conflict_tag(ours, "version 1")
            their_node.lines = _add_conflict_tag(theirs, "version 2")


def _combine_edits(base: Block, ours: Block, theirs: Block) -> list[str] | None:
    """Return the lines with both sides' edits, or None if the two sides edited the same lines."""
    if len(base.lines) == 1 and len(ours.lines) == 1 and len(theirs.lines) == 1:
        return None  # this saves starting git for each item of a renumbered list

    merged = merge_lines(base.text.encode(), ours.text.encode(), theirs.text.encode())
    if not merged.is_clean:
        return None
    return split_lines(merged.data.decode())


def _merge_with_git(node: Node, winner: Literal["ours", "theirs", ""] = "") -> list[str]:
    """Merge a block line by line. Conflicting lines are taken from `winner`, or get git's markers if there is none."""
    merged = merge_lines(_bytes_of(node.base), _bytes_of(node.ours), _bytes_of(node.theirs), winner)
    return split_lines(merged.data.decode())


def _bytes_of(block: Block | None) -> bytes:
    return block.text.encode() if block else b""


def _add_conflict_tag(block: Block, tag_text: str) -> list[str]:
    """Return an entry's lines with a `(conflict: …)` tag added."""
    entry_start = block.entry.line - block.line if block.entry else 0  # the block may start with a date comment
    entry_lines = [line.rstrip("\r\n") for line in block.lines[entry_start:]]
    tagged_lines = [line + _line_ending_of(block) for line in with_conflict(entry_lines, tag_text)]
    return block.lines[:entry_start] + tagged_lines


def _line_ending_of(block: Block) -> str:
    return "\r\n" if block.text.endswith("\r\n") else "\n"
