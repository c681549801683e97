"""Saved filters are used only if they are whole, and the user's own."""

import pytest

from gitmemory.core.text.secrets.rule_filter import build_filter
from gitmemory.core.text.secrets.rule_filter_cache import read_filters, save_filters

read_afresh = read_filters.__wrapped__


@pytest.fixture
def saved_file(tmp_path, monkeypatch):
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(tmp_path / "rules"))
    assert read_afresh() is None
    save_filters([r"shop_\d{20}"])
    assert read_afresh() == [build_filter(r"shop_\d{20}")]
    (file,) = (tmp_path / "rules").iterdir()
    return file


def test_a_damaged_file_is_ignored(saved_file):
    saved_file.write_bytes(saved_file.read_bytes()[:-1])
    assert read_afresh() is None


def test_a_file_that_others_can_write_is_ignored(saved_file):
    saved_file.chmod(0o666)
    assert read_afresh() is None


def test_a_folder_that_cannot_be_made_is_no_error(saved_file, monkeypatch):
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(saved_file / "below a file"))
    save_filters(["shop"])
    assert read_afresh() is None
