"""Proposals: an agent's changes to its own limits, each to one file, which wait for the owner.

Each is stored as a patch with a few lines above it, so what the owner reads is all that accepting it can do.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.agent.directives import Directive, TracedDirective, is_in_force
from gitmemory.agent.runs.journal import journal
from gitmemory.agent.runs.state import timestamp
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import DISMISS_TRAILER, PROPOSALS
from gitmemory.core.base.root import Root
from gitmemory.core.formats.directive_phrases import verdict_on
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.store import Store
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


def open_proposals(store: Store) -> list[Proposal]:
    """One that was settled stays so, even if its file is brought back."""
    found = proposals_in(store.current)
    settled = {line.value for line in journal(store)[DISMISS_TRAILER]} if found else set()
    return [proposal for proposal in found if proposal.id not in settled]


def answer_to(proposal: Proposal, given: Sequence[TracedDirective], directives: Sequence[Directive]) -> bool | None:
    """Whether the owner's last word on it accepts it. None if there is no such word."""
    owners = [
        origin.said.body
        for origin, directive in zip(given, directives, strict=True)
        if directive.confirmed and is_in_force(directive) and origin.worded.commit != UNCOMMITTED
    ]
    verdicts = [verdict_on(proposal.id, text) for text in owners]
    return next((each for each in reversed(verdicts) if each is not None), None)


def propose(store: Store, run: str, tree: str, path: str, why: str, reason: str = "") -> Proposal:
    """`tree` has the wanted version of the file. A change that is already waiting is not filed twice."""
    patch = Trees(store.objects).patch(store.head.commit or "", tree, path)
    if waiting := next((proposal for proposal in open_proposals(store) if proposal.patch == patch), None):
        return waiting
    proposal = Proposal(run, timestamp(store.now), why, reason, path, patch)
    write_whole(store.work_tree.place(proposal.path_in(store.root)), proposal.as_bytes(), 0o644)
    return proposal
