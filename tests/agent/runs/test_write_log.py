"""What the writers were given during a run."""

import pytest

from gitmemory.agent.runs.state import OpenRun
from gitmemory.agent.runs.write_log import LoggedWrite, delete_successful_writes, load_logged_writes, log_write
from gitmemory.core.store.store import Store


def test_writes_are_logged_in_order_and_only_the_refused_ones_outlast_forgetting(repository, state, monkeypatch):
    state.save_open_run(OpenRun("r1", "then"))
    monkeypatch.setenv("GITMEMORY_RUN", "r1")
    store = Store(repository)
    log_write(store, "MEMORY.md", before="", after="- One\n")
    log_write(store, "TODO.md", words="Two", refusal="no date")
    refused = LoggedWrite("TODO.md", words="Two", refusal="no date")
    assert load_logged_writes(state) == [LoggedWrite("MEMORY.md", after="- One\n"), refused]
    delete_successful_writes(state)
    assert load_logged_writes(state) == [refused]


@pytest.mark.parametrize("run", ["", "r2"])
def test_nothing_is_logged_outside_the_open_run(repository, state, monkeypatch, run):
    state.save_open_run(OpenRun("r1", "then"))
    monkeypatch.setenv("GITMEMORY_RUN", run)
    log_write(Store(repository), "MEMORY.md", after="- One\n")
    assert load_logged_writes(state) == []
