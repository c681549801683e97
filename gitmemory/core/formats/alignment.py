"""Match the blocks of an old version of a file with the blocks of a new version.

A *block* is a heading, an entry (a list item, table row or paragraph), a code block or the like: see `blocks.py`.
Two blocks are *linked* when the new one is the old one, perhaps edited or moved.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from gitmemory.core.formats.blocks import CONTAINER_KINDS, Block, BlockKind, FileBlocks
from gitmemory.core.markdown.declarations import read_final_outcomes, wording_hash
from gitmemory.core.markdown.entry import Entry
from gitmemory.core.matching.matcher import match_entries

T = TypeVar("T", bound=Hashable)
KeyFunction = Callable[[Block], Hashable]  # returns None for a block that must not be linked

_EDITABLE_TEXT_KINDS = (BlockKind.CODE, BlockKind.COMMENT, BlockKind.TEXT, BlockKind.TABLE_HEAD)
_MIN_SIMILARITY_PERCENT = 50  # two code blocks or comments that are this alike count as one block that was edited


class Alignment:
    """The links between the old and the new blocks of a file.

    An old block with no link was deleted, and a new block with no link was added. The most certain links are made
    first: the same words in the same place, then moves, then rewrites and renamed headings.
    """

    def __init__(self, old: FileBlocks, new: FileBlocks) -> None:
        self._old = old
        self._new = new
        self.old_to_new: dict[Block, Block] = {}
        self.new_to_old: dict[Block, Block] = {}
        self._unlinked_old = old.blocks
        self._unlinked_new = new.blocks

        self._link_by(_front_matter_key)
        self._link_by_key_and_neighbours(_unchanged_block_key)
        self._link_by_key_and_neighbours(_moved_block_key)
        self._link_rewritten_entries()
        self._link_by(_item_first_line_key)  # finds the items whose children were all replaced
        self._link_renamed_containers()
        self._link_under_linked_parents()
        self._link_edited_text()
        self._unlink_entries_of_different_days()

    def has_new_parent(self, old: Block) -> bool:
        """Return whether a linked block is under another heading now. A renamed heading is still the same heading."""
        new_parent = self.old_to_new[old].parent
        if not old.parent or not new_parent:
            return old.parent is not new_parent
        return self.old_to_new.get(old.parent) is not new_parent

    def was_moved(self, old: Block) -> bool:
        """Return whether someone moved a linked block to another heading.

        A block also gets a new parent when a heading is added or deleted above it. That is not a move.
        """
        if not self.has_new_parent(old):
            return False

        new_parent = self.old_to_new[old].parent
        old_parent_still_exists = not old.parent or old.parent in self.old_to_new
        new_parent_already_existed = not new_parent or new_parent in self.new_to_old
        if old_parent_still_exists and new_parent_already_existed:
            return True
        return old not in self._blocks_that_kept_their_order

    @cached_property
    def _blocks_that_kept_their_order(self) -> set[Block]:
        return self._find_blocks_that_kept_their_order()

    def _find_blocks_that_kept_their_order(self) -> set[Block]:
        """Return the largest set of old blocks that are in the same order in the new version, by the links so far."""
        in_new_order = [self.new_to_old[block] for block in self._new.blocks if block in self.new_to_old]
        return longest_in_order(in_new_order, self._old.blocks)

    def _link(self, old: Block, new: Block) -> None:
        if old not in self.old_to_new and new not in self.new_to_old:
            self.old_to_new[old] = new
            self.new_to_old[new] = old

    def _find_unlinked(self) -> tuple[list[Block], list[Block]]:
        """Return the old blocks and the new blocks that have no link yet."""
        self._unlinked_old = [block for block in self._unlinked_old if block not in self.old_to_new]
        self._unlinked_new = [block for block in self._unlinked_new if block not in self.new_to_old]
        return self._unlinked_old, self._unlinked_new

    def _link_by(self, key_of: KeyFunction) -> None:
        """Link the unlinked blocks that have the same key. Blocks that share a key are paired in file order."""
        old_blocks, new_blocks = self._find_unlinked()
        if not old_blocks or not new_blocks:
            return

        new_by_key: dict[Hashable, deque[Block]] = defaultdict(deque)
        for new in new_blocks:
            new_by_key[key_of(new)].append(new)
        new_by_key.pop(None, None)

        for old in old_blocks:
            candidates = new_by_key.get(key_of(old))
            if candidates:
                self._link(old, candidates.popleft())

    def _link_by_key_and_neighbours(self, key_of: KeyFunction) -> None:
        """Link the blocks that have the same key. Where several share a key, prefer those with the same neighbours."""

        def link_with(neighbours_of: KeyFunction) -> None:
            def combined_key(block: Block) -> Hashable:
                key = key_of(block)
                return (key, neighbours_of(block)) if key else None

            self._link_by(combined_key)

        link_with(lambda block: (_wording_of(block.previous), _wording_of(block.next)))
        link_with(lambda block: _wording_of(block.next))
        link_with(lambda block: _wording_of(block.previous))
        self._link_by(key_of)

    def _link_rewritten_entries(self) -> None:
        self._link_by(_entry_text_key)  # finds the entries in which only a comment changed
        self._link_by(_directive_heading_key)

        old_blocks, new_blocks = self._find_unlinked()
        removed = {block.entry: block for block in old_blocks if block.entry}
        added = {block.entry: block for block in new_blocks if block.entry}
        if not removed or not added:
            return

        self._link_declared_replacements(removed, added)
        for old, new, link in match_entries(self._old.document.entries, self._new.document.entries):
            if link.kind == "same" and old in removed and new in added:
                self._link(removed[old], added[new])

    def _link_declared_replacements(self, removed: dict[Entry, Block], added: dict[Entry, Block]) -> None:
        """Link each removed entry to its replacement, if the comment that `--replaces` leaves in the file names one."""
        outcomes = read_final_outcomes(self._new.document.text, self._old.document.text)
        if not outcomes:
            return

        added_by_wording = {wording_hash(entry.text): block for entry, block in added.items()}
        for entry, block in removed.items():
            outcome = outcomes.get(wording_hash(entry.text))
            if outcome and outcome.replacement in added_by_wording:
                self._link(block, added_by_wording[outcome.replacement])

    def _link_renamed_containers(self) -> None:
        """Link an old heading or table head to the new one that has most of its children."""
        old_children = _group_by_parent(self._old.blocks)
        new_children = _group_by_parent(self._new.blocks)
        old_blocks, _ = self._find_unlinked()

        for old in reversed(old_blocks):  # inner headings first, since they are the children of the outer ones
            kept_children = [self.old_to_new[child] for child in old_children.get(old, ()) if child in self.old_to_new]
            if not kept_children:
                continue

            new, shared_count = Counter(child.parent for child in kept_children).most_common(1)[0]
            if not new or (new.kind is BlockKind.TABLE_HEAD) != (old.kind is BlockKind.TABLE_HEAD):
                continue

            smaller_size = min(len(old_children[old]), len(new_children[new]))
            if shared_count > max(len(kept_children), smaller_size) / 2:
                self._link(old, new)

    def _link_under_linked_parents(self) -> None:
        """Link the blocks that have the same words and whose parents are linked.

        This finds the headings under a renamed heading, and a label that lost or gained its list.
        """
        while True:  # each round may link the parents that the next round needs
            link_count = len(self.old_to_new)
            self._link_by(lambda block: (self._to_old(block.parent), block.wording))
            if len(self.old_to_new) == link_count:
                break

    def _link_edited_text(self) -> None:
        """Link the code blocks, comments and table heads that were edited."""
        # First, similar text under the same parent.
        self._link_similar(lambda block: self._to_old(block.parent))

        # Then any text in the same place.
        parents = {block.parent for block in (*self._old.blocks, *self._new.blocks)}
        anchors = self._find_anchors()

        def position_key(block: Block) -> Hashable:
            is_empty_heading = block.kind is BlockKind.HEADING and block not in parents
            if block.kind in _EDITABLE_TEXT_KINDS or is_empty_heading:
                return block.kind, self._to_old(block.parent), anchors[block]
            return None

        self._link_by(position_key)

        # Last, similar text anywhere. A table head only moves with its rows, so each gets a group of its own.
        self._link_similar(lambda block: block if block.kind is BlockKind.TABLE_HEAD else None)

    def _link_similar(self, group_of: KeyFunction) -> None:
        """Link each unlinked piece of old text to the most similar new piece of the same kind in the same group."""
        old_blocks, new_blocks = self._find_unlinked()
        groups: dict[Hashable, list[Block]] = defaultdict(list)
        for new in new_blocks:
            if new.kind in _EDITABLE_TEXT_KINDS:
                groups[new.kind, group_of(new)].append(new)

        for old in old_blocks:
            candidates = groups.get((old.kind, group_of(old)), [])
            best_match = _find_most_similar(old, candidates)
            if best_match:
                candidates.remove(best_match)
                self._link(old, best_match)

    def _find_anchors(self) -> dict[Block, Block | None]:
        """Map each block of both versions to the nearest old block above it that stayed in its place."""
        stayed_in_place = self._find_blocks_that_kept_their_order()
        anchors: dict[Block, Block | None] = {}
        for blocks in (self._old.blocks, self._new.blocks):
            anchor = None
            for block in blocks:
                anchors[block] = anchor
                if self._to_old(block) in stayed_in_place:
                    anchor = self._to_old(block)
        return anchors

    def _unlink_entries_of_different_days(self) -> None:
        """Treat the same sentence under another day's heading as a new entry, and not as one that moved."""
        for old, new in list(self.old_to_new.items()):
            if not old.entry or not new.entry:
                continue
            if old.section == new.section or old.wording != new.wording:
                continue

            old_day = old.entry.marks.day()
            new_day = new.entry.marks.day()
            if old_day and new_day and old_day != new_day and self.was_moved(old):
                del self.old_to_new[old]
                del self.new_to_old[new]

    def _to_old(self, block: Block | None) -> Block | None:
        """Return the old version of a linked new block. Return any other block as it is."""
        return self.new_to_old.get(block, block) if block else None


def _front_matter_key(block: Block) -> Hashable:
    return block.kind if block.kind is BlockKind.FRONT_MATTER else None


def _unchanged_block_key(block: Block) -> Hashable:
    return block.kind, block.section, block.wording


def _moved_block_key(block: Block) -> Hashable:
    if block.kind in CONTAINER_KINDS:
        return None
    return block.kind, block.wording


def _entry_text_key(block: Block) -> Hashable:
    return block.entry.text if block.entry else None


def _directive_heading_key(block: Block) -> Hashable:
    if block.entry and block.entry.shape == "directive":
        return block.entry.text.partition("\n")[0]
    return None


def _item_first_line_key(block: Block) -> Hashable:
    if block.entry and block.entry.shape == "item":
        return block.section, block.entry.text.partition("\n")[0]
    return None


def _wording_of(block: Block | None) -> Hashable:
    return block.wording if block else None


def _group_by_parent(blocks: Iterable[Block]) -> dict[Block | None, list[Block]]:
    children: dict[Block | None, list[Block]] = defaultdict(list)
    for block in blocks:
        if block.kind is not BlockKind.DECLARATION:
            children[block.parent].append(block)
    return children


def _find_most_similar(block: Block, candidates: Sequence[Block]) -> Block | None:
    if not candidates:
        return None
    from rapidfuzz import fuzz, process

    texts = [_text_without_fences(candidate) for candidate in candidates]
    best = process.extractOne(
        _text_without_fences(block), texts, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY_PERCENT
    )
    if not best:
        return None
    _text, _score, index = best
    return candidates[index]


def _text_without_fences(block: Block) -> str:
    # The fences would make any two short code blocks look alike.
    if block.kind is BlockKind.CODE:
        return "".join(block.lines[1:-1])
    return block.text


def longest_in_order(items: Sequence[T], reference: Sequence[T]) -> set[T]:
    """Return the largest set of `items` that have the same order in `reference`, which must contain them all.

    This is the longest increasing subsequence of the items' positions in `reference`.
    """
    position_of = {item: position for position, item in enumerate(reference)}
    tails: list[int] = []  # tails[n] is the lowest position that ends an increasing subsequence of n + 1 items
    predecessors: dict[int, int | None] = {}
    for item in items:
        position = position_of[item]
        length = bisect_left(tails, position)
        predecessors[position] = tails[length - 1] if length else None
        if length == len(tails):
            tails.append(position)
        else:
            tails[length] = position

    subsequence = set()
    current = tails[-1] if tails else None
    while current is not None:
        subsequence.add(reference[current])
        current = predecessors[current]
    return subsequence
