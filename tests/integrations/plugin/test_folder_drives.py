"""The auto memory's folder on Windows."""

import json
from pathlib import PureWindowsPath

import pytest

from gitmemory.integrations.plugin import folder


@pytest.mark.parametrize(
    ("named", "is_used"), [(r"D:\notes", True), (r"\\host\share\notes", True), ("notes", False), ("", False)]
)
def test_the_auto_memory_may_be_on_another_drive(plain, monkeypatch, named, is_used):
    plain.write(".claude/settings.json", json.dumps({"autoMemoryDirectory": named}))
    monkeypatch.setattr(folder, "PurePath", PureWindowsPath)
    assert folder.find_project_memory(plain.path).folder.name == (named if is_used else "memory")
