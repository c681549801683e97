"""Entries and ledger rows, merged by git through our driver."""

import pytest
from support import bullets, days_ago, mostly_slow, run


def test_through_git_and_into_the_next_brief(repo):
    repo.save(bullets(f"{days_ago(30)} Sales: 5 (source: API)").replace("\n", "\r\n"))
    for branch, number in (("side", "6"), ("other", "7")):
        repo.git("checkout", "-q", "-b", branch, "main")
        repo.memory.add(number, key="Sales", source="API")
        repo.memory.ledger_add("7", f"Seen from {branch}", "order g_1")
        repo.save()
    repo.git("merge", "side")
    assert repo.read().count("\r\n") == 2 and repo.json("ledger")["balances"] == {"USD": "7"}
    assert "Two runs changed the same entry: MEMORY.md lines 1, 2" in repo.memory.brief().alerts[0]
    assert repo.memory.audit() == []


@pytest.mark.parametrize(
    ("ours", "theirs", "is_doubted"),
    mostly_slow(
        [
            ("account acct_1042, order 5001", "account acct_1042, order 5002", False),
            (
                "wallet 0x52908400098527886e0f7030069857d2e4169ee7 order 1",
                "wallet 0x52908400098527886e0f7030069857d2e4169ee7 order 2",
                False,
            ),
            ("invoice 2026-03 #1", "invoice 2026-03 #2", False),
            ("account acct_1042", "account acct_1042", True),
            ("customer id 12", "customer id 12", True),
            ("shop_2", "shop_2", True),
            ("order 5001, part 1 of 2", "order 5001, part 2 of 2", True),
            ("till", "till", True),
        ]
    ),
)
def test_rows_that_are_not_surely_one_are_both_kept_and_a_doubt_is_told(repo, ours, theirs, is_doubted):
    repo.git("branch", "side")
    for branch, source in (("side", theirs), ("main", ours)):
        repo.git("checkout", "-q", branch)
        repo.memory.ledger_add("7", "Sale", source)
        repo.append("LEDGER.md", f"\n<!-- on {branch} -->\n")
        repo.save(message=branch)
    done = repo.run("git", "merge", "side")
    assert (done.returncode, repo.json("ledger")["balances"]) == (0, {"USD": "14"})
    assert ("both are kept" in done.stderr) == is_doubted and repo.cli("audit").returncode == 0


@pytest.mark.slow
def test_a_runs_merge_tells_the_next_brief_of_its_doubt(repo, origin, phone):
    sale = "gitmemory ledger add 7 Sale --source till"
    run(repo, f"{sale}; cd {phone.path}; {sale}; git commit -qam sale; git push -q")
    assert repo.json("ledger")["balances"] == {"USD": "14"} and "both are kept" in repo.memory.brief().alerts[0]
