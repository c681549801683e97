"""One unattended run of the agent, from taking the lock to pushing the work.

A run has three steps: start, work and finish. Read `run` first, and then `Runner` from the top. The agent's process
is started in `Runner.work`, and nowhere else.

Two things keep runs apart: a lock file within one clone, and a lease (a ref on the remote) between clones. The
"home branch" is the branch that is checked out when the run starts. The run's work is committed to it.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

from gitmemory.agent.brief.compose import build_brief
from gitmemory.agent.clients.client import ClientResult
from gitmemory.agent.memory.verify import CheckResult, run_checks
from gitmemory.agent.runs.purging import clear_after_new_purge
from gitmemory.agent.runs.records import Outcome
from gitmemory.agent.runs.remote import Remote
from gitmemory.agent.runs.state import BUSY, EventKind, OpenRun, Phase, Step, StepFailure, format_timestamp
from gitmemory.agent.schedules.pause import reason_to_skip
from gitmemory.agent.schedules.schedules import Schedule, find_due_schedules
from gitmemory.agent.shell import require_posix
from gitmemory.core.base import clock
from gitmemory.core.base.config import Config, did_you_mean
from gitmemory.core.base.errors import GitMemoryError, Skipped, UsageError
from gitmemory.core.check.unreadable import find_unreadable_files
from gitmemory.core.install.setup import ensure_hooks
from gitmemory.core.store.store import Store, read_config
from gitmemory.core.text.secrets.masking import redact
from gitmemory.core.text.secrets.rule_set import load_in_background
from gitmemory.runner import delivery, lease, locks, record_writer
from gitmemory.runner.accepting import apply_owner_decisions
from gitmemory.runner.agent import Ending, read_agent_pid, run_agent
from gitmemory.runner.agent_command import AgentCommand
from gitmemory.runner.carry import drop_duplicates
from gitmemory.runner.closing import close_run, recover_dead_run
from gitmemory.runner.initial_commit import commit_initial_setup
from gitmemory.runner.liveness import hold_liveness_lock
from gitmemory.runner.local_settings import back_up_local_settings
from gitmemory.runner.processes import stop_leftover_processes
from gitmemory.runner.prompt import build_prompt
from gitmemory.runner.reconcile.baseline import pin_baseline, take_baseline
from gitmemory.runner.reconcile.broken import replace_broken_committed_files, require_startable, shelve_broken_edits
from gitmemory.runner.reconcile.closing_state import ClosingState, save_closing_state
from gitmemory.runner.reconcile.dead_run import require_no_operation_in_progress
from gitmemory.runner.reconcile.git_folder import back_up_git_files
from gitmemory.runner.reconcile.ignored import back_up_private_files
from gitmemory.runner.reconcile.reflogs import git_trace_variables
from gitmemory.runner.reconcile.step import make_git_usable
from gitmemory.runner.reply import read_reply
from gitmemory.runner.signals import SignalHold, hold_signals, is_stopping, stop_status
from gitmemory.runner.sync import Sync
from gitmemory.runner.throwaway import push_remaining_work
from gitmemory.runner.workspace import Workspace

STOPPED_EARLY = "a signal stopped the run before its agent started"
_RUNNER_OVERHEAD_SECONDS = 600  # allowed for everything that a run does before and after its agent
_RULE_LOADING_DELAY_SECONDS = 1  # an agent that ends sooner seldom leaves text that needs the secret rules
_NOT_PUSHED_STATUS = 2  # the exit status when a throwaway clone ends with work that is not pushed


class RunRequest(NamedTuple):
    """The caller's options for a run."""

    command: Sequence[str] = ()  # if empty, the config's command is used
    task: str = ""
    timeout: float | None = None  # in seconds
    conversation: str = ""  # the key of the conversation that the run continues
    transcript: bool = False  # whether the run record includes the prompt and all output
    deliver: str = ""  # the name of the delivery that is sent the result
    schedule: Schedule | None = None  # the schedule that started the run
    is_session: bool = False  # whether the caller's own code is the agent, so that no command is started


@dataclass
class Run:
    """The result of a run.

    `outcome` is complete, failed, timeout, interrupted or skipped. `status` is the command's exit status.
    """

    run: str  # the run's id
    outcome: str = Outcome.SKIPPED.value
    status: int = 0
    commit: str | None = None
    output: str = ""
    errors: str = ""
    notes: list[str] = field(default_factory=list)
    cost: Decimal | None = None  # in USD
    input_tokens: int | None = None
    output_tokens: int | None = None
    denied: list[str] = field(default_factory=list)  # the tools that the client did not let the agent use


RunT = TypeVar("RunT", bound=Run)


class PreparedRun(NamedTuple):
    """Everything that is needed to start the agent and, afterwards, to save its work."""

    command: AgentCommand
    prompt: str
    variables: dict[str, str]  # added to the agent's environment
    timeout: float  # in seconds
    liveness_fd: int  # the file descriptor of the lock that shows that the run is alive
    closing: ClosingState


def run(store: Store, request: RunRequest) -> Run:
    """Run the agent once, commit and push its work, and return the result."""
    runner = Runner(store, request, Run)
    with suppress(Skipped), runner.guarded():
        prepared = runner.start()
        if prepared:
            ending = runner.work(prepared)
            runner.finish(prepared, ending)
    return runner.result


def catch_up(store: Store, should_wait: bool = True) -> list[str]:
    """Recover a dead run, pull and push, without starting an agent. Do nothing if a run is in progress.

    Return the reasons why a throwaway clone still has unpushed work. In any other case the list is empty.
    """
    runner = Runner(store, RunRequest(), Run)
    workspace = runner.workspace
    with suppress(locks.Busy), runner.hold_lock(should_wait):
        remote = runner.find_remote()
        is_remote_reachable = remote is not None and Sync(workspace, remote, is_quiet=True).pull()
        apply_owner_decisions(workspace)
        if remote and is_remote_reachable:
            Sync(workspace, remote, is_quiet=True).push()
            lease.clear_stale_lease(workspace, remote, may_be_left_over=not should_wait)
        if workspace.is_throwaway and not push_remaining_work(workspace, remote):
            return [*workspace.notes, "The home branch was not pushed."]
    return []


class Runner(Generic[RunT]):
    """The steps of one run. Call `start`, `work` and `finish`, in that order, inside `with runner.guarded()`.

    A session runs the caller's own code in place of `work`.
    """

    def __init__(self, store: Store, request: RunRequest, result_class: type[RunT]) -> None:
        self.request = request
        self._started_at = time.monotonic()

        run_id = record_writer.new_run_id(store.now)
        self.open_run = OpenRun(run_id, format_timestamp(store.now), task=redact(request.task))
        self.open_run.root = store.root.folder
        self.open_run.schedule = request.schedule.name if request.schedule else ""

        self.workspace = Workspace(store, self.open_run.context)
        self.result = result_class(run_id, notes=self.workspace.notes)
        self._repair_notes: list[str] = []  # passed to the brief, which finds the logged events by itself
        self._lease = ExitStack()  # held until the work is pushed
        self._liveness_lock = ExitStack()  # held for as long as the run may write
        self._remote: Remote | None = None
        self._sync: Sync | None = None
        self._skip_reason = ""
        # The secret rules load while the agent works. On a new machine that takes five seconds, which a cancelled
        # job cannot spare before it pushes.
        self._rule_loader = threading.Timer(_RULE_LOADING_DELAY_SECONDS, load_in_background)

    def start(self) -> PreparedRun | None:
        """Take the lease, pull, run the checks and build the prompt. Return None if the run is skipped."""
        workspace = self.workspace
        self._resolve_command()  # refuse a wrong command before contacting the remote
        commit_initial_setup(workspace)
        self._take_lease_and_pull()
        apply_owner_decisions(workspace)

        # This is checked after the pull, which may have ended a pause.
        if reason := reason_to_skip(workspace.open_store(), self._remote):
            self._skip(reason)
            return None
        if not self._is_still_due():
            self._skip_reason = "another clone has run this schedule"
            return None

        replace_broken_committed_files(workspace)
        drop_duplicates(workspace)
        command = self._resolve_command()
        checks = run_checks(workspace.open_store(), is_stopping)
        if is_stopping():
            self._skip(STOPPED_EARLY)
            self._push()  # an earlier run may have left unpushed commits
            return None

        prepared = self._prepare(command, checks)
        self._rule_loader.start()
        return prepared

    def work(self, prepared: PreparedRun) -> Ending:
        """Run the agent's command, and return how it ended."""
        return run_agent(
            self.workspace.state,
            prepared.command.argv,
            folder=self.workspace.repository.folder,
            prompt=prepared.prompt,
            variables=prepared.variables,
            timeout=prepared.timeout,
            liveness_fd=prepared.liveness_fd,
        )

    def finish(self, prepared: PreparedRun, ending: Ending, session_result: ClientResult | None = None) -> None:
        """Commit and push the agent's work. A session has no output to parse, so it passes `session_result`."""
        self._rule_loader.cancel()
        workspace = self.workspace
        was_killed = ending.outcome in (Outcome.TIMEOUT, Outcome.INTERRUPTED)
        agent_pid = read_agent_pid(workspace.state)
        for note in stop_leftover_processes(agent_pid, self.open_run.run, was_killed):
            workspace.report_problem(note)

        reply = read_reply(workspace, session_result)
        commit, record = close_run(workspace, self.open_run, prepared.closing, ending, reply)

        result = self.result
        result.commit = commit
        result.output = reply.output
        result.errors = reply.errors
        result.denied = reply.denied
        result.outcome = str(record.outcome)
        result.status = record.status or 0
        result.cost = record.cost
        result.input_tokens = record.input_tokens
        result.output_tokens = record.output_tokens
        workspace.notes += prepared.command.hints(reply, record)

        self._liveness_lock.close()
        self._push()

    @contextmanager
    def guarded(self) -> Iterator[SignalHold]:
        """Hold the lock and delay stop signals while the steps run, and then clean up and notify the owner.

        Every run ends through here. A delayed signal is delivered last, when nothing is left to do. Raise Skipped if
        the run did not start.
        """
        workspace = self.workspace
        store = workspace.open_store()
        require_posix("a run")
        store.repository.require_work_tree()
        if workspace.state.get_pause_reason() is not None:
            reason = reason_to_skip(store, remote=None)
            workspace.report(EventKind.SKIP, reason)
            raise Skipped(reason)

        with hold_signals() as hold:
            try:
                with self.hold_lock():
                    with self._lease, self._liveness_lock:
                        yield hold
                        if workspace.is_throwaway and not push_remaining_work(workspace, self._remote):
                            self.result.status = self.result.status or _NOT_PUSHED_STATUS
                    if self.result.commit and self.request.deliver:
                        self._deliver_result()
            except locks.Busy as busy:
                self._skip(str(busy), BUSY)
            except (GitMemoryError, OSError):
                delivery.notify_owner(store, workspace.context)
                raise
            finally:
                self._rule_loader.cancel()  # in case `finish` was not reached
            workspace.notes += delivery.notify_owner(store, workspace.context)
            self.result.status = stop_status() or self.result.status

        if self._skip_reason:
            raise Skipped(redact(self._skip_reason))

    @contextmanager
    def hold_lock(self, should_wait: bool = True) -> Iterator[None]:
        """Take this clone's lock, repair the clone and mark the run as open. Raise Busy if another run has the lock."""
        state = self.workspace.state
        with locks.hold_run_lock(state, self.open_run.root, should_wait), self._record_errors():
            self._repair_clone()
            state.delete_open_run()
            state.save_open_run(self.open_run)
            try:
                yield
            finally:
                # A run that is still in the agent phase has unsaved work. It stays open for the next start to save.
                if self.open_run.phase != Phase.AGENT:
                    state.delete_open_run()

    def find_remote(self) -> Remote | None:
        return self.workspace.find_remote(self.workspace.repository.branch(), self.workspace.head)

    def _read_config(self) -> Config:
        """Return the config at HEAD. It is not cached, because the initial commit and the pull may each change it."""
        return self.workspace.config_at(self.workspace.head)

    def _agent_timeout(self, config: Config) -> float:
        return self.request.timeout or config.run.timeout

    def _repair_clone(self) -> None:
        """Save the work of a run that died, and repair git's state and the hooks."""
        workspace = self.workspace
        self._repair_notes += recover_dead_run(workspace.open_store())
        make_git_usable(workspace)
        require_no_operation_in_progress(workspace)

        store = workspace.open_store()
        is_config_committed = bool(store.head.read(workspace.root.config_path))
        layout = store.layout_of(store.head) if is_config_committed else store.layout
        self._repair_notes += ensure_hooks(store, layout)
        clear_after_new_purge(store, self.open_run.run)
        workspace.notes += self._repair_notes

    def _skip(self, reason: str, cause: str = "") -> None:
        self._skip_reason = reason
        self.workspace.report(EventKind.SKIP, reason, cause)

    def _take_lease_and_pull(self) -> None:
        workspace = self.workspace
        config = self._read_config()
        # A scheduled run always takes the lease, so that only one of several clones runs the schedule.
        needs_lease = config.run.overlap == "lock" or self.request.schedule is not None
        has_pull_failed = False

        self._remote = self.find_remote()
        if self._remote:
            self._sync = Sync(workspace, self._remote)
            if needs_lease:
                seconds = max_run_seconds(config, self._agent_timeout(config))
                self._lease.enter_context(lease.hold_lease(workspace, self._remote, seconds))
            has_pull_failed = not self._sync.pull()

        # An unreachable remote is reported once, as a failed pull, and not a second time as a lease problem.
        if has_pull_failed or not needs_lease:
            workspace.state.set_step_failure(Step.LEASE, failure=None)

    def _push(self) -> None:
        if self._sync:
            self._sync.push()

    def _is_still_due(self) -> bool:
        """Return False if the pull has shown that another clone already ran this run's schedule."""
        name = self.open_run.schedule
        if not name:
            return True
        return any(schedule.name == name for schedule in find_due_schedules(self.workspace.open_store()))

    @contextmanager
    def _record_errors(self) -> Iterator[None]:
        """Save any error that stops the run, so that `gitmemory doctor` can show it, and raise it again."""
        workspace = self.workspace
        try:
            yield
        except UsageError:
            raise  # only the caller needs to hear of this
        except (GitMemoryError, OSError) as error:
            message = f"Run {self.open_run.run} stopped: {error}"
            with suppress(GitMemoryError):  # the disk may be full or read-only
                if Step.SAVE not in workspace.state.load_step_failures():
                    workspace.report_problem(message)
                problem = StepFailure(
                    redact(message), "fix that, and run `gitmemory run`.", format_timestamp(workspace.now)
                )
                workspace.state.set_step_failure(Step.SAVE, problem)
            raise

    def _resolve_command(self) -> AgentCommand:
        """Return the command that starts the agent. Raise UsageError if the request does not fit the config."""
        config = self._read_config()
        request = self.request
        if request.deliver and request.deliver not in config.deliveries:
            hint = did_you_mean(request.deliver, config.deliveries)
            raise UsageError(f'the committed config has no delivery "{request.deliver}" to send the result to{hint}')
        if request.is_session:
            return AgentCommand(self.workspace.repository, arguments=(), configured_command="")
        if not request.command and not config.run.command:
            # The command may well be in a config that is broken. If so, this raises the more useful error.
            read_config(self.workspace.open_store().current_snapshot)
            raise UsageError(
                f"no command to run: give the agent's command after --, "
                f"or set `command` under [run] in {config.root.config_path} and commit that file"
            )
        return AgentCommand(self.workspace.repository, request.command, config.run.command)

    def _prepare(self, command: AgentCommand, checks: Sequence[CheckResult]) -> PreparedRun:
        """Record the repository's state and build the agent's prompt. After this, the run must be finished."""
        workspace = self.workspace
        request = self.request
        open_run = self.open_run

        baseline, checkpoint = take_baseline(workspace)
        closing = ClosingState(baseline, checkpoint)
        store = workspace.open_store()
        read_errors = find_unreadable_files(store, store.current_snapshot)
        require_startable(workspace, closing, store, read_errors)

        config = workspace.config_at(checkpoint.base)
        timeout = self._agent_timeout(config)
        open_run.read = checkpoint.base
        open_run.conversation = request.conversation
        open_run.client = command.client_name
        open_run.transcript = request.transcript or config.run.transcript
        open_run.deadline = clock.seconds() + timeout
        workspace.context = open_run.context

        liveness_fd = self._liveness_lock.enter_context(hold_liveness_lock(workspace.state))
        self._save_recovery_state(closing)

        if read_errors:
            shelve_broken_edits(workspace, closing, read_errors)
            store = workspace.open_store()
        prompt = self._build_prompt(store, command, checks)
        workspace.pin_gate(store)

        open_run.restore_seconds = round(time.monotonic() - self._started_at, 2)
        open_run.deadline = clock.seconds() + timeout
        workspace.state.save_open_run(open_run)
        cause = f"schedule {open_run.schedule}" if open_run.schedule else ""
        workspace.state.log_event(EventKind.FIRE.create_event(open_run.run, workspace.now, cause))

        variables = open_run.context._replace(delivery=request.deliver).environment
        variables |= command.environment_variables()
        variables |= git_trace_variables(workspace)
        return PreparedRun(command, prompt, variables, timeout, liveness_fd, closing)

    def _save_recovery_state(self, closing: ClosingState) -> None:
        """Save everything that the next run needs to finish this one, in case this one is killed."""
        workspace = self.workspace
        pin_baseline(workspace, closing.baseline, closing.checkpoint)
        save_closing_state(workspace.state, closing)
        back_up_git_files(workspace)
        back_up_local_settings(workspace)
        back_up_private_files(workspace, closing.baseline)
        self.open_run.phase = Phase.AGENT
        workspace.state.save_open_run(self.open_run)

    def _build_prompt(self, store: Store, command: AgentCommand, checks: Sequence[CheckResult]) -> str:
        request = self.request
        brief_text = build_brief(store, checks=checks, news=self._repair_notes, is_for_run=True).text
        loaded_files = command.files_loaded_by_client(store)
        prompt = build_prompt(store, brief_text, request.task, request.conversation, request.schedule, loaded_files)
        return command.adapt_prompt(prompt)

    def _deliver_result(self) -> None:
        result = self.result
        text = result.output
        if result.outcome != Outcome.COMPLETE:
            text = f"Run {result.run} ended: {result.outcome}.\n{text}"
        if text.strip():
            delivery.deliver(self.workspace, self.request.deliver, text, "the result is in the run's record.")


def max_run_seconds(config: Config, agent_timeout: float) -> float:
    """Return how long a whole run may take, including its checks and the runner's own work."""
    check_seconds = sum(check.timeout for check in config.checks.values())
    return agent_timeout + check_seconds + _RUNNER_OVERHEAD_SECONDS
