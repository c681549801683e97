"""How time and memory grow with a file, and how fast a file past a limit, or built to be slow, is answered.

Usage: python benchmarks/growth.py
"""

import sys

from benchmarks.harness import IMPORT_MISTLETOE, Writer, line, measure, report, scratch, sh

MERGE = [sys.executable, "-m", "gitmemory.cli.hook", "merge", "base", "ours", "theirs", "MEMORY.md"]
COMMANDS = {
    "check": ["gitmemory", "check"],
    "blame": ["gitmemory", "blame"],
    "ledger": ["gitmemory", "ledger"],
    "merge": MERGE,
}
CAPPED = ["sh", "-c", "ulimit -v 2097152 && exec gitmemory check --all"]
PAST_LIMITS = {  # made when needed, since a child's peak memory starts at its parent's
    "bytes": lambda: "- some entry of no great length\n" * 3_000_000,
    "lines": lambda: "- a\n" * 2_000_000,
    "line length": lambda: "[a] " * 2_000_000,
    "nesting": lambda: "".join(f"{'  ' * depth}- a\n" for depth in range(2000)),
}
REPEATED = [
    "[a] ",
    "1",
    "1,",
    "1 ",
    "(",
    "* ",
    "`",
    "a.",
    "a/",
    "a-",
    " ",
    "|",
    "<!--",
    "$1 ",
    "2026-01-01 ",
    "not ",
    "via ",
    "source: ",
    "sk-",
    "中",
]


def sized(folder, entries):
    """A history of two versions, and a third on disk, each of which rewords one entry in ten."""
    writer, repo = Writer(), folder / str(entries)
    sh(folder, "git", "init", "-q", repo.name)
    log = [writer.entry("2026-01-01") for _ in range(entries)]
    rows = "".join(
        f"| 2026-01-01 | +{at}.00 USD | {' '.join(writer.phrase(8))} | order {at} |\n" for at in range(entries)
    )
    for name in ("base", "theirs", "ours"):
        for entry in writer.random.sample(log, entries // 10):
            entry[1][0] = writer.random.choice(writer.words)
        for file in (name, "MEMORY.md"):
            (repo / file).write_text("".join(map(line, log)))
        rows += f"| 2026-01-02 | -1.00 USD | fee | invoice {name} |\n"
        (repo / "LEDGER.md").write_text(f"| Date | Amount | Description | Source |\n|---|---|---|---|\n{rows}")
        if name != "ours":
            sh(repo, "git", "add", "MEMORY.md", "LEDGER.md")
            sh(repo, "git", "commit", "-q", "-m", name)
    return repo


def cost(repo, command):
    sh(repo, "rm", "-rf", ".git/gitmemory")
    return measure(repo, command, allowed=(0, 1))


if __name__ == "__main__":
    with scratch() as place:
        repos = [sized(place, entries) for entries in (200, 2000, 20_000)]
        for title, command in COMMANDS.items():
            costs = [cost(repo, command) for repo in repos]
            for repo, small, large in zip(repos[1:], costs, costs[1:], strict=False):
                for what, at, unit in (("time", 0, "s"), ("memory", 1, "MB")):
                    report(
                        f"{title}, {what}: {repo.name} entries / a tenth of them",
                        large[at] / small[at],
                        12,
                        f"{large[at]:.1f} {unit}",
                    )
        repo, baseline = repos[0], measure(place, IMPORT_MISTLETOE)[0]
        for title, text in PAST_LIMITS.items():
            (repo / "MEMORY.md").write_text(text())
            seconds = measure(repo, CAPPED, allowed=(2,))[0]
            report(
                f"refusal past the limit on {title} / import mistletoe", seconds / baseline, None, f"{seconds:.2f} s"
            )
        slowest = []
        for unit in REPEATED:
            timings = []
            for length in (9_900, 99_000):
                for name in ("MEMORY.md", "TODO.md", "LEDGER.md", "HUMAN_DIRECTIVE.md"):
                    (repo / name).write_text(f"- 2026-01-01 5% {unit * (length // len(unit))}x\n")
                timings.append(measure(repo, CAPPED, allowed=(0, 1))[0])
            slowest.append((timings[1] / timings[0], timings[1], unit))
        for ratio, seconds, unit in sorted(slowest)[-3:]:
            report(f"a full line of {unit!r} / a tenth of one", ratio, 12, f"{seconds:.1f} s")
