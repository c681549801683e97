"""Which changes of an agent's wait for the owner: those to its own limits, and to what guards them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from gitmemory.agent import clients
from gitmemory.agent.schedules.editing import schedule_objection
from gitmemory.core.base.globs import fits
from gitmemory.core.base.root import roots_among
from gitmemory.core.git.snapshots import Committed, Snapshot
from gitmemory.core.store.store import Store

_HOOK_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml", "lefthook.yml", ".husky/*")
_WORKFLOWS = (".github/workflows/*", ".gitlab-ci.yml")
_INTERPRETERS = ("sh", "bash", "python", "python3", "node")


def guarded_changes(store: Store, before: Committed, after: Snapshot, paths: Collection[str]) -> dict[str, str]:
    """Of these changed paths, those that wait for the owner, each with a clause that says why.

    Nothing does until the set-up is committed.
    """
    root = store.root
    if not before.is_file(root.config):
        return {}
    layout = store.layout_of(before)
    found = {path: schedule_objection(before, after, path) for path in paths if path.startswith(f"{root.schedules}/")}
    others = [path for path in paths if not root.keeps(path) and not layout.role_of(path)]
    scripts, folders = ({*_scripts(store, before)}, _hooks_folders(store)) if others else (set(), ())
    for path in others:
        names = (path, root.inner(path))  # a client reads its settings in the root, and in the folders above it
        if roots_among([path]):  # a new one would take a folder out of this root
            found[path] = "it holds the agent's limits"
        elif client := next((each for each in clients.CLIENTS.values() if any(map(each.is_setting, names))), None):
            found[path] = f"it says what {client.title} may do"
        elif path in scripts:
            found[path] = "a command in the config uses it"
        elif path.startswith(folders) or (before.is_file(path) and any(fits(path, each) for each in _HOOK_CONFIGS)):
            found[path] = "it is part of git's hooks"
        elif any(fits(path, each) for each in _WORKFLOWS) and _names_us(path, before, after):
            found[path] = "it is a workflow that runs gitmemory"
    return {path: why for path, why in found.items() if why}


def _scripts(store: Store, before: Committed) -> Iterator[str]:
    """The programs that the config runs from this repository, and the files that a client's options name."""
    config = store.sound_config(before)
    commands = [*config.checks.values(), *config.deliveries.values(), *filter(None, [config.summarizer])]
    for line in [config.run.command, *(command.command for command in commands)]:
        words = clients.words_of(line)
        is_interpreted = PurePosixPath(clients.program_of(line)).name in _INTERPRETERS
        named = words if clients.started_by(line) else words[: 1 + is_interpreted]
        paths = (os.path.normpath(PurePosixPath(store.root.folder, word.rpartition("=")[2])) for word in named)
        yield from (path for path in paths if not path.startswith("/") and before.is_file(path))


def _hooks_folders(store: Store) -> tuple[str, ...]:
    """The hooks folders in the work tree, each with a slash at its end."""
    root = store.repository.top
    listed = store.repository.maybe("config", "--type=path", "--get-all", "core.hooksPath") or ""
    places = [(root / line).resolve() for line in listed.splitlines()]
    return tuple(f"{place.relative_to(root).as_posix()}/" for place in places if place.is_relative_to(root))


def _names_us(path: str, *snapshots: Snapshot) -> bool:
    return any(
        snapshot.is_file(path) and b"gitmemory" in (snapshot.read(path) or b"").lower() for snapshot in snapshots
    )
