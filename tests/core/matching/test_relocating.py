"""An entry that is shortened and put under another heading."""

from text_history import origin, section

SNIPPETS = [
    "Chat summary: the guillotine jams when cardboard stacks exceed forty sheets, Rui noticed during yesterday's shift",
    "Chat summary: lunch was late",
    "Chat summary: the cat is back",
]


def test_a_snippet_that_is_shortened_under_another_heading_and_label_keeps_its_age(history):
    new = section("Workshop", "Limits: guillotine jams on thick cardboard stacks, so feed slowly")
    assert origin(history, [section("Snippets", *SNIPPETS), new], "guillotine")[0] == 0


def test_a_later_days_line_is_not_the_short_form_of_an_earlier_days(history):
    new = section("Workshop 2026-03-09", "Limits: guillotine jams on thick cardboard stacks, so feed slowly")
    assert origin(history, [section("Snippets 2026-03-01", *SNIPPETS), new], "guillotine")[0] == 1
