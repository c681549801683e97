"""Decide what to do when a hook framework (pre-commit or prek) calls gitmemory.

The framework may call gitmemory at several stages of one commit, and gitmemory's native git hooks may be installed
too. This module makes sure that each commit and each push is checked exactly once.
"""

from __future__ import annotations

import os
from pathlib import Path

from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.commit_command import list_commands_below_git
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.framework import find_hooks_in_framework
from gitmemory.core.install.framework_config import MAIN_HOOK_ID, OurHook
from gitmemory.core.install.hooks import has_native_hook

_STAGES_WITH_MESSAGE = ("prepare-commit-msg", "commit-msg")


def choose_hook(repository: Repository, hook_id: str = MAIN_HOOK_ID, *_other_arguments: str) -> list[str]:
    """Return the name of the hook to run, followed by its arguments. Return [] if another hook does the check.

    `hook_id` is the id, in the framework's config, of the hook that is being called.
    """
    is_committing = "GIT_INDEX_FILE" in os.environ  # git sets this, and a manual `pre-commit run` does not

    if message_stage := _detect_message_stage():
        stage, message_file = message_stage
        if is_committing and _is_handled_by_native_hook(repository, stage):
            return []
        # The main hook runs at every stage, so it gives way to a hook that is dedicated to this stage.
        if hook_id == MAIN_HOOK_ID and any(hook.is_for_one_stage for hook in _find_enabled_hooks(repository, stage)):
            return []
        return [stage, str(repository.top / message_file)]

    is_pushing = bool(os.environ.get("PRE_COMMIT_REMOTE_NAME"))
    if is_pushing:
        return [] if _is_handled_by_native_hook(repository, "pre-push") else ["pre-commit"]

    is_checking_range = bool(os.environ.get("PRE_COMMIT_FROM_REF"))
    if not is_committing or is_checking_range:
        return ["pre-commit"]
    return _choose_hook_before_message(repository)


def _choose_hook_before_message(repository: Repository) -> list[str]:
    """Choose the hook for the pre-commit stage. Leave the check to a commit-msg hook, which also sees the message."""
    if _is_handled_by_native_hook(repository, "commit-msg"):
        return []

    commit_msg_hooks = _find_enabled_hooks(repository, "commit-msg")
    if not commit_msg_hooks:
        return ["pre-commit"]
    if all(hook.is_verbose for hook in commit_msg_hooks):
        return []
    return ["warnings"]  # the framework hides the output of a passing hook that is not verbose


def _is_handled_by_native_hook(repository: Repository, stage: str) -> bool:
    """Return whether a native git hook checks this stage. It checks nothing in a repository that has no config."""
    return has_native_hook(repository, stage) and bool(repository.list_roots())


def _find_enabled_hooks(repository: Repository, stage: str) -> list[OurHook]:
    """Return gitmemory's hooks in the framework's config for a stage, except those that the user is skipping."""
    skip_list = os.environ.get("PREK_SKIP") or os.environ.get("SKIP", "")
    skipped_ids = [hook_id.strip() for hook_id in skip_list.split(",")]
    return [hook for hook in find_hooks_in_framework(repository, stage) if hook.id not in skipped_ids]


def _detect_message_stage() -> tuple[str, Path] | None:
    """Return the stage and the commit message's file, or None if the framework is at a stage without a message.

    Both are read from the framework's own command line, because pre-commit does not tell a hook the stage, and its
    `exclude` setting can hide the file.
    """
    for command_line in list_commands_below_git():
        stage = _find_option_value(command_line, "--hook-type", "--hook-stage", "--stage")
        if stage not in _STAGES_WITH_MESSAGE:
            continue
        message_file = _find_option_value(command_line, "--commit-msg-filename", "--")  # git's arguments follow "--"
        if not message_file:
            raise UsageError(f"the {stage} stage needs --commit-msg-filename")
        return stage, Path(message_file)
    return None


def _find_option_value(command_line: list[str], *options: str) -> str:
    """Return the value of the first of these options to appear, as `--name=value` or `--name value`, or else ""."""
    next_words = [*command_line[1:], ""]
    for word, next_word in zip(command_line, next_words, strict=False):
        option, equals_sign, value = word.partition("=")
        if option in options:
            return value if equals_sign else next_word
    return ""
