"""An argument means what it says, or is refused."""

import os
import subprocess

import pytest
from support import Repo


@pytest.mark.parametrize(
    "arguments",
    [
        ["log", "--since", "2 moons"],
        ["search", "door", "--limti", "2"],
        ["search", "door", "-n"],
        ["add", "--knd=fact"],
        ["todo", "add", "--tpo"],
        ["ledger", "add", "-5.00 USD", "--sorce"],
    ],
)
def test_an_argument_that_means_nothing_is_refused(repo, arguments):
    assert repo.cli(*arguments).returncode == 2
    assert repo.status == ""


def test_text_may_look_like_a_flag_after_two_dashes(repo):
    repo.memory.add("Never pass --force to the printer")
    assert "printer" in repo.cli("search", "--", "--force").stdout


def test_a_second_folder_is_inside_the_first(repo, tmp_path):
    inner = Repo.create(tmp_path / "outer" / "agent").adopt()
    assert repo.cli("-C", "outer", "-C", "agent", "add", "The side door locks", cwd="..").returncode == 0
    assert "side door" in inner.read() and repo.status == ""


@pytest.mark.parametrize("program", ["gitmemory", "git memory"])
def test_the_program_alone_fits_one_screen(plain, program):
    done = plain.run(*program.split())
    lines = done.stdout.splitlines()
    assert done.returncode == 0 and len(lines) < 24 and max(map(len, lines)) <= 80
    assert f"`{program} status`" in done.stdout and "reconfirm" not in done.stdout
    assert "reconfirm" in plain.run(*program.split(), "help").stdout


@pytest.mark.parametrize("arguments", [["explain"], ["log", "--help"]])
def test_a_closed_pipe_is_not_reported_as_problems_found(plain, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(["gitmemory", *arguments], cwd=plain.path, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")
