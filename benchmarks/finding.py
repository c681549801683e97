"""Time the search for the memory in a large repository.

One file in twenty is Markdown. To measure another release, put its checkout first on PYTHONPATH.
"""

import click

from benchmarks.harness.scratch import COMMIT, new_repository, scratch, sh
from benchmarks.harness.timing import Timed, both_times, compare, in_turn, report
from benchmarks.harness.writer import Writer

MEMORY = "services/billing/.serena/memories/overview.md"
BLAME = ["gitmemory", "blame"]


def make_repository(repo, files, writer):
    """Only the index has the code files, as nothing that is timed opens them."""
    new_repository(repo)
    (repo / MEMORY).parent.mkdir(parents=True)
    (repo / MEMORY).write_text("".join(f"- {writer.text(9)}\n" for _ in range(50)))
    (repo / "app.py").write_text("print(1)\n")
    sh(repo, "git", "add", "-A")
    blob = sh(repo, "git", "rev-parse", ":app.py").strip()
    paths = [code_path(number) for number in range(files)]
    index = "".join(f"100644 {blob}\t{path}\n" for path in paths)
    sh(repo, "git", "update-index", "--index-info", stdin=index)
    sh(repo, "git", "update-index", "--assume-unchanged", "--stdin", stdin="\n".join(paths))
    sh(repo, "git", "commit", "-q", "-m", "Start")
    sh(repo, *BLAME)
    return repo


def code_path(number):
    extension = "py" if number % 20 else "md"
    return f"services/s{number % 100}/m{number % 1000}/file{number}.{extension}"


def time_blame(small, large, files):
    commands = [Timed(large, BLAME), Timed(small, BLAME), Timed(large, ["git", "ls-files"])]
    in_large, in_small, listing = in_turn(commands, rounds=9)
    added = in_large.seconds - in_small.seconds
    title = f"what {files:,} files add to blame / git ls-files"
    report(title, added / listing.seconds, 2, both_times(added, listing.seconds))


def time_hook(repo, writer):
    def stage_code(repo):
        (repo / "app.py").write_text(f"# {writer.text(9)}\n")
        sh(repo, "git", "add", "app.py")

    sh(repo, "gitmemory", "init")
    sh(repo, "git", "add", ".gitmemory.toml")
    sh(repo, *COMMIT)
    hook = [".git/hooks/commit-msg", ".git/COMMIT_EDITMSG"]
    compare("the hook, with no memory file changed / import mistletoe", Timed(repo, hook, stage_code))


@click.command(help=__doc__)
@click.option("--files", type=click.IntRange(1), default=100_000, help="The size of the repository.")
def main(files):
    writer = Writer()
    with scratch() as folder:
        large = make_repository(folder / "large", files, writer)
        small = make_repository(folder / "small", 0, writer)
        time_blame(small, large, files)
        time_hook(large, writer)
