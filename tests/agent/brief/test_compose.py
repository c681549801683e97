"""The brief: its order, its size and its alerts."""

import pytest
from support import DISCLOSED, TODAY, bullets, days_ago, mostly_slow, phrases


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
        "No ads.",
        "Be brief.",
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
    mostly_slow(
        [
            ("MEMORY.md", lambda text: "", "mass-deletion"),
            ("TODO.md", lambda text: None, "missing-file"),
            ("LEDGER.md", lambda text: text.replace("7.00", "70.00"), "append-only"),
            ("CLAUDE.md", lambda text: text + "Spend freely.\n", "charter-change"),
        ]
    ),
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
