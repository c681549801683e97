"""What a hook answers to an agent client. `cli` prints it."""

from __future__ import annotations

from typing import NamedTuple

NOT_BLOCKING = 1  # the client shows the error to its user, and goes on
SHOW_TO_MODEL = 2


class HookReply(NamedTuple):
    status: int = 0
    text: str = ""  # for standard output
    error: str = ""  # for standard error
    json: object = None  # for standard output; its strings are masked already
