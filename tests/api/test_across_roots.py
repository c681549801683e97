"""`diff`, `log`, `show` and `undo` at the top of a repository with several memories."""

import re
import shlex
import shutil

import pytest
import yaml
from support import ROOT, TODAY, Repo, run

from gitmemory import UsageError

FACTS = {"agents/ann": "Refunds go to Globex", "agents/raj": "Parcels leave on Mondays", "": "The office is in Leeds"}
SHAPES = [("agents/ann", "agents/raj"), ("agents/ann",), ("", "agents/ann", "agents/raj")]


def adopt(top, folders):
    for folder in folders:
        top.write(f"{folder or '.'}/MEMORY.md", "# Memory\n")
        Repo(top.path / folder).memory.init()
    return top.save()


def teach(top, folders):
    for folder in folders:
        Repo(top.path / folder).memory.add(FACTS[folder], "fact")
    return top.save()


def texts(found):
    return sorted(item.text.removeprefix(f"{TODAY} ") for item in found)


@pytest.mark.parametrize("folders", SHAPES)
def test_readers_cover_every_memory_once(plain, folders):
    start = adopt(plain, folders)
    commit = teach(plain, folders)
    facts = sorted(FACTS[folder] for folder in folders)
    assert texts(plain.memory.diff(start).added) == facts
    assert set(facts) <= set(texts(plain.memory.diff().added))
    assert texts(plain.memory.log(range=f"{start}..")) == facts
    assert set(facts) <= set(texts(plain.memory.log()))
    work = plain.memory.show(commit)
    assert (texts(work.added), work.files, work.commits) == (facts, [], [commit])
    assert texts(Repo(plain.path / "agents/ann").memory.diff(start).added) == [FACTS["agents/ann"]]


@pytest.mark.slow
def test_a_belief_a_file_and_a_run_are_found_in_their_own_memory(plain):
    start = adopt(plain, SHAPES[0])
    teach(plain, SHAPES[0])
    raj = Repo(plain.path / "agents/raj")
    belief = raj.belief("Parcels").id
    assert plain.memory.show(belief) == raj.memory.show(belief)
    assert [event.id for event in plain.memory.log("agents/raj/MEMORY.md")] == [belief]
    assert [item.id for item in plain.memory.diff(start, file="agents/raj/MEMORY.md").added] == [belief]
    run(raj, "gitmemory add 'The van is blue'")
    name = raj.memory.runs()[-1].run
    assert texts(plain.memory.show(name).added) == ["The van is blue"]
    with pytest.raises(UsageError, match=f"changed agents/raj. Run `gitmemory -C agents/raj undo {name}`$"):
        plain.memory.undo(name)
    assert plain.cli("show", "zzzzzzzz").returncode == 2


def test_a_memory_that_only_one_end_has_is_covered(plain):
    start = adopt(plain, ["agents/ann"])
    plain.git("checkout", "-qb", "side")
    adopt(plain, ["agents/raj"])
    taught = teach(plain, ["agents/raj"])
    plain.git("rm", "-rq", "agents/raj")
    deleted = plain.save()
    assert FACTS["agents/raj"] in texts(plain.memory.diff(taught).removed)
    assert FACTS["agents/raj"] in texts(plain.memory.show(deleted).removed)
    with pytest.raises(UsageError, match="agents/raj was deleted"):
        plain.memory.undo(deleted)
    plain.git("checkout", "-q", "main")
    assert FACTS["agents/raj"] in texts(plain.memory.diff(f"{start}...{taught}").added)


@pytest.mark.parametrize("folders", SHAPES)
def test_undo_stops_at_the_top_and_its_commands_take_all_back(plain, folders):
    start = adopt(plain, folders)
    commit = teach(plain, folders)
    stopped = plain.cli("undo", commit, "it was a test")
    assert stopped.returncode == 2 and plain.head == commit and plain.status == ""
    commands = re.findall(r"`gitmemory (-C [^`]*)`", stopped.stderr)
    assert [shlex.split(command)[1] for command in commands] == [folder for folder in folders if folder]
    for command in commands:
        assert plain.cli(*shlex.split(command)).returncode == 0
    if "" in folders:
        assert texts(plain.memory.undo(commit).taken) == [FACTS[""]]
    assert plain.memory.diff(start).added == []


def test_undo_in_one_memory_names_the_others_that_still_need_it(plain):
    adopt(plain, SHAPES[2])
    commit = teach(plain, SHAPES[2])
    first = Repo(plain.path / "agents/ann").memory.undo(commit)
    assert [item.path for item in first.left] == [".", "agents/raj"]
    assert f"`gitmemory -C agents/raj undo {commit}`" in first.left[1].why
    assert [item.path for item in Repo(plain.path / "agents/raj").memory.undo(commit).left] == ["."]


def test_the_tops_own_memory_is_undone_at_once_if_no_other_changed(plain):
    adopt(plain, SHAPES[2])
    done = plain.memory.undo(teach(plain, [""]))
    assert done.commit and done.left == []


@pytest.mark.parametrize("command", [("diff", "HEAD~"), ("log",), ("show", "HEAD"), ("undo", "HEAD")])
def test_memories_that_were_never_adopted_are_an_error_and_no_empty_answer(plain, command):
    for text in ("# Memory\n", "# Memory\n- The van is blue\n"):
        plain.save({"agents/ann/MEMORY.md": text, "agents/raj/MEMORY.md": text})
    done = plain.cli(*command)
    assert done.returncode == 2 and "-C agents/ann" in done.stderr and "agents/raj" in done.stderr


def test_the_summary_of_a_pull_request_covers_every_memory(plain, tmp_path):
    base = adopt(plain, SHAPES[0])
    teach(plain, SHAPES[0])
    summary = tmp_path / "summary"
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-2]["run"]
    variables = {"GITMEMORY": shutil.which("gitmemory"), "BASE": base, "GITHUB_STEP_SUMMARY": str(summary)}
    assert plain.run("bash", "-e", "-c", script, env=variables).stdout == ""
    for folder in SHAPES[0]:
        assert FACTS[folder] in summary.read_text() and folder in summary.read_text()
