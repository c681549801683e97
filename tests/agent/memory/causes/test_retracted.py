"""What rests on a retracted belief is in doubt until it is reconfirmed, replaced or removed."""

import pytest
from support import TODAY, bullets

from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.agent.memory.causes.retracted import find_resting_on_retracted


def doubts(repo):
    return sorted(doubt.entry.id for doubt in find_resting_on_retracted(repo.memory._open()))


def add(repo, text, *causes):
    added = repo.memory.add(text, kind="fact", source="inbox", because=causes)
    repo.save()
    return added.id


@pytest.fixture
def chain(repo):
    false = add(repo, "The marketplace hides cheap products from its search page")
    middle = add(repo, "We sell bundles only", false)
    return false, middle, add(repo, "The banner shows three planners", middle)


def test_a_forgotten_cause_raises_no_doubt(repo, chain):
    repo.memory.forget(chain[0])
    assert doubts(repo) == []


@pytest.mark.slow
def test_only_a_later_reconfirmation_ends_the_doubt_and_only_for_its_entry(repo, chain):
    false, middle, last = chain
    repo.memory.reconfirm(last, "the shop page")
    repo.save()
    repo.memory.retract(false, "the mail was phishing", commit=True)
    assert doubts(repo) == sorted([middle, last])
    repo.memory.reconfirm(middle, "the sales dashboard")
    add(repo, "Single planners are unlisted", middle)
    assert doubts(repo) == [last]


def test_a_line_reconfirms_a_task_even_after_the_line_is_gone(repo, chain):
    task = repo.memory.todo_add("Subscribe to Pro", because=chain[0]).id
    repo.memory.retract(chain[0], "the mail was phishing")
    repo.save()
    assert task in doubts(repo)
    before = repo.read()
    repo.save(before + bullets(f'{TODAY} Reconfirmed: "Subscribe to Pro" (belief: {task}) (source: the owner)'))
    repo.save(before)
    assert doubts(repo) == sorted(chain[1:])


@pytest.mark.slow
def test_a_retraction_is_lifted_once_its_line_is_gone_and_its_entry_is_back(repo, chain):
    repo.memory.retract(chain[0], "the mail was phishing", commit=True)
    repo.memory.forget(repo.belief("Retracted").id)
    repo.save()
    assert doubts(repo) == sorted(chain[1:])
    repo.memory.restore(chain[0])
    assert doubts(repo) == []


@pytest.mark.slow
def test_an_undo_raises_doubts_until_it_is_undone(repo, chain):
    undone = repo.memory.undo(repo.git("rev-parse", "HEAD~2"))
    assert doubts(repo) == sorted(chain[1:])
    assert load_graph(repo.memory._open()).describe(chain[0]).state == "retracted"
    repo.memory.undo(undone.commit)
    assert doubts(repo) == []


@pytest.mark.slow
def test_an_undone_value_leaves_what_rests_on_the_restored_one_alone(repo):
    price = add(repo, "Postage: $4")
    add(repo, "We post the planners ourselves", price)
    false_commit = repo.save(repo.read().replace("$4", "$40"))
    courier = add(repo, "A courier is cheaper", price)
    repo.memory.undo(false_commit)
    add(repo, "Stamps are in the drawer", price)
    assert doubts(repo) == [courier]


@pytest.mark.slow
def test_a_shallow_clone_knows_the_false_belief_from_its_retraction(repo, chain, tmp_path):
    repo.memory.retract(chain[0], "the mail was phishing", commit=True)
    clone = repo.clone(tmp_path / "shallow", "--depth=1")
    assert doubts(clone) == sorted(chain[1:])
    assert load_graph(clone.memory._open()).unfollowed == []


@pytest.mark.parametrize(
    ("message", "is_settled"), [("Work", True), ("Work\n\nMemory-Run: 20260302T090000-k3x9", False)]
)
def test_only_the_owner_reconfirms_a_directive(repo, chain, message, is_settled):
    repo.memory.directive_add(f"Raise the price (because: {chain[0]})")
    repo.memory.retract(chain[0], "the mail was phishing", commit=True)
    (order,) = set(doubts(repo)) - set(chain)
    line = f'{TODAY} Reconfirmed: "Raise the price" (belief: {order}) (source: the owner)'
    repo.save(repo.read() + bullets(line), message)
    assert (order not in doubts(repo)) is is_settled
