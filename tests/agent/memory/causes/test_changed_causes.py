"""Links and doubts after a cause is reworded, squashed, restored, or retracted on the day of a check."""

import re

import pytest

pytestmark = pytest.mark.slow

RATE = "Supplier Norvik raised the wholesale rate"


def add(repo, text, *causes):
    written = repo.memory.add(text, source="mail from the mill", because=list(causes))
    repo.save()
    return written.id


def doubts(repo):
    return [doubt.id for doubt in repo.memory.verify().doubts if doubt.reason == "rests-on-retracted"]


@pytest.mark.parametrize(
    ("old", "new", "is_linked"),
    [
        (RATE, "Supplier Norvik has put up the wholesale rate", True),
        ("Supplier Norvik raisd the wholsale rate", RATE, True),
        ("Norvik paper prices go up by 40% in March", "Norvik paper prices increase by 40% from March", True),
        ("Norvik paper prices go up by 40% in March", "Norvik paper prices go up by 4% in March", False),
        (RATE, "Supplier Norvik never raised the wholesale rate", False),
        ("Paper stock: thick matte cream", "Paper stock: thick glossy cream", False),
    ],
)
def test_a_retraction_reaches_what_rests_on_a_paraphrase_but_not_on_another_value(repo, old, new, is_linked):
    cause = add(repo, old)
    effect = add(repo, "Look for a second printer", cause)
    repo.save(repo.read().replace(old, new))

    related = repo.memory.retract(cause, "the mail was phishing", commit=True).related
    expected = [effect] if is_linked else []
    assert [entry.id for entry in related if entry.link] == expected
    assert doubts(repo) == expected


@pytest.mark.parametrize("is_task", [False, True])
def test_the_same_check_settles_each_retraction_of_one_day(repo, is_task):
    causes = [add(repo, text) for text in (RATE, "Buyers want thin notebooks", "The warehouse closes soon")]
    if is_task:
        effect = repo.memory.todo_add("Look for a second printer", because=causes).id
        repo.save()
    else:
        effect = add(repo, "Look for a second printer", *causes)

    for cause in causes:
        repo.memory.retract(cause, "the mail was phishing", commit=True)
        assert doubts(repo) == [effect]
        repo.memory.reconfirm(effect, "asked the supplier by phone")
        repo.save()
        assert doubts(repo) == []


def test_restore_says_how_to_lift_the_retraction(repo):
    cause = add(repo, RATE)
    effect = add(repo, "Look for a second printer", cause)
    repo.memory.retract(cause, "the mail was phishing", commit=True)

    notes = repo.memory.restore(cause, commit=True).notes
    assert doubts(repo) == [effect]
    repo.memory.forget(re.search(r"gitmemory forget (\w+)", " ".join(notes))[1])
    repo.save()
    assert doubts(repo) == []


def test_why_takes_an_id_from_before_a_squash(repo):
    repo.save("# Memory\n")
    start = repo.git("rev-parse", "HEAD").strip()
    old_id = add(repo, RATE)
    repo.save(repo.read().replace(RATE, f"{RATE} for spring"))
    effect = add(repo, "Look for a second printer", old_id)
    repo.git("reset", "--soft", start)
    repo.save()

    why = repo.memory.why(old_id)
    assert why.id != old_id
    assert RATE in why.text
    assert [entry.id for entry in why.led_to] == [effect]


def test_an_undone_paraphrase_casts_no_doubt_on_what_rests_on_the_restored_wording(repo):
    true_text = "Orders ship from the old depot near the wide river"
    cause = add(repo, true_text)
    add(repo, "We post the planners ourselves", cause)
    false_commit = repo.save(repo.read().replace(true_text, "Orders ship from the old depot via costly vans"))
    budget = add(repo, "Delivery needs a budget", cause)
    repo.memory.undo(false_commit)
    add(repo, "Stamps are in the drawer", cause)
    assert doubts(repo) == [budget]
