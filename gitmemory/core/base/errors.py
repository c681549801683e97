"""The exceptions that gitmemory raises on purpose. Any other exception is a bug."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # importing dataclasses would slow down a hook that has nothing to check
    from gitmemory.core.base.model import Finding


class GitMemoryError(Exception):
    """An error that the caller can fix. The message is one line and names the cause."""


class UsageError(GitMemoryError):
    """An argument is invalid, or names something that does not exist."""


class ConfigError(GitMemoryError):
    """`.gitmemory.toml` or a schedule is invalid."""


class NewerFormatError(ConfigError):
    """The config was written for a newer release of gitmemory."""


class RepositoryError(GitMemoryError):
    """A revision is unknown, git failed, or there is no repository."""


class NoRepositoryError(RepositoryError):
    """The folder is not inside a git repository."""


class MissingObjectError(RepositoryError):
    """Git cannot read an object. `path` is the file whose content the object is, or "" if that is not known."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message)
        self.path = path


class FileError(GitMemoryError):
    """A file cannot be read or written: it is not UTF-8, it exceeds a limit, or the file system reported an error."""


class Skipped(GitMemoryError):
    """A session did not start: runs are paused, the budget is spent, or another run is in progress."""


class Refused(GitMemoryError):
    """A write would break the rules, so nothing was written. `text` is the text that was refused."""

    def __init__(self, findings: Iterable[Finding], text: str) -> None:
        self.findings = list(findings)
        self.text = text
        super().__init__("; ".join(f"[{finding.rule}] {finding.message}" for finding in self.findings))
