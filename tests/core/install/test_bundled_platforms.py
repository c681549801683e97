"""The action and the scripts that we ship, as Windows would run them."""

import pytest
import yaml
from support import ROOT, Repo


@pytest.mark.parametrize(("system", "scripts"), [("Linux", "bin"), ("Windows", "Scripts")])
def test_the_action_finds_the_scripts_of_its_environment(tmp_path, system, scripts):
    runner = Repo(tmp_path)
    runner.write(f"gitmemory/{scripts}/pip", "#!/bin/sh\n")
    (tmp_path / "gitmemory" / scripts / "pip").chmod(0o755)
    _, install, *later = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    variables = {"PYTHON": "true", "RUNNER_OS": system, "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "output"}
    assert runner.run("bash", "-ec", install["run"], env=variables).returncode == 0
    assert runner.read("output") == f"program={tmp_path}/gitmemory/{scripts}/gitmemory\n"
    assert {step["env"]["GITMEMORY"] for step in later} == {f"${{{{ steps.{install['id']}.outputs.program }}}}"}


def test_our_scripts_keep_their_line_endings_under_autocrlf(plain, tmp_path):
    scripts = ["plugin/hooks/run.sh", "hooks/commit-hook", "scripts/test", "templates/schedulers/cron"]
    plain.save({path: (ROOT / path).read_bytes() for path in [".gitattributes", *scripts]})
    clone = plain.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    assert [path for path in scripts if "\r" in clone.read(path)] == []
