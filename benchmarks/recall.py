"""Compare the recall of `search` with plain FTS5.

A question's evidence is the entries that answer it. Recall is the share of the evidence that is among the first
results. FILE is in the format of the LoCoMo data set. Without FILE, it asks the questions in recall_sample.txt.
"""

import json
import re
import sqlite3
import statistics
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import click

from benchmarks.harness.scratch import make_empty_repository, scratch_folder, sh
from gitmemory import Memory

# Matches "? Who prints for us?", which the entry above it answers, or "?2 Why?", which the two entries above it answer.
_QUESTION = re.compile(r"\?(\d?) (.*)")


def read_sample():
    """Return the sample's entries and its questions. A question is a query, with the set of entries that answer it."""
    entries = []
    questions = []
    day = ""
    for line in Path(__file__).with_name("recall_sample.txt").read_text().splitlines():
        question = _QUESTION.match(line)
        if question:
            count_digit, query = question.groups()
            evidence_count = int(count_digit or 1)
            questions.append((query, set(entries[-evidence_count:])))
        elif line[0].isdigit():
            day = line
        elif not line.startswith("#"):
            entries.append(f"{day} {line}")
    return entries, questions


def read_locomo(path):
    """Yield the entries and the questions of each conversation."""
    for record in json.loads(path.read_text()):
        turns = read_turns(record["conversation"])
        questions = []
        for question in record["qa"]:
            evidence = {turns[turn_id] for turn_id in question["evidence"] if turn_id in turns}
            if evidence:
                questions.append((question["question"], evidence))
        yield list(turns.values()), questions


def read_turns(conversation):
    """Return each turn of a LoCoMo conversation as the text of a dated entry, by the turn's id."""
    turns = {}
    for key, session in conversation.items():
        if not re.fullmatch(r"session_\d+", key):
            continue
        timestamp = conversation[f"{key}_date_time"]  # such as "1:56 pm on 8 May, 2023"
        _, _, written_day = timestamp.partition(" on ")
        day = datetime.strptime(written_day, "%d %B, %Y").date()
        for turn in session:
            entry = f"{day} {turn['speaker']}: {turn['text']}"
            turns[turn["dia_id"]] = " ".join(entry.split())
    return turns


def make_fts5_search(entries):
    """Return the baseline: a function that searches the entries with SQLite's full-text search and nothing more."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE entries USING fts5(text)")
    database.executemany("INSERT INTO entries VALUES (?)", [(entry,) for entry in entries])

    def search(query, limit):
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        rows = database.execute("SELECT text FROM entries(?) ORDER BY rank LIMIT ?", (terms, limit))
        return [text for (text,) in rows]

    return search


def measure_recalls(repo, entries, questions, limit):
    """Yield (search method, recall) for every question and every method."""
    (repo / "MEMORY.md").write_text("".join(f"- {entry}\n" for entry in reversed(entries)))
    sh(repo, "git", "add", "MEMORY.md")
    sh(repo, "git", "commit", "-q", "-m", "Remember")

    memory = Memory(repo)
    baseline = make_fts5_search(entries)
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
        collections = read_locomo(file)
        limit = 10
    else:
        collections = [read_sample()]
        limit = 3

    recalls_by_method = defaultdict(list)
    for entries, questions in collections:
        with scratch_folder() as folder:
            repo = make_empty_repository(folder / "agent")
            for method, recall in measure_recalls(repo, entries, questions, limit):
                recalls_by_method[method].append(recall)

    for method, recalls in recalls_by_method.items():
        print(f"{method:<18} {statistics.mean(recalls):.1%} in the first {limit}, over {len(recalls)} questions")
