"""A false belief is taken out, is told as such, and does not come back in silence."""

import pytest
from support import AWS_KEY, TODAY, bullets, days_ago, mostly_slow, run

from gitmemory import UsageError

CLAIM = "The supplier charges $12 for shipping"


@pytest.fixture
def name(repo):
    repo.memory.add(CLAIM, kind="fact", source="their price list")
    repo.memory.add("The shop is live", kind="fact")
    repo.save()
    return repo.belief("supplier").id


def graves(repo):
    return [(each.attempt, each.result) for each in repo.memory.brief().graveyard]


def test_it_leaves_one_line_in_the_graveyard_and_commits_without_a_word(repo, name):
    head = repo.head
    done = repo.cli("retract", name, "because the invoice says $15")
    line = f'- {TODAY} Retracted: "{CLAIM}", because the invoice says $15 (belief: {name})\n'
    assert (done.returncode, done.stderr, repo.git("rev-parse", "HEAD^"), repo.status) == (0, "", head, "")
    assert line in repo.read().partition("## Graveyard")[2] and repo.read().count("supplier") == 1
    assert graves(repo) == [(CLAIM, "the invoice says $15")]
    assert repo.memory.audit() == repo.memory.check(all=True) == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_its_event_is_retracted_and_the_line_is_a_belief_of_its_own(repo, name, is_committed):
    repo.memory.retract(name, "the invoice says otherwise")
    if is_committed:
        repo.save()
        assert {each.event for each in repo.memory.log()[:2]} == {"retracted", "added"}
        assert repo.memory.status().changes["removed"] == 1
    life, grave = repo.memory.show(name), repo.belief("Retracted")
    assert [each.event for each in life.events] == ["added", "retracted"] and not life.live
    assert (life.retraction, life.events[-1].related) == (grave.text, grave.id) and grave.id != name
    shown = repo.cli("show", name).stdout
    assert "retracted as false" in shown and "the invoice says otherwise" in shown and "restore" not in shown
    assert [each.retracted for each in repo.memory.search("price list")] == [True]
    assert "(retracted as false)" in repo.cli("search", "price list").stdout


@pytest.mark.parametrize(
    ("text", "is_warned"),
    [
        (CLAIM, True),
        ("Shipping: our supplier is charging $12", True),
        ("Prices go up. The supplier charges $12 for shipping, after all", True),
        ("The supplier charges $15 for shipping", False),
        ("The supplier does not charge $12 for shipping", False),
        ("The supplier charges $12 for samples", False),
        ("We charge $12 for the planner", False),
    ],
)
def test_writing_it_again_is_warned_of_and_correcting_it_is_not(repo, name, text, is_warned):
    repo.memory.retract(name, "the invoice says otherwise")
    repo.save()
    findings = repo.memory.add(text, source="a phone call").findings
    assert [(each.rule, "retracted as false" in each.message) for each in findings] == [("dead-idea", True)] * is_warned
    assert ("warning[dead-idea]" in repo.commit().stderr) == is_warned
    assert [each.reason for each in repo.memory.verify().doubts] == ["dead-idea"] * is_warned
    assert ("[today, retracted]" in repo.memory.brief().text) == is_warned


def test_it_is_remembered_after_the_graveyard_loses_the_line(repo, name):
    repo.memory.retract(name, "the invoice says otherwise")
    repo.save()
    repo.save(bullets(f"{TODAY} The shop is live"))
    assert [each.rule for each in repo.memory.add(CLAIM, source="a phone call").findings] == ["dead-idea"]
    repo.save()
    assert [each.rule for each in repo.memory.audit("HEAD^!")] == ["dead-idea"]
    assert [each.event for each in repo.memory.show(name).events] == ["added", "retracted", "revived"]


def test_a_belief_that_has_already_left_the_file_can_be_retracted(repo, name):
    repo.save(bullets(f"{TODAY} The shop is live"))
    repo.memory.retract(name, "the invoice says otherwise")
    repo.save()
    assert [each.event for each in repo.memory.show(name).events] == ["added", "removed", "retracted"]


def test_one_that_was_reworded_or_written_since_the_last_commit_loses_no_words(repo, name):
    repo.write("MEMORY.md", repo.read().replace("charges", "really asks"))
    assert "never committed" in repo.memory.retract(name, "the invoice says otherwise").notes[0]
    repo.memory.add("Blue ink is sold out")
    repo.memory.retract(repo.belief("Blue ink").id, "it is in stock")
    assert repo.commit().returncode == 0 and repo.memory.show(name).events[-1].event == "retracted"
    assert "their price list" in repo.history("refs/gitmemory/replaced")


def test_a_retraction_that_is_typed_by_hand_counts(repo, name):
    repo.save(bullets(f"{TODAY} The shop is live", f'{TODAY} Retracted: "{CLAIM}", because the invoice says otherwise'))
    assert repo.memory.show(name).events[-1].event == "retracted"


@pytest.mark.parametrize(
    "memory",
    mostly_slow(
        [
            f"| Date | Fact |\n|---|---|\n| {days_ago(3)} | The queue is empty |\n| {days_ago(4)} | Ink is dear |\n",
            f'- {days_ago(3)} The queue is "empty" (check: queue)\n  - as seen twice\n- {days_ago(4)} Ink is dear\n',
            f"- {days_ago(3)} The queue is empty, {'and so it goes on ' * 30}\n- {days_ago(4)} Ink is dear\n",
            f"\ufeff## Facts\r\n- {days_ago(3)} 队列 queue 是空的\r\n- {days_ago(4)} Ink is dear\r\n",
            "The queue is empty\n§\nInk is dear\n",
        ]
    ),
    ids=["row", "children", "long", "windows", "divided"],
)
def test_any_shape_of_entry_leaves_one_line_and_nothing_else_changes(repo, memory):
    repo.save(memory)
    name = repo.belief("queue").id
    repo.memory.retract(name, "it is\nfull <b>")
    assert repo.commit().stderr == "" and repo.memory.show(name).events[-1].event == "retracted"
    assert len(graves(repo)) == 1 and graves(repo)[0][1].startswith("it is full")
    assert len(repo.memory.blame()) == 2 and repo.belief("Ink").since.commit != repo.head


def test_what_cannot_be_retracted_is_refused_with_the_way_to_go(repo, name):
    repo.memory.ledger_add("+7 USD", "Planner", "order g_1")
    with pytest.raises(UsageError, match="ledger reverse"):
        repo.memory.retract(repo.belief("Planner", "LEDGER.md").id, "it was refunded")
    for bad, reason, cause in [("zzzzzzzz", "it is false", "not the id of any belief"), (name, " ", "say why")]:
        with pytest.raises(UsageError, match=cause):
            repo.memory.retract(bad, reason)
    done = repo.cli("retract", name, f"the key {AWS_KEY} shows otherwise")
    assert done.returncode == 1 and AWS_KEY not in done.stderr + repo.read()
    repo.memory.retract(name, "the invoice says otherwise")
    with pytest.raises(UsageError, match="already retracted"):
        repo.memory.retract(name, "twice")
    with pytest.raises(UsageError, match="was retracted"):
        repo.memory.reconfirm(name, "their price list")
    with pytest.raises(UsageError, match="graveyard"):
        repo.memory.retract(repo.belief("Retracted").id, "it was true after all")


@pytest.mark.slow
def test_a_run_that_retracts_has_lost_nothing_and_compaction_keeps_the_line(repo, name):
    run(repo, f'gitmemory retract {name} "the invoice says otherwise"')
    assert repo.memory.status().needs == [] and "supplier" not in repo.read().partition("## Graveyard")[0]
    repo.append("MEMORY.md", bullets(*(f"{days_ago(day)} Tidied shelf {day}" for day in range(1, 180))))
    repo.save()
    repo.memory.compact()
    assert len(graves(repo)) == 1
