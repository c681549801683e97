"""`at`: the memory as a run read it, or as it was at a revision or a date."""

from __future__ import annotations

import re
from datetime import datetime

from gitmemory.agent.runs.context import commit_read_by
from gitmemory.agent.runs.records import RunRecord, record_path
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.beliefs import queries
from gitmemory.core.store.store import Store

_WHOLE_RUN_ID = r"(?P<time>\d{8}T\d{6})-\w+"  # 20260302T090000-k3x9


def at(store: Store, when: str, path: str | None) -> queries.Knowledge:
    """Return the files as a run read them, or as they were at a revision or a date."""
    run = re.fullmatch(_WHOLE_RUN_ID, when)
    tip = store.head.commit
    if not run or not tip:
        found = queries.commit_at(store, when)
        if not found:
            raise RepositoryError(f'unknown revision, run or date "{when}"')
        return queries.knowledge_at(store, *found, when, path)
    record = RunRecord.parse(store.current.read(record_path(store.root, when)))
    read = commit_read_by(store.repository, when, record.read, tip)
    if not read:
        raise UsageError(f'there is no run "{when}"; `gitmemory runs` lists them')
    started = datetime.fromisoformat(f"{run['time']}Z")
    return queries.knowledge_at(store, store.repository.resolve(read), started.isoformat(), when, path)
