"""Notes: free-form files beside the memory, often one a day. No cap, order, date or source is asked of them."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from gitmemory.core.base.globs import fits
from gitmemory.core.base.names import is_skill_file
from gitmemory.core.base.root import Root
from gitmemory.core.formats.role import Role
from gitmemory.core.text.patterns import regex

_DAY = regex(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")


class Notes(Role):
    name = "notes"
    has_labels = True


NOTES = Notes()


def day_of_note(path: str) -> date | None:
    """The date in its name, as in memory/2026-03-02.md or journal/2026/03/02.md."""
    for year, _, month, day in reversed(_DAY.findall(path)):
        try:
            return date(int(year), int(month), int(day))
        except ValueError:
            continue
    return None


def newest_first(paths: Iterable[str]) -> list[str]:
    """The dated ones among these notes."""
    dated = [(day, path.removesuffix(".md"), path) for path in paths if (day := day_of_note(path))]
    return [path for _, _, path in sorted(dated, reverse=True)]


def is_note(path: str, globs: Iterable[str], root: Root) -> bool:
    """Whether a path that has no other role is a note."""
    return not is_ours(path, root) and any(fits(path, glob) for glob in globs)


def is_ours(path: str, root: Root) -> bool:
    """Whether it is the config, a skill, or in a folder of ours. None of those is a note."""
    return path == root.config or root.keeps(path) or is_skill_file(path)
