"""The secrets that an agent is given, which have no form to be recognised by."""

from __future__ import annotations

import os

from gitmemory.core.check.leaks import LARGEST_FILE
from gitmemory.core.store.store import Store
from gitmemory.core.text.decoding import text_of
from gitmemory.core.text.secrets.credential_files import has_credential_name
from gitmemory.core.text.secrets.scan import Scan
from gitmemory.core.text.secrets.variables import assignments_in, secret_values


def scan_for_run(store: Store) -> Scan:
    """Return a scan that also knows the secrets in the environment, and in .env files at the top or the root."""
    variables = list(os.environ.items())
    top = store.repository.top
    for place in {*top.glob(".env*"), *store.repository.folder.glob(".env*")}:
        is_private = has_credential_name(place.name) and not store.head.is_file(place.relative_to(top).as_posix())
        if is_private and place.is_file() and os.access(place, os.R_OK) and place.stat().st_size <= LARGEST_FILE:
            variables += assignments_in(text_of(place.read_bytes()))
    return Scan(secret_values(variables))
