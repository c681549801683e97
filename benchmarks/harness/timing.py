"""Time whole processes, and print each result as a ratio to a baseline command.

A ratio depends less on the machine and its load than a time in seconds does.
"""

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
    """The time and memory that a command used."""

    seconds: float  # wall-clock time
    cpu_seconds: float  # of the process, and of the children that it waited for
    megabytes: float  # peak memory of the largest of those processes


@dataclass(frozen=True)
class TimedCommand:
    """A command to time, and how to run it."""

    folder: Path
    command: list
    before: Callable | None = None  # untimed set-up, called with the folder before each measurement
    allowed_statuses: tuple = (0,)  # any other exit status stops the benchmark
    env: dict | None = None


def measure(timed):
    """Run a command once, and return its Cost."""
    if timed.before:
        timed.before(timed.folder)

    started = time.perf_counter()
    process = subprocess.Popen(
        timed.command, cwd=timed.folder, env=timed.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started

    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in timed.allowed_statuses:
        command = shlex.join(map(str, timed.command))
        raise SystemExit(f"{command} exited with {process.returncode} in {timed.folder.name}")

    return Cost(seconds=seconds, cpu_seconds=usage.ru_utime + usage.ru_stime, megabytes=usage.ru_maxrss / 1024)


def measure_alternately(commands, rounds):
    """Run every command once per round, so that a burst of load on the machine slows them all equally.

    Return a Cost for each command, with its median times and its highest peak memory.
    """
    samples = [[] for _ in commands]
    for _ in range(rounds):
        for timed, costs in zip(commands, samples, strict=True):
            costs.append(measure(timed))
    return [_summarize(costs) for costs in samples]


def _summarize(costs):
    return Cost(
        seconds=statistics.median(cost.seconds for cost in costs),
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
        megabytes=max(cost.megabytes for cost in costs),
    )


def compare(title, timed, baseline=IMPORT_MISTLETOE, target=None, rounds=9):
    """Time a command alternately with a baseline, print the ratio, and return the command's Cost.

    The baseline is a TimedCommand, or a list of arguments to run in the same folder.
    """
    if not isinstance(baseline, TimedCommand):
        baseline = TimedCommand(timed.folder, baseline)
    cost, baseline_cost = measure_alternately([timed, baseline], rounds)
    report_costs(title, cost, baseline_cost, target)
    return cost


def report_costs(title, cost, baseline, target=None):
    """Print the ratios of wall-clock time and of CPU time. The target applies to the wall-clock ratio."""
    cpu_ratio = cost.cpu_seconds / baseline.cpu_seconds
    detail = f"CPU {cpu_ratio:.2f}x; {format_times(cost.seconds, baseline.seconds)}"
    report(title, cost.seconds / baseline.seconds, target, detail)


def format_times(seconds, baseline_seconds):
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
