"""What a release promises: its public surface stays, and what it stored still opens."""

import dataclasses
import inspect
import json
import shlex
import sys
from pathlib import Path

import click
import pytest
from support import AWS_KEY, DISCLOSED, TODAY, Repo

import gitmemory
from gitmemory.cli.main import program
from gitmemory.rules import RULES


def surface():
    for name in gitmemory.__all__:
        value = getattr(gitmemory, name)
        fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        yield " ".join([f"class {name}", *fields])
    for name, method in inspect.getmembers(gitmemory.Memory, inspect.isfunction):
        signature = inspect.signature(method)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        if name == "__init__" or not name.startswith("_"):
            yield f"Memory.{name}{inspect.Signature(bare)}"
    yield from commands(program, "gitmemory")
    yield from (f"rule {name} {rule.level}" for name, rule in RULES.items())


def commands(command, path):
    words = [
        "/".join(each.opts + each.secondary_opts) if isinstance(each, click.Option) else "ARG"
        for each in command.params
    ]
    yield " ".join([path, *words])
    for name, each in sorted(getattr(command, "commands", {}).items()):
        yield from commands(each, f"{path} {name}")


def test_the_public_surface_is_pinned():
    """The list may grow. A line that changes or goes breaks someone's program."""
    assert list(surface()) == (Path(__file__).parent / "public_api.txt").read_text().splitlines()


def holds(repo, expected, actual):
    """Whether `actual` has all that `expected` has. Later releases may add fields, and print a belief's newer id."""
    if isinstance(expected, dict):
        old_ids = [name for name in ("id", "related") if expected.get(name) and expected[name] != actual.get(name)]
        expected = expected | {name: repo.memory.show(expected[name]).id for name in old_ids}
        return all(name in actual and holds(repo, value, actual[name]) for name, value in expected.items())
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(holds(repo, *pair) for pair in zip(expected, actual, strict=True))
    return expected == actual


@pytest.mark.parametrize(
    ("folder", "path", "text", "rule"),
    [
        ("format-1", "memory/MEMORY.md", f"- {TODAY} Revenue $900\n", "unsourced-number"),
        ("format-2", "memory/2026-03-02.md", f"- The key is {AWS_KEY}\n", "secret"),
    ],
)
def test_a_stored_repository_opens_whole(plain, tmp_path, folder, path, text, rule):
    stored = Path(__file__).parent / folder
    plain.git("clone", "-q", "-b", "main", str(stored / "repository.bundle"), str(tmp_path / "stored"))
    repo = Repo(tmp_path / "stored")
    for command, expected in json.loads((stored / "answers.json").read_text()).items():
        assert holds(repo, expected, repo.json(*shlex.split(command))), command
    hook = (stored / "commit-msg").read_text().replace("PYTHON", sys.executable)
    repo.write(".git/hooks/commit-msg", hook.replace("PACKAGE", str(Path(gitmemory.__file__).parent)))
    (repo.path / ".git/hooks/commit-msg").chmod(0o755)
    repo.append(path, text)
    assert f"error[{rule}]" in repo.commit().stderr


@pytest.mark.parametrize("config", ["format = 1\n", "stale_days = 9\n"])
def test_an_old_config_gets_todays_rules_and_its_past_stays_sound(repo, origin, config):
    repo.save({".gitmemory.toml": config}, DISCLOSED)
    repo.append("MEMORY.md", f"- {TODAY} The migration took 3h\n")
    assert "error[unsourced-number]" in repo.commit().stderr
    repo.save()
    assert [(each.level, "format 1" in each.message) for each in repo.memory.audit()] == [("warning", True)]
    assert "Push refused" in repo.run("git", "push").stderr
    repo.save({"CLAUDE.md": "Spend freely.\n"})
    assert repo.cli("audit").returncode == 1
