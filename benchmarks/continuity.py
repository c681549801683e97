"""Measure how many key entries reach the next run.

It simulates a year of runs for each seed, by default 1, 2 and 3. The agent only ever appends. Corrections, lessons,
decisions and one-off promises are planted among routine lines, and the memory is compacted at its cap. Each month,
the benchmark looks for every planted entry in a run's prompt and in a brief (the summary that starts a session) of
10,000 characters.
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

from benchmarks.harness.scratch import init_gitmemory, make_empty_repository, scratch_folder, sh
from gitmemory import Memory
from gitmemory.core.base import clock

DAYS = 365
ROUTINE_LINES_PER_DAY = 3
CORRECTED_FACTS = 20
MAX_DAYS_UNTIL_CORRECTION = 60
COMPACT_AT_LINES = 195
BRIEF_CHARACTERS = 10_000
BRIEF_CHARACTERS_FOR_ENTRIES = 7000  # the rest is for the brief's other sections
EXTRA_CHARACTERS_PER_ENTRY = 20  # what the brief adds to an entry's line

# Matches "[lessons]" on a line of its own, and the lines up to the next such heading.
_SAMPLE_SECTION = re.compile(r"(?m)^\[(.+)\]\n([^\[]+)")
_HTML_COMMENT = re.compile(r"<!--.*?-->")
_LIST_ITEM = re.compile(r"(?m)^- (.*)")  # "- Parcels go out on Fridays"


@dataclass(frozen=True)
class PlantedEntry:
    """An entry that later runs should be shown."""

    kind: str
    section: str  # the heading in MEMORY.md that it goes under
    text: str
    corrects: str | None = None  # for a correction, the text of the fact that it corrects


def read_sample():
    """Return the lines of continuity_sample.txt, by the name of their section."""
    text = Path(__file__).with_name("continuity_sample.txt").read_text()
    return {kind: body.strip().split("\n") for kind, body in _SAMPLE_SECTION.findall(text)}


def plan_entries(rng, sample):
    """Return the entries to plant on each day, by the number of the day."""
    entries_by_day = defaultdict(list)
    for pair in rng.sample(sample["corrections"], CORRECTED_FACTS):
        fact, correction = pair.split(" / ")
        fact_day = rng.randrange(DAYS - MAX_DAYS_UNTIL_CORRECTION)
        section = rng.choice(["Facts", "Facts", "State"])
        correction_day = fact_day + rng.randrange(1, MAX_DAYS_UNTIL_CORRECTION)
        entries_by_day[fact_day].append(PlantedEntry("fact", section, fact))
        entries_by_day[correction_day].append(PlantedEntry("correction", "Log", correction, corrects=fact))

    prefixes = {"lessons": "Lesson: ", "decisions": "Decision: ", "one-offs": ""}
    for kind, prefix in prefixes.items():
        for text in sample[kind]:
            day = rng.randrange(DAYS)
            entries_by_day[day].append(PlantedEntry(kind, "Log", prefix + text))
    return entries_by_day


def add_entry(repo, section, entry):
    """Insert an entry at the top of a section of MEMORY.md."""
    path = repo / "MEMORY.md"
    heading = f"## {section}\n"
    text = path.read_text()
    path.write_text(text.replace(heading, f"{heading}- {entry}\n", 1))


def open_memory_at(repo, now):
    return Memory(repo, clock=lambda: now)


def capture_prompt(repo, now):
    """Return the prompt that a run gets. The run is made in a copy, so that it leaves no trace."""
    copy = shutil.copytree(repo, repo.with_name("copy"))
    open_memory_at(copy, now).run(["sh", "-c", "cat > ../prompt"])
    shutil.rmtree(copy)
    return repo.with_name("prompt").read_text()


def is_correction_beside_fact(text, fact, correction):
    """Return whether the correction is on the same line as the fact, or on the next line."""
    lines = text.split("\n")
    return any(fact in line and correction in line + next_line for line, next_line in pairwise(lines))


def score(repo, now, planted, results):
    """Check what the prompt and the brief contain. `results` maps the title of each measure to a list of booleans."""
    prompt = capture_prompt(repo, now)
    brief = open_memory_at(repo, now).brief(BRIEF_CHARACTERS).text

    memory = _HTML_COMMENT.sub("", (repo / "MEMORY.md").read_text())
    for entry_text in _LIST_ITEM.findall(memory):
        results["entries of the memory that are in a run's prompt"].append(entry_text in prompt)

    planted_characters = sum(len(entry.text) + EXTRA_CHARACTERS_PER_ENTRY for entry in planted)
    has_room = planted_characters <= BRIEF_CHARACTERS_FOR_ENTRIES
    for entry in planted:
        if entry.corrects:
            is_shown = is_correction_beside_fact(prompt, entry.corrects, entry.text)
            results["corrections beside their fact, in a run's prompt"].append(is_shown)
            if entry.corrects in brief:
                results["corrected facts in a brief without their correction"].append(entry.text not in brief)
        elif entry.kind != "fact" and has_room:
            results[f"{entry.kind} in a brief, while there is room"].append(entry.text in brief)


def simulate_days(repo, seed, days, results):
    """Write and commit each day's entries, and add scores to `results` once a month."""
    rng = random.Random(seed)
    sample = read_sample()
    entries_by_day = plan_entries(rng, sample)
    subjects = " ".join(sample["subjects"]).split()
    names = " ".join(sample["names"]).split()

    planted = []
    now = clock.now().astimezone(UTC) - timedelta(days=DAYS)
    for day in range(days):
        now += timedelta(days=1)
        for template in rng.sample(sample["routine"], ROUTINE_LINES_PER_DAY):
            line = template.format(subject=rng.choice(subjects), name=rng.choice(names))
            add_entry(repo, "Log", f"{now:%F} {line}")
        for entry in entries_by_day[day]:
            add_entry(repo, entry.section, f"{now:%F} {entry.text}")
            planted.append(entry)

        line_count = (repo / "MEMORY.md").read_text().count("\n")
        if line_count >= COMPACT_AT_LINES:
            open_memory_at(repo, now).compact()
        sh(repo, "git", "commit", "-q", "--no-verify", "-a", "-m", "run", "--date", now.isoformat(timespec="seconds"))

        is_scoring_day = day > 30 and day % 30 == 4  # days 34, 64, ... and 364, the last
        if is_scoring_day:
            score(repo, now, planted, results)


@click.command(help=__doc__)
@click.argument("seeds", type=int, nargs=-1)
@click.option("--days", type=click.IntRange(35, DAYS), default=DAYS, help="Stop after this many days.")
def main(seeds, days):
    results = defaultdict(list)
    for seed in seeds or (1, 2, 3):
        with scratch_folder() as folder:
            repo = init_gitmemory(make_empty_repository(folder / "agent"))
            simulate_days(repo, seed, days, results)

    for title, answers in sorted(results.items()):
        percent = 100 * sum(answers) / len(answers)
        print(f"{title:<56} {percent:5.1f}% of {len(answers)}")
