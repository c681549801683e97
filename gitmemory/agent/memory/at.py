"""The `at` command: show the memory as one of the agent's runs saw it, or as it was at a revision or a date."""

from __future__ import annotations

from datetime import datetime

from gitmemory.agent.runs.context import find_start_commit
from gitmemory.agent.runs.records import RunRecord, get_record_path
from gitmemory.core.base.errors import RepositoryError, UsageError
from gitmemory.core.beliefs import queries
from gitmemory.core.store.store import Store
from gitmemory.core.text.patterns import regex

# "20260302T090000-k3x9"
_FULL_RUN_ID = regex(r"(?P<start_time>\d{8}T\d{6})-\w+")


def read_memory_at(store: Store, when: str, path: str | None) -> queries.Knowledge:
    """Return the memory's files at `when`, which is a run id, a git revision or a date."""
    run_id = _FULL_RUN_ID.fullmatch(when)
    head = store.head.commit
    if run_id and head:
        record = RunRecord.parse(store.current_snapshot.read(get_record_path(store.root, when)))
        revision = find_start_commit(store.repository, when, record.read, head)
        if not revision:
            raise UsageError(f'there is no run "{when}"; `gitmemory runs` lists them')
        started = datetime.fromisoformat(f"{run_id['start_time']}Z")
        return queries.knowledge_at(store, store.repository.resolve_commit(revision), started.isoformat(), when, path)

    commit_and_time = queries.commit_at(store, when)
    if not commit_and_time:
        raise RepositoryError(f'unknown revision, run or date "{when}"')
    commit, time = commit_and_time
    return queries.knowledge_at(store, commit, time, when, path)
