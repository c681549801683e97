"""The repairs that earlier commits left."""

from support import TODAY, Repo, bullets, days_ago


def test_check_shows_and_fixes_the_repairs_that_the_brief_asks_for(repo):
    repo.memory.run(["sh", "-c", "echo '- The shop is live' > MEMORY.md"])
    assert "undated-entry" in repo.memory.brief().text
    done = repo.cli("check")
    assert done.returncode == 0 and "MEMORY.md:1:1: error[undated-entry]" in done.stdout
    assert [each["commit"] for each in repo.json("check")["repairs"]] == [repo.head]
    assert repo.memory.check(fix=True).repairs == [] and f"- {TODAY} The shop is live" in repo.read()


def test_without_setup_only_a_recent_loss_is_in_the_brief(tmp_path):
    plain = Repo.create(tmp_path / "plain")
    plain.save(bullets(*(f"Supplier {number} ships on day {number}" for number in range(30))), day=days_ago(2))
    plain.save(bullets("Ink is dear"), day=days_ago(1))
    assert "loses" in plain.memory.brief().text
    assert "loses" not in plain.at_time(f"{days_ago(-30)}T12:00Z").brief().text
