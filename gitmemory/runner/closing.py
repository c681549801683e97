"""Closing a run, whether it has just ended or was found dead: git is reconciled, and the work is committed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import dropwhile

from gitmemory.agent.clients.client import Result
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.runs.records import Outcome, RunRecord, events_in, record_path
from gitmemory.agent.runs.state import EventKind, LocalState, OpenRun, Phase, RunEvent, Step, timestamp
from gitmemory.agent.runs.unsaved import ignored_files
from gitmemory.agent.runs.write_log import LoggedWrite, logged_writes
from gitmemory.core.base.errors import FileError
from gitmemory.core.base.model import errors_in
from gitmemory.core.base.names import (
    BACKSTOP_TRAILER,
    CARRIED_TRAILER,
    COST_TRAILER,
    RESCUED,
    REVIEW_TRAILER,
    UNCOUNTED_TRAILER,
)
from gitmemory.core.base.root import Root
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.git.commits import run_of
from gitmemory.core.git.content import dirty_submodules
from gitmemory.core.git.disk import write_lock
from gitmemory.core.git.refs import refs_under
from gitmemory.core.install.setup import ensure_hooks
from gitmemory.core.store.store import Store
from gitmemory.core.text.words import counted, named, shorten
from gitmemory.runner import backstop, conversation, record_writer, restore_lost
from gitmemory.runner.agent import Ending, metrics, said
from gitmemory.runner.carry import carried_entries, carry_home
from gitmemory.runner.holding import report_held, sift
from gitmemory.runner.liveness import showing_life, time_of_death
from gitmemory.runner.local_settings import put_back_local_settings
from gitmemory.runner.project_hooks import undo_hooks_edits
from gitmemory.runner.proposing import propose_changes, take_back_pushed
from gitmemory.runner.reconcile.baseline import Baseline, unpin, unsaved_paths
from gitmemory.runner.reconcile.closing_state import ClosingState, load_closing, runs_edits, save_closing
from gitmemory.runner.reconcile.dead_run import closing_of_dead
from gitmemory.runner.reconcile.git_folder import put_back_git_files
from gitmemory.runner.reconcile.ignored import put_back_cleaned
from gitmemory.runner.reconcile.reflogs import published_tips
from gitmemory.runner.reconcile.stashes_and_branches import unpushed_branches
from gitmemory.runner.reconcile.step import make_usable, reconcile
from gitmemory.runner.reply import Reply, as_its_client_tells, reply_in
from gitmemory.runner.summary import RunSummary, pause_if_due
from gitmemory.runner.throwaway import gather_side_work
from gitmemory.runner.workspace import Workspace, commits_between

_MOST_NOTES = 50  # the events have the rest
_QUOTED_CHARS = 400  # of a refused write, in a note; the record has all of it
_EVENTS = {
    Outcome.COMPLETE: EventKind.COMPLETE,
    Outcome.FAILED: EventKind.FAIL,
    Outcome.TIMEOUT: EventKind.TIMEOUT,
    Outcome.INTERRUPTED: EventKind.FAIL,
    Outcome.CRASHED: EventKind.RECOVER,
}


def close(
    workspace: Workspace, run: OpenRun, closing: ClosingState, ending: Ending, reply: Reply
) -> tuple[str, RunRecord]:
    """Commit the run's work, and return that commit and the run's record.

    Until the commit is made, any part of this may be done again.
    """
    _put_git_in_order(workspace, run, closing)

    is_in_vain = bool(reply.denied) and _has_changed_nothing(workspace, closing)
    ending = as_its_client_tells(ending, reply, is_in_vain, may_quote=not run.conversation)
    if how_it_ended := _ended(ending):
        workspace.notes.append(how_it_ended)
    run.task = workspace.gate.mask(run.task)
    notes = []
    if run.conversation:
        started = datetime.fromisoformat(run.started)
        notes = conversation.add_exchange(workspace.open_store(), run.conversation, started, run.task, reply.output)

    with write_lock(workspace.repository):
        findings = backstop.make_fit(workspace, closing)
        faults = errors_in(findings)
        store = workspace.open_store()
        summary = RunSummary(workspace, store, runs_edits(workspace, closing), findings)
        _tell_of_unsaved(workspace, store, closing)
        held = report_held(workspace, closing)
        has_leaked = _tell_of_leaks(workspace, closing.baseline)

        record = _record(workspace, store, run, ending, reply, notes)
        record = summary.scored(replace(record, held=held))
        if store.head.read(record_path(store.root, run.run)) is None:
            record_writer.write_record(workspace, store, record, _parts(workspace, run, ending, reply))
            pause_if_due(store, record)
        record_writer.prune(store)

        reason = _backstop_reason(run, ending, record, has_faults=bool(faults))
        review = summary.review()
        if has_leaked:
            review.append(NeedKind.LEAK)
        trailers = {
            BACKSTOP_TRAILER: reason,
            COST_TRAILER: f"{record.cost:f}" if record.cost else "",
            UNCOUNTED_TRAILER: record.uncounted,
            REVIEW_TRAILER: ", ".join(review),
            CARRIED_TRAILER: carried_entries(workspace, closing),
        }
        subject = workspace.gate.mask(_subject(run, is_backstop=bool(reason)))
        made = backstop.save(workspace, closing, subject, trailers)

    if workspace.is_throwaway:
        gather_side_work(workspace, closing)
    elif not closing.baseline.home:
        workspace.rescued(
            f"The run started on no branch, so its work is kept as {workspace.keep(made)}, and is not pushed."
        )
    run.phase = Phase.SYNC
    workspace.state.keep(run)
    workspace.state.forget(record.events)
    _finish(workspace)
    workspace.notes += [note for note in record.notes if note not in workspace.notes]
    if faults:
        workspace.notes.append(f"The next run is asked to repair {counted(len(faults), 'fault')}.")
    return made, record


def recover(store: Store) -> list[str]:
    """Finish what a dead run left, if one did, and return notes of that. The owner's work is not touched."""
    if not (dead := LocalState(store.repository).open_run()):
        return []
    store = store.with_root(Root(dead.root))
    workspace, state = Workspace(store, dead.context), LocalState(store.repository)
    ended = time_of_death(state, dead)
    if dead.phase == Phase.AGENT and (kept := load_closing(state)):
        put_back_git_files(workspace, kept, ended)
    make_usable(workspace)
    _tell_of_unnamed_refs(workspace)
    kept = load_closing(state)  # again, since `make_usable` may have finished a move
    if dead.phase == Phase.AGENT and not (kept and kept.is_saved):
        undo_hooks_edits(workspace, ended)
        closing = closing_of_dead(workspace, kept, ended)
        save_closing(state, closing)
        with showing_life(state):
            close(workspace, dead, closing, Ending(Outcome.CRASHED, None), reply_in(workspace))
        notes = [f"Run {dead.run} never closed; its work is saved."]
    else:
        state.log(EventKind.RECOVER.of(dead.run, store.now, "it died with nothing left to save"))
        _finish(workspace)
        notes = []
    state.close()
    return notes


def _put_git_in_order(workspace: Workspace, run: OpenRun, closing: ClosingState) -> None:
    """The gate comes first, so that nothing which it stops goes into a commit that only keeps work from being lost."""
    put_back_git_files(workspace, closing, closing.ended)
    make_usable(workspace)
    put_back_cleaned(workspace, closing.baseline)
    try:
        ensure_hooks(workspace.open_store(), workspace.layout_at(closing.checkpoint.base))
    except FileError as error:  # the work is saved without hooks
        workspace.tell(EventKind.TROUBLE, f"The hooks could not be put back: {error}")
    will_write = {write.path for write in logged_writes(workspace.state)}
    if run.conversation:
        will_write.update(workspace.layout_at(closing.checkpoint.base).paths(MEMORY))
    sift(workspace, closing)
    reconcile(workspace, closing, will_write)
    with write_lock(workspace.repository):
        take_back_pushed(workspace, closing)
        propose_changes(workspace, closing)
        put_back_local_settings(workspace, closing.ended)
        carry_home(workspace, closing)


def _has_changed_nothing(workspace: Workspace, closing: ClosingState) -> bool:
    summary = RunSummary(workspace, workspace.open_store(), runs_edits(workspace, closing), [])
    return summary.has_changed_nothing


def _backstop_reason(run: OpenRun, ending: Ending, record: RunRecord, has_faults: bool) -> str:
    """Return why the run's commit is a backstop, or "" if it is none."""
    if _ended(ending):
        return ending.outcome
    was_rescued = any(event.event == EventKind.RESCUE for event in _since_fire(run, record.events))
    return "unfit to commit" if has_faults or was_rescued else ""


def _subject(run: OpenRun, is_backstop: bool) -> str:
    subject = f"Backstop for run {run.run}" if is_backstop else f"Run {run.run}"
    if run.task:
        subject += f": {shorten(run.task, 40)}"
    return subject


def _tell_of_unnamed_refs(workspace: Workspace) -> None:
    """A run that is killed just after it has given some work a ref leaves no event that names it."""
    run = workspace.context.run
    record = RunRecord.parse(workspace.open_store().current.read(record_path(workspace.root, run)))
    told = " ".join(event.detail for event in events_in([record], workspace.state))
    for ref in refs_under(workspace.repository, f"{RESCUED}/{run}/"):
        if ref not in told:
            workspace.rescued(f"Before it died, the run kept some of its work as {ref}.")


def _tell_of_leaks(workspace: Workspace, baseline: Baseline) -> bool:
    """The agent can push with --no-verify, and then no gate sees it. Returns whether it so published a secret."""
    published, has_leaked = published_tips(workspace), False
    for commit in commits_between(workspace, published, [workspace.context.read, *baseline.shared]):
        if run_of(commit) == workspace.context.run and (places := workspace.gate.secrets_in(commit)):
            workspace.tell(
                EventKind.TROUBLE, f"The remote has {commit.id[:8]}, with a secret in {named(places)}. Revoke it."
            )
            has_leaked = True
    return has_leaked


def _tell_of_unsaved(workspace: Workspace, store: Store, closing: ClosingState) -> None:
    paths = [path for path in unsaved_paths(workspace) if not closing.is_left_alone(path)]
    if nested := [path for path in paths if path.endswith("/")]:
        workspace.report_unsaved(f"Nothing in {named(nested)} was saved: a repository of its own is not committed.")
    top = workspace.repository.top
    if unreadable := [path for path in paths if (top / path).is_file() and not os.access(top / path, os.R_OK)]:
        workspace.report_unsaved(f"{named(unreadable)} cannot be read, so it was not saved.")
    if dirty := dirty_submodules(workspace.repository):
        workspace.report_unsaved(f"What is uncommitted in the submodule {named(dirty)} was not saved.")
    if branches := unpushed_branches(workspace, closing):
        workspace.tell(EventKind.TROUBLE, f"The run left commits on the branch {named(branches)}, and did not push it.")
    if ignored := ignored_files(store):
        workspace.report_unsaved(f"Git ignores {named(ignored)}, so nothing there was saved. See `gitmemory doctor`.")


def _finish(workspace: Workspace) -> None:
    workspace.state.set_trouble(Step.SAVE, None)
    unpin(workspace)


def _record(
    workspace: Workspace, store: Store, run: OpenRun, ending: Ending, reply: Reply, notes: list[str]
) -> RunRecord:
    """Its notes are what the next run must hear. What happened before the agent started was in this run's brief."""
    events = workspace.state.waiting()
    added, removed = record_writer.entry_counts(store, run.read)
    refused = [_refusal(run, write) for write in restore_lost.refused_for_good(workspace)]
    told = [event.detail for event in _since_fire(run, events) if event.event in (EventKind.RESCUE, EventKind.TROUBLE)]
    denials = [f"It was denied {named(reply.denied)}."] if reply.denied and not ending.why else []
    result = reply.result or Result()
    return RunRecord(
        run=run.run,
        started=run.started,
        ended=timestamp(store.now),
        outcome=ending.outcome,
        status=ending.status,
        read=run.read,
        restore_seconds=run.restore_seconds,
        entries_added=added,
        entries_removed=removed,
        metrics=metrics(workspace.state, workspace.gate.mask),
        cost=result.cost,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        client=run.client,
        denied=reply.denied,
        throwaway=workspace.is_throwaway,
        schedule=run.schedule,
        conversation=run.conversation,
        notes=list(dict.fromkeys(filter(None, [_ended(ending), *denials, *notes, *refused, *told])))[:_MOST_NOTES],
        events=[*events, _EVENTS[ending.outcome].of(run.run, store.now, _ended(ending))],
    )


def _refusal(run: OpenRun, write: LoggedWrite) -> str:
    """A note is in the next prompt, which may be another conversation's."""
    told = f"A write to {write.path} was refused, and not made again"
    if run.conversation:
        return f"{told}."
    return f'{told}: "{shorten(write.words, _QUOTED_CHARS)}". {write.refusal}'


def _since_fire(run: OpenRun, events: Iterable[RunEvent]) -> Iterator[RunEvent]:
    return dropwhile(lambda event: (event.event, event.run) != (EventKind.FIRE, run.run), events)


def _parts(workspace: Workspace, run: OpenRun, ending: Ending, reply: Reply) -> dict[str, str]:
    parts = {"Task": run.task, "Output": reply.output}
    if ending.outcome != Outcome.COMPLETE:
        parts["Errors"] = reply.errors
    parts["Refused writes"] = "\n\n".join(
        f"{write.path}: {write.words}" for write in restore_lost.refused_for_good(workspace)
    )
    if run.transcript:
        parts |= {f"Transcript: {name}": said(workspace.state, name) for name in ("prompt", "output", "errors")}
    return parts


def _ended(ending: Ending) -> str:
    if ending.outcome == Outcome.COMPLETE or ending.why:
        return ending.why
    how = {
        Outcome.TIMEOUT: "It ran out of time",
        Outcome.FAILED: f"The agent failed with status {ending.status}",
        Outcome.INTERRUPTED: "It was interrupted",
        Outcome.CRASHED: "Its runner died",
    }
    return f"{how[ending.outcome]}, and the backstop saved what it had written. Its task may be half done."
