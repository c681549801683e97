"""Closing a run, whether it has just ended or was found dead: its record, then its commit."""

from __future__ import annotations

from datetime import datetime

from gitmemory.core.names import BACKSTOP_TRAILER
from gitmemory.repo.commits import with_trailers
from gitmemory.repo.disk import write_lock
from gitmemory.repo.remote import end_merge
from gitmemory.repo.writing import match_index_to_head
from gitmemory.runs import backstop, conversation, records
from gitmemory.runs.agent import Ending, metrics, said
from gitmemory.store.records import Outcome, RunRecord, record_path
from gitmemory.store.state import Happening, OpenRun, Phase, RunEvent, State, timestamp
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact
from gitmemory.text.words import counted, shorten

_EVENTS = {
    Outcome.COMPLETE: Happening.COMPLETE,
    Outcome.FAILED: Happening.FAIL,
    Outcome.TIMEOUT: Happening.TIMEOUT,
    Outcome.INTERRUPTED: Happening.FAIL,
    Outcome.CRASHED: Happening.RECOVER,
}


def close(store: Store, state: State, run: OpenRun, ending: Ending) -> tuple[str, list[str]]:
    """Returns the commit, and notes for the owner and the next run."""
    notes = [] if ending.outcome == Outcome.COMPLETE else [_ended(ending)]
    notes += backstop.clear_the_way(store, run.run)
    if run.conversation:
        started, answer = datetime.fromisoformat(run.started), said(state, "output")
        notes += conversation.add_exchange(store.reopened(), run.conversation, started, run.task, answer)
    with write_lock(store.repository):
        store = store.reopened()
        protections, faults = backstop.protect(store, run.run, run.left_alone)
        notes += protections
        events = [*state.waiting(), _EVENTS[ending.outcome].of(run.run, store.now, " ".join(notes[:1]))]
        records.write_record(store, _record(store, state, run, ending, notes, events), _parts(state, run, ending))
        records.prune(store)
        reason = (
            ending.outcome if ending.outcome != Outcome.COMPLETE else "unfit to commit" if faults or protections else ""
        )
        subject = f"{'Backstop for run' if reason else 'Run'} {run.run}" + (
            f": {shorten(redact(run.task), 40)}" if run.task else ""
        )
        made = backstop.save(
            store, run.left_alone, with_trailers(subject, run.context.trailers | {BACKSTOP_TRAILER: reason})
        )
    run.phase = Phase.SYNC
    state.keep(run)
    state.forget(events)
    return made, notes + ([f"The next run is asked to repair {counted(len(faults), 'fault')}."] if faults else [])


def recover(store: Store, state: State) -> list[str]:
    """Finish what a dead run left, if one did. Nothing else that is uncommitted is touched."""
    dead = state.open_run()
    if not dead:
        return []
    repository = store.repository
    notes = [f"Run {dead.run} never closed; its work is saved."]
    if dead.phase == Phase.AGENT and store.head.read(record_path(dead.run)) is None:
        close(store, state, dead, Ending(Outcome.CRASHED, None))
    else:
        backstop.clear_the_way(store, dead.run)
        if dead.phase == Phase.AGENT:  # it died between its commit and the index
            match_index_to_head(repository, backstop.runs_edits(store, dead.left_alone))
        elif merging := repository.merge_heads():
            end_merge(repository, abort=not repository.is_ancestor(merging[0], "HEAD"))
        state.log(Happening.RECOVER.of(dead.run, store.now, "it died with nothing left to save"))
        notes = []
    state.close()
    return notes


def _record(
    store: Store, state: State, run: OpenRun, ending: Ending, notes: list[str], events: list[RunEvent]
) -> RunRecord:
    added, removed = records.entry_counts(store, run.read)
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
        metrics=metrics(state),
        schedule=run.schedule,
        conversation=run.conversation,
        notes=notes[:50],
        events=events,
    )


def _parts(state: State, run: OpenRun, ending: Ending) -> dict[str, str]:
    parts = {"Task": run.task, "Output": said(state, "output")}
    if ending.outcome != Outcome.COMPLETE:
        parts["Errors"] = said(state, "errors")
    if run.transcript:
        parts |= {f"Transcript: {name}": said(state, name) for name in ("prompt", "output", "errors")}
    return parts


def _ended(ending: Ending) -> str:
    how = {
        Outcome.TIMEOUT: "It ran out of time",
        Outcome.FAILED: f"The agent failed with status {ending.status}",
        Outcome.INTERRUPTED: "It was interrupted",
        Outcome.CRASHED: "Its runner died",
    }
    return f"{how[ending.outcome]}, and the backstop saved what it had written. Its task may be half done."
