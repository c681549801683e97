"""The role that a file gets from its name."""

import pytest


@pytest.mark.parametrize(
    ("name", "role"),
    [("autodoc.md", "memory"), ("pledgers.md", "memory"), ("shop-todo.md", "todo"), ("ShopLedger.md", "ledger")],
)
def test_a_role_is_not_guessed_from_a_fragment(repo, name, role):
    repo.write(name, "- 2026-05-04 Frame the prints\n")
    assert [each.role for each in repo.memory.check([name], all=True).files] == [role]
