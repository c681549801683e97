"""Bad input gets exit 2 and one line that names the cause."""

import resource
import subprocess

import pytest
from support import AWS_KEY, TODAY, Repo

from benchmarks.fuzz import TARGETS, fuzz
from gitmemory import UsageError


def refused(done, cause):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("format = [", "not valid TOML"),
        ("format = 3\nnew = 1", "upgrade"),
        ("stale_day = 3", 'did you mean "stale_days"'),
        ('[rules]\nsize_cap = "off"', 'did you mean "size-cap"'),
        ('[caps.memory]\nlines = "many"', "whole number"),
        ('banned = ["("]', "regular expressions"),
        ('[files]\nmemory = "../outside.md"', "inside the repository"),
        ('[files]\nmemory = "/etc/passwd"', "inside the repository"),
        ('[files]\nmemory = ".git/config"', "inside the repository"),
        ('[files]\nmemory = "TODO.md"', "a different path"),
    ],
)
def test_a_bad_config(plain, config, cause):
    plain.write(".gitmemory.toml", config)
    refused(plain.cli("check"), cause)


@pytest.mark.parametrize("command", ["blame", "log", "audit", "brief", "ledger", "run"])
def test_every_command_reports_a_bad_config(repo, command):
    repo.write(".gitmemory.toml", "fromat = 1")
    refused(repo.cli(command), "fromat")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param("- café\n".encode("latin-1"), "not UTF-8 (line 1)", id="latin-1"),
        pytest.param("- a\n".encode("utf-16"), "not UTF-8", id="utf-16"),
        pytest.param("- a\r- b\r", "CR alone", id="cr"),
        pytest.param("- a long enough line\n" * 600_000, "10,000,000 bytes", id="bytes"),
        pytest.param("- a\n" * 100_001, "100,000 lines", id="lines"),
        pytest.param("[a] " * 25_001, "100,000 characters", id="line"),
        pytest.param("".join(f"{'  ' * depth}- a\n" for depth in range(300)), "nested", id="indented"),
        pytest.param("> " * 300 + "a", "nested", id="quoted"),
    ],
)
def test_a_file_that_cannot_be_read_under_a_memory_cap(plain, content, cause):
    plain.write("MEMORY.md", content)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    for command in ("check", "blame"):
        refused(
            subprocess.run(["gitmemory", command], cwd=plain.path, preexec_fn=cap, capture_output=True, text=True),
            cause,
        )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["blame", "--rev", "nope"], 'unknown revision "nope"'),
        (["blame", "--rev=--output=x"], "unknown revision"),
        (["audit", "nope..HEAD"], "unknown revision"),
        (["at", "nope"], "unknown revision"),
        (["at", "03/04/2026"], "ambiguous"),
        (["log", "--since", "whenever"], "not a date"),
        (["blame", "nope.md"], "no file nope.md"),
        (["check", "/etc/hostname"], "inside the repository"),
        (["show", "zzzz"], "no belief"),
        (["explain", "size_cap"], "did you mean"),
        (["blam"], "blame"),
        (["add", " "], "empty"),
    ],
)
def test_misuse(repo, command, cause):
    refused(repo.cli(*command), cause)


def test_no_repository(tmp_path):
    refused(Repo(tmp_path).cli("check"), "not in a git repository")


def test_no_link_leads_a_read_or_a_write_out_of_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/MEMORY.md").write_text("- private\n")
    (repo.path / "notes").symlink_to(tmp_path / "outside")
    repo.write(".gitmemory.toml", '[files]\nmemory = "notes/MEMORY.md"')
    for command in (["blame"], ["add", "x"]):
        refused(repo.cli(*command), "leads out of the repository")


def test_no_escape_sequence_or_secret_reaches_the_terminal(repo):
    nasty = f"\x1b]0;title\x07\x9b2J {AWS_KEY}"
    files = {
        "MEMORY.md": f"- {TODAY} evil {nasty}\n",
        "TODO.md": f"- [ ] {nasty}\n",
        "HUMAN_DIRECTIVE.md": f"- {TODAY} {nasty}\n",
    }
    repo.save(files | {"LEDGER.md": f"| Date | Amount |\n|---|---|\n| {TODAY} | {nasty} |\n"})
    commands = [
        ["blame"],
        ["log"],
        ["brief"],
        ["audit"],
        ["at", "HEAD"],
        ["search", "evil"],
        ["todo"],
        ["ledger"],
        ["directive"],
    ]
    for command in [*commands, ["show", repo.belief("evil").id]]:
        for form in ("text", "json") if command[0] in ("blame", "brief", "audit") else ("text",):
            output = repo.cli(*command, "--format", form).stdout
            assert "title" in output and not any(bad in output for bad in ("\x1b", "\x07", "\x9b", AWS_KEY))


def test_what_cannot_work_on_windows_says_so(repo, monkeypatch):
    monkeypatch.setattr("gitmemory.core.git.shell._HAS_PROCESS_GROUPS", False)
    with pytest.raises(UsageError, match="Windows"):
        repo.memory.run(["true"])


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_fuzz(target):
    assert fuzz(target, seed=0, rounds=150) == []


def test_no_command_opens_a_socket(repo, tmp_path):
    watch = "import os, sys\nsys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and os._exit(9))"
    (tmp_path / "sitecustomize.py").write_text(watch)
    watched = {"PYTHONPATH": str(tmp_path)}
    assert repo.run("python", "-c", "import socket; socket.getaddrinfo('127.0.0.1', 1)", env=watched).returncode == 9
    for command in (
        "add https://example.com/a",
        "run -- true",
        "verify",
        "search a",
        "status",
        "report",
        "audit",
        "doctor",
    ):
        assert repo.cli(*command.split(), env=watched).returncode == 0, command


def test_no_hook_runs_a_configured_command_and_no_command_runs_an_entry(repo, origin):
    repo.configure('summarizer = "touch ran"\n[checks.dns]\ncommand = "touch checked"\n[run]\ncommand = "true"')
    repo.memory.add("It works: $(touch ran) `touch ran` (check: dns) (check: touch ran)")
    repo.memory.schedule_add("daily", "@daily", "$(touch ran)")
    assert repo.commit().returncode == repo.run("git", "push", "-q").returncode == 0 and repo.status == ""
    repo.cli("verify")
    repo.cli("run", "--task", "$(touch ran)")
    assert (repo.path / "checked").exists() and not (repo.path / "ran").exists()
