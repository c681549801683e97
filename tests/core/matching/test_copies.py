"""Which copy of a repeated line continues which, and how old a repeat is."""

import pytest
from text_history import origin, section

ROUTINE = "All checks passed"
DEEDS = ["Rebuilt the sitemap", "Refunded a torn planner", "Asked the bindery for a quote", "Moved the newsletter"]
LESSON = "The bindery refuses linen covers during humid summer weeks"


def origins_of_copies(history, versions, text):
    """Which of the versions is the `first_seen` of each entry with this text, from the top down."""
    commits = [history.save(version) for version in versions]
    return [commits.index(belief.first_seen.commit) for belief in history.blame() if belief.text == text]


def reports(title, *numbers):
    return "".join(section(title.format(number), DEEDS[number - 1], ROUTINE) for number in numbers)


@pytest.mark.parametrize("title", ["Run {}", "2026-03-0{}", "第{}轮"])
def test_a_line_that_every_report_has_is_as_old_as_its_own_report(history, title):
    versions = [reports(title, 1), reports(title, 2, 1), reports(title, 3, 2)]
    assert origins_of_copies(history, versions, ROUTINE) == [2, 1]


def test_a_routine_line_is_not_the_return_of_an_earlier_reports(history):
    versions = [reports("Run {}", *numbers) for numbers in ([1], [2, 1], [2], [3, 2])]
    assert origins_of_copies(history, versions, ROUTINE) == [3, 1]


def test_a_report_that_comes_back_has_its_own_copy(history):
    versions = [reports("Run {}", *numbers) for numbers in ([1], [2, 1], [3, 2, 1], [3, 2], [3], [3, 1])]
    assert origins_of_copies(history, versions, ROUTINE) == [2, 0]


def test_copies_stay_with_their_headings_when_the_title_changes(history):
    versions = [f"# Memory, edition {last}\n" + reports("Run {}", *range(last, 0, -1)) for last in (1, 2, 3)]
    assert origins_of_copies(history, versions, ROUTINE) == [2, 1, 0]


def test_copies_follow_their_neighbours_to_renamed_headings(history):
    post, print_shop = section("Post", DEEDS[0], ROUTINE), section("Print", DEEDS[1], ROUTINE)
    renamed = print_shop.replace("Print", "Bindery") + post.replace("Post", "Couriers")
    assert origins_of_copies(history, [post, post + print_shop, renamed], ROUTINE) == [1, 0]


def test_a_fact_that_stands_twice_keeps_its_age_when_it_moves(history):
    fact = "Refunds take five days"
    versions = [section("Facts", fact), section("Facts", fact) + section("Post", fact), section("Money", fact)]
    assert origins_of_copies(history, versions, fact) == [0]


def test_a_rewrite_of_a_repeated_entry_dates_from_the_first_copy(history):
    first = section("Spring", "Customs wants a paper invoice")
    both = section("Autumn", "Customs wants a paper invoice") + first
    versions = [first, both, section("Lessons", "Customs always wants a paper invoice")]
    assert origin(history, versions, "Customs") == (0, 0)


def test_a_pointer_that_every_section_gains_continues_nothing(history):
    titles = ["Covers", "Paper", "Boxes"]
    old = section("Covers", "Linen swatches and quotes are in `docs/archive/covers-2025.md`, sorted by mill")
    pointers = "".join(section(title, f"More: `docs/archive/full.md#{title.lower()}`") for title in titles)
    assert origin(history, [old, pointers], "#covers") == (1, 1)


@pytest.mark.parametrize(("day", "first"), [("2026-03-01", 0), ("2026-03-20", 2)])
def test_a_repeated_line_filed_under_an_earlier_day_is_no_new_report(history, day, first):
    line = "The bindery only takes orders by post"
    one, two = section("2026-03-10", line), section("2026-03-11", line)
    assert origin(history, [one, one + two, section(day, line)], "bindery") == (first, first)


@pytest.mark.parametrize("again", [LESSON, "The bindery refuses linen covers during humid weeks"])
def test_a_statement_copied_into_later_reports_is_as_old_as_its_first_copy(history, again):
    one, two = section("2026-03-01", LESSON), section("2026-03-02", again)
    versions = [one, one + two, section("2026-03-03", again)]
    assert origin(history, versions, "bindery") == (0, 0)


def test_a_repeat_has_its_own_id_and_is_logged_as_added(history):
    first = section("Print", LESSON)
    assert origins_of_copies(history, [first, first + section("Lessons", LESSON)], LESSON) == [0, 0]
    assert len({belief.id for belief in history.blame()}) == 2
    assert [event.event for event in history.log()] == ["added", "added"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"2026-03-01 {LESSON}", f"2026-03-09 {LESSON}"),
        (f"{LESSON} above 30 degrees", f"{LESSON} above 25 degrees"),
        (LESSON, LESSON.replace("refuses", "never refuses")),
    ],
)
def test_a_near_copy_with_another_date_figure_or_polarity_is_new(history, old, new):
    first = section("Print", old)
    assert origins_of_copies(history, [first, first + section("Lessons", new)], new) == [1]
