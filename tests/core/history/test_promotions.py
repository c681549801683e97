"""A promoted belief was first seen in its note."""

import pytest
from sample_histories import JOTTED, LATER, NOTE, OTHER_LINES, PROMOTED, with_note
from support import TODAY, bullets, mostly_slow


@pytest.fixture
def noted(repo):
    return with_note(repo)


def test_a_promoted_belief_dates_from_its_note_as_a_guess(noted):
    made = noted.save(bullets(PROMOTED), day="2026-03-05")
    (belief,), (alone,) = noted.memory.blame(), noted.memory.blame(notes=False)
    assert (belief.first_seen.path, belief.first_seen.date[:10], belief.inferred) == (NOTE, "2026-03-01", True)
    assert (alone.first_seen.path, alone.first_seen.commit, alone.inferred) == ("MEMORY.md", made, False)
    assert belief.id == alone.id and belief.since == alone.since and f"· maybe from {NOTE}" in noted.cli("blame").stdout
    assert noted.memory.at("HEAD", file="MEMORY.md").entries == [belief]


@pytest.mark.parametrize(
    ("note", "belief"),
    mostly_slow(
        [
            ("आज पता चला कि कागज़ का गोदाम अब ल्यों शहर में है", "कागज़ का गोदाम अब ल्यों शहर में"),
            ("今天得知纸张供应商把仓库搬到了里昂,送货需要四天", "纸张供应商把仓库搬到了里昂"),
            (
                "Anruf—Größere Päckchen liefert Müller künftig v2.1 über Köln",
                "Müller liefert größere Päckchen über Köln, v2.1",
            ),
        ]
    ),
)
def test_in_other_scripts(noted, note, belief):
    noted.save({LATER: bullets(note)}, day="2026-03-02")
    noted.save(bullets(belief), day="2026-03-05")
    assert noted.memory.blame()[0].first_seen.path == LATER


@pytest.mark.slow
def test_show_log_and_the_report_tell_the_move(noted):
    noted.save(bullets(PROMOTED), day="2026-03-05")
    life = noted.memory.show(noted.memory.blame()[0].id)
    added, moved = life.events
    assert (added.event, added.path, added.text, life.first_seen.path) == ("added", NOTE, JOTTED, NOTE)
    assert (moved.event, moved.previous_path, moved.related, moved.inferred) == ("moved", NOTE, added.id, True)
    assert noted.memory.log(grep="Lyon") == [moved, added] and f"from {NOTE}" in noted.cli("log").stdout
    assert (
        f"added to MEMORY.md, maybe from {NOTE}" in noted.cli("show", life.id).stdout
        and moved.evidence in noted.memory.report()
    )
    assert [each.event for each in noted.memory.log(notes=False)] == ["added"]
    assert f"in {NOTE} (a guess)" in life.facts[0]


@pytest.mark.slow
def test_the_same_words_are_no_guess_even_before_the_commit_and_after_the_note_is_gone(noted):
    noted.save({NOTE: None, LATER: "- Other\n"})
    noted.write("MEMORY.md", bullets(f"{TODAY} {OTHER_LINES[0]}"))
    assert [(each.first_seen.path, each.inferred) for each in noted.memory.blame()] == [(NOTE, False)]


@pytest.mark.slow
def test_it_is_followed_through_later_rewrites_to_the_earliest_note(noted):
    noted.save({LATER: bullets(JOTTED)}, day="2026-03-02")
    noted.save(bullets(PROMOTED), day="2026-03-05")
    noted.save(bullets(PROMOTED.replace("four", "five")), day="2026-03-06")
    assert [(each.first_seen.path, each.since.date[:10]) for each in noted.memory.blame()] == [(NOTE, "2026-03-06")]


@pytest.mark.slow
def test_a_topic_note_may_be_promoted_to_and_a_days_note_not(noted):
    noted.save({"memory/suppliers.md": bullets(PROMOTED), LATER: bullets(PROMOTED)}, day="2026-03-02")
    origins = [noted.memory.blame(path)[0].first_seen.path for path in ("memory/suppliers.md", LATER)]
    assert origins == [NOTE, LATER]


@pytest.mark.parametrize(
    ("note", "belief"),
    mostly_slow(
        [
            (JOTTED, "The paper supplier wants to be paid by transfer"),
            ("The staging deploy of the shop works", "The staging deploy of the shop fails"),
            ("The spring poster campaign sold 5 copies", "The spring poster campaign sold 90 copies"),
            ("We use the courier for heavy parcels", "We do not use the courier for heavy parcels"),
            ("The weekly backup goes to the host Birch", "The weekly backup goes to the host Alder"),
        ]
    ),
)
def test_a_note_that_says_something_else_is_no_origin(noted, note, belief):
    noted.save({LATER: bullets(note)}, day="2026-03-02")
    noted.save(bullets(belief), day="2026-03-05")
    assert noted.memory.blame()[0].first_seen.path == "MEMORY.md"


@pytest.mark.parametrize("is_later", mostly_slow([False, True]))
def test_nor_is_one_of_the_same_commit_or_a_later_one(noted, is_later):
    belief = bullets("The walrus in the harbour eats herring at dawn")
    made = noted.save({"MEMORY.md": belief, LATER: "- Other\n" if is_later else belief}, day="2026-03-02")
    noted.save({LATER: belief})
    assert [(each.first_seen.commit, each.inferred) for each in noted.memory.blame()] == [(made, False)]
