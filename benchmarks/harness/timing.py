"""Timing whole processes in turn, and printing the ratios."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

IMPORT_MISTLETOE = [sys.executable, "-c", "import mistletoe"]  # the usual baseline


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of the process, and of the children that it waited for
    megabytes: float  # the peak of the largest of them


@dataclass(frozen=True)
class Timed:
    """A command to time."""

    folder: Path
    command: list
    before: Callable | None = None  # is called with the folder before each timing, and is not timed
    allowed: tuple = (0,)  # exit statuses
    env: dict | None = None


def measure(timed):
    """Run a command once, and return its Cost."""
    if timed.before:
        timed.before(timed.folder)
    started = time.perf_counter()
    process = subprocess.Popen(
        timed.command, cwd=timed.folder, env=timed.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, used = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in timed.allowed:
        command = shlex.join(map(str, timed.command))
        raise SystemExit(f"{command} exited with {process.returncode} in {timed.folder.name}")
    return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def in_turn(commands, rounds):
    """Time the commands one after another, round after round, so that a busy spell slows them alike.

    Return a Cost for each command, with its median times and its highest peak.
    """
    samples = [[] for _ in commands]
    for _ in range(rounds):
        for timed, costs in zip(commands, samples, strict=True):
            costs.append(measure(timed))
    return [_summary(costs) for costs in samples]


def _summary(costs):
    return Cost(
        seconds=statistics.median(cost.seconds for cost in costs),
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
        megabytes=max(cost.megabytes for cost in costs),
    )


def compare(title, timed, baseline=IMPORT_MISTLETOE, target=None, rounds=9):
    """Time a command in turn with a baseline, print the ratio, and return the command's Cost.

    The baseline is a Timed, or just a command to run in the same folder.
    """
    if not isinstance(baseline, Timed):
        baseline = Timed(timed.folder, baseline)
    cost, baseline_cost = in_turn([timed, baseline], rounds)
    report_costs(title, cost, baseline_cost, target)
    return cost


def report_costs(title, cost, baseline, target=None):
    """Print the ratio of the elapsed times, to which the target applies, and that of the CPU times."""
    cpu_ratio = cost.cpu_seconds / baseline.cpu_seconds
    detail = f"CPU {cpu_ratio:.2f}x; {both_times(cost.seconds, baseline.seconds)}"
    report(title, cost.seconds / baseline.seconds, target, detail)


def both_times(seconds, baseline_seconds):
    return f"{seconds * 1000:.0f} ms against {baseline_seconds * 1000:.0f} ms"


def report(title, ratio, target=None, detail=""):
    """Print one line of results. The target is the highest ratio that is good enough."""
    if target is None:
        verdict = ""
    elif ratio <= target:
        verdict = f"target {target:g}, met"
    else:
        verdict = f"target {target:g}, MISSED"
    print(f"{title:<62} {ratio:6.2f}x  {verdict:<20} {detail}".rstrip(), flush=True)
