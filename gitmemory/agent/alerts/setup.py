"""Alerts about a broken or incomplete setup: the files, the git hooks, and the client that runs the agent."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

from gitmemory.agent import clients
from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.shell import search_path_for_agent
from gitmemory.core.base.author import INSTALL_VERIFIER_ADVICE
from gitmemory.core.base.model import Level
from gitmemory.core.git.commits import describe_verifier_problem
from gitmemory.core.git.repository import Repository
from gitmemory.core.install.framework import find_configs_with_python_path
from gitmemory.core.install.hooks import (
    describe_entry_script_problem,
    describe_hook_problem,
    has_merge_driver,
    merge_driver_covers,
    required_hook_names,
)
from gitmemory.core.store.layout import has_foreign_layout
from gitmemory.core.text.words import format_paths

_RUN_INIT = "run `gitmemory init`."  # also hashed into an alert's id, so it must not be reworded


def find_unreadable_files(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for a damaged last commit, and for each config or memory file that cannot be read."""
    store = situation.store
    if not store.head.commit and store.repository.git_or_none("rev-parse", "--verify", "--quiet", "HEAD"):
        yield Alert(
            "damaged",
            "git cannot read the last commit",
            "`git fsck` says what is missing; clone the repository again, and copy over any unpushed work.",
            kind=NeedKind.SETUP,
        )

    for path, error in situation.read_errors.items():
        rule = "config" if path == store.root.config_path else "file"
        yield Alert(rule, error, "fix the file.", kind=NeedKind.SETUP, path=path)


def find_files_missing_from_git(situation: Situation) -> Iterator[Alert]:
    """Yield one alert for the files whose content git lacks, as in a partial clone that cannot reach its remote."""
    if not situation.has_usable_tree or not situation.missing_paths:
        return
    yield Alert(
        "missing",
        f"git cannot read {format_paths(situation.missing_paths)}, so some recent commits were not checked",
        "`git fsck` says what is missing; fetch it from the remote, or clone the repository again.",
        kind=NeedKind.SETUP,
    )


def find_git_setup_problems(situation: Situation) -> Iterator[Alert]:
    """Yield alerts for missing or broken hooks, a missing or outdated merge driver, and a shallow clone."""
    repository = situation.store.repository
    yield from _find_hook_problems(repository)

    if not repository.is_bare and not has_merge_driver(repository):
        yield _make_init_alert("merge-driver", "the merge driver is not installed")
    elif situation.has_usable_tree and not merge_driver_covers(repository, situation.store.layout):
        yield _make_init_alert(
            "merge-driver", "the merge driver was set up for other files than the current memory files", level="warning"
        )

    if repository.is_shallow:
        text = (
            "this is a shallow clone: `gitmemory blame` cannot date the oldest entries exactly, "
            "and `gitmemory audit` sees only part of the history"
        )
        yield Alert("shallow-clone", text, "run `git fetch --unshallow`.", level="warning")


def find_git_problems_after_init(situation: Situation) -> Iterator[Alert]:
    """Yield the problems with git's setup, unless `gitmemory init` was never run, in which case nothing is broken."""
    if situation.is_set_up:
        yield from situation.run_finder(find_git_setup_problems)


def find_signature_check_problem(situation: Situation) -> Iterator[Alert]:
    """Yield an alert if the config lists the owner's signing keys, but this machine cannot verify signatures."""
    store = situation.store
    if not store.last_valid_config(store.head).owner_keys:
        return
    if problem := describe_verifier_problem(store.repository):
        text = f"this machine cannot check the owner's signatures, so it treats every commit as unsigned: {problem}"
        yield Alert("signatures", text, INSTALL_VERIFIER_ADVICE, kind=NeedKind.SETUP)


def find_missing_files_and_invalid_schedules(situation: Situation) -> Iterator[Alert]:
    if not situation.has_usable_tree:
        return

    store = situation.store
    config_path = store.root.config_path
    if store.current_snapshot.read(config_path) is None:
        yield _make_init_alert("config", f"there is no {config_path}", path=config_path)
        return

    for role, _, path in store.layout.files:
        # In a memory that was laid out by another tool, gitmemory's own files are created only when first needed.
        should_exist = not has_foreign_layout(store.layout, store.config) or store.head.is_file(path)
        if should_exist and store.current_snapshot.read(path) is None:
            yield Alert(
                "file",
                f"the {role.name} file {path} is missing",
                f"restore it, run `gitmemory init`, or set `{role.name} = false` under [files].",
                kind=NeedKind.SETUP,
                path=path,
                level="warning",
            )

    for schedule in situation.schedules:
        if schedule.problem:
            yield Alert(
                "schedule",
                schedule.problem,
                "fix the file; until then this schedule never runs.",
                kind=NeedKind.SETUP,
                path=f"{store.root.schedules_folder}/{schedule.name}.md",
            )


def find_client_problems(situation: Situation) -> Iterator[Alert]:
    """Yield alerts if the agent's client, such as Claude Code, is not installed or lacks a settings file.

    These alerts are not sent to the owner. The owner's own clone may well lack the client, and a run that lacks it
    fails, which has an alert of its own.
    """
    store = situation.store
    command = store.config.run.command if situation.has_usable_tree else ""
    client = clients.find_client_started_by(command)
    if not client:
        return

    program = clients.get_program(command)
    uses_default_path = "/" not in program and "PATH=" not in command
    if uses_default_path and not shutil.which(program, path=search_path_for_agent()):
        yield Alert(
            "client",
            f"the agent's client, `{program}`, is not on PATH",
            f"if the agent is to run here, install it with `npm install -g {client.package}`, and sign in.",
            path=store.root.config_path,
        )

    for path in client.required_files:
        if path in command and store.current_snapshot.read(store.root.path(path)) is None:
            action = f"run `gitmemory init --agent {client.name}`."
            yield Alert("client", "the agent's command needs this file, which is missing", action, path=path)


def find_disabled_hooks(situation: Situation) -> Iterator[Alert]:
    if situation.store.repository.are_hooks_off:
        action = (
            "unset core.hooksPath. Gemini CLI's shell always sets it, "
            "so in that shell run `gitmemory check` before each commit."
        )
        yield Alert("hooks", "core.hooksPath is empty, so git runs no hook", action)


def _find_hook_problems(repository: Repository) -> Iterator[Alert]:
    for name in required_hook_names(repository):
        if problem := describe_hook_problem(repository, name):
            yield _make_init_alert("hooks", f"the {name} hook {problem}")

    if problem := describe_entry_script_problem(repository):
        yield _make_init_alert("hooks", f"pre-commit's gitmemory hook {problem}")

    for config, python in find_configs_with_python_path(repository).items():
        if shutil.which(python):
            text = f"{config.name} calls {python}, a path that other machines lack"
            yield Alert("hooks", text, _RUN_INIT, level="warning")
        else:
            yield _make_init_alert("hooks", f"{config.name} calls {python}, which is gone")


def is_fixed_by_init(alert: Alert) -> bool:
    return alert.subject == _RUN_INIT


def _make_init_alert(rule: str, text: str, path: str = "", level: Level = "error") -> Alert:
    """Return an alert that `gitmemory init` fixes. All such alerts share an id, so the owner sees them as one."""
    return Alert(rule, text, _RUN_INIT, kind=NeedKind.SETUP, subject=_RUN_INIT, path=path, level=level)
