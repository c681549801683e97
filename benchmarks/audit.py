"""Time `audit`, as ratios to `git log -p`.

It audits a clone of REPOSITORY or, without one, the history of an agent that never heard of the rules.
"""

import json
import subprocess
from collections import Counter
from pathlib import Path

import click

from benchmarks.harness.histories import careless_history
from benchmarks.harness.scratch import drop_cache, scratch, sh
from benchmarks.harness.timing import Timed, compare
from gitmemory.core.base import clock

AUDIT = ["gitmemory", "audit"]
LOG = ["git", "log", "-p"]


def print_findings(repo):
    done = subprocess.run([*AUDIT, "--format", "json"], cwd=repo, capture_output=True)
    result = json.loads(done.stdout)
    findings = result["findings"]
    commits = {finding["commit"] for finding in findings}
    rules = Counter(finding["rule"] for finding in findings)
    print(f"{result['commits']} commits, {len(commits)} of them with {len(findings)} findings:")
    print(", ".join(f"{count} {rule}" for rule, count in rules.most_common()))


def commit_an_entry(repo):
    with (repo / "MEMORY.md").open("a") as file:
        file.write(f"- One more undated entry, at {clock.nanoseconds()}\n")
    sh(repo, "git", "add", "MEMORY.md")
    sh(repo, "git", "commit", "-q", "-m", "run")


@click.command(help=__doc__)
@click.argument("repository", type=click.Path(exists=True, resolve_path=True, path_type=Path), required=False)
@click.option("--commits", type=click.IntRange(1), default=250, help="The length of the made-up history.")
def main(repository, commits):
    with scratch() as folder:
        repo = folder / "agent"
        if repository:
            sh(folder, "git", "clone", "-q", repository, repo.name)
        else:
            careless_history(repo, commits)
        print_findings(repo)
        compare("audit with a cold cache", Timed(repo, AUDIT, drop_cache, allowed=(0, 1)), LOG, target=80, rounds=5)
        compare("audit again", Timed(repo, AUDIT, allowed=(0, 1)), LOG, target=20)
        compare("audit after one more commit", Timed(repo, AUDIT, commit_an_entry, allowed=(0, 1)), LOG, rounds=5)
