"""Replacing a keyed entry leaves the text around it alone."""

import pytest
from support import TODAY

from gitmemory import UsageError

SHOP = (
    "# Memory\n## Facts\n- 2026-05-04 Shop: open\n  - The key is under the mat\n<!-- a remark -->\n- 2026-05-03 Ink\n"
)


def test_a_key_keeps_what_is_nested_under_its_entry(repo):
    repo.save(SHOP)
    repo.memory.add("closed", key="Shop")
    assert f"- {TODAY} Shop: closed\n  - The key is under the mat\n" in repo.read()


def test_a_key_takes_one_line_of_a_paragraph(repo):
    repo.save("# Memory\n## State\nInk: low\nShop: open\nPaper: plenty\n")
    repo.memory.add("closed", key="Shop")
    assert "Ink: low\nPaper: plenty\n" in repo.read() and "Shop: open" not in repo.read()


@pytest.mark.parametrize("rest", ["; Ink: low", ", **Ink**: low", " | Ink: low"])
def test_a_key_on_a_line_with_other_labels_is_refused(repo, rest):
    repo.save(text := f"# Memory\n## State\n- 2026-05-04 Shop: open{rest}\n")
    with pytest.raises(UsageError, match='also contains "Ink"'):
        repo.memory.add("closed", key="Shop")
    assert repo.read() == text


def test_a_key_keeps_an_uncommitted_entry_that_it_replaces(repo):
    repo.memory.add("open till dusk", key="Shop")
    assert "refs/gitmemory/replaced" in repo.cli("add", "--key", "Shop", "closed").stderr
    assert "open till dusk" in repo.history("refs/gitmemory/replaced")
