"""What the benchmarks share: a seeded history, an isolated git, and timing as a ratio to a baseline."""

import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

COMMIT = ["git", "commit", "-q", "-a", "-m", "run"]
IMPORT_MISTLETOE = [sys.executable, "-c", "import mistletoe"]
_FIRST_COMMIT, _GAP = 1_700_000_000, 900


@contextmanager
def scratch():
    """A folder, with git cut off from the machine's config and this interpreter's tools first on PATH."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "gitconfig"
        config.write_text(
            "[user]\nname = agent\nemail = agent@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
        )
        os.environ.update(GIT_CONFIG_GLOBAL=str(config), GIT_CONFIG_NOSYSTEM="1")
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for name in ("PYTHONDONTWRITEBYTECODE", "CI"):
            os.environ.pop(name, None)
        yield Path(folder)


def sh(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True, errors="replace").stdout


def measure(folder, command, allowed=(0,)):
    """The seconds and the peak megabytes of one process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in allowed:
        raise SystemExit(f"{' '.join(map(str, command))} exited with {process.returncode}")
    return time.perf_counter() - start, used.ru_maxrss / 1024


def compare(title, folder, command, baseline, target=None, rounds=9, before=lambda: None, allowed=(0,)):
    """Time a command and its baseline in turn, and print the ratio of their medians. Returns the command's."""
    ours, theirs = [], []
    for _ in range(rounds):
        before()
        ours.append(measure(folder, command, allowed)[0])
        theirs.append(measure(folder, baseline)[0])
    one, two = statistics.median(ours), statistics.median(theirs)
    report(title, one / two, target, f"{one * 1000:.0f} ms against {two * 1000:.0f} ms")
    return one


def report(title, ratio, target, detail):
    verdict = "" if target is None else f"target {target:g}, {'met' if ratio <= target else 'MISSED'}"
    print(f"{title:<62} {ratio:6.2f}x  {verdict:<20} {detail}", flush=True)


class Writer:
    """Seeded entries in made-up words, whose frequencies fall off as a real language's do."""

    def __init__(self, seed=7):
        self.random = random.Random(seed)
        sounds = [onset + vowel for onset in "bcdfghjlmnprstw" for vowel in "aeiou"]
        self.words = ["".join(self.random.choices(sounds, k=2 + rank % 3)) for rank in range(8000)]
        self._weights = list(itertools.accumulate(1 / (rank + 1) for rank in range(len(self.words))))

    def phrase(self, length):
        return self.random.choices(self.words, cum_weights=self._weights, k=length)

    def entry(self, day):
        """As parts: the day, the words, the figure and the source."""
        return [day, self.phrase(self.random.randint(6, 12)), self.random.randint(1, 999), self.phrase(1)[0]]


def line(entry):
    day, words, figure, source = entry
    return f"- {day} {' '.join(words)}: {figure} (source: {source})\n"


def make_history(folder, commits, entries=195):
    """Every commit changes MEMORY.md: three in five add an entry and evict one; the rest revise or reword one."""
    writer = Writer()
    days = (time.strftime("%Y-%m-%d", time.gmtime(_FIRST_COMMIT + _GAP * at)) for at in itertools.count())
    first = next(days)
    facts = "".join(line(writer.entry(first)) for _ in range(10))
    log = [writer.entry(first) for _ in range(entries - 10)]
    lines = list(map(line, log))
    sh(folder.parent, "git", "init", "-q", folder.name)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        for number, day in zip(range(commits), days, strict=False):
            action, at = writer.random.choice("aaarw"), writer.random.randrange(len(log))
            if action == "a":
                log, lines, at = [writer.entry(day), *log[:-1]], ["", *lines[:-1]], 0
            elif action == "r":
                log[at][2] += 1
            else:
                log[at][1][writer.random.randrange(len(log[at][1]))] = writer.random.choice(writer.words)
            lines[at] = line(log[at])
            text = f"# Memory\n\n## Facts\n{facts}\n## Log\n{''.join(lines)}"
            stamp = f"committer agent <agent@example.com> {_FIRST_COMMIT + _GAP * number} +0000"
            change = f"M 100644 inline MEMORY.md\ndata {len(text)}\n{text}"
            git.stdin.write(f"commit refs/heads/main\n{stamp}\ndata 3\nrun\n{change}\n".encode())
    sh(folder, "git", "reset", "-q", "--hard")
    return folder


def rotate_entry(folder, writer):
    """Do what a run does: add an entry at the top of the log, and drop the oldest."""
    path = folder / "MEMORY.md"
    head, _, log = path.read_text().partition("## Log\n")
    kept = log.splitlines(keepends=True)[:-1]
    path.write_text(f"{head}## Log\n{line(writer.entry(time.strftime('%Y-%m-%d')))}{''.join(kept)}")


def adopt(folder):
    sh(folder, "gitmemory", "init")
    sh(folder, "git", "add", "-A")
    sh(folder, "git", "commit", "-q", "-m", "Adopt gitmemory")
