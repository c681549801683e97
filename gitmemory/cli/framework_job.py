"""Choosing what our hook does when pre-commit or prek calls it, so that each commit and push is judged once."""

from __future__ import annotations

import os
from pathlib import Path

from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.commit_command import commands_below_git
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.framework import hooks_in_framework
from gitmemory.core.install.framework_config import MAIN_ID, OurHook
from gitmemory.core.install.hooks import has_native_hook

_MESSAGE_STAGES = ("prepare-commit-msg", "commit-msg")


def job_for(repository: Repository, hook_id: str = MAIN_ID, *_: str) -> list[str]:
    """Return the name and the arguments of the hook to run. Return nothing if another hook does the work."""
    is_committing = "GIT_INDEX_FILE" in os.environ  # which git sets, and a call by hand does not
    if call := _message_stage():
        stage, message_file = call
        if is_committing and _is_done_natively(repository, stage):
            return []
        if hook_id == MAIN_ID and any(hook.is_for_one_stage for hook in _hooks_that_run(repository, stage)):
            return []
        return [stage, str(repository.top / message_file)]
    if os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        return [] if _is_done_natively(repository, "pre-push") else ["pre-commit"]
    if not is_committing or os.environ.get("PRE_COMMIT_FROM_REF"):
        return ["pre-commit"]
    return _job_before_the_message(repository)


def _job_before_the_message(repository: Repository) -> list[str]:
    """Leave the commit to the commit-msg stage, if there is one: only that has the message."""
    if _is_done_natively(repository, "commit-msg"):
        return []
    later = _hooks_that_run(repository, "commit-msg")
    if not later:
        return ["pre-commit"]
    if all(hook.is_verbose for hook in later):
        return []
    return ["warnings"]


def _is_done_natively(repository: Repository, stage: str) -> bool:
    """A native hook passes a repository that has not adopted gitmemory, which the framework's does not."""
    return has_native_hook(repository, stage) and bool(repository.roots())


def _hooks_that_run(repository: Repository, stage: str) -> list[OurHook]:
    skips = os.environ.get("PREK_SKIP") or os.environ.get("SKIP", "")
    skipped = [name.strip() for name in skips.split(",")]
    return [hook for hook in hooks_in_framework(repository, stage) if hook.id not in skipped]


def _message_stage() -> tuple[str, Path] | None:
    """Return the stage and the message's file, if the framework is at a stage that has one.

    Both come from its command line: pre-commit does not tell a hook the stage, and `exclude` can hide the file.
    """
    for words in commands_below_git():
        stage = _value_of(words, "--hook-type", "--hook-stage", "--stage")
        if stage in _MESSAGE_STAGES:
            message_file = _value_of(words, "--commit-msg-filename", "--")  # git's own arguments follow "--"
            if not message_file:
                raise UsageError(f"the {stage} stage needs --commit-msg-filename")
            return stage, Path(message_file)
    return None


def _value_of(words: list[str], *options: str) -> str:
    """Return the value of the first of these options on a command line, or ""."""
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, equals, value = word.partition("=")
        if option in options:
            return value if equals else following
    return ""
