"""Collect the secret values that an agent can see, so that they are caught even if they look like ordinary text."""

from __future__ import annotations

import os
from pathlib import Path

from gitmemory.core.check.leaks import MAX_SCANNED_FILE_BYTES
from gitmemory.core.store.store import Store
from gitmemory.core.text.decoding import decode_any_text
from gitmemory.core.text.secrets.credential_files import has_credential_name
from gitmemory.core.text.secrets.scan import SecretScanner
from gitmemory.core.text.secrets.variables import parse_env_assignments, secret_values


def create_run_scanner(store: Store) -> SecretScanner:
    """Return a secret scanner that also looks for the secrets in the environment and in uncommitted .env files.

    It reads the .env files in the repository root and in the memory's own folder.
    """
    repository = store.repository
    variables = list(os.environ.items())
    env_files = {*repository.top.glob(".env*"), *repository.folder.glob(".env*")}
    for file in env_files:
        if _is_private(store, file) and _is_small_readable_file(file):
            variables += parse_env_assignments(decode_any_text(file.read_bytes()))
    return SecretScanner(secret_values(variables))


def _is_private(store: Store, file: Path) -> bool:
    path = file.relative_to(store.repository.top).as_posix()
    return has_credential_name(file.name) and not store.head.is_file(path)


def _is_small_readable_file(file: Path) -> bool:
    return file.is_file() and os.access(file, os.R_OK) and file.stat().st_size <= MAX_SCANNED_FILE_BYTES
