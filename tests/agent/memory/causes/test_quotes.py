"""A quote is nearly word for word. Entries that only resemble each other are not linked."""

import pytest
from support import bullets

from gitmemory.agent.memory.causes.graph import load_graph
from gitmemory.agent.memory.causes.quotes import is_quote

CLAIM = "2026-01-12 From 1 February Gumroad Discover hides products priced under $15 (source: inbox)"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (CLAIM, "May I raise the price to $19? Gumroad will hide products under $15 from 1 February."),
        (CLAIM, "Decision: reprice, because Gumroad Discover hides products priced under $15"),
        (
            "Lesson: the printer rejects files without bleed marks",
            "Redo it, as the printer rejects files without bleed marks",
        ),
        ("供应商每次运费收取十二美元", "因为供应商每次运费收取十二美元，所以改为自取"),
    ],
)
def test_a_text_that_repeats_the_claim_quotes_it(source, text):
    assert is_quote(source, text)


@pytest.mark.parametrize(
    "text",
    [
        "From 1 February Gumroad Discover hides products priced under $10",
        "From 1 March Gumroad Discover hides products priced under $15",
        "From 1 February Gumroad Discover does not hide products priced under $15",
        "From 1 February Gumroad Discover promotes products priced under $15",
        "From 1 February Etsy Discover hides products priced under $15",
        "Under $15, the price of our products hides nothing that Gumroad could discover",
        "Gumroad pays out in February",
    ],
)
def test_another_figure_day_verdict_subject_or_order_is_no_quote(text):
    assert not is_quote(CLAIM, text)


def test_a_few_words_occur_together_by_chance():
    assert not is_quote("The shop is live", "Tell the owner that the shop is live")
    assert not is_quote(
        "Logged to `task-execution-log.jsonl`", "The dashboard reads the logged task-execution-log.jsonl"
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["Checked the inbox and the dashboard, nothing new arrived"] * 2,
        ["Checked the inbox and the dashboard, nothing new arrived" + end for end in ("", "; fixed a footer link")],
        [f"Published the {name} planner listing with three preview images" for name in ("meal", "budget")],
    ],
)
def test_routine_lines_are_not_linked(repo, lines):
    entries = [f"2026-01-1{day} {line}" for day, line in enumerate(lines)]
    repo.save(bullets(entries[0]))
    repo.save(bullets(*entries))
    assert load_graph(repo.memory._open()).led_to([entry.id for entry in repo.memory.blame("MEMORY.md")][:1]) == []


def test_an_entry_does_not_rest_on_a_later_one(repo):
    decision = "2026-01-11 Decision: raise the price soon, because Gumroad Discover hides products priced under $15"
    repo.save(bullets(decision))
    repo.save(bullets(decision, CLAIM))
    assert load_graph(repo.memory._open()).rests_on(repo.belief("Decision").id) == []


@pytest.mark.parametrize(("opening", "count"), [("Decision: we bundle the planners", 1), ("A seller warned", 0)])
def test_within_one_commit_only_a_plain_direction_counts(repo, opening, count):
    repo.save(bullets(CLAIM, f"2026-01-12 {opening} today, as Gumroad Discover hides products priced under $15"))
    assert len(load_graph(repo.memory._open()).rests_on(repo.belief("today").id)) == count
