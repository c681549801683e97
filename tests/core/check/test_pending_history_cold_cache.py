"""How much history the commit hook reads when the cache is empty."""

import shutil

import pytest
from sample_histories import long_history
from support import TODAY, bullets


def test_a_hook_makes_no_first_pass_and_still_knows_a_restored_entry(plain):
    long_history(plain, 400)
    old = plain.git("show", "HEAD~300:MEMORY.md").splitlines()[0]
    plain.adopt()
    for file in (plain.path / ".git/gitmemory/cache").iterdir():  # which init has warmed
        file.unlink()
    plain.write("MEMORY.md", bullets(f"{TODAY} Idea: try a newsletter") + plain.read() + old + "\n")
    assert plain.commit().returncode == 0
    assert not list(plain.path.glob(".git/gitmemory/cache/lineage-*"))


@pytest.mark.slow
def test_a_cold_hook_reads_all_before_it_refuses_and_else_says_that_it_did_not(plain):
    long_history(plain, 400)
    old = plain.git("show", "HEAD~350:MEMORY.md").splitlines()[0]
    plain.adopt()
    kept, cache = plain.read(), plain.path / ".git/gitmemory/cache"
    idea = bullets(f"{TODAY} Idea: try a paid newsletter")

    shutil.rmtree(cache)
    plain.write("MEMORY.md", idea + kept)
    cold = plain.commit()
    assert cold.returncode == 0 and "only the recent history was searched" in cold.stderr

    plain.save(bullets(f"{TODAY} Killed: a paid newsletter, because no one bought") + kept)
    plain.save(kept)
    shutil.rmtree(cache)
    plain.write("MEMORY.md", idea + kept + old + "\n")  # which has no date, but is only put back
    assert plain.commit().returncode == 0 and plain.memory.audit("HEAD^!")[0].rule == "dead-idea"

    plain.save(kept)
    plain.write("MEMORY.md", bullets(f"{TODAY} Idea: try a paid newsletter again") + kept)
    warm = plain.commit()
    assert "killed before" in warm.stderr and "only the recent" not in warm.stderr
