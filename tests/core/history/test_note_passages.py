"""A query parses only the notes that it needs, and its answer does not depend on which were parsed before."""

import shutil
from itertools import islice

import pytest
from sample_histories import JOTTED, LATER, NOTE, OTHER_LINES, PROMOTED, with_note
from support import bullets, phrases

from gitmemory.core.history.note_changes import NoteChanges


@pytest.fixture
def parsed_paths(monkeypatch):
    paths = []
    parse_edit = NoteChanges._parse_edit

    def record(changes, edit_number, step, path, blobs_json):
        paths.append(path)
        parse_edit(changes, edit_number, step, path, blobs_json)

    monkeypatch.setattr(NoteChanges, "_parse_edit", record)
    return paths


def test_a_first_blame_parses_only_the_note_that_a_belief_began_in(repo, parsed_paths):
    with_note(repo)
    others = {f"memory/topic-{number}.md": bullets(words) for number, words in enumerate(islice(phrases(1), 5))}
    repo.save(others, day="2026-03-02")
    repo.save(bullets(PROMOTED), day="2026-03-05")
    assert repo.memory.blame()[0].first_seen.path == NOTE
    assert parsed_paths == [NOTE]


def test_a_line_that_moved_is_followed_into_a_note_that_was_not_parsed_yet(repo, parsed_paths):
    with_note(repo)
    first_id = repo.memory.blame(NOTE)[0].id
    repo.save({NOTE: bullets(*OTHER_LINES), LATER: bullets(JOTTED)}, day="2026-03-02")
    repo.save({"memory/topic.md": bullets("The shop is live")}, day="2026-03-03")
    shutil.rmtree(repo.path / ".git/gitmemory/cache")
    (belief,) = repo.memory.blame(LATER)
    assert (belief.id, belief.first_seen.path) == (first_id, NOTE)
    assert "memory/topic.md" not in parsed_paths


def test_a_search_gives_the_same_hits_after_a_later_note_was_parsed_first(repo):
    with_note(repo)
    repo.save({LATER: bullets(*OTHER_LINES, "The crates are blue")}, day="2026-03-02")
    hits = repo.memory.search("crates")
    shutil.rmtree(repo.path / ".git/gitmemory/cache")
    repo.memory.blame(LATER)
    assert repo.memory.search("crates") == hits
