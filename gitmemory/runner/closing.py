"""Closing a run, whether it has just ended or was found dead: git is reconciled, and the work is committed."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import dropwhile

from gitmemory.base.errors import FileError
from gitmemory.base.model import errors_in
from gitmemory.base.names import BACKSTOP_TRAILER, CARRIED_TRAILER, COST_TRAILER, REVIEW_TRAILER, UNCOUNTED_TRAILER
from gitmemory.base.need_kinds import Kind
from gitmemory.clients.client import Result
from gitmemory.formats.memory import MEMORY
from gitmemory.git.commits import run_of
from gitmemory.git.content import dirty_submodules
from gitmemory.git.disk import write_lock
from gitmemory.install.setup import arm
from gitmemory.runlog.records import Outcome, RunRecord, record_path
from gitmemory.runlog.saving import ignored_files
from gitmemory.runlog.state import Happening, OpenRun, Phase, RunEvent, State, Step, timestamp
from gitmemory.runlog.write_log import Offer, offers_in
from gitmemory.runner import backstop, conversation, record_writer, restore_lost
from gitmemory.runner.agent import Ending, metrics, said
from gitmemory.runner.carry import carried_entries, carry_home
from gitmemory.runner.holding import report_held, sift
from gitmemory.runner.liveness import time_of_death, vigil
from gitmemory.runner.local_settings import put_back_local_settings
from gitmemory.runner.project_hooks import undo_hooks_edits
from gitmemory.runner.proposing import propose_changes, take_back_pushed
from gitmemory.runner.reconcile.baseline import Baseline, keep_baseline, kept_baseline, runs_edits, unpin, unsaved_paths
from gitmemory.runner.reconcile.dead_run import baseline_of_dead
from gitmemory.runner.reconcile.git_folder import put_back_git_files
from gitmemory.runner.reconcile.ignored import put_back_cleaned
from gitmemory.runner.reconcile.reflogs import published_tips
from gitmemory.runner.reconcile.stashes_and_branches import unpushed_branches
from gitmemory.runner.reconcile.step import make_usable, reconcile
from gitmemory.runner.reply import Reply, as_its_client_tells, reply_in
from gitmemory.runner.summary import Reckoning, pause_if_due
from gitmemory.runner.throwaway import gather_side_work
from gitmemory.runner.workspace import Site, commits_between
from gitmemory.store.store import Store
from gitmemory.text.words import counted, named, shorten

_MOST_NOTES = 50  # the events have the rest
_QUOTED_CHARS = 400  # of a refused write, in a note; the record has all of it
_EVENTS = {
    Outcome.COMPLETE: Happening.COMPLETE,
    Outcome.FAILED: Happening.FAIL,
    Outcome.TIMEOUT: Happening.TIMEOUT,
    Outcome.INTERRUPTED: Happening.FAIL,
    Outcome.CRASHED: Happening.RECOVER,
}


def close(site: Site, run: OpenRun, baseline: Baseline, ending: Ending, reply: Reply) -> tuple[str, RunRecord]:
    """Returns the commit, and the record. Until that commit is made, any part of this may be done again."""
    baseline, notes = _reconciled(site, run, baseline), []
    is_in_vain = bool(reply.denied) and Reckoning(site, runs_edits(site, baseline), []).has_changed_nothing
    ending = as_its_client_tells(ending, reply, is_in_vain, may_quote=not run.conversation)
    site.notes += filter(None, [_ended(ending)])
    run.task = site.gate.mask(run.task)
    if run.conversation:
        started = datetime.fromisoformat(run.started)
        notes = conversation.add_exchange(site.reopen(), run.conversation, started, run.task, reply.output)
    with write_lock(site.repository):
        baseline, findings = backstop.make_fit(site, baseline)
        faults, reckoning = errors_in(findings), Reckoning(site, runs_edits(site, baseline), findings)
        _tell_of_unsaved(site, baseline)
        held, has_leaked = report_held(site, baseline), _tell_of_leaks(site, baseline)
        record = reckoning.scored(replace(_record(site, run, ending, reply, notes), held=held))
        if site.store.head.read(record_path(run.run)) is None:
            record_writer.write_record(site, record, _parts(site, run, ending, reply))
            pause_if_due(site.store, record)
        record_writer.prune(site.store)
        is_unfit = faults or any(each.event == Happening.RESCUE for each in _since_fire(run, record.events))
        reason = ending.outcome if _ended(ending) else "unfit to commit" if is_unfit else ""
        task = f": {shorten(run.task, 40)}" if run.task else ""
        cost = f"{record.cost:f}" if record.cost else ""
        trailers = {
            BACKSTOP_TRAILER: reason,
            COST_TRAILER: cost,
            UNCOUNTED_TRAILER: record.uncounted,
            REVIEW_TRAILER: ", ".join([*reckoning.review(), *[Kind.LEAK] * has_leaked]),
            CARRIED_TRAILER: carried_entries(site, baseline),
        }
        subject = site.gate.mask(f"{'Backstop for run' if reason else 'Run'} {run.run}{task}")
        made = backstop.save(site, baseline, subject, trailers)
    if site.is_throwaway:
        gather_side_work(site, baseline)
    elif not baseline.home:
        site.rescued(f"The run started on no branch, so its work is kept as {site.keep(made)}, and is not pushed.")
    run.phase = Phase.SYNC
    site.state.keep(run)
    site.state.forget(record.events)
    _finish(site)
    site.notes += [note for note in record.notes if note not in site.notes]
    site.notes += [f"The next run is asked to repair {counted(len(faults), 'fault')}."] if faults else []
    return made, record


def recover(store: Store) -> list[str]:
    """Finish what a dead run left, if one did, and return notes of that. The owner's work is not touched."""
    if not (dead := State(store.repository).open_run()):
        return []
    site, state = Site(store, dead.context), State(store.repository)
    ended = time_of_death(state, dead)
    if dead.phase == Phase.AGENT and (kept := kept_baseline(state)):
        put_back_git_files(site, kept, ended)
    make_usable(site)
    kept = kept_baseline(state)
    if dead.phase == Phase.AGENT and not (kept and kept.is_saved):
        undo_hooks_edits(site, ended)
        baseline = baseline_of_dead(site, kept, ended)
        keep_baseline(state, baseline)
        with vigil(state):
            close(site, dead, baseline, Ending(Outcome.CRASHED, None), reply_in(site))
        notes = [f"Run {dead.run} never closed; its work is saved."]
    else:
        state.log(Happening.RECOVER.of(dead.run, store.now, "it died with nothing left to save"))
        _finish(site)
        notes = []
    state.close()
    return notes


def _reconciled(site: Site, run: OpenRun, baseline: Baseline) -> Baseline:
    """The gate comes first, so that nothing which it stops goes into a commit that only keeps work from being lost."""
    put_back_git_files(site, baseline, baseline.ended)
    make_usable(site)
    put_back_cleaned(site, baseline)
    try:
        arm(site.reopen(), site.layout_at(baseline.base))
    except FileError as error:  # the work is saved without hooks
        site.tell(Happening.TROUBLE, f"The hooks could not be put back: {error}")
    will_write = {each.path for each in offers_in(site.state)}
    will_write |= {*site.layout_at(baseline.base).paths(MEMORY)} if run.conversation else set()
    baseline = reconcile(site, sift(site, baseline), will_write)
    with write_lock(site.repository):
        baseline = propose_changes(site, take_back_pushed(site, baseline))
        put_back_local_settings(site, baseline.ended)
        carry_home(site, baseline)
    return baseline


def _tell_of_leaks(site: Site, baseline: Baseline) -> bool:
    """The agent can push with --no-verify, and then no gate sees it. Returns whether it so published a secret."""
    published, has_leaked = published_tips(site), False
    for commit in commits_between(site, published, [site.context.read, *baseline.shared]):
        if run_of(commit) == site.context.run and (places := site.gate.secrets_in(commit)):
            site.tell(
                Happening.TROUBLE, f"The remote has {commit.id[:8]}, with a secret in {named(places)}. Revoke it."
            )
            has_leaked = True
    return has_leaked


def _tell_of_unsaved(site: Site, baseline: Baseline) -> None:
    paths = [path for path in unsaved_paths(site) if not baseline.is_left_alone(path)]
    if nested := [path for path in paths if path.endswith("/")]:
        site.tell(Happening.TROUBLE, f"Nothing in {named(nested)} was saved: a repository of its own is not committed.")
    if shut := [
        path
        for path in paths
        if (site.repository.root / path).is_file() and not os.access(site.repository.root / path, os.R_OK)
    ]:
        site.tell(Happening.TROUBLE, f"{named(shut)} cannot be read, so it was not saved.")
    if dirty := dirty_submodules(site.repository):
        site.tell(Happening.TROUBLE, f"What is uncommitted in the submodule {named(dirty)} was not saved.")
    if branches := unpushed_branches(site, baseline):
        site.tell(Happening.TROUBLE, f"The run left commits on the branch {named(branches)}, and did not push it.")
    if ignored := ignored_files(site.store):
        site.tell(
            Happening.TROUBLE, f"Git ignores {named(ignored)}, so nothing there was saved. See `gitmemory doctor`."
        )


def _finish(site: Site) -> None:
    site.state.set_trouble(Step.SAVE, None)
    unpin(site)


def _record(site: Site, run: OpenRun, ending: Ending, reply: Reply, notes: list[str]) -> RunRecord:
    """Its notes are what the next run must hear. What happened before the agent started was in this run's brief."""
    store, events = site.store, site.state.waiting()
    added, removed = record_writer.entry_counts(store, run.read)
    refused = [_refusal(run, each) for each in restore_lost.refused_for_good(site)]
    told = [each.detail for each in _since_fire(run, events) if each.event in (Happening.RESCUE, Happening.TROUBLE)]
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
        metrics=metrics(site.state, site.gate.mask),
        cost=result.cost,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        client=run.client,
        denied=reply.denied,
        throwaway=site.is_throwaway,
        schedule=run.schedule,
        conversation=run.conversation,
        notes=list(dict.fromkeys(filter(None, [_ended(ending), *denials, *notes, *refused, *told])))[:_MOST_NOTES],
        events=[*events, _EVENTS[ending.outcome].of(run.run, store.now, _ended(ending))],
    )


def _refusal(run: OpenRun, offer: Offer) -> str:
    """A note is in the next prompt, which may be another conversation's."""
    told = f"A write to {offer.path} was refused, and not made again"
    return f"{told}." if run.conversation else f'{told}: "{shorten(offer.words, _QUOTED_CHARS)}". {offer.refusal}'


def _since_fire(run: OpenRun, events: Iterable[RunEvent]) -> Iterator[RunEvent]:
    return dropwhile(lambda each: (each.event, each.run) != (Happening.FIRE, run.run), events)


def _parts(site: Site, run: OpenRun, ending: Ending, reply: Reply) -> dict[str, str]:
    parts = {"Task": run.task, "Output": reply.output}
    if ending.outcome != Outcome.COMPLETE:
        parts["Errors"] = reply.errors
    parts["Refused writes"] = "\n\n".join(f"{each.path}: {each.words}" for each in restore_lost.refused_for_good(site))
    if run.transcript:
        parts |= {f"Transcript: {name}": said(site.state, name) for name in ("prompt", "output", "errors")}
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
