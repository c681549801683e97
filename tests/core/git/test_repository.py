"""Every kind of repository."""

import os
import shutil
import subprocess

import pytest
from support import TODAY, Repo, bullets, days_ago, mostly_slow

from gitmemory.core.git.objects import Objects
from gitmemory.core.git.repository import Repository

BAD = bullets(f"{TODAY} Revenue $900.")


def story(repo):
    repo.adopt()
    for sales in range(12):
        repo.save(
            {"MEMORY.md": bullets(f"{days_ago(30)} Sales: {sales} (source: API)"), "deep/er/file.txt": str(sales)}
        )
    repo.git("config", "receive.denyCurrentBranch", "ignore")  # some clones of it run, and push
    return repo


def fresh(*options):
    def make(folder):
        if subprocess.run(["git", "init", "-q", *options, folder / "repo"], capture_output=True).returncode:
            pytest.skip(f"this git has no {options[0]}")
        return story(Repo(folder / "repo"))

    return make


def after(*command):
    def make(folder):
        repo = story(Repo.create(folder / "repo"))
        repo.git(*command)
        return repo

    return make


def partial(folder):
    source = after("config", "uploadpack.allowFilter", "true")(folder)
    return source.clone(folder / "clone", "--filter=blob:none").adopt()


def sparse(folder):
    repo = story(Repo.create(folder / "repo"))
    if repo.run("git", "sparse-checkout", "init", "--cone", "--sparse-index").returncode:
        pytest.skip("this git has no --sparse-index")
    repo.git("sparse-checkout", "set", "runs")
    return repo


def worktree(folder):
    after("worktree", "add", "-q", "../linked")(folder)
    return Repo(folder / "linked")


def submodule(folder):
    outer = Repo.create(folder / "outer")
    outer.git("submodule", "add", "-q", str(story(Repo.create(folder / "repo")).path), "inner")
    return Repo(outer.path / "inner").adopt()


def with_submodule(folder):
    Repo.create(folder / "library").save({"a": "b"})
    repo = after("submodule", "add", "-q", str(folder / "library"), "library")(folder)
    repo.save()
    return repo


def odd_settings(folder):
    repo = after("config", "color.ui", "always")(folder)
    for name, value in {
        "diff.renames": "copies",
        "status.showUntrackedFiles": "no",
        "log.showSignature": "true",
        "diff.noprefix": "true",
    }.items():
        repo.git("config", name, value)
    repo.save({".gitattributes": "*.md -diff\n"})
    return repo


KINDS = {
    "sha256": fresh("--object-format=sha256"),
    "reftable": fresh("--ref-format=reftable"),
    "partial": partial,
    "linked worktree": worktree,
    "submodule": submodule,
    "with a submodule": with_submodule,
    "split index": after("update-index", "--split-index"),
    "sparse index": sparse,
    "detached": after("checkout", "-q", "--detach"),
    "odd settings": odd_settings,
}


@pytest.mark.parametrize("kind", mostly_slow(KINDS))
def test_the_whole_job(tmp_path, kind):
    repo = KINDS[kind](tmp_path)
    sound = repo.read()
    repo.write("MEMORY.md", BAD + sound)
    assert "unsourced-number" in repo.run("git", "commit", "-am", "Work").stderr
    repo.write("MEMORY.md", sound)
    repo.memory.directive_add("Be brief.")
    assert repo.memory.run(["gitmemory", "add", "12", "--key", "Sales", "--source", "API"]).outcome == "complete"
    assert (
        len(repo.memory.log(grep="sales")) == 13
        and repo.status == ""
        and repo.memory.audit() == repo.memory.doctor() == []
    )
    assert repo.git("show", "HEAD:deep/er/file.txt") == "11"
    objects = Objects(Repository(repo.path))
    names = repo.git("rev-parse", "HEAD", "HEAD^{tree}", "HEAD:MEMORY.md", "HEAD~9:deep/er/file.txt").split()
    assert list(map(objects.pygit2_reader(), names)) == list(map(objects.read, names))


def test_a_partial_clone_fetches_its_old_blobs_at_once(tmp_path):
    source = after("config", "uploadpack.allowFilter", "true")(tmp_path)
    repo = source.clone(tmp_path / "clone", "--filter=blob:none")
    packs = len(list((repo.path / ".git/objects/pack").glob("*.pack")))
    repo.memory.blame()
    assert len(list((repo.path / ".git/objects/pack").glob("*.pack"))) == packs + 1


@pytest.mark.slow
def test_bare(tmp_path):
    source = story(Repo.create(tmp_path / "repo"))
    bare = source.clone(tmp_path / "bare.git", "--bare")
    assert bare.memory.blame("MEMORY.md") == source.memory.blame() and bare.memory.search(
        "sales"
    ) == source.memory.search("sales")
    assert [
        bare.cli(*command).returncode
        for command in (["brief"], ["audit"], ["check", "--all"], ["report"], ["add", "x"])
    ] == [0, 0, 0, 0, 2]


def test_unborn(plain):
    plain.write("MEMORY.md", BAD)
    statuses = {
        name: plain.cli(name).returncode for name in ("check", "blame", "log", "audit", "brief", "runs", "verify")
    }
    assert statuses == dict.fromkeys(statuses, 0) | {"check": 1} and plain.memory.search("revenue")[0].live


@pytest.mark.slow
def test_read_only(tmp_path):
    repo = story(Repo.create(tmp_path / "repo"))
    expected = [repo.json(*command) for command in (["blame"], ["search", "sales"])]
    shutil.rmtree(repo.path / ".git/gitmemory")
    if os.geteuid() == 0:  # root may write anywhere, but not into a file as if it were a folder
        repo.write(".git/gitmemory", "")
    repo.run("chmod", "-R", "a-w", ".")
    try:
        assert [repo.json(*command) for command in (["blame"], ["search", "sales"])] == expected
        assert (repo.cli("brief").returncode, repo.cli("add", "x").returncode) == (0, 2)
    finally:
        repo.run("chmod", "-R", "u+w", ".")


def test_from_a_subfolder(tmp_path):
    repo = story(Repo.create(tmp_path / "repo"))
    assert repo.cli("blame", "../../MEMORY.md", cwd="deep/er").stdout == repo.cli("blame").stdout
    assert repo.cli("add", "From below", cwd="deep").stdout.startswith("MEMORY.md:1:")


def test_a_hooks_variables_do_not_leak_into_another_repository(repo, plain, monkeypatch):
    plain.save("- Mine\n")
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    assert plain.memory.blame()[0].text == "Mine"


def test_no_git_process_outlives_a_call(repo):
    script = "import gc, os, gitmemory; gc.disable(); m = gitmemory.Memory(); m.add('x y'); m.brief(); m.check(); m.search('x'); os.wait()"
    assert "ChildProcessError" in repo.run("python", "-c", script).stderr
