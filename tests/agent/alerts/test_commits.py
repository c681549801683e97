"""The repairs that earlier commits left."""

from support import TODAY


def test_check_shows_and_fixes_the_repairs_that_the_brief_asks_for(repo):
    repo.memory.run(["sh", "-c", "echo '- The shop is live' > MEMORY.md"])
    assert "undated-entry" in repo.memory.brief().text
    done = repo.cli("check")
    assert done.returncode == 0 and "MEMORY.md:1:1: error[undated-entry]" in done.stdout
    assert [each["commit"] for each in repo.json("check")["repairs"]] == [repo.head]
    assert repo.memory.check(fix=True).repairs == [] and f"- {TODAY} The shop is live" in repo.read()
