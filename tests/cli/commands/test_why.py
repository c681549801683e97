"""What `why` prints of a belief's origin and links."""

import pytest
from support import LEDGER_HEAD, TODAY, bullets, run


def add(repo, text, because=None):
    """Commit an entry, and return its id."""
    mark = f" (because: {because})" if because else ""
    repo.save(repo.read() + bullets(text + mark))
    return repo.belief(text).id


def test_the_origin_needs_no_set_up_and_no_links(plain):
    first = plain.save(bullets("Revenue: $14 (source: shop dashboard)"), "First sales", day="2026-01-05")
    plain.save(bullets("Revenue: $35 (source: bank statement)"), day="2026-01-09")
    printed = plain.cli("why", "revenue").stdout
    assert "live     in MEMORY.md:1" in printed
    assert "written  2026-01-05 by " in printed
    assert f"commit   {first[:8]} First sales" in printed
    assert "first as Revenue: $14 (source: shop dashboard)" in printed
    assert "changed  last on 2026-01-09" in printed
    assert "source   bank statement" in printed
    assert "No cause or consequence is recorded" in printed
    assert plain.status == ""


def test_both_directions_by_id_words_or_line(plain):
    plain.save(bullets("The marketplace hides cheap products"))
    cause = plain.belief("hides").id
    decision = add(plain, "Go upmarket", cause)
    consequence = add(plain, "Commission leather covers", decision)

    result = plain.json("why", "upmarket")
    assert result == plain.json("why", decision) == plain.json("why", "MEMORY.md:2")
    assert [(entry["id"], entry["depth"], entry["link"]) for entry in result["rests_on"]] == [(cause, 1, "declared")]
    assert [entry["id"] for entry in result["led_to"]] == [consequence]
    assert result["conversation"] is None
    assert f"  └─ {decision} Go upmarket\n     └─ {consequence} Commission" in plain.cli("why", cause).stdout


def test_several_fits_are_listed_as_show_lists_them(plain):
    plain.save(bullets("Ink is dear", "Ink comes from Leeds"))
    done = plain.cli("why", "ink")
    assert (done.returncode, done.stdout) == (2, plain.cli("show", "ink").stdout)


@pytest.mark.parametrize("name", ["HEAD", "20260302T090000-1a2b3c4"])
def test_a_commit_or_a_run_is_left_to_show(plain, name):
    plain.save(bullets("Ink is dear"))
    done = plain.cli("why", name)
    assert done.returncode == 2 and f"`gitmemory show {name}`" in done.stderr


def test_the_note_in_which_it_began(plain):
    text = "The Leeds printer delivers glossy covers within five working days"
    plain.save({"MEMORY.md": bullets("Ink is dear"), "memory/2026-01-05.md": bullets(text)}, day="2026-01-05")
    plain.save(bullets("Ink is dear", text), day="2026-01-09")
    printed = plain.cli("why", "Leeds").stdout
    assert "began in memory/2026-01-05.md" in printed
    assert "to MEMORY.md on 2026-01-09" in printed


def test_a_link_that_cannot_be_followed_is_named(plain):
    plain.save(bullets("Ink is dear"))
    add(plain, "Go upmarket", "zzzz2222")
    printed = plain.cli("why", "upmarket").stdout
    assert "It cites zzzz2222, which cannot be followed" in printed and "No cause" not in printed
    assert "1 link in other entries cannot be followed" in plain.cli("why", "ink").stdout


def test_a_retracted_cause_puts_its_consequences_in_doubt(repo):
    cause = add(repo, "The marketplace hides cheap products")
    decision = add(repo, "Go upmarket", cause)
    repo.memory.retract(cause, "the mail was forged", commit=True)

    printed = repo.cli("why", decision).stdout
    assert f"in doubt it rests on {cause}, which was retracted" in printed
    assert "cheap products  · retracted" in printed
    printed = repo.cli("why", cause).stdout
    assert "retracted from MEMORY.md" in printed and "the mail was forged" in printed
    assert "Go upmarket  · in doubt" in printed


def test_a_shallow_clone_does_not_credit_its_oldest_commit(plain, tmp_path):
    plain.save(bullets("Ink is dear"))
    plain.save({"app.py": "1"}, "Fix the app\n\nMemory-Run: 20260302T090000-1a2b3c4")
    shallow = plain.clone(tmp_path / "shallow", "--depth", "1")
    printed = shallow.cli("why", "ink").stdout
    assert "the earlier history is missing" in printed
    assert "Fix the app" not in printed and "20260302T090000" not in printed


def test_the_id_of_a_question_leads_to_its_answer(repo):
    repo.memory.ask("May I buy a domain?")
    repo.save()
    (question,) = [need.id for need in repo.memory.status().needs if need.kind == "question"]
    repo.memory.answer(question, "Yes")
    assert [cause["link"] for cause in repo.json("why", question)["rests_on"]] == ["answer"]


def test_a_ledger_row_has_its_source_and_a_done_task_is_not_live(repo):
    row = f"| {TODAY} | -9.00 USD | Screen recorder | invoice 7 |\n"
    repo.save({"LEDGER.md": LEDGER_HEAD + row, "TODO.md": "- [x] Order leather samples\n"})
    assert repo.json("why", "recorder")["sources"] == ["invoice 7"]
    task = repo.json("why", "leather")
    assert (task["state"], task["live"], task["line"]) == ("done", False, 1)


def test_links_are_read_from_the_memory_that_has_the_belief(plain):
    plain.save({"shop/.gitmemory.toml": "format = 2\n", "shop/MEMORY.md": bullets("Ink is dear")})
    cause = plain.json("why", "ink")["id"]
    plain.save({"shop/MEMORY.md": bullets("Ink is dear", f"Sell files only (because: {cause})")})
    assert [entry["path"] for entry in plain.json("why", cause)["led_to"]] == ["shop/MEMORY.md"]


@pytest.mark.slow
def test_the_run_and_its_task(repo):
    result = run(repo, "gitmemory add 'Wicks burn fast'", task="Test the candles")
    printed = repo.cli("why", "wicks").stdout
    assert "by the agent\n" in printed
    assert f"run      {result.run}\n  task     Test the candles" in printed
