"""The net change in beliefs, what one run did, and listings that fit their reader."""

import json
import os
import pty
import shutil
import subprocess

import pytest
import yaml
from markdown_it import MarkdownIt
from support import ROOT, TODAY, bullets, days_ago, phrases, run

from gitmemory import GitMemoryError

OLD = [f"{days_ago(20)} {each}" for each in ("Sales: 5 (source: API)", "Ink is dear", "Backups run at night")]


def texts(changes):
    return [each.text[11:] for each in changes]


@pytest.fixture
def week(plain):
    shop = f"{days_ago(20)} The nightly report pipeline is green"
    plain.save(bullets(*OLD, shop), day=days_ago(20))
    for day, sales in ((5, 6), (4, 7), (3, 8)):
        passing = [f"{days_ago(day)} The printer is jammed"] * (day == 5)
        plain.save(bullets(*passing, OLD[0].replace(": 5", f": {sales}"), *OLD[1:], shop), day=days_ago(day))
    news = [f"{TODAY} Swept the floor", f"{TODAY} Lesson: short mails sell"]
    memory = bullets(*news, OLD[0].replace(": 5", ": 8"), f"{days_ago(20)} Nightly report pipeline: green")
    plain.save({"MEMORY.md": memory, "archive/old.md": bullets(OLD[2]), f"memory/{TODAY}.md": "- Met the baker\n"})
    return plain


def test_each_belief_is_told_once_and_the_rest_is_counted(week):
    found = week.memory.diff()
    assert texts(found.added) == ["Lesson: short mails sell", "Swept the floor"]
    assert [(each.previous, each.text) for each in found.revised] == [(OLD[0], OLD[0].replace(": 5", ": 8"))]
    assert texts(found.removed) == ["Ink is dear"]
    assert (found.passing, found.reworded, found.archived, found.notes) == (1, 1, 1, 1)
    assert found == week.memory.diff("HEAD~4") == week.memory.diff("HEAD~4..HEAD") == week.memory.diff(since="6d")
    assert json.loads(week.cli("diff", "--format=json").stdout)["added"][0].keys() >= {"id", "path", "text", "previous"}
    assert "1 came and went, 1 reworded, 1 archived, 1 note changed" in week.cli("diff").stdout


def test_notes_are_listed_only_when_asked_for(week):
    for command in (["diff"], ["log"], ["at", "HEAD"]):
        assert "baker" not in (said := week.cli(*command).stdout) and "1 note" in said
        assert "baker" in week.cli(*command, "--notes").stdout


def test_three_dots_give_what_a_branch_brings(plain):
    plain.save(bullets(*OLD))
    plain.git("checkout", "-qb", "side")
    plain.save(bullets(f"{TODAY} The blog is up", *OLD))
    plain.git("checkout", "-q", "main")
    plain.save(bullets(f"{TODAY} Paper is cheap", *OLD))
    brought, compared = plain.memory.diff("main...side"), plain.memory.diff("main..side")
    assert (texts(brought.added), brought.removed) == (["The blog is up"], [])
    assert (texts(compared.added), texts(compared.removed)) == (["The blog is up"], ["Paper is cheap"])
    assert texts(plain.memory.log(range="main..side")) == ["The blog is up"]


def test_a_removed_belief_is_told_as_it_was_at_the_start(plain):
    for memory in (OLD, [OLD[0].replace(": 5", ": 6"), *OLD[1:]], OLD[1:]):
        plain.save(bullets(*memory))
    assert [each.text for each in plain.memory.diff("HEAD~2").removed] == OLD[:1]


def test_a_json_memory(plain):
    plain.save({"memory.json": '{"price": 5}'})
    plain.save({"memory.json": '{"price": 7}'})
    assert "7" in plain.memory.diff("HEAD^").revised[0].text


def test_log_takes_a_range_and_a_kind_of_event(week):
    said = week.cli("log", "HEAD~3..HEAD~1", "MEMORY.md", "--event", "revised").stdout
    assert said.count("  revised ") == 2 and "removed" not in said
    assert "no kind of event" in week.cli("log", "--event", "eaten").stderr


@pytest.mark.parametrize("words", [["nowhere..HEAD"], ["HEAD...nowhere"], ["--since", "soon"], ["HEAD", "--since=1d"]])
def test_an_unknown_range_gets_a_clear_error(week, words):
    done = week.cli("diff", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_long_diff_fits_and_says_what_it_left_out(plain):
    words = phrases(3)
    plain.save(bullets(*(f"{TODAY} {next(words)}" for _ in range(150))))
    said = plain.cli("diff").stdout
    assert said.count("\n") <= 60 and "105 more" in said and plain.cli("diff", "--all").stdout.count("\n") > 150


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


@pytest.mark.parametrize("is_table_gone", [False, True])
def test_a_restored_row_is_in_its_table(plain, is_table_gone):
    head, rows = "| Date | Title |\n|---|---|\n", ["| 2026-01-01 | Lanterns |\n", "| 2026-01-02 | Walrus |\n"]
    plain.save(f"## Articles\nOlder ones are archived.\n\n{head}{''.join(rows)}\nAsk before posting.\n")
    name = plain.belief("Lanterns").id
    plain.save(plain.read().replace(head + "".join(rows) if is_table_gone else rows[0], ""))
    plain.memory.restore(name)
    assert head + "".join(rows[: 1 if is_table_gone else 2]) in plain.read()


@pytest.mark.parametrize(("rows", "is_paged"), [(3, True), (50, False)])
def test_a_listing_that_is_taller_than_the_terminal_goes_to_the_pager(week, tmp_path, rows, is_paged):
    ours, theirs = pty.openpty()
    variables = os.environ | {"PAGER": f"cp /dev/stdin {tmp_path}/paged", "LINES": str(rows), "TERM": "xterm"}
    subprocess.run(["gitmemory", "diff"], cwd=week.path, stdin=theirs, stdout=theirs, env=variables, check=True)
    said = (tmp_path / "paged").read_text() if is_paged else os.read(ours, 9999).decode()
    os.close(ours)
    os.close(theirs)
    assert "Swept the floor" in said and (tmp_path / "paged").exists() == is_paged
