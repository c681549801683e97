"""The files that a run held back are its own until someone changes them."""

from datetime import UTC, datetime, timedelta

from gitmemory.agent.runs.held import HeldFile, load_held_files, save_held_files
from gitmemory.agent.runs.state import format_timestamp

NOW = datetime(2026, 3, 2, tzinfo=UTC)
KEYS = HeldFile("keys.txt", "has a secret")
DUMP = HeldFile("dump.sql", "is too large")


def test_nothing_is_held_at_first(repository):
    assert load_held_files(repository) == ("", "", [], [])


def test_a_file_that_was_changed_since_is_no_longer_the_runs(plain, repository):
    for file in (KEYS, DUMP):
        plain.write(file.path, "as the run left it")
    save_held_files(repository, "r1", [KEYS, DUMP], NOW)
    plain.write(KEYS.path, "edited")
    held = load_held_files(repository)
    assert (held.run, held.files, held.all_paths) == ("r1", [DUMP], [KEYS.path, DUMP.path])


def test_the_start_stays_while_any_file_is_held_again(repository):
    later = NOW + timedelta(1)
    save_held_files(repository, "r1", [KEYS], NOW)
    save_held_files(repository, "r2", [KEYS, DUMP], later)
    assert load_held_files(repository).since == format_timestamp(NOW)
    save_held_files(repository, "r3", [HeldFile("other.txt", "has a secret")], later)
    assert load_held_files(repository).since == format_timestamp(later)
