"""What `show` prints of a belief and of a run."""

import pytest
from support import bullets, days_ago, run

from gitmemory import GitMemoryError

FACTS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")
OLD = [f"{days_ago(20)} {each}" for each in ("Sales: 5 (source: API)", "Ink is dear", "Backups run at night")]


def events(repo, belief):
    return [event.event for event in repo.memory.show(belief.id).events]


def texts(changes):
    return [each.text[11:] for each in changes]


def test_a_guess_is_marked_with_its_evidence_and_a_move_is_certain(plain):
    plain.save(f"## A\n{FACTS}## B\n- Customers prefer short emails\n")
    plain.save(f"## A\n{FACTS.splitlines()[0]}\n## B\n{FACTS.splitlines()[1]}\n- Most customers prefer brief emails\n")
    moved, guessed = plain.belief("Porto"), plain.belief("emails")
    assert (moved.inferred, events(plain, moved), guessed.inferred) == (False, ["added", "moved"], True)
    shown = plain.cli("show", guessed.id[:5]).stdout
    assert "inferred: " in shown and "[-short-]{+brief+}" in shown


@pytest.mark.slow
def test_show_tells_what_a_run_did(repo):
    repo.save(bullets(*OLD))
    script = """gitmemory add 'Wicks burn fast'; git commit -qam one; gitmemory ledger add +7 Poster --source 'order 1'
        sed -i '/Ink/d; s/: 5/: 6/' MEMORY.md; echo 1 > app.py"""
    result = run(repo, script)
    work = repo.memory.show(result.run)
    assert (texts(work.added), texts(work.removed), work.files) == (["Wicks burn fast"], ["Ink is dear"], ["app.py"])
    assert "Poster" in work.booked[0].text and work.revised[0].previous == OLD[0]
    assert "Learned (1)" in repo.cli("show", work.commits[0][:9]).stdout
    with pytest.raises(GitMemoryError, match="no run"):
        repo.memory.show("20200101T000000-abc")
