"""After a purge, the git folder keeps no copy of the purged text."""

from datetime import UTC, datetime

from gitmemory.agent.runs.purging import clear_after_new_purge, clear_for_purge
from gitmemory.agent.runs.state import EventKind, StepFailure
from gitmemory.core.store.store import Store

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def test_only_what_the_open_run_needs_stays(plain, repository, state):
    plain.save("- One\n")
    for ref in ("replaced", "rescued/r1", "before/r1", "before/r2"):
        plain.git("update-ref", f"refs/gitmemory/{ref}", "HEAD")
    for run in ("r1", "r2"):
        state.log_event(EventKind.FIRE.create_event(run, NOW))
    state.set_step_failure("push", StepFailure("refused", "pull first", "Monday"))
    plain.write(".git/gitmemory/cache/old", "One")

    clear_for_purge(repository, ["a" * 40], "r2")
    assert plain.git("for-each-ref", "--format=%(refname)", "refs/gitmemory") == "refs/gitmemory/before/r2"
    assert ([event.run for event in state.load_pending_events()], state.load_step_failures()) == (["r2"], {})
    assert not (plain.path / ".git/gitmemory/cache").exists()


def test_each_purge_clears_a_clone_once(plain, repository):
    plain.save("- One\n")
    assert not clear_after_new_purge(Store(repository))
    plain.save(message=f"Purge\n\nMemory-Purge: {'a' * 40} a key leaked")
    assert [clear_after_new_purge(Store(repository)) for _ in range(2)] == [True, False]
