"""A newcomer types the README's and the tutorial's commands, and sees what those pages show."""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT, TODAY, Repo, bullets, days_ago, in_general

from gitmemory.cli.main import PLUMBING, SECTIONS

README = (ROOT / "README.md").read_text(encoding="utf-8")


def lines_in_general(printed):
    """Return the lines, without the hashes of `git blame` and the ids in a tree of `why`, which differ by the day."""
    return set(re.sub(r"(?m)^\w{8}(?= \()|(?<=└─ )\w{8}", "ID", in_general(printed)).splitlines())


def follow(page, folder):
    """Run each `sh` block in one shell. It must print the `text` block after it or, with none, succeed."""
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", page)
    script = "".join(f"set {'+e' if shown else '-e'}\n{typed}echo END-OF-STEP\n" for typed, shown in steps)
    printed = Repo(folder).run("sh", "-c", f"exec 2>&1\n{script}").stdout.split("END-OF-STEP\n")
    assert len(printed) == len(steps) + 1 > 1, printed[-1]
    for (typed, shown), said in zip(steps, printed, strict=False):
        assert lines_in_general(shown) <= lines_in_general(said), f"{typed}\n{said}"
    return "".join(printed)


@pytest.fixture
def newcomer(tmp_path, monkeypatch):
    """The clone of someone who has run the demo, and whose git does not know their name."""
    (Path.home() / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    clone = tmp_path / "clone"
    clone.mkdir()
    (clone / ".venv").symlink_to(sys.prefix)
    return clone


@pytest.fixture(autouse=True)
def claude(tmp_path_factory, monkeypatch):
    """A stand-in, so that no real client is ever started."""
    program = tmp_path_factory.mktemp("bin") / "claude"
    program.write_text(
        """#!/bin/sh\ngrep -q newsletter && echo '{"type": "result", "subtype": "success", "result": "Three ideas."}'\n"""
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.slow
def test_the_tutorial(newcomer, tmp_path):
    printed = follow((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), newcomer)
    (folder,) = tmp_path.glob("tmp.*/shop")
    shop = Repo(folder)
    assert shop.cli("audit").returncode == 0 and "The set-up has no problems" in shop.cli("doctor").stdout
    morning = shop.read("schedules/morning.md").replace("the shop", "the newsletter")
    shop.save({"schedules/morning.md": re.sub(r"created: .*", f"created: {days_ago(2)}", morning)})
    assert "due now" in shop.cli("schedule").stdout
    (cron_line,) = re.findall(r"(?m)^\* \* \* \* \* (.*)", printed)
    assert shop.run("sh", "-c", cron_line).stdout == "Three ideas.\n" and "; next 2" in shop.cli("schedule").stdout


@pytest.mark.slow
def test_the_agent_that_one_starts_after_the_tutorial(tmp_path):
    assert Repo(tmp_path).cli("init", "--agent", "claude", "my-agent").returncode == 0
    agent = Repo(tmp_path / "my-agent")
    agent.save()
    agent.cli("directive", "add", "Find three ideas for a newsletter.")
    assert "Three ideas.\n" in agent.cli("run").stdout and "Nothing needs you." in agent.cli("status").stdout


@pytest.mark.slow
def test_the_readme_leads_to_a_refusal_its_fix_blame_and_why(newcomer, tmp_path):
    printed = follow(README, newcomer)
    assert printed.count("Commit refused") == 1 and "warning" not in printed
    assert f"(Agent {TODAY} 15)" in printed and "r3lmowcy 2024-02-29~" in printed
    (scratch,) = tmp_path.glob("tmp.*")
    assert Repo(scratch).status == "" and "Drop the monthly email" in Repo(scratch).cli("report", "-o", "-").stdout
    assert Repo(scratch).cli("audit").returncode == 0


def test_the_readme_names_the_files_caps_and_scripts_that_there_are(repo):
    assert set(re.findall(r"(?m)^\| `(.*?)`", README)) == {path.name for path in repo.path.glob("*.md")}
    assert "200 lines and 25,000 bytes" in README
    assert "size-cap" in repo.rules({"MEMORY.md": "# Memory\n" + "text\n" * 200})
    assert "size-cap" in repo.rules({"MEMORY.md": "# Memory\n" + ("text " * 100 + "\n") * 50})
    scripts = re.findall(r"(?m)^scripts/\S+", README)
    assert len(scripts) == 2 and all(os.access(ROOT / script, os.X_OK) for script in scripts)


def test_the_readme_installs_each_stage_of_the_pre_commit_hook():
    config = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", README)[1])
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    assert config["repos"][0]["hooks"] == [{"id": hook["id"]}]
    assert {*config["default_install_hook_types"], "manual"} == set(hook["stages"])


def test_the_readme_for_one_who_has_memory_files(plain):
    note = {f"memory/{days_ago(3)}.md": "The price went up.\n"}
    plain.save(note | {"MEMORY.md": bullets("The price is $9")}, day=days_ago(3))
    assert "The price is $9" in plain.git("memory", "blame")
    assert "The price is $9" in plain.git("memory", "why", "price")
    assert plain.status == "" and plain.cli("init").returncode == 0 and plain.commit().returncode == 0


def test_help_leads_with_a_few_commands_and_leaves_out_the_plumbing_which_still_works(plain):
    listed = re.findall(r"(?m)^  ([a-z]+)  ", plain.cli("--help").stdout)
    assert listed[:6] == SECTIONS["Start here"] and not {*listed} & {*PLUMBING}
    commands = {each.stem.removesuffix("_file") for each in ROOT.glob("gitmemory/cli/commands/[a-z]*.py")}
    assert commands == {*listed, *PLUMBING}
    assert all(f"Usage: gitmemory {name}" in plain.cli(name, "-h").stdout for name in PLUMBING)
