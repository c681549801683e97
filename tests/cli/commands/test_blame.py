"""The table that `blame` prints."""

import os
import pty
import shutil
import subprocess

import pytest
from rich.cells import cell_len
from sample_histories import long_history
from support import TODAY, bullets, days_ago

from gitmemory.cli.commands.blame import _format_blame
from gitmemory.core.base.names import RUN_TRAILER


@pytest.mark.slow
def test_a_terminal_gets_a_progress_bar_and_a_table(plain, tmp_path):
    long_history(plain, 700)
    (tmp_path / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *diff-tree*) sleep 1;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (tmp_path / "git").chmod(0o755)
    slowed = os.environ | {"TERM": "xterm", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["gitmemory", "blame"], cwd=plain.path, stdout=theirs, stderr=theirs, env=slowed)
    os.close(theirs)
    seen = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            seen += terminal.read(4096)
    assert process.wait() == 0 and b"Reading the history" in seen and b"first appeared" in seen


LONG_TEXTS = [
    "The bindery refuses linen covers during humid weeks " * 3 + "too",
    "装订厂在学校假期期间经常延迟交货" * 4,
]


@pytest.mark.parametrize("width", [120, 80, 50])
def test_a_terminal_wraps_the_text_and_a_pipe_does_not(plain, width):
    plain.save(bullets(*LONG_TEXTS))
    beliefs = plain.memory.blame()
    drawn = _format_blame(beliefs, width, in_full=True)
    assert max(map(cell_len, drawn.split("\n"))) <= width
    assert all("".join(text.split()) in "".join(drawn.split()) for text in LONG_TEXTS)

    rows = _format_blame(beliefs, width=None).split("\n")[1:3]
    assert [row.rpartition("  ")[2] for row in rows] == LONG_TEXTS


def test_a_terminal_cuts_a_long_entry_but_keeps_its_facts(plain):
    plain.save(bullets("Revenue was $900" + " and so on" * 50))
    drawn = _format_blame(plain.memory.blame(), width=80)
    assert drawn.count("\n") < 9 and "…" in drawn and "· no source" in drawn


def test_the_colour_of_the_day_shows_its_age(plain):
    plain.save(bullets("Ink is dear"), day=days_ago(400))
    plain.save(bullets("Ink is dear", "The kiln is booked"))
    spans = _format_blame(plain.memory.blame(), width=80).spans
    assert (f"{days_ago(400)}", "dim") in spans and (f"{TODAY}", "green") in spans


def test_beliefs_are_under_their_headings_with_only_the_facts_that_apply(plain):
    text = "# Memory\n## State\n- Sales: {} (source: API)\n- Returns run at 4%\n## Lessons\nNever:\n- Buy ads\n"
    plain.save(text.format(5), day=days_ago(9))
    plain.save(text.format(6))
    _, state, sales, returns, lessons, ads, *_ = plain.cli("blame").stdout.split("\n")
    assert (state, lessons) == ("State", "Lessons")
    assert f"{days_ago(9)}" in sales and sales.endswith(f"(source: API)  · changed {TODAY}")
    assert returns.endswith("4%  · no source") and ads.endswith("  Never: Buy ads")

    beliefs = plain.memory.blame()
    assert [belief.needs_source for belief in beliefs] == [False, True, False]
    assert beliefs[0].section == ("Memory", "State") == plain.memory.show(beliefs[0].id).section
    assert "no source" in plain.cli("show", "returns").stdout and "source" not in plain.cli("show", "ads").stdout


def test_the_author_of_a_run_is_the_agent(plain):
    plain.save(bullets("Ink is dear"))
    plain.git("commit", "--amend", "-qm", f"work\n\n{RUN_TRAILER}: 20260302T090000-k3x9")
    assert " agent  Ink is dear" in plain.cli("blame").stdout
    assert "Ink is dear" in plain.cli("log", "--author", "agent").stdout


def test_lines_and_revisions_are_given_as_to_git(plain):
    def picked(*arguments):
        said = plain.cli("blame", *arguments).stdout
        return [word for word in ("kiln", "courier", "ladder") if word in said]

    plain.save(bullets("The kiln is hot"))
    plain.save("- The kiln is hot\n- The courier\n  is late\n- The ladder is broken\n")
    assert picked("-L", "3,3") == picked("-L2,+2", "MEMORY.md") == picked("-L", "3,-2") == ["courier"]
    assert picked("-L", "3,") == picked("-L", "4,2") == ["courier", "ladder"]
    assert picked("-L", ",1", "-L", "4") == ["kiln", "ladder"]
    assert picked("HEAD~") == picked("HEAD~", "--", "MEMORY.md") == picked("HEAD~", "MEMORY.md") == ["kiln"]
    assert [belief.line for belief in plain.memory.blame(lines=(3, 4))] == [2, 4]

    for arguments, message in [
        (["-L", "9,12"], "has no line 9"),
        (["-L", "/kiln"], "not a range of lines"),
        (["--", "HEAD"], "no file HEAD"),
        (["nope", "MEMORY.md"], "nope"),
        (["HEAD", "--rev", "HEAD"], "two revisions"),
    ]:
        result = plain.cli("blame", *arguments)
        assert result.returncode == 2 and message in result.stderr
