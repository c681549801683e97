"""The files in which `undo` says what it took back. Each line there is a retraction, which keeps one belief out."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gitmemory.core.base.names import UNDONE
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_old

_ADVICE = "Writing one of these again draws a warning. Delete a line that is true after all."


def undone_file(title: str, lines: Sequence[str]) -> bytes:
    return "\n".join([f"# {title}", "", _ADVICE, "", *(f"- {line}" for line in lines), ""]).encode(errors="replace")


def lines_in(data: bytes | None) -> list[str]:
    return [line[2:] for line in decode_old(data or b"").splitlines() if line.startswith("- ")]


def without_lines(data: bytes, is_unwanted: Callable[[str], bool]) -> bytes | None:
    """Return the file without some of its retractions, or None if that leaves it none."""
    lines = data.splitlines(keepends=True)
    kept = b"".join(line for line in lines if not any(map(is_unwanted, lines_in(line))))
    return kept if kept == data or lines_in(kept) else None


def undone_lines(snapshot: Snapshot) -> list[str]:
    folder = snapshot.root.path(UNDONE)
    return [line for name in snapshot.names(folder) for line in lines_in(snapshot.read(f"{folder}/{name}"))]
