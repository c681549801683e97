"""A seeded year of runs by an agent that only ever appends: is the next run told what matters?

Corrections, lessons, decisions and one-off promises are planted among routine lines, and the memory is compacted at
its cap. Each month, a run's prompt and a brief of 10,000 characters are searched for all that was planted so far.
To measure another release, put its checkout first on PYTHONPATH.

Usage: python benchmarks/continuity.py [SEED]...
"""

import random
import re
import shutil
import sys
from collections import defaultdict
from datetime import UTC, timedelta
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import adopt, scratch, sh
from gitmemory import Memory
from gitmemory.core.base import clock

DAYS, ROUTINE_A_DAY, CORRECTED = 365, 3, 20
ROOM = 7000  # characters of a brief of 10,000; the rest is for its other sections
LINE = 20  # characters that a line of the brief has beside its entry


def sample():
    text = Path(__file__).with_name("continuity_sample.txt").read_text()
    return {name: body.strip().split("\n") for name, body in re.findall(r"(?m)^\[(.+)\]\n([^\[]+)", text)}


def plan(rng, texts):
    """For each day, what is planted: its kind, its section, its text and, for a correction, its fact."""
    days = defaultdict(list)
    for pair in rng.sample(texts["corrections"], CORRECTED):
        fact, correction = pair.split(" / ")
        day = rng.randrange(DAYS - 60)
        days[day].append(("fact", rng.choice(["Facts", "Facts", "State"]), fact, None))
        days[day + rng.randrange(1, 60)].append(("correction", "Log", correction, fact))
    for kind, label in (("lessons", "Lesson: "), ("decisions", "Decision: "), ("one-offs", "")):
        for text in texts[kind]:
            days[rng.randrange(DAYS)].append((kind, "Log", label + text, None))
    return days


def write(repo, section, line):
    text = (repo / "MEMORY.md").read_text()
    (repo / "MEMORY.md").write_text(text.replace(f"## {section}\n", f"## {section}\n- {line}\n", 1))


def prompt_of(repo, now):
    copy = shutil.copytree(repo, repo.with_name("copy"))
    Memory(copy, clock=lambda: now).run(["sh", "-c", "cat > ../prompt"])
    shutil.rmtree(copy)
    return repo.with_name("prompt").read_text()


def stands_beside(text, fact, correction):
    return any(fact in line and correction in line + below for line, below in pairwise(text.split("\n")))


def look(repo, now, planted, marks):
    prompt, brief = prompt_of(repo, now), Memory(repo, clock=lambda: now).brief(10_000).text
    has_room = sum(len(text) + LINE for _, _, text, _ in planted) <= ROOM
    entries = re.findall(r"(?m)^- (.*)", re.sub(r"<!--.*?-->", "", (repo / "MEMORY.md").read_text()))
    marks["entries of the memory that are in a run's prompt"] += [entry in prompt for entry in entries]
    for kind, _, text, fact in planted:
        if fact:
            marks["corrections beside their fact, in a run's prompt"].append(stands_beside(prompt, fact, text))
            if fact in brief:
                marks["corrected facts in a brief without their correction"].append(text not in brief)
        elif kind != "fact" and has_room:
            marks[f"{kind} in a brief, while there is room"].append(text in brief)


def live(repo, seed, marks):
    rng, texts, planted = random.Random(seed), sample(), []
    days, now = plan(rng, texts), clock.now().astimezone(UTC) - timedelta(DAYS)
    subjects, names = (" ".join(texts[kind]).split() for kind in ("subjects", "names"))
    for day in range(DAYS):
        now += timedelta(1)
        for line in rng.sample(texts["routine"], ROUTINE_A_DAY):
            write(repo, "Log", f"{now:%F} {line.format(subject=rng.choice(subjects), name=rng.choice(names))}")
        for each in days[day]:
            write(repo, each[1], f"{now:%F} {each[2]}")
            planted.append(each)
        if (repo / "MEMORY.md").read_text().count("\n") >= 195:
            Memory(repo, clock=lambda now=now: now).compact()
        sh(repo, "git", "commit", "-q", "--no-verify", "-a", "-m", "run", "--date", now.isoformat(timespec="seconds"))
        if day % 30 == 4 and day > 30:
            look(repo, now, planted, marks)


if __name__ == "__main__":
    results = defaultdict(list)
    for number in sys.argv[1:] or ["1", "2", "3"]:
        with scratch() as place:
            sh(place, "git", "init", "-q", "agent")
            adopt(place / "agent")
            live(place / "agent", int(number), results)
    for title, row in sorted(results.items()):
        print(f"{title:<56} {100 * sum(row) / len(row):5.1f}% of {len(row)}")
