"""Read and write proposals.

An agent may not change its own limits, such as its budget or schedules. Such a change is saved as a proposal, which
waits for the owner to accept or reject it. A proposal is a patch to one file with a short header, so the owner sees
everything that accepting it can do.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple

from gitmemory.agent.directives import Directive, TracedDirective, is_in_force
from gitmemory.agent.runs.journal import load_journal
from gitmemory.agent.runs.state import format_timestamp
from gitmemory.core.base.model import UNCOMMITTED
from gitmemory.core.base.names import DISMISS_TRAILER, PROPOSALS_FOLDER
from gitmemory.core.base.root import Root
from gitmemory.core.formats.directive_phrases import find_verdict
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import one_line

_ID_LENGTH = 8


class Proposal(NamedTuple):
    run: str  # the id of the run that proposed the change, or "" outside a run
    time: str
    why: str  # why the change needs the owner's approval
    reason: str  # the agent's reason for the change, if it gave one
    file: str
    patch: str

    @property
    def id(self) -> str:
        """A hash of the proposal. Editing the patch changes the id, so an acceptance applies to this patch only."""
        content = "\0".join([self.run, self.time, self.file, self.patch.replace("\r", "")])
        return hashlib.sha256(os.fsencode(content)).hexdigest()[:_ID_LENGTH]

    def path_in(self, root: Root) -> str:
        return root.path(f"{PROPOSALS_FOLDER}/{self.id}.diff")

    @property
    def changed_lines(self) -> list[str]:
        """The non-blank lines that the patch adds or removes, with their leading + or -."""
        _file_header, _, hunks = self.patch.partition("\n@@")
        lines = hunks.splitlines()[1:]  # skip the rest of the first "@@" line
        return [line for line in lines if line.startswith(("+", "-")) and line.strip("+- \t")]

    def as_bytes(self) -> bytes:
        """Return the contents of the proposal's file."""
        advice = f'Not in force. The owner may add "Accept {self.id}" or "Reject {self.id}" as a directive.'
        fields = {
            "Run": one_line(self.run),
            "Time": one_line(self.time),
            "Waits because": one_line(self.why),
            "Reason": one_line(self.reason),
            "File": self.file,
        }
        header = "".join(f"{label}: {value}\n" for label, value in fields.items() if value)
        return os.fsencode(f"{advice}\n{header}\n{self.patch}")

    @classmethod
    def parse(cls, data: bytes) -> Proposal:
        """Read the format that `as_bytes` writes."""
        header, patch_start, patch_rest = os.fsdecode(data).partition("\ndiff --git ")
        fields = {}
        for line in header.splitlines():
            label, _, value = line.partition(": ")
            fields[label] = value

        return cls(
            run=fields.get("Run", ""),
            time=fields.get("Time", ""),
            why=fields.get("Waits because", ""),
            reason=fields.get("Reason", ""),
            file=fields.get("File", ""),
            patch=patch_start.removeprefix("\n") + patch_rest,
        )


def _read_proposals(snapshot: Snapshot) -> list[Proposal]:
    """Return the snapshot's proposals, oldest first."""
    folder = snapshot.root.path(PROPOSALS_FOLDER)
    proposals = []
    for name in snapshot.list_folder(folder):
        path = f"{folder}/{name}"
        proposal = Proposal.parse(snapshot.read(path) or b"")
        # Skip a file that was edited, which shows in an id that differs from the file's name.
        if proposal.path_in(snapshot.root) == path:
            proposals.append(proposal)
    return sorted(proposals, key=lambda proposal: (proposal.time, proposal.file))


def list_open_proposals(store: Store) -> list[Proposal]:
    """Return the proposals that wait for a decision. A decided proposal stays closed even if its file is restored."""
    proposals = _read_proposals(store.current_snapshot)
    if not proposals:
        return []
    closed_ids = {trailer.value for trailer in load_journal(store)[DISMISS_TRAILER]}
    return [proposal for proposal in proposals if proposal.id not in closed_ids]


def find_owner_decision(
    proposal: Proposal, traced_directives: Sequence[TracedDirective], directives: Sequence[Directive]
) -> bool | None:
    """Return True or False if the owner's latest directive about the proposal accepts or rejects it, or else None.

    The two sequences describe the same directives, oldest first.
    """
    for traced, directive in reversed(list(zip(traced_directives, directives, strict=True))):
        is_committed = traced.last_changed.commit != UNCOMMITTED
        if directive.confirmed and is_in_force(directive) and is_committed:
            is_accepted = find_verdict(proposal.id, traced.parsed.body)
            if is_accepted is not None:
                return is_accepted
    return None


def propose(store: Store, run: str, tree: str, path: str, why: str, reason: str = "") -> Proposal:
    """Save a proposal to change `path` from its version in HEAD to its version in `tree`.

    If the same change is already waiting, return that proposal instead.
    """
    patch = Trees(store.objects).make_patch(store.head.commit or "", tree, path)
    for existing in list_open_proposals(store):
        if existing.patch == patch:
            return existing

    proposal = Proposal(run, format_timestamp(store.now), why, reason, path, patch)
    write_atomically(store.work_tree.disk_path(proposal.path_in(store.root)), proposal.as_bytes(), mode=0o644)
    return proposal
