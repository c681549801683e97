"""Searching the notes."""

import pytest
from sample_histories import LATER, NOTE, OTHER_LINES, with_note
from support import bullets


@pytest.fixture
def noted(repo):
    return with_note(repo)


@pytest.mark.slow
def test_a_line_in_many_notes_is_found_once_where_it_is_live_and_in_each_by_name(plain):
    notes = [f"memory/2026-03-0{day}.md" for day in (1, 2, 3)]
    for path in notes:
        plain.save({"MEMORY.md": "- One\n", path: "- Fed the walrus\n"})
    plain.save({notes[-1]: None})
    assert [(hit.path, hit.live) for hit in plain.memory.search("walrus")] == [(notes[1], True)]
    assert [(hit.path, hit.line) for hit in plain.memory.search("walrus", file=notes[0])] == [(notes[0], 1)]


@pytest.mark.slow
def test_a_changed_skill_and_a_cut_history_are_searched_afresh(repo):
    skill = "---\nname: feed\ndescription: Feeds.\n---\nGive it {}.\n"
    repo.save({"skills/feed/SKILL.md": skill.format("clams"), NOTE: "- Saw a walrus\n"})
    assert [len(repo.memory.search(word)) for word in ("clams", "walrus")] == [1, 1]
    repo.git("reset", "-q", "HEAD~")
    repo.save({"skills/feed/SKILL.md": skill.format("herring"), NOTE: "- Saw a seal\n"})
    assert [len(repo.memory.search(word)) for word in ("clams", "walrus", "herring", "seal")] == [0, 0, 1, 1]


def test_search_finds_live_removed_and_uncommitted_lines_with_their_notes_date(noted):
    noted.save({NOTE: bullets(*OTHER_LINES)})
    noted.write(LATER, "- Marta is on leave\n")
    hits = {each.path: (each.date, each.live, each.line, each.kind) for each in noted.memory.search("Marta")}
    assert hits == {NOTE: ("2026-03-01", False, None, "note"), LATER: ("2026-03-02", True, 1, "note")}
    assert [each.path for each in noted.memory.search("Marta", file=LATER)] == [LATER]
