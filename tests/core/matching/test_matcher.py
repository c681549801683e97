"""Which new entries continue which old ones."""

import pytest
from support import bullets

FACTS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")


def test_siblings_from_one_template_are_not_ancestors(history):
    rows = [f"2026-01-{day:02} Daily digest sent to subscribers: {day * 7} opens" for day in range(9, 0, -1)]
    history.save(bullets(*rows[1:]))
    second = history.save(bullets(*rows[:-1]))
    assert history.blame()[0].first_seen.commit == second


def test_another_days_identical_row_is_not_a_return(history):
    rows = [f"2026-01-0{day} Checked the inbox, nothing new" for day in (5, 4, 3, 2, 1)]
    history.save(bullets(*rows[2:]))
    history.save(bullets(*rows[2:4]))
    third = history.save(bullets(rows[0], *rows[2:4]))
    assert history.blame()[0].first_seen.commit == third


def test_a_paragraph_turned_table_row(history):
    first = history.save("The newsletter goes out on Tuesdays through Buttondown.\n")
    history.save("| What | When | How |\n|---|---|---|\n| Newsletter | Tuesdays | Buttondown |\n")
    assert history.blame()[0].first_seen.commit == first


def test_many_merged_into_one_and_one_split(history):
    parts = ["The printer needs files by Monday", "Covers use matte paper", "Shipping goes through Correios"]
    first = history.save(bullets(parts[1]) + FACTS)
    history.save(bullets(*parts) + FACTS)
    history.save(bullets("; ".join(parts)) + FACTS)
    whole = history.belief("matte")
    assert whole.first_seen.commit == first and history.events(whole).count("merged") == 3
    history.save(bullets(*parts) + FACTS)
    halves = history.blame()[:3]
    assert {each.first_seen.commit for each in halves} == {first} and len({each.id for each in halves}) == 3


@pytest.mark.parametrize(
    "returned",
    ["Refunds take five working days through Stripe", "Refunds through Stripe usually take five working days"],
)
def test_a_return_after_deletion(history, returned):
    first = history.save(bullets("Refunds take five working days through Stripe") + FACTS)
    history.save(FACTS)
    history.save(bullets(returned) + FACTS)
    belief = history.belief("Refunds")
    assert (belief.first_seen.commit, belief.since.commit) == (first, first)
    assert history.events(belief) == ["added", "removed", "revived"]


def test_a_return_in_other_words_and_with_a_new_date(history):
    first = history.save(bullets("2026-01-02 Refunds take five working days through Stripe") + FACTS)
    history.save(FACTS)
    history.save(bullets("2026-05-02 Refunds through Stripe usually take five working days") + FACTS)
    assert history.belief("Refunds").first_seen.commit == first
