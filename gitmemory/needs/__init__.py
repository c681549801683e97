"""What needs attention: one list, from which the brief, the report and `doctor` each take their kinds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Flag, auto

from gitmemory.needs import commits, files, owner, runs, saving, setup
from gitmemory.needs.need import Need as Need
from gitmemory.needs.need import Situation as Situation


class Reader(Flag):
    BRIEF = auto()
    REPORT = auto()
    DOCTOR = auto()


_ALERT = Reader.BRIEF | Reader.REPORT
_FINDERS: tuple[tuple[Callable[[Situation], Iterable[Need]], Reader], ...] = (  # in the order that they are shown
    (owner.blocked_items, Reader.REPORT),
    (owner.open_directives, Reader.REPORT),
    (commits.charter_changes, _ALERT),
    (commits.losses, _ALERT),
    (commits.repairs, Reader.BRIEF),
    (files.conflicts, _ALERT),
    (runs.waiting_events, _ALERT),
    (runs.notes, _ALERT),
    (files.leftovers, _ALERT),
    (commits.repairs_counted, Reader.REPORT),
    (setup.unreadable_files, Reader.DOCTOR),
    (setup.git_set_up, Reader.DOCTOR),
    (setup.missing_files, Reader.DOCTOR),
    (runs.health, Reader.DOCTOR),
    (saving.obstacles, Reader.DOCTOR),
    (saving.failing_steps, Reader.DOCTOR),
)


def needs(situation: Situation, reader: Reader) -> list[Need]:
    return [need for find, readers in _FINDERS if reader in readers for need in find(situation)]
