"""Print text safely, and turn an exception into an error message and an exit code."""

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

EXIT_OK = 0
EXIT_FINDINGS = 1  # a check found problems
EXIT_ERROR = 2  # wrong usage, an invalid config, or a problem with the repository
EXIT_BUG = 3
_EXIT_INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it
_EXIT_BROKEN_PIPE = 141  # 128 + SIGPIPE

# gitmemory creates many small tuples and few cycles, so collecting garbage at the usual rate only costs time.
_ALLOCATIONS_BETWEEN_GARBAGE_COLLECTIONS = 1_000_000


def echo(text: str, stderr: bool = False) -> None:
    """Print text, unless it is empty. Secrets and escape sequences from a file never reach the terminal."""
    from gitmemory.core.text.secrets.masking import make_printable
    from gitmemory.core.text.secrets.rule_set import SecretScanError

    try:
        text = make_printable(text.replace("\r\n", "\n"))
    except SecretScanError as error:
        if not stderr:
            raise
        text = f"gitmemory: {error}"
    if text:
        print(text, file=sys.stderr if stderr else sys.stdout, flush=True)


def print_reply(reply: HookReply) -> int:
    """Print the reply to an agent client's hook, and return the exit code that goes with it."""
    if reply.json is not None:
        import json

        print(json.dumps(reply.json), flush=True)
    if reply.text:
        echo(reply.text)
    if reply.error:
        echo(reply.error, stderr=True)
    return reply.status


def run_and_exit(main: Callable[[], int]) -> NoReturn:
    """Call `main`, and exit with the code that it returns. If it raises, print one line about the error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(_ALLOCATIONS_BETWEEN_GARBAGE_COLLECTIONS)

    try:
        exit_code = main()
    except BrokenPipeError:
        exit_code = handle_closed_pipe()
    except (GitMemoryError, OSError) as error:
        echo(f"gitmemory: {_describe_error(error)}", stderr=True)
        exit_code = EXIT_ERROR
    except KeyboardInterrupt:
        exit_code = _EXIT_INTERRUPTED
    except Exception as error:
        echo(f"gitmemory: {_describe_bug(error)}", stderr=True)
        exit_code = EXIT_BUG

    gc.freeze()  # otherwise Python would scan every object as it exits
    sys.exit(exit_code)


def handle_closed_pipe() -> int:
    """Discard further output after its reader, such as `head`, has gone. Return the exit code for that."""
    devnull = os.open(os.devnull, os.O_WRONLY)
    os.dup2(devnull, sys.stdout.fileno())  # otherwise Python's final flush would fail again
    return _EXIT_BROKEN_PIPE


def _describe_error(error: GitMemoryError | OSError) -> str:
    """Return the error's message on a single line."""
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    return " ".join(message.splitlines())


def _describe_bug(error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    details = (
        traceback.format_exc() if os.environ.get("GITMEMORY_DEBUG") else "Set GITMEMORY_DEBUG=1 to see the traceback."
    )
    return f"a bug, {error!r}, in {frame.name} at line {frame.lineno}. Please report it. {details}"
