"""One guarded run, from the lock to the push, in three steps: start, work, finish.

Read `run` first, and then `Runner` from the top. The agent's process is started in `Runner.work`, and nowhere else.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from gitmemory.agent.brief.compose import brief
from gitmemory.agent.clients.client import Result
from gitmemory.agent.memory.verify import CheckResult, run_checks
from gitmemory.agent.runs.purging import clear_after_new_purge
from gitmemory.agent.runs.records import Outcome
from gitmemory.agent.runs.remote import Remote
from gitmemory.agent.runs.state import BUSY, EventKind, OpenRun, Phase, Step, Trouble, timestamp
from gitmemory.agent.schedules.pause import holdup
from gitmemory.agent.schedules.schedules import Schedule, due
from gitmemory.agent.shell import require_posix
from gitmemory.core.base import clock
from gitmemory.core.base.config import Config, did_you_mean
from gitmemory.core.base.errors import GitMemoryError, Skipped, UsageError
from gitmemory.core.install.setup import ensure_hooks
from gitmemory.core.store.store import Store, config_in
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.rule_set import load_meanwhile
from gitmemory.runner import delivery, lease, locks, record_writer
from gitmemory.runner.accepting import carry_out_verdicts
from gitmemory.runner.agent import Ending, agents_process, supervise
from gitmemory.runner.carry import drop_doubles
from gitmemory.runner.closing import close, recover
from gitmemory.runner.launch import Launch
from gitmemory.runner.liveness import showing_life
from gitmemory.runner.local_settings import copy_local_settings
from gitmemory.runner.processes import wind_up
from gitmemory.runner.prompt import prompt_for
from gitmemory.runner.reconcile.baseline import pin, take_baseline
from gitmemory.runner.reconcile.broken import lift_uncommitted, require_startable, set_aside_committed
from gitmemory.runner.reconcile.closing_state import ClosingState, save_closing
from gitmemory.runner.reconcile.dead_run import require_nothing_open
from gitmemory.runner.reconcile.git_folder import copy_git_files
from gitmemory.runner.reconcile.ignored import link_uncopied
from gitmemory.runner.reconcile.reflogs import trace_variables
from gitmemory.runner.reconcile.step import make_usable
from gitmemory.runner.reply import reply_in
from gitmemory.runner.set_up import commit_set_up
from gitmemory.runner.stopping import Hold, holding_signals, is_stopping, stop_status
from gitmemory.runner.sync import Sync
from gitmemory.runner.throwaway import send_what_is_left
from gitmemory.runner.workspace import Workspace

STOPPED_EARLY = "a signal stopped the run before its agent started"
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
    """What the agent is given, and what is needed to finish its run."""

    launch: Launch
    prompt: str
    variables: dict[str, str]
    timeout: float  # seconds
    alive: int  # the descriptor of the lock that shows that the run lives
    closing: ClosingState


def run(store: Store, request: Request) -> Run:
    runner = Runner(store, request, Run)
    with suppress(Skipped), runner.guarded():
        start = runner.start()
        if start:
            ending = runner.work(start)
            runner.finish(start, ending)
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
    """Call `start`, `work` and `finish` inside `guarded`. A session does its own work."""

    def __init__(self, store: Store, request: Request, kind: type[Kind]) -> None:
        self.request, self.clock_started = request, time.monotonic()
        self.open = OpenRun(record_writer.new_id(store.now), timestamp(store.now), task=redact(request.task))
        self.open.root = store.root.folder
        self.open.schedule = request.schedule.name if request.schedule else ""
        self.workspace = Workspace(store, self.open.context)
        self.result = kind(self.open.run, notes=self.workspace.notes)
        self.news: list[str] = []  # for the brief, which finds the events by itself
        self._lease = ExitStack()  # held until the work is pushed
        self._life = ExitStack()  # held for as long as the run may write
        self._remote: Remote | None = None
        self._sync: Sync | None = None
        self._why_skipped = ""

    def start(self) -> Start | None:
        """Take the lease, pull and run the checks. Return what the agent is given, or None if the run is skipped."""
        workspace = self.workspace
        self._launch()  # a wrong command is refused before the remote is asked
        commit_set_up(workspace)
        self._lease_and_pull()
        carry_out_verdicts(workspace)
        if why := holdup(workspace.open_store(), self._remote):  # after the pull, which may have lifted it
            self._skip(why)
            return None
        if not self._is_still_due():
            self._why_skipped = "another clone has run this schedule"
            return None
        set_aside_committed(workspace)
        load_meanwhile()
        drop_doubles(workspace)
        launch = self._launch()
        checks = run_checks(workspace.open_store(), is_stopping)
        if is_stopping():
            self._skip(STOPPED_EARLY)
            self._push()  # what an earlier run left
            return None
        return self._prepare(launch, checks)

    def work(self, start: Start) -> Ending:
        """Run the agent's command, and return how it ended."""
        state, folder = self.workspace.state, self.workspace.repository.folder
        return supervise(state, start.launch.command, folder, start.prompt, start.variables, start.timeout, start.alive)

    def finish(self, start: Start, ending: Ending, told: Result | None = None) -> None:
        """Save and push the agent's work. `told` is what it says of itself, where its output does not hold that."""
        workspace, result = self.workspace, self.result
        was_stopped = ending.outcome in (Outcome.TIMEOUT, Outcome.INTERRUPTED)
        for note in wind_up(agents_process(workspace.state), self.open.run, was_stopped):
            workspace.tell(EventKind.TROUBLE, note)
        reply = reply_in(workspace, told)
        result.commit, record = close(workspace, self.open, start.closing, ending, reply)
        result.output, result.errors, result.denied = reply.output, reply.errors, reply.denied
        result.outcome, result.status, result.cost = str(record.outcome), record.status or 0, record.cost
        result.input_tokens, result.output_tokens = record.input_tokens, record.output_tokens
        workspace.notes += start.launch.advice(reply, record)
        self._life.close()
        self._push()

    @contextmanager
    def guarded(self) -> Iterator[Hold]:
        """Hold the lock and the stop signals around the steps, and end the run. Raises Skipped if it did not start.

        This is the one way that a run ends. A signal is passed on last, when nothing is left to do.
        """
        workspace = self.workspace
        store = workspace.open_store()
        require_posix("a run")
        store.repository.require_work_tree()
        if workspace.state.paused() is not None:
            workspace.tell(EventKind.SKIP, why := holdup(store, None))
            raise Skipped(why)
        with holding_signals() as hold:
            try:
                with self.turn():
                    with self._lease, self._life:
                        yield hold
                        if workspace.is_throwaway and not send_what_is_left(workspace, self._remote):
                            self.result.status = self.result.status or _NOT_PUSHED
                    if self.result.commit and self.request.deliver:
                        self._deliver()
            except locks.Busy as busy:
                self._skip(str(busy), BUSY)
            except (GitMemoryError, OSError):
                delivery.notify(store, workspace.context)
                raise
            workspace.notes += delivery.notify(store, workspace.context)
            self.result.status = stop_status() or self.result.status
        if self._why_skipped:
            raise Skipped(redact(self._why_skipped))

    @contextmanager
    def turn(self, is_patient: bool = True) -> Iterator[None]:
        """Hold this clone's lock, with the run marked as open. Raise Busy if another run has the lock."""
        state = self.workspace.state
        with locks.turn(state, self.open.root, is_patient), self._reporting():
            self._repair_clone()
            state.close()
            state.keep(self.open)
            try:
                yield
            finally:
                if self.open.phase != Phase.AGENT:  # else there is work to save, and the next start will
                    state.close()

    def _read_config(self) -> Config:
        """Return the committed config as it is now. The set-up's commit and the pull may each change it."""
        return self.workspace.config_at(self.workspace.head)

    def _timeout(self, config: Config) -> float:
        return self.request.timeout or config.run.timeout

    def remote(self) -> Remote | None:
        return self.workspace.remote_of(self.workspace.repository.branch(), self.workspace.head)

    def _repair_clone(self) -> None:
        """Save the work of a run that died, and put git and the hooks in order."""
        workspace = self.workspace
        self.news += recover(workspace.open_store())
        make_usable(workspace)
        require_nothing_open(workspace)
        store = workspace.open_store()
        is_set_up = bool(store.head.read(workspace.root.config))
        layout = store.layout_of(store.head) if is_set_up else store.layout
        self.news += ensure_hooks(store, layout)
        clear_after_new_purge(store, self.open.run)
        workspace.notes += self.news

    def _skip(self, why: str, cause: str = "") -> None:
        self._why_skipped = why
        self.workspace.tell(EventKind.SKIP, why, cause)

    def _lease_and_pull(self) -> None:
        """A schedule always takes the lease, so that a fleet runs it once."""
        workspace = self.workspace
        config = self._read_config()
        is_leased = config.run.overlap == "lock" or self.request.schedule
        is_out_of_reach = False
        self._remote = self.remote()
        if self._remote:
            self._sync = Sync(workspace, self._remote)
            if is_leased:
                seconds = longest_run(config, self._timeout(config))
                self._lease.enter_context(lease.leased(workspace, self._remote, seconds))
            is_out_of_reach = not self._sync.pull()  # which is one trouble, not two
        if is_out_of_reach or not is_leased:
            workspace.state.set_trouble(Step.LEASE, None)

    def _push(self) -> None:
        if self._sync:
            self._sync.push()

    def _is_still_due(self) -> bool:
        """Another clone may have run the schedule, which is known only once the remote has been heard."""
        name = self.open.schedule
        return not name or any(schedule.name == name for schedule in due(self.workspace.open_store()))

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
                        Trouble(redact(text), "mend that, and run `gitmemory run`.", timestamp(workspace.now)),
                    )
            raise

    def _launch(self) -> Launch:
        config = self._read_config()
        request = self.request
        if request.deliver and request.deliver not in config.deliveries:
            hint = did_you_mean(request.deliver, config.deliveries)
            raise UsageError(f'the committed config has no delivery "{request.deliver}"{hint}')
        if request.is_session:
            return Launch(self.workspace.repository, (), "")
        if not request.command and not config.run.command:
            config_in(self.workspace.open_store().current)  # if that is broken, the command may well be in it
            raise UsageError(
                f"no command to run: give one after --, or commit one as [run] command in {config.root.config}"
            )
        return Launch(self.workspace.repository, request.command, config.run.command)

    def _prepare(self, launch: Launch, checks: Sequence[CheckResult]) -> Start:
        """Note what is the owner's, and return what the agent is given. From here on, the run must be finished."""
        workspace, request, opened = self.workspace, self.request, self.open
        baseline, checkpoint = take_baseline(workspace)
        closing = ClosingState(baseline, checkpoint)
        require_startable(workspace, closing)

        config = workspace.config_at(checkpoint.base)
        timeout = self._timeout(config)
        opened.read = checkpoint.base
        opened.conversation = request.conversation
        opened.client = launch.client_name
        opened.transcript = request.transcript or config.run.transcript
        opened.deadline = clock.seconds() + timeout
        workspace.context = opened.context

        # All that the next run needs, should this one be killed.
        alive = self._life.enter_context(showing_life(workspace.state))
        pin(workspace, baseline, checkpoint)
        save_closing(workspace.state, closing)
        copy_git_files(workspace)
        copy_local_settings(workspace)
        link_uncopied(workspace, baseline)
        opened.phase = Phase.AGENT
        workspace.state.keep(opened)

        lift_uncommitted(workspace, closing)
        store = workspace.open_store()
        prompt = self._prompt(store, launch, checks)
        workspace.pin_gate(store)
        opened.restore_seconds = round(time.monotonic() - self.clock_started, 2)
        opened.deadline = clock.seconds() + timeout
        workspace.state.keep(opened)
        cause = f"schedule {opened.schedule}" if opened.schedule else ""
        workspace.state.log(EventKind.FIRE.of(opened.run, workspace.now, cause))
        variables = opened.context._replace(delivery=request.deliver).environment
        variables |= launch.variables() | trace_variables(workspace)
        return Start(launch, prompt, variables, timeout, alive, closing)

    def _prompt(self, store: Store, launch: Launch, checks: Sequence[CheckResult]) -> str:
        request = self.request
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


def longest_run(config: Config, timeout: float) -> float:
    """Return the seconds that a run may take in all, if its agent has `timeout`."""
    return timeout + sum(check.timeout for check in config.checks.values()) + _LEASE_MARGIN
