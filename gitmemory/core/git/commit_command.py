"""Inspect the `git commit` process that is running a hook.

Git does not tell a hook about options such as `--amend`, so they are read from git's command line.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from gitmemory.core.git.repository import Repository

# Matches the line "# ------------------------ >8 ------------------------" and the diff of `commit -v` below it.
_SCISSORS_AND_DIFF = re.compile(r"(?ms)^\S+ -{24} >8 -{24}\r?$.*")
# Matches "--amend" and its abbreviations such as "--am", since git accepts any unique prefix of an option.
_AMEND_OPTION = re.compile(r"--am(?:e|en|end)?")
# Matches an option whose value is the next argument, such as "-m", "-am" or "--author".
_OPTION_WITH_VALUE = re.compile(r"-[aeinopqsvz]*[mFcCt]|--(?:message|file|author|date|trailer)")

_NO_EDITOR = ":"  # git sets GIT_EDITOR to this for a hook when it does not open an editor


def read_commit_options() -> list[str]:
    """Return the options of the `git commit` that runs this hook, leaving out values that are separate arguments.

    Return [] if another command, such as `git merge`, runs the hook.
    """
    command_line = _git_command_line()
    if "commit" not in command_line:
        return []

    options = []
    arguments = iter(command_line[command_line.index("commit") + 1 :])
    for argument in arguments:
        if argument == "--":
            break
        options.append(argument)
        if _OPTION_WITH_VALUE.fullmatch(argument):
            next(arguments, None)  # skip the value
    return options


def _git_command_line() -> list[str]:
    """Return the command line of the nearest git among this process's ancestors, or [] if there is none."""
    import psutil

    try:
        process: psutil.Process | None = psutil.Process(os.getppid())
        while process and Path(process.name()).stem != "git":
            process = process.parent()
        return process.cmdline() if process else []
    except psutil.Error:
        return []


def list_commands_below_git() -> list[list[str]]:
    """Return the command lines of the processes between this one and the git that runs the hook, nearest first."""
    import psutil

    command_lines = []
    with suppress(psutil.Error):
        process = psutil.Process().parent()
        while process and Path(process.name()).stem != "git":
            command_lines.append(process.cmdline())
            process = process.parent()
    return command_lines


def is_amend(options: list[str]) -> bool:
    for option in reversed(options):  # the last one wins
        if option == "--no-amend":
            return False
        if _AMEND_OPTION.fullmatch(option):
            return True
    return False


def read_cleaned_message(repository: Repository, message_file: str, options: list[str]) -> str:
    """Return a commit message as git will store it: without the diff of `commit -v`, or an editor's comment lines."""
    raw_message = Path(message_file).read_text(encoding="utf-8", errors="replace")
    message = _SCISSORS_AND_DIFF.sub("", raw_message)
    if os.environ.get("GIT_EDITOR") == _NO_EDITOR:
        return message

    if _cleanup_mode(repository, options) in (None, "default", "strip"):
        return repository.git("stripspace", "--strip-comments", stdin=message.encode())
    return message


def _cleanup_mode(repository: Repository, options: list[str]) -> str | None:
    for option in reversed(options):
        if option.startswith("--cleanup="):
            return option.removeprefix("--cleanup=")
    return repository.get_config("commit.cleanup")
