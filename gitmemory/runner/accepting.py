"""Accept or reject a proposal, which is a change by the agent that needs the owner's approval.

The owner decides either with `gitmemory accept` and `gitmemory reject`, or by writing a directive (a line of
instructions in the directives file). A decision in a directive is applied when the next run starts.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from gitmemory.agent.directives import add as add_directive
from gitmemory.agent.directives import describe_directives, trace_directives
from gitmemory.agent.proposals import Proposal, find_owner_decision, list_open_proposals
from gitmemory.agent.runs.context import RunContext
from gitmemory.core.base.errors import GitMemoryError, UsageError
from gitmemory.core.base.names import CHARTER_TRAILER, DISMISS_TRAILER
from gitmemory.core.check.unreadable import find_unreadable_files
from gitmemory.core.formats.directive_phrases import format_verdict
from gitmemory.core.formats.directives import DIRECTIVES
from gitmemory.core.git.commits import format_commit_message
from gitmemory.core.git.disk import remove_file_and_empty_folders, write_lock
from gitmemory.core.git.trees import ABSENT, BlobsByPath
from gitmemory.core.git.writing import commit_tree, should_sign_commits
from gitmemory.core.store.store import Store
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.words import one_line, shorten
from gitmemory.runner import locks
from gitmemory.runner.reconcile.dead_run import require_no_operation_in_progress
from gitmemory.runner.reconcile.moves import advance_branch
from gitmemory.runner.workspace import Workspace

_MAX_QUOTED_CHARS = 200  # how much of the proposed change a directive quotes


@dataclass(frozen=True)
class Settled:
    """A proposal that the owner has accepted or rejected.

    `commit` is None if a run was in progress. The decision is then saved as a directive, which the next run applies.
    """

    id: str
    path: str
    accepted: bool
    commit: str | None


def decide_proposal(store: Store, name: str, is_accepted: bool, reason: str = "") -> Settled:
    """Accept or reject the proposal whose id is `name`. A rejection also becomes a directive, so the agent sees it."""
    store.repository.require_work_tree()
    if store.author.is_agent:
        raise UsageError(
            "only the owner accepts or rejects a change that the agent proposed, and only from outside a run"
        )
    proposal = _find_proposal(store, name)
    workspace = Workspace(store, RunContext.from_author(store.author))

    changed_text = shorten(" ".join(proposal.changed_lines), _MAX_QUOTED_CHARS)
    directive = format_verdict(is_accepted, proposal.id, reason, redact(f"{proposal.file}: {changed_text}"))
    accepted_files = _apply_patch(workspace, proposal) if is_accepted else {}

    # Commit the decision at once, unless a run or a merge is in progress. Either raises Busy, which leaves this block.
    with suppress(locks.Busy), locks.hold_run_lock(workspace.state, store.root.folder):
        require_no_operation_in_progress(workspace)
        if not is_accepted and store.layout.primary_path(DIRECTIVES):
            add_directive(store, directive, "owner", should_commit=True)
        commit = _commit_decision(workspace, proposal, accepted_files)
        return Settled(proposal.id, proposal.file, is_accepted, commit)

    # The clone is busy, so write the decision as a directive, which the next run applies. That does not work for an
    # accepted change if the config lists owner keys: the owner must sign the commit, and a run cannot.
    if is_accepted and store.committed_config.owner_keys:
        raise UsageError(
            "a run or a merge is in progress, and you must sign this change, so the next run cannot commit it for you; "
            "try again when the run or merge has ended"
        )
    add_directive(store, directive, "owner", should_commit=True)
    return Settled(proposal.id, proposal.file, is_accepted, commit=None)


def apply_owner_decisions(workspace: Workspace) -> None:
    """Accept or reject each open proposal that the owner has answered in a directive."""
    store = workspace.open_store()
    proposals = list_open_proposals(store)
    if not proposals:
        return
    try:
        directives = trace_directives(store, store.read_primary(DIRECTIVES))
        descriptions = describe_directives(store, directives)
    except GitMemoryError:  # a broken directives file is reported to the owner elsewhere
        return

    for proposal in proposals:
        is_accepted = find_owner_decision(proposal, directives, descriptions)
        if is_accepted is None:
            continue
        if is_accepted and store.committed_config.owner_keys:
            continue  # the owner must sign the commit that makes the change, so a directive is not enough
        try:
            accepted_files = _apply_patch(workspace, proposal) if is_accepted else {}
            _commit_decision(workspace, proposal, accepted_files)
        except GitMemoryError as error:
            _report_once(workspace, f"The owner's decision on {proposal.id} could not be carried out: {error}")


def _find_proposal(store: Store, name: str) -> Proposal:
    proposal_id = name.strip().lower()
    for proposal in list_open_proposals(store):
        if proposal.id == proposal_id:
            return proposal
    raise UsageError(
        f'no change with the id "{name}" is waiting for approval; `gitmemory status` lists the waiting changes'
    )


def _report_once(workspace: Workspace, message: str) -> None:
    """Report a problem unless it is already in the event log. `gitmemory tick` would repeat it every minute."""
    if not any(event.detail == redact(message) for event in workspace.state.load_pending_events()):
        workspace.report_problem(message)


def _apply_patch(workspace: Workspace, proposal: Proposal) -> BlobsByPath:
    """Return the proposal's file with the patch applied. Any other file that the patch touches is ignored.

    Nothing is written to the work tree. Raise UsageError if the result could not be committed.
    """
    store = workspace.open_store()
    path = proposal.file
    advice = f"make the change by hand, and then close the proposal with `gitmemory reject {proposal.id}`"
    if path in workspace.repository.uncommitted_paths():
        raise UsageError(f"{path} has uncommitted edits; commit or discard them, and try again")

    patched_tree = workspace.trees.apply_patch(workspace.head, proposal.patch)
    if not patched_tree:
        raise UsageError(f"{path} has changed since the proposal was made, and the two changes conflict; {advice}")

    files = workspace.trees.blobs_at(patched_tree, [path])
    snapshot = store.snapshot_at(workspace.trees.with_files(workspace.head, files))
    if read_error := find_unreadable_files(store, snapshot).get(path):
        raise UsageError(f"with this change, {read_error}; {advice}")
    if objection := workspace.gate.check_files(files, [workspace.head]).get(path):
        raise UsageError(f"with this change, {path} {objection}; {advice}")
    return files


def _commit_decision(workspace: Workspace, proposal: Proposal, accepted_files: BlobsByPath) -> str:
    """Commit the accepted files, delete the proposal, and return the commit. For a rejection, pass no files.

    The decision is the owner's even if a run applies it, so the commit is not marked as a run's.
    """
    # A commit that changes the agent's instructions or the config must say why, in a Charter-Change trailer.
    if accepted_files:
        subject = one_line(f"Accept a change to {proposal.file}")
        reason_for_change = f"the owner accepted {proposal.id}"
    else:
        subject = one_line(f"Reject a change to {proposal.file}")
        reason_for_change = ""  # a rejection changes no such file, so it gets no such trailer
    trailers = {
        CHARTER_TRAILER: reason_for_change,
        DISMISS_TRAILER: proposal.id,  # takes the proposal off the list in `gitmemory status`
    }
    message = format_commit_message(subject, trailers)

    repository = workspace.repository
    proposal_path = proposal.path_in(workspace.root)
    with write_lock(repository):
        while True:  # retry if someone else commits in the meantime
            head = workspace.head
            tree = workspace.trees.with_files(head, {**accepted_files, proposal_path: ABSENT})
            commit = commit_tree(repository, tree, [head], message, should_sign_commits(repository))
            if advance_branch(workspace, head, commit, f"commit: {subject}"):
                remove_file_and_empty_folders(repository.top, proposal_path)  # in case the proposal was never committed
                return commit
