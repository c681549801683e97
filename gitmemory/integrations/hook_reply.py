"""The reply that a hook gives to an agent client, such as Claude Code. The `cli` package prints it."""

from __future__ import annotations

from typing import NamedTuple

# Exit statuses
NOT_BLOCKING = 1  # the client shows the error to its user, and continues
SHOW_TO_MODEL = 2  # the client shows the error to the model


class HookReply(NamedTuple):
    """A hook's exit status and output. `HookReply()` is a silent success."""

    status: int = 0
    text: str = ""  # printed on standard output
    error: str = ""  # printed on standard error
    json: object = None  # printed on standard output; any secrets in it must already be masked
