"""The files that a run held back are its own until someone changes them."""

from datetime import UTC, datetime, timedelta

from gitmemory.agent.runs.held import HeldFile, held_here, keep_held
from gitmemory.agent.runs.state import timestamp

NOW = datetime(2026, 3, 2, tzinfo=UTC)
KEYS = HeldFile("keys.txt", "has a secret")
DUMP = HeldFile("dump.sql", "is too large")


def test_nothing_is_held_at_first(repository):
    assert held_here(repository) == ("", "", [], [])


def test_a_file_that_was_changed_since_is_no_longer_the_runs(plain, repository):
    for file in (KEYS, DUMP):
        plain.write(file.path, "as the run left it")
    keep_held(repository, "r1", [KEYS, DUMP], NOW)
    plain.write(KEYS.path, "edited")
    held = held_here(repository)
    assert (held.run, held.files, held.paths_then) == ("r1", [DUMP], [KEYS.path, DUMP.path])


def test_the_start_stays_while_any_file_is_held_again(repository):
    later = NOW + timedelta(1)
    keep_held(repository, "r1", [KEYS], NOW)
    keep_held(repository, "r2", [KEYS, DUMP], later)
    assert held_here(repository).since == timestamp(NOW)
    keep_held(repository, "r3", [HeldFile("other.txt", "has a secret")], later)
    assert held_here(repository).since == timestamp(later)
