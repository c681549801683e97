"""What keeps the agent's client from working on this machine."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

from gitmemory.agent import clients
from gitmemory.agent.alerts.alert import Alert, Situation
from gitmemory.core.git.shell import agents_path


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
