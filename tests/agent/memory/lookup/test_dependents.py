"""The entries that may rest on a false belief."""

CLAIM = "The supplier charges $12 for shipping"


def test_it_lists_the_entries_that_repeat_it_or_rest_on_it(repo):
    seen = b"shipping 12\nlead time 9 days\n"
    repo.memory.add(CLAIM, kind="fact", evidence=seen)
    name = repo.belief("supplier").id
    repo.memory.add("Our supplier is charging $12 for shipping", source="a phone call")
    repo.memory.add("Decision: raise prices, because the supplier charges $12 for shipping", source="plan")
    repo.memory.add(f"Bundles pay off, going by {name}")
    repo.memory.add("The lead time is 9 days", evidence=seen)
    repo.memory.add("The shop has 12 products", source="the shop")
    repo.memory.add("The supplier is in Leeds")
    repo.memory.todo_add("Put the $12 fee on the pricing page")
    repo.save()
    related = repo.json("retract", name, "that was last year's list")["related"]
    assert sorted(each["why"] for each in related) == [
        "cites it",
        "repeats it",
        "repeats it",
        "rests on the same evidence",
        'uses its figure "$12"',
    ]
    for each in related:
        assert each["text"] in repo.read(each["path"]).splitlines()[each["line"] - 1]
        assert repo.memory.show(each["id"]).live
