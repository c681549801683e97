"""The text of a merged file: its blocks, with the blank lines and dividers between them."""

from __future__ import annotations

from itertools import pairwise
from typing import TypeVar

from gitmemory.core.formats.blocks import Block, Kind
from gitmemory.core.markdown.hidden import is_divided
from gitmemory.core.markdown.labels import BulletLabel
from gitmemory.core.merging.nodes import Node, Versions

T = TypeVar("T")

_PROSE = ("paragraph", "quote")
_TIGHT_PAIRS = {  # of shapes that need no blank line between them
    ("item", "item"),
    ("row", "row"),
    (Kind.TABLE_HEAD, "row"),
    (Kind.HEADING, "item"),
    (Kind.LABEL, "item"),
    (Kind.DECLARATION, Kind.DECLARATION),
}


def three_way(base: T, ours: T, theirs: T) -> T:
    """Return the value of the side that changed it, or ours if both did."""
    return theirs if ours == base else ours


def render(versions: Versions, nodes: list[Node], line_end: str) -> str:
    has_dividers = is_divided(versions.ours.document.text) or is_divided(versions.theirs.document.text)
    lines: list[str] = []
    label = None  # a paragraph such as "Never:", while its list is open
    for above, node in pairwise([None, *nodes]):
        assert node
        gap = _known_gap(versions, above, node)
        if gap is None and above:
            gap = ["§" + line_end] if has_dividers else _new_gap(above, node, line_end)
        if label and not has_dividers and _is_item(node) and not _is_under(node, label):
            gap = [line_end, "---" + line_end, line_end]  # without a rule, the label would take this item in
            label = None
        lines += gap or []
        lines += _indented_for_its_place(versions, node)
        label = _open_label_after(node, label)
    lines += three_way(versions.base.ending, versions.ours.ending, versions.theirs.ending)
    return "".join(lines)


def _open_label_after(node: Node, label: Node | None) -> Node | None:
    """Return the paragraph label that a top-level item below this node would belong to."""
    if _is_item(node) or node.block.kind in (Kind.CODE, Kind.COMMENT, Kind.DECLARATION):
        return label
    return node if node.block.kind is Kind.LABEL else None


def _is_item(node: Node) -> bool:
    return node.block.shape == "item" or isinstance(node.block.title, BulletLabel)


def _is_under(node: Node, ancestor: Node) -> bool:
    parent = node.parent
    while parent and parent is not ancestor:
        parent = parent.parent
    return parent is ancestor


def _known_gap(versions: Versions, above: Node | None, node: Node) -> list[str] | None:
    """Return the gap between two blocks, if some version has them side by side."""

    def gap_in(block: Block | None) -> list[str] | None:
        if not block:
            return None
        is_adjacent = versions.node_of(block.previous) is above if above else not block.previous
        return block.gap if is_adjacent else None

    base, ours, theirs = gap_in(node.base), gap_in(node.ours), gap_in(node.theirs)
    if ours is not None and theirs is not None:
        return three_way(base, ours, theirs)
    return next((gap for gap in (ours, theirs, base) if gap is not None), None)


def _new_gap(above: Node, node: Node, line_end: str) -> list[str]:
    """Return a gap for two new neighbours: one that either had beside a block of the same shape, or the usual one."""
    upper, lower = above.block, node.block
    if upper.kind is not Kind.HEADING and (upper.shape in _PROSE or lower.shape in _PROSE):
        return [line_end]  # without it, the two may be read as one
    if lower.previous and lower.previous.shape == upper.shape:
        return lower.gap
    if upper.next and upper.next.shape == lower.shape:
        return upper.next.gap
    return [] if (upper.shape, lower.shape) in _TIGHT_PAIRS else [line_end]


def _indented_for_its_place(versions: Versions, node: Node) -> list[str]:
    """If one side moved an item into or out of a nested list while the other edited it, indent it as the mover did."""
    if not (node.ours and node.theirs) or node.block.shape != "item":
        return node.lines
    placed = node.ours if versions.node_of(node.ours.parent) is node.parent else node.theirs
    if versions.node_of(node.ours.parent) is versions.node_of(node.theirs.parent):
        return node.lines
    old, new = _indent_of(node.lines[0]), _indent_of(placed.lines[0])
    return [new + line.removeprefix(old) if line.strip() else line for line in node.lines]


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
