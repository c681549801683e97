"""Printing, and the one place where trouble becomes a line and an exit code."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from gitmemory.core.base.errors import GitMemoryError

if TYPE_CHECKING:
    from gitmemory.integrations.hook_reply import HookReply

FINE, FINDINGS, TROUBLE, BUG = 0, 1, 2, 3


def say(text: str, error: bool = False) -> None:
    """All text passes here, so no credential and no escape sequence from a file reaches a terminal."""
    from gitmemory.core.text.secrets.masking import printable
    from gitmemory.core.text.secrets.rule_set import CannotScan

    try:
        text = printable(text.replace("\r\n", "\n"))
    except CannotScan as problem:
        if not error:
            raise
        text = f"gitmemory: {problem}"
    if text:
        print(text, file=sys.stderr if error else sys.stdout, flush=True)


def print_reply(reply: HookReply) -> int:
    """Print a hook's reply to an agent client, and return its exit code."""
    if reply.json is not None:
        import json

        print(json.dumps(reply.json), flush=True)
    if reply.text:
        say(reply.text)
    if reply.error:
        say(reply.error, error=True)
    return reply.status


def finish(work: Callable[[], int]) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(1_000_000)  # we make many small tuples and few cycles, so the usual sweeps only cost time
    try:
        status = work()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except (GitMemoryError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        say(f"gitmemory: {' '.join(cause.splitlines())}", error=True)
        status = TROUBLE
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        details = traceback.format_exc() if os.environ.get("GITMEMORY_DEBUG") else "GITMEMORY_DEBUG=1 shows more."
        say(
            f"gitmemory: a bug, {error!r}, in {place.name} at line {place.lineno}. Please report it. {details}",
            error=True,
        )
        status = BUG
    gc.freeze()  # or Python would sweep every object on its way out
    sys.exit(status)
