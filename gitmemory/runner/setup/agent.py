"""Making a client the repository's agent: the command that starts it, and the file from which it learns its charter."""

from __future__ import annotations

import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from gitmemory.agent.clients import CLIENTS
from gitmemory.agent.clients.client import Client
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.git.disk import write_whole
from gitmemory.core.install.scaffold import setting_for
from gitmemory.core.install.steps import Advice, ChangedCharter
from gitmemory.core.markdown.limits import decode
from gitmemory.core.store.store import Store
from gitmemory.runner.setup.settings import Settings, SettingsEdit, edited

_SAMPLE = re.compile(r"(?m)^# \[run\](\r?\n)# command = .*?\r?$")  # the template's
# Commands that hold no choice of the owner's. One that only lacks our later flags is such a one too.
_OURS = ("", "claude -p", *(client.command for client in CLIENTS.values()))


def install_agent(store: Store, client: Client) -> Iterator[str]:
    yield from _point_to_charter(store, client)
    command = store.config.run.command
    if command not in _OURS and not client.command.startswith(f"{command} --"):
        yield Advice(f"Your own [run] command was kept. The one for {client.title} is:\n  {client.command}")
    elif command != client.command:
        _configure(store, lambda settings: _set(settings, "run", "command", _literal(client.command)))
        yield ChangedCharter(f"made {client.title} the agent, with [run] command in {store.root.config}")
        if client.advice:
            yield Advice(client.advice)
    if not shutil.which(client.name):
        yield Advice(f"`{client.name}` is not on PATH. {client.how_to_install}")


def _point_to_charter(store: Store, client: Client) -> Iterator[str]:
    """The client obeys its own file, so that becomes a part of the charter, and is guarded like one."""
    tree, charters = store.work_tree, [*filter(store.work_tree.is_file, store.layout.paths(CHARTER))]
    name = tree.spelled(own := store.root.path(client.instructions)) or own
    others = [path for path in charters if path != (tree.locate(name) or name)]
    if not others:
        return
    text = decode(tree.read(name) or b"", name)
    if (first := store.root.inner(others[0]) or others[0]) not in text and others[0] == charters[0]:
        end = "\r\n" if "\r\n" in text else "\n"
        gap = end * (2 - text.endswith("\n")) if text else ""
        write_whole(tree.place(name), (tree.read(name) or b"") + f"{gap}{client.pointer.format(first)}{end}".encode())
        yield ChangedCharter(f"pointed {client.title} to {others[0]}, in {name}")
    if not store.reopened().layout.role_of(name):
        paths = store.config.files.get(CHARTER.name)
        listed = [*paths.named, *paths.globs] if paths else setting_for(store, CHARTER)
        own_names = [*map(store.root.inner, [*listed, name])]
        _configure(store, lambda settings: _set(settings, "files", CHARTER.name, own_names))
        yield ChangedCharter(f"added {name} to the charter, in {store.root.config}")


def _configure(store: Store, edit: SettingsEdit) -> None:
    place = store.work_tree.place(store.root.config)
    text = _with_run_table(decode(place.read_bytes(), store.root.config))
    write_whole(place, edited(text, store.root.config, edit).encode())


def _with_run_table(text: str) -> str:
    """The template's commented [run] becomes the real one, so that nobody later uncomments a second."""
    opened = _SAMPLE.sub(r'[run]\1command = ""' + "\r" * ("\r\n" in text), text, count=1)
    with suppress(ValueError):
        if tomllib.loads(opened) == tomllib.loads(text) | {"run": {"command": ""}}:
            return opened
    return text


def _set(settings: Settings, table: str, name: str, value: object) -> None:
    settings.setdefault(table, {})[name] = value


def _literal(command: str) -> object:
    """As the shell will get it, with no escapes of TOML's."""
    import tomlkit

    if "\n" in command:
        return tomlkit.string(command, literal=True, multiline=True)
    return command
