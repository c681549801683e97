"""A verdict depends on its commit and that commit's ancestors. Keeping it changes no answer."""

import json
import random
import shutil
import sqlite3
import sys
import zlib
from contextlib import closing
from dataclasses import replace

import pytest
import yaml
from support import AWS_KEY, ROOT, TODAY, bullets, days_ago, mostly_slow, phrases

from gitmemory.core.check import verdicts
from gitmemory.core.check.unfixed_findings import CurrentFiles
from gitmemory.core.git.ancestry import Ancestry
from gitmemory.core.git.repository import Repository

BAD = bullets(f"{TODAY} Revenue $900.")
GRAVE = f"{days_ago(9)} Killed: forum cross-posting, because the domain was banned"
IDEA = f"{TODAY} Idea: try cross-posting to the forums"


def cache_of(repo):
    (file,) = (repo.path / (".git" if (repo.path / ".git").exists() else "") / "gitmemory/cache").glob("verdicts-*")
    return file


def rules_of(repo, commit, *arguments):
    return [each.rule for each in repo.memory.audit(*arguments) if each.commit == commit]


@pytest.fixture
def judged(monkeypatch):
    """The commits that this process judges."""
    seen = []
    check_commit = verdicts.CommitChecker._check_commit

    def record_and_check(self, commit, inputs):
        seen.append(commit.id)
        return check_commit(self, commit, inputs)

    monkeypatch.setattr(verdicts.CommitChecker, "_check_commit", record_and_check)
    return seen


def wander(repo, seed, steps):
    """Faults come, go and return on two branches. It yields after each step."""
    rng, words, branches = random.Random(seed), phrases(seed), ["main", "other"]
    stock = [GRAVE, IDEA, f"{TODAY} Revenue $900", f"{TODAY} Sales: 6 (source: data/sales.csv)", f"Key {AWS_KEY}"]
    stock += [next(words), f"{days_ago(3)} {next(words)} " * 14, f"{TODAY} Cost $5 for {next(words)}"]
    repo.save({"MEMORY.md": bullets(f"{TODAY} The shop is live"), ".gitattributes": "MEMORY.md merge=union\n"})
    repo.save({"HUMAN_DIRECTIVE.md": "# Directives\n", "LEDGER.md": "# Ledger\n"})
    repo.git("branch", "other")
    for _ in range(steps):
        lines = [line[2:] for line in repo.read().splitlines()]
        for entry in rng.sample(stock, 2):
            lines.remove(entry) if entry in lines else lines.insert(rng.randint(0, len(lines)), entry)
        lines[rng.randrange(len(lines))] += rng.choice(["", "", " now"])
        waiver = f"Work\n\nMemory-Waive: {repo.head} it is fine"
        repo.save(bullets(*lines), rng.choice(["Work"] * 4 + [waiver, "Save\n\nMemory-Backstop: 1"]))
        action = rng.choice(["stay", "switch", "switch", "merge", "merge", "amend", "ignore"])
        if action == "switch":
            branches.reverse()
            repo.git("checkout", "-q", branches[0])
        elif action == "merge":
            repo.git("merge", "-q", "--no-verify", branches[1])
        elif action == "amend":
            repo.git("commit", "-q", "--amend", "--allow-empty", "--no-verify", "-m", "Amended")
        elif action == "ignore":
            repo.write(".git/info/exclude", rng.choice(["", "data/\n"]))
        yield


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_random_histories(plain, seed, monkeypatch):
    for _ in wander(plain, seed, 12):
        assert plain.memory.audit() == plain.memory.audit(cache=False)
    whole = plain.memory.audit()
    assert len({each.rule for each in whole}) > 3

    def gist(findings):
        return [replace(each, level="", message=each.message.split(" (")[0]) for each in findings]

    for commit in plain.git("rev-list", "--min-parents=1", "HEAD").split():
        alone = plain.memory.audit(f"{commit}^!", cache=False)
        assert gist(alone) == gist(each for each in whole if each.commit == commit)
    commits = plain.git("rev-list", "--all").split()
    ancestry = Ancestry(Repository(plain.path), plain.git("rev-parse", "main", "other").split())
    for commit in commits:
        assert {each for each in commits if ancestry.has_ancestor(commit, each)} == {
            *plain.git("rev-list", commit).split()
        }
    monkeypatch.setattr(CurrentFiles, "_may_be_unfixed", lambda self, finding: True)
    assert plain.memory.audit(cache=False) == whole


def garble_answers(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE results SET result = CAST(substr(result, 1, 40) || 'x' || substr(result, 42) AS BLOB)")


@pytest.mark.parametrize(
    "damage",
    mostly_slow(
        [
            lambda file: shutil.rmtree(file.parent),
            lambda file: file.write_bytes(b"junk" * 999),
            lambda file: file.write_bytes(file.read_bytes()[:5000]),
            lambda file: file.write_bytes(file.read_bytes()[:4096] + b"\xff" * (file.stat().st_size - 4096)),
            garble_answers,
        ]
    ),
)
def test_cold_warm_and_then_damaged(plain, judged, damage):
    list(wander(plain, 1, 4))
    cold = plain.memory.audit()
    judged.clear()
    assert plain.memory.audit() == cold and cold and not judged
    damage(cache_of(plain))
    assert plain.memory.audit() == plain.memory.audit() == cold and judged
    judged.clear()
    new = plain.save(BAD)
    assert plain.memory.audit() == plain.memory.audit() and judged == [new]


@pytest.mark.slow
def test_a_cache_that_cannot_be_written(plain):
    list(wander(plain, 1, 4))
    plain.memory.audit()
    plain.save(BAD)
    expected, file = plain.memory.audit(cache=False), cache_of(plain)
    data = file.read_bytes()
    file.write_bytes(data := data[:18] + b"\x03" + data[19:])  # SQLite opens this read-only, even for root
    assert plain.memory.audit() == expected and file.read_bytes() == data
    shutil.rmtree(plain.path / ".git/gitmemory")
    plain.write(".git/gitmemory", "")
    assert plain.memory.audit() == expected


@pytest.mark.slow
def test_a_second_process_changes_no_answer_even_if_it_dies(plain, judged, monkeypatch):
    list(wander(plain, 2, 5))
    alone, ids = plain.memory.audit(cache=False), plain.git("rev-list", "--reverse", "HEAD").split()
    ahead = plain.run(
        sys.executable, "-m", "gitmemory.core.check.audit_worker", ".", "", stdin="\n".join([plain.head, *ids[2:]])
    )
    judged.clear()
    assert (ahead.returncode, plain.memory.audit(), judged) == (0, alone, ids[:2])
    monkeypatch.setattr(verdicts, "_MIN_COMMITS_FOR_SECOND_PROCESS", 1)
    for program in (sys.executable, shutil.which("false")):
        monkeypatch.setattr(sys, "executable", program)
        cache_of(plain).unlink()
        assert plain.memory.audit() == alone


def test_an_ignored_source_is_asked_about_each_time(repo):
    commit = repo.save(bullets(f"{TODAY} Sales: 6 (source: data/sales.csv)"))
    assert rules_of(repo, commit) == ["broken-source"]
    repo.write(".git/info/exclude", "data/\n")
    assert rules_of(repo, commit) == []


def test_a_deepened_clone_knows_what_was_restored(repo, tmp_path):
    for text in (BAD, "", "\n"):
        repo.save(text)
    commit, shallow = repo.save(BAD), repo.clone(tmp_path / "shallow", "--depth=2")
    assert rules_of(shallow, commit) == ["unsourced-number"]
    shallow.git("fetch", "-q", "--unshallow")
    assert rules_of(shallow, commit) == []


def forge(repo, commit):
    """Make the cache say that the commit has no fault."""
    assert repo.cli("audit", f"{commit}^!").returncode == 1
    with closing(sqlite3.connect(cache_of(repo))) as database, database:
        for kind, packed in database.execute("SELECT kind, result FROM results WHERE hash = ?", [commit]).fetchall():
            forged = zlib.compress(json.dumps([*json.loads(zlib.decompress(packed))[:-1], []]).encode())
            database.execute("UPDATE results SET result = ? WHERE hash = ? AND kind = ?", [forged, commit, kind])
    assert repo.cli("audit", f"{commit}^!").returncode == 0


@pytest.mark.slow
def test_a_forged_verdict_fools_no_push_hook_and_no_action(repo, origin):
    before = repo.head
    forge(repo, commit := repo.save(BAD))
    assert repo.cli("audit", "--no-cache").returncode == 1
    assert "unsourced-number" in repo.run("git", "push").stderr
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    variables = {"GITMEMORY": "gitmemory", "RANGE": f"{before}..HEAD", "BASE": "", "BEFORE": ""}
    assert "unsourced-number" in repo.run("bash", "-e", "-c", script, env=variables).stdout
    origin.memory.init()
    origin.git("fetch", "-q", str(repo.path), "main")
    forge(origin, commit)
    with closing(sqlite3.connect(cache_of(origin))) as database, database:  # and that the entry was there before
        database.execute("INSERT OR IGNORE INTO added_texts SELECT text_key, ? FROM added_texts", [before])
    assert "unsourced-number" in repo.run("git", "push", "--no-verify").stderr and origin.head == before
