"""The guesses about what relies on a false belief."""

import pytest
from support import bullets


def guesses(repo, older, claim, later):
    repo.save(bullets(*older, "The van is blue"))
    repo.save(bullets(*older, "The van is blue", claim))
    false = repo.belief(claim).id
    repo.save(bullets(*older, "The van is blue", claim, *later))
    related = repo.memory.retract(false, "the mail was forged").related
    assert all(item.guess and item.text in repo.read(item.path).splitlines()[item.line - 1] for item in related)
    assert [doubt for doubt in repo.memory.verify().doubts if doubt.reason == "rests-on-retracted"] == []
    return [item.why for item in related]


@pytest.mark.parametrize(
    ("claim", "later", "expected"),
    [
        ("Payouts go through HarbourPay", "Mailed HarbourPay our details", ['also names "HarbourPay"']),
        ("Eastgate went bankrupt", "Stopped buying from Eastgate", ['also names "Eastgate"']),
        ("Shipping costs $12", "Put the $12 fee on the page", ['also has the figure "$12"']),
        ("Shipping costs $12", "A frame sells for $120", []),
        ("We have 12 rivals", "We have 12 products", []),
        ("Fees rise in February", "The fair is in February", []),
        ("The depot closes on Friday", "Post the newsletter on Friday", []),
        ("Cheap goods vanish from Search", "Buyers search by colour", []),
    ],
)
def test_only_a_distinctive_name_or_figure_counts(plain, claim, later, expected):
    assert guesses(plain, [], claim, [later]) == expected


def test_a_name_that_was_in_everyday_use_before_does_not_count(plain):
    older = ["We sell on Etsy", "Payouts from Etsy are weekly", "Photos for Etsy are square"]
    assert guesses(plain, older, "Cheap goods are hidden by Etsy", ["Renewed the listing on Etsy"]) == []


def test_a_name_that_a_good_part_of_a_small_memory_uses_does_not_count(plain):
    later = ["We sell on Etsy", "Payouts are weekly (source: the Etsy help page)", "Photos for Etsy are square"]
    assert guesses(plain, [], "Cheap goods are hidden by Etsy", later) == []


def test_a_name_in_a_source_does_not_count(repo):
    repo.memory.add("Payouts go through HarbourPay", "fact")
    repo.memory.add("Refunds are slow", "fact", source="the HarbourPay help page")
    repo.memory.ledger_add("+7 USD", "Planner", "HarbourPay order g_1")
    repo.save()
    assert repo.memory.retract(repo.belief("Payouts").id, "the mail was forged").related == []
