"""Which of a commit's new entries in the notes continue which old ones. A link's ends are the numbers of changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from gitmemory.core.history.note_changes import NoteChange, NoteChanges, NoteEdit
from gitmemory.core.matching.matcher import Link, Side, Surroundings
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.word_index import WordIndex

Links = dict[int, list[Link]]  # by each of their ends


class NoteLinks:
    """`of_text` gives the changes of a text. A text is asked for with each change, to spare reading its note."""

    def __init__(self, changes: NoteChanges, of_text: Callable[[str], Sequence[NoteChange]]) -> None:
        self._changes, self._of_text = changes, of_text
        self._rewrites, self._moves = (
            lru_cache(maxsize=None)(self._rewrites_in),
            lru_cache(maxsize=4096)(self._moves_of),
        )

    def of(self, change: int, text: str) -> list[Link]:
        """The first link of an arrival says whose id it takes."""
        return self._moves(text).get(change) or self._rewrites(self._changes.edit_of(change)).get(change, [])

    def _moves_of(self, text: str) -> Links:
        """Where these very words went and came in one commit. Those within one note are paired first."""
        changes, links = self._of_text(text), list[Link]()
        for by_note in (True, False) if not all(change.is_arrival for change in changes) else ():
            sides: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            taken = {end for link in links for end in link[:2]}
            for change in (each for each in changes if each.number not in taken):
                sides[change.edit.step, by_note and change.edit.path][change.is_arrival].append(change.number)
            links += [
                Link(old, new, "same") for went, came in sides.values() for old, new in zip(went, came, strict=False)
            ]
        return _by_end(links)

    def _rewrites_in(self, edit: NoteEdit) -> Links:
        if not (edit.come and edit.gone):
            return {}
        if (rows := self._changes.links(edit)) is None:
            self._changes.keep_links(edit, rows := self._guessed(edit))
        return _by_end([*map(Link._make, rows)])

    def _guessed(self, edit: NoteEdit) -> list[Link]:
        from gitmemory.core.matching.descent import descent  # a repeat question finds its links kept

        difference = self._changes.difference(edit)
        sides = {
            number: Side(key[0], edit.path, key[1], gap)
            for number, (key, gap) in zip(edit.changes, (*difference.come, *difference.gone), strict=True)
            if number not in self._moves(key[0])
        }
        olds = [number for number in sides if number >= edit.changes.start + edit.come]
        news = [number for number in sides if number < edit.changes.start + edit.come]
        if not (olds and news):
            return []
        before = [Side(text, edit.path, section) for text, section, _ in self._changes.keys_before(edit)]
        around = Surroundings(WordIndex(read(side.text).words for side in before), before.__getitem__)
        links = descent([sides[at] for at in olds], [sides[at] for at in news], around, difference.fates)
        return [link._replace(old=olds[link.old], new=news[link.new]) for link in links]


def _by_end(links: Sequence[Link]) -> Links:
    found: Links = {}
    for link in links:
        found.setdefault(link.old, []).append(link)
        found.setdefault(link.new, []).append(link)
    return found
