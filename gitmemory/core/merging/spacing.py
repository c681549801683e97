"""Join the merged blocks into the text of a file, with the right blank lines and dividers between them.

A *node* contains the versions of one block (a heading, list item, table row and so on) in the base, ours and theirs.
A *gap* is the lines between two blocks. A *label* is a line such as "Never:" that introduces a list.
"""

from __future__ import annotations

from typing import TypeVar

from gitmemory.core.formats.blocks import Block, BlockKind
from gitmemory.core.markdown.hidden import uses_entry_dividers
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.merging.nodes import Node, Versions

T = TypeVar("T")

_PROSE_SHAPES = ("paragraph", "quote")
# The (upper, lower) pairs of block shapes that need no blank line between them.
_TIGHT_PAIRS = {
    ("item", "item"),
    ("row", "row"),
    (BlockKind.TABLE_HEAD, "row"),
    (BlockKind.HEADING, "item"),
    (BlockKind.LABEL, "item"),
    (BlockKind.DECLARATION, BlockKind.DECLARATION),
}


def merge_value(base: T, ours: T, theirs: T) -> T:
    """Return the value from the side that changed it, or ours if both did."""
    return theirs if ours == base else ours


def render(versions: Versions, nodes: list[Node], line_ending: str) -> str:
    """Return the text of the merged file, given its nodes in order."""
    # Some tools put a line with "§" between every two entries.
    uses_dividers = uses_entry_dividers(versions.ours.document.text) or uses_entry_dividers(
        versions.theirs.document.text
    )

    lines: list[str] = []
    node_above = None
    open_label = None  # the label whose list has not ended yet
    for node in nodes:
        gap = _find_existing_gap(versions, node_above, node)
        if gap is None and node_above:
            gap = ["§" + line_ending] if uses_dividers else _choose_new_gap(node_above, node, line_ending)

        if open_label and not uses_dividers and _is_list_item(node) and not _is_under(node, open_label):
            # Without a horizontal rule, this item would be read as a part of the label's list.
            gap = [line_ending, "---" + line_ending, line_ending]
            open_label = None

        lines += gap or []
        lines += _reindent(versions, node)
        open_label = _open_label_after(node, open_label)
        node_above = node

    lines += merge_value(versions.base.ending, versions.ours.ending, versions.theirs.ending)
    return "".join(lines)


def _open_label_after(node: Node, open_label: Node | None) -> Node | None:
    """Return the label that a top-level list item would belong to if it came right after `node`."""
    if _is_list_item(node) or node.block.kind in (BlockKind.CODE, BlockKind.COMMENT, BlockKind.DECLARATION):
        return open_label
    return node if node.block.kind is BlockKind.LABEL else None


def _is_list_item(node: Node) -> bool:
    return node.block.shape == "item" or isinstance(node.block.title, BulletLabel)


def _is_under(node: Node, ancestor: Node) -> bool:
    parent = node.parent
    while parent and parent is not ancestor:
        parent = parent.parent
    return parent is ancestor


def _find_existing_gap(versions: Versions, node_above: Node | None, node: Node) -> list[str] | None:
    """Return the gap between two blocks if some version of the file has them next to each other, and otherwise None."""

    def gap_if_adjacent(block: Block | None) -> list[str] | None:
        if not block:
            return None
        if not node_above:  # this is the first block of the result
            return None if block.previous else block.gap
        return block.gap if versions.node_of(block.previous) is node_above else None

    base_gap = gap_if_adjacent(node.base)
    our_gap = gap_if_adjacent(node.ours)
    their_gap = gap_if_adjacent(node.theirs)

    if our_gap is not None and their_gap is not None:
        return merge_value(base_gap, our_gap, their_gap)
    if our_gap is not None:
        return our_gap
    if their_gap is not None:
        return their_gap
    return base_gap


def _choose_new_gap(node_above: Node, node: Node, line_ending: str) -> list[str]:
    """Return a gap for two blocks that were never adjacent. Copy the gap that either had next to a similar block."""
    upper = node_above.block
    lower = node.block
    blank_line = [line_ending]

    if upper.kind is not BlockKind.HEADING and (upper.shape in _PROSE_SHAPES or lower.shape in _PROSE_SHAPES):
        return blank_line  # otherwise the two might be read as one block
    if lower.previous and lower.previous.shape == upper.shape:
        return lower.gap
    if upper.next and upper.next.shape == lower.shape:
        return upper.next.gap
    if (upper.shape, lower.shape) in _TIGHT_PAIRS:
        return []
    return blank_line


def _reindent(versions: Versions, node: Node) -> list[str]:
    """Return a node's lines, indented for its place in the result.

    This matters if one side edited an item while the other side moved it into or out of a nested list.
    """
    if not node.ours or not node.theirs or node.block.shape != "item":
        return node.lines

    our_parent = versions.node_of(node.ours.parent)
    their_parent = versions.node_of(node.theirs.parent)
    if our_parent is their_parent:
        return node.lines

    block_in_final_place = node.ours if our_parent is node.parent else node.theirs
    old_indent = _indent_of(node.lines[0])
    new_indent = _indent_of(block_in_final_place.lines[0])
    return [new_indent + line.removeprefix(old_indent) if line.strip() else line for line in node.lines]


def _indent_of(line: str) -> str:
    width = len(line) - len(line.lstrip(" \t"))
    return line[:width]
