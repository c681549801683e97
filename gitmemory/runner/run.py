"""One guarded run, from the lock to the push."""

from __future__ import annotations

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from gitmemory.base.config import Config, did_you_mean
from gitmemory.base.errors import GitMemoryError, Skipped, UsageError
from gitmemory.beliefs.verify import CheckResult, run_checks
from gitmemory.clients.client import Result
from gitmemory.git.remote import Remote
from gitmemory.git.shell import require_posix
from gitmemory.install.setup import arm
from gitmemory.runlog.records import Outcome
from gitmemory.runlog.state import BUSY, EventKind, OpenRun, Phase, Step, Trouble, timestamp
from gitmemory.runner import closing, delivery, lease, locks, record_writer
from gitmemory.runner.accepting import carry_out_verdicts
from gitmemory.runner.agent import Ending, agents_process, catching_signals, supervise
from gitmemory.runner.carry import drop_doubles
from gitmemory.runner.launch import Launch
from gitmemory.runner.liveness import showing_life
from gitmemory.runner.local_settings import copy_local_settings
from gitmemory.runner.processes import wind_up
from gitmemory.runner.prompt import prompt_for
from gitmemory.runner.reconcile.baseline import keep_baseline, pin, take_baseline
from gitmemory.runner.reconcile.broken import lift_uncommitted, require_startable, set_aside_committed
from gitmemory.runner.reconcile.dead_run import require_nothing_open
from gitmemory.runner.reconcile.git_folder import copy_git_files
from gitmemory.runner.reconcile.ignored import link_uncopied
from gitmemory.runner.reconcile.reflogs import trace_variables
from gitmemory.runner.reconcile.step import make_usable
from gitmemory.runner.reply import reply_in
from gitmemory.runner.set_up import commit_set_up
from gitmemory.runner.sync import Sync
from gitmemory.runner.throwaway import send_what_is_left
from gitmemory.runner.workspace import Workspace
from gitmemory.status.brief.compose import brief
from gitmemory.steering.pause import holdup
from gitmemory.steering.schedules import Schedule, due
from gitmemory.store.store import Store, config_in
from gitmemory.text.secrets.quick import redact
from gitmemory.text.secrets.rule_set import load_meanwhile

_LEASE_MARGIN = 600  # seconds for all that a run does around its agent
_NOT_PUSHED = 2  # the status of a run whose clone is thrown away with its home branch unpushed


class Request(NamedTuple):
    command: Sequence[str] = ()
    task: str = ""
    timeout: float | None = None
    conversation: str = ""
    transcript: bool = False
    deliver: str = ""
    schedule: Schedule | None = None  # that is due
    is_session: bool = False  # the caller is the agent, and no command is started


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
    cost: Decimal | None = None  # in USD
    input_tokens: int | None = None
    output_tokens: int | None = None
    denied: list[str] = field(default_factory=list)  # the tools that its client did not let it use


Kind = TypeVar("Kind", bound=Run)


class Start(NamedTuple):
    """What the agent is given."""

    command: Sequence[str]
    prompt: str
    variables: dict[str, str]
    alive: int  # the descriptor of the lock that shows that the run lives


def run(store: Store, request: Request) -> Run:
    runner = Runner(store, request, Run)
    with suppress(Skipped), runner.running() as start:
        command, prompt, variables, alive = start
        state, root, signals = runner.workspace.state, store.repository.folder, runner.hold_signals()
        runner.close(supervise(state, command, root, prompt, variables, runner.timeout, alive, signals))
    return runner.result


def catch_up(store: Store, is_patient: bool = True) -> list[str]:
    """Recover, pull and push, if no run is at work. It runs no agent.

    Returns why the home branch was not pushed, where the clone is thrown away.
    """
    runner = Runner(store, Request(), Run)
    with suppress(locks.Busy), runner.turn(is_patient):
        workspace, remote = runner.workspace, runner.remote()
        sync = remote and Sync(workspace, remote, is_quiet=True)
        is_in_reach = sync and sync.pull()
        carry_out_verdicts(workspace)
        if remote and sync and is_in_reach:
            sync.push()
            lease.try_again(workspace, remote, is_left_over=not is_patient)
        if workspace.is_throwaway and not send_what_is_left(workspace, remote):
            return [*workspace.notes, "The home branch was not pushed."]
    return []


class Runner(Generic[Kind]):
    def __init__(self, store: Store, request: Request, kind: type[Kind]) -> None:
        self.request, self.clock_started = request, time.monotonic()
        self.open = OpenRun(record_writer.new_id(store.now), timestamp(store.now), task=redact(request.task))
        self.open.root = store.root.folder
        self.open.schedule = request.schedule.name if request.schedule else ""
        self.workspace = Workspace(store, self.open.context)
        self.result = kind(self.open.run, notes=self.workspace.notes)
        self.news: list[str] = []  # for the brief, which finds the events by itself
        self.signals: list[int] = []  # that asked the runner to stop
        self._until_pushed = ExitStack()
        self._agent_started = 0.0

    @property
    def _config(self) -> Config:
        return self.workspace.store.committed_config

    @property
    def timeout(self) -> float:
        return self.request.timeout or self._config.run.timeout

    def remote(self) -> Remote | None:
        return self.workspace.remote_of(self.workspace.repository.branch(), self.workspace.head)

    @contextmanager
    def turn(self, is_patient: bool = True) -> Iterator[None]:
        workspace, state = self.workspace, self.workspace.state
        with locks.turn(state, self.open.root, is_patient), self._reporting():
            self.news += closing.recover(workspace.store)
            make_usable(workspace)
            require_nothing_open(workspace)
            store = workspace.reopen()
            layout = (
                workspace.layout_at(workspace.head) if store.head.read(workspace.store.root.config) else store.layout
            )
            self.news += arm(store, layout)
            workspace.notes += self.news
            state.close()
            state.keep(self.open)
            try:
                yield
            finally:
                if self.open.phase != Phase.AGENT:  # else there is work to save, and the next start will
                    state.close()

    @contextmanager
    def running(self) -> Iterator[Start]:
        """The agent works in the body, which ends with `close`. Raises Skipped if the run is not to start."""
        workspace, store = self.workspace, self.workspace.store
        require_posix("a run")
        store.repository.require_work_tree()
        if workspace.state.paused() is not None:
            workspace.tell(EventKind.SKIP, why := holdup(store, None))
            raise Skipped(why)
        try:
            with self.turn():
                why = yield from self._perform()
        except locks.Busy as busy:
            workspace.tell(EventKind.SKIP, why := str(busy), BUSY)
        except (GitMemoryError, OSError):
            delivery.notify(store, workspace.context)
            raise
        workspace.notes += delivery.notify(store, workspace.context)
        if why:
            raise Skipped(redact(why))

    def hold_signals(self) -> list[int]:
        """From now until the work is pushed, a signal is only noted in this list."""
        self.signals = self._until_pushed.enter_context(catching_signals())
        return self.signals

    def close(self, ending: Ending, told: Result | None = None) -> None:
        """Save the agent's work. `told` is what it says of itself, where its output does not hold that."""
        workspace, result = self.workspace, self.result
        was_stopped = ending.outcome in (Outcome.TIMEOUT, Outcome.INTERRUPTED)
        for note in wind_up(agents_process(workspace.state), self.open.run, self._agent_started, was_stopped):
            workspace.tell(EventKind.TROUBLE, note)
        reply = reply_in(workspace, told)
        result.commit, record = closing.close(workspace, self.open, self._baseline, ending, reply)
        result.output, result.errors, result.denied = reply.output, reply.errors, reply.denied
        result.outcome, result.status, result.cost = str(record.outcome), record.status or 0, record.cost
        result.input_tokens, result.output_tokens = record.input_tokens, record.output_tokens
        workspace.notes += self._launched.advice(reply, record)

    def _perform(self) -> Generator[Start, None, str]:
        """Returns why the agent was not started, or "". A schedule always takes the lease, so a fleet runs it once."""
        self._launch()
        commit_set_up(self.workspace)
        workspace, remote = self.workspace, self.remote()
        sync, is_leased = (
            remote and Sync(workspace, remote),
            self._config.run.overlap == "lock" or self.request.schedule,
        )
        seconds = self.timeout + sum(check.timeout for check in self._config.checks.values()) + _LEASE_MARGIN
        with self._until_pushed, lease.leased(workspace, remote, seconds) if remote and is_leased else nullcontext():
            is_out_of_reach = sync and not sync.pull()  # which is one trouble, not two
            if is_out_of_reach or not is_leased:
                workspace.state.set_trouble(Step.LEASE, None)
            carry_out_verdicts(workspace)
            if why := holdup(workspace.reopen(), remote):  # after the pull, which may have lifted it
                workspace.tell(EventKind.SKIP, why)
            elif not self._is_still_due():
                why = "another clone has run this schedule"
            else:
                set_aside_committed(workspace)
                yield from self._work()
                if sync:
                    sync.push()
            if workspace.is_throwaway and not send_what_is_left(workspace, remote):
                self.result.status = self.result.status or _NOT_PUSHED
        if self.signals:
            self.result.status = 128 + self.signals[0]
        if self.result.commit and self.request.deliver:
            self._deliver()
        return why

    def _is_still_due(self) -> bool:
        """Another clone may have run the schedule, which is known only once the remote has been heard."""
        name = self.open.schedule
        return not name or any(schedule.name == name for schedule in due(self.workspace.store))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """What stops a run is left for `doctor`, if the disk takes it. Misuse is told only to the one who asked."""
        workspace = self.workspace
        try:
            yield
        except (GitMemoryError, OSError) as error:
            if not isinstance(error, UsageError):
                text = f"Run {self.open.run} stopped: {error}"
                with suppress(GitMemoryError):
                    if Step.SAVE not in workspace.state.troubles():
                        workspace.tell(EventKind.TROUBLE, text)
                    workspace.state.set_trouble(
                        Step.SAVE,
                        Trouble(redact(text), "mend that, and run `gitmemory run`.", timestamp(workspace.store.now)),
                    )
            raise

    def _launch(self) -> Launch:
        config, request = self._config, self.request
        if request.deliver and request.deliver not in config.deliveries:
            hint = did_you_mean(request.deliver, config.deliveries)
            raise UsageError(f'the committed config has no delivery "{request.deliver}"{hint}')
        if request.is_session:
            return Launch(self.workspace.repository, (), "")
        if not request.command and not config.run.command:
            config_in(self.workspace.store.current)  # if that is broken, the command may well be in it
            raise UsageError(
                f"no command to run: give one after --, or commit one as [run] command in {config.root.config}"
            )
        return Launch(self.workspace.repository, request.command, config.run.command)

    def _work(self) -> Iterator[Start]:
        workspace, request, opened = self.workspace, self.request, self.open
        load_meanwhile()
        drop_doubles(workspace)
        launch, checks = self._launch(), run_checks(workspace.reopen())
        baseline = take_baseline(workspace)
        require_startable(workspace, baseline)
        opened.read, opened.conversation, opened.client = baseline.base, request.conversation, launch.client_name
        opened.transcript = request.transcript or self._config.run.transcript
        opened.deadline, workspace.context = time.time() + self.timeout, opened.context
        with showing_life(workspace.state) as alive:
            pin(workspace, baseline)
            keep_baseline(workspace.state, baseline)
            copy_git_files(workspace)
            copy_local_settings(workspace)
            link_uncopied(workspace, baseline)
            opened.phase = Phase.AGENT
            workspace.state.keep(opened)
            self._baseline, self._launched = lift_uncommitted(workspace, baseline), launch
            prompt = self._prompt(launch, checks)
            opened.restore_seconds = round(time.monotonic() - self.clock_started, 2)
            opened.deadline = time.time() + self.timeout
            workspace.state.keep(opened)
            cause = f"schedule {opened.schedule}" if opened.schedule else ""
            workspace.state.log(EventKind.FIRE.of(opened.run, workspace.store.now, cause))
            variables = opened.context._replace(delivery=request.deliver).environment
            variables |= launch.variables() | trace_variables(workspace)
            self._agent_started = time.time()
            yield Start(launch.command, prompt, variables, alive)

    def _prompt(self, launch: Launch, checks: Sequence[CheckResult]) -> str:
        store, request = self.workspace.reopen(), self.request
        told, loaded = brief(store, checks=checks, news=self.news, is_for_run=True).text, launch.loaded_files(store)
        return launch.as_prompt(prompt_for(store, told, request.task, request.conversation, request.schedule, loaded))

    def _deliver(self) -> None:
        result = self.result
        text = (
            result.output
            if result.outcome == Outcome.COMPLETE
            else f"Run {result.run} ended: {result.outcome}.\n{result.output}"
        )
        if text.strip():
            delivery.deliver(self.workspace, self.request.deliver, text, "the result is in the run's record.")
