"""How long `gitmemory audit` takes, as ratios to `git log -p`: python benchmarks/audit.py [REPOSITORY]

Without a repository, it makes the history of an agent that never heard of the rules. A given one is cloned first.
"""

import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import Writer, compare, scratch, sh
from gitmemory.core.base import clock

AUDIT, LOG = ["gitmemory", "audit"], ["git", "log", "-p"]
_COMMITS, _FIRST_COMMIT, _GAP = 250, 1_700_000_000, 40_000
_SECTIONS = ("Goals", "Recent work", "Lessons learned", "Next priorities")
_FIGURES = ("{} users", "${}", "up {}%", "PR #{} merged", "{} stars", "day {}", "v1.{} is pending")
_JOINTS = (". ", ", ", " — ", "; ", " and ", " for the ", " → ", " is ", " with ")


class CarelessWriter(Writer):
    """Its entries run long, often have no date, and give figures without a source."""

    def clause(self):
        words = " ".join(self.phrase(self.random.randint(2, 6)))
        figure = self.random.choice(_FIGURES).format(self.random.randint(2, 999))
        return f"{words} ({figure})" if self.random.random() < 0.09 else words

    def clauses(self):
        count = self.random.choices((3, 7, 12, 22), (4, 4, 2, 1))[0]
        return [self.clause() + self.random.choice(_JOINTS) for _ in range(count)]

    def edit(self, sections, day):
        """What one run does: it adds entries and extends old ones. Now and then it cuts the file down by half."""
        chance = self.random
        for _ in range(chance.randint(1, 4)):
            entries = chance.choice(sections)
            if entries and chance.random() < 0.45:
                entry = chance.choice(entries)
                entry[chance.randrange(1, len(entry))] = self.clause() + chance.choice(_JOINTS)
            else:
                opening = f"{day} " if chance.random() < 0.75 else ""
                entries.insert(0 if chance.random() < 0.85 else len(entries) // 2, [opening, *self.clauses()])
        if sum(map(len, sections)) > 105:
            for entries in sections:
                entries[:] = [entry[:6] for entry in entries if chance.random() < 0.5]


def faulty_history(folder):
    writer, sections, stream = CarelessWriter(), [[] for _ in _SECTIONS], ""
    for number in range(_COMMITS):
        second = _FIRST_COMMIT + _GAP * number
        writer.edit(sections, time.strftime("%Y-%m-%d", time.gmtime(second)))
        lists = ("".join(f"- {''.join(entry)}done\n" for entry in entries) for entries in sections)
        text = "# Memory\n" + "".join(f"\n## {title}\n{each}" for title, each in zip(_SECTIONS, lists, strict=True))
        stream += f"commit refs/heads/main\ncommitter agent <agent@example.com> {second} +0000\ndata 3\nrun\n"
        stream += f"M 100644 inline MEMORY.md\ndata {len(text.encode())}\n{text}\n"
    sh(folder.parent, "git", "init", "-q", folder.name)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream.encode(), check=True)
    sh(folder, "git", "repack", "-adfq")
    sh(folder, "git", "reset", "-q", "--hard")


def describe(folder):
    result = json.loads(subprocess.run([*AUDIT, "--format", "json"], cwd=folder, capture_output=True).stdout)
    found = result["findings"]
    print(f"{result['commits']} commits, {len({each['commit'] for each in found})} of them with {len(found)} findings:")
    print(", ".join(f"{count} {rule}" for rule, count in Counter(each["rule"] for each in found).most_common()))


def main(given=None):
    with scratch() as place:
        folder = place / "agent"
        if given:
            sh(place, "git", "clone", "-q", str(Path(given).resolve()), folder.name)
        else:
            faulty_history(folder)
        describe(folder)

        def forget():
            shutil.rmtree(folder / ".git/gitmemory/cache")

        def commit():
            with (folder / "MEMORY.md").open("a") as file:
                file.write(f"- One more undated entry, at {clock.nanoseconds()}\n")
            sh(folder, "git", "add", "MEMORY.md")
            sh(folder, "git", "commit", "-q", "-m", "run")

        compare("audit with a cold cache", folder, AUDIT, LOG, 80, rounds=5, before=forget, allowed=(0, 1))
        compare("audit again", folder, AUDIT, LOG, 20, allowed=(0, 1))
        compare("audit after one more commit", folder, AUDIT, LOG, rounds=5, before=commit, allowed=(0, 1))


if __name__ == "__main__":
    main(*sys.argv[1:2])
