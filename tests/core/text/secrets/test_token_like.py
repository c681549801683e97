"""The filter before the large rule set misses nothing that the rule set finds, and lets ordinary text skip it."""

import random

import pytest
from made_up_secrets import patterns_of_rules, text_matching

from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets
from gitmemory.core.text.secrets.token_like import has_token_like

COMMIT = "3f9a1c07be52d4486a0c9e71" + "b2d85f3e6c4a1907"
SENTENCES = ["{}", "- 2026-03-02 Tried again ({}), and it worked", "| shop | `{}` |", '{{"log": "ok\\n{}\\n"}}']


def test_the_filtered_scan_agrees_with_audit_on_a_sample_of_the_rules():
    rng = random.Random(0)
    texts = [SENTENCES[1].format(text_matching(pattern, rng)) for pattern in list(patterns_of_rules().values())[::10]]
    found = [SecretScanner().find_secrets(text) for text in texts]
    assert [find_secrets(text) for text in texts] == found
    assert sum(map(bool, found)) > 20


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_filtered_scan_finds_all_that_audit_does(seed):
    rng = random.Random(seed)
    rules_that_fired = set()
    for rule, pattern in patterns_of_rules().items():
        for sentence in SENTENCES:
            text = sentence.format(text_matching(pattern, rng))
            found = SecretScanner().find_secrets(text)
            assert find_secrets(text) == found, rule
            if found:
                rules_that_fired.add(rule)
    assert len(rules_that_fired) > 350


@pytest.mark.parametrize(
    "text",
    [
        "kr6l3mwh 2026-12-19T09:30:00+01:00 agent",
        "Memory-Run: 20260302T093000-417c9fe, in runs/2026-03/20260302T093000-417c9fe.md",
        f"Rotated the token in commit {COMMIT}",
        f"https://github.com/shop/agent/commit/{COMMIT}",
        f"linked_commit={COMMIT}, main..{COMMIT}, {COMMIT[:8]}..{COMMIT[8:16]}",
        f"git checkout {COMMIT} -- MEMORY.md",
        f"The key figures are in evidence/{COMMIT[:12]}.txt",
        "<!-- gitmemory 2026-03-02T09:00:00: forgot 5f0c21ab; replaced 0a1b2c3d with 4e5f6a7b -->",
        "Claude Code session 576fb185-9c51-4ca9-9453-ac9088a2b7d1",
        "AppLifecycleCoordinator.swift calls loadHTMLPage2 with MAX_RETRIES_PER_REQUEST",
        "See notes/2026-03-02-internationalization-plan.md, and https://shop.example/blog/how-we-price-in-2026",
    ],
)
def test_ids_hashes_and_names_are_not_token_like(text):
    assert not has_token_like(text)
