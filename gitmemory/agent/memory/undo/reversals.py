"""For `undo`: what has become of each belief that a run changed, and so whether that change can be taken back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmemory.agent.memory.lookup.dependents import Related
from gitmemory.agent.memory.show import Deeds
from gitmemory.core.base.cache import retry_on_cache_error
from gitmemory.core.base.names import SCHEDULES, SKILLS, UNDONE, is_skill_file
from gitmemory.core.beliefs.net import Ends, is_done
from gitmemory.core.beliefs.tracing import Tracing
from gitmemory.core.formats.data import DATA
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.formats.todo import TODO
from gitmemory.core.history.continuation import side_of
from gitmemory.core.history.database import Version
from gitmemory.core.history.differences import entries_by_key
from gitmemory.core.history.lineage import Lineage
from gitmemory.core.matching.since import is_revised
from gitmemory.core.store.store import Store

MERGED_BY_BLOCK = (MEMORY, TODO, NOTES)

_UNDOABLE_FOLDERS = (f"{SCHEDULES}/", f"{SKILLS}/", f".claude/{SKILLS}/", f".agents/{SKILLS}/", f"{UNDONE}/")


class Reversal(NamedTuple):
    """One belief to take back: its version `now` goes, and the old end of `ends` comes back."""

    ends: Ends
    now: Version | None


@dataclass
class Reversals:
    """The lineage's advice to the revert, which by itself sees only one file and no later history."""

    taken_back: list[Reversal] = field(default_factory=list)
    left: list[Related] = field(default_factory=list)
    ignored: list[Version] = field(default_factory=list)  # revert as if the run's files had never had these
    discarded: list[Version] = field(default_factory=list)  # later forms of what the run wrote, to be deleted


def is_undoable(store: Store, path: str) -> bool:
    """Return whether `undo` reverts this file. Directives, the ledger, the charter, evidence and code stay."""
    if role := store.layout.role_of(path):
        return role in (*MERGED_BY_BLOCK, DATA)
    inner = store.root.inner(path)
    return inner.startswith(_UNDOABLE_FOLDERS) or is_skill_file(inner)


@retry_on_cache_error
def plan_reversals(store: Store, deeds: Deeds, has_room: bool) -> Reversals:
    """Without `has_room`, the log entries that the run dropped stay out."""
    changes = [ends for ends in deeds.ends if ends.outcome != "passing" and _touches_undoable_file(store, ends)]
    changes.sort(key=_was_merged_away)  # the parts of a merged entry come last, as they depend on the whole
    plan = Reversals()

    def later_history(lineage: Lineage) -> list[tuple[Ends, list[Version], Version | None]]:
        """Return each change with all versions of its belief, and the one that is live."""
        found = []
        living = {(version.file, version.text): version for version in lineage.all_living()}
        for ends in changes:
            versions = lineage.versions_of(ends.last.belief)
            if ends.last not in versions:  # it is in the other lineage
                continue
            now = lineage.living(ends.last.belief)
            if not now and ends.new:  # an earlier undo may have brought its words back under another id
                now = living.get((ends.new.file, ends.new.text))
            found.append((ends, versions, now))
        return found

    for source in Tracing(store, store.head).sources():
        with source.open_lineage() as lineage:
            histories = later_history(lineage)
        for ends, versions, now in histories:
            _decide(store, plan, ends, versions, now, has_room)
    return plan


def _decide(
    store: Store, plan: Reversals, ends: Ends, versions: Sequence[Version], now: Version | None, has_room: bool
) -> None:
    if ends.outcome == "moved" and now and ends.old and ends.old.file == now.file:
        plan.taken_back.append(Reversal(ends, now))  # the revert moves it back, with any later edit
        return

    if ends.new:
        obstacle = _obstacle_to_taking_out(ends, ends.new, versions, now)
    else:
        obstacle = _obstacle_to_bringing_back(ends, versions[-1], has_room)
    if not all(is_undoable(store, version.file) for version in (now, ends.old, ends.last) if version):
        obstacle = "was moved to or from a file that is left alone"
    if obstacle and ends.outcome != "reworded":
        plan.left.append(as_left(store, now or versions[-1], obstacle))

    is_back_already = now and not ends.new
    whole_stays = _was_merged_away(ends) and all(
        reversal.ends.last.belief != ends.last.related for reversal in plan.taken_back
    )
    if obstacle or is_back_already or whole_stays:
        plan.ignored += versions
        return

    plan.taken_back.append(Reversal(ends, now))
    if now and ends.new and (now.file, now.key) != (ends.new.file, ends.new.key):
        is_only_moved = (now.file, now.text) == (ends.new.file, ends.new.text)
        if not (is_only_moved and ends.old):  # then its old words come back in its new place
            plan.ignored.append(ends.new)
            plan.discarded.append(now)


def _obstacle_to_taking_out(ends: Ends, written: Version, versions: Sequence[Version], now: Version | None) -> str:
    """Return why an entry that the run wrote or revised must stay as it is, or ""."""
    if now and now.text == written.text:
        return ""  # whatever happened to it in between was taken back
    if any(version.event == "merged" for version in versions if version.number > ends.last.number):
        return "was merged with another entry since"
    if not now:
        return "was taken out since" if ends.old else ""
    if is_done(now) and not is_done(written):
        return "was done since"
    if now.since != written.since and is_revised([side_of(written)], side_of(now)):
        return "was revised since"
    return ""


def _obstacle_to_bringing_back(ends: Ends, latest: Version, has_room: bool) -> str:
    """Return why an entry that the run removed must stay out, or ""."""
    if latest.event == "retracted" and latest != ends.last:
        return "was retracted since"
    if ends.outcome == "removed" and latest.is_end and not has_room and latest.as_entry.marks.standing == "log":
        return "was dropped, and the memory has no room for it"
    return ""


def _touches_undoable_file(store: Store, ends: Ends) -> bool:
    return any(is_undoable(store, version.file) for version in (ends.old, ends.last) if version)


def _was_merged_away(ends: Ends) -> bool:
    return not ends.new and ends.last.event == "merged"


def as_left(store: Store, version: Version, why: str) -> Related:
    role = store.layout.reader_of(version.file)
    entry = entries_by_key(store.read(version.file, role, store.head), role).get(version.key)
    return Related(version.belief, version.file, entry.line if entry else 1, version.as_entry.labelled_text, why)
