"""What the agent said: its plain output, or what its client's JSON result holds."""

from __future__ import annotations

from typing import NamedTuple

from gitmemory.agent.clients import read_result
from gitmemory.agent.clients.client import Result
from gitmemory.agent.runs.records import Outcome
from gitmemory.core.text.words import named, shorten
from gitmemory.runner.agent import Ending, said
from gitmemory.runner.workspace import Workspace

_MOST_JSON = 50_000_000  # bytes; a client may print every tool's output
_FAILED = 1  # the run's status, where its client exited with 0 all the same
_MOST_DENIED, _NAME_CHARS, _REASON_CHARS = 20, 80, 300


class Reply(NamedTuple):
    """Credentials are masked."""

    output: str
    errors: str
    result: Result | None = None

    @property
    def denied(self) -> list[str]:
        names = (shorten(each, _NAME_CHARS) for each in (self.result.denied if self.result else ()))
        return [*dict.fromkeys(names)][:_MOST_DENIED]


def reply_in(workspace: Workspace, told: Result | None = None) -> Reply:
    state, mask = workspace.state, workspace.gate.mask
    errors = mask(said(state, "errors"))
    if told:
        return Reply(mask(told.answer), errors, told)
    if not (found := read_result(said(state, "output", _MOST_JSON), errors)):
        return Reply(mask(said(state, "output")), errors)
    result, rest = found
    result = result._replace(answer=mask(result.answer), error=mask(result.error))
    troubles = "\n".join(each.strip() for each in (errors, mask(rest), result.error) if each.strip())
    return Reply(result.answer + "\n" * bool(result.answer), troubles, result)


def as_its_client_tells(ending: Ending, reply: Reply, has_changed_nothing: bool, may_quote: bool) -> Ending:
    """A client may exit with 0 after an error, and does when it was denied everything."""
    result = reply.result
    if not result or ending.outcome not in (Outcome.COMPLETE, Outcome.FAILED):
        return ending
    if result.error:
        why = f'Its client gave up: "{shorten(result.error, _REASON_CHARS)}".' if may_quote else "Its client gave up."
    elif result.is_write_denied and has_changed_nothing:
        why = f"It was denied {named(reply.denied)}, and changed nothing."
    else:
        return ending
    return Ending(Outcome.FAILED, ending.status or _FAILED, why)
