"""Time `audit`, as ratios to `git log -p`.

It audits a clone of REPOSITORY or, without one, a generated history that breaks many of the rules.
"""

import json
import subprocess
from collections import Counter
from pathlib import Path

import click

from benchmarks.harness.histories import make_careless_history
from benchmarks.harness.scratch import drop_cache, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare
from gitmemory.core.base import clock

AUDIT = ["gitmemory", "audit"]
GIT_LOG = ["git", "log", "-p"]


def print_findings(repo):
    """Audit the repository, and print how many findings each rule has."""
    process = subprocess.run([*AUDIT, "--format", "json"], cwd=repo, capture_output=True)
    result = json.loads(process.stdout)
    findings = result["findings"]
    commits_with_findings = {finding["commit"] for finding in findings}
    count_by_rule = Counter(finding["rule"] for finding in findings)
    print(f"{result['commits']} commits, {len(commits_with_findings)} of them with {len(findings)} findings:")
    print(", ".join(f"{count} {rule}" for rule, count in count_by_rule.most_common()))


def commit_an_entry(repo):
    with (repo / "MEMORY.md").open("a") as file:
        file.write(f"- One more undated entry, at {clock.nanoseconds()}\n")
    sh(repo, "git", "add", "MEMORY.md")
    sh(repo, "git", "commit", "-q", "-m", "run")


def time_audits(repo):
    statuses = (0, 1)  # 1 means that there are findings
    cold = TimedCommand(repo, AUDIT, before=drop_cache, allowed_statuses=statuses)
    warm = TimedCommand(repo, AUDIT, allowed_statuses=statuses)
    after_commit = TimedCommand(repo, AUDIT, before=commit_an_entry, allowed_statuses=statuses)

    compare("audit with a cold cache", cold, GIT_LOG, target=80, rounds=5)
    compare("audit again", warm, GIT_LOG, target=20)
    compare("audit after one more commit", after_commit, GIT_LOG, rounds=5)


@click.command(help=__doc__)
@click.argument("repository", type=click.Path(exists=True, resolve_path=True, path_type=Path), required=False)
@click.option("--commits", type=click.IntRange(1), default=250, help="The length of the made-up history.")
def main(repository, commits):
    with scratch_folder() as folder:
        repo = folder / "agent"
        if repository:
            sh(folder, "git", "clone", "-q", repository, repo.name)
        else:
            make_careless_history(repo, commits)
        print_findings(repo)
        time_audits(repo)
