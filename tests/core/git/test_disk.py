"""Replacing a file that a reader has open, as Windows refuses to."""

import os
import time

import pytest

from gitmemory import FileError
from gitmemory.core.git.disk import write_atomically


class TestAFileThatAReaderHasOpen:
    @pytest.fixture
    def place(self, tmp_path, monkeypatch):
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        (tmp_path / "MEMORY.md").write_text("old")
        return tmp_path / "MEMORY.md"

    def deny(self, monkeypatch, times):
        replace = os.replace
        denials = iter(range(times))

        def replace_unless_open(source, target):
            if next(denials, None) is not None:
                raise PermissionError(13, "Access is denied")
            replace(source, target)

        monkeypatch.setattr(os, "replace", replace_unless_open)

    def test_is_replaced_once_it_is_closed(self, place, monkeypatch):
        self.deny(monkeypatch, 3)
        write_atomically(place, b"new")
        assert place.read_text() == "new"

    def test_is_unchanged_if_it_stays_open(self, place, monkeypatch):
        self.deny(monkeypatch, 1000)
        with pytest.raises(FileError, match="Access is denied; the file is unchanged"):
            write_atomically(place, b"new")
        assert place.read_text() == "old" and list(place.parent.iterdir()) == [place]
