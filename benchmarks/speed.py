"""The hook, blame, search, the brief and the runner, each against a baseline timed in the same run.

Usage: python benchmarks/speed.py [--long]      --long adds 100,000 commits, and takes some minutes.
"""

import shutil
import sys

from benchmarks.harness import (
    COMMIT,
    IMPORT_MISTLETOE,
    Writer,
    adopt,
    compare,
    make_history,
    measure,
    report,
    rotate_entry,
    scratch,
    sh,
)

BLAME, GIT_BLAME = ["gitmemory", "blame"], ["git", "blame", "MEMORY.md"]
writer = Writer(seed=11)


def drop_cache(repo):
    shutil.rmtree(repo / ".git/gitmemory/cache", ignore_errors=True)


def hook(repo):
    def other_file():
        (repo / "notes.txt").write_text(" ".join(writer.phrase(9)))
        sh(repo, "git", "add", "notes.txt")

    def wrapped_entry():
        rotate_entry(repo, writer)
        text = (repo / "MEMORY.md").read_text()
        (repo / "MEMORY.md").write_text(text if "\n  (source" in text else text.replace(" (source", "\n  (source", 1))

    adopt(repo)
    compare(
        "git commit, 200-line MEMORY.md / import mistletoe",
        repo,
        COMMIT,
        IMPORT_MISTLETOE,
        1.2,
        15,
        lambda: rotate_entry(repo, writer),
    )
    (repo / "MEMORY.md").write_text("".join((repo / "MEMORY.md").read_text().splitlines(keepends=True)[:-1]))
    compare("  with a wrapped entry", repo, COMMIT, IMPORT_MISTLETOE, 1.8, 15, wrapped_entry)
    compare("  no memory file changed", repo, COMMIT, IMPORT_MISTLETOE, 0.7, 15, other_file)
    for linter in (["pymarkdown", "scan", "MEMORY.md"], ["rumdl", "check", "--no-cache", "MEMORY.md"]):
        if shutil.which(linter[0]):
            compare(f"  {linter[0]} alone on the same file", repo, linter, IMPORT_MISTLETOE, allowed=(0, 1))
        else:
            print(f"  {linter[0]} is not installed; it comes with the bench extra")


def at_the_cap(repo):
    def undone():
        """With room for one more line."""
        lines = sh(repo, "git", "show", "HEAD:MEMORY.md").splitlines(keepends=True)
        (repo / "MEMORY.md").write_text("".join(lines[:-1]))

    add = ["gitmemory", "add", " ".join(writer.phrase(9))]
    sh(repo, "gitmemory", "brief")
    compare("add, with the memory at its cap / import mistletoe", repo, add, IMPORT_MISTLETOE, 1.5, before=undone)
    compare(
        "brief, after a change to it", repo, ["gitmemory", "brief"], IMPORT_MISTLETOE, 1.5, before=lambda: changed(repo)
    )


def changed(repo):
    rotate_entry(repo, writer)
    sh(repo, *COMMIT)


def one_file(repo):
    """With a remote, so that the lease, the pull, the gate and the push are all timed."""
    sh(repo.parent, "git", "clone", "-q", "--bare", repo.name, "remote.git")
    sh(repo, "git", "remote", "add", "origin", "../remote.git")
    command = ["gitmemory", "run", "--", "sh", "-c", "date +%N >> app.py"]
    sh(repo, *command)
    compare("a run that changes one file, and pushes / import mistletoe", repo, command, IMPORT_MISTLETOE, 6)


def history(repo):
    log = ["git", "log", "-p", "MEMORY.md"]
    first = compare("first blame, 10,000 commits / git log -p", repo, BLAME, log, 3.5, 7, lambda: drop_cache(repo))
    drop_cache(repo)
    megabytes = measure(repo, BLAME)[1]
    report("  peak memory of its larger process / 300 MB", megabytes / 300, 1, f"{megabytes:.0f} MB")
    compare("repeat blame / git blame", repo, BLAME, GIT_BLAME, 0.5)
    word = Writer().words[500]
    search, pickaxe = ["gitmemory", "search", word], ["git", "log", "--oneline", f"-S{word}"]
    compare("first search after a blame / git log -S", repo, search, pickaxe, 1, 1)
    compare("search / git log -S", repo, search, pickaxe, 1)
    return first


def agent_side(repo):
    def cold():
        drop_cache(repo)
        idea()

    def idea():
        rotate_entry(repo, writer)
        text = (repo / "MEMORY.md").read_text()
        (repo / "MEMORY.md").write_text(_proposed(text))

    adopt(repo)
    compare(
        "git commit of an idea, 10,000 commits, cold cache / mistletoe",
        repo,
        COMMIT,
        IMPORT_MISTLETOE,
        1.8,
        before=cold,
    )
    sh(repo, "gitmemory", "brief")
    compare("  warm cache", repo, COMMIT, IMPORT_MISTLETOE, 1.8, before=idea)
    sh(repo, "gitmemory", "brief")
    compare("brief, 10,000 commits / import mistletoe", repo, ["gitmemory", "brief"], IMPORT_MISTLETOE, 2)
    compare(
        "run -- true, 10,000 commits / import mistletoe", repo, ["gitmemory", "run", "--", "true"], IMPORT_MISTLETOE, 6
    )
    compare("report, 10,000 commits / import mistletoe", repo, ["gitmemory", "report"], IMPORT_MISTLETOE, rounds=3)


def _proposed(text):
    """Only a proposal makes the hook consult the history."""
    head, _, log = text.partition("## Log\n")
    return f"{head}## Log\n{log[:13]}Idea: {log[13:]}"


def long_history(repo, first_at_10k):
    seconds, megabytes = measure(repo, BLAME)
    report("first blame, 100,000 commits / at 10,000", seconds / first_at_10k, 12, f"{seconds:.1f} s")
    report("  peak memory / 500 MB", megabytes / 500, 1, f"{megabytes:.0f} MB")
    compare("repeat blame, 100,000 commits / git blame", repo, BLAME, GIT_BLAME, 0.25, 3)
    compare(
        "  after one new commit",
        repo,
        BLAME,
        GIT_BLAME,
        0.25,
        3,
        lambda: (rotate_entry(repo, writer), sh(repo, *COMMIT)),
    )


if __name__ == "__main__":
    with scratch() as folder:
        hook(make_history(folder / "short", 20))
        at_the_cap(folder / "short")
        one_file(folder / "short")
        repo = make_history(folder / "long", 10_000)
        first = history(repo)
        agent_side(repo)
        if "--long" in sys.argv:
            long_history(make_history(folder / "longer", 100_000), first)
