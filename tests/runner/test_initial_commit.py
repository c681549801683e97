"""A run that starts before the set-up is committed."""

import pytest
from scripted_runs import tracked
from support import AWS_KEY, TODAY, run

from gitmemory import UsageError


@pytest.fixture
def fresh(plain):
    plain.memory.init()
    return plain


def test_an_owners_edit_to_a_committed_file_is_no_part_of_a_new_set_up(plain):
    plain.save({"CLAUDE.md": "Be good.\n"})
    plain.memory.init()
    plain.append("CLAUDE.md", "Half a thought\n")
    run(plain, "true")
    assert plain.status == "M CLAUDE.md" and ".gitmemory.toml" in tracked(plain)


def test_the_set_up_is_committed_first(fresh):
    result = run(fresh, "gitmemory add First")
    assert result.outcome == "complete" and fresh.status == ""
    assert "The set-up was not committed yet" in result.notes[0]
    assert fresh.memory.audit() == []


def test_what_the_owner_typed_survives_the_agent(fresh):
    fresh.append("CLAUDE.md", "Never mail the customers of Globex.\n")
    fresh.append("HUMAN_DIRECTIVE.md", f"\n## {TODAY}\nSell prints.\n")
    run(fresh, "sed -i /Globex/d CLAUDE.md")
    assert "Globex" in fresh.history("HEAD")
    assert [directive.confirmed for directive in fresh.memory.directives()] == [True]


def test_its_budget_holds(fresh):
    fresh.write(".gitmemory.toml", 'format = 2\n[budget]\nlimit = "5 USD"\n')
    fresh.memory.ledger_add("-9 USD", "Ads", "invoice 1042")
    assert run(fresh, "touch started").outcome == "skipped"
    assert not (fresh.path / "started").exists()


def test_one_that_the_hook_would_refuse_stops_the_run_and_stays(fresh):
    fresh.append("CLAUDE.md", f"Use the key {AWS_KEY}\n")
    with pytest.raises(UsageError, match=r"CLAUDE\.md:\d+ blocks the commit.*git add") as stopped:
        run(fresh, "touch started")
    assert AWS_KEY not in str(stopped.value) and AWS_KEY not in fresh.objects
    assert AWS_KEY in fresh.read("CLAUDE.md") and not (fresh.path / "started").exists()
