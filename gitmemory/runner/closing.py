"""Close a run: clean up git's state, and commit the agent's work together with a record of the run.

The same steps close a run that has just ended and a "dead" run, whose runner was killed. The last commit is marked as
a backstop commit if the run did not end well, or if its work had to be repaired or still has errors.
"""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import Outcome, RunRecord, collect_events, get_record_path
from gitmemory.agent.runs.state import EventKind, LocalState, OpenRun, Phase, Step
from gitmemory.agent.runs.unsaved import find_ignored_files
from gitmemory.agent.runs.write_log import load_logged_writes
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import only_errors
from gitmemory.core.base.names import (
    BACKSTOP_TRAILER,
    CARRIED_TRAILER,
    COST_TRAILER,
    RESCUED_REF_PREFIX,
    REVIEW_TRAILER,
    UNCOUNTED_TRAILER,
)
from gitmemory.core.base.root import Root
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import get_run_id
from gitmemory.core.git.content import dirty_submodules
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import list_refs
from gitmemory.core.install.setup import ensure_hooks
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import format_count, format_paths, shorten
from gitmemory.runner import backstop, conversation, record_writer
from gitmemory.runner.agent import Ending
from gitmemory.runner.carry import carry_edits_home, list_carried_digests
from gitmemory.runner.held_files import mask_or_hold_files, report_held_files
from gitmemory.runner.liveness import hold_liveness_lock, time_of_death
from gitmemory.runner.local_settings import restore_local_settings
from gitmemory.runner.project_hooks import undo_hook_edits
from gitmemory.runner.proposing import propose_changes, revert_pushed_changes
from gitmemory.runner.reconcile.baseline import Baseline, uncommitted_paths, unpin_baseline
from gitmemory.runner.reconcile.closing_state import (
    ClosingState,
    find_run_edits,
    load_closing_state,
    save_closing_state,
    select_run_edits,
)
from gitmemory.runner.reconcile.dead_run import closing_state_for_dead_run
from gitmemory.runner.reconcile.git_folder import restore_git_files
from gitmemory.runner.reconcile.ignored import restore_private_files
from gitmemory.runner.reconcile.reflogs import find_remote_tips
from gitmemory.runner.reconcile.stashes_and_branches import find_unpushed_branches
from gitmemory.runner.reconcile.step import make_git_usable, reconcile
from gitmemory.runner.record_builder import build_record, build_sections, describe_ending, events_since_agent_started
from gitmemory.runner.reply import Reply, apply_client_result, read_reply
from gitmemory.runner.summary import RunSummary, pause_if_due
from gitmemory.runner.throwaway import gather_side_work
from gitmemory.runner.workspace import Workspace, list_new_commits

_MAX_SUBJECT_TASK_CHARS = 40


def close_run(
    workspace: Workspace, run: OpenRun, closing: ClosingState, ending: Ending, reply: Reply
) -> tuple[str, RunRecord]:
    """Commit the run's work, and return that commit and the run's record.

    Every step before the commit is safe to repeat, so the next run can start over if this one is killed.
    """
    _clean_up_git(workspace, run, closing)

    was_blocked = bool(reply.denied) and _has_changed_nothing(workspace, closing)
    ending = apply_client_result(ending, reply, was_blocked, may_quote=not run.conversation)
    if description := describe_ending(ending):
        workspace.notes.append(description)

    run.task = workspace.gate.mask(run.task)
    conversation_notes = _add_to_conversation(workspace, run, reply)

    with write_lock(workspace.repository):
        findings = backstop.prepare_work_tree(workspace, closing)
        errors = only_errors(findings)
        store = workspace.open_store()
        uncommitted = uncommitted_paths(workspace)
        summary = RunSummary(workspace, store, select_run_edits(workspace, closing, uncommitted), findings)

        _report_unsaved_work(workspace, store, closing)
        held_files = report_held_files(workspace, closing, uncommitted)
        has_leaked = _report_pushed_secrets(workspace, closing.baseline)

        record = build_record(workspace, store, run, ending, reply, conversation_notes)
        record = summary.complete_record(replace(record, held=held_files))
        is_record_committed = store.head.read(get_record_path(store.root, run.run)) is not None
        if not is_record_committed:
            record_writer.write_record(workspace, store, record, build_sections(workspace, run, ending, reply))
            pause_if_due(store, record)
        record_writer.prune_records(store)

        backstop_reason = _backstop_reason(run, ending, record, has_errors=bool(errors))
        review_reasons = summary.reasons_for_review()
        if has_leaked:
            review_reasons.append(NeedKind.LEAK)
        trailers = {
            BACKSTOP_TRAILER: backstop_reason,
            COST_TRAILER: f"{record.cost:f}" if record.cost else "",
            UNCOUNTED_TRAILER: record.uncounted,
            REVIEW_TRAILER: ", ".join(review_reasons),
            CARRIED_TRAILER: " ".join(list_carried_digests(workspace, closing)),
        }
        subject = workspace.gate.mask(_commit_subject(run, is_backstop=bool(backstop_reason)))
        commit = backstop.commit_run(workspace, closing, subject, trailers)

    if workspace.is_throwaway:
        gather_side_work(workspace, closing)
    elif not closing.baseline.home_branch:
        ref = workspace.back_up_commit(commit)
        workspace.report_rescue(f"The run started on a detached HEAD, so its work is kept as {ref}, and is not pushed.")

    run.phase = Phase.SYNC
    workspace.state.save_open_run(run)
    workspace.state.delete_events(record.events)
    _mark_as_saved(workspace)

    workspace.notes += [note for note in record.notes if note not in workspace.notes]
    if errors:
        workspace.notes.append(f"The next run is asked to fix {format_count(len(errors), 'error')}.")
    return commit, record


def recover_dead_run(store: Store) -> list[str]:
    """Close the previous run if its runner died, and return notes about that. The owner's work is not touched."""
    dead_run = LocalState(store.repository).load_open_run()
    if not dead_run:
        return []

    # The dead run may belong to another memory in this repository, which has its own event log.
    store = store.with_root(Root(dead_run.root))
    workspace = Workspace(store, dead_run.context)
    state = workspace.state
    died_at = time_of_death(state, dead_run)
    was_in_agent_phase = dead_run.phase == Phase.AGENT

    if was_in_agent_phase and (closing := load_closing_state(state)):
        restore_git_files(workspace, closing, died_at)
    make_git_usable(workspace)
    _report_unmentioned_backups(workspace)

    # Load the state again: `make_git_usable` may have finished an interrupted commit, which updates it.
    closing = load_closing_state(state)
    is_saved = closing is not None and closing.is_saved
    if was_in_agent_phase and not is_saved:
        undo_hook_edits(workspace, died_at)
        closing = closing_state_for_dead_run(workspace, closing, died_at)
        save_closing_state(state, closing)
        with hold_liveness_lock(state):
            close_run(workspace, dead_run, closing, Ending(Outcome.CRASHED, status=None), read_reply(workspace))
        notes = [f"Run {dead_run.run} never closed; its work is saved."]
    else:
        state.log_event(
            EventKind.RECOVER.create_event(dead_run.run, store.now, "the run died with nothing left to save")
        )
        _mark_as_saved(workspace)
        notes = []
    state.delete_open_run()
    return notes


def _clean_up_git(workspace: Workspace, run: OpenRun, closing: ClosingState) -> None:
    """Repair whatever the agent did to git, so that its work can be committed on the branch where it started."""
    restore_git_files(workspace, closing, closing.died_at)
    make_git_usable(workspace)
    restore_private_files(workspace, closing.baseline)
    try:
        ensure_hooks(workspace.open_store(), workspace.layout_at(closing.checkpoint.base))
    except FileError as error:  # the work can be saved without hooks
        workspace.report_problem(f"The hooks could not be put back as they were before the run: {error}")

    paths_to_write = {write.path for write in load_logged_writes(workspace.state)}
    if run.conversation:  # a summary of the conversation may be added to the memory
        paths_to_write.update(workspace.layout_at(closing.checkpoint.base).paths(MEMORY))

    # Deal with secrets first, so that none gets into the backup commits that `reconcile` makes.
    mask_or_hold_files(workspace, closing, find_run_edits(workspace, closing))
    reconcile(workspace, closing, paths_to_write)
    with write_lock(workspace.repository):
        revert_pushed_changes(workspace, closing)
        propose_changes(workspace, closing)
        restore_local_settings(workspace, closing.died_at)
        carry_edits_home(workspace, closing)


def _has_changed_nothing(workspace: Workspace, closing: ClosingState) -> bool:
    summary = RunSummary(workspace, workspace.open_store(), find_run_edits(workspace, closing), findings=[])
    return summary.has_changed_nothing


def _add_to_conversation(workspace: Workspace, run: OpenRun, reply: Reply) -> list[str]:
    """Add the task and the answer to the run's conversation, if it has one. Return notes for the next run."""
    if not run.conversation:
        return []
    started = datetime.fromisoformat(run.started)
    return conversation.add_exchange(workspace.open_store(), run.conversation, started, run.task, reply.output)


def _backstop_reason(run: OpenRun, ending: Ending, record: RunRecord, has_errors: bool) -> str:
    """Return why the run's commit is a backstop commit, or "" if it is an ordinary one."""
    if describe_ending(ending):  # the agent did not complete normally
        return ending.outcome
    was_rescued = any(event.event == EventKind.RESCUE for event in events_since_agent_started(run, record.events))
    if has_errors or was_rescued:
        return "unfit to commit"
    return ""


def _commit_subject(run: OpenRun, is_backstop: bool) -> str:
    subject = f"Backstop for run {run.run}" if is_backstop else f"Run {run.run}"
    if run.task:
        subject += f": {shorten(run.task, _MAX_SUBJECT_TASK_CHARS)}"
    return subject


def _report_unmentioned_backups(workspace: Workspace) -> None:
    """Report each backup ref that a dead run created just before it was killed, and so never reported."""
    run_id = workspace.context.run
    record_content = workspace.open_store().current_snapshot.read(get_record_path(workspace.root, run_id))
    events = collect_events([RunRecord.parse(record_content)], workspace.state)
    reported_text = " ".join(event.detail for event in events)
    for ref in list_refs(workspace.repository, f"{RESCUED_REF_PREFIX}/{run_id}/"):
        if ref not in reported_text:
            workspace.report_rescue(f"Before it died, the run kept some of its work as {ref}.")


def _report_pushed_secrets(workspace: Workspace, baseline: Baseline) -> bool:
    """Report any secrets that the agent has already pushed, and return whether there were any.

    The agent can bypass the pre-push check with `git push --no-verify`.
    """
    old_commits = [workspace.context.start_commit, *baseline.remote_tips]
    has_leaked = False
    for commit in list_new_commits(workspace, find_remote_tips(workspace), excluding=old_commits):
        if get_run_id(commit) != workspace.context.run:
            continue
        if locations := workspace.gate.find_secrets(commit):
            workspace.report_problem(
                f"The remote has {commit.id[:8]}, with a secret in {format_paths(locations)}. Revoke that secret."
            )
            has_leaked = True
    return has_leaked


def _report_unsaved_work(workspace: Workspace, store: Store, closing: ClosingState) -> None:
    """Report the work that the run's commit cannot include, other than the held files."""
    if submodules := dirty_submodules(workspace.repository):
        workspace.report_unsaved(
            f"The changes left uncommitted in the submodule {format_paths(submodules)} were not saved."
        )
    if branches := find_unpushed_branches(workspace, closing):
        workspace.report_problem(
            f"The run left commits on the branch {format_paths(branches)}, and did not push that branch."
        )
    if ignored := find_ignored_files(store):
        workspace.report_unsaved(
            f"Git ignores {format_paths(ignored)}, so nothing there was saved. See `gitmemory doctor`."
        )


def _mark_as_saved(workspace: Workspace) -> None:
    workspace.state.set_step_failure(Step.SAVE, failure=None)
    unpin_baseline(workspace)
