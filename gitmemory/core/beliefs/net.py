"""The net change in beliefs: what each was at the start and at the end, and how that is counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from gitmemory.core.beliefs.comparison import FileComparison, describe_move
from gitmemory.core.beliefs.worth import Worth, by_worth
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.matching.matcher import Side
from gitmemory.core.matching.since import is_revised
from gitmemory.core.store.layout import Layout

# A directive outweighs all. Money, tasks and notes rank just above the routine lines of the memory.
_WEIGHTS = {DIRECTIVES: Worth.KEPT + 1, LEDGER: 0.8, TODO: 0.5, NOTES: 0.2}


@dataclass(frozen=True)
class Changed:
    """A belief as it is at the end or, if it is gone, as it was at the start. A revised one has `previous` too.

    `section` has the headings above it, outermost first. `previous_section` is set if it moved to other headings, and
    `previous_path` if it moved to another file.
    """

    id: str
    path: str
    text: str
    previous: str | None = None
    section: tuple[str, ...] = ()
    previous_section: tuple[str, ...] | None = None
    previous_path: str | None = None

    @property
    def move(self) -> str:
        """Where it went, in words; or "" if it stayed."""
        if self.previous_section is None:
            return ""
        return describe_move((self.previous_path or self.path, *self.previous_section), (self.path, *self.section))


class Ends(NamedTuple):
    """One belief before and after. `last` is its latest version, which for one that is gone says how it went."""

    old: Version | None
    new: Version | None
    last: Version
    is_moved: bool = False  # to other headings or another file; `with_moves` sets it

    @property
    def outcome(self) -> str:
        """One of added, revised, removed, moved, reworded and passing; or "" if it is as it was."""
        change = self._change_of_words
        return "moved" if self.is_moved and change in ("", "reworded") else change

    @property
    def _change_of_words(self) -> str:
        old, new = self.old, self.new
        if not new:
            return "passing" if not old else "reworded" if self.last.event == "merged" else "removed"
        if not old:
            return "reworded" if new.related else "added"  # one that was split off says nothing new
        if old.text == new.text:
            return ""
        if is_done(old) != is_done(new):
            return "revised"
        before, after = (Side(each.text, each.file, each.headings) for each in (old, new))
        return "revised" if old.since != new.since and is_revised([before], after) else "reworded"

    @property
    def as_changed(self) -> Changed:
        if not self.old or not self.new:
            return as_changed(self.new or self.old or self.last)
        old, new = as_changed(self.old), as_changed(self.new)
        return replace(
            new,
            previous=old.text if old.text != new.text else None,
            previous_section=old.section if self.is_moved else None,
            previous_path=old.path if old.path != new.path else None,
        )


def as_changed(version: Version) -> Changed:
    text = version.as_entry.labelled_text
    return Changed(version.belief, version.file, text, section=tuple(version.headings))


def with_moves(ends: Iterable[Ends], comparisons: Mapping[str, FileComparison]) -> list[Ends]:
    """Return these with `is_moved` set. The comparison of each changed file tells a move from a renamed heading."""

    def is_moved(old: Version, new: Version) -> bool:
        if old.file != new.file:
            return True
        if old.section == new.section:
            return False
        comparison = comparisons.get(new.file) or comparisons.get(new.path)
        return not comparison or comparison.is_move(old.headings, new.headings)

    marked = []
    for belief in ends:
        has_moved = belief.old and belief.new and is_moved(belief.old, belief.new)
        marked.append(belief._replace(is_moved=bool(has_moved)))
    return marked


def is_done(version: Version) -> bool:
    return version.as_entry.marks.task.status == "done"


def ends_between(olds: Iterable[Version], news: Iterable[Version], between: Iterable[Version]) -> list[Ends]:
    """From the live versions at two commits, and those that were made on the way."""
    before, after, last = ({version.belief: version for version in each} for each in (olds, news, between))
    gone = {name: version for name, version in last.items() if version.is_end}
    return [Ends(before.get(name), after.get(name), version) for name, version in (before | gone | after).items()]


def ends_in(lineage: Lineage, commits: Sequence[str]) -> list[Ends]:
    """What these commits did, apart from any that lie among them."""
    made: dict[str, list[Version]] = defaultdict(list)
    for version in lineage.made_in(commits):
        made[version.belief].append(version)
    found = []
    for name, versions in made.items():
        old = lineage.version(versions[0].previous) if versions[0].previous else None
        was_there = old and old.belief == name and not old.is_end
        found.append(Ends(old if was_there else None, None if versions[-1].is_end else versions[-1], versions[-1]))
    return found


def weightiest_first(layout: Layout, ends: Collection[Ends]) -> list[Ends]:
    """Without fillers. Of equals, the newer is first."""
    newest_first = sorted(ends, key=lambda each: -each.last.step)
    listed = [each for each in newest_first if not each.last.as_entry.marks.is_filler]
    worths = by_worth([each.last.as_entry for each in listed])
    order = sorted(worths, key=lambda at: -_WEIGHTS.get(layout.reader_of(listed[at].last.file), worths[at]))
    return [listed[at] for at in order]


def with_outcome(outcome: str, ends: Iterable[Ends]) -> list[Changed]:
    return [each.as_changed for each in ends if each.outcome == outcome]
