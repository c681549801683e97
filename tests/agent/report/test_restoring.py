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
        ("[caps.memory]\nlines = 4", "brings back only this entry.", True),
        ("[caps.memory]\nlines = 3", "MEMORY.md has 4 lines, over its cap of 3.", False),
        ("[caps.memory]\nbytes = 100", "MEMORY.md has 115 bytes, over its cap of 100.", False),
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
    page = repo.memory.report()
    assert "brings back only this entry" not in page and "would be refused" in page and AWS_KEY not in page


def test_the_heading_that_comes_back_counts_against_the_cap(repo):
    repo.save(f"## Shop\n{bullets(*FACTS[:3])}\n## Fleet\n{bullets(FACTS[3])}")
    repo.save(f"## Shop\n{bullets(*FACTS[:3])}")
    repo.configure("[caps.memory]\nlines = 6")
    assert "MEMORY.md has 7 lines, over its cap of 6" in repo.memory.report()


def test_a_rehearsal_writes_nothing(repo):
    repo.save(bullets(*FACTS))
    repo.save(bullets(*FACTS[:3]))
    assert "brings back only this entry" in repo.memory.report()
    assert not repo.git("status", "--porcelain")
