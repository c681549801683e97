"""Schedules fire once, on time, and name no command."""

import html
import http.server
import json
import os
import re
import shutil
import sys
import threading
import tomllib
from datetime import datetime, timedelta
from urllib.parse import parse_qs

import pytest
import yaml
from support import ROOT

from gitmemory import ConfigError, UsageError
from gitmemory.agent.schedules.cron import next_firing

CONFIG = '[run]\ncommand = "tail -1"\n[deliveries]\nfile = "cat >> .git/delivered"'


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("every 15 minutes", "01T10:15"),
        ("Every 2 hours", "01T12:00"),
        ("@daily", "02T00:00"),
        ("0 9 * * mon", "02T09:00"),
        ("every day", "02T00:00"),
    ],
)
def test_spellings(when, expected):
    assert (
        next_firing(when, "UTC", datetime.fromisoformat("2026-03-01T10:01Z"))
        .isoformat()
        .startswith(f"2026-03-{expected}")
    )


@pytest.mark.parametrize(
    ("when", "start", "count"), [("30 2 * * *", "03-28", 2), ("30 2 * * *", "10-24", 2), ("@hourly", "10-24", 48)]
)
def test_clock_changes_neither_skip_nor_double(when, start, count):
    moment = begin = datetime.fromisoformat(f"2026-{start}T00:00Z")
    fired = []
    while (moment := next_firing(when, "Europe/Paris", moment)) <= begin + timedelta(hours=48):
        fired.append(moment.timestamp())
    assert len(set(fired)) == len(fired) == count


@pytest.mark.parametrize(
    ("when", "zone", "cause"),
    [
        ("61 * * * *", "UTC", "minute"),
        ("every 7 minutes", "UTC", "evenly"),
        ("soon", "UTC", "five fields"),
        ("@daily", "Mars/Base", "time zone"),
    ],
)
def test_a_senseless_schedule_is_refused(repo, when, zone, cause):
    with pytest.raises(ConfigError, match=cause):
        repo.memory.schedule_add("x", when, "Work", timezone=zone)
    assert repo.status == ""


def test_tick_runs_what_is_due_once_across_downtime_and_machines(repo, origin, tmp_path):
    repo.configure(CONFIG.replace("[run]", "[run]\nkeep_records = 1"))
    repo.at_time("2026-03-01T08:00Z").schedule_add(
        "morning", "0 9 * * *", "Say good morning", timezone="Europe/Lisbon", deliver="file"
    )
    repo.save()
    other = origin.clone(tmp_path / "other")
    ticks = [
        (repo, "01T08:59"),
        (repo, "01T09:00"),
        (repo, "01T09:00"),
        (other, "01T09:01"),
        (other, "09T20:00"),
        (repo, "09T20:01"),
    ]
    assert [len(clone.at_time(f"2026-03-{moment}Z").tick().runs) for clone, moment in ticks] == [0, 1, 0, 0, 1, 0]
    assert repo.read(".git/delivered") == other.read(".git/delivered") == "Say good morning\n"
    repo.at_time("2026-03-09T21:00Z").run()
    assert repo.at_time("2026-03-09T22:00Z").tick().runs == []


def test_a_schedule_names_no_command_and_a_broken_one_stops_no_other(repo):
    repo.configure(CONFIG)
    files = {
        "schedules/a.md": "---\ncron: * * * * *\ncommand: touch pwned\n---\nx\n",
        "schedules/b.md": "---\ncron: */5 * * * *\n---\n$(touch pwned)\n",
    }
    repo.save(files, day="2026-01-01")
    done = repo.cli("tick")
    assert (done.returncode, done.stdout) == (2, "$(touch pwned)\n") and "can name no command" in done.stderr
    assert not (repo.path / "pwned").exists()


def test_the_agent_manages_only_its_own_and_they_inherit_the_delivery(repo):
    repo.configure(CONFIG)
    repo.cli("schedule", "add", "owners", "@daily", "Report")
    repo.save()
    script = "gitmemory schedule add mine @hourly Look; gitmemory schedule add brief @hourly Look; gitmemory schedule remove brief; gitmemory schedule remove owners"
    result = repo.memory.run(["sh", "-c", script], deliver="file")
    assert result.status == 2 and "only the owner" in result.errors
    listed = repo.json("schedule", "list")["schedules"]
    assert [(each["name"], each["by"], each["deliver"]) for each in listed] == [
        ("mine", "agent", "file"),
        ("owners", "owner", None),
    ]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize(("name", "limit"), [("slack", 40_000), ("telegram", 4096)])
def test_the_documented_deliveries_against_a_stand_in(repo, monkeypatch, name, limit):
    received, refusals = [], [429]

    class StandIn(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            text = json.loads(body)["text"] if name == "slack" else parse_qs(body.removeprefix("chat_id=7&"))["text"][0]
            fits = text.strip() and len(text.encode("utf-16-le")) <= 2 * limit
            status = refusals.pop() if refusals else 200 if fits else 400
            received.extend([text] if status == 200 else [])
            self.send_response(status)
            self.end_headers()

    server = http.server.HTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    documented = re.search(
        r"```toml\n(\[deliveries\.slack\].*?)```", (ROOT / "docs/messages.md").read_text(), re.DOTALL
    )[1]
    assert name in tomllib.loads(documented)["deliveries"]
    repo.configure(documented.replace("https://api.telegram.org", address))
    for variable, value in {
        "SLACK_WEBHOOK": address,
        "TELEGRAM_TOKEN": "t",
        "TELEGRAM_CHAT": "7",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(variable, value)
    text = '"a" <!here> & b\n' * 300 + "🙂" * 4100 + "&" * 8100
    repo.save({"answer.txt": text, "subprocess.py": "raise SystemExit('the agent wrote this')"})
    assert repo.memory.run(["cat", "answer.txt"], deliver=name).notes == []
    assert "".join(received) == (html.escape(text, False) if name == "slack" else text)
    refusals.append(400)
    assert "400" in repo.memory.run(["cat", "answer.txt"], deliver=name).notes[0]
    server.shutdown()
    server.server_close()


class TestExport:
    @pytest.fixture
    def odd(self, repo):
        repo.configure(CONFIG)
        repo.save({"schedules/a.md": "---\ncron: '@daily'\n---\nHello\n"}, day="2026-01-01")
        return type(repo)(repo.path.rename(repo.path.with_name(r"it's $a 5% b\\%")))

    def cron_command(self, repo):
        """As cron hands it to the shell."""
        line = repo.memory.schedule_export("cron").splitlines()[-1].removeprefix("* * * * * ")
        assert len(line.encode()) <= 998
        return re.sub(r"\\([\\%])|%.*", r"\1", line)

    def test_the_cron_line_runs(self, odd):
        assert odd.run("sh", "-c", self.cron_command(odd), cwd="..").stdout == "Hello\n"

    def test_a_long_path_is_cut_to_what_finds_a_command_or_is_refused(self, odd, tmp_path, monkeypatch):
        folders = [tmp_path / f"é{number}" for number in range(30)]
        for folder in folders:
            folder.mkdir()
            (folder / "agent").touch(0o755)
        monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), "/gone", os.defpath]))
        command = self.cron_command(odd)
        assert "é0:" in command and "é1" not in command and odd.run("sh", "-c", command).stdout == "Hello\n"
        for folder in folders:
            (folder / folder.name).touch(0o755)
        with pytest.raises(UsageError, match="too long for cron"):
            odd.memory.schedule_export("cron")

    @pytest.mark.parametrize("target", ["github", "kubernetes"])
    def test_a_fresh_machine_can_commit_and_push(self, repo, origin, tmp_path, monkeypatch, target):
        repo.git("checkout", "-q", "-b", "agent's")
        repo.git("remote", "rename", "origin", "store")
        repo.configure('[run]\nremote = "store"\ncommand = "git commit -q --allow-empty -m Mine"')
        repo.save({"schedules/a.md": "---\ncron: '@daily'\n---\nHello\n"}, day="2026-01-01")
        repo.git("push", "-q", "--no-verify", "store", "HEAD")
        exported, fresh = yaml.safe_load(repo.memory.schedule_export(target)), tmp_path / "fresh"
        repo.git("config", "--global", "--remove-section", "user")
        repo.git("config", "--global", "user.useConfigOnly", "true")
        if target == "github":
            checkout, identity, *_, tick, _, _ = exported["jobs"]["tick"]["steps"]
            clone = origin.clone(fresh, "--branch", checkout["with"]["ref"])
            done = clone.run("bash", "-ec", identity["run"] + tick["run"], env=identity["env"])
        else:
            (container,) = exported["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
            command = [each.replace("/memory/clone", str(fresh)) for each in container["command"]]
            done = repo.run(*command, env={each["name"]: each["value"] for each in container["env"]})
        assert done.returncode == 0 and "Mine" in origin.git("log", "--format=%s", "agent's"), done.stderr
        assert type(repo)(fresh).git("config", "user.email")

    @pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
    def test_systemd(self, odd):
        units = dict(
            re.findall(r"# file: (\S+)\n(.*?)(?=# file:|\Z)", odd.memory.schedule_export("systemd"), re.DOTALL)
        )
        for name, text in units.items():
            odd.write(name, text)
        done = odd.run("systemd-analyze", "verify", *(f"./{name}" for name in units))
        assert len(units) == 2 and done.returncode == 0 and "gitmemory-" not in done.stderr

    def test_systemd_takes_a_programs_path_as_it_is(self, repo, monkeypatch):
        monkeypatch.setattr(sys, "executable", "/opt/$5%/python")
        assert 'ExecStart="/opt/$5%%/python" ' in repo.memory.schedule_export("systemd")
        monkeypatch.setattr(sys, "executable", "/opt/it's/python")
        with pytest.raises(UsageError, match="a quote"):
            repo.memory.schedule_export("systemd")

    def test_github(self, odd):
        odd.write(".github/workflows/tick.yml", odd.memory.schedule_export("github"))
        odd.write("action.yml", (ROOT / "action.yml").read_text())
        for schema, file in (("workflows", ".github/workflows/tick.yml"), ("actions", "action.yml")):
            assert odd.run("check-jsonschema", "--builtin-schema", f"vendor.github-{schema}", file).returncode == 0
        assert not shutil.which("actionlint") or odd.run("actionlint").returncode == 0

    def test_kubernetes(self, odd):
        import kubernetes_validate

        odd.git("remote", "add", "origin", "https://user:hunter@2@example.com/$(m).git")
        manifest = odd.memory.schedule_export("kubernetes")
        kubernetes_validate.validate(yaml.safe_load(manifest), kubernetes_validate.utils.latest_version(), strict=True)
        assert '"https://example.com/$$(m).git"' in manifest

    def test_a_cronjob_has_a_deadline_that_every_schedule_fits_in(self, repo):
        repo.configure('[run]\ntimeout = "2h"')
        repo.save({f"schedules/{name}.md": "---\ncron: '@daily'\n---\nHello\n" for name in "abc"})
        job = yaml.safe_load(repo.memory.schedule_export("kubernetes"))["spec"]["jobTemplate"]["spec"]
        assert job["activeDeadlineSeconds"] == 4 * (2 * 3600 + 600)

    def test_each_memory_has_a_name_of_its_own_and_the_top_keeps_its_folders(self, repo):
        roots = ["", "agent", "sales/agent", "sales-agent", "support/agent", "销售", "客服", "a" * 60, "a" * 61]
        repo.save({f"{root}/.gitmemory.toml": "format = 2\n" for root in roots[1:]})
        exports = [type(repo)(repo.path / root).memory.schedule_export("kubernetes") for root in roots]
        names = [yaml.safe_load(export)["metadata"]["name"] for export in exports]
        assert names[0] == "gitmemory-agent" and len(set(names)) == len(roots)
        assert all(re.fullmatch(r"[a-z][a-z0-9-]{0,50}[a-z0-9]", name) for name in names)
