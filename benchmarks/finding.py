"""Time finding the memory file in a large repository.

One file in twenty is Markdown. To measure another release, put its checkout first on PYTHONPATH.
"""

import click

from benchmarks.harness.scratch import GIT_COMMIT, make_empty_repository, scratch_folder, sh
from benchmarks.harness.timing import TimedCommand, compare, format_times, measure_alternately, report
from benchmarks.harness.writer import Writer

MEMORY_PATH = "services/billing/.serena/memories/overview.md"
BLAME = ["gitmemory", "blame"]


def make_repository(repo, files, writer):
    """Make a repository with one memory file and `files` other files, and return its path.

    The other files are never written to disk, since none of the timed commands opens them.
    """
    make_empty_repository(repo)
    (repo / MEMORY_PATH).parent.mkdir(parents=True)
    (repo / MEMORY_PATH).write_text("".join(f"- {writer.text(9)}\n" for _ in range(50)))
    (repo / "app.py").write_text("print(1)\n")
    sh(repo, "git", "add", "-A")

    blob = sh(repo, "git", "rev-parse", ":app.py").strip()
    paths = [make_code_path(number) for number in range(files)]
    index = "".join(f"100644 {blob}\t{path}\n" for path in paths)
    sh(repo, "git", "update-index", "--index-info", stdin=index)
    sh(repo, "git", "update-index", "--assume-unchanged", "--stdin", stdin="\n".join(paths))
    sh(repo, "git", "commit", "-q", "-m", "Start")

    sh(repo, *BLAME)  # fill the cache
    return repo


def make_code_path(number):
    extension = "md" if number % 20 == 0 else "py"
    return f"services/s{number % 100}/m{number % 1000}/file{number}.{extension}"


def time_blame(small, large, files):
    """Print how much longer `blame` takes in the large repository, as a ratio to the time to list its files."""
    commands = [TimedCommand(large, BLAME), TimedCommand(small, BLAME), TimedCommand(large, ["git", "ls-files"])]
    in_large, in_small, listing = measure_alternately(commands, rounds=9)
    added_seconds = in_large.seconds - in_small.seconds
    title = f"what {files:,} files add to blame / git ls-files"
    report(title, added_seconds / listing.seconds, target=2, detail=format_times(added_seconds, listing.seconds))


def time_hook(repo, writer):
    """Time the commit hook on a commit that changes only code."""

    def stage_code(repo):
        (repo / "app.py").write_text(f"# {writer.text(9)}\n")
        sh(repo, "git", "add", "app.py")

    sh(repo, "gitmemory", "init")
    sh(repo, "git", "add", ".gitmemory.toml")
    sh(repo, *GIT_COMMIT)
    hook = [".git/hooks/commit-msg", ".git/COMMIT_EDITMSG"]
    compare("the hook, with no memory file changed / import mistletoe", TimedCommand(repo, hook, stage_code))


@click.command(help=__doc__)
@click.option("--files", type=click.IntRange(1), default=100_000, help="The size of the repository.")
def main(files):
    writer = Writer()
    with scratch_folder() as folder:
        large = make_repository(folder / "large", files, writer)
        small = make_repository(folder / "small", 0, writer)
        time_blame(small, large, files)
        time_hook(large, writer)
