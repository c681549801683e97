"""Which sources lift a doubt, and which dates belong to an old belief."""

import pytest
from support import TODAY, days_ago


@pytest.mark.parametrize(
    ("source", "found"),
    [("my earlier summary", ["lost-caveat"]), ("previous session", ["lost-caveat"]), ("the courier's portal", [])],
)
def test_the_agents_own_words_lift_no_doubt(repo, source, found):
    repo.save(f"## Status\n- {days_ago(30)} The courier probably loses 3 parcels a month (unconfirmed)\n")
    rules = repo.rules(f"## Status\n- {TODAY} The courier loses 3 parcels a month (source: {source})\n")
    assert [rule for rule in rules if rule != "redated-entry"] == found


def test_the_date_line_of_another_record_is_no_old_belief(repo):
    repo.save("# Decision: blue boxes\n\n**Date:** 2026-03-02\n\nThey stack better.\n")
    assert "redated-entry" not in repo.rules("# Decision: close Mondays\n\n**Date:** 2026-03-10\n\nNobody comes.\n")
