"""What looking for the memory costs in a repository of 100,000 files, one in twenty of them Markdown.

To measure another release, put its checkout first on PYTHONPATH.

Usage: python benchmarks/finding.py
"""

import statistics
import subprocess

from benchmarks.harness import COMMIT, IMPORT_MISTLETOE, Writer, compare, measure, report, scratch, sh

MEMORY = "services/billing/.serena/memories/overview.md"
LIST = ["git", "ls-files"]
writer = Writer()


def make(repo, files):
    """Only the index has the code files, as nothing that is timed opens them."""
    sh(repo.parent, "git", "init", "-q", repo.name)
    (repo / MEMORY).parent.mkdir(parents=True)
    (repo / MEMORY).write_text("".join(f"- {' '.join(writer.phrase(9))}\n" for _ in range(50)))
    (repo / "app.py").write_text("print(1)\n")
    sh(repo, "git", "add", "-A")
    blob = sh(repo, "git", "rev-parse", ":app.py").strip()
    paths = [f"services/s{at % 100}/m{at % 1000}/file{at}.{'py' if at % 20 else 'md'}" for at in range(files)]
    index = "".join(f"100644 {blob}\t{path}\n" for path in paths)
    subprocess.run(["git", "update-index", "--index-info"], cwd=repo, input=index, text=True, check=True)
    skip = ["git", "update-index", "--assume-unchanged", "--stdin"]
    subprocess.run(skip, cwd=repo, input="\n".join(paths), text=True, check=True)
    sh(repo, "git", "commit", "-q", "-m", "Start")
    sh(repo, "gitmemory", "blame")
    return repo


def looking(small, large):
    timed = [(large, ["gitmemory", "blame"]), (small, ["gitmemory", "blame"]), (large, LIST)]
    rounds = [[measure(*each)[0] for each in timed] for _ in range(9)]
    found, at_hand, listing = map(statistics.median, zip(*rounds, strict=True))
    detail = f"{(found - at_hand) * 1000:.0f} ms against {listing * 1000:.0f} ms"
    report("what 100,000 files add to blame / git ls-files", (found - at_hand) / listing, 2, detail)


def committing(repo):
    def edit():
        (repo / "app.py").write_text(f"# {' '.join(writer.phrase(9))}\n")

    def hook_alone():
        edit()
        sh(repo, "git", "add", "app.py")

    sh(repo, "gitmemory", "init")
    sh(repo, "git", "add", ".gitmemory.toml")
    sh(repo, *COMMIT)
    hook = [".git/hooks/commit-msg", ".git/COMMIT_EDITMSG"]
    compare("the hook, with no memory file changed / import mistletoe", repo, hook, IMPORT_MISTLETOE, before=hook_alone)


if __name__ == "__main__":
    with scratch() as folder:
        large = make(folder / "large", 100_000)
        looking(make(folder / "small", 0), large)
        committing(large)
