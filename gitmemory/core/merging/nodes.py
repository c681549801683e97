"""The blocks of three versions of a file, gathered into one node for each thing."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from gitmemory.core.formats.alignment import Alignment
from gitmemory.core.formats.blocks import CONTAINERS, Block, FileBlocks, Kind
from gitmemory.core.formats.role import Role


@dataclass(eq=False)
class Node:
    """One block as each version has it, and what the merge makes of it."""

    base: Block | None = None
    ours: Block | None = None
    theirs: Block | None = None
    lines: list[str] = field(default_factory=list)  # in the result; none if it is deleted
    parent: Node | None = None  # in the result

    @property
    def block(self) -> Block:
        """Any one of its versions, for what they have in common. A label counts before the entry that it once was."""
        versions = [block for block in (self.ours, self.theirs, self.base) if block]
        return next((block for block in versions if block.kind in CONTAINERS), versions[0])


class Versions:
    """The base and the two sides of a merge, with the node of each of their blocks."""

    def __init__(self, role: Role, base: FileBlocks, ours: FileBlocks, theirs: FileBlocks) -> None:
        self.role = role
        self.base = base
        self.ours = ours
        self.theirs = theirs
        self.our_changes = Alignment(base, ours)
        self.their_changes = Alignment(base, theirs)
        self._nodes: dict[Block, Node] = {}

        for block in base.blocks:
            self.add(Node(block, self.our_changes.new_of.get(block), self.their_changes.new_of.get(block)))
        for block in ours.blocks:
            if block not in self._nodes:
                self.add(Node(ours=block))
        self._add_their_new_blocks()

    def add(self, node: Node) -> Node:
        for block in (node.base, node.ours, node.theirs):
            if block:
                self._nodes[block] = node
        return node

    def node_of(self, block: Block | None) -> Node | None:
        return self._nodes.get(block) if block else None

    def nodes_of(self, version: FileBlocks) -> list[Node]:
        return [self._nodes[block] for block in version.blocks if block in self._nodes]

    def all_nodes(self) -> list[Node]:
        return list(dict.fromkeys(self._nodes.values()))

    def split_off_theirs(self, node: Node) -> Node:
        """Make their version of a block a node of its own, as if they had deleted the block and added another."""
        theirs = self.add(Node(theirs=node.theirs))
        node.theirs = None
        return theirs

    def _add_their_new_blocks(self) -> None:
        """What both sides wrote in the same words, under the same heading, is one node."""
        overlap = self.role.overlap(self.base.document, self.ours.document, self.theirs.document)
        our_writing: dict[Hashable, deque[Node]] = defaultdict(deque)
        for block in self._newly_worded(self.ours):
            our_writing[self._slot_of(block)].append(self._nodes[block])

        for block in self._newly_worded(self.theirs):
            node = self._nodes.get(block) or self.add(Node(theirs=block))
            line = block.entry.line if block.entry else 0
            twins = our_writing.get(self._slot_of(block))
            if twins and node in twins:
                twins.remove(node)
            elif twins and line not in overlap.separate:
                self._join(twins.popleft(), node)
            elif line in overlap.doubled:
                del self._nodes[block]
                node.theirs = None

    def _newly_worded(self, side: FileBlocks) -> Iterator[Block]:
        for block in side.blocks:
            node = self._nodes.get(block)
            if not node or not node.base or node.base.wording != block.wording:
                yield block

    def _slot_of(self, block: Block) -> Hashable:
        """Return what two new blocks have in common if they are one."""
        if block.kind is Kind.FRONT_MATTER:
            return block.kind  # a file has only one
        if block.kind is Kind.DECLARATION:
            return block.wording
        parent = self.node_of(block.parent)
        parent_block = parent and (parent.ours or parent.theirs)  # not the node, which a join of two parents replaces
        return parent_block, block.kind, block.wording, _companion_of(block)

    def _join(self, our_node: Node, their_node: Node) -> None:
        """Move two blocks to one new node. If either replaced a block of the base, that block counts as deleted."""
        self.add(Node(ours=our_node.ours, theirs=their_node.theirs))
        our_node.ours = None
        their_node.theirs = None


def _companion_of(block: Block) -> Hashable:
    """Return the sentence that introduces a code block, or the code that a comment is about.

    Two sides may write one command under different sentences, and each sentence needs its own.
    """
    if block.kind is Kind.CODE and block.previous and block.previous.shape == "paragraph":
        return block.previous.wording
    if block.kind is Kind.COMMENT and block.next and block.next.kind is Kind.CODE and not block.next.gap:
        return block.next.wording
    return None
