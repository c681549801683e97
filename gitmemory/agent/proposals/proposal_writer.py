"""Putting a change before the owner, in place of making it."""

from __future__ import annotations

from gitmemory.agent.proposals.proposal_file import Proposal
from gitmemory.agent.proposals.proposals import open_proposals
from gitmemory.agent.runs.state import timestamp
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.trees import Trees
from gitmemory.core.store.store import Store


def propose(store: Store, run: str, tree: str, path: str, why: str, reason: str = "") -> Proposal:
    """`tree` has the wanted version of the file. A change that is already waiting is not filed twice."""
    patch = Trees(store.objects).patch(store.head.commit or "", tree, path)
    if waiting := next((proposal for proposal in open_proposals(store) if proposal.patch == patch), None):
        return waiting
    proposal = Proposal(run, timestamp(store.now), why, reason, path, patch)
    write_whole(store.work_tree.place(proposal.path_in(store.root)), proposal.as_bytes(), 0o644)
    return proposal
