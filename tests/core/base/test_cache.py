"""No problem with a cache is an error."""

import sqlite3
from contextlib import closing
from datetime import date

import pytest

from gitmemory.core.base.cache import CachedValue, prepare_cache_file, retry_on_cache_error, use_database_file


def test_a_value_is_kept_for_its_subject(tmp_path):
    CachedValue(tmp_path, "rows", "one").save({"a": [1, 2]})
    assert CachedValue(tmp_path, "rows", "one").load() == {"a": [1, 2]}
    assert CachedValue(tmp_path, "rows", "two").load() is None


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data.replace(b"ink", b"oak"), lambda _: b""])
def test_a_damaged_value_is_not_loaded(tmp_path, damage):
    CachedValue(tmp_path, "rows").save(["ink"])
    (file,) = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert CachedValue(tmp_path, "rows").load() is None


def test_only_the_named_classes_are_loaded(tmp_path):
    CachedValue(tmp_path, "rows").save(date(2026, 3, 1))
    assert CachedValue(tmp_path, "rows").load() is None
    assert CachedValue(tmp_path, "rows", classes=[date]).load() == date(2026, 3, 1)


def test_a_folder_that_cannot_be_made_keeps_nothing(tmp_path):
    (tmp_path / "file").touch()
    value = CachedValue(tmp_path / "file/cache", "rows")
    value.save(1)
    assert value.load() is None


def test_another_releases_files_and_the_oldest_are_cleared_away(tmp_path):
    (tmp_path / "rows-00000000-1.sqlite").touch()
    other_kind = prepare_cache_file(tmp_path, "words", "")
    files = [prepare_cache_file(tmp_path, "rows", subject) for subject in range(20)]
    assert files[-1].exists() and other_kind.exists()
    assert len(list(tmp_path.glob("rows-*"))) == 9
    assert not (tmp_path / "rows-00000000-1.sqlite").exists()


def test_a_damaged_database_is_built_again(tmp_path):
    place = tmp_path / "rows.sqlite"
    place.write_bytes(b"junk" * 999)

    @retry_on_cache_error
    def build():
        with use_database_file(place) as file, closing(sqlite3.connect(file or ":memory:")) as database:
            database.execute("CREATE TABLE rows (text)")
            return file

    assert build() == place and place.read_bytes().startswith(b"SQLite")


def test_a_busy_database_is_left_alone_and_done_without(tmp_path):
    place = tmp_path / "rows.sqlite"

    @retry_on_cache_error
    def build():
        with use_database_file(place) as file, closing(sqlite3.connect(file or ":memory:", timeout=0)) as database:
            database.execute("CREATE TABLE rows (text)")
            return file

    with closing(sqlite3.connect(place)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert build() is None and place.exists()
