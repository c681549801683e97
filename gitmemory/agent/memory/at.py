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


def read_memory_at(store: Store, when: str, path: str | None, with_notes: bool) -> queries.Knowledge:
    """Return the memory's files at `when`, which is a run id, a git revision or a date."""
    run_id_match = _FULL_RUN_ID.fullmatch(when)
    head = store.head.commit
    if run_id_match and head:
        run_id = when
        record_text = store.current_snapshot.read(get_record_path(store.root, run_id))
        record = RunRecord.parse(record_text)

        recorded_start = record.read  # the commit that the run started from, according to its record
        start_revision = find_start_commit(store.repository, run_id, recorded_start, head)
        if not start_revision:
            raise UsageError(f'there is no run "{run_id}"; `gitmemory runs` lists the runs')

        start_time = datetime.fromisoformat(f"{run_id_match['start_time']}Z")  # the time in a run id is UTC
        start_commit = store.repository.resolve_commit(start_revision)
        return queries.knowledge_at(store, start_commit, start_time.isoformat(), run_id, path, with_notes)

    commit_and_time = queries.commit_at(store, when)
    if not commit_and_time:
        raise RepositoryError(f'unknown revision, run or date "{when}"')
    commit, time = commit_and_time
    return queries.knowledge_at(store, commit, time, when, path, with_notes)
