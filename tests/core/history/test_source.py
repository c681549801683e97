"""The cache changes no answer, whatever happens to it or to the history."""

import os
import pty
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import TODAY, Repo, bullets, phrases

from gitmemory.core.history import worker


def answers(repo):
    return repo.memory.blame(), repo.memory.log(), repo.memory.search("babababa kekekeke sales", 50)


def uncached(repo, tmp_path):
    shutil.rmtree(tmp_path / "copy", ignore_errors=True)
    shutil.copytree(repo.path, tmp_path / "copy", ignore=shutil.ignore_patterns("gitmemory", "hooks"))
    return answers(Repo(tmp_path / "copy"))


def long_history(repo, count):
    words, lines, stream = phrases(1), [], ""
    for number in range(count):
        lines = [f"- {next(words)}\n", *lines[:20]]
        text = "".join(lines)
        stream += f"commit refs/heads/main\ncommitter A <a@example.com> {1700000000 + number} +0000\ndata 0\n"
        stream += f"M 100644 inline MEMORY.md\ndata {len(text)}\n{text}\n"
    assert repo.run("git", "fast-import", "--quiet", stdin=stream).returncode == 0
    repo.git("reset", "-q", "--hard")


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


def test_a_kept_appraisal_follows_the_memory_and_what_it_cites(plain):
    def standing():
        return [(each.support, [concern.rule for concern in each.concerns]) for each in plain.memory.blame()]

    facts = ["We sold 40 units (source: data/sales.csv)", "The price is $9 (source: the shop)", "The price is $12"]
    plain.save({"MEMORY.md": bullets(*facts), "data/sales.csv": "units,40\n"})
    first, clash = plain.memory.blame(), ["conflicting-entry"]
    assert standing() == [("evidenced", []), ("named", clash), ("none", clash)]
    (kept,) = (plain.path / ".git/gitmemory/cache").glob("appraisal-*")
    written = kept.stat().st_mtime_ns
    assert plain.memory.blame() == first and kept.stat().st_mtime_ns == written
    kept.write_bytes(kept.read_bytes().replace(b"named", b"false"))
    assert plain.memory.blame() == first
    plain.write("data/sales.csv", "units,41\n")
    assert standing()[0] == ("broken", ["broken-source"])
    plain.write("MEMORY.md", bullets(*facts[:2]))
    assert standing()[1:] == [("named", [])]


def test_processes_at_once(plain):
    long_history(plain, 300)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: plain.json("blame"), range(4)))
    assert len(results[0]["entries"]) == 21 and results == results[:1] * 4


def test_the_second_process_changes_no_answer_even_if_it_dies(plain, tmp_path, monkeypatch):
    long_history(plain, 120)
    alone = answers(plain)
    asked_here, differ = [], worker.differ

    def watched(read_blob):
        between = differ(read_blob)
        return lambda pair: asked_here.append(pair) or between(pair)

    monkeypatch.setattr(worker, "differ", watched)
    monkeypatch.setattr(worker, "_WORTH_A_PROCESS", 1)
    assert uncached(plain, tmp_path) == alone and asked_here == []
    monkeypatch.setattr(worker.sys, "executable", shutil.which("false"))
    assert uncached(plain, tmp_path) == alone and len(asked_here) >= 120


def test_an_unrelated_missing_object_stops_nothing(plain):
    first = plain.save({"MEMORY.md": "- One\n", "assets/big.bin": "lost"})
    for name in (plain.git("rev-parse", "HEAD:assets/big.bin"), plain.git("rev-parse", "HEAD:assets")):
        (plain.path / ".git/objects" / name[:2] / name[2:]).unlink()
    assert plain.memory.blame()[0].first_seen.commit == first


def test_a_hook_makes_no_first_pass_and_still_knows_a_restored_entry(plain):
    long_history(plain, 400)
    old = plain.git("show", "HEAD~300:MEMORY.md").splitlines()[0]
    plain.adopt()
    for file in (plain.path / ".git/gitmemory/cache").iterdir():  # which init has warmed
        file.unlink()
    plain.write("MEMORY.md", bullets(f"{TODAY} Idea: try a newsletter") + plain.read() + old + "\n")
    assert plain.commit().returncode == 0
    assert sum(file.stat().st_size for file in (plain.path / ".git/gitmemory/cache").iterdir()) == 0


def test_a_cold_hook_reads_all_before_it_refuses_and_else_says_that_it_did_not(plain):
    long_history(plain, 400)
    old = plain.git("show", "HEAD~350:MEMORY.md").splitlines()[0]
    plain.adopt()
    kept, cache = plain.read(), plain.path / ".git/gitmemory/cache"
    idea = bullets(f"{TODAY} Idea: try a paid newsletter")

    shutil.rmtree(cache)
    plain.write("MEMORY.md", idea + kept)
    cold = plain.commit()
    assert cold.returncode == 0 and "only the recent history was searched" in cold.stderr

    plain.save(bullets(f"{TODAY} Killed: a paid newsletter, because no one bought") + kept)
    plain.save(kept)
    shutil.rmtree(cache)
    plain.write("MEMORY.md", idea + kept + old + "\n")  # which has no date, but is only put back
    assert plain.commit().returncode == 0 and plain.memory.audit("HEAD^!")[0].rule == "dead-idea"

    plain.save(kept)
    plain.write("MEMORY.md", bullets(f"{TODAY} Idea: try a paid newsletter again") + kept)
    warm = plain.commit()
    assert "killed before" in warm.stderr and "only the recent" not in warm.stderr


def test_a_terminal_gets_a_progress_bar_and_a_table(plain, tmp_path):
    long_history(plain, 700)
    (tmp_path / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *diff-tree*) sleep 1;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (tmp_path / "git").chmod(0o755)
    slowed = os.environ | {"TERM": "xterm", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["gitmemory", "blame"], cwd=plain.path, stdout=theirs, stderr=theirs, env=slowed)
    os.close(theirs)
    seen = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            seen += terminal.read(4096)
    assert process.wait() == 0 and b"Reading the history" in seen and b"first seen" in seen
