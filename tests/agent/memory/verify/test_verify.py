"""`verify` runs the checks, and lists the beliefs in doubt."""

import pytest
from support import DISCLOSED, TODAY, bullets, days_ago


class TestVerify:
    def test_every_reason_for_doubt(self, repo):
        repo.configure(
            '[checks.dns]\ncommand = "echo no record >&2; exit 3"\n[checks]\nweb = "true"\nslow = {command = "sleep 20", timeout = 0.2}'
        )
        entries = {
            f"{TODAY} The token works (check: dns)": "failed-check",
            f"{TODAY} The sale is on (until: {days_ago(1)})": "expired",
            f"{TODAY} Mail works (check: mail)": "unknown-check",
            f"{TODAY} Deploy with scripts/deploy.sh": "missing-path",
            f"{days_ago(31)} The owner is away": "stale",
            f"{days_ago(99)} The site is up (check: web)": None,
            f"{TODAY} We use Node.js, TODO.md and https://example.com/a/b.html (until: {TODAY})": None,
        }
        repo.save({"MEMORY.md": "## Facts\n" + bullets(*entries), "scripts/deploy.sh": "make\n"})
        repo.save({"scripts/deploy.sh": None})
        result = repo.memory.verify()
        assert {each.text: each.reason for each in result.doubts} == {
            text: reason for text, reason in entries.items() if reason
        }
        assert [each.failure for each in result.checks] == ["exit status 3: no record", "", "timed out after 0.2 s"]

    @pytest.mark.parametrize("limit", [7, 90])
    def test_the_config_says_when_a_belief_is_stale(self, repo, limit):
        repo.configure(f"stale_days = {limit}")
        fresh, stale = f"{days_ago(limit)} The shop is open", f"{days_ago(limit + 1)} The owner is away"
        repo.save("## Facts\n" + bullets(fresh, stale))
        for doubts in (repo.memory.verify().doubts, repo.memory.brief().doubts):
            assert [(each.text, each.message) for each in doubts] == [(stale, f"unconfirmed for {limit + 1} days")]

    def test_only_committed_config_runs_and_never_from_a_hook(self, repo):
        repo.append(".gitmemory.toml", '[checks]\nmark = "touch ran"\n')
        repo.memory.add("It holds (check: mark) (check: touch ran)")
        repo.memory.verify()
        repo.commit(DISCLOSED)
        repo.memory.add("More")
        repo.commit()
        repo.memory.brief()
        assert not (repo.path / "ran").exists()
        repo.memory.verify()
        assert (repo.path / "ran").exists()


def test_a_missing_version_of_a_mentioned_file_is_named_and_the_other_doubts_are_found(plain):
    memory = bullets("`load_prices` is in shop.py", "`ship` is in post.py")
    plain.save({"MEMORY.md": memory, "shop.py": "def load_prices(): ...\n", "post.py": "def ship(): ...\n"})
    blob = plain.git("rev-parse", "HEAD:shop.py").strip()
    plain.save({"shop.py": "def read_prices(): ...\n", "post.py": "def send(): ...\n"})
    (plain.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    output = plain.cli("verify").stdout
    assert "post.py no longer has ship" in output
    assert "not compared with the code that they mention: shop.py cannot be read" in output
