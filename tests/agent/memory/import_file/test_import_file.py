"""Taking in other tools' memory."""

import json

import pytest
from support import AWS_KEY, TODAY, days_ago, phrases

BRAIN = {
    "goals": ["Reach 100 sales"],
    "recentDecisions": [
        {"time": "2026-03-01T10:00:00Z", "d": "Stop the ads"},
        {"time": 1772539200000, "d": "Raise the price to $9"},
    ],
    "lessonsLearned": [{"time": "2026-02-01", "l": f"Never paste {AWS_KEY}", "mood": "glum"}],
    "workingStrategies": ["Short emails"],
    "failedStrategies": ["Forum posts"],
    "dailySummaries": [{"date": "2026-03-02", "summary": "A long day. " * 80}],
    "favouriteColour": "blue",
}
NOTEBOOK = {
    "updated": "2026-03-05",
    "current_state": "Six sales so far",
    "next_action": "Draft the newsletter",
    "open_items": [
        {"item": "Open a shop", "status": "blocked", "blocked_by": "ID check"},
        {"item": "Print", "status": "done"},
    ],
    "graveyard": [{"attempt": "Paid ads", "result": "no one bought"}],
    "notes": "The owner likes brevity",
}
FACTS = "host:\u00a0Hetzner\nzip: 01234\nprice:\n  value: 9 EUR\n  updated: 2026-02-03\n  source: shop\nowner:\n  city: Porto\n"


def imported(repo, name, text):
    (repo.path.parent / name).write_text(text, encoding="utf-8-sig")
    result = repo.memory.import_file(f"../{name}")
    assert repo.commit().returncode == 0
    assert repo.at_time("2031-01-01T00:00Z").import_file(f"../{name}").added == 0 and repo.status == ""
    return result, [each.text for each in repo.memory.blame()]


def test_a_brain(repo):
    result, texts = imported(repo, "brain.json", json.dumps(BRAIN))
    assert result.unknown_keys == ["favouriteColour", "lessonsLearned.mood"] and result.skipped == []
    assert "2026-03-03 Decision: Raise the price to $9 (source: brain.json)" in texts
    assert f"{TODAY} Goal: Reach 100 sales (source: brain.json) (imported: {TODAY}, had no date)" in texts
    assert "".join(texts).count("day.") == 80 and AWS_KEY not in repo.read()


def test_a_notebook(repo):
    imported(repo, "notebook.json", json.dumps(NOTEBOOK))
    brief = repo.memory.brief()
    assert (brief.next_action, brief.current_state) == (
        "Draft the newsletter",
        "2026-03-05 Six sales so far (source: notebook.json)",
    )
    assert [each.blocked_by for each in brief.open_items] == [None, "ID check"]
    assert [(each.attempt, each.result) for each in brief.graveyard] == [("Paid ads", "no one bought")]


def test_yaml_facts(repo):
    _, texts = imported(repo, "facts.yaml", FACTS)
    assert [text[11:].partition(" (")[0] for text in texts] == [
        "host: Hetzner",
        "zip: 01234",
        "owner city: Porto",
        "price: 9 EUR",
    ]
    assert texts[-1] == "2026-02-03 price: 9 EUR (source: facts.yaml, citing shop)"


def test_what_does_not_fit_waits_for_a_compaction(repo):
    words = phrases(0)
    lessons = [{"time": str(days_ago(day)), "l": next(words)} for day in range(45)]
    repo.configure("[caps.memory]\nlines = 50")
    repo.write("brain.json", json.dumps({"lessonsLearned": lessons}))
    assert repo.memory.import_file("brain.json").waiting == 9
    for waiting in 6, 3, 0:  # lessons make way only a few at a time
        repo.save()
        repo.memory.compact()
        assert repo.memory.import_file("brain.json").waiting == waiting
    assert all(repo.memory.search(each["l"], 1)[0].date == each["time"] for each in lessons)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", "{"), ("a.json", "[1]"), ("a.json", "[" * 99999), ("a.yaml", "a: [b"), ("a.yaml", "just words")],
)
def test_a_file_of_another_kind_gets_one_line(repo, name, text):
    repo.write(name, text)
    done = repo.cli("import", name)
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and name in done.stderr
