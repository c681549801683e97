"""Score `blame` beside `git blame` on real histories.

FOLDER has a clone of each GitHub repository that origin_labels.txt names, as FOLDER/OWNER/NAME.
"""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import click

from benchmarks.harness.scratch import scratch_folder, sh

_LABELS = Path(__file__).with_name("origin_labels.txt")
_FIELDS = ("first_seen", "since")


@cache
def read_entries(clone, commit, path):
    output = sh(clone, "gitmemory", "blame", path, "--rev", commit, "--no-notes", "--format", "json")
    return json.loads(output)["entries"]


def ask_gitmemory(clone, commit, path, line):
    for entry in read_entries(clone, commit, path):
        if entry["line"] <= line <= entry["end_line"]:
            return {field: entry[field]["commit"] for field in _FIELDS}
    return dict.fromkeys(_FIELDS, "")


def ask_git(clone, commit, path, line):
    output = sh(clone, "git", "blame", "-w", "-M", "--porcelain", f"-L{line},+1", commit, "--", path)
    return dict.fromkeys(_FIELDS, output.split()[0])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder):
    labels = [row.split() for row in _LABELS.read_text().splitlines() if not row.startswith("#")]
    right_counts = Counter()
    with scratch_folder():
        for repository, commit, path, line, *right_commits in labels:
            for tool, ask in (("gitmemory", ask_gitmemory), ("git blame", ask_git)):
                answer = ask(folder / repository, commit, path, int(line))
                for field, commits in zip(_FIELDS, right_commits, strict=True):
                    right_counts[tool, field] += answer[field].startswith(tuple(commits.split(",")))

    for (tool, field), count in right_counts.items():
        print(f"{tool}, {field}: {count} of {len(labels)}, or {count / len(labels):.0%}")
