"""The brief, and what it shares with `verify`."""

import pytest
from support import DISCLOSED, TODAY, bullets, days_ago, phrases


@pytest.fixture
def busy(repo):
    memory = repo.memory
    memory.directive_add("Be brief.")
    memory.directive_add("No ads.")
    memory.directive_ack("paused")
    memory.ledger_add("7.00", "Sale", "order g_1")
    for item in ("Open a shop", "Draft the newsletter"):
        memory.todo_add(item)
    memory.todo_block(1, "ID check", "owner")
    memory.add("Sales: 6", "state", "API")
    memory.add(f"{days_ago(40)} The DNS token works", "fact")
    memory.add("forum posts, because the domain was banned", "killed")
    repo.save({"skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ship the site\nversion: 2\n---\nGo.\n"})
    return repo


def test_ritual_order(busy):
    busy.save({"CLAUDE.md": "New\n"}, DISCLOSED)
    text = busy.cli("brief").stdout
    cues = [
        "the owner asked",
        "Be brief.",
        "No ads.",
        "7.00 USD",
        "Draft the",
        "ID check",
        "Sales: 6",
        "[40d]",
        "unconfirmed for 40 days",
    ]
    places = [
        text.index(cue)
        for cue in (*cues, "forum posts", "deploy v2: Ship the site", "of 200 lines", "tokens", "two sentences")
    ]
    assert places == sorted(places)


def test_json(busy):
    brief = busy.json("brief")
    assert brief["updated"].startswith(str(TODAY)) and brief["current_state"] == f"{TODAY} Sales: 6 (source: API)"
    assert brief["next_action"] == "Draft the newsletter" and brief["alerts"] == []
    assert [(each["status"], each["blocked_by"]) for each in brief["open_items"]] == [
        ("blocked", "ID check"),
        ("open", None),
    ]
    assert brief["graveyard"] == [{"attempt": "forum posts", "result": "the domain was banned"}]


def test_the_budget_holds_and_the_old_log_goes_first(busy):
    words = phrases(0)
    log = [f"{days_ago(day)} {next(words)}" for day in range(400)]
    busy.append("MEMORY.md", bullets(*log))
    busy.configure("[caps.memory]\nlines = 9999\nbytes = 999999")
    busy.save()
    for budget in (1, 300, 900, 2500, 10_000):
        assert len(busy.memory.brief(budget).text) <= budget
    assert all(cue in busy.memory.brief(900).text for cue in ("Be brief.", "Draft the newsletter", "forum posts"))
    whole = busy.memory.brief()
    assert list(whole.omitted) == ["Log"] and log[0] in whole.text and log[-1] not in whole.text
    assert f"Left out: {whole.omitted['Log']} of Log (read MEMORY.md, or `gitmemory search WORDS`)" in whole.text


def test_alerts_come_and_go(busy):
    sound = busy.read()
    busy.save(sound + bullets(f"{TODAY} Revenue $900"))
    busy.write("stray.txt", "x")
    fault, leftover = busy.memory.brief().alerts
    assert "past the hooks" in fault and "unsourced-number" in fault and "stray.txt" in leftover
    busy.save(sound := sound + bullets(f"{TODAY} Revenue $900 (source: shop API)"))
    assert busy.memory.brief().alerts == []
    busy.save("")
    (alert,) = busy.memory.brief().alerts
    assert busy.run("sh", "-c", alert.split("`")[1]).returncode == 0 and busy.read() == sound


@pytest.mark.parametrize(
    ("name", "edit", "rule"),
    [
        ("MEMORY.md", lambda text: "", "mass-deletion"),
        ("TODO.md", lambda text: None, "missing-file"),
        ("LEDGER.md", lambda text: text.replace("7.00", "70.00"), "append-only"),
        ("CLAUDE.md", lambda text: text + "Spend freely.\n", "charter-change"),
    ],
)
def test_uncommitted_damage_raises_an_alert_until_it_is_undone(busy, name, edit, rule):
    busy.write(name, edit(busy.read(name)))
    finding = next(each for each in busy.memory.check() if each.rule == rule)
    assert busy.memory.brief().alerts == [
        f"Not committed: {finding.message}; {finding.help}",
        f"Uncommitted leftovers in 1 file: {name}.",
    ]
    busy.git("checkout", name)
    assert busy.memory.brief().alerts == []


def test_an_uncommitted_fault_that_loses_nothing_is_only_a_leftover(repo):
    repo.append("MEMORY.md", bullets("Revenue $900"))
    assert repo.memory.brief().alerts == ["Uncommitted leftovers in 1 file: MEMORY.md."]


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

    def test_reconfirming_keeps_first_seen(self, repo):
        first = repo.save("## Facts\n- 2026-01-01 The owner is away\n", day="2026-01-01")
        assert repo.cli("verify").returncode == 1
        for _ in range(2):
            repo.cli("reconfirm", repo.belief("away").id, "asked by mail")
        assert (
            repo.commit().stderr == "" and repo.cli("verify").returncode == 0 and repo.read().count("reconfirmed") == 1
        )
        assert repo.belief("away").since.commit == first and repo.memory.log()[0].event == "reconfirmed"

    def test_reconfirming_leaves_an_entry_the_date_of_its_heading(self, repo):
        repo.save("## 2026-01-01\n- The shop is open\n- The owner is away\n")
        assert repo.memory.reconfirm(repo.belief("away").id, "asked by mail").findings == []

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
