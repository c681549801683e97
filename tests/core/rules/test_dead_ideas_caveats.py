"""A rewrite that also changes the date."""

from support import TODAY

FACTS = "# Memory\n## Facts\n"


def test_a_new_date_does_not_hide_a_dropped_caveat(repo):
    repo.save(f"{FACTS}- 2026-01-05 Matte paper probably sells better than gloss (unconfirmed)\n")
    assert "lost-caveat" in repo.rules(f"{FACTS}- {TODAY} Matte paper sells better than gloss (source: my notes)\n")
