"""What `schedule export` writes for each scheduler works there."""

import os
import re
import shutil
import sys

import pytest
import yaml
from support import ROOT

from gitmemory import UsageError

CONFIG = '[run]\ncommand = "tail -1"\n[deliveries]\nfile = "cat >> .git/delivered"'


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

    @pytest.mark.slow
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

    @pytest.mark.slow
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

    @pytest.mark.slow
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

    @pytest.mark.slow
    def test_github(self, odd):
        odd.write(".github/workflows/tick.yml", odd.memory.schedule_export("github"))
        odd.write("action.yml", (ROOT / "action.yml").read_text())
        for schema, file in (("workflows", ".github/workflows/tick.yml"), ("actions", "action.yml")):
            assert odd.run("check-jsonschema", "--builtin-schema", f"vendor.github-{schema}", file).returncode == 0
        assert not shutil.which("actionlint") or odd.run("actionlint").returncode == 0

    @pytest.mark.slow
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
