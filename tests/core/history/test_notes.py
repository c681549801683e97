"""The notes are traced like the memory, in a cache of their own."""

import random
import shutil

import pytest
from sample_histories import JOTTED, LATER, NOTE, OTHER_LINES, with_note
from support import bullets, phrases

from gitmemory import Memory


@pytest.fixture
def noted(repo):
    return with_note(repo)


def test_a_lines_id_is_the_same_everywhere_and_restores_it(noted):
    name = noted.memory.search("crates")[0].id
    assert name == noted.memory.blame(NOTE)[1].id == noted.memory.blame(NOTE, notes=False)[1].id
    noted.save({NOTE: bullets(JOTTED, *OTHER_LINES[1:])})
    assert [each.event for each in noted.memory.show(name).events] == ["added", "removed"]
    assert noted.memory.restore(name).path == NOTE and noted.memory.show(name).live


def test_a_note_that_is_filed_away_keeps_its_dates(noted):
    noted.save({NOTE: None, "memory/old/march.md": noted.read(NOTE)})
    assert {
        (each.first_seen.path, each.first_seen.date[:10]) for each in noted.memory.blame("memory/old/march.md")
    } == {(NOTE, "2026-03-01")}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_deleting_the_cache_changes_no_answer(plain, seed):
    """Through edits, moves, promotions, merges and resets, with a question after each."""
    rng = random.Random(seed)
    fresh, paths = phrases(seed), [NOTE, LATER, "memory/topic.md", "MEMORY.md"]
    plain.save({path: bullets(next(fresh)) for path in paths})
    plain.adopt()

    def edit():
        path, other = rng.sample(paths, 2)
        lines = plain.read(path).splitlines(keepends=True)
        borrowed = rng.choice(plain.read(other).splitlines(keepends=True))
        plain.write(path, "".join([*lines[rng.random() < 0.3 :], bullets(next(fresh)), *[borrowed] * rng.randrange(2)]))

    def answers():
        memory = plain.memory
        known = [(each.id, each.first_seen.path) for path in paths for each in memory.blame(path)]
        return known, memory.log(), [each.id for each in memory.search(plain.read()[-40:])]

    for number in range(10):
        edit()
        if (action := rng.choice("cccmr")) == "m":
            plain.git("checkout", "-qb", f"side{number}")
            plain.save()
            answers()
            plain.git("checkout", "-q", "main")
            edit()
            plain.save()
            plain.git("merge", "-q", "--no-verify", f"side{number}")
        else:
            answers()
            plain.save()
            plain.git("reset", "-q", "--hard", "HEAD~" if action == "r" else "HEAD")
        answers()
    warm = answers()
    shutil.rmtree(plain.path / ".git/gitmemory/cache")
    assert answers() == warm


def test_a_first_pass_over_many_notes_reports_its_progress(plain):
    plain.save({"MEMORY.md": "- One\n", **{f"memory/{number}.md": "- A line\n" for number in range(30)}})
    told = []
    Memory(plain.path, progress=lambda *counts: told.append(counts)).blame()
    assert [each for each in told if each[1] == 30] == [(done, 30) for done in range(1, 31)]
