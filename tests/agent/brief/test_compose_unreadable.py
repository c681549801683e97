"""The brief when one file cannot be read."""

import pytest
from support import mostly_slow


@pytest.mark.parametrize("name", mostly_slow(["MEMORY.md", "TODO.md", "LEDGER.md", "CLAUDE.md"]))
def test_an_unreadable_file_costs_the_brief_only_that_file(repo, name):
    repo.memory.directive_add("Close on Mondays.")
    repo.save({name: repo.read(name).encode() + b"\n- caf\xe9\n"})
    said = repo.cli("brief").stdout
    assert "Close on Mondays" in said and f"may lack some or all of {name}" in said


def test_a_missing_version_of_a_mentioned_file_costs_the_brief_only_a_note(plain):
    plain.save({"MEMORY.md": "- `load_prices` is in shop.py\n", "shop.py": "def load_prices(): ...\n"})
    blob = plain.git("rev-parse", "HEAD:shop.py").strip()
    plain.save({"shop.py": "def read_prices(): ...\n"})
    (plain.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    text = plain.cli("brief").stdout
    assert "is in shop.py" in text and "not compared with the code" in text
