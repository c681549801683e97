"""The cache changes no answer, whatever happens to it or to the history."""

import ast
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sample_histories import long_history
from support import ROOT, Repo, bullets, phrases
from text_history import section

from gitmemory.core.history import source

FACTS = bullets("2026-01-01 The shop sells planners", "2026-01-01 The owner lives in Porto")


def answers(repo):
    return repo.memory.blame(), repo.memory.log(), repo.memory.search("babababa kekekeke sales", 50)


def uncached(repo, tmp_path):
    shutil.rmtree(tmp_path / "copy", ignore_errors=True)
    shutil.copytree(repo.path, tmp_path / "copy", ignore=shutil.ignore_patterns("gitmemory", "hooks"))
    return answers(Repo(tmp_path / "copy"))


@pytest.mark.slow
def test_random_rewrites_give_each_entry_an_id_of_its_own_however_the_cache_was_built(plain):
    chance = random.Random(4)
    words = "sitemap bindery quote refund planner courier invoice customs parcel island linen cork die foil".split()
    for _ in range(25):
        leads = ["", "", "Run 1: ", "Run 2: ", "Runs 1-3: ", "Post: "]
        plain.save(
            "".join(
                section(
                    title, *(chance.choice(leads) + " ".join(chance.sample(words, chance.randint(2, 7))) for _ in "abc")
                )
                for title in chance.sample(["Run 1", "Run 2", "Run 3", "Post", "Log"], 2)
            )
        )
        step_by_step = plain.memory.blame()
        assert len({each.id for each in step_by_step}) == len(step_by_step)
    log = plain.memory.log()
    assert {each.event for each in log} >= {"merged", "revived"}
    caches = list(plain.path.glob(".git/**/lineage-*"))
    assert caches
    for cache in caches:
        cache.unlink()
    assert (plain.memory.blame(), plain.memory.log()) == (step_by_step, log)


def test_uncommitted_entries_are_blamed_on_no_commit(plain):
    first = plain.save(FACTS)
    plain.write("MEMORY.md", "- Brand new\n" + FACTS)
    assert [(each.line, each.first_seen.commit) for each in plain.memory.blame()] == [
        (1, "0" * 40),
        (2, first),
        (3, first),
    ]
    assert len(plain.memory.blame(rev="HEAD")) == 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_cached_equals_uncached(plain, tmp_path, seed):
    rng, words, gone = random.Random(seed), phrases(seed), ["Sales: 1"]

    def edit():
        lines = [line[2:] for line in plain.read().splitlines()]
        at, action = rng.randrange(len(lines)), rng.choice(["add", "drop", "reword", "return"])
        if action == "drop" and lines[1:]:
            gone.append(lines.pop(at))
        elif action == "reword":
            lines[at] += f" {rng.randint(1, 99)}"
        else:
            lines.insert(at, next(words) if action == "add" else rng.choice(gone))
        plain.write("MEMORY.md", bullets(*lines))

    plain.save(bullets("Sales: 0", *(next(words) for _ in range(5))))
    plain.git("branch", "other")
    plain.write(".git/info/attributes", "MEMORY.md merge=union\n")
    branches = ["main", "other"]
    for _ in range(12):
        edit()
        plain.memory.blame()
        plain.save()
        answers(plain)
        action = rng.choice(["commit", "amend", "switch", "switch", "merge", "merge", "rebase", "reset"])
        if action == "amend":
            edit()
            plain.git("commit", "-qa", "--amend", "--allow-empty")
        elif action == "switch":
            branches.reverse()
            plain.git("checkout", "-q", branches[0])
        elif action in ("merge", "rebase"):
            plain.git(action, "-q", branches[1])
        elif action == "reset":
            plain.git("reset", "-q", "--hard", "HEAD~")
        assert answers(plain) == uncached(plain, tmp_path), action


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 999, lambda data: data[:5000], lambda data: data[:4096] + b"\xff" * (len(data) - 4096)],
)
def test_a_damaged_cache_is_rebuilt(plain, damage):
    long_history(plain, 30)
    before = answers(plain)
    for file in (plain.path / ".git/gitmemory/cache").iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert answers(plain) == before


def test_another_releases_cache_is_cleared_away(plain):
    plain.save("- One\n")
    plain.write(".git/gitmemory/cache/lineage-00000000-1.sqlite", "old")
    plain.memory.blame()
    assert len(list((plain.path / ".git/gitmemory/cache").glob("lineage-*"))) == 1


@pytest.mark.slow
def test_processes_at_once(plain):
    long_history(plain, 300)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: plain.json("blame"), range(4)))
    assert len(results[0]["entries"]) == 21 and results == results[:1] * 4


def test_an_unrelated_missing_object_stops_nothing(plain):
    first = plain.save({"MEMORY.md": "- One\n", "assets/big.bin": "lost"})
    for name in (plain.git("rev-parse", "HEAD:assets/big.bin"), plain.git("rev-parse", "HEAD:assets")):
        (plain.path / ".git/objects" / name[:2] / name[2:]).unlink()
    assert plain.memory.blame()[0].first_seen.commit == first


def lineage_file(repo):
    (file,) = (repo.path / ".git/gitmemory/cache").glob("lineage-*")
    return file


def test_damage_that_only_a_question_meets_is_repaired_too(plain):
    long_history(plain, 5)
    before = plain.memory.blame()
    with closing(sqlite3.connect(lineage_file(plain))) as database, database:
        database.execute("DELETE FROM states")
    assert plain.memory.blame() == before
    with closing(sqlite3.connect(lineage_file(plain))) as database:
        assert database.execute("SELECT count(*) FROM states").fetchone() == (5,)


@pytest.mark.parametrize("state", ["busy", "read-only"])
def test_a_cache_that_cannot_be_written_is_left_alone(plain, tmp_path, monkeypatch, state):
    monkeypatch.setattr(source, "_LOCK_TIMEOUT_SECONDS", 0.01)
    long_history(plain, 5)
    plain.memory.blame()
    plain.save(plain.read() + "- The kiln is new\n")
    file = lineage_file(plain)
    content = bytearray(file.read_bytes())
    if state == "read-only":
        content[18] = 3  # SQLite only reads a file of a later format, while a file's mode would not stop root
        file.write_bytes(content)
    with closing(sqlite3.connect(file)) as other:
        if state == "busy":
            other.execute("BEGIN EXCLUSIVE")
        assert answers(plain) == uncached(plain, tmp_path)
    assert file.read_bytes() == content


def test_each_function_that_opens_a_lineage_is_retried_if_the_cache_fails():
    openers = []
    for file in (ROOT / "gitmemory").rglob("*.py"):
        text = file.read_text(encoding="utf-8")
        if ".open_lineage()" in text or "notes.reading()" in text:
            openers += [node for node in ast.walk(ast.parse(text)) if opens_a_lineage(node)]
    assert openers
    for function in openers:
        assert "retry_on_cache_error" in map(ast.unparse, function.decorator_list), function.name
        assert not any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function)), function.name


def opens_a_lineage(node):
    """Return whether this is a function that calls `open_lineage` itself, and not in an inner function.

    `Notes._open` opens one on behalf of the function that is within `notes.reading()`, so that one counts instead.
    """
    if not isinstance(node, ast.FunctionDef) or node.name == "open_lineage":
        return False
    statements = [statement for statement in node.body if not isinstance(statement, ast.FunctionDef)]
    code = "\n".join(map(ast.unparse, statements))
    return "notes.reading():" in code or (".open_lineage()" in code and "self._stack.enter_context" not in code)
