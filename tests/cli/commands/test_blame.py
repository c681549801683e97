"""The table that `blame` prints."""

import os
import pty
import shutil
import subprocess

import click
import pytest
from rich.cells import cell_len
from sample_histories import long_history
from support import bullets

from gitmemory.cli.commands.blame import _format_tables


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
    assert process.wait() == 0 and b"Reading the history" in seen and b"first seen" in seen


LONG_TEXTS = [
    "The bindery refuses linen covers during humid weeks " * 3 + "too",
    "装订厂在学校假期期间经常延迟交货" * 4,
]


@pytest.mark.parametrize(("width", "has_commit"), [(120, True), (80, False)])
def test_a_terminal_wraps_the_text_within_its_column_and_a_pipe_does_not(plain, monkeypatch, width, has_commit):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    plain.save(bullets(*LONG_TEXTS))
    beliefs = plain.memory.blame()
    drawn = _format_tables(beliefs, width)
    head, *lines = click.unstyle(drawn).split("\n")
    assert drawn != click.unstyle(drawn) and ("commit" in head) == has_commit
    assert max(map(cell_len, lines)) <= width
    column = head.index("text")
    assert "".join(line[column:] for line in lines).replace(" ", "") == "".join(LONG_TEXTS).replace(" ", "")

    head, *lines = _format_tables(beliefs).split("\n")
    assert [line[head.index("text") :] for line in lines] == LONG_TEXTS
