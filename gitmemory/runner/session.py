"""A session: a run in which the body of the caller's `with` block is the agent, so no command is started."""

from __future__ import annotations

import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from gitmemory.agent.clients.client import ClientResult
from gitmemory.agent.runs.context import share_with_child_processes
from gitmemory.agent.runs.records import Outcome, parse_cost
from gitmemory.agent.shell import search_path_for_agent
from gitmemory.core.base.errors import Skipped
from gitmemory.core.git.repository import environment_without_repository
from gitmemory.core.store.store import Store
from gitmemory.runner.agent import Ending
from gitmemory.runner.run import STOPPED_EARLY, PreparedRun, Run, Runner, RunRequest
from gitmemory.runner.signals import (
    allow_signals,
    exit_status_for_signal,
    is_stopping,
    signal_that_raised,
    stop_status,
)


@dataclass
class Session(Run):
    """A run whose agent is your own code.

    Give `prompt` to the model. What you put in `output`, `cost` and the token counts goes into the run's record.
    Pass `environment` to any commands that you start. It has the variables that a run gives its agent.
    """

    prompt: str = ""
    environment: dict[str, str] = field(default_factory=dict, repr=False)


@contextmanager
def session(store: Store, request: RunRequest) -> Iterator[Session]:
    """Start a run, yield it to the caller's block, and then commit and push the work.

    If the block raises, the work is saved first and the exception is raised afterwards.
    """
    runner = Runner(store, request._replace(is_session=True), Session)
    run = runner.result  # a Session, which the runner fills in as it goes
    workspace = runner.workspace
    error: BaseException | None = None

    with runner.guarded() as hold:
        prepared = runner.start()  # if this returns None, `guarded` raises Skipped
        if prepared and is_stopping():
            runner.finish(prepared, Ending(Outcome.INTERRUPTED, stop_status()))
            error = Skipped(STOPPED_EARLY)
        elif prepared:
            run.prompt = prepared.prompt
            run.environment = {
                **environment_without_repository(),
                **prepared.variables,
                "PATH": search_path_for_agent(),
            }
            (workspace.state.run_folder / "prompt").write_bytes(prepared.prompt.encode(errors="replace"))
            try:
                with share_with_child_processes(workspace.context, store.repository.git_dir), allow_signals(hold):
                    yield run
            except BaseException as raised:
                error = raised
            _finish_session(runner, prepared, error)

    if error is not None:
        raise error


def _finish_session(runner: Runner[Session], prepared: PreparedRun, error: BaseException | None) -> None:
    """Write the block's results to the files that an agent process would have written, and finish the run."""
    run = runner.result  # a Session, which the runner fills in as it goes
    ending = _ending_for(error)
    output = str(run.output or "")
    errors = "".join(traceback.format_exception(error)) if ending.status else ""

    # An invalid cost goes into the metrics file, so that it is reported in the same way as an agent's.
    cost = parse_cost(str(run.cost))
    is_cost_invalid = run.cost is not None and cost is None
    metrics = f"cost={run.cost}" if is_cost_invalid else ""

    for name, text in (("output", output), ("errors", errors), ("metrics", metrics)):
        with suppress(OSError):  # saving the work matters more than these files
            (runner.workspace.state.run_folder / name).write_bytes(text.encode(errors="replace"))

    result = ClientResult(
        output,
        cost=cost,
        input_tokens=_int_or_none(run.input_tokens),
        output_tokens=_int_or_none(run.output_tokens),
    )
    runner.finish(prepared, ending, result)


def _ending_for(error: BaseException | None) -> Ending:
    """Return how the block ended, given what it raised. The status is the one that Python would exit with."""
    if error is None:
        return Ending(Outcome.COMPLETE, status=0)
    if signal_number := signal_that_raised(error):
        return Ending(Outcome.INTERRUPTED, exit_status_for_signal(signal_number))

    if isinstance(error, SystemExit):
        if not error.code:
            return Ending(Outcome.COMPLETE, status=0)
        return Ending(Outcome.FAILED, error.code if isinstance(error.code, int) else 1)
    if isinstance(error, Exception):
        return Ending(Outcome.FAILED, status=1)

    # Anything else, such as a cancelled asyncio task, counts as an interruption.
    return Ending(Outcome.INTERRUPTED, stop_status() or exit_status_for_signal(signal.SIGINT))


def _int_or_none(value: object) -> int | None:
    return value if isinstance(value, int) else None
