"""Count how much of what matters the next run is told.

It plays a year of runs for each seed, by default 1, 2 and 3. The agent only ever appends. Corrections, lessons,
decisions and one-off promises are planted among routine lines, and the memory is compacted at its cap. Each month, a
run's prompt and a brief of 10,000 characters are searched for all that was planted so far.
"""

import random
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, timedelta
from itertools import pairwise
from pathlib import Path

import click

from benchmarks.harness.scratch import adopt, new_repository, scratch, sh
from gitmemory import Memory
from gitmemory.core.base import clock

DAYS = 365
ROUTINE_A_DAY = 3
CORRECTED = 20  # facts
ROOM = 7000  # characters of a brief of 10,000; the rest is for its other sections
LINE = 20  # characters that a line of the brief has beside its entry


@dataclass(frozen=True)
class Planted:
    kind: str
    section: str
    text: str
    corrects: str | None = None  # the text of the fact


def sample():
    """Return the lines of the sample, by their kind."""
    text = Path(__file__).with_name("continuity_sample.txt").read_text()
    sections = re.findall(r"(?m)^\[(.+)\]\n([^\[]+)", text)
    return {kind: body.strip().split("\n") for kind, body in sections}


def plan(rng, texts):
    """Return what is planted, by the number of the day."""
    days = defaultdict(list)
    for pair in rng.sample(texts["corrections"], CORRECTED):
        fact, correction = pair.split(" / ")
        day = rng.randrange(DAYS - 60)
        section = rng.choice(["Facts", "Facts", "State"])
        days[day].append(Planted("fact", section, fact))
        days[day + rng.randrange(1, 60)].append(Planted("correction", "Log", correction, corrects=fact))
    for kind, label in (("lessons", "Lesson: "), ("decisions", "Decision: "), ("one-offs", "")):
        for text in texts[kind]:
            days[rng.randrange(DAYS)].append(Planted(kind, "Log", label + text))
    return days


def write(repo, section, line):
    text = (repo / "MEMORY.md").read_text()
    (repo / "MEMORY.md").write_text(text.replace(f"## {section}\n", f"## {section}\n- {line}\n", 1))


def memory_at(repo, now):
    return Memory(repo, clock=lambda: now)


def prompt_of(repo, now):
    """Return the prompt that a run gets. The run is made in a copy, so that it leaves no trace."""
    copy = shutil.copytree(repo, repo.with_name("copy"))
    memory_at(copy, now).run(["sh", "-c", "cat > ../prompt"])
    shutil.rmtree(copy)
    return repo.with_name("prompt").read_text()


def is_beside(text, fact, correction):
    return any(fact in line and correction in line + below for line, below in pairwise(text.split("\n")))


def score(repo, now, planted, results):
    """Add a True or a False to the results for each thing that should be in the prompt or the brief."""
    prompt = prompt_of(repo, now)
    brief = memory_at(repo, now).brief(10_000).text
    memory = re.sub(r"<!--.*?-->", "", (repo / "MEMORY.md").read_text())
    for entry in re.findall(r"(?m)^- (.*)", memory):
        results["entries of the memory that are in a run's prompt"].append(entry in prompt)
    has_room = sum(len(item.text) + LINE for item in planted) <= ROOM
    for item in planted:
        if item.corrects:
            is_shown = is_beside(prompt, item.corrects, item.text)
            results["corrections beside their fact, in a run's prompt"].append(is_shown)
            if item.corrects in brief:
                results["corrected facts in a brief without their correction"].append(item.text not in brief)
        elif item.kind != "fact" and has_room:
            results[f"{item.kind} in a brief, while there is room"].append(item.text in brief)


def play(repo, seed, days, results):
    rng = random.Random(seed)
    texts = sample()
    planned = plan(rng, texts)
    subjects = " ".join(texts["subjects"]).split()
    names = " ".join(texts["names"]).split()
    planted = []
    now = clock.now().astimezone(UTC) - timedelta(DAYS)
    for day in range(days):
        now += timedelta(1)
        for template in rng.sample(texts["routine"], ROUTINE_A_DAY):
            line = template.format(subject=rng.choice(subjects), name=rng.choice(names))
            write(repo, "Log", f"{now:%F} {line}")
        for item in planned[day]:
            write(repo, item.section, f"{now:%F} {item.text}")
            planted.append(item)
        if (repo / "MEMORY.md").read_text().count("\n") >= 195:
            memory_at(repo, now).compact()
        sh(repo, "git", "commit", "-q", "--no-verify", "-a", "-m", "run", "--date", now.isoformat(timespec="seconds"))
        if day % 30 == 4 and day > 30:
            score(repo, now, planted, results)


@click.command(help=__doc__)
@click.argument("seeds", type=int, nargs=-1)
@click.option("--days", type=click.IntRange(35, DAYS), default=DAYS, help="Stop after this many.")
def main(seeds, days):
    results = defaultdict(list)
    for seed in seeds or (1, 2, 3):
        with scratch() as folder:
            repo = adopt(new_repository(folder / "agent"))
            play(repo, seed, days, results)
    for title, answers in sorted(results.items()):
        print(f"{title:<56} {100 * sum(answers) / len(answers):5.1f}% of {len(answers)}")
