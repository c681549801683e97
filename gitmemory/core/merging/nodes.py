"""Match up the blocks of the three versions in a merge: the base, ours and theirs.

A *block* is a heading, an entry (a list item, table row or paragraph), a code block or the like. All the versions of
one block are gathered into a *node*.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from gitmemory.core.formats.alignment import Alignment
from gitmemory.core.formats.blocks import CONTAINER_KINDS, Block, BlockKind, FileBlocks
from gitmemory.core.formats.role import Role


@dataclass(eq=False)
class Node:
    """One block in each version of the file, and in the result. A version that lacks the block has None."""

    base: Block | None = None
    ours: Block | None = None
    theirs: Block | None = None
    lines: list[str] = field(default_factory=list)  # in the result; empty if the block is deleted
    parent: Node | None = None  # in the result

    @property
    def block(self) -> Block:
        """Any one version of the block, for reading what all versions share, such as its kind.

        If the block is a label (a line that introduces a list) in only some versions, this is one of those.
        """
        versions = [block for block in (self.ours, self.theirs, self.base) if block]
        for block in versions:
            if block.kind in CONTAINER_KINDS:
                return block
        return versions[0]


class Versions:
    """The base and the two sides of a merge, with the node for each of their blocks."""

    def __init__(self, role: Role, base: FileBlocks, ours: FileBlocks, theirs: FileBlocks) -> None:
        self.role = role
        self.base = base
        self.ours = ours
        self.theirs = theirs
        self.our_changes = Alignment(base, ours)
        self.their_changes = Alignment(base, theirs)
        self._nodes: dict[Block, Node] = {}

        for block in base.blocks:
            our_block = self.our_changes.old_to_new.get(block)
            their_block = self.their_changes.old_to_new.get(block)
            self._add(Node(block, our_block, their_block))
        for block in ours.blocks:
            if block not in self._nodes:
                self._add(Node(ours=block))
        self._add_their_new_blocks()

    def node_of(self, block: Block | None) -> Node | None:
        return self._nodes.get(block) if block else None

    def all_nodes(self) -> list[Node]:
        return list(dict.fromkeys(self._nodes.values()))

    def split_off_theirs(self, node: Node) -> Node:
        """Move their version of a block to a new node, as if they had deleted the block and added another."""
        their_node = self._add(Node(theirs=node.theirs))
        node.theirs = None
        return their_node

    def _add(self, node: Node) -> Node:
        for block in (node.base, node.ours, node.theirs):
            if block:
                self._nodes[block] = node
        return node

    def _add_their_new_blocks(self) -> None:
        """Add nodes for their new blocks. If we wrote the same words under the same heading, the two share one node."""
        overlap = self.role.find_overlap(self.base.document, self.ours.document, self.theirs.document)
        our_nodes_by_key: dict[Hashable, deque[Node]] = defaultdict(deque)
        for block in self._new_or_reworded_blocks(self.ours):
            our_nodes_by_key[self._duplicate_key(block)].append(self._nodes[block])

        for block in self._new_or_reworded_blocks(self.theirs):
            node = self._nodes.get(block) or self._add(Node(theirs=block))
            line = block.entry.line if block.entry else 0
            our_matches = our_nodes_by_key.get(self._duplicate_key(block))

            if our_matches and node in our_matches:  # both sides gave the same old block the same new words
                our_matches.remove(node)
            elif our_matches and line not in overlap.distinct_lines:
                self._join(our_matches.popleft(), node)
            elif line in overlap.duplicate_lines:
                del self._nodes[block]
                node.theirs = None

    def _new_or_reworded_blocks(self, side: FileBlocks) -> Iterator[Block]:
        for block in side.blocks:
            node = self._nodes.get(block)
            if not node or not node.base or node.base.wording != block.wording:
                yield block

    def _duplicate_key(self, block: Block) -> Hashable:
        """Return a key that is equal for two new blocks, one from each side, if they should become one block."""
        if block.kind is BlockKind.FRONT_MATTER:
            return block.kind  # a file has only one
        if block.kind is BlockKind.DECLARATION:
            return block.wording

        # Identify the parent by a block and not by its node, because `_join` replaces nodes.
        parent_block = None
        parent = self.node_of(block.parent)
        if parent:
            parent_block = parent.ours or parent.theirs
        return parent_block, block.kind, block.wording, _context_of(block)

    def _join(self, our_node: Node, their_node: Node) -> None:
        """Move two blocks to one new node. If either replaced a block of the base, that block counts as deleted."""
        self._add(Node(ours=our_node.ours, theirs=their_node.theirs))
        our_node.ours = None
        their_node.theirs = None


def _context_of(block: Block) -> Hashable:
    """Return the wording of the sentence that introduces a code block, or of the code that a comment is about.

    The two sides may add the same command under different sentences, and then each sentence must keep its own copy.
    """
    if block.kind is BlockKind.CODE and block.previous and block.previous.shape == "paragraph":
        return block.previous.wording
    if block.kind is BlockKind.COMMENT and block.next and block.next.kind is BlockKind.CODE and not block.next.gap:
        return block.next.wording
    return None
