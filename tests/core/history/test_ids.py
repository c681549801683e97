"""A belief's id is the same everywhere, and a former one still resolves."""

import pytest
from sample_histories import JOTTED, NOTE, PROMOTED, with_note
from support import bullets, mostly_slow
from text_history import OTHERS, section


@pytest.fixture
def noted(repo):
    return with_note(repo)


def test_the_id_of_an_entry_that_is_now_joined_to_an_older_belief_still_resolves(plain):
    """Format 1 took the second entry for a new belief, and printed the id that it has where the first never was."""
    plain.save(OTHERS)
    start = plain.save(OTHERS + "- Calm\n")
    plain.save(OTHERS + section("Figures", "Subscribers: 65"))
    printed = plain.belief("Subscribers").id
    plain.git("reset", "-q", "--hard", start)
    for version in (section("Figures", "Subscribers: 40"), "", section("Figures", "Subscribers: 65")):
        plain.save(OTHERS + version)
    joined = plain.belief("Subscribers").id
    assert joined != printed and plain.memory.show(printed).id == joined


@pytest.mark.slow
def test_an_id_printed_for_another_set_of_files_still_resolves(repo):
    repo.configure("[files]\ntodo = false")
    repo.save({"TODO.md": "- 2026-03-01 The courier refuses parcels on Mondays\n"})
    repo.save({"TODO.md": "", "MEMORY.md": "- 2026-03-01 The courier refuses parcels on Mondays\n"})
    printed = repo.belief("courier").id
    repo.configure("")
    assert repo.belief("courier").id != printed and repo.memory.show(printed).id == repo.belief("courier").id


@pytest.mark.parametrize("day", mostly_slow([None, "2020-01-01"]))
def test_the_same_before_and_after_the_commit(noted, day):
    noted.memory.add("The host is birch")
    noted.append(NOTE, "- The host was moved\n")
    before = [each.id for each in noted.memory.search("host")]
    noted.save(day=day)
    assert len(before) == 2 and {each.id for each in noted.memory.search("host")} == {*before}


def test_one_from_the_work_tree_resolves_after_a_commit_of_long_ago(plain):
    plain.write("MEMORY.md", bullets("The host is birch"))
    name = plain.memory.blame()[0].id
    plain.save(day="2020-01-01")
    assert plain.memory.show(name).id == plain.memory.blame()[0].id


@pytest.mark.slow
def test_the_same_whatever_other_files_there_are(plain):
    plain.save(bullets(PROMOTED))
    before = plain.memory.blame()[0].id
    plain.save({NOTE: bullets(JOTTED), "SOUL.md": "Be kind\n", "USER.md": bullets(PROMOTED)})
    assert plain.memory.blame()[0].id == plain.adopt().memory.blame("MEMORY.md")[0].id == before


@pytest.mark.slow
def test_the_same_text_as_another_belief_has_another_id(repo):
    first = "Sales of posters: 5"
    for texts in ([first], ["Sales of posters: 6"], ["Sales of posters: 6", first]):
        repo.save(bullets(*texts))
    assert len({each.id for each in repo.memory.blame()}) == 2
