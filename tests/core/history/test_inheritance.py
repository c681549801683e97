"""The dates that a merged entry inherits from its parts."""

from text_history import origin, section


def test_a_runs_summary_is_no_older_than_the_run(history):
    versions = [
        section("Run 11", "The sitemap is still being rebuilt"),
        section("Run 12", "The sitemap is still being rebuilt", "Asked the bindery for a new quote"),
        section("Earlier", "Run 12: sitemap, bindery"),
    ]
    assert origin(history, versions, "Run 12") == (1, 1)


def test_a_later_repeat_of_a_part_does_not_move_the_since_of_a_merge(history):
    parts = ["The printer needs files by Monday", "Covers use matte paper"]
    first = section("Print", *parts)
    versions = [first, first + section("Reminders", parts[1]), section("Print", "; ".join(parts))]
    assert origin(history, versions, "matte") == (0, 0)
