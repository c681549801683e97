"""The one clock, and the offset by which the tests pin it."""

import os
import time
from datetime import UTC, datetime

import pytest
from support import TODAY

from gitmemory.core.base import clock


def test_the_tests_run_on_the_pinned_day():
    assert clock.today() == TODAY


@pytest.mark.parametrize(("offset", "moved"), [("60", 1060), ("-60", 940), ("", 1000), ("soon", 1000), ("1.5", 1000)])
def test_only_whole_seconds_move_it(monkeypatch, offset, moved):
    monkeypatch.setenv(clock.OFFSET_VARIABLE, offset)
    assert clock.apply_offset(1000) == moved


def test_a_files_time_moves_with_it(monkeypatch, tmp_path):
    monkeypatch.setenv(clock.OFFSET_VARIABLE, "60")
    os.utime(tmp_path, (1000, 1000))
    assert clock.modification_time(tmp_path) == 1060


def test_the_day_is_that_of_the_local_zone(monkeypatch):
    monkeypatch.setattr(clock, "seconds", datetime(2026, 12, 31, 23, 30, tzinfo=UTC).timestamp)
    assert str(clock.today()) == "2026-12-31"
    monkeypatch.setenv("TZ", "EAST-2")
    time.tzset()
    assert str(clock.today()) == "2027-01-01"
