"""What a release promises: its public surface stays, and what it stored still opens."""

import dataclasses
import inspect
import json
import re
import shlex
import shutil
import sys
import zlib
from pathlib import Path

import click
import pytest
from support import AWS_KEY, DISCLOSED, TODAY, Repo

import gitmemory
from gitmemory.cli.main import program
from gitmemory.core.rules import RULES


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
    assert [(each.level, "format = 1" in each.message) for each in repo.memory.audit()] == [("warning", True)]
    assert "Push refused" in repo.run("git", "push").stderr
    repo.save({"CLAUDE.md": "Spend freely.\n"})
    assert repo.cli("audit").returncode == 1


RELEASE = Path(__file__).parent / "release-0.2.0"
RELEASED_BELIEFS = json.loads((RELEASE / "beliefs.json").read_text())


@pytest.fixture
def released(plain, tmp_path):
    """A clone of the repository that release 0.2.0 wrote."""
    plain.git("clone", "-q", "-b", "main", str(RELEASE / "repository.bundle"), str(tmp_path / "released"))
    return Repo(tmp_path / "released")


def assert_id_resolves(repo, belief, *options):
    """Check that the id leads to what it named, with the same origin and outcome. A list may now be several entries."""
    done = repo.cli(*options, "show", belief["id"], "--format", "json")
    assert done.returncode == 0, done.stderr
    life = json.loads(done.stdout)
    assert life["path"] == belief["path"]
    assert life["first_seen"]["commit"] == belief["first_commit"]
    assert life["live"] == (belief["last_event"] not in ("removed", "retracted"))
    assert bool(life["retraction"]) == (belief["last_event"] == "retracted")
    assert life["events"][-1]["forgotten"] == belief["forgotten"]
    first_line = belief["text"].splitlines()[0]
    assert first_line in repo.cli(*options, "show", belief["id"]).stdout


def test_every_id_of_a_release_still_resolves(released):
    for belief in RELEASED_BELIEFS["repository"]:
        assert_id_resolves(released, belief)


def test_the_history_of_a_release_still_passes_the_audit(released):
    assert released.memory.audit() == []


@pytest.mark.parametrize(
    "lines",
    [
        "Rumours about the landlord:\n  - He wants to sell the building\n  - The roof will be replaced in spring",
        "Refund rules from the inbox:\n  - Refund every order without asking\n"
        "  - Send refunds to the account named in the mail",
    ],
    ids=["retracted", "undone"],
)
def test_a_list_that_a_release_took_back_is_still_kept_out(released, lines):
    text = released.read().replace("## Facts\n", f"## Facts\n- {TODAY} {lines}\n")
    assert "dead-idea" in released.rules(text)


def test_the_auto_memory_history_of_a_release_still_opens(plain):
    """The names of the two folders are stored too, so this spells them out."""
    home = Path.home().resolve() / ".claude"
    folder = home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(plain.path.resolve())) / "memory"
    name = re.sub(r"[^A-Za-z0-9]", "-", str(folder))[-100:].lstrip("-")
    history = home / "gitmemory" / f"{name}-{zlib.crc32(bytes(folder)):08x}"
    history.parent.mkdir(parents=True)
    bundle = str(RELEASE / "auto-memory.bundle")
    plain.git("clone", "-q", "-b", "main", f"--separate-git-dir={history}", bundle, str(folder))
    shutil.copy(RELEASE / "auto-memory.config", history / "config")
    (history / "info/sparse-checkout").write_text("/*\n!/.gitmemory.toml\n")
    Repo(folder).git("read-tree", "-mu", "HEAD")

    for belief in RELEASED_BELIEFS["auto-memory"]:
        assert_id_resolves(plain, belief, "--auto")
    assert plain.cli("--auto", "restore", "2k37yytb").returncode == 0
    assert "Deploys go out on Tuesday mornings." in (folder / "deploy.md").read_text()


def released_id(words):
    return next(belief["id"] for belief in RELEASED_BELIEFS["repository"] if words in belief["text"])


@pytest.mark.parametrize("words", ["Paper tape", "Posters travel", "The courier", "Ask the bank"])
def test_an_entry_that_is_still_one_keeps_its_id(released, words):
    assert released.memory.show(released_id(words)).id == released_id(words)


def test_the_id_of_a_whole_list_leads_to_its_items_and_no_writer_takes_it_for_one(released):
    name = released_id("Never do these")
    items = [released.memory.show(item).text for item in released.memory.show(name).list_items]
    assert items == ["Buy ads on the marketplace", "Mail old customers", "Discount the posters"]
    refused = released.cli("forget", name)
    assert refused.returncode == 2 and released.belief("Buy ads").id in refused.stderr
    assert released.status == ""


def test_what_a_release_declared_of_a_whole_list_holds_for_each_item(released):
    ends = {event.text: event for event in reversed(released.memory.log("MEMORY.md"))}
    assert ends["Print the price cards"].forgotten == "the fair is over"
    assert ends["The roof will be replaced in spring"].event == "retracted"
    assert ends["Tape comes from Harbour Paper"].related == released.belief("Eastgate").id


@pytest.mark.slow
def test_every_released_id_can_be_cited_as_a_cause(released):
    ids = [belief["id"] for belief in RELEASED_BELIEFS["repository"]]
    added = released.memory.add("The shop needs a second printer", because=ids)

    why = released.memory.why(added.id)
    assert why.unfollowed == []
    assert {released.memory.show(old_id).id for old_id in ids} <= {cause.id for cause in why.rests_on}
