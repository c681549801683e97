"""`reconfirm` keeps an entry's date and history."""


def test_reconfirming_keeps_first_seen(repo):
    first = repo.save("## Facts\n- 2026-01-01 The owner is away\n", day="2026-01-01")
    assert repo.cli("verify").returncode == 1
    for _ in range(2):
        repo.cli("reconfirm", repo.belief("away").id, "asked by mail")
    assert repo.commit().stderr == "" and repo.cli("verify").returncode == 0 and repo.read().count("reconfirmed") == 1
    assert repo.belief("away").since.commit == first and repo.memory.log()[0].event == "reconfirmed"


def test_reconfirming_leaves_an_entry_the_date_of_its_heading(repo):
    repo.save("## 2026-01-01\n- The shop is open\n- The owner is away\n")
    assert repo.memory.reconfirm(repo.belief("away").id, "asked by mail").findings == []
