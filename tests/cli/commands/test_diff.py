"""Listings that fit their reader."""

import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt
from sample_histories import with_a_week_of_changes
from support import ROOT, TODAY, bullets, days_ago, phrases


@pytest.fixture
def week(plain):
    return with_a_week_of_changes(plain)


@pytest.mark.slow
def test_notes_are_listed_only_when_asked_for(week):
    for command in (["diff"], ["log"], ["at", "HEAD"]):
        assert "baker" not in (said := week.cli(*command).stdout) and "1 note" in said
        assert "baker" in week.cli(*command, "--notes").stdout


def test_a_long_diff_fits_and_says_what_it_left_out(plain):
    words = phrases(3)
    plain.save(bullets(*(f"{TODAY} {next(words)}" for _ in range(150))))
    said = plain.cli("diff").stdout
    assert said.count("\n") <= 60 and "105 more" in said and plain.cli("diff", "--all").stdout.count("\n") > 150


@pytest.mark.slow
def test_the_action_puts_the_diff_in_its_summary_as_text(repo, origin, tmp_path):
    base, hostile = repo.head, "![x](http://a.test/x.png) <img src=x> ``` @team **bold** `` [a](b)"
    repo.save(bullets(f"{TODAY} {hostile}"))
    repo.git("push", "-q", "--no-verify")
    checkout, summary = origin.clone(tmp_path / "checkout", "--depth=1"), tmp_path / "summary"
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-2]["run"]
    variables = {"GITMEMORY": shutil.which("gitmemory"), "BASE": base, "GITHUB_STEP_SUMMARY": str(summary)}
    assert checkout.run("bash", "-e", "-c", script, env=variables).returncode == 0
    parts = [part for block in MarkdownIt().parse(summary.read_text()) for part in block.children or []]
    assert {part.type for part in parts} == {"text", "code_inline"} and f"{TODAY} {hostile}" in [
        p.content for p in parts
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "is_paged"), [(3, True), (50, False)])
def test_a_listing_that_is_taller_than_the_terminal_goes_to_the_pager(week, tmp_path, rows, is_paged):
    ours, theirs = pty.openpty()
    variables = os.environ | {"PAGER": f"cp /dev/stdin {tmp_path}/paged", "LINES": str(rows), "TERM": "xterm"}
    subprocess.run(["gitmemory", "diff"], cwd=week.path, stdin=theirs, stdout=theirs, env=variables, check=True)
    said = (tmp_path / "paged").read_text() if is_paged else os.read(ours, 9999).decode()
    os.close(ours)
    os.close(theirs)
    assert "Swept the floor" in said and (tmp_path / "paged").exists() == is_paged


def test_an_empty_diff_leads_to_the_last_change(plain):
    plain.save(bullets("Ink is dear"), day=days_ago(200))
    plain.save(bullets("Ink is dear", "The bakery closes on Mondays"), day=days_ago(130))
    plain.save({"app.py": "1"}, day=days_ago(50))
    said = plain.cli("diff").stdout
    assert f"last change was on {days_ago(130)}" in said and "bakery" in said and "Ink" not in said

    said = plain.cli("diff", "--since", "90d", "--file", "MEMORY.md").stdout
    assert f"`--since {days_ago(130)}` shows it" in said and "bakery" not in said
    assert (plain.memory.diff().added, plain.memory.diff().last_change) == ([], f"{days_ago(130)}")
    assert plain.memory.diff(since="150d").last_change is None


def test_the_last_change_may_be_to_a_note(plain):
    plain.save({f"memory/{days_ago(40)}.md": "- Met the baker\n"}, day=days_ago(40))
    assert f"last change was on {days_ago(40)}" in plain.cli("diff").stdout
    assert "baker" in plain.cli("diff", "--notes").stdout


def test_a_diff_starts_with_its_counts_and_names_the_headings(plain):
    plain.save("# Memory\n## Suppliers\n- Acme ships from Lille\n")
    heading, _, place, *_ = plain.cli("diff").stdout.split("\n")
    assert heading.endswith(": 1 added") and place == "  MEMORY.md › Suppliers"


def test_the_last_change_has_the_date_that_log_gives_it(plain):
    plain.save({"MEMORY.md": "- Ink is dear\n"})
    for date in ("2020-02-08T00:01:00+14:00", "2020-02-08T23:59:00-12:00"):  # one is on another day in any zone
        amend = ["git", "commit", "--amend", "-qm", "Note", f"--date={date}"]
        subprocess.run(amend, cwd=plain.memory.path, env={**os.environ, "GIT_COMMITTER_DATE": date}, check=True)
        output = plain.cli("diff").stdout
        assert "The last change was on 2020-02-08." in output and "Ink is dear" in output
        assert "02-07" not in output and "02-09" not in output


def test_an_entry_that_both_ends_have_is_not_added(plain):
    first = "Parcels go by the afternoon courier on Fridays"
    later = "Parcels go by the morning van on Mondays"
    for texts in ([first], ["Parcels go by the afternoon van on Fridays"], [later], [later, first]):
        plain.save(bullets(*texts))
    result = plain.memory.diff("HEAD~3..HEAD")
    assert [belief.text for belief in result.added] == [later] and not result.revised and not result.removed


def _git_at(plain, date, *arguments):
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    subprocess.run(["git", *arguments], cwd=plain.memory.path, env={**os.environ, **dates}, check=True)


def _commit_at(plain, date, *texts):
    Path(plain.memory.path, "MEMORY.md").write_text("".join(f"- {text}\n" for text in texts))
    _git_at(plain, date, "add", "MEMORY.md")
    _git_at(plain, date, "commit", "-qm", "Note")


def test_the_last_day_is_shown_whole_in_its_own_time_zone(plain):
    _commit_at(plain, "2020-02-07T23:00:00-11:00", "Ink is dear")
    _commit_at(plain, "2020-02-08T00:30:00-11:00", "Ink is dear", "The bakery closes on Mondays")
    _commit_at(plain, "2020-02-08T23:30:00-11:00", "Ink is dear", "The bakery closes on Mondays", "Acme ships by rail")
    output = plain.cli("diff").stdout
    assert "since 2020-02-08" in output and "bakery" in output and "Acme" in output and "Ink" not in output


def test_a_merged_change_counts_on_the_day_of_the_merge_and_is_logged_once(plain):
    _commit_at(plain, "2020-02-01T12:00:00Z", "Ink is dear")
    _git_at(plain, "2020-02-02T12:00:00Z", "checkout", "-qb", "side")
    _commit_at(plain, "2020-02-02T12:00:00Z", "Ink is dear", "Acme ships by rail", "The bakery closes on Mondays")
    _git_at(plain, "2020-02-03T12:00:00Z", "checkout", "-q", "-")
    _commit_at(plain, "2020-02-03T12:00:00Z", "Ink is dear", "Acme ships by rail")
    _git_at(plain, "2020-02-09T12:00:00Z", "merge", "-q", "--no-edit", "-Xtheirs", "side")
    assert plain.memory.diff().last_change == "2020-02-09"
    assert [event.event for event in plain.memory.log() if "Acme" in event.text] == ["added"]


def test_entries_under_a_heading_are_in_the_order_of_the_file(plain):
    texts = ["Looked at the till", "Problem: the drawer sticks", "Never force the drawer, since it costs $40 to mend"]
    plain.save(bullets(texts[0]))
    plain.save(bullets(*texts))
    output = plain.cli("diff").stdout
    assert output.index("Looked") < output.index("Problem") < output.index("Never")


def test_a_changed_address_is_a_revision(plain):
    plain.save(bullets("The standalone model viewer is at /object-viewer.html"))
    plain.save(bullets("The standalone model viewer is at /viewer.html"))
    assert len(plain.memory.diff("HEAD~1..HEAD").revised) == 1


def test_older_work_rebased_on_top_does_not_hide_a_change(plain):
    _commit_at(plain, "2020-02-01T12:00:00Z", "Ink is dear")
    _commit_at(plain, "2020-02-08T12:00:00Z", "Ink is dear", "Acme ships by rail")
    _git_at(plain, "2020-02-08T13:00:00Z", "commit", "--allow-empty", "-qm", "Old work", "--date=2020-02-03T12:00:00Z")
    assert [belief.text for belief in plain.memory.diff(since="2020-02-06").added] == ["Acme ships by rail"]
    assert plain.memory.diff().last_change == "2020-02-08"
