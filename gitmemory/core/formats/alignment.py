"""Which block of one version of a file is which block of another."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from gitmemory.core.formats.blocks import CONTAINERS, Block, FileBlocks, Kind
from gitmemory.core.markdown.declarations import declared, wording
from gitmemory.core.matching.matcher import match_entries

T = TypeVar("T", bound=Hashable)
KeyFunction = Callable[[Block], Hashable]  # gives None for a block that is not to be linked

_EDITABLE_TEXT = (Kind.CODE, Kind.COMMENT, Kind.TEXT, Kind.TABLE_HEAD)
_SIMILAR = 50  # of 100, by characters: two code blocks or comments this alike are one, edited


class Alignment:
    """Links from old blocks to new ones. An old block with no link was deleted, and a new one with none was added.

    The surest links are made first: the same words in the same place, then moves, rewrites and renamed headings.
    """

    def __init__(self, old: FileBlocks, new: FileBlocks) -> None:
        self._old = old
        self._new = new
        self.new_of: dict[Block, Block] = {}
        self.old_of: dict[Block, Block] = {}
        self._unlinked_old = old.blocks
        self._unlinked_new = new.blocks

        self._link_by(lambda block: block.kind if block.kind is Kind.FRONT_MATTER else None)
        self._link_copies(lambda block: (block.kind, block.section, block.wording))
        self._link_copies(lambda block: None if block.kind in CONTAINERS else (block.kind, block.wording))
        self._link_rewritten_entries()
        self._link_by(_first_line_of_item)  # whose children were all replaced
        self._link_renamed_containers()
        self._link_under_linked_parents()
        self._link_edited_text()
        self._unlink_entries_of_other_days()

    def has_new_parent(self, old: Block) -> bool:
        """Return whether a linked block is now under another heading. A renamed heading is still the same one."""
        new_parent = self.new_of[old].parent
        if not old.parent or not new_parent:
            return old.parent is not new_parent
        return self.new_of.get(old.parent) is not new_parent

    def was_moved(self, old: Block) -> bool:
        """Return whether someone moved a linked block to another heading, rather than add or delete one above it."""
        if not self.has_new_parent(old):
            return False
        new_parent = self.new_of[old].parent
        old_parent_stays = not old.parent or old.parent in self.new_of
        new_parent_was_there = not new_parent or new_parent in self.old_of
        return (old_parent_stays and new_parent_was_there) or old not in self._in_order

    @cached_property
    def _in_order(self) -> set[Block]:
        """The most old blocks that kept their order."""
        in_new_order = [self.old_of[block] for block in self._new.blocks if block in self.old_of]
        return longest_in_order(in_new_order, self._old.blocks)

    def _link(self, old: Block, new: Block) -> None:
        if old not in self.new_of and new not in self.old_of:
            self.new_of[old] = new
            self.old_of[new] = old

    def _unlinked(self) -> tuple[list[Block], list[Block]]:
        self._unlinked_old = [block for block in self._unlinked_old if block not in self.new_of]
        self._unlinked_new = [block for block in self._unlinked_new if block not in self.old_of]
        return self._unlinked_old, self._unlinked_new

    def _link_by(self, key_of: KeyFunction) -> None:
        """Link the unlinked blocks that have the same key, in their order."""
        olds, news = self._unlinked()
        if not olds or not news:
            return
        candidates: dict[Hashable, deque[Block]] = defaultdict(deque)
        for new in news:
            candidates[key_of(new)].append(new)
        candidates.pop(None, None)
        for old in olds:
            if same := candidates.get(key_of(old)):
                self._link(old, same.popleft())

    def _link_copies(self, key_of: KeyFunction) -> None:
        """Link by a key. Where several blocks have one key, their neighbours say which is which."""

        def link_with(neighbours_of: KeyFunction) -> None:
            self._link_by(lambda block: (key := key_of(block)) and (key, neighbours_of(block)))

        link_with(lambda block: (_wording_of(block.previous), _wording_of(block.next)))
        link_with(lambda block: _wording_of(block.next))
        link_with(lambda block: _wording_of(block.previous))
        self._link_by(key_of)

    def _link_rewritten_entries(self) -> None:
        self._link_by(lambda block: block.entry and block.entry.text)  # only a comment in it differs
        self._link_by(_heading_of_directive)
        olds, news = self._unlinked()
        gone = {block.entry: block for block in olds if block.entry}
        come = {block.entry: block for block in news if block.entry}
        if not gone or not come:
            return
        if fates := declared(self._new.document.text, self._old.document.text):
            heirs = {wording(entry.text): block for entry, block in come.items()}
            for entry, block in gone.items():
                fate = fates.get(wording(entry.text))
                if fate and fate.heir in heirs:
                    self._link(block, heirs[fate.heir])
        for old, new, link in match_entries(self._old.document.entries, self._new.document.entries):
            if link.kind == "same" and old in gone and new in come:
                self._link(gone[old], come[new])

    def _link_renamed_containers(self) -> None:
        """A heading or table head was renamed if most of what stood under it now stands under one new one."""
        old_children = _children_by_parent(self._old.blocks)
        new_children = _children_by_parent(self._new.blocks)
        olds, _ = self._unlinked()
        for old in reversed(olds):  # inner headings first, as they are the children of the outer ones
            kept = [self.new_of[child] for child in old_children.get(old, ()) if child in self.new_of]
            for new, count in Counter(child.parent for child in kept).most_common(1):
                if not new or (new.kind is Kind.TABLE_HEAD) != (old.kind is Kind.TABLE_HEAD):
                    continue
                smaller_size = min(len(old_children[old]), len(new_children[new]))
                if count * 2 > max(len(kept), smaller_size):
                    self._link(old, new)

    def _link_under_linked_parents(self) -> None:
        """Link what is left by its words: the headings under a renamed one, and a label that lost or got its list."""
        count = -1
        while count < len(self.new_of):  # each round may link the parents of the next
            count = len(self.new_of)
            self._link_by(lambda block: (self._identity(block.parent), block.wording))

    def _link_edited_text(self) -> None:
        """Link code, comments and table heads: similar ones under one parent, those in one place, then any similar."""
        self._link_similar(lambda block: self._identity(block.parent))

        parents = {block.parent for block in (*self._old.blocks, *self._new.blocks)}
        anchors = self._anchors()

        def place_of(block: Block) -> Hashable:
            is_empty_heading = block.kind is Kind.HEADING and block not in parents
            if block.kind in _EDITABLE_TEXT or is_empty_heading:
                return block.kind, self._identity(block.parent), anchors[block]
            return None

        self._link_by(place_of)
        self._link_similar(lambda block: block if block.kind is Kind.TABLE_HEAD else None)  # which only its rows move

    def _link_similar(self, group_of: KeyFunction) -> None:
        """Link each unlinked piece of text to the most similar one of its kind in the same group."""
        olds, news = self._unlinked()
        groups: dict[Hashable, list[Block]] = defaultdict(list)
        for new in news:
            if new.kind in _EDITABLE_TEXT:
                groups[new.kind, group_of(new)].append(new)
        for old in olds:
            candidates = groups.get((old.kind, group_of(old)), [])
            if similar := _most_similar(old, candidates):
                candidates.remove(similar)
                self._link(old, similar)

    def _anchors(self) -> dict[Block, Block | None]:
        """Return, for each block of both versions, the last old block above it that stayed in its place."""
        in_new_order = [self.old_of[block] for block in self._new.blocks if block in self.old_of]
        in_place = longest_in_order(in_new_order, self._old.blocks)
        anchors: dict[Block, Block | None] = {}
        for blocks in (self._old.blocks, self._new.blocks):
            anchor = None
            for block in blocks:
                anchors[block] = anchor
                if self._identity(block) in in_place:
                    anchor = self._identity(block)
        return anchors

    def _unlink_entries_of_other_days(self) -> None:
        """The same sentence under another day's heading is another entry, and not one that moved."""
        for old, new in list(self.new_of.items()):
            if not (old.entry and new.entry and old.section != new.section and old.wording == new.wording):
                continue
            days = old.entry.marks.day(), new.entry.marks.day()
            if all(days) and days[0] != days[1] and self.was_moved(old):
                del self.new_of[old], self.old_of[new]

    def _identity(self, block: Block | None) -> Block | None:
        """Return the old version of a linked new block, and any other block itself."""
        return self.old_of.get(block, block) if block else None


def _wording_of(block: Block | None) -> Hashable:
    return block.wording if block else None


def _heading_of_directive(block: Block) -> str | None:
    if block.entry and block.entry.shape == "directive":
        return block.entry.text.partition("\n")[0]
    return None


def _first_line_of_item(block: Block) -> Hashable:
    if block.entry and block.entry.shape == "item":
        return block.section, block.entry.text.partition("\n")[0]
    return None


def _children_by_parent(blocks: Iterable[Block]) -> dict[Block | None, list[Block]]:
    children: dict[Block | None, list[Block]] = defaultdict(list)
    for block in blocks:
        if block.kind is not Kind.DECLARATION:
            children[block.parent].append(block)
    return children


def _most_similar(block: Block, candidates: Sequence[Block]) -> Block | None:
    if not candidates:
        return None
    from rapidfuzz import fuzz, process

    texts = [_inner_text(candidate) for candidate in candidates]
    best = process.extractOne(_inner_text(block), texts, scorer=fuzz.ratio, score_cutoff=_SIMILAR)
    return candidates[best[2]] if best else None


def _inner_text(block: Block) -> str:
    """Return its text without the fences, which would make any two short code blocks look alike."""
    return "".join(block.lines[1:-1]) if block.kind is Kind.CODE else block.text


def longest_in_order(items: Sequence[T], reference: Sequence[T]) -> set[T]:
    """Return the largest set of these items that have the same order in the reference, which has them all."""
    rank_of = {item: rank for rank, item in enumerate(reference)}
    tails: list[int] = []  # for each length, the lowest rank that ends a rising run of that length
    rank_before: dict[int, int | None] = {}
    for item in items:
        rank = rank_of[item]
        length = bisect_left(tails, rank)
        rank_before[rank] = tails[length - 1] if length else None
        tails[length : length + 1] = [rank]
    found = set()
    last = tails[-1] if tails else None
    while last is not None:
        found.add(reference[last])
        last = rank_before[last]
    return found
