"""Compaction gets under the cap and loses nothing."""

import random

import pytest
from support import bullets, days_ago, mostly_slow, phrases

KEPT = "## State\n- 2020-01-01 Sales: 6 (source: API)\n## Graveyard\n- 2020-01-01 Killed: ads, because no one bought\n## Log\n"


def log_of(seed, count, per_day):
    rng, words = random.Random(seed), phrases(seed)
    endings = ["", "", " is 4% (estimate)", " did not work", " took 12 tries (source: run log)"]
    return [f"{days_ago(1 + at // per_day)} {next(words)}{rng.choice(endings)}" for at in range(count)]


@pytest.mark.parametrize(
    ("seed", "per_day", "cap"),
    mostly_slow([(0, 1, "lines = 60"), (1, 4, "lines = 40"), (2, 25, "lines = 60"), (3, 3, "bytes = 4000")]),
)
def test_every_entry_is_still_in_the_file_or_found_by_search(repo, seed, per_day, cap):
    log, pinned = log_of(seed, 80, per_day), "2019-01-01 The first lesson (pinned)"
    first = repo.save(KEPT + bullets(*log[40:], pinned))
    second = repo.save(KEPT + bullets(*log, pinned))
    repo.configure(f"[caps.memory]\n{cap}")
    planned = repo.memory.compact(dry_run=True)
    assert repo.status == "" and repo.memory.compact() == planned and planned.is_enough
    text, (unit, _, limit) = repo.read(), cap.split()
    assert len(text.splitlines() if unit == "lines" else text.encode()) < 0.8 * int(limit)
    assert text.startswith(KEPT + bullets(*log[:10])) and pinned in text
    assert set(repo.rules()) <= {"mass-deletion"} and repo.commit().returncode == 0
    for entry in log:
        assert entry[11:] in text or repo.memory.search(entry, 1)[0].text == entry
    for belief in repo.memory.blame()[2:-1]:
        is_old = any(entry[11:] in belief.text for entry in log[40:])
        assert belief.first_seen.commit == (first if is_old else second) and not belief.inferred


def test_uncommitted_text_stays(repo):
    repo.write("MEMORY.md", KEPT + bullets(*log_of(0, 190, 1)))
    before, done = repo.read(), repo.cli("compact")
    assert done.returncode == 1 and "not committed yet" in done.stdout and repo.read() == before


def test_it_says_when_what_it_keeps_exceeds_the_cap(repo):
    repo.save("## Facts\n" + bullets(*log_of(0, 210, 1)))
    assert "exceed the cap" in repo.cli("compact").stdout and repo.status == ""


def test_under_a_topic_only_what_opens_with_a_date_is_of_the_log(repo):
    fact = "The mission was set on 2019-01-01"
    repo.save("## Shop\n" + bullets(*log_of(0, 190, 1), fact))
    assert repo.memory.compact().dropped and fact in repo.read()


def test_days_under_headings_go_with_their_headings(repo):
    words = phrases(0)
    repo.save("# M\n" + "".join(f"\n## {days_ago(day)}\n- {next(words)}\n- {next(words)}\n" for day in range(70)))
    assert repo.memory.compact().is_enough and repo.rules() == []
    assert repo.read().count("## ") == len({line for line in repo.read().split("## ")[1:] if "\n- " in line})


def test_done_items_are_cleared_once_their_text_is_committed(repo):
    repo.save({"TODO.md": "1. [ ] Draft\n2. [x] Print\n3. [ ] Ship\n"})
    repo.write("TODO.md", "1. [x] Draft\n2. [x] Print\n3. [ ] Ship\n4. [x] Never saved\n")
    assert repo.memory.compact().cleared == ["Draft", "Print"]
    assert repo.read("TODO.md").partition("<!-- gitmemory")[0] == "1. [ ] Ship\n2. [x] Never saved\n"


@pytest.mark.parametrize(
    ("summary", "refusal"),
    mostly_slow(
        [
            ("About 4% of visitors buy (unverified); covers are matte", None),
            ("About 5% of visitors buy (unverified); covers are matte", "invents 5%"),
            ("4% of visitors buy (source: notes); covers are matte", 'drops "unverified"'),
            ("'; exit 3; '", "failed"),
            ("Error: the model is overloaded, please try again later", "is not what the entries say"),
            ("I am unable to shorten these entries on matte covers and visitors", "is not what the entries say"),
            ("Cannot: About 4% of visitors buy (unverified); we chose matte covers", "denies something"),
            ("Matte covers", "leaves out half"),
        ],
        quick=2,
    ),
)
def test_a_summary_is_refused_if_it_invents_or_drops(repo, summary, refusal):
    old = ["2026-01-01 About 4% of visitors buy (unverified)", "2026-01-01 We chose matte covers after a long talk"]
    repo.save("## Log\n" + bullets(*log_of(0, 10, 1), *old))
    repo.configure(f"summarizer = \"echo '{summary}'\"\n[caps.memory]\nlines = 16")
    notes = repo.memory.compact().notes
    assert (f"- 2026-01-01 {summary}" in repo.read()) == (not refusal) and "long talk" not in repo.read()
    assert (refusal in notes[0]) if refusal else notes == []
    assert repo.commit().stderr == ""
    retracted = repo.memory.retract(repo.memory.search("long talk")[0].id, "they were glossy")
    assert "visitors" not in retracted.text
