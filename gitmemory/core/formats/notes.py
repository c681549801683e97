"""The role of notes: free-form files beside the memory, often one for each day.

Notes have no size cap and no required order, and their entries need no date or source.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from gitmemory.core.base.globs import matches_glob
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.base.root import Root
from gitmemory.core.formats.role import Role
from gitmemory.core.text.patterns import regex

# Matches "2026-03-02", "2026/03/02" and "20260302". The groups are the year, the separator, the month and the day.
_DATE_IN_PATH = regex(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")


class Notes(Role):
    name = "notes"
    has_labels = True


NOTES = Notes()


def day_of_note(path: str) -> date | None:
    """Return the date in a note's path, as in memory/2026-03-02.md or journal/2026/03/02.md, or None."""
    for year, _separator, month, day in reversed(_DATE_IN_PATH.findall(path)):
        try:
            return date(int(year), int(month), int(day))
        except ValueError:
            continue
    return None


def sort_dated_notes(paths: Iterable[str]) -> list[str]:
    """Return the paths that have a date in them, newest first."""
    dated_paths = []
    for path in paths:
        day = day_of_note(path)
        if day:
            dated_paths.append((day, path.removesuffix(".md"), path))
    dated_paths.sort(reverse=True)
    return [path for _day, _stem, path in dated_paths]


def is_note(path: str, globs: Iterable[str], root: Root) -> bool:
    """Return whether a path matches one of the globs for notes. The caller checks that it has no other role."""
    return any(matches_glob(path, glob) for glob in globs) and not is_reserved_path(path, root)


def is_reserved_path(path: str, root: Root) -> bool:
    """Return whether a path is the config, a skill, or in one of gitmemory's own folders. Those are never notes."""
    return path == root.config_path or root.is_managed_path(path) or is_skill_file(path)
