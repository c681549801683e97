"""Decide where each block goes after a merge: under which heading, and in what order.

A *block* is a heading, an entry (a list item, table row or paragraph), a code block or the like. A *node* contains the
versions of one block in the base, in ours and in theirs. A node with no `lines` is deleted from the result.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import takewhile

from gitmemory.core.formats.alignment import Alignment, longest_in_order
from gitmemory.core.formats.blocks import FREE_TEXT_KINDS, TITLE_KINDS, Block, BlockKind, FileBlocks
from gitmemory.core.formats.role import Order
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.order import is_listed_oldest_first
from gitmemory.core.merging.nodes import Node, Versions

NodeGroups = dict[Node | None, list[Node]]  # the key None stands for the top of the file


def arrange_nodes(versions: Versions, is_restore: bool) -> list[Node]:
    """Return the nodes of the result, in order. Their `lines` must already be set."""
    nodes = versions.all_nodes()
    for node in nodes:
        node.parent = _choose_parent(versions, node)
    if not is_restore:  # a restored entry brings its own heading back, wherever its neighbours went
        _follow_neighbours(versions, versions.ours, versions.their_changes)
        _follow_neighbours(versions, versions.theirs, versions.our_changes)
    _break_cycles(nodes)
    _restore_needed_parents(nodes)

    base_children = _group_by_parent(versions, versions.base)
    our_children = _group_by_parent(versions, versions.ours)
    their_children = _group_by_parent(versions, versions.theirs)

    def walk(parent: Node | None) -> Iterator[Node]:
        for child in _order_siblings(versions, base_children[parent], our_children[parent], their_children[parent]):
            yield child
            if child in our_children or child in their_children:
                yield from walk(child)

    # gitmemory's own comment is about the whole file, so it does not keep a deleted heading alive. It goes at the end.
    orphans = [node for node in nodes if node.lines and node.parent and not node.parent.lines]
    return [*walk(None), *orphans]


def _choose_parent(versions: Versions, node: Node) -> Node | None:
    """Return the parent chosen by the side that changed it. If both did, a deliberate move wins, and otherwise ours."""
    winner = node.ours or node.theirs
    if node.base and node.ours and node.theirs:
        we_kept_the_parent = versions.node_of(node.ours.parent) is versions.node_of(node.base.parent)
        only_they_moved = versions.their_changes.was_moved(node.base) and not versions.our_changes.was_moved(node.base)
        if we_kept_the_parent or only_they_moved:
            winner = node.theirs
    return versions.node_of(winner.parent) if winner else None


def _follow_neighbours(versions: Versions, side: FileBlocks, other_changes: Alignment) -> None:
    """Put one side's new blocks under the heading that the other side gave to their neighbours, as git would.

    This matters where the other side inserted or deleted a heading, and left the text below it in place. A new entry
    follows its neighbours only if its own heading is gone, since it could mean something else under another heading.
    """
    unmoved = _find_unmoved_blocks(versions, side, other_changes)

    # For each parent, the nearest unmoved child above the current block. Until there is one, its first unmoved child.
    neighbours = {block.parent: block for block in reversed(unmoved)}
    for block in side.blocks:
        if block in unmoved:
            neighbours[block.parent] = block
            continue

        node = versions.node_of(block)
        neighbour = neighbours.get(block.parent)
        if not node or not neighbour or node.parent is not versions.node_of(block.parent):
            continue

        is_heading_deleted = node.parent and not node.parent.lines
        is_new_text_below_neighbour = block.kind in FREE_TEXT_KINDS and not node.base and neighbour.line < block.line
        if is_heading_deleted or is_new_text_below_neighbour:
            node.parent = unmoved[neighbour].parent


def _find_unmoved_blocks(versions: Versions, side: FileBlocks, other_changes: Alignment) -> dict[Block, Node]:
    """Return the blocks of `side` that are in all three versions and that neither side moved, with their nodes."""
    unmoved = {}
    for block in side.blocks:
        node = versions.node_of(block)
        if not node or not node.base or node.base not in other_changes.old_to_new:
            continue
        has_same_parent = versions.node_of(block.parent) is versions.node_of(node.base.parent)
        if has_same_parent and not other_changes.was_moved(node.base):
            unmoved[block] = node
    return unmoved


def _break_cycles(nodes: list[Node]) -> None:
    """Make the parents form a tree. One side may have put heading A under B, and the other side B under A."""
    for node in nodes:
        seen = {node}
        ancestor = node
        while ancestor.parent and ancestor.parent not in seen:
            ancestor = ancestor.parent
            seen.add(ancestor)
        ancestor.parent = None


def _restore_needed_parents(nodes: list[Node]) -> None:
    """Keep a heading or a table head that one side deleted, if the other side put something under it."""
    for node in nodes:
        if not node.lines or node.block.kind is BlockKind.DECLARATION:
            continue
        parent = node.parent
        while parent and not parent.lines:
            block = parent.ours or parent.theirs or parent.block
            parent.lines = block.lines
            parent = parent.parent


def _group_by_parent(versions: Versions, version: FileBlocks) -> NodeGroups:
    """Group the nodes by their parent in the result, keeping the order that they have in one version of the file.

    A node is left out if the result puts it where the other side has it, since this version's order says nothing there.
    """
    children: NodeGroups = defaultdict(list)
    for block in version.blocks:
        node = versions.node_of(block)
        if not node or not node.lines:
            continue
        parents_on_either_side = [versions.node_of(side.parent) for side in (node.ours, node.theirs) if side]
        if versions.node_of(block.parent) is node.parent or node.parent not in parents_on_either_side:
            children[node.parent].append(node)
    return children


def _order_siblings(versions: Versions, base: list[Node], ours: list[Node], theirs: list[Node]) -> list[Node]:
    """Merge the orders that the three versions give to the children of one parent.

    The nodes that both sides have in the same order are the *anchors*. Every other node goes after the anchor that it
    follows on the side that added or moved it.
    """
    our_nodes = set(ours)
    their_nodes = set(theirs)
    common_nodes = set(base) & our_nodes & their_nodes
    anchors = longest_in_order([node for node in ours if node in their_nodes], theirs)

    base_order = [node for node in base if node in common_nodes]
    our_order = [node for node in ours if node in common_nodes]
    placed_by_them = their_nodes - our_nodes
    if our_order == base_order:  # we reordered nothing, so their order wins
        placed_by_them |= common_nodes
    placed_by_us = our_nodes - placed_by_them

    our_groups = _group_by_anchor(ours, anchors, placed_by_us)
    their_groups = _group_by_anchor(theirs, anchors, placed_by_them)
    ordered = _interleave(versions, our_groups[None], their_groups[None])
    for node in ours:
        if node in anchors:
            ordered.append(node)
            ordered += _interleave(versions, our_groups[node], their_groups[node])
    return sorted(ordered, key=_structural_sort_key)


def _group_by_anchor(side: list[Node], anchors: set[Node], nodes_to_place: set[Node]) -> NodeGroups:
    """Group the nodes to place by the anchor that they follow on one side."""
    groups: NodeGroups = defaultdict(list)
    last_anchor = None
    for node in side:
        if node in anchors:
            last_anchor = node
        elif node in nodes_to_place:
            groups[last_anchor].append(node)
    return groups


def _structural_sort_key(node: Node) -> tuple[bool, bool, int]:
    """Sort the front matter first, then the text, and then the headings from the deepest level to the highest.

    In any other order, a heading would take in the siblings that follow it.
    """
    is_front_matter = node.block.kind is BlockKind.FRONT_MATTER
    level = _heading_level_of(node)
    is_heading = level > 0
    return not is_front_matter, is_heading, -level


def _heading_level_of(node: Node) -> int:
    """Return the level in the version whose lines the result uses, or 0 if the block is not a heading."""
    for block in (node.ours, node.theirs):
        if block and block.lines == node.lines:
            return block.level
    return node.block.level


def _interleave(versions: Versions, ours: list[Node], theirs: list[Node]) -> list[Node]:
    """Combine the nodes that the two sides put in the same place, in date order where possible.

    Only the list items, rows and dated blocks at the start of each side are interleaved. The rest of each side stays
    in one piece.
    """
    if not ours or not theirs:
        return ours + theirs

    our_queue = deque(takewhile(_can_interleave, ours))
    their_queue = deque(takewhile(_can_interleave, theirs))
    rest = ours[len(our_queue) :] + theirs[len(their_queue) :]
    order = _order_of_section(versions, ours[0].block)

    interleaved = []
    while our_queue and their_queue:
        if _comes_before(their_queue[0].block, our_queue[0].block, order):
            interleaved.append(their_queue.popleft())
        else:
            interleaved.append(our_queue.popleft())
    return [*interleaved, *our_queue, *their_queue, *rest]


def _can_interleave(node: Node) -> bool:
    return node.block.shape in ("item", "row") or bool(_timestamp_of(node.block))


def _timestamp_of(block: Block) -> str:
    """Return the date and time of an entry or a heading as sortable text, or "" if it has none."""
    if block.entry:
        return block.entry.marks.sortable_datetime
    if block.kind in TITLE_KINDS:
        return marks_of(block.title).sortable_datetime
    return ""


def _comes_before(block: Block, other: Block, order: Order) -> bool:
    timestamp = _timestamp_of(block)
    other_timestamp = _timestamp_of(other)
    if order is Order.BY_HAND or not timestamp or not other_timestamp:
        return False
    if order is Order.NEWEST_FIRST:
        return timestamp > other_timestamp
    return timestamp < other_timestamp


def _order_of_section(versions: Versions, block: Block) -> Order:
    """Return the order of the section that a block is in. One section of a newest-first file may be oldest first."""
    order = versions.role.order
    if order is Order.NEWEST_FIRST and is_listed_oldest_first(versions.ours.document, topic_of(block.section)):
        return Order.OLDEST_FIRST
    return order
