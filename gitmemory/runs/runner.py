"""One guarded run, from the lock to the push."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmemory.brief.compose import brief
from gitmemory.core.config import did_you_mean
from gitmemory.core.errors import UsageError
from gitmemory.core.names import CONFIG_PATH
from gitmemory.install.setup import equip
from gitmemory.install.steps import Hooked
from gitmemory.query.verify import run_checks
from gitmemory.repo.remote import Remote, RemoteTrouble
from gitmemory.repo.shell import require_posix, run_command
from gitmemory.roles.charter import CHARTER
from gitmemory.runs import backstop, closing, conversation, locks, records, sync
from gitmemory.runs.agent import said, supervise
from gitmemory.store.records import Outcome
from gitmemory.store.state import Happening, OpenRun, Phase, State, timestamp
from gitmemory.store.store import Store
from gitmemory.text.secrets import redact

_LEASE_MARGIN = 600  # seconds for all that a run does around its agent
_USUAL_TASK = "Follow the ritual: do the next action, write back, and commit."


class Request(NamedTuple):
    command: Sequence[str] = ()
    task: str = ""
    timeout: float | None = None
    conversation: str = ""
    transcript: bool = False
    deliver: str = ""
    schedule: str = ""
    is_still_due: Callable[[Store], bool] = lambda store: True  # asked again once the remote has been heard


@dataclass
class Run:
    """`outcome` is complete, failed, timeout, interrupted or skipped. `status` is what the command exits with."""

    run: str
    outcome: str = Outcome.SKIPPED.value
    status: int = 0
    commit: str | None = None
    output: str = ""
    errors: str = ""
    notes: list[str] = field(default_factory=list)


def run(store: Store, request: Request) -> Run:
    require_posix("a run")
    store.repository.require_work_tree()
    runner = _Runner(store, request)
    if (reason := runner.state.paused()) is not None:
        runner.report(Happening.SKIP, f"paused{f' ({reason})' if reason else ''}; `gitmemory resume` lifts it")
        return runner.result
    try:
        with runner.turn():
            runner.perform()
    except locks.Busy as why:
        runner.report(Happening.SKIP, f"policy lock: {why}")
    return runner.result


def catch_up(store: Store) -> None:
    """Recover, pull and push, if no run is at work. It runs no agent, and leaves no word of an absent remote."""
    runner = _Runner(store, Request())
    try:
        with runner.turn():
            if runner.remote and sync.pull(runner.store, runner.remote, {}, runner.report):
                sync.push(runner.store, runner.remote, {}, runner.report)
    except (locks.Busy, RemoteTrouble):
        return


class _Runner:
    def __init__(self, store: Store, request: Request) -> None:
        self.store, self.request, self.state = store, request, State(store.repository)
        self.clock_started = time.monotonic()
        self.result = Run(records.new_id(store.now))
        self.open = OpenRun(self.result.run, timestamp(store.now), task=redact(request.task), schedule=request.schedule)
        self.remote = Remote.of(store.repository, store.committed_config.run.remote)

    def report(self, kind: Happening, detail: str) -> None:
        self.state.log(kind.of(self.result.run, self.store.now, redact(detail)))
        self.result.notes.append(redact(detail))

    @contextmanager
    def turn(self) -> Iterator[None]:
        with locks.turn(self.state):
            self.result.notes += closing.recover(self.store, self.state)
            self.store = self.store.reopened()
            if any(isinstance(step, Hooked) for step in equip(self.store, keep_working_hooks=True)):
                self.result.notes.append("This clone had no working hooks, so they were installed.")
            self.state.close()
            self.state.keep(self.open)
            try:
                yield
            finally:
                if self.open.phase != Phase.AGENT:  # else there is work to save, and the next start will
                    self.state.close()

    def perform(self) -> None:
        self._command()
        with self._lease():
            self._with_remote(sync.pull)
            self.store = self.store.reopened()
            if self.request.is_still_due(self.store):
                self._work()
                self._with_remote(sync.push)
        if self.result.commit and self.request.deliver:
            self._deliver()

    @property
    def _timeout(self) -> float:
        return self.request.timeout or self.store.committed_config.run.timeout

    def _command(self) -> Sequence[str]:
        config, request = self.store.committed_config, self.request
        if request.deliver and request.deliver not in config.deliveries:
            hint = did_you_mean(request.deliver, config.deliveries)
            raise UsageError(f'the committed config has no delivery "{request.deliver}"{hint}')
        if not request.command and not config.run.command:
            raise UsageError(f"no command to run: give one after --, or commit one as [run] command in {CONFIG_PATH}")
        program = "".join(request.command[:1])
        place = str(self.store.repository.root / program) if "/" in program else program
        if request.command and not shutil.which(place):
            raise UsageError(f'cannot run "{program}": no such program')
        return request.command or ["/bin/sh", "-c", config.run.command]

    @contextmanager
    def _lease(self) -> Iterator[None]:
        """A schedule always takes the lease, so that a fleet runs it once. With no remote in reach, the run goes on."""
        config, lease = self.store.committed_config, None
        if self.remote and (config.run.overlap == "lock" or self.request.schedule):
            seconds = self._timeout + sum(check.timeout for check in config.checks.values()) + _LEASE_MARGIN
            try:
                lease = locks.take_lease(self.remote, self.state, self.result.run, self.store.now, seconds)
            except RemoteTrouble as trouble:
                self.report(Happening.TROUBLE, f"Running without the lease: {trouble}")
        try:
            yield
        finally:
            if lease and self.remote:
                locks.give_up_lease(self.remote, lease)

    def _with_remote(self, step: Callable[[Store, Remote, dict[str, str], sync.Log], object]) -> None:
        try:
            if self.remote:
                step(self.store.reopened(), self.remote, self.open.context.trailers, self.report)
        except RemoteTrouble as trouble:
            self.report(Happening.TROUBLE, f"The work is safe here, and the next run will try again: {trouble}")

    def _work(self) -> None:
        store, request, opened, result = self.store, self.request, self.open, self.result
        command, prompt = self._command(), self._prompt()
        opened.read, opened.conversation = store.head.commit or "", request.conversation
        opened.transcript = request.transcript or store.committed_config.run.transcript
        opened.left_alone, opened.phase = backstop.owners_edits(store), Phase.AGENT
        opened.restore_seconds = round(time.monotonic() - self.clock_started, 2)
        opened.deadline = time.time() + self._timeout
        self.state.keep(opened)
        cause = f"schedule {request.schedule}" if request.schedule else ""
        self.state.log(Happening.FIRE.of(opened.run, store.now, cause))
        variables = opened.context._replace(delivery=request.deliver).environment
        ending = supervise(self.state, command, store.repository.root, prompt, variables, self._timeout)
        result.outcome, result.status = ending.outcome.value, ending.status or 0
        result.output, result.errors = said(self.state, "output"), said(self.state, "errors")
        result.commit, notes = closing.close(store, self.state, opened, ending)
        result.notes += notes

    def _prompt(self) -> str:
        store, request = self.store, self.request
        parts = [
            redact(store.document(CHARTER).text),
            brief(store, checks=run_checks(store), news=self.result.notes).text,
        ]
        if request.conversation and (earlier := conversation.earlier_exchanges(store, request.conversation, store.now)):
            parts += ["# The conversation so far", *earlier]
        parts.append(f"# Task\n{request.task or _USUAL_TASK}")
        return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"

    def _deliver(self) -> None:
        result = self.result
        text = (
            result.output
            if result.outcome == Outcome.COMPLETE
            else f"Run {result.run} ended: {result.outcome}.\n{result.output}"
        )
        command = self.store.committed_config.deliveries[self.request.deliver]
        if text.strip() and (failure := run_command(command, self.store.repository.root, text).failure):
            self.report(
                Happening.TROUBLE,
                f"The delivery {self.request.deliver} failed ({failure}); the result is in the run's record.",
            )
