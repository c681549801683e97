"""No accident of form gets round the rules on dates."""

import pytest
from support import TODAY, days_ago

from gitmemory import GitMemoryError

FACTS = "# Memory\n## Facts\n"


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("Posters brought in $400 last week, as follows:", ["undated-entry", "unsourced-number"]),
        ("Things to keep in mind:", []),
        (f"- The lease is valid through {days_ago(-1)}", ["undated-entry"]),
        (f"- Send the form by the end of {TODAY}", ["undated-entry"]),
        (f"- Sent the form on {TODAY}", []),
    ],
)
def test_a_colon_or_a_deadline_excuses_nothing(repo, text, rules):
    repo.save(FACTS)
    assert repo.rules(f"{FACTS}{text}\n") == rules


def test_last_years_date_on_the_newest_entry_is_told(repo):
    old = f"- {days_ago(2)} Framed the prints\n- {days_ago(3)} Ordered ink\n"
    repo.save(f"## Log\n{old}")
    assert "bad-date" in repo.rules(f"## Log\n- {days_ago(365)} Swept the yard\n{old}")


@pytest.mark.parametrize("how", ["still valid", "checked again today", "no change", "my notes"])
def test_a_reconfirmation_must_name_what_was_looked_at(repo, how):
    repo.save(text := f"{FACTS}- 2026-01-05 The side door locks\n")
    with pytest.raises(GitMemoryError):
        repo.memory.reconfirm(repo.belief("door").id, how)
    assert repo.read() == text
    assert "redated-entry" in repo.rules(text.replace("locks", f"locks (reconfirmed: {TODAY}, {how})"))
