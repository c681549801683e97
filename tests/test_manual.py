"""A newcomer types the README's and the tutorial's commands, and sees what those pages show."""

import os
import re

import pytest
from support import ROOT, Repo, bullets, days_ago, in_general

from gitmemory.cli.main import PLUMBING, SECTIONS


def follow(page, folder):
    """Run each `sh` block in one shell. It must print the `text` block after it or, with none, succeed."""
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", page)
    script = "".join(f"set {'+e' if shown else '-e'}\n{typed}echo END-OF-STEP\n" for typed, shown in steps)
    printed = Repo(folder).run("sh", "-c", f"exec 2>&1\n{script}").stdout.split("END-OF-STEP\n")
    assert len(printed) == len(steps) + 1 > 1, printed[-1]
    for (typed, shown), said in zip(steps, printed, strict=False):
        assert not {*in_general(shown).splitlines()} - {*in_general(said).splitlines()}, f"{typed}\n{said}"
    return "".join(printed)


def part_of_readme(title):
    return (ROOT / "README.md").read_text(encoding="utf-8").partition(f"## {title}\n")[2].partition("\n## ")[0]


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
def test_the_tutorial(tmp_path):
    printed = follow((ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), tmp_path)
    shop = Repo(tmp_path / "shop")
    assert shop.cli("audit").returncode == 0 and "The set-up has no problems" in shop.cli("doctor").stdout
    morning = shop.read("schedules/morning.md").replace("the shop", "the newsletter")
    shop.save({"schedules/morning.md": re.sub(r"created: .*", f"created: {days_ago(2)}", morning)})
    assert "due now" in shop.cli("schedule").stdout
    (cron_line,) = re.findall(r"(?m)^\* \* \* \* \* (.*)", printed)
    assert shop.run("sh", "-c", cron_line).stdout == "Three ideas.\n" and "; next 2" in shop.cli("schedule").stdout


def test_the_readme_for_one_who_has_memory_files(plain):
    note = {f"memory/{days_ago(3)}.md": "The price went up.\n"}
    plain.save(note | {"MEMORY.md": bullets("The price is $9")}, day=days_ago(3))
    printed = follow(part_of_readme("I have an agent with memory files"), plain.path)
    assert (
        printed.count("The price is $9") == 4
        and plain.status == ""
        and "strict = false" in plain.read(".gitmemory.toml")
    )


@pytest.mark.slow
def test_the_readme_for_one_who_is_starting(tmp_path):
    printed = follow(part_of_readme("I am starting one"), tmp_path)
    assert "Three ideas.\n" in printed and "Nothing needs you." in printed


def test_help_leads_with_a_few_commands_and_leaves_out_the_plumbing_which_still_works(plain):
    listed = re.findall(r"(?m)^  ([a-z]+)  ", plain.cli("--help").stdout)
    assert listed[:6] == SECTIONS["Start here"] and not {*listed} & {*PLUMBING}
    commands = {each.stem.removesuffix("_file") for each in ROOT.glob("gitmemory/cli/commands/[a-z]*.py")}
    assert commands == {*listed, *PLUMBING}
    assert all(f"Usage: gitmemory {name}" in plain.cli(name, "-h").stdout for name in PLUMBING)
