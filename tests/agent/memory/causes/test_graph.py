"""What an entry rests on, and what it led to."""

import random

import pytest
from support import bullets

from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.agent.memory.causes.links import Unfollowed
from gitmemory.core.history.ids import format_1_id

CLAIM = "From 1 February Gumroad Discover hides products priced under $15"
FACT = f"2026-01-12 {CLAIM} (source: inbox)"
NOTE = "memory/2026-01-11.md"


def graph(repo):
    return load_graph(repo.memory._open())


def summary(links):
    return [(link.depth, link.link, link.state) for link in links]


@pytest.fixture
def fact(repo):
    repo.save(bullets(FACT))
    return repo.belief("Discover").id


def answer(repo):
    (need,) = [need for need in repo.memory.status().needs if need.kind in ("question", "blocked")]
    repo.memory.answer(need.id, "Go ahead.")


@pytest.mark.slow
@pytest.mark.parametrize("is_committed", [False, True])
def test_an_answer_rests_on_its_question_even_when_that_is_gone(repo, fact, is_committed):
    repo.memory.ask("May I raise the price to $19? Gumroad will hide products under $15 from 1 February.")
    if is_committed:
        repo.save()
    answer(repo)
    repo.save()
    assert summary(graph(repo).led_to([fact])) == [(1, "quote", "done"), (2, "answer", "live")]
    repo.memory.directive_ack("Raised it on every listing, and told the newsletter's readers about the change as well")
    repo.save({"TODO.md": "# To do\n"})
    assert summary(graph(repo).led_to([fact])) == [(1, "quote", "done"), (2, "answer", "live")]
    repo.memory.directive_retire("Go ahead")
    assert [link.state for link in graph(repo).led_to([fact])] == ["done", "retired"]


def test_an_answer_rests_on_a_blocked_task_and_not_on_the_mark_that_it_quotes(repo, fact):
    repo.memory.todo_add("Subscribe to Pro", because=fact)
    repo.memory.todo_block("Subscribe", "a card", "owner")
    repo.save()
    answer(repo)
    assert summary(graph(repo).led_to([fact])) == [(1, "declared", "live"), (2, "answer", "live")]


def test_a_replaced_value_does_not_pass_its_causes_on(repo, fact):
    repo.save(bullets(FACT, f"2026-01-13 Price: $19 (source: shop) (because: {fact})"))
    price = repo.belief("Price: ").id
    early = f"2026-01-14 Bought a banner (because: {price})"
    repo.append("MEMORY.md", bullets(early))
    repo.save()
    repo.save(bullets(FACT, "2026-01-15 Price: $9 (source: shop)", early))
    repo.append("MEMORY.md", bullets(f"2026-01-16 Printed flyers (because: {price})"))

    links = graph(repo).led_to([fact])
    assert [(link.id, link.live) for link in links] == [(price, False), (repo.belief("banner").id, True)]
    assert "$19" in links[0].text
    since_step = graph(repo).first_step_of_value(price)
    assert [link.id for link in graph(repo).led_to([price], since_step)] == [repo.belief("flyers").id]


def test_a_rewording_that_drops_the_mark_keeps_the_link(repo, fact):
    repo.save(bullets(FACT, f"2026-01-13 We sell the planner in a bundle (because: {fact})"))
    repo.save(bullets(FACT, "2026-01-13 We sell the planner in a bundle."))
    assert summary(graph(repo).led_to([fact])) == [(1, "declared", "live")]
    assert graph(repo).causes_of_live_entries() == {fact}


def test_a_link_follows_a_merge(repo, fact):
    first, second = "The printer in Lyon needs bleed marks", "Proofs from that workshop take three working days"
    repo.save(bullets(FACT, first, second))
    ids = [repo.belief(word).id for word in ("Lyon", "Proofs")]
    repo.save(bullets(FACT, f"{first}; {second.lower()}"))
    repo.append(
        "MEMORY.md",
        bullets(
            *(f"Order {name} early (because: {cited})" for name, cited in zip(("cards", "maps"), ids, strict=True))
        ),
    )
    assert len(graph(repo).led_to([repo.belief("Lyon").id])) == 2


def test_a_reversed_row_is_not_live_and_protects_no_cause(repo, fact):
    repo.memory.ledger_add("-10", "Pro plan", source="invoice 7", because=fact)
    repo.save()
    assert graph(repo).causes_of_live_entries() == {fact}
    repo.memory.ledger_reverse("Pro plan")
    assert {link.state for link in graph(repo).led_to([fact])} == {"reversed"}
    assert graph(repo).causes_of_live_entries() == set()


def test_an_id_of_format_1_is_followed_and_an_unknown_one_is_reported(repo, fact):
    old_id = format_1_id(repo.belief("Discover").first_seen.date, "MEMORY.md", (FACT, (), 0))
    repo.append("MEMORY.md", bullets(f"2026-01-13 Bought a banner (because: {old_id}, zzzz2222)"))
    banner = repo.belief("banner").id
    assert [link.id for link in graph(repo).rests_on(banner)] == [fact]
    assert graph(repo).unfollowed == [Unfollowed("zzzz2222", banner, "MEMORY.md")]


@pytest.mark.parametrize("is_committed", [False, True])
def test_links_lead_out_of_the_notes_and_into_them(repo, is_committed):
    repo.save({NOTE: bullets(CLAIM)})
    repo.save(bullets(FACT))
    fact = repo.belief("Discover", "MEMORY.md").id
    repo.write("memory/2026-01-13.md", bullets(f"Bought a banner (because: {fact})"))
    if is_committed:
        repo.save()

    note = repo.belief("Discover", NOTE).id
    links = graph(repo).led_to([note])
    assert summary(links) == [(1, "note", "live"), (2, "declared", "live")]
    assert [link.id for link in graph(repo).rests_on(links[-1].id)] == [fact, note]


def test_a_note_rests_on_a_belief_that_it_quotes(repo, fact):
    repo.save({NOTE: bullets("Worried all day that Gumroad Discover hides products priced under $15")})
    (link,) = graph(repo).led_to([fact])
    assert (link.path, link.line, link.link) == (NOTE, 1, "quote")
    assert [cause.id for cause in graph(repo).rests_on(link.id)] == [fact]


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_links_of_many_notes_are_those_of_each(repo, is_committed):
    repo.save({NOTE: bullets(CLAIM, "Swept the workshop floor")})
    repo.save(bullets(FACT, "The courier collects parcels from the harbour depot every second Tuesday"))
    later_note = "memory/2026-01-13.md"
    quote = "Annoyed all day that the courier collects parcels from the harbour depot every second Tuesday"
    repo.write(later_note, bullets(quote, "Watered the plants"))
    if is_committed:
        repo.save()

    ids = [belief.id for path in ("MEMORY.md", NOTE, later_note) for belief in repo.memory.blame(path)]
    one_by_one = {name: (graph(repo).rests_on(name, 3), graph(repo).led_to([name], max_depth=3)) for name in ids}
    assert {link.link for causes, _ in one_by_one.values() for link in causes} == {"note", "quote"}
    assert graph(repo).links_of_each(ids, 3) == one_by_one


def find_distances(start, neighbours):
    distances = {start: 0}
    for _ in neighbours:
        for node, distance in list(distances.items()):
            for neighbour in neighbours[node]:
                distances.setdefault(neighbour, distance + 1)
    del distances[start]
    return distances


@pytest.mark.parametrize("seed", range(4))
def test_both_directions_give_the_shortest_paths_even_with_cycles(repo, seed):
    rng = random.Random(seed)
    texts = [" ".join("".join(rng.choices("bcdfghklmnp", k=6)) for _ in range(3)) for _ in range(20)]
    repo.save(bullets(*texts))
    ids = [belief.id for belief in repo.memory.blame("MEMORY.md")]
    causes = {name: rng.sample(ids, rng.randint(1, 2)) for name in ids}  # with no root, there must be a cycle
    repo.save(bullets(*(f"{text} (because: {', '.join(causes[name])})" for text, name in zip(texts, ids, strict=True))))
    effects = {name: [other for other in ids if name in causes[other]] for name in ids}

    links = graph(repo)
    for name in ids:
        for found, neighbours in ((links.rests_on(name), causes), (links.led_to([name]), effects)):
            distances = find_distances(name, neighbours)
            assert {link.id: link.depth for link in found} == distances
            assert [link.depth for link in found] == sorted(distances.values())
            assert all(link.id in neighbours[link.parent] for link in found)
        assert links.links_of_each([name], 2)[name] == (links.rests_on(name, 2), links.led_to([name], max_depth=2))
