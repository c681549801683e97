"""The command that starts the agent, with the adjustments that a known client, such as Claude Code, needs."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence

from gitmemory.agent import clients
from gitmemory.agent.runs.records import RunRecord
from gitmemory.agent.shell import search_path_for_agent
from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.repository import Repository, fallback_identity
from gitmemory.core.store.layout import follow_imports
from gitmemory.core.store.store import Store
from gitmemory.runner.reply import Reply

_COMMAND_NOT_FOUND_STATUS = 127  # a shell's exit status for an unknown command
_GIT_CONFIG_VARIABLE = "GIT_CONFIG_PARAMETERS"  # how git passes on `-c` options, which override all other settings


class AgentCommand:
    """The command that starts the agent. `argv` is what to execute."""

    def __init__(self, repository: Repository, arguments: Sequence[str], configured_command: str) -> None:
        """Use the caller's `arguments` if there are any. Otherwise run the config's command through the shell."""
        command_line = shlex.join(arguments) if arguments else configured_command
        self._repository = repository
        self._client = clients.find_client_started_by(
            command_line
        )  # the client that the command starts directly, if any
        self._possible_clients = clients.find_possible_clients(command_line, repository.folder)  # also through a script
        self._words = clients.split_command(command_line)

        if arguments:
            self._require_program(arguments[0])
            self.argv = clients.add_json_flags(arguments)
        else:
            self.argv = ["/bin/sh", "-c", clients.add_json_flags_to_line(command_line)]

    def _require_program(self, program: str) -> None:
        path_or_name = str(self._repository.folder / program) if "/" in program else program
        if shutil.which(path_or_name, path=search_path_for_agent()):
            return
        message = f'cannot run "{program}": no such program'
        if self._client:
            message += f". {self._client.how_to_install}"
        raise UsageError(message)

    @property
    def client_name(self) -> str:
        return self._client.name if self._client else ""

    def files_loaded_by_client(self, store: Store) -> list[str]:
        """Return the instruction files that the client reads by itself, and that the prompt need not repeat."""
        client = self._client
        if not client or not client.loads_instructions(self._words):
            return []
        work_tree = store.work_tree
        path = store.root.path(client.instruction_file)
        if not path or not work_tree.disk_path(path).is_file():
            return []
        return follow_imports(work_tree, work_tree.resolve_path(path) or path)

    def adapt_prompt(self, text: str) -> str:
        """Return the prompt in a form that is safe for every client that the command may start."""
        return clients.escape_prompt(text, self._possible_clients)

    def environment_variables(self) -> dict[str, str]:
        """Return the variables that let the agent commit, and that get its commits checked and marked as the run's."""
        variables = fallback_identity(self._repository)
        for client in clients.CLIENTS.values():  # a script may start any client
            variables |= client.variables

        # Some clients turn git's hooks off. Turn them back on.
        if not all(client.runs_git_hooks for client in self._possible_clients):
            hooks_setting = _single_quote(f"core.hooksPath={self._repository.hooks_dir}")
            other_settings = os.environ.get(_GIT_CONFIG_VARIABLE, "")
            variables[_GIT_CONFIG_VARIABLE] = f"{other_settings} {hooks_setting}".lstrip()
        return variables

    def hints(self, reply: Reply, record: RunRecord) -> list[str]:
        """Return hints on setting up the client, for whoever started the run."""
        client = self._client
        if not client:
            return []
        if record.status == _COMMAND_NOT_FOUND_STATUS and not reply.result:
            return [client.how_to_install]
        if record.is_complete and not reply.result:
            return [f"{client.title} gave no JSON result, so the run's cost and any denied tool calls are not known."]
        if reply.denied and not record.is_complete:
            return [f"`gitmemory init --agent {client.name}` sets up a command that lets the agent write and commit."]
        return []


def _single_quote(text: str) -> str:
    """Quote a setting for GIT_CONFIG_PARAMETERS. Git does not accept the forms that `shlex.quote` produces."""
    escaped = text.replace("'", "'\\''")
    return f"'{escaped}'"
