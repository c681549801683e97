"""For the same commit, the commit hook, the push hook and `audit` find the same errors, with any cache."""

import random
import re
import shutil

import pytest
from support import DISCLOSED, GITHUB_TOKEN, RARE_TOKEN, TODAY, bullets, phrases

STEPS = 12
ERROR = re.compile(r"(?m)^(?:[0-9a-f]{8} )?(.+?):\d+:\d+: error\[([a-z-]+)\]")  # such as "TODO.md:3:1: error[secret]"


def errors_printed(done):
    found = set(ERROR.findall(done.stderr))
    assert bool(found) == bool(done.returncode), done.stderr
    return found


class Developer:
    """Works in one clone, at random. Each commit that the hook sees is checked in all three ways."""

    def __init__(self, clone, origin, rng, words):
        self.clone, self.origin, self.rng, self.words = clone, origin, rng, words
        self.removed = []
        self.verdicts = []

    def edit(self):
        """Make one good or bad edit, and return a message for it."""
        clone, words = self.clone, next(self.words)
        lines = clone.read().splitlines(keepends=True)
        entries = [line for line in lines if line.startswith("- ")]
        kind = self.rng.choice(["fact", "fact", "undated", "number", "remove", "put back", "charter", "row", "code"])
        if kind == "remove" and entries:
            self.removed.append(self.rng.choice(entries))
            lines.remove(self.removed[-1])
            clone.write("MEMORY.md", "".join(lines))
        elif kind == "put back" and self.removed:
            clone.append("MEMORY.md", self.removed.pop())
        elif kind == "charter":
            clone.append("CLAUDE.md", f"{words}\n")
            return self.rng.choice([DISCLOSED, "Work"])
        elif kind == "row" and "+7.00" in clone.read("LEDGER.md"):
            clone.write("LEDGER.md", clone.read("LEDGER.md").replace("+7.00", "+8.00", 1))
        elif kind == "row":
            clone.append("LEDGER.md", f"| {TODAY} | +7.00 USD | {words} | order {self.rng.randrange(9999)} |\n")
        elif kind == "code":
            value = self.rng.choice([words, GITHUB_TOKEN, RARE_TOKEN])
            clone.write(f"{words.split()[0]}.py", f"value = '{value}'\n")
        else:
            entry = {"undated": words, "number": f"{TODAY} {words} earned $900"}.get(kind, f"{TODAY} {words}")
            clone.append("MEMORY.md", bullets(entry))
        return "Work"

    def commit(self, *options):
        """Commit through the hook or, if it refuses, past it. Then compare the verdicts."""
        clone = self.clone
        clone.git("add", "-A")
        self.maybe_drop_cache()
        by_hook = errors_printed(clone.run("git", "commit", "-q", "--allow-empty", *options))
        if by_hook:
            clone.git("commit", "-q", "--allow-empty", "--no-verify", *options)

        self.maybe_drop_cache()
        by_audit = {(found.path, found.rule) for found in clone.memory.audit("HEAD^!") if found.level == "error"}
        assert by_hook == by_audit, clone.git("show")
        self.verdicts.append(by_hook)

        if not clone.git("rev-list", "--merges", "HEAD^!"):  # a merge would bring other commits into the push
            branch = f"refs/heads/try-{clone.head}"
            clone.git("push", "-q", "--no-verify", "origin", f"HEAD^:{branch}")
            self.maybe_drop_cache()
            assert errors_printed(clone.run("git", "push", "-q", "origin", f"HEAD:{branch}")) == by_hook

    def maybe_drop_cache(self):
        if self.rng.random() < 0.5:
            shutil.rmtree(self.clone.path / ".git/gitmemory/cache", ignore_errors=True)

    def step(self):
        clone = self.clone
        action = self.rng.choice(["commit", "commit", "commit", "amend", "amend", "rebase", "squash", "merge"])
        clone.git("fetch", "-q")
        is_ahead = clone.git("rev-list", "origin/main..HEAD")
        if action == "commit" or not is_ahead:
            self.commit("-m", self.edit())
        elif action == "amend":
            self.commit("--amend", "-m", self.edit())
        elif action == "rebase":
            if clone.run("git", "rebase", "-q", "origin/main").returncode:
                clone.git("rebase", "--abort")
        else:
            self.land("--squash" if action == "squash" else "--no-ff")

    def land(self, how):
        """Bring this clone's work onto the remote's main, settling a conflict by keeping both sides."""
        clone, work = self.clone, self.clone.head
        clone.git("reset", "-q", "--hard", "origin/main")
        clone.run("git", "merge", "-q", "--no-commit", how, work)
        for path in clone.git("diff", "--name-only", "--diff-filter=U").split():
            clone.write(path, re.sub(r"(?m)^[<=>]{7}.*\n", "", clone.read(path)))
        self.commit("--no-edit", "--cleanup=strip")
        clone.git("push", "-q", "--no-verify", "origin", "HEAD:main")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_hook_the_push_and_audit_agree(repo, origin, phone, seed):
    rng, words = random.Random(seed), phrases(seed)
    phone.memory.init()
    team = [Developer(clone, origin, rng, words) for clone in (repo, phone)]
    for _ in range(STEPS):
        rng.choice(team).step()
    verdicts = [verdict for developer in team for verdict in developer.verdicts]
    assert any(verdicts) and not all(verdicts), "both refusals and passes were compared"
