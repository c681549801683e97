"""The brief when one file cannot be read."""

import pytest
from support import mostly_slow


@pytest.mark.parametrize("name", mostly_slow(["MEMORY.md", "TODO.md", "LEDGER.md", "CLAUDE.md"]))
def test_an_unreadable_file_costs_the_brief_only_that_file(repo, name):
    repo.memory.directive_add("Close on Mondays.")
    repo.save({name: repo.read(name).encode() + b"\n- caf\xe9\n"})
    said = repo.cli("brief").stdout
    assert "Close on Mondays" in said and f"may lack some or all of {name}" in said
