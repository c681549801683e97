"""Each rule fires on a fault that a change introduces, and every fault has an honest way out."""

import pytest
from rule_cases import check_edit, rules_fired
from support import bullets, days_ago

from gitmemory.core.rules import RULES


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if not rule.sample.circumstances])
def test_each_rules_own_samples(plain, name):
    path, before, failing, passing, _ = RULES[name].sample
    plain.save({path: before})
    assert name in plain.rules({path: failing})
    of_filler = {"near-cap", "duplicate-entry"} if passing.count("\n") > 10 else set()  # one line, many times
    assert set(plain.rules({path: passing})) <= of_filler - {name}


def test_explain_says_when_the_same_text_fails_and_when_it_passes(plain):
    explanation = plain.memory.explain("owner-signature")
    assert explanation.failing.endswith("(unsigned, with owner keys set)")
    assert explanation.passing.endswith("(signed with an owner key)")


def test_the_templates_pass_and_hold_nothing(repo):
    assert (
        repo.memory.check(all=True) == repo.memory.blame() == repo.memory.directives() == repo.memory.todo().items == []
    )
    assert repo.memory.ledger().balances == {} and repo.memory.log() == repo.memory.search("ritual memory") == []
    assert repo.memory.log("CLAUDE.md") and repo.memory.search("ritual memory", file="CLAUDE.md")


@pytest.mark.parametrize(
    ("entry", "rule", "cause"),
    [
        ("Feb 20: shipped", "undated-entry", "has no year"),
        ("Day 31: shipped", "undated-entry", "counter"),
        ("Renew the domain by 2031-01-01", "undated-entry", "no date"),
        ("2026-02-30 shipped", "bad-date", "calendar"),
        ("03/04/2026 shipped", "bad-date", "ambiguous"),
        (f"{days_ago(-2)} shipped", "bad-date", "future"),
        ("2026-03-01 Sales: 6 (source: memory)", "unsourced-number", "names nothing"),
        ("2026-03-01 a\u200bb", "banned-text", "U+200B"),
        ("2026-03-01 a\u202eb", "banned-text", "U+202E"),
        ("2026-03-01 open <!-- comment", "banned-text", "never closed"),
        ("2026-03-01 Killed: ads, because of cost\n  - and more", "post-mortem", "more than one line"),
        ("2026-03-01 Killed: ads, because of cost.\n  Also they were dull.", "post-mortem", "more than one line"),
    ],
)
def test_the_message_names_the_cause(entry, rule, cause):
    after = bullets(entry)
    (finding,) = check_edit(None, after)
    assert finding.rule == rule and cause in finding.message


@pytest.mark.parametrize(
    "text",
    [
        f"- {days_ago(-1)} Tomorrow somewhere\n",
        "- 2026-03-01 The domain expires 2031-01-01\n",
        "## 2026-03-02\n- a\n## 2026-03-01\n- b\n",
        "- 2026-03-01 A family 👨‍👩‍👧 wrote in فارسی‌زبان\n",
        "- 2026-01-01 📌 Pinned\n- 2026-03-01 Newer\n",
        "## Facts\n_None yet._\n",
        "| Date | Sales | Source |\n|---|---|---|\n| 2026-03-01 | 6 | shop API |\n",
        "- 2026-03-01 Killed: cross-posting to the three forums that we had been using, because\n  the domain was banned\n",
    ],
)
def test_what_passes(text):
    assert rules_fired(None, text) == []
