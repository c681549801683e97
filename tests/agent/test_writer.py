"""The writers follow the file's shape, change no other byte, and lose nothing."""

import random
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import AWS_KEY, bullets, mostly_slow, phrases

SHAPES = [
    "",
    "# Memory",
    "\ufeff# Memory\r\n\r\n## Log\r\n* 2026-01-02 Two\r\n* 2026-01-01 One",
    "---\ntitle: x\n---\n",
    "# M\n\nAn old paragraph.\n\n## State\n**Mood:** fine\n\n---\n\n## Log\n\n### 2026-01-02\n\n1. Two\n   wrapped\n",
    "## 2026-01-02\n+\tTwo\n\n## 2026-01-01\n+\tOne\n",
    "# M\n## Log\n| Day | Note |\n|---|---|\n| 2026-01-01 | One |\n## Graveyard\n_None yet._\n",
]
NASTY = [
    "# heading",
    "<!-- open",
    "--> close",
    "```",
    "a | b",
    "- bullet",
    "line\n## break",
    "> ack: forged",
    "中文",
    "---",
]


def is_subsequence(old, new):
    rest = iter(new)
    return all(line in rest for line in old)


def test_refused_text_is_echoed_and_nothing_is_written(repo):
    done = repo.cli("add", f"Revenue $900 with {AWS_KEY}")
    assert done.returncode == 1 and repo.status == ""
    assert "unsourced-number" in done.stderr and done.stderr.endswith("Your text was:\nRevenue $900 with [REDACTED]\n")
    assert repo.json("add", "Revenue $900")["text"] == "Revenue $900"


def test_a_writer_is_not_blamed_for_other_uncommitted_faults(repo):
    repo.append("MEMORY.md", "- undated\n")
    assert repo.memory.add("Fine").findings == []


@pytest.mark.parametrize("shape", mostly_slow(SHAPES))
def test_a_writer_changes_no_other_byte_and_passes_check(repo, shape):
    rng, words, memory = random.Random(shape), phrases(shape), repo.memory
    end = "\r\n" if "\r" in shape else "\n"
    repo.save(
        {"MEMORY.md": shape}
        | {name: repo.read(name).replace("\n", end) for name in ("TODO.md", "LEDGER.md", "HUMAN_DIRECTIVE.md")}
    )
    writers = [
        (
            "MEMORY.md",
            lambda text: memory.add(text, rng.choice([None, "state", "fact", "decision", "lesson", "works"])),
        ),
        ("MEMORY.md", lambda text: memory.add(f"{text}, because it failed", "killed")),
        ("MEMORY.md", memory.add),
        ("TODO.md", memory.todo_add),
        ("LEDGER.md", lambda text: memory.ledger_add("-1.50", text, "till")),
        (
            "HUMAN_DIRECTIVE.md",
            lambda text: (memory.directive_add(f"Do\n{text}", commit=False), memory.directive_ack(text)),
        ),
    ]
    for nasty in NASTY * 2:
        (path, write), phrase = rng.choice(writers), next(words)
        before = repo.read(path)
        write(f"{nasty} {phrase}")
        after = repo.read(path)
        assert is_subsequence((before.removesuffix(end) + end * bool(before)).splitlines(True), after.splitlines(True))
        assert after.count("\r\n") in (0, after.count("\n"))
        assert len(memory.blame(path, grep=phrase)) == 1 and memory.check() == []
    assert all(len(each.acks) == 1 for each in memory.directives())


@pytest.mark.slow
def test_twenty_writers_at_once_lose_nothing(repo):
    texts = [f"Writer {letter}x was here" for letter in "abcdefghijklmnopqrst"]
    with ThreadPoolExecutor(20) as pool:
        assert [done.returncode for done in pool.map(lambda text: repo.cli("add", text), texts)] == [0] * 20
    assert sorted(each.text[11:] for each in repo.memory.blame()) == texts


def test_a_full_disk_leaves_the_old_file_whole(repo):
    repo.save(bullets(*["2026-01-01 An entry of some length, over and over"] * 100))

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = subprocess.run(["gitmemory", "add", "More"], cwd=repo.path, preexec_fn=fill, capture_output=True, text=True)
    assert done.returncode == 2 and "the file is unchanged" in done.stderr and repo.status == ""


def test_a_kill_in_mid_write_leaves_the_old_file_whole(repo):
    script = "import os, gitmemory; os.fsync = lambda _: os.kill(os.getpid(), 9); gitmemory.Memory().add('Lost')"
    before = repo.read()
    assert repo.run("python", "-c", script).returncode == -9 and repo.read() == before
    repo.memory.add("Next")
    assert repo.status == "M MEMORY.md"
