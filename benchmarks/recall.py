"""Recall of search beside plain FTS5: the share of each question's evidence that is in the first results.

Usage: python benchmarks/recall.py [locomo10.json]      by default, the small sample beside this file.
"""

import json
import re
import sqlite3
import statistics
import sys
from datetime import datetime
from pathlib import Path

from benchmarks.harness import scratch, sh
from gitmemory import Memory


def sample():
    entries, questions, day = [], [], ""
    for line in Path(__file__).with_name("recall_sample.txt").read_text().splitlines():
        if asked := re.match(r"\?(\d?) (.*)", line):
            questions.append((asked[2], set(entries[-int(asked[1] or 1) :])))
        elif line[0].isdigit():
            day = line
        elif not line.startswith("#"):
            entries.append(f"{day} {line}")
    return [(entries, questions)]


def locomo(path):
    """Each turn of a conversation is an entry."""
    for each in json.loads(Path(path).read_text()):
        turns, talk = {}, each["conversation"]
        for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            day = datetime.strptime(talk[f"{session}_date_time"].partition(" on ")[2], "%d %B, %Y").date()
            turns |= {
                turn["dia_id"]: " ".join(f"{day} {turn['speaker']}: {turn['text']}".split()) for turn in talk[session]
            }
        asked = [(qa["question"], {turns[name] for name in qa["evidence"] if name in turns}) for qa in each["qa"]]
        yield list(turns.values()), [question for question in asked if question[1]]


def plain_fts5(entries):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE entries USING fts5(text)")
    database.executemany("INSERT INTO entries VALUES (?)", zip(entries))

    def search(query, limit):
        terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return [row[0] for row in database.execute("SELECT text FROM entries(?) ORDER BY rank LIMIT ?", (terms, limit))]

    return search


def recalls(entries, questions, limit):
    with scratch() as folder:
        sh(folder, "git", "init", "-q")
        (folder / "MEMORY.md").write_text("".join(f"- {entry}\n" for entry in reversed(entries)))
        sh(folder, "git", "add", "MEMORY.md")
        sh(folder, "git", "commit", "-q", "-m", "Remember")
        memory, baseline = Memory(folder), plain_fts5(entries)
        for query, evidence in questions:
            found = [
                baseline(query, limit),
                *([hit.text for hit in memory.search(query, limit, each)] for each in (False, True)),
            ]
            yield [len(evidence & {*texts}) / len(evidence) for texts in found]


if __name__ == "__main__":
    collections, limit = (locomo(sys.argv[1]), 10) if sys.argv[1:] else (sample(), 3)
    rows = [row for entries, questions in collections for row in recalls(entries, questions, limit)]
    for name, column in zip(("plain FTS5", "search", "search --semantic"), zip(*rows, strict=True), strict=True):
        print(f"{name:<18} {statistics.mean(column):.1%} in the first {limit}, over {len(rows)} questions")
