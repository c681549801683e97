"""A scratch repository, driven as a user would drive it."""

import base64
import json
import os
import random
import re
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path

import forked
import pinned_clock
import pytest

from gitmemory import Memory

ROOT = Path(__file__).parent.parent
TODAY = pinned_clock.START.date()
AWS_KEY = "AKIA" + "J4M2Q8ZP6XV3TB7N"  # made up, as are these
GITHUB_TOKEN = "ghp_" + "Zx9Kq2Lm8Np4Rs6Tv1Wy3Ab5Cd7Ef0Gh2JkL"
RARE_TOKEN = "lin_api_" + "u8Jd3Lq0Wm5Xc7Vb2Nn4Zt6Yr1Ep9As3Df5Gh7Jk"  # only the maintained rules know its form
PASSWORD = "Tq7vLm" + "29xKp4"
DISCLOSED = "Change the rules\n\nCharter-Change: the owner asked"
LEDGER_HEAD = "# Ledger\n\n| Date | Amount | Description | Source |\n|---|---|---|---|\n"


class Repo:
    may_fork = True

    def __init__(self, path):
        self.path = Path(path)
        self._memory = Memory(self.path)

    @property
    def memory(self):
        pinned_clock.set_variables()
        return self._memory

    @classmethod
    def create(cls, path, *options):
        subprocess.run(["git", "init", "-q", *options, str(path)], check=True)
        return cls(path)

    def adopt(self):
        self.memory.init()
        self.save(message="Adopt gitmemory")
        return self

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), str(path))
        return Repo(path)

    def run(self, *command, stdin="", env=None, cwd=""):
        pinned_clock.set_variables()
        options = {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 120}
        return subprocess.run(command, cwd=self.path / cwd, input=stdin, env=os.environ | (env or {}), **options)

    def git(self, *arguments, env=None):
        done = self.run("git", *arguments, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def cli(self, *arguments, stdin="", env=None, cwd=""):
        pinned_clock.set_variables()
        if env or not self.may_fork:
            done = self.run("gitmemory", *arguments, stdin=stdin, env=env, cwd=cwd)
        else:
            done = forked.gitmemory(arguments, self.path / cwd, stdin)
        assert "Traceback" not in done.stderr and done.returncode != 3, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--format", "json").stdout)

    def read(self, name="MEMORY.md"):
        return (self.path / name).read_bytes().decode()

    def write(self, name, content):
        place = self.path / name
        place.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            place.unlink()
        else:
            place.write_bytes(content if isinstance(content, bytes) else content.encode())

    def append(self, name, text):
        self.write(name, self.read(name) + text)

    def commit(self, message="Work"):
        """Try to commit everything, through the hooks."""
        self.git("add", "-A")
        return self.run("git", "commit", "-q", "-m", message)

    def save(self, files=None, message="Work", day=None):
        """Commit everything past the hooks, and return the commit. A lone text is MEMORY.md's."""
        for name, content in ({"MEMORY.md": files} if isinstance(files, str) else files or {}).items():
            self.write(name, content)
        when = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z") if day else None
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message, env=when)
        return self.head

    def configure(self, toml):
        return self.save({".gitmemory.toml": f"format = 2\n{toml}\n"}, DISCLOSED)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    @property
    def status(self):
        return self.git("status", "--porcelain")

    @property
    def objects(self):
        """The content of every object, even of one that no ref reaches."""
        return self.git("cat-file", "--batch-all-objects", "--batch").replace("\0", "")

    def history(self, *selection):
        """Every line that the selected commits hold."""
        return self.git("log", "--full-history", "-m", "-p", "--text", "--format=", *selection)

    def rules(self, files=None):
        """The rules that fire on these edits."""
        for name, content in ({"MEMORY.md": files} if isinstance(files, str) else files or {}).items():
            self.write(name, content)
        return sorted({finding.rule for finding in self.memory.check()})

    def belief(self, words, file=None):
        (found,) = self.memory.blame(file, grep=words)
        return found

    def at_time(self, moment):
        return Memory(self.path, clock=lambda: datetime.fromisoformat(moment))


def bullets(*entries):
    return "".join(f"- {entry}\n" for entry in entries)


def not_committed(*paths):
    """What a writer prints when it leaves these files uncommitted."""
    return f"Not committed yet: {', '.join(paths)}. Commit when you are ready.\n"


def days_ago(count):
    return TODAY - timedelta(count)


def phrases(seed):
    """Endless distinct phrases of made-up words."""
    rng = random.Random(seed)
    while True:
        yield " ".join(
            "".join(rng.choices(["ba", "ke", "lo", "mi", "nu", "ra", "so", "ti", "vo"], k=4)) for _ in range(6)
        )


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def run(repo, script, **options):
    """A run whose agent is this shell script."""
    return repo.memory.run(["sh", "-c", script], **options)


def told(repo, kind):
    """All that the events of one kind say."""
    return "\n".join(each.detail for each in repo.memory.runs() if each.event == kind)


def problems(repo):
    return [each.rule for each in repo.memory.doctor()]


def needs(repo, kind):
    return [each for each in repo.memory.status().needs if each.kind == kind]


def private_key():
    body, word = base64.encodebytes(random.Random(1).randbytes(600)).decode(), "PRIVATE" + " KEY"
    return f"-----BEGIN {word}-----\n{body}-----END {word}-----\n"


def has_config_hooks():
    version = subprocess.run(["git", "version"], capture_output=True, text=True).stdout
    return [*map(int, re.findall(r"\d+", version)[:2])] >= [2, 54]


def in_general(printed):
    """Without the run ids, times, hashes and belief ids, which differ from day to day."""
    printed = re.sub(r"\d{8}T\d{6}-\w+|\d{4}-\d\d-\d\d(?: \d\d:\d\d)?", "WHEN", printed)
    return re.sub(r"(?<=  )\w{8}(?= WHEN)|(?<=saved as )\w{8}|(?<=in commit )\w{8}", "ID", printed)


def unmarked(text):
    """A ledger without the comment that ends each row that we book."""
    return re.sub(r" ?<!-- row \w+ -->", "", text)


def refused(done, cause):
    """Assert that a command exited with 2, and printed only one line, which names the cause."""
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr, done.stderr


def is_guarded(repo):
    """Return whether the commit hook refuses an unsourced number."""
    repo.append("MEMORY.md", "- Revenue is $900\n")
    return repo.commit().returncode != 0


def mostly_slow(cases, quick=1):
    """Return the cases of a parametrized test, with all but the first few marked as slow."""
    cases = list(cases)
    slow = [case if isinstance(case, tuple) else (case,) for case in cases[quick:]]
    return cases[:quick] + [pytest.param(*values, marks=pytest.mark.slow) for values in slow]
