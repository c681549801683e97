"""What is missing or broken in the set-up, and what keeps the agent's client from working on this machine."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

from gitmemory.agent import clients
from gitmemory.agent.alerts.alert import Alert
from gitmemory.agent.alerts.situation import Situation
from gitmemory.agent.need_kinds import NeedKind
from gitmemory.agent.shell import agents_path
from gitmemory.core.base.author import GET_A_VERIFIER
from gitmemory.core.git.commits import verifier_trouble
from gitmemory.core.install.framework import configs_naming_a_python
from gitmemory.core.install.hooks import (
    entry_script_trouble,
    has_merge_driver,
    hook_trouble,
    merge_driver_covers,
    wanted_hooks,
)
from gitmemory.core.store.layout import is_borrowed

_INIT = "run `gitmemory init`."  # all that this mends is one need


def unreadable_files(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    if not store.head.commit and store.repository.maybe("rev-parse", "--verify", "--quiet", "HEAD"):
        mend = "`git fsck` says what is missing; clone it again, and bring over what was not pushed."
        yield Alert("damaged", "git cannot read the last commit", mend, kind=NeedKind.SETUP)
    for path, why in situation.unreadable.items():
        yield Alert(
            "config" if path == situation.store.root.config else "file",
            why,
            "mend the file.",
            kind=NeedKind.SETUP,
            path=path,
        )


def git_set_up(situation: Situation) -> Iterator[Alert]:
    repository = situation.store.repository
    for name in wanted_hooks(repository):
        if trouble := hook_trouble(repository, name):
            yield Alert("hooks", f"the {name} hook {trouble}", _INIT, kind=NeedKind.SETUP, subject=_INIT)
    if trouble := entry_script_trouble(repository):
        yield Alert("hooks", f"pre-commit's gitmemory hook {trouble}", _INIT, kind=NeedKind.SETUP, subject=_INIT)
    for config, python in configs_naming_a_python(repository).items():
        if shutil.which(python):
            text = f"{config.name} calls {python}, which other machines lack"
            yield Alert("hooks", text, _INIT, level="warning")
        else:
            text = f"{config.name} calls {python}, which is gone"
            yield Alert("hooks", text, _INIT, kind=NeedKind.SETUP, subject=_INIT)
    if not repository.is_bare and not has_merge_driver(repository):
        yield Alert("merge-driver", "the merge driver is not installed", _INIT, kind=NeedKind.SETUP, subject=_INIT)
    elif situation.has_usable_tree and not merge_driver_covers(repository, situation.store.layout):
        yield Alert(
            "merge-driver",
            "the merge driver was set up for other files",
            _INIT,
            kind=NeedKind.SETUP,
            subject=_INIT,
            level="warning",
        )
    if repository.is_shallow:
        text = "this is a shallow clone: blame can say only 'at or before', and audit sees only part"
        yield Alert("shallow-clone", text, "run `git fetch --unshallow`.", level="warning")


def verifier(situation: Situation) -> Iterator[Alert]:
    store = situation.store
    if store.sound_config(store.head).owner_keys and (trouble := verifier_trouble(store.repository)):
        text = f"this machine cannot check the owner's signatures, so none counts here: {trouble}"
        yield Alert("signatures", text, GET_A_VERIFIER, kind=NeedKind.SETUP)


def missing_files(situation: Situation) -> Iterator[Alert]:
    """And the schedules that cannot be read."""
    store = situation.store
    if not situation.has_usable_tree:
        return
    if store.current.read(situation.store.root.config) is None:
        yield Alert(
            "config",
            f"there is no {situation.store.root.config}",
            _INIT,
            kind=NeedKind.SETUP,
            subject=_INIT,
            path=situation.store.root.config,
        )
        return
    for role, _, path in store.layout.homes:
        is_due = not is_borrowed(store.layout, store.config) or store.head.is_file(path)
        if is_due and store.current.read(path) is None:
            mend = f"bring it back, run `gitmemory init`, or set {role.name} = false under [files]."
            yield Alert(
                "file", f"the {role.name} file {path} is missing", mend, kind=NeedKind.SETUP, path=path, level="warning"
            )
    for schedule in situation.schedules:
        if schedule.problem:
            yield Alert(
                "schedule",
                schedule.problem,
                "mend the file; until then it never runs.",
                kind=NeedKind.SETUP,
                path=f"{situation.store.root.schedules}/{schedule.name}.md",
            )


def client(situation: Situation) -> Iterator[Alert]:
    """These are no needs: the owner's own clone may well lack the client, and a run that does fails."""
    store = situation.store
    line = store.config.run.command if situation.has_usable_tree else ""
    if not (found := clients.started_by(line)):
        return
    program = clients.program_of(line)
    if "/" not in program and "PATH=" not in line and not shutil.which(program, path=agents_path()):
        mend = f"if runs start on this machine, install it with `npm install -g {found.package}`, and sign in."
        yield Alert("client", f"the agent's client, `{program}`, is not on PATH", mend, path=store.root.config)
    for name in found.own_files:
        if name in line and store.current.read(store.root.path(name)) is None:
            yield Alert(
                "client",
                "the agent's command needs this file",
                f"run `gitmemory init --agent {found.name}`.",
                path=name,
            )


def hooks_off(situation: Situation) -> Iterator[Alert]:
    if situation.store.repository.are_hooks_off:
        mend = "unset it. In Gemini CLI's shell, which sets it, run `gitmemory check` before each commit."
        yield Alert("hooks", "core.hooksPath is empty, so git runs no hook", mend)
