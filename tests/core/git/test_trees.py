"""Building trees on a system whose `access` always follows links."""

import os


def test_undo_works_where_access_always_follows_links(repo, monkeypatch):
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode))
    repo.memory.add("Saw a walrus")
    repo.memory.undo(repo.save())
    assert repo.memory.blame(grep="walrus") == [] and repo.status == ""
