"""Measure the recall of `search` beside plain FTS5.

Recall is the share of a question's evidence that is among the first results. FILE is in LoCoMo's format. Without one,
it asks the questions of recall_sample.txt.
"""

import json
import re
import sqlite3
import statistics
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import click

from benchmarks.harness.scratch import new_repository, scratch, sh
from gitmemory import Memory


def sample():
    """Return the sample's entries and its questions. A question is a query, with the set of entries that answer it."""
    entries = []
    questions = []
    day = ""
    for line in Path(__file__).with_name("recall_sample.txt").read_text().splitlines():
        if question := re.match(r"\?(\d?) (.*)", line):
            count = int(question[1] or 1)  # of the entries above it that are its evidence
            questions.append((question[2], set(entries[-count:])))
        elif line[0].isdigit():
            day = line
        elif not line.startswith("#"):
            entries.append(f"{day} {line}")
    return entries, questions


def locomo(path):
    """Yield the entries and the questions of each conversation."""
    for item in json.loads(path.read_text()):
        turns = turns_of(item["conversation"])
        questions = []
        for question in item["qa"]:
            evidence = {turns[name] for name in question["evidence"] if name in turns}
            if evidence:
                questions.append((question["question"], evidence))
        yield list(turns.values()), questions


def turns_of(conversation):
    """Return each turn as an entry, by its id."""
    turns = {}
    for key, session in conversation.items():
        if not re.fullmatch(r"session_\d+", key):
            continue
        written_day = conversation[f"{key}_date_time"].partition(" on ")[2]
        day = datetime.strptime(written_day, "%d %B, %Y").date()
        for turn in session:
            entry = f"{day} {turn['speaker']}: {turn['text']}"
            turns[turn["dia_id"]] = " ".join(entry.split())
    return turns


def plain_fts5(entries):
    """Return a function that searches the entries."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE entries USING fts5(text)")
    database.executemany("INSERT INTO entries VALUES (?)", zip(entries))

    def search(query, limit):
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        rows = database.execute("SELECT text FROM entries(?) ORDER BY rank LIMIT ?", (terms, limit))
        return [text for (text,) in rows]

    return search


def recalls(repo, entries, questions, limit):
    """Yield each method's name and its recall, for each question."""
    (repo / "MEMORY.md").write_text("".join(f"- {entry}\n" for entry in reversed(entries)))
    sh(repo, "git", "add", "MEMORY.md")
    sh(repo, "git", "commit", "-q", "-m", "Remember")
    memory = Memory(repo)
    baseline = plain_fts5(entries)
    for query, evidence in questions:
        results = {
            "plain FTS5": baseline(query, limit),
            "search": [hit.text for hit in memory.search(query, limit, semantic=False)],
            "search --semantic": [hit.text for hit in memory.search(query, limit, semantic=True)],
        }
        for method, texts in results.items():
            yield method, len(evidence.intersection(texts)) / len(evidence)


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False)
def main(file):
    if file:
        collections = locomo(file)
        limit = 10
    else:
        collections = [sample()]
        limit = 3
    by_method = defaultdict(list)
    for entries, questions in collections:
        with scratch() as folder:
            for method, recall in recalls(new_repository(folder / "agent"), entries, questions, limit):
                by_method[method].append(recall)
    for method, shares in by_method.items():
        print(f"{method:<18} {statistics.mean(shares):.1%} in the first {limit}, over {len(shares)} questions")
