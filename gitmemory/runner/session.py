"""A run whose agent is the caller's own code."""

from __future__ import annotations

import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from gitmemory.base.context import shared_with_children
from gitmemory.clients.client import Result
from gitmemory.git.repository import neutral_environment
from gitmemory.git.shell import agents_path
from gitmemory.runlog.records import Outcome, as_cost
from gitmemory.runner.agent import Ending
from gitmemory.runner.run import Request, Run, Runner
from gitmemory.store.store import Store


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
    run, files, error = runner.result, runner.workspace.state.run_folder, None
    with runner.running() as start:
        run.prompt, run.environment = start.prompt, {**neutral_environment(), **start.variables, "PATH": agents_path()}
        (files / "prompt").write_bytes(start.prompt.encode(errors="replace"))
        try:
            with shared_with_children(runner.workspace.context, store.repository.git_dir):
                yield run
        except BaseException as raised:
            error = raised
        runner.hold_signals()
        ending, cost = _ending(error), as_cost(str(run.cost))
        texts = {
            "output": str(run.output or ""),
            "errors": "".join(traceback.format_exception(error)) if ending.status else "",
            "metrics": "" if cost is not None or run.cost is None else f"cost={run.cost}",  # it is told as unreadable
        }
        for name, text in texts.items():
            with suppress(OSError):  # the work matters more
                (files / name).write_bytes(text.encode(errors="replace"))
        read, written = _count(run.input_tokens), _count(run.output_tokens)
        runner.close(ending, Result(texts["output"], cost=cost, input_tokens=read, output_tokens=written))
    for number in dict.fromkeys(runner.signals):  # those that came while the work was being saved
        signal.raise_signal(number)
    if error is not None:
        raise error


def _ending(error: BaseException | None) -> Ending:
    """With the status that Python would exit with."""
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return Ending(Outcome.COMPLETE, 0)
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        return Ending(Outcome.FAILED, error.code)
    if isinstance(error, Exception | SystemExit):
        return Ending(Outcome.FAILED, 1)
    return Ending(Outcome.INTERRUPTED, 128 + signal.SIGINT)  # by Ctrl-C, or a cancelled task


def _count(tokens: object) -> int | None:
    return tokens if isinstance(tokens, int) else None
