"""Compute the net change of each belief over several commits: what it was at the start, and what it is at the end.

A belief is an entry followed through its rewrites. Each event in its life makes a new Version of it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gitmemory.core.beliefs.comparison import FileComparison, describe_move
from gitmemory.core.beliefs.importance import IMPORTANCE_BY_KIND, Importance, rank_entries
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.database import Version
from gitmemory.core.history.inheritance import to_located_entry
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.matching.revisions import is_revised
from gitmemory.core.store.layout import Layout

COMPACTED = "compacted"  # the reason that `compact` records for each entry that it drops

# A directive ranks above everything. Money, tasks and notes rank between the log's routine (0) and one-off (1) lines.
_IMPORTANCE_BY_ROLE = {
    DIRECTIVES: Importance.KEPT + 1,
    LEDGER: 0.8,
    TODO: 0.5,
    NOTES: 0.2,
}


@dataclass(frozen=True)
class Changed:
    """A belief as it is at the end of a range of commits or, if it was removed, as it was at the start.

    Attributes:
        previous: Its text at the start, if that was different.
        section: The headings above it, outermost first.
        previous_section: The headings that it was under, if it moved.
        previous_path: The file that it was in, if that is another one.
        line: Its line in the file, or 0 if that is not known.
        compacted: Whether `compact` dropped it for lack of room. Only `diff` sets this.
    """

    id: str
    path: str
    text: str
    previous: str | None = None
    section: tuple[str, ...] = ()
    previous_section: tuple[str, ...] | None = None
    previous_path: str | None = None
    line: int = field(default=0, compare=False)
    compacted: bool = False

    @property
    def move(self) -> str:
        """A description of its move, such as `from "Blocked" to "Approved"`, or "" if it did not move."""
        if self.previous_section is None:
            return ""
        old_place = (self.previous_path or self.path, *self.previous_section)
        new_place = (self.path, *self.section)
        return describe_move(old_place, new_place)


class NetChange(NamedTuple):
    """One belief at the start and at the end of a range of commits."""

    old: Version | None  # None if it did not exist at the start
    new: Version | None  # None if it does not exist at the end
    last: Version  # its latest version, which for a removed belief says how it was removed
    is_moved: bool = False  # whether it moved to other headings or another file; `mark_moves` sets this
    line: int = 0  # its line at the end or, if it was removed, at the start; `mark_moves` sets this
    is_compacted: bool = False  # whether `compact` dropped it; `mark_compacted` sets this

    @property
    def outcome(self) -> str:
        """One of added, revised, removed, moved, reworded and passing (added, then removed); or "" if unchanged."""
        text_change = self._classify_text_change()
        if self.is_moved and text_change in ("", "reworded"):
            return "moved"
        return text_change

    def _classify_text_change(self) -> str:
        old = self.old
        new = self.new
        if not new:
            if not old:
                # Nobody took back a lesson or a decision that was compacted, so its loss is news.
                is_lost = self.is_compacted and self.last.as_entry.marks.kind in IMPORTANCE_BY_KIND
                return "removed" if is_lost else "passing"
            return "reworded" if self.last.event == "merged" else "removed"
        if not old:
            is_split_off = bool(new.related_id)  # then it says nothing new
            return "reworded" if is_split_off else "added"

        if old.text == new.text:
            return ""
        if is_done(old) != is_done(new):
            return "revised"
        if old.since_step != new.since_step and is_revised([to_located_entry(old)], to_located_entry(new)):
            return "revised"
        return "reworded"

    @property
    def as_changed(self) -> Changed:
        """This change, in the form that the public API returns."""
        if not self.old or not self.new:
            return replace(to_changed(self.new or self.old or self.last), line=self.line, compacted=self.is_compacted)
        old = to_changed(self.old)
        new = to_changed(self.new)
        return replace(
            new,
            previous=old.text if old.text != new.text else None,
            previous_section=old.section if self.is_moved else None,
            previous_path=old.path if old.path != new.path else None,
            line=self.line,
        )


def to_changed(version: Version) -> Changed:
    """Return a Changed for a single version, with no previous text or place."""
    text = version.as_entry.labelled_text
    return Changed(version.belief_id, version.file, text, section=tuple(version.headings))


def is_done(version: Version) -> bool:
    """Return whether the version is a finished task."""
    return version.as_entry.marks.task.status == "done"


def net_changes_between(
    old_versions: Iterable[Version], new_versions: Iterable[Version], versions_between: Iterable[Version]
) -> list[NetChange]:
    """Pair up the versions that are live at two commits. `versions_between` are those made in between, oldest first."""
    old_by_id = {version.belief_id: version for version in old_versions}
    new_by_id = {version.belief_id: version for version in new_versions}
    last_between_by_id = {version.belief_id: version for version in versions_between}
    ended_by_id = {belief_id: version for belief_id, version in last_between_by_id.items() if version.is_end}

    # An entry that left and came back may have a new id. It is still no change, if both ends have it in one place.
    gone_ids: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for belief_id, old in old_by_id.items():
        if belief_id not in new_by_id or new_by_id[belief_id].text != old.text:
            gone_ids[old.file, old.section, old.text].append(belief_id)
    for belief_id, new in new_by_id.items():
        same_ids = gone_ids.get((new.file, new.section, new.text))
        if same_ids and belief_id not in old_by_id:
            old_id = same_ids.pop()
            old_by_id[belief_id] = old_by_id.pop(old_id)
            ended_by_id.pop(old_id, None)

    latest_by_id = old_by_id | ended_by_id | new_by_id
    return [
        NetChange(old_by_id.get(belief_id), new_by_id.get(belief_id), last) for belief_id, last in latest_by_id.items()
    ]


def net_changes_in(lineage: Lineage, commits: Sequence[str]) -> list[NetChange]:
    """Return the net change that these commits made to each belief. Other commits between them are not looked at."""
    versions_by_id: dict[str, list[Version]] = defaultdict(list)
    for version in lineage.versions_in_commits(commits):
        versions_by_id[version.belief_id].append(version)

    changes = []
    for belief_id, versions in versions_by_id.items():
        first = versions[0]
        last = versions[-1]
        old = lineage.version(first.previous_number) if first.previous_number else None
        if old and (old.belief_id != belief_id or old.is_end):
            old = None  # the belief was split off or revived, so it did not exist before
        new = None if last.is_end else last
        changes.append(NetChange(old, new, last))
    return changes


def mark_compacted(lineage: Lineage, changes: Sequence[NetChange]) -> list[NetChange]:
    """Return the changes with `is_compacted` set."""
    removals = lineage.events([change.last for change in changes if change.last.is_end])
    compacted_ids = {event.id for event in removals if event.forgotten == COMPACTED}
    return [change._replace(is_compacted=change.last.belief_id in compacted_ids) for change in changes]


def mark_moves(changes: Iterable[NetChange], comparisons: Mapping[str, FileComparison]) -> list[NetChange]:
    """Return the changes with `is_moved` and `line` set. `comparisons`, by path, tell a move from a renamed heading."""
    return [
        change._replace(is_moved=_has_moved(change, comparisons), line=_find_line(change, comparisons))
        for change in changes
    ]


def _find_line(change: NetChange, comparisons: Mapping[str, FileComparison]) -> int:
    version = change.new or change.old or change.last
    comparison = comparisons.get(version.file) or comparisons.get(version.path)
    return comparison.line_of(version.headings, version.text, is_removed=not change.new) if comparison else 0


def _has_moved(change: NetChange, comparisons: Mapping[str, FileComparison]) -> bool:
    old = change.old
    new = change.new
    if not old or not new:
        return False
    if old.file != new.file:
        return True
    if old.section == new.section:
        return False
    comparison = comparisons.get(new.file) or comparisons.get(new.path)
    return not comparison or comparison.is_move(old.headings, new.headings)


def sort_by_importance(layout: Layout, net_changes: Collection[NetChange]) -> list[NetChange]:
    """Sort the changes by importance, and then newest first. Drop placeholders that state nothing."""
    changes = [change for change in net_changes if not change.last.as_entry.marks.is_filler]
    changes.sort(key=lambda change: -change.last.step)
    importance_by_index = rank_entries([change.last.as_entry for change in changes])

    def sort_key(index: int) -> float:
        role = layout.role_for_parsing(changes[index].last.file)
        return -_IMPORTANCE_BY_ROLE.get(role, importance_by_index[index])

    return [changes[index] for index in sorted(importance_by_index, key=sort_key)]


def filter_by_outcome(outcome: str, changes: Iterable[NetChange]) -> list[Changed]:
    """Return the changes that have this outcome, in the form that the public API returns."""
    return [change.as_changed for change in changes if change.outcome == outcome]
