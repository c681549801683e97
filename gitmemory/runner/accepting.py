"""The owner's word on a proposal: given at the desk, or typed as a directive and carried out at the next start."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from gitmemory.agent.directives import add as add_directive
from gitmemory.agent.directives import described, in_order
from gitmemory.agent.proposals import Proposal, answer_to, open_proposals
from gitmemory.agent.runs.context import RunContext
from gitmemory.agent.runs.state import EventKind
from gitmemory.core.base.errors import GitMemoryError, UsageError
from gitmemory.core.base.names import CHARTER_TRAILER, DISMISS_TRAILER
from gitmemory.core.check.unreadable import faults_of_reading
from gitmemory.core.formats.directive_phrases import as_verdict
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import with_trailers
from gitmemory.core.git.disk import remove_with_folders, write_lock
from gitmemory.core.git.trees import ABSENT, Files
from gitmemory.core.git.writing import commit_tree, signs
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line, shorten
from gitmemory.runner import locks
from gitmemory.runner.reconcile.dead_run import require_nothing_open
from gitmemory.runner.reconcile.moves import advance
from gitmemory.runner.workspace import Workspace


@dataclass(frozen=True)
class Settled:
    """`commit` is None if a run is at work. The verdict is then a directive, which the next start carries out."""

    id: str
    path: str
    accepted: bool
    commit: str | None


def settle(store: Store, name: str, is_accepted: bool, reason: str = "") -> Settled:
    """A rejection is always a directive too, so that the agent hears of it."""
    store.repository.require_work_tree()
    if store.author.is_agent:
        raise UsageError("only the owner accepts or rejects a change, from outside a run")
    proposal = next((proposal for proposal in open_proposals(store) if proposal.id == name.strip().lower()), None)
    if not proposal:
        raise UsageError(f'no change with the id "{name}" is waiting; `gitmemory status` lists those that are')
    workspace, change = (
        Workspace(store, RunContext.of(store.author)),
        f"{proposal.file}: {shorten(' '.join(proposal.changed_lines), 200)}",
    )
    verdict = as_verdict(is_accepted, proposal.id, reason, redact(change))
    files = _accepted_files(workspace, proposal) if is_accepted else {}
    with suppress(locks.Busy), locks.turn(workspace.state, store.root.folder):
        require_nothing_open(workspace)
        if not is_accepted and store.layout.primary(DIRECTIVES):
            add_directive(store, verdict, "owner", should_commit=True)
        return Settled(proposal.id, proposal.file, is_accepted, _commit(workspace, proposal, files))
    if is_accepted and store.committed_config.owner_keys:
        raise UsageError("a run or a merge is at work here, and you must sign this change; try again when it has ended")
    add_directive(store, verdict, "owner", should_commit=True)
    return Settled(proposal.id, proposal.file, is_accepted, None)


def carry_out_verdicts(workspace: Workspace) -> None:
    """With owner keys, no directive accepts a change, since the commit that makes it must be signed."""
    store = workspace.open_store()
    if not (waiting := open_proposals(store)):
        return
    try:
        given = in_order(store, store.document(DIRECTIVES))
        listed = described(store, given)
    except GitMemoryError:  # a broken file, which is a need of its own
        return
    for proposal in waiting:
        is_accepted = answer_to(proposal, given, listed)
        if is_accepted is None or (is_accepted and store.committed_config.owner_keys):
            continue
        try:
            _commit(workspace, proposal, _accepted_files(workspace, proposal) if is_accepted else {})
        except GitMemoryError as error:
            text = f"The owner's word on {proposal.id} could not be carried out: {error}"
            if not any(
                event.detail == redact(text) for event in workspace.state.waiting()
            ):  # a tick comes every minute
                workspace.tell(EventKind.TROUBLE, text)


def _accepted_files(workspace: Workspace, proposal: Proposal) -> Files:
    """Whatever else the patch may touch is left out."""
    store, path = workspace.open_store(), proposal.file
    by_hand = f"make the change by hand, and then `gitmemory reject {proposal.id}`"
    if path in workspace.repository.unsaved():
        raise UsageError(f"{path} has uncommitted edits; commit or discard them, and try again")
    if not (tree := workspace.trees.applied(workspace.head, proposal.patch)):
        raise UsageError(f"{path} has changed since, and the two changes conflict; {by_hand}")
    files = workspace.trees.pick(tree, [path])
    if why := faults_of_reading(store, store.at(workspace.trees.edited(workspace.head, files))).get(path):
        raise UsageError(f"with this change, {why}; {by_hand}")
    if why := workspace.gate.objections_to_files(files, [workspace.head]).get(path):
        raise UsageError(f"with this change, {path} {why}; {by_hand}")
    return files


def _commit(workspace: Workspace, proposal: Proposal, files: Files) -> str:
    """It is the owner's act whoever carries it out, so it has no run's trailers. No `files` means a rejection."""
    repository = workspace.repository
    subject = one_line(f"{'Accept' if files else 'Reject'} a change to {proposal.file}")
    disclosure = f"the owner accepted {proposal.id}" if files else ""
    message = with_trailers(subject, {CHARTER_TRAILER: disclosure, DISMISS_TRAILER: proposal.id})
    with write_lock(repository):
        while True:  # again, if someone committed meanwhile
            head = workspace.head
            tree = workspace.trees.edited(head, {**files, proposal.path_in(workspace.root): ABSENT})
            made = commit_tree(repository, tree, [head], message, signs(repository))
            if advance(workspace, head, made, f"commit: {subject}"):
                remove_with_folders(repository.top, proposal.path_in(workspace.root))  # if it was never committed
                return made
