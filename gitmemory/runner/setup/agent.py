"""Make a client, such as Claude Code, the repository's agent.

That takes two changes. The config gets the command that starts the client. And the client's own instructions file,
such as CLAUDE.md, gets a pointer to the charter, which is the owner's standing instructions to the agent.
"""

from __future__ import annotations

import shutil
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from gitmemory.agent.clients import CLIENTS
from gitmemory.agent.clients.client import Client
from gitmemory.core.formats.charter import CHARTER
from gitmemory.core.git.disk import write_atomically
from gitmemory.core.install.scaffold import files_setting_for
from gitmemory.core.install.steps import Advice, ChangedCharter
from gitmemory.core.markdown.limits import decode
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex
from gitmemory.runner.setup.settings import Settings, apply_edit

# The commented-out sample in the config template: "# [run]", and then "# command = ..." on the next line.
_COMMENTED_RUN_TABLE = regex(r"(?m)^# \[run\](\r?\n)# command = .*?\r?$")
_DEFAULT_COMMANDS = ("", "claude -p", *(client.command for client in CLIENTS.values()))


def install_agent(store: Store, client: Client) -> Iterator[str]:
    """Make the client the agent, and yield a message for each change and each piece of advice."""
    yield from _link_instructions_to_charter(store, client)

    command = store.config.run.command
    if _is_customized(command, client):
        yield Advice(f"Your own [run] command was kept. The command for {client.title} would be:\n  {client.command}")
    elif command != client.command:
        _set_config_value(store, "run", "command", _as_toml_string(client.command))
        yield ChangedCharter(f"made {client.title} the agent, with [run] command in {store.root.config_path}")
        if client.advice:
            yield Advice(client.advice)

    if not shutil.which(client.name):
        yield Advice(f"`{client.name}` is not on PATH. {client.how_to_install}")


def _is_customized(command: str, client: Client) -> bool:
    """Return whether the owner chose this command. A default that only lacks newer flags does not count."""
    is_older_default = client.command.startswith(f"{command} --")
    return command not in _DEFAULT_COMMANDS and not is_older_default


def _link_instructions_to_charter(store: Store, client: Client) -> Iterator[str]:
    """Point the client's instructions file at the charter, and list that file as part of the charter.

    The client obeys its instructions file, so the file needs the same protection as the charter.
    """
    work_tree = store.work_tree
    charter_paths = [path for path in store.layout.paths(CHARTER) if work_tree.is_file(path)]
    default_path = store.root.path(client.instruction_file)
    instructions_path = work_tree.find_path(default_path) or default_path  # the file may exist in another letter case
    resolved_path = work_tree.resolve_path(instructions_path) or instructions_path  # it may also be a symlink
    if all(path == resolved_path for path in charter_paths):
        return

    text = decode(work_tree.read(instructions_path) or b"", instructions_path)
    main_charter = charter_paths[0]
    charter_name = store.root.relative_path(main_charter) or main_charter
    if main_charter != resolved_path and charter_name not in text:
        pointer = _as_last_paragraph(text, client.instruction_redirect.format(charter_name))
        old_content = work_tree.read(instructions_path) or b""
        write_atomically(work_tree.disk_path(instructions_path), old_content + pointer.encode())
        yield ChangedCharter(f"pointed {client.title} to {main_charter}, in {instructions_path}")

    if not store.reopen().layout.role_of(instructions_path):
        _add_to_charter(store, instructions_path)
        yield ChangedCharter(
            f"added {instructions_path} to the charter (the agent's instruction files), in {store.root.config_path}"
        )


def _as_last_paragraph(text: str, paragraph: str) -> str:
    """Return what to append to `text` to add a paragraph after a blank line, in the text's own line endings."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text:
        return paragraph + newline
    if text.endswith("\n"):
        return newline + paragraph + newline
    return newline + newline + paragraph + newline


def _add_to_charter(store: Store, new_path: str) -> None:
    configured = store.config.files.get(CHARTER.name)
    old_paths = [*configured.named, *configured.globs] if configured else files_setting_for(store, CHARTER)
    relative_paths = [store.root.relative_path(path) for path in [*old_paths, new_path]]
    _set_config_value(store, "files", CHARTER.name, relative_paths)


def _set_config_value(store: Store, table: str, key: str, value: object) -> None:
    def set_value(settings: Settings) -> None:
        settings.setdefault(table, {})[key] = value

    config_file = store.work_tree.disk_path(store.root.config_path)
    text = decode(config_file.read_bytes(), store.root.config_path)
    text = _uncomment_run_table(text)
    text = apply_edit(text, store.root.config_path, set_value)
    write_atomically(config_file, text.encode())


def _uncomment_run_table(text: str) -> str:
    """Turn the template's commented-out [run] table into the real one, so that nobody later uncomments a second.

    Return the text unchanged if that would alter the meaning of any other setting.
    """
    replacement = r'[run]\1command = ""'
    if "\r\n" in text:
        replacement += "\r"
    new_text = _COMMENTED_RUN_TABLE.sub(replacement, text, count=1)

    with suppress(ValueError):
        expected_settings = tomllib.loads(text) | {"run": {"command": ""}}
        if tomllib.loads(new_text) == expected_settings:
            return new_text
    return text


def _as_toml_string(command: str) -> object:
    """Return a command as a TOML value. One with several lines is written literally, just as the shell will get it."""
    import tomlkit

    if "\n" in command:
        return tomlkit.string(command, literal=True, multiline=True)
    return command
