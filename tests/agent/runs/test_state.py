"""What a clone remembers between runs."""

import json
from datetime import datetime, timedelta

import pytest
from filelock import FileLock

from gitmemory import FileError
from gitmemory.agent.runs.state import EventKind, FailedCheck, OpenRun, Step, StepFailure, format_timestamp, is_running

NOW = datetime.fromisoformat("2026-03-02T18:00+09:00")


def test_a_timestamp_is_in_utc():
    assert format_timestamp(NOW) == "2026-03-02T09:00:00.000+00:00"


def test_a_new_clone_has_no_state(state):
    assert (state.get_pause_reason(), state.load_open_run(), state.load_pending_events()) == (None, None, [])
    assert (state.load_step_failures(), state.load_check_results(), state.load_notified_ids()) == ({}, ("", []), set())
    assert not is_running(state)


def test_a_pause_needs_no_reason(state):
    state.pause("")
    assert state.get_pause_reason() == ""
    assert [state.resume(), state.resume()] == [True, False]


def test_an_open_run_stays_until_it_is_closed(state):
    run = OpenRun("r1", format_timestamp(NOW), schedule="morning")
    state.save_open_run(run)
    assert state.load_open_run() == run
    state.delete_open_run()
    assert state.load_open_run() is None


def test_an_open_run_may_have_the_fields_of_a_later_release(state):
    state.save_open_run(OpenRun("r1", "then"))
    (state.folder / "run.json").write_text(json.dumps({"run": "r2", "started": "then", "colour": "blue"}))
    assert state.load_open_run() == OpenRun("r2", "then")


@pytest.mark.parametrize("text", ["", "[]", "{}"])
def test_a_damaged_open_run_is_an_error(state, text):
    state.save_open_run(OpenRun("r1", "then"))
    (state.folder / "run.json").write_text(text)
    with pytest.raises(FileError, match="is damaged"):
        state.load_open_run()


def test_events_wait_in_the_order_of_their_times_until_they_are_forgotten(state):
    first = EventKind.FIRE.create_event("r1", NOW)
    second = EventKind.SKIP.create_event("r2", NOW + timedelta(seconds=1))
    state.log_event(second)
    state.log_event(first)
    (state.folder / "events/damaged.json").write_text("{")
    assert state.load_pending_events() == [first, second]
    state.delete_events([first])
    assert state.load_pending_events() == [second]


def test_a_problem_that_goes_on_keeps_its_start(state):
    state.set_step_failure(Step.PUSH, StepFailure("refused", "pull first", "Monday"))
    state.set_step_failure(Step.PUSH, StepFailure("offline", "wait", "Tuesday"))
    assert state.load_step_failures() == {"push": StepFailure("offline", "wait", "Monday")}
    state.set_step_failure(Step.PUSH, None)
    assert state.load_step_failures() == {}


def test_failed_checks_and_sent_needs_are_kept(state):
    failed = [FailedCheck("dns", "exit status 1", "Monday")]
    state.save_check_results(NOW, failed)
    state.save_notified_ids(["b", "a"])
    assert (state.load_check_results(), state.load_notified_ids()) == ((format_timestamp(NOW), failed), {"a", "b"})


def test_a_run_is_at_work_while_its_lock_is_held(state):
    state.folder.mkdir(parents=True)
    with FileLock(state.folder / "run.lock"):
        assert is_running(state)
    assert not is_running(state)
