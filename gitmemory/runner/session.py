"""A run whose agent is the caller's own code."""

from __future__ import annotations

import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from gitmemory.agent.clients.client import Result
from gitmemory.agent.runs.context import shared_with_children
from gitmemory.agent.runs.records import Outcome, as_cost
from gitmemory.agent.shell import agents_path
from gitmemory.core.base.errors import Skipped
from gitmemory.core.git.repository import neutral_environment
from gitmemory.core.store.store import Store
from gitmemory.runner.agent import Ending
from gitmemory.runner.run import STOPPED_EARLY, Request, Run, Runner, Start
from gitmemory.runner.stopping import is_stopping, lifted, signal_behind, stop_status


@dataclass
class Session(Run):
    """Give `prompt` to the model. What you put in `output`, `cost` and the token counts goes into the record.

    `environment` is what a run gives its agent, for the commands that you start.
    """

    prompt: str = ""
    environment: dict[str, str] = field(default_factory=dict, repr=False)


@contextmanager
def session(store: Store, request: Request) -> Iterator[Session]:
    runner = Runner(store, request._replace(is_session=True), Session)
    run, workspace = runner.result, runner.workspace
    error: BaseException | None = None
    with runner.guarded() as hold:
        start = runner.start()
        if start and is_stopping():
            runner.finish(start, Ending(Outcome.INTERRUPTED, stop_status()))
            error = Skipped(STOPPED_EARLY)
        elif start:
            run.prompt = start.prompt
            run.environment = {**neutral_environment(), **start.variables, "PATH": agents_path()}
            (workspace.state.run_folder / "prompt").write_bytes(start.prompt.encode(errors="replace"))
            try:
                with shared_with_children(workspace.context, store.repository.git_dir), lifted(hold):
                    yield run
            except BaseException as raised:
                error = raised
            _finish(runner, start, error)
    if error is not None:
        raise error


def _finish(runner: Runner[Session], start: Start, error: BaseException | None) -> None:
    """Write down what the body reported, where an agent's process would have, and finish the run."""
    run, ending = runner.result, _ending(error)
    cost = as_cost(str(run.cost))
    texts = {
        "output": str(run.output or ""),
        "errors": "".join(traceback.format_exception(error)) if ending.status else "",
        "metrics": "" if cost is not None or run.cost is None else f"cost={run.cost}",  # it is told as unreadable
    }
    for name, text in texts.items():
        with suppress(OSError):  # the work matters more
            (runner.workspace.state.run_folder / name).write_bytes(text.encode(errors="replace"))
    read, written = _count(run.input_tokens), _count(run.output_tokens)
    runner.finish(start, ending, Result(texts["output"], cost=cost, input_tokens=read, output_tokens=written))


def _ending(error: BaseException | None) -> Ending:
    """Return how the body ended, with the status that Python would exit with."""
    if error is not None and (number := signal_behind(error)):
        return Ending(Outcome.INTERRUPTED, 128 + number)
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return Ending(Outcome.COMPLETE, 0)
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        return Ending(Outcome.FAILED, error.code)
    if isinstance(error, Exception | SystemExit):
        return Ending(Outcome.FAILED, 1)
    return Ending(Outcome.INTERRUPTED, stop_status() or 128 + signal.SIGINT)  # as a cancelled task is


def _count(tokens: object) -> int | None:
    return tokens if isinstance(tokens, int) else None
