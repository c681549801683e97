"""Where each block goes after a merge: under which heading, and in what order."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import takewhile

from gitmemory.core.formats.alignment import Alignment, longest_in_order
from gitmemory.core.formats.blocks import FREE_TEXT, TITLES, Block, FileBlocks, Kind
from gitmemory.core.formats.role import Order
from gitmemory.core.markdown.kinds import topic_of
from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.markdown.order import runs_oldest_first
from gitmemory.core.merging.nodes import Node, Versions

Children = dict[Node | None, list[Node]]

_DEEPEST_LEVEL = 6


def arrange(versions: Versions, is_restore: bool) -> list[Node]:
    """Return the nodes of the result, in order. Their `lines` must be set already."""
    nodes = versions.all_nodes()
    for node in nodes:
        node.parent = _parent_of(versions, node)
    if not is_restore:  # which brings an entry's heading back, whatever became of its neighbours
        _follow_neighbours(versions, versions.ours, versions.their_changes)
        _follow_neighbours(versions, versions.theirs, versions.our_changes)
    _break_cycles(nodes)
    _bring_back_needed_parents(nodes)

    base, ours, theirs = (_children_in(versions, side) for side in (versions.base, versions.ours, versions.theirs))

    def subtree(parent: Node | None) -> Iterator[Node]:
        for child in _order_siblings(versions, base[parent], ours[parent], theirs[parent]):
            yield child
            if child in ours or child in theirs:
                yield from subtree(child)

    # A declaration is about the whole file, so it does not keep the heading that it happens to stand under.
    homeless = [node for node in nodes if node.lines and node.parent and not node.parent.lines]
    return [*subtree(None), *homeless]


def _parent_of(versions: Versions, node: Node) -> Node | None:
    """Return the parent that the side which changed it chose. If both did, a deliberate move wins, and then ours."""
    base, ours, theirs = node.base, node.ours, node.theirs
    chosen = ours or theirs
    if base and ours and theirs:
        we_kept_it = versions.node_of(ours.parent) is versions.node_of(base.parent)
        only_they_moved_it = versions.their_changes.was_moved(base) and not versions.our_changes.was_moved(base)
        if we_kept_it or only_they_moved_it:
            chosen = theirs
    return versions.node_of(chosen.parent) if chosen else None


def _follow_neighbours(versions: Versions, side: FileBlocks, other_changes: Alignment) -> None:
    """Give one side's new blocks the heading that the other side gave to their neighbours, as git would.

    That happens where the other side inserted or deleted a heading, and left the text below it in place. A new entry
    follows only if its own heading is gone, since it would say something else under another.
    """
    stayed: dict[Block, Node] = {}  # the old blocks that neither side moved
    for block in side.blocks:
        node = versions.node_of(block)
        if not node or not node.base or node.base not in other_changes.new_of:
            continue
        has_same_parent = versions.node_of(block.parent) is versions.node_of(node.base.parent)
        if has_same_parent and not other_changes.was_moved(node.base):
            stayed[block] = node

    # For each of this side's parents, the child that stayed and is nearest above; at first, its first such child.
    neighbours = {block.parent: block for block in reversed(stayed)}
    for block in side.blocks:
        node = versions.node_of(block)
        if block in stayed:
            neighbours[block.parent] = block
        elif node and node.parent is versions.node_of(block.parent) and (neighbour := neighbours.get(block.parent)):
            is_heading_gone = node.parent and not node.parent.lines
            is_text_below = block.kind in FREE_TEXT and not node.base and neighbour.line < block.line
            if is_heading_gone or is_text_below:
                node.parent = stayed[neighbour].parent


def _break_cycles(nodes: list[Node]) -> None:
    """One side may have put heading A under B, and the other B under A."""
    for node in nodes:
        seen = {node}
        ancestor = node
        while ancestor.parent and ancestor.parent not in seen:
            ancestor = ancestor.parent
            seen.add(ancestor)
        ancestor.parent = None


def _bring_back_needed_parents(nodes: list[Node]) -> None:
    """A heading or a table head that one side deleted stays if the other side put something under it."""
    for node in nodes:
        if not node.lines or node.block.kind is Kind.DECLARATION:
            continue
        parent = node.parent
        while parent and not parent.lines:
            parent.lines = (parent.ours or parent.theirs or parent.block).lines
            parent = parent.parent


def _children_in(versions: Versions, version: FileBlocks) -> Children:
    """Return the result's nodes that this version has under the same parent, in this version's order."""
    children: Children = defaultdict(list)
    for block in version.blocks:
        node = versions.node_of(block)
        if not node or not node.lines:
            continue
        parents = [versions.node_of(side.parent) for side in (node.ours, node.theirs) if side]
        if versions.node_of(block.parent) is node.parent or node.parent not in parents:
            children[node.parent].append(node)
    return children


def _order_siblings(versions: Versions, base: list[Node], ours: list[Node], theirs: list[Node]) -> list[Node]:
    """The nodes that both sides have in the same order are a frame. Each side's other nodes go into its gaps."""
    in_base, in_ours, in_theirs = set(base), set(ours), set(theirs)
    in_all = in_base & in_ours & in_theirs
    frame = longest_in_order([node for node in ours if node in in_theirs], theirs)
    we_reordered = [node for node in base if node in in_all] != [node for node in ours if node in in_all]
    placed_by_them = in_theirs - in_ours
    if not we_reordered:
        placed_by_them |= in_all

    our_gaps = _gaps(ours, frame, in_ours - placed_by_them)
    their_gaps = _gaps(theirs, frame, placed_by_them)
    order = _interleave(versions, our_gaps[None], their_gaps[None])
    for node in ours:
        if node in frame:
            order.append(node)
            order += _interleave(versions, our_gaps[node], their_gaps[node])
    return sorted(order, key=_rank)


def _gaps(side: list[Node], frame: set[Node], wanted: set[Node]) -> Children:
    """Return the wanted nodes that are outside the frame, by the node of the frame that they follow."""
    gaps: Children = defaultdict(list)
    above = None
    for node in side:
        if node in frame:
            above = node
        elif node in wanted:
            gaps[above].append(node)
    return gaps


def _rank(node: Node) -> int:
    """Sort front matter first, then the other text, then deeper headings before the higher ones that would own them."""
    if node.block.kind is Kind.FRONT_MATTER:
        return -1
    level = _level_of(node)
    return _DEEPEST_LEVEL + 1 - level if level else 0


def _level_of(node: Node) -> int:
    versions = [block for block in (node.ours, node.theirs) if block and block.lines == node.lines]
    return (versions[0] if versions else node.block).level


def _interleave(versions: Versions, ours: list[Node], theirs: list[Node]) -> list[Node]:
    """Put two runs of additions in date order. From its first block that is in no list, a run stays in one piece."""
    if not ours or not theirs:
        return ours + theirs
    our_list = deque(takewhile(_is_listed, ours))
    their_list = deque(takewhile(_is_listed, theirs))
    rest = ours[len(our_list) :] + theirs[len(their_list) :]
    direction = _direction_at(versions, ours[0].block)
    order = []
    while our_list and their_list:
        if _comes_first(their_list[0].block, our_list[0].block, direction):
            order.append(their_list.popleft())
        else:
            order.append(our_list.popleft())
    return [*order, *our_list, *their_list, *rest]


def _is_listed(node: Node) -> bool:
    return node.block.shape in ("item", "row") or bool(_moment_of(node.block))


def _moment_of(block: Block) -> str:
    """Return the date and time of an entry or a heading, as text that sorts; or ""."""
    if block.entry:
        return block.entry.marks.moment
    return marks_of(block.title).moment if block.kind in TITLES else ""


def _comes_first(block: Block, other: Block, direction: Order) -> bool:
    moment, other_moment = _moment_of(block), _moment_of(other)
    if direction is Order.BY_HAND or not moment or not other_moment:
        return False
    return moment > other_moment if direction is Order.NEWEST_FIRST else moment < other_moment


def _direction_at(versions: Versions, block: Block) -> Order:
    order = versions.role.order
    if order is Order.NEWEST_FIRST and runs_oldest_first(versions.ours.document, topic_of(block.section)):
        return Order.OLDEST_FIRST
    return order
