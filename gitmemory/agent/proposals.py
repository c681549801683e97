"""A proposal: an agent's change to one file that waits for the owner. This is its one reader and writer.

It is stored as a patch with a few lines above it, so what the owner reads is all that accepting it can do.
"""

from __future__ import annotations

import hashlib
import os
from typing import NamedTuple

from gitmemory.core.base.names import PROPOSALS
from gitmemory.core.base.root import Root
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.text.words import one_line

_LABELS = ("Run", "Time", "Waits because", "Reason", "File")


class Proposal(NamedTuple):
    run: str  # "" outside any
    time: str
    why: str  # it waits
    reason: str  # the agent's, if it gave one
    file: str
    patch: str

    @property
    def id(self) -> str:
        """It changes with any edit, so an acceptance holds for no other change."""
        content = "\0".join([self.run, self.time, self.file, self.patch.replace("\r", "")])
        return hashlib.sha256(os.fsencode(content)).hexdigest()[:8]

    def path_in(self, root: Root) -> str:
        return root.path(f"{PROPOSALS}/{self.id}.diff")

    @property
    def changed_lines(self) -> list[str]:
        """Each with its + or -."""
        lines = self.patch.partition("\n@@")[2].splitlines()[1:]
        return [line for line in lines if line.startswith(("+", "-")) and line.strip("+- \t")]

    def as_bytes(self) -> bytes:
        advice = f'Not in force. The owner may add "Accept {self.id}" or "Reject {self.id}" as a directive.'
        values = [*map(one_line, self[:4]), self.file]
        fields = "".join(f"{label}: {value}\n" for label, value in zip(_LABELS, values, strict=True) if value)
        return os.fsencode(f"{advice}\n{fields}\n{self.patch}")


def proposals_in(snapshot: Snapshot) -> list[Proposal]:
    """Oldest first. A file that was edited no longer has its id for a name, and is none."""
    folder = snapshot.root.path(PROPOSALS)
    paths = [f"{folder}/{name}" for name in snapshot.names(folder)]
    read = {path: _parsed(os.fsdecode(snapshot.read(path) or b"")) for path in paths}
    return sorted(
        (proposal for path, proposal in read.items() if proposal.path_in(snapshot.root) == path),
        key=lambda proposal: (proposal.time, proposal.file),
    )


def _parsed(text: str) -> Proposal:
    head, start, rest = text.partition("\ndiff --git ")
    fields = dict(line.partition(": ")[::2] for line in head.splitlines())
    return Proposal._make([*(fields.get(label, "") for label in _LABELS), start[1:] + rest])
