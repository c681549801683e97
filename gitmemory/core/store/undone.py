"""Read and write the files in quarantine/undone/, in which `gitmemory undo` lists the entries that it took back.

Each bullet in such a file is a retraction. An agent that writes the same thing to its memory again gets a warning.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gitmemory.core.base.names import UNDONE_FOLDER
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.limits import decode_leniently

_EXPLANATION = "Writing one of these again draws a warning. Delete a line that is true after all."
_BULLET = "- "


def format_undone_file(title: str, retractions: Sequence[str]) -> bytes:
    """Return the content of a file that lists these retractions."""
    lines = [f"# {title}", "", _EXPLANATION, ""]
    lines += [_BULLET + retraction for retraction in retractions]
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def parse_retractions(data: bytes | None) -> list[str]:
    """Return the retractions in a file's content, without their bullets."""
    lines = decode_leniently(data or b"").splitlines()
    return [line.removeprefix(_BULLET) for line in lines if line.startswith(_BULLET)]


def remove_retractions(data: bytes, is_unwanted: Callable[[str], bool]) -> bytes | None:
    """Return a file's content without the unwanted retractions, or None if that removes its last retraction."""
    kept_lines = []
    for line in data.splitlines(keepends=True):
        if not any(is_unwanted(retraction) for retraction in parse_retractions(line)):
            kept_lines.append(line)

    new_data = b"".join(kept_lines)
    if new_data != data and not parse_retractions(new_data):
        return None
    return new_data


def read_retractions(snapshot: Snapshot) -> list[str]:
    """Return the retractions in all the files in quarantine/undone/."""
    folder = snapshot.root.path(UNDONE_FOLDER)
    retractions = []
    for name in snapshot.list_folder(folder):
        retractions += parse_retractions(snapshot.read(f"{folder}/{name}"))
    return retractions
