"""The failures that gitmemory reports on purpose. Any other exception is a bug."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # a hook with nothing to check must start without dataclasses
    from gitmemory.core.base.model import Finding


class GitMemoryError(Exception):
    """Trouble that the caller can mend. The message is one line and names the cause."""


class UsageError(GitMemoryError):
    """An argument makes no sense, or names something that is not there."""


class ConfigError(GitMemoryError):
    """`.gitmemory.toml` or a schedule cannot be used."""


class LaterFormat(ConfigError):
    """The config is not broken, but was written for a later release."""


class RepositoryError(GitMemoryError):
    """A revision is unknown, git failed, or there is no repository."""


class NoRepository(RepositoryError):
    """The folder is in no git repository."""


class FileError(GitMemoryError):
    """A file cannot be read or written: it is not UTF-8, is past a limit, or the disk refused."""


class Skipped(GitMemoryError):
    """A session did not start: runs are paused, the budget is spent, or another run is at work."""


class Refused(GitMemoryError):
    """A write would break the rules. Nothing was written, and `text` holds what was offered."""

    def __init__(self, findings: Iterable[Finding], text: str) -> None:
        self.findings = list(findings)
        self.text = text
        super().__init__("; ".join(f"[{found.rule}] {found.message}" for found in self.findings))
