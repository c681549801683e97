"""Read the agent's reply: its plain output, or the JSON result that a known client, such as Claude Code, prints."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.clients import read_result
from gitmemory.agent.clients.client import ClientResult
from gitmemory.agent.runs.records import Outcome
from gitmemory.core.text.words import format_paths, shorten
from gitmemory.runner.agent import Ending, read_run_file
from gitmemory.runner.workspace import Workspace

_MAX_JSON_BYTES = 50_000_000  # a client may print the output of every tool that it ran
_FAILED_STATUS = 1  # the run's exit status if the client failed but exited with 0
_MAX_DENIED_TOOLS = 20
_MAX_TOOL_NAME_CHARS = 80
_MAX_ERROR_CHARS = 300


class Reply(NamedTuple):
    """The agent's output, with secrets masked."""

    output: str
    errors: str
    result: ClientResult | None = None  # the client's structured result, if it gave one

    @property
    def denied(self) -> list[str]:
        """The names of the tools that the client did not let the agent use."""
        if not self.result:
            return []
        names = [shorten(name, _MAX_TOOL_NAME_CHARS) for name in self.result.denied]
        unique_names = list(dict.fromkeys(names))
        return unique_names[:_MAX_DENIED_TOOLS]


def read_reply(workspace: Workspace, session_result: ClientResult | None = None) -> Reply:
    """Return the reply in the agent's output files. For a session, `session_result` takes the place of the output."""
    state = workspace.state
    mask = workspace.gate.mask
    errors = mask(read_run_file(state, "errors"))
    if session_result:
        return Reply(mask(session_result.answer), errors, session_result)

    parsed = read_result(read_run_file(state, "output", _MAX_JSON_BYTES), errors)
    if not parsed:
        return Reply(mask(read_run_file(state, "output")), errors)

    result, other_output = parsed
    result = result._replace(answer=mask(result.answer), error=mask(result.error))
    output = f"{result.answer}\n" if result.answer else ""
    error_texts = [text.strip() for text in (errors, mask(other_output), result.error)]
    return Reply(output, "\n".join(text for text in error_texts if text), result)


def apply_client_result(ending: Ending, reply: Reply, has_changed_nothing: bool, may_quote: bool) -> Ending:
    """Return the ending, changed to a failure if the client's result shows that the agent failed.

    The exit status is not enough: a client may exit with 0 after an error, and does so if every tool was denied.
    `may_quote` says whether the reason may include the client's error message.
    """
    result = reply.result
    if not result or ending.outcome not in (Outcome.COMPLETE, Outcome.FAILED):
        return ending

    if result.error and may_quote:
        reason = f'The agent\'s client gave up: "{shorten(result.error, _MAX_ERROR_CHARS)}".'
    elif result.error:
        reason = "The agent's client gave up."
    elif result.is_write_denied and has_changed_nothing:
        reason = f"The agent was denied {format_paths(reply.denied)}, and changed nothing."
    else:
        return ending
    return Ending(Outcome.FAILED, ending.status or _FAILED_STATUS, reason)
