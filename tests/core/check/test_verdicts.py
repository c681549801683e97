"""What excuses the errors of a commit."""

import pytest
from rule_cases import dated
from support import AWS_KEY, DISCLOSED, LEDGER_HEAD, TODAY, bullets

SALE = "| 2026-03-01 | +7.00 USD | Planner | order g_1 |\n"
BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


@pytest.mark.parametrize("path", ["TODO.md", "LEDGER.md"])
def test_a_backstop_is_still_held_to_the_protected_rules(plain, path):
    plain.save({".gitmemory.toml": "format = 1\n", "TODO.md": "", "LEDGER.md": LEDGER_HEAD + SALE}, DISCLOSED)
    after = {"TODO.md": None, "LEDGER.md": LEDGER_HEAD}[path]
    plain.save({path: after, "MEMORY.md": dated(f"Key {AWS_KEY}")}, "Save\n\nMemory-Backstop: typed")
    assert [each.level for each in plain.memory.audit()] == ["error", "error"]


def test_a_backstop_cannot_stand_in_for_the_owners_signature(plain):
    plain.configure(f'owner_keys = ["ssh-ed25519 {"A" * 68}"]')
    plain.save({"HUMAN_DIRECTIVE.md": "## 2026-03-01 — owner\nSpend.\n"}, "Save\n\nMemory-Backstop: typed")
    assert [(each.rule, each.level) for each in plain.memory.audit()] == [("owner-signature", "error")]


def verdicts(repo, *arguments):
    return [(each.rule, each.level) for each in repo.memory.audit(*arguments)]


def test_a_backstop_is_listed_and_held_to_the_protected_rules(repo):
    commit = repo.save({"MEMORY.md": BAD, "CLAUDE.md": "Mine\n"}, "Save\n\nMemory-Backstop: typed")
    assert verdicts(repo) == [("charter-change", "error"), ("unsourced-number", "warning")]
    assert repo.memory.audit().backstops == [commit]
