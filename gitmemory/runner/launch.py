"""The agent's command, and what it needs around it if it starts a client that we know."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence

from gitmemory.agent import clients
from gitmemory.agent.runs.records import RunRecord
from gitmemory.agent.shell import agents_path
from gitmemory.core.base.errors import UsageError
from gitmemory.core.git.repository import Repository, identity
from gitmemory.core.store.layout import with_imports
from gitmemory.core.store.store import Store
from gitmemory.runner.reply import Reply

_NOT_FOUND = 127  # as a shell exits
_GIT_SETTINGS = "GIT_CONFIG_PARAMETERS"  # where git passes on its -c, which outranks all other settings


class Launch:
    """The agent's command: the words that were given or, with none, the config's line for the shell."""

    def __init__(self, repository: Repository, words: Sequence[str], line: str) -> None:
        self._repository, line = repository, shlex.join(words) if words else line
        self._client, self._clients = clients.started_by(line), clients.within_reach(line, repository.folder)
        self._words = clients.words_of(line)
        if words and not shutil.which(
            str(repository.folder / words[0]) if "/" in words[0] else words[0], path=agents_path()
        ):
            hint = f". {self._client.how_to_install}" if self._client else ""
            raise UsageError(f'cannot run "{words[0]}": no such program{hint}')
        self.command = clients.with_json(words) if words else ["/bin/sh", "-c", clients.line_with_json(line)]

    @property
    def client_name(self) -> str:
        return self._client.name if self._client else ""

    def loaded_files(self, store: Store) -> list[str]:
        """The files of the charter that the client reads by itself, and that a prompt need not repeat."""
        client, tree = self._client, store.work_tree
        path = store.root.path(client.instructions) if client and client.loads_instructions(self._words) else ""
        if not (path and tree.place(path).is_file()):
            return []
        return with_imports(tree, tree.locate(path) or path)

    def as_prompt(self, text: str) -> str:
        return clients.as_prompt(text, self._clients)

    def variables(self) -> dict[str, str]:
        """Those with which the agent can commit, and its commits are checked and marked as the run's.

        A client that turns git's hooks off gets them back.
        """
        variables = identity(self._repository)
        for client in clients.CLIENTS.values():  # a script may start any
            variables |= client.variables
        if not all(client.runs_git_hooks for client in self._clients):
            setting = "'" + f"core.hooksPath={self._repository.hooks_dir}".replace("'", "'\\''") + "'"
            variables[_GIT_SETTINGS] = f"{os.environ.get(_GIT_SETTINGS, '')} {setting}".lstrip()
        return variables

    def advice(self, reply: Reply, record: RunRecord) -> list[str]:
        """Hints about the client, for whoever started the run."""
        if not (client := self._client):
            return []
        if record.status == _NOT_FOUND and not reply.result:
            return [client.how_to_install]
        if record.is_complete and not reply.result:
            return [f"{client.title} gave no JSON result, so what it was denied and what it cost are not known."]
        if reply.denied and not record.is_complete:
            return [f"`gitmemory init --agent {client.name}` sets up a command that lets it write and commit."]
        return []
