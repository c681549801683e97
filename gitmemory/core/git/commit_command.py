"""What the `git commit` that runs a hook is about to do. Git does not tell it of `--amend`."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from gitmemory.core.git.repository import Repository

_SCISSORS = re.compile(r"(?ms)^\S+ -{24} >8 -{24}\r?$.*")  # "# ------ >8 ------", and the diff of `commit -v` below it
_AMEND = re.compile(r"--am(?:e|en|end)?")  # git takes any unique prefix of an option
_TAKES_A_VALUE = re.compile(r"-[aeinopqsvz]*[mFcCt]|--(?:message|file|author|date|trailer)")  # as in "-am TEXT"
_NO_EDITOR = ":"  # the value of GIT_EDITOR that git gives a hook if it opens none


def commit_options() -> list[str]:
    """Return the options of the `git commit` above this process, without their separate values.

    Return none if another command, such as `git merge`, runs the hook.
    """
    import psutil

    try:
        process = psutil.Process().parent()
        while process and Path(process.name()).stem != "git":
            process = process.parent()
        words = process.cmdline() if process else []
    except psutil.Error:
        return []
    if "commit" not in words:
        return []
    options = []
    arguments = iter(words[words.index("commit") + 1 :])
    for word in takewhile(lambda word: word != "--", arguments):
        options.append(word)
        if _TAKES_A_VALUE.fullmatch(word):
            next(arguments, None)
    return options


def commands_below_git() -> list[list[str]]:
    """Return the command lines of the processes above this one, nearest first, up to the git that runs the hook."""
    import psutil

    commands = []
    with suppress(psutil.Error):
        process = psutil.Process().parent()
        while process and Path(process.name()).stem != "git":
            commands.append(process.cmdline())
            process = process.parent()
    return commands


def is_amend(options: list[str]) -> bool:
    choices = [option for option in options if _AMEND.fullmatch(option) or option == "--no-amend"]
    return bool(choices) and choices[-1] != "--no-amend"


def message_as_stored(repository: Repository, message_file: str, options: list[str]) -> str:
    """Return the message without the parts that git drops: the diff of `commit -v`, and an editor's comment lines."""
    message = _SCISSORS.sub("", Path(message_file).read_text("utf-8", "replace"))
    if os.environ.get("GIT_EDITOR") == _NO_EDITOR:
        return message
    given = [option.removeprefix("--cleanup=") for option in options if option.startswith("--cleanup=")]
    cleanup = given[-1] if given else repository.setting("commit.cleanup")
    if cleanup in (None, "default", "strip"):
        return repository.git("stripspace", "--strip-comments", stdin=message.encode())
    return message
