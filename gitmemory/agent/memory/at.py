"""`show` and `at`, which take a run's id as well as what the core takes."""

from __future__ import annotations

import re
from datetime import datetime

from gitmemory.agent.memory.work import RUN_ID, Work, work
from gitmemory.agent.runs.records import RunRecord, record_path
from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs import queries
from gitmemory.core.beliefs.tracing import Life, Tracing
from gitmemory.core.git.commits import commit_read_by
from gitmemory.core.store.locked import require_history
from gitmemory.core.store.store import Store

_WHOLE_RUN_ID = r"(?P<time>\d{8}T\d{6})-\w+"  # 20260302T090000-k3x9


def show(store: Store, name: str, path: str | None) -> Life | Work:
    """Return a belief's life, or what a run or a commit did. A name that fits a belief and a commit is the belief."""
    if re.fullmatch(RUN_ID, name.strip()):
        return work(store, name)
    try:
        return Tracing(store, store.current).life(name, path)
    except UsageError:
        require_history(store, store.current, path)
        if path or not store.repository.find(name):
            raise
        return work(store, name)


def at(store: Store, when: str, path: str | None) -> queries.Knowledge:
    """Return the files as a run read them, or as they were at a revision or a date."""
    run = re.fullmatch(_WHOLE_RUN_ID, when)
    tip = store.head.commit
    if not run or not tip:
        return queries.at(store, when, path)
    record = RunRecord.parse(store.current.read(record_path(store.root, when)))
    read = commit_read_by(store.repository, when, record.read, tip)
    if not read:
        raise UsageError(f'there is no run "{when}"; `gitmemory runs` lists them')
    started = datetime.fromisoformat(f"{run['time']}Z")
    return queries.knowledge_at(store, store.repository.resolve(read), started.isoformat(), when, path)
