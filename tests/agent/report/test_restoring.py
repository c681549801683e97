"""What the report says about restoring an entry agrees with what `restore` then does."""

import pytest
from support import AWS_KEY, bullets, days_ago

FACTS = [
    f"{days_ago(9)} {fact}" for fact in ("The shop is live", "Ink is dear", "Backups run at night", "Vans are red")
]


@pytest.mark.parametrize(
    ("config", "advice", "is_restored"),
    [
        ("[caps.memory]\nlines = 30", "brings back only this entry.", True),
        ("[caps.memory]\nlines = 4", "brings it back if it fits: MEMORY.md has 3 lines, and its cap is 4.", True),
        ("[caps.memory]\nlines = 3", "needs room first: MEMORY.md has 3 lines, and its cap is 3.", False),
        ("[caps.memory]\nbytes = 100", "needs room first: MEMORY.md has 89 bytes, and its cap is 100.", False),
        ('[caps.memory]\nlines = 3\n[rules]\nsize-cap = "warning"', "brings back only this entry.", True),
    ],
)
def test_no_restore_is_promised_that_the_cap_refuses(repo, config, advice, is_restored):
    repo.save(bullets(*FACTS))
    removed = repo.belief("Vans")
    repo.save(bullets(*FACTS[:3]))
    repo.configure(config)
    assert advice in repo.memory.report()
    assert (repo.cli("restore", removed.id).returncode == 0) == is_restored


def test_an_entry_with_a_secret_is_not_offered(repo):
    repo.save(bullets(*FACTS, f"The key is {AWS_KEY}"))
    repo.save(bullets(*FACTS))
    assert "type it in again without its secret" in repo.memory.report()
