"""The docs' examples run, and a package installed outside the checkout does the whole job."""

import importlib.metadata
import os
import re
import shutil
import sys
from pathlib import Path

import click
import pytest
from generate_docs import PAGES
from support import ROOT, TODAY, Repo, in_general

from gitmemory.core.base.config import parse_config
from gitmemory.core.rules import RULES

DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = rf"(?ms)^```{language} ?([^\n]*)\n(.*?)^```"
    return [found for page in DOCS for found in re.findall(pattern, page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("path", PAGES)
def test_generated_pages_are_current(path):
    assert (ROOT / path).read_text(encoding="utf-8") == PAGES[path](), "run scripts/generate_docs.py"


def test_links_lead_somewhere():
    for page in DOCS:
        prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))
        for target, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", prose):
            place = page.parent / (target or page.name)
            assert place.exists() and (
                not anchor or re.search(f"(?im)^#+ {anchor.replace('-', '[ ,-]+')}$", place.read_text())
            ), f"{page.name}: {target}#{anchor}"


def test_the_sample_files_pass(repo):
    repo.save({".gitmemory.toml": 'format = 2\n[checks.dns]\ncommand = "true"\n'})
    assert repo.rules(dict(blocks("markdown"))) == [] and repo.memory.schedules()[0].next


def test_the_configs_are_valid():
    configs = [parse_config(text.encode(), RULES) for _, text in blocks("toml")]
    assert len(configs) > 3


def test_the_library_example(tmp_path):
    ((_, example),) = blocks("python")
    assert f"{TODAY} True {TODAY} Sales: 6" in Repo(tmp_path).run("python", "-c", example).stdout


def test_the_commands_that_the_charter_teaches(repo):
    taught = repo.read("CLAUDE.md").split("```")[1].removeprefix("sh")
    assert repo.run("sh", "-ec", taught).returncode == 0 and repo.commit().returncode == 0


@pytest.mark.parametrize(("command", "library"), [(["mcp"], "mcp"), (["search", "--semantic", "x"], "onnxruntime")])
def test_an_extra_is_no_requirement_and_its_absence_gets_a_one_line_remedy(repo, tmp_path, command, library):
    assert all("extra ==" in each for each in importlib.metadata.requires("gitmemory") if each.startswith(library))
    (tmp_path / f"{library}.py").write_text("raise ImportError")
    done = repo.cli(*command, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "pip install" in done.stderr


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A wheel of this checkout in a new environment, which borrows only the dependencies from this one."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    here = Repo(tmp_path)
    assert here.run("python", "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path), cwd=ROOT).returncode == 0
    here.run("python", "-m", "venv", "--without-pip", "with space")
    python, (wheel,) = tmp_path / "with space/bin/python", tmp_path.glob("*.whl")
    assert here.run("python", "-m", "pip", "--python", str(python), "install", "--no-deps", str(wheel)).returncode == 0
    (site,) = tmp_path.glob("with space/lib/*/site-packages")
    (site / "borrowed.pth").write_text(str(Path(click.__file__).parent.parent))
    monkeypatch.setenv("PATH", f"{python.parent}{os.pathsep}{os.environ['PATH']}")
    return here


@pytest.mark.slow
def test_the_demo_and_the_integrations_from_a_wheel(installed, tmp_path):
    story = installed.run(str(ROOT / "examples/story.sh"), "shop")
    assert story.returncode == 0, story.stdout + story.stderr
    assert "Commit refused" in story.stdout
    assert "ID WHEN~ agent  WHEN Lesson: short weekly emails are what buyers prefer" in in_general(story.stdout)
    assert all(in_general(shown) in in_general(story.stdout) for _, shown in blocks("console"))
    shop = Repo(tmp_path / "shop")
    shop.may_fork = False
    assert shop.cli("init", "--claude").returncode == shop.cli("schedule", "export", "--to", "github").returncode == 0
    hook = shop.read(".git/hooks/commit-msg")
    assert "with space" in hook and str(ROOT) not in hook and sys.executable not in hook
    if shutil.which("man"):
        page = shop.run("git", "memory", "--help", env={"MANPAGER": "cat"}).stdout
        assert "Show when each entry" in " ".join(page.split())


def test_the_architecture_page_names_files_that_are_there():
    known = [path for folder in ("gitmemory", "tests", "benchmarks") for path in ROOT.glob(f"{folder}/**/*.py")]
    names = set(re.findall(r"`([a-z_/]+\.py)`", (ROOT / "docs/architecture.md").read_text()))
    assert len(names) > 15
    assert [name for name in names if not any(path.match(name) for path in known)] == []
